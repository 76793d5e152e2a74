//! What a module reports.

use std::fmt::Display;

use churten_value::{Map, Value};

/// The result of a module that did its job.
#[derive(Clone, Debug)]
pub struct Success {
    fields: Map,
}

impl Success {
    pub fn new(changed: bool) -> Self {
        Success { fields: Map::new() }.with("changed", changed)
    }

    pub fn changed() -> Self {
        Success::new(true)
    }

    pub fn unchanged() -> Self {
        Success::new(false)
    }

    pub fn skipped(message: impl Into<String>) -> Self {
        Success::unchanged().with("skipped", true).with("msg", message.into())
    }

    /// An unchanged result that sets `ansible_facts`.
    pub fn facts(facts: Map) -> Self {
        Success::unchanged().with("ansible_facts", facts)
    }

    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.set(key, value);
        self
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key, value.into());
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.fields.get(key)
    }

    pub fn is_changed(&self) -> bool {
        self.get("changed") == Some(&Value::Bool(true))
    }

    /// Marks the result as changed if `changed` is true; it never takes a change back.
    pub fn note_change(&mut self, changed: bool) {
        if changed {
            self.set("changed", true);
        }
    }

    /// A failure that keeps the keys set so far.
    pub fn fail(self, message: impl Into<String>) -> Failure {
        Failure { fields: self.fields, ..Failure::new(message) }
    }

    pub fn into_map(self) -> Map {
        self.fields
    }
}

/// Why a module stopped.
#[derive(Clone, Debug)]
pub struct Failure {
    message: String,
    fields: Map,
    unsupported: bool,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Failure { message: message.into(), fields: Map::new(), unsupported: false }
    }

    /// Hands the task to ansible-core's own module. Return it only before anything was changed.
    pub fn unsupported(reason: impl Into<String>) -> Self {
        Failure { unsupported: true, ..Failure::new(reason) }
    }

    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(key, value.into());
        self
    }

    /// The same keys under another message.
    #[must_use]
    pub fn reworded(self, message: impl Into<String>) -> Self {
        Failure { message: message.into(), ..self }
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn is_unsupported(&self) -> bool {
        self.unsupported
    }

    pub fn into_map(self) -> Map {
        let mut fields = self.fields;
        fields.insert("failed", true);
        fields.insert("msg", self.message);
        fields
    }
}

/// Turns any error into a [`Failure`] that says what was being done.
pub trait OrFail<T> {
    /// The message is `"{doing}: {error}"`.
    fn or_fail<S: Display>(self, doing: impl FnOnce() -> S) -> Result<T, Failure>;
}

impl<T, E: Display> OrFail<T> for Result<T, E> {
    fn or_fail<S: Display>(self, doing: impl FnOnce() -> S) -> Result<T, Failure> {
        self.map_err(|error| Failure::new(format!("{}: {error}", doing())))
    }
}

/// The `diff` of a result.
#[derive(Clone, Debug)]
pub struct Diff(Map);

impl Diff {
    /// Each side is text or a map.
    pub fn new(before: impl Into<Value>, after: impl Into<Value>) -> Self {
        Diff(Map::from_iter([("before", before.into()), ("after", after.into())]))
    }

    /// Text to show as it is.
    pub fn prepared(text: impl Into<Value>) -> Self {
        Diff(Map::from_iter([("prepared", text.into())]))
    }

    #[must_use]
    pub fn headers(mut self, before: impl Into<Value>, after: impl Into<Value>) -> Self {
        self.0.insert("before_header", before.into());
        self.0.insert("after_header", after.into());
        self
    }
}

impl From<Diff> for Value {
    fn from(diff: Diff) -> Self {
        diff.0.into()
    }
}
