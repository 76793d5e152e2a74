//! Operators, loosest first, and the literals at the bottom.

use churten_value::{Text, Value};

use super::{Parsed, Parser, describe};
use crate::syntax::lexer::Token;
use crate::syntax::{Comparison, Expr, ExprKind, Operator, Symbol, Syntax};

const COMPARISONS: [(&[&str], Comparison); 8] = [
    (&["=="], Comparison::Equal),
    (&["!="], Comparison::NotEqual),
    (&["<"], Comparison::Less),
    (&["<="], Comparison::LessOrEqual),
    (&[">"], Comparison::Greater),
    (&[">="], Comparison::GreaterOrEqual),
    (&["in"], Comparison::In),
    (&["not", "in"], Comparison::NotIn),
];

pub(super) type Level<'a> = fn(&mut Parser<'a>) -> Parsed<Expr>;

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let start = parser.here();
            let mut expr = parser.or()?;
            while parser.eat("if") {
                parser.deepen()?;
                let condition = Box::new(parser.or()?);
                let otherwise = if parser.eat("else") { Some(Box::new(parser.expression()?)) } else { None };
                expr = parser.node(ExprKind::Conditional { condition, then: Box::new(expr), otherwise }, start);
            }
            Ok(expr)
        })
    }

    /// One `item`, or a tuple of them without parentheses.
    pub(super) fn tuple(&mut self, item: Level<'a>) -> Parsed<Expr> {
        let start = self.here();
        if self.ends_tuple() {
            return Err(self.error(format!("Expected an expression, got '{}'", describe(self.peek()))));
        }
        let first = item(self)?;
        if !self.sees(",") {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(",") && !self.ends_tuple() {
            items.push(item(self)?);
        }
        Ok(self.node(ExprKind::Tuple(items), start))
    }

    pub(super) fn ends_tuple(&self) -> bool {
        matches!(self.peek(), Token::PrintEnd | Token::TagEnd) || self.sees(")")
    }

    pub(super) fn or(&mut self) -> Parsed<Expr> {
        self.chain(Self::and, |parser| parser.eat("or").then_some(ExprKind::Or))
    }

    fn and(&mut self) -> Parsed<Expr> {
        self.chain(Self::not, |parser| parser.eat("and").then_some(ExprKind::And))
    }

    /// Operands joined from the left for as long as `operator` finds one.
    fn chain<Join>(&mut self, operand: Level<'a>, operator: impl Fn(&mut Self) -> Option<Join>) -> Parsed<Expr>
    where
        Join: FnOnce(Box<Expr>, Box<Expr>) -> ExprKind,
    {
        let (start, depth) = (self.here(), self.depth);
        let mut left = operand(self)?;
        while let Some(join) = operator(self) {
            self.deepen()?;
            let right = operand(self)?;
            left = self.node(join(Box::new(left), Box::new(right)), start);
        }
        self.depth = depth;
        Ok(left)
    }

    fn arithmetic(&mut self, operand: Level<'a>, operators: &[Operator]) -> Parsed<Expr> {
        self.chain(operand, |parser| {
            let operator = *operators.iter().find(|operator| parser.eat(operator.symbol()))?;
            Some(move |left, right| ExprKind::Binary { operator, left, right })
        })
    }

    fn not(&mut self) -> Parsed<Expr> {
        let start = self.here();
        if !self.eat("not") {
            return self.comparison();
        }
        let operand = self.nested(Self::not)?;
        Ok(self.node(ExprKind::Not(Box::new(operand)), start))
    }

    fn comparison(&mut self) -> Parsed<Expr> {
        let start = self.here();
        let first = self.sum()?;
        let mut rest = Vec::new();
        while let Some((_, comparison)) = COMPARISONS.iter().find(|(words, _)| self.eat_all(words)) {
            rest.push((*comparison, self.sum()?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(self.node(ExprKind::Compare { first: Box::new(first), rest }, start))
    }

    fn sum(&mut self) -> Parsed<Expr> {
        self.arithmetic(Self::concatenation, &[Operator::Add, Operator::Subtract])
    }

    fn concatenation(&mut self) -> Parsed<Expr> {
        let start = self.here();
        let first = self.product()?;
        if !self.sees("~") {
            return Ok(first);
        }
        let mut parts = vec![first];
        while self.eat("~") {
            parts.push(self.product()?);
        }
        Ok(self.node(ExprKind::Concat(parts), start))
    }

    fn product(&mut self) -> Parsed<Expr> {
        use Operator::{Divide, FloorDivide, Modulo, Multiply};
        self.arithmetic(Self::power, &[Multiply, Divide, FloorDivide, Modulo])
    }

    /// Unlike Python's, Jinja's `**` groups from the left and binds looser than a sign.
    fn power(&mut self) -> Parsed<Expr> {
        self.arithmetic(Self::filtered, &[Operator::Power])
    }

    pub(super) fn signed(&mut self) -> Parsed<Expr> {
        let start = self.here();
        let sign = if self.eat("-") {
            ExprKind::Negative
        } else if self.eat("+") {
            ExprKind::Positive
        } else {
            return self.postfixed();
        };
        let operand = self.nested(Self::signed)?;
        Ok(self.node(sign(Box::new(operand)), start))
    }

    pub(super) fn primary(&mut self) -> Parsed<Expr> {
        let start = self.here();
        let kind = match self.peek() {
            Token::Str(_) => self.strings(),
            Token::Punctuation("(") => return self.parenthesised(),
            Token::Punctuation("[") => {
                self.advance();
                ExprKind::List(self.separated("]", Self::expression)?)
            }
            Token::Punctuation("{") => {
                self.advance();
                ExprKind::Dict(self.separated("}", Self::pair)?)
            }
            Token::Number(number) => {
                let number = number.clone();
                self.advance();
                ExprKind::Literal(number)
            }
            Token::Name(_) => self.word()?,
            other => return Err(self.error(format!("unexpected '{}'", describe(other)))),
        };
        Ok(self.node(kind, start))
    }

    fn word(&mut self) -> Parsed<ExprKind> {
        let word = self.name()?;
        Ok(constant(word).map_or_else(
            || {
                let name = Symbol::new(word);
                self.names_read.push(name);
                ExprKind::Name(name)
            },
            ExprKind::Literal,
        ))
    }

    fn strings(&mut self) -> ExprKind {
        let mut joined = String::new();
        while let Token::Str(part) = self.peek() {
            joined.push_str(part);
            self.advance();
        }
        let is_template = Syntax::FILE.may_be_template(&joined);
        let text = Text::from(joined);
        if !is_template {
            return ExprKind::Literal(text.into());
        }
        self.embedded.push(text.clone());
        ExprKind::EmbeddedTemplate(text)
    }

    fn parenthesised(&mut self) -> Parsed<Expr> {
        let start = self.here();
        self.advance();
        let kind = if self.sees(")") { ExprKind::Tuple(Vec::new()) } else { self.tuple(Self::expression)?.kind };
        self.expect(")")?;
        Ok(self.node(kind, start))
    }

    fn pair(&mut self) -> Parsed<(Expr, Expr)> {
        let key = self.expression()?;
        self.expect(":")?;
        Ok((key, self.expression()?))
    }
}

pub(super) fn constant(word: &str) -> Option<Value> {
    match word {
        "true" | "True" => Some(true.into()),
        "false" | "False" => Some(false.into()),
        "none" | "None" => Some(Value::None),
        _ => None,
    }
}
