//! What follows an operand: attributes, subscripts, calls, filters and tests.

use churten_value::{Text, Value};

use super::{Parsed, Parser};
use crate::syntax::lexer::Token;
use crate::syntax::{Application, Arguments, Expr, ExprKind, Symbol, SyntaxError};

impl Parser<'_> {
    pub(super) fn postfixed(&mut self) -> Parsed<Expr> {
        let (start, depth) = (self.here(), self.depth);
        let mut expr = self.primary()?;
        loop {
            let kind = if self.eat(".") {
                self.dotted(expr)?
            } else if self.eat("[") {
                self.subscript(expr)?
            } else if self.sees("(") {
                self.call(expr)?
            } else {
                self.depth = depth;
                return Ok(expr);
            };
            self.deepen()?;
            expr = self.node(kind, start);
        }
    }

    pub(super) fn filtered(&mut self) -> Parsed<Expr> {
        let (start, depth) = (self.here(), self.depth);
        let mut expr = self.signed()?;
        loop {
            let kind = if self.eat("|") {
                ExprKind::Filter { input: Box::new(expr), filter: Box::new(self.application()?) }
            } else if self.eat_all(&["is", "not"]) {
                let test = self.test(expr)?;
                ExprKind::Not(Box::new(self.node(test, start)))
            } else if self.eat("is") {
                self.test(expr)?
            } else if self.sees("(") {
                self.call(expr)?
            } else {
                self.depth = depth;
                return Ok(expr);
            };
            self.deepen()?;
            expr = self.node(kind, start);
        }
    }

    fn dotted(&mut self, object: Expr) -> Parsed<ExprKind> {
        let object = Box::new(object);
        match self.peek() {
            Token::Name(_) => Ok(ExprKind::Attribute { object, name: Symbol::new(self.name()?) }),
            Token::Number(number) if !matches!(number, Value::Float(_)) => {
                Ok(ExprKind::Item { object, index: Box::new(self.primary()?) })
            }
            _ => Err(self.error("expected name or number")),
        }
    }

    fn subscript(&mut self, object: Expr) -> Parsed<ExprKind> {
        let (object, start) = (Box::new(object), self.here());
        let first = self.slice_bound()?;
        if self.eat(":") {
            let stop = self.slice_bound()?;
            let step = if self.eat(":") { self.slice_bound()? } else { None };
            self.expect("]")?;
            return Ok(ExprKind::Slice { object, bounds: Box::new([first, stop, step]) });
        }
        let index = match first {
            Some(only) if !self.sees(",") => only,
            first => {
                let mut items = Vec::from_iter(first);
                while self.eat(",") {
                    items.push(self.expression()?);
                }
                self.node(ExprKind::Tuple(items), start)
            }
        };
        if !self.eat("]") {
            return Err(self.expected(","));
        }
        Ok(ExprKind::Item { object, index: Box::new(index) })
    }

    fn slice_bound(&mut self) -> Parsed<Option<Expr>> {
        if self.sees(":") || self.sees("]") { Ok(None) } else { self.expression().map(Some) }
    }

    fn call(&mut self, callee: Expr) -> Parsed<ExprKind> {
        Ok(ExprKind::Call { callee: Box::new(callee), arguments: Box::new(self.arguments()?) })
    }

    /// The name of a filter or test, and its arguments if they are in parentheses.
    pub(super) fn application(&mut self) -> Parsed<Application> {
        let start = self.here();
        let mut name = self.name()?.to_owned();
        while self.eat(".") {
            name.extend([".", self.name()?]);
        }
        let name_at = self.since(start);
        let arguments = if self.sees("(") { self.arguments()? } else { Arguments::default() };
        Ok(Application { name: Symbol::new(&name), name_at, arguments })
    }

    fn test(&mut self, input: Expr) -> Parsed<ExprKind> {
        let mut test = self.application()?;
        let had_parentheses = self.since(test.name_at) != test.name_at;
        let has_bare_argument = match self.peek() {
            _ if had_parentheses => false,
            Token::Name("is") => return Err(self.error("You cannot chain multiple tests with is")),
            Token::Name("else" | "or" | "and") => false,
            Token::Name(_) | Token::Str(_) | Token::Number(_) | Token::Punctuation("[" | "{") => true,
            _ => false,
        };
        if has_bare_argument {
            test.arguments.positional.push(self.postfixed()?);
        }
        Ok(ExprKind::Test { input: Box::new(input), test: Box::new(test) })
    }

    fn arguments(&mut self) -> Parsed<Arguments> {
        self.expect("(")?;
        let mut arguments = Arguments::default();
        self.separated(")", |parser| parser.argument(&mut arguments))?;
        Ok(arguments)
    }

    fn argument(&mut self, arguments: &mut Arguments) -> Parsed<()> {
        let start = self.here();
        let mut in_order = arguments.spread_keywords.is_none();
        if self.eat("*") {
            in_order &= arguments.spread.replace(self.expression()?).is_none();
        } else if self.eat("**") {
            arguments.spread_keywords = Some(self.expression()?);
        } else if matches!(self.peek(), Token::Name(_)) && self.sees_at(1, "=") {
            let name = self.name()?;
            if arguments.keywords.iter().any(|(earlier, _)| earlier.as_str() == name) {
                return Err(SyntaxError::new(format!("keyword argument repeated: {name}"), start));
            }
            self.advance();
            arguments.keywords.push((Text::from(name), self.expression()?));
        } else {
            in_order &= arguments.spread.is_none() && arguments.keywords.is_empty();
            arguments.positional.push(self.expression()?);
        }
        if !in_order {
            return Err(SyntaxError::new("invalid syntax for function call expression", self.since(start)));
        }
        Ok(())
    }
}
