//! Turns tokens into the tree, by recursive descent.

mod expression;
mod postfix;
mod statement;
mod templates;

use std::sync::Arc;

use churten_value::Text;

use super::lexer::{self, Token, Tokens};
use super::{Block, Expr, ExprKind, Extent, Statement, Symbol, Syntax, SyntaxError, Template};
use crate::limits::{SYNTAX_DEPTH, with_stack};

type Parsed<T> = Result<T, SyntaxError>;

/// Parses a template, and the `#jinja2:` header at its start.
pub fn parse_template(text: &str, syntax: &Syntax) -> Parsed<Template> {
    let mut syntax = syntax.clone();
    let start = if syntax.reads_header { syntax.read_header(text)? } else { 0 };
    let mut parser = Parser::new(lexer::template(text, start, &syntax)?, &syntax);
    let body = parser.statements(&[])?;
    Ok(parser.into_template(body))
}

/// Parses an expression without delimiters, such as a condition.
pub fn parse_expression(text: &str, syntax: &Syntax) -> Parsed<Expr> {
    Parser::new(lexer::expression(text, syntax)?, syntax).whole_expression()
}

/// Parses a bare expression as a template that prints it.
pub(crate) fn parse_expression_template(text: &str, syntax: &Syntax) -> Parsed<Template> {
    let mut parser = Parser::new(lexer::expression(text, syntax)?, syntax);
    let expr = parser.whole_expression()?;
    Ok(parser.into_template(vec![Statement::Print(expr)]))
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    position: usize,
    syntax: &'a Syntax,
    /// How deep the tree is here.
    depth: usize,
    /// The tags that are waiting for their end, innermost last.
    open_tags: Vec<(&'a str, Extent)>,
    /// Every name read so far, from which loops and macros learn which implicit ones they need.
    names_read: Vec<Symbol>,
    blocks: Vec<Arc<Block>>,
    embedded: Vec<Text>,
}

impl<'a> Parser<'a> {
    fn new(tokens: Tokens<'a>, syntax: &'a Syntax) -> Self {
        Self {
            tokens,
            position: 0,
            syntax,
            depth: 0,
            open_tags: Vec::new(),
            names_read: Vec::new(),
            blocks: Vec::new(),
            embedded: Vec::new(),
        }
    }

    fn into_template(self, body: Vec<Statement>) -> Template {
        let syntax = Arc::new(Syntax { literal_backslashes: false, ..self.syntax.clone() });
        Template { body, blocks: self.blocks, syntax, embedded: self.embedded }
    }

    fn whole_expression(&mut self) -> Parsed<Expr> {
        let expr = self.expression()?;
        match self.peek() {
            Token::End => Ok(expr),
            _ => Err(self.error("chunk after expression")),
        }
    }

    fn look(&self, ahead: usize) -> &(Token<'a>, Extent) {
        &self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> &Token<'a> {
        &self.look(0).0
    }

    fn here(&self) -> Extent {
        self.look(0).1
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: Extent) -> Extent {
        start.to(self.tokens[self.position.saturating_sub(1)].1)
    }

    fn node(&self, kind: ExprKind, start: Extent) -> Expr {
        Expr { kind, at: self.since(start) }
    }

    fn advance(&mut self) {
        self.position = (self.position + 1).min(self.tokens.len() - 1);
    }

    /// Whether the token `ahead` of the current one is this word or punctuation mark.
    fn sees_at(&self, ahead: usize, wanted: &str) -> bool {
        matches!(self.look(ahead).0, Token::Name(text) | Token::Punctuation(text) if text == wanted)
    }

    fn sees(&self, wanted: &str) -> bool {
        self.sees_at(0, wanted)
    }

    fn eat(&mut self, wanted: &str) -> bool {
        self.eat_all(&[wanted])
    }

    fn eat_all(&mut self, words: &[&str]) -> bool {
        let found = words.iter().enumerate().all(|(ahead, word)| self.sees_at(ahead, word));
        if found {
            self.position += words.len();
        }
        found
    }

    fn expect(&mut self, wanted: &str) -> Parsed<()> {
        if self.eat(wanted) { Ok(()) } else { Err(self.expected(wanted)) }
    }

    fn expect_token(&mut self, wanted: &Token<'_>) -> Parsed<()> {
        if self.peek() != wanted {
            return Err(self.expected(describe(wanted)));
        }
        self.advance();
        Ok(())
    }

    fn name(&mut self) -> Parsed<&'a str> {
        let Token::Name(name) = *self.peek() else { return Err(self.expected("name")) };
        self.advance();
        Ok(name)
    }

    fn expected(&self, wanted: &str) -> SyntaxError {
        self.error(match self.peek() {
            Token::End => format!("unexpected end of template, expected '{wanted}'."),
            found => format!("expected token '{wanted}', got '{}'", describe(found)),
        })
    }

    fn error(&self, message: impl Into<String>) -> SyntaxError {
        // The end has no width, so the last token stands in for it.
        let index = if *self.peek() == Token::End { self.position.saturating_sub(1) } else { self.position };
        SyntaxError::new(message, self.tokens[index].1)
    }

    /// Counts one more level of the tree, until the enclosing [`Parser::nested`] returns.
    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        SYNTAX_DEPTH.check(self.depth).map_err(|limit| self.error(limit.to_string()))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.deepen()?;
        let result = with_stack(|| parse(self));
        self.depth = depth;
        result
    }

    /// Items with commas between them, and perhaps one after, up to and including `close`.
    fn separated<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.sees(close) {
                self.expect(",")?;
            }
        }
        Ok(items)
    }
}

fn describe<'a>(token: &Token<'a>) -> &'a str {
    match token {
        Token::Text(_) => "template data / text",
        Token::PrintStart => "begin of print statement",
        Token::PrintEnd => "end of print statement",
        Token::TagStart => "begin of statement block",
        Token::TagEnd => "end of statement block",
        Token::Name(text) | Token::Punctuation(text) => text,
        Token::Str(_) => "string",
        Token::Number(churten_value::Value::Float(_)) => "float",
        Token::Number(_) => "integer",
        Token::End => "end of template",
    }
}
