//! Where a value comes from, which a finding tells.

use std::rc::Rc;

use churten_source::Span;
use churten_value::{Text, Value};

use super::modules::interface::Interface;

/// The variable that a value is, or is part of.
#[derive(Debug)]
pub(crate) struct Origin {
    pub name: Text,
    pub span: Option<Span>,
    pub maker: Maker,
}

#[derive(Debug)]
pub(crate) enum Maker {
    Definition,
    Facts,
    Task(Registration),
}

#[derive(Debug, Default)]
pub(crate) struct Registration {
    pub module: Text,
    pub interface: Rc<Interface>,
    pub has_loop: bool,
    /// The conditions that may keep the task from running.
    pub conditions: Vec<Value>,
    /// Whether it is known not to run on the host in question, or with a loop, not for some item.
    pub is_skipped: bool,
    pub outcomes: Outcomes,
    /// Where a task under other conditions has registered the same name, with nothing reading it since.
    pub replaces: Option<Span>,
    /// Whether it is a `uri` that is not asked to return the content.
    pub lacks_content: bool,
}

/// What a task's result cannot be.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outcomes {
    /// Whether it is a command whose failure, which is any status but 0, leaves no task to see it.
    pub ends_play_on_failure: bool,
    pub never_fails: bool,
    pub never_changes: bool,
}
