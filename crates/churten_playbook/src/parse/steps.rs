//! Lists of tasks and blocks.

use churten_source::{Category, Diagnostic, Result};
use churten_value::{List, Map, Value};

use super::fields::{BELOW_PLAY, EVERYWHERE, Keys};
use super::{Builder, Scope, action, fields};
use crate::{Block, Step, builtin_name};

const SECTIONS: &[&str] = &["block", "rescue", "always"];
pub(super) const BLOCK: Keys = Keys { owner: "Block", groups: &[EVERYWHERE, BELOW_PLAY, SECTIONS, &["notify"]] };

impl Builder<'_> {
    /// The contents of a task file, or of a play's section.
    pub(super) fn steps(&mut self, entries: &List, scope: &Scope) -> Result<Vec<Step>> {
        let mut steps = Vec::with_capacity(entries.len());
        for index in (0..entries.len()).filter(|index| !entries[*index].is_none()) {
            self.entry(entries, index, scope, &mut steps)?;
        }
        Ok(steps)
    }

    pub(super) fn entry(&mut self, entries: &List, index: usize, scope: &Scope, steps: &mut Vec<Step>) -> Result<()> {
        entries[index].as_map().inspect(|node| fields::hide_if_no_log(node, &scope.keywords));
        let outcome = match &entries[index] {
            Value::Map(node) if is_block(node) => self.block(node, scope, steps),
            Value::Map(node) => self.single(node, scope, steps),
            other => Err(malformed("block", &format!("a task must be a map, not {}", other.describe()))),
        };
        self.tolerate(outcome.map_err(|error| error.at(entries.span_of(index))))
    }

    fn block(&mut self, node: &Map, outer: &Scope, steps: &mut Vec<Step>) -> Result<()> {
        let node = self.parser.with_valid_vars(&self.parser.with_valid_keys(node, BLOCK)?)?;
        let node = &self.parser.with_valid_defaults(node)?;
        let scope = outer.enter(node, self.parser.loader)?;
        let is_filled = |section: &str| node.is_true(section);
        if let Some(lone) = ["rescue", "always"].into_iter().find(|section| is_filled(section) && !is_filled("block")) {
            return Err(Diagnostic::parse_error(format!("`{lone}` belongs to a `block`, and there is none here")));
        }
        let mut section = |name| self.block_section(node, name, &scope);
        Block { block: section("block")?, rescue: section("rescue")?, always: section("always")? }.append_to(steps);
        Ok(())
    }

    fn block_section(&mut self, node: &Map, name: &str, scope: &Scope) -> Result<Vec<Step>> {
        let entries = match node.get(name) {
            None => return Ok(Vec::new()),
            Some(Value::List(entries)) => entries,
            Some(other) => {
                return Err(malformed(name, &format!("{} should be a list", other.describe())).at(node.key_span(name)));
            }
        };
        if let Some(nested) = entries.iter().filter_map(Value::as_map).find(|node| scope.is_handler && is_block(node)) {
            // Upstream's `handlers` target matches on these words.
            return Err(Diagnostic::parse_error("Using a block as a handler is not supported.").at(nested.span()));
        }
        self.steps(entries, scope)
    }

    pub(super) fn single(&mut self, node: &Map, outer: &Scope, steps: &mut Vec<Step>) -> Result<()> {
        let written = action::parse(node).map_err(|error| error.within(node.span()))?;
        let (task, scope) = self.task(node, &written, outer)?;
        let action = builtin_name(&written.name);
        if matches!(action, "import_role" | "import_tasks") {
            // The imported tasks inherit the other keywords.
            let is_own = |key: &str| ["changed_when", "failed_when", "register", "retries", "until"].contains(&key);
            fields::warn_of_no_effect(node, is_own, &format!("on `{action}`"));
        }
        match action {
            "import_tasks" => steps.extend(self.nested(|this| this.import_tasks(&task, scope))?),
            "import_role" => match self.nested(|this| this.import_role(&task, scope)) {
                Ok(imported) => steps.extend(imported),
                // As an include, it still has its conditions and variables.
                Err(fault) if fault.category == Category::NotFound => {
                    self.tolerate(Err(fault.at(task.span)))?;
                    steps.push(task.into());
                }
                Err(fault) => return Err(fault),
            },
            _ => steps.push(task.into()),
        }
        if let Some(import) = self.parser.import_for_include(node) {
            self.single(&import, outer, steps)?;
        }
        Ok(())
    }
}

pub(super) fn is_block(node: &Map) -> bool {
    SECTIONS.iter().any(|section| node.contains_key(section))
}

pub(super) fn malformed(section: &str, fault: &str) -> Diagnostic {
    // Upstream's `playbook` target matches on these words.
    Diagnostic::parse_error(format!("A malformed block was encountered while loading {section}: {fault}"))
}
