//! Where a value comes from, which a finding tells.

use std::rc::Rc;

use churten_source::{Diagnostic, Span};
use churten_value::{Text, Value};

use super::Inferred;
use crate::modules::Interface;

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

#[derive(Debug)]
pub(crate) struct Registration {
    pub module: Text,
    pub interface: Rc<Interface>,
    pub has_loop: bool,
    /// The conditions that may keep the task from running.
    pub conditions: Vec<Value>,
    /// Whether it is known not to run on the host in question, or with a loop, not for some item.
    pub is_skipped: bool,
}

impl Inferred {
    pub fn registration(&self) -> Option<&Registration> {
        match &self.origin.as_ref()?.maker {
            Maker::Task(registration) => Some(registration),
            Maker::Definition | Maker::Facts => None,
        }
    }

    pub fn is_fact(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| matches!(origin.maker, Maker::Facts))
    }

    /// Says what the value is, and where it came from.
    pub fn blame(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.explain(diagnostic.label(format!("this is {}", self.describe())))
    }

    /// Adds where the value came from.
    pub fn explain(&self, diagnostic: Diagnostic) -> Diagnostic {
        let Some(Origin { name, span, maker }) = self.origin.as_deref() else { return diagnostic };
        match maker {
            Maker::Definition => diagnostic.note_at(format!("it comes from `{name}`, set"), self.written.or(*span)),
            Maker::Facts => diagnostic.note(format!("`{name}` is gathered from the host")),
            Maker::Task(Registration { module, has_loop, .. }) => {
                let looped = if *has_loop { " in a loop" } else { "" };
                diagnostic.note_at(format!("`{name}` is the result of `{module}`{looped}, registered"), *span)
            }
        }
    }
}
