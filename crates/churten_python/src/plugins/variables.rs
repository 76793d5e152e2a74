//! Answers a plugin's questions about variables.

use std::path::PathBuf;

use churten_source::Result;
use churten_template::{Binding, Templar};
use churten_value::{Map, Value};

use crate::Caller;

/// Plugins get definitions as they are written, as in Ansible, and template them if they want to.
pub struct Variables<'a> {
    pub task: &'a Templar,
    /// Those of the delegate, if there is one.
    pub target: &'a Templar,
}

impl<'a> Variables<'a> {
    pub fn of(templar: &'a Templar) -> Self {
        Self { task: templar, target: templar }
    }

    fn asked_of(&self, details: &Map) -> Option<Templar> {
        match details.get_str("source") {
            Some("host") => view(&view(self.task, "hostvars")?, details.get_str("host")?),
            Some("target") => Some(self.target.clone()),
            _ => Some(self.task.clone()),
        }
    }
}

impl Caller for Variables<'_> {
    fn answer(&self, question: &str, details: &Map) -> Option<Result<Value>> {
        let names = |templar: Option<Templar>| templar.map(|it| it.scope().names()).unwrap_or_default().into();
        match (question, details.get_str("name")) {
            ("variable", Some(name)) => {
                let found = self.asked_of(details).map(|templar| definition(&templar, name)).transpose();
                Some(found.map(|found| found.flatten().into_iter().collect()))
            }
            ("variable names", _) => Some(Ok(names(self.asked_of(details)))),
            ("hosts", _) => Some(Ok(names(view(self.task, "hostvars")))),
            _ => None,
        }
    }

    fn base(&self) -> Option<PathBuf> {
        Some(self.task.variable("playbook_dir").ok()??.as_text()?.to_path())
    }
}

fn view(templar: &Templar, name: &str) -> Option<Templar> {
    match templar.scope().get(name)? {
        Binding::View(scope) => Some(templar.with_scope(scope)),
        _ => None,
    }
}

pub fn definition(templar: &Templar, name: &str) -> Result<Option<Value>> {
    match templar.scope().get(name) {
        None => Ok(None),
        Some(Binding::Value(value, _)) if !has_cast(&value) => Ok(Some(value)),
        Some(_) => templar.variable(name),
    }
}

/// Python's templates know nothing of a tag such as `!!int`.
fn has_cast(value: &Value) -> bool {
    match value {
        _ if value.is_plain() => false,
        Value::Str(text) => text.cast().is_some(),
        Value::List(items) => items.iter().any(has_cast),
        Value::Map(members) => members.values().any(has_cast),
        _ => false,
    }
}
