//! Tags that join templates: inheritance, includes and imports.

use std::sync::Arc;

use super::{Parsed, Parser};
use crate::syntax::{Block, Statement, SyntaxError};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<Statement> {
        let at = self.here();
        let name = self.assignable_name()?;
        let scoped = self.eat("scoped");
        let required = self.eat("required");
        if self.sees("-") {
            return Err(self.error("a block's name cannot have a hyphen; use an underscore"));
        }
        let (body, _) = self.body(&["endblock"])?;
        self.eat(&name);
        let is_blank = |statement: &Statement| matches!(statement, Statement::Text(text) if text.trim().is_empty());
        if required && !body.iter().all(is_blank) {
            return Err(SyntaxError::new("Required blocks can only contain comments or whitespace", at));
        }
        if self.blocks.iter().any(|block| block.name == name) {
            return Err(SyntaxError::new(format!("block '{name}' defined twice"), at));
        }
        let block = Arc::new(Block { name, scoped, required, body, at });
        self.blocks.push(block.clone());
        Ok(Statement::Block(block))
    }

    pub(super) fn extends(&mut self) -> Parsed<Statement> {
        if !self.open_tags.iter().all(|(tag, _)| matches!(*tag, "if" | "extends")) {
            return Err(self.error("cannot use extend from a non top-level scope"));
        }
        Ok(Statement::Extends(self.expression()?))
    }

    pub(super) fn include(&mut self) -> Parsed<Statement> {
        let name = self.expression()?;
        let ignore_missing = self.eat_all(&["ignore", "missing"]);
        Ok(Statement::Include { name, ignore_missing, with_context: self.context().unwrap_or(true) })
    }

    pub(super) fn import(&mut self) -> Parsed<Statement> {
        let name = self.expression()?;
        self.expect("as")?;
        let alias = self.assignable_name()?;
        Ok(Statement::Import { name, alias, with_context: self.context().unwrap_or(false) })
    }

    pub(super) fn import_names(&mut self) -> Parsed<Statement> {
        let name = self.expression()?;
        self.expect("import")?;
        let mut names = Vec::new();
        let with_context = loop {
            if let Some(with_context) = self.context() {
                break with_context;
            }
            let at = self.here();
            let exported = self.assignable_name()?;
            if exported.starts_with('_') {
                return Err(SyntaxError::new("names starting with an underline can not be imported", at));
            }
            names.push((exported, if self.eat("as") { self.assignable_name()? } else { exported }));
            if !self.eat(",") {
                break self.context().unwrap_or(false);
            }
        };
        Ok(Statement::FromImport { name, names, with_context })
    }

    fn context(&mut self) -> Option<bool> {
        if self.eat_all(&["with", "context"]) {
            return Some(true);
        }
        self.eat_all(&["without", "context"]).then_some(false)
    }
}
