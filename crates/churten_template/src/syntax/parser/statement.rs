//! Tags within one template: conditions, loops, assignments and macros.

use std::sync::Arc;

use super::expression::constant;
use super::{Parsed, Parser};
use crate::syntax::lexer::Token;
use crate::syntax::{Application, ExprKind, For, IMPLICIT, Macro, Statement, Symbol, SyntaxError, Target};

impl<'a> Parser<'a> {
    /// Statements up to one of the tags in `ends`, whose name is left as the current token.
    pub(super) fn statements(&mut self, ends: &[&str]) -> Parsed<Vec<Statement>> {
        let mut body = Vec::new();
        loop {
            match self.peek() {
                Token::End if ends.is_empty() => return Ok(body),
                Token::End => return Err(self.unclosed(ends)),
                Token::Text(text) => {
                    body.push(Statement::Text(text.as_str().into()));
                    self.advance();
                }
                Token::PrintStart => {
                    self.advance();
                    body.push(Statement::Print(self.tuple(Self::expression)?));
                    self.expect_token(&Token::PrintEnd)?;
                }
                _ => {
                    self.expect_token(&Token::TagStart)?;
                    if ends.iter().any(|end| self.sees(end)) {
                        return Ok(body);
                    }
                    self.nested(|parser| parser.tag(ends, &mut body))?;
                    self.expect_token(&Token::TagEnd)?;
                }
            }
        }
    }

    fn tag(&mut self, ends: &[&str], body: &mut Vec<Statement>) -> Parsed<()> {
        let Token::Name(name) = *self.peek() else { return Err(self.error("tag name expected")) };
        self.open_tags.push((name, self.here()));
        self.advance();
        let extensions = self.syntax.extensions;
        match name {
            "if" => body.push(self.condition()?),
            "for" => body.push(self.for_loop()?),
            "set" => body.push(self.set()?),
            "with" => body.push(self.with()?),
            "filter" => body.push(self.filter_block()?),
            "macro" => body.push(self.macro_definition()?),
            "call" => body.push(self.call_block()?),
            "block" => body.push(self.block()?),
            "extends" => body.push(self.extends()?),
            "include" => body.push(self.include()?),
            "import" => body.push(self.import()?),
            "from" => body.push(self.import_names()?),
            "autoescape" => body.push(self.autoescape()?),
            "print" => body.extend(self.up_to_tag_end(Self::expression)?.into_iter().map(Statement::Print)),
            "do" if extensions.do_statement => body.push(Statement::Do(self.tuple(Self::expression)?)),
            "break" if extensions.loop_controls => body.push(self.loop_control(Statement::Break)?),
            "continue" if extensions.loop_controls => body.push(self.loop_control(Statement::Continue)?),
            _ => return Err(self.unknown_tag(ends)),
        }
        self.open_tags.pop();
        Ok(())
    }

    fn unknown_tag(&mut self, ends: &[&str]) -> SyntaxError {
        let (name, at) = self.open_tags.pop().unwrap_or_default();
        let mut error = SyntaxError::new(format!("Encountered unknown tag '{name}'.{}", self.awaited(ends)), at);
        error.help = match name {
            "do" => Some("add `jinja2.ext.do` to the `jinja2_extensions` setting, or write `{% set _ = … %}`"),
            "break" | "continue" => Some("add `jinja2.ext.loopcontrols` to the `jinja2_extensions` setting"),
            "elseif" | "elsif" => Some("did you mean `elif`?"),
            _ => None,
        };
        error
    }

    fn unclosed(&self, ends: &[&str]) -> SyntaxError {
        let at = self.open_tags.last().map_or(self.here(), |(_, at)| *at);
        SyntaxError::new(format!("Unexpected end of template.{}", self.awaited(ends)), at)
    }

    fn awaited(&self, ends: &[&str]) -> String {
        match self.open_tags.last() {
            Some((open, _)) => format!(" The open '{open}' needs '{}'.", ends.join("' or '")),
            None => String::new(),
        }
    }

    /// The rest of the opening tag, the statements, and the name of the tag that ends them.
    pub(super) fn body(&mut self, ends: &[&str]) -> Parsed<(Vec<Statement>, &'a str)> {
        self.eat(":");
        self.expect_token(&Token::TagEnd)?;
        Ok((self.statements(ends)?, self.name()?))
    }

    fn up_to_tag_end<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while *self.peek() != Token::TagEnd {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn condition(&mut self) -> Parsed<Statement> {
        let mut branches = Vec::new();
        loop {
            let condition = self.tuple(Self::or)?;
            let (body, end) = self.body(&["elif", "else", "endif"])?;
            branches.push((condition, body));
            let otherwise = match end {
                "elif" => continue,
                "else" => self.body(&["endif"])?.0,
                _ => Vec::new(),
            };
            return Ok(Statement::If { branches, otherwise });
        }
    }

    fn for_loop(&mut self) -> Parsed<Statement> {
        let target = self.targets(false)?;
        self.expect("in")?;
        let items = self.tuple(Self::or)?;
        let condition = if self.eat("if") { Some(self.expression()?) } else { None };
        let recursive = self.eat("recursive");
        let (names, blocks) = (self.names_read.len(), self.blocks.len());
        let (body, end) = self.body(&["endfor", "else"])?;
        let uses_loop = recursive
            || self.names_read[names..].contains(&IMPLICIT.r#loop)
            || self.blocks[blocks..].iter().any(|block| block.scoped);
        let otherwise = if end == "else" { self.body(&["endfor"])?.0 } else { Vec::new() };
        Ok(Statement::For(Arc::new(For { target, items, condition, recursive, body, otherwise, uses_loop })))
    }

    fn loop_control(&self, statement: Statement) -> Parsed<Statement> {
        let mut enclosing = self.open_tags.iter().rev().map(|(name, _)| *name);
        match enclosing.find(|name| matches!(*name, "for" | "macro" | "call" | "block")) {
            Some("for") => Ok(statement),
            _ => Err(self.error("'break' and 'continue' only work inside a loop")),
        }
    }

    fn targets(&mut self, in_namespaces: bool) -> Parsed<Target> {
        let start = self.here();
        let first = self.target(in_namespaces)?;
        if !self.sees(",") {
            return Ok(first);
        }
        let mut targets = vec![first];
        while self.eat(",") && !self.ends_tuple() {
            targets.push(self.target(in_namespaces)?);
        }
        Ok(Target::Unpack { targets, at: self.since(start) })
    }

    fn target(&mut self, in_namespaces: bool) -> Parsed<Target> {
        let start = self.here();
        if self.eat("(") {
            let target = self.nested(|parser| parser.targets(false))?;
            self.expect(")")?;
            return Ok(target);
        }
        let name = self.assignable_name()?;
        if in_namespaces && self.eat(".") {
            let attribute = Symbol::new(self.name()?);
            return Ok(Target::Attribute { namespace: name, attribute, at: self.since(start) });
        }
        if name == IMPLICIT.r#loop && self.open_tags.iter().any(|(tag, _)| *tag == "for") {
            return Err(SyntaxError::new("Can't assign to special loop variable in for-loop target", start));
        }
        Ok(Target::Name(name))
    }

    pub(super) fn assignable_name(&mut self) -> Parsed<Symbol> {
        match self.peek() {
            Token::Name(name) if constant(name).is_some() => Err(self.error(format!("can't assign to '{name}'"))),
            _ => self.name().map(Symbol::new),
        }
    }

    fn set(&mut self) -> Parsed<Statement> {
        let target = self.targets(true)?;
        if self.eat("=") {
            return Ok(Statement::Set { target, value: self.tuple(Self::expression)? });
        }
        let filters = if self.eat("|") { self.filters()? } else { Vec::new() };
        Ok(Statement::SetBlock { target, filters, body: self.body(&["endset"])?.0 })
    }

    fn filters(&mut self) -> Parsed<Vec<Application>> {
        let mut filters = vec![self.application()?];
        while self.eat("|") {
            filters.push(self.application()?);
        }
        Ok(filters)
    }

    fn filter_block(&mut self) -> Parsed<Statement> {
        Ok(Statement::FilterBlock { filters: self.filters()?, body: self.body(&["endfilter"])?.0 })
    }

    fn with(&mut self) -> Parsed<Statement> {
        let bindings = self.up_to_tag_end(|parser| {
            let target = parser.targets(false)?;
            parser.expect("=")?;
            Ok((target, parser.expression()?))
        })?;
        Ok(Statement::With { bindings, body: self.body(&["endwith"])?.0 })
    }

    /// Ansible never escapes output, so the tag is only a scope.
    fn autoescape(&mut self) -> Parsed<Statement> {
        self.expression()?;
        Ok(Statement::With { bindings: Vec::new(), body: self.body(&["endautoescape"])?.0 })
    }

    fn macro_definition(&mut self) -> Parsed<Statement> {
        let name = self.assignable_name()?;
        let parameters = self.parameters()?;
        Ok(Statement::Macro(self.macro_body(name, parameters, "endmacro")?))
    }

    fn call_block(&mut self) -> Parsed<Statement> {
        let parameters = if self.sees("(") { self.parameters()? } else { Vec::new() };
        let call = self.expression()?;
        let ExprKind::Call { callee, arguments } = call.kind else {
            return Err(SyntaxError::new("expected call", call.at));
        };
        let caller = self.macro_body(IMPLICIT.caller, parameters, "endcall")?;
        Ok(Statement::CallBlock { callee: *callee, arguments: *arguments, caller })
    }

    fn parameters(&mut self) -> Parsed<Parameters> {
        self.expect("(")?;
        let mut parameters = Parameters::new();
        self.separated(")", |parser| {
            let at = parser.here();
            let name = parser.assignable_name()?;
            let default = if parser.eat("=") { Some(parser.expression()?) } else { None };
            if default.is_none() && parameters.last().is_some_and(|(_, default)| default.is_some()) {
                return Err(SyntaxError::new("non-default argument follows default argument", at));
            }
            if parameters.iter().any(|(earlier, _)| *earlier == name) {
                return Err(SyntaxError::new(format!("duplicate argument '{name}'"), at));
            }
            parameters.push((name, default));
            Ok(())
        })?;
        Ok(parameters)
    }

    fn macro_body(&mut self, name: Symbol, parameters: Parameters, end: &str) -> Parsed<Arc<Macro>> {
        let names = self.names_read.len();
        let (body, _) = self.body(&[end])?;
        let uses = |implicit: Symbol| {
            self.names_read[names..].contains(&implicit) && parameters.iter().all(|(name, _)| *name != implicit)
        };
        let [uses_caller, uses_varargs, uses_kwargs] = [IMPLICIT.caller, IMPLICIT.varargs, IMPLICIT.kwargs].map(uses);
        Ok(Arc::new(Macro { name, parameters, body, uses_caller, uses_varargs, uses_kwargs }))
    }
}

type Parameters = Vec<(Symbol, Option<crate::syntax::Expr>)>;
