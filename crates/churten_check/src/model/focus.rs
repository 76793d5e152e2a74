//! The file that an editor asks about, and what is inferred in it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use churten_source::Span;
use churten_value::Type;

use super::inferred::{Form, Inferred};
use super::origin::{Maker, Origin};
use super::types;

/// What is known of a variable, or of a part of one, at one place. It has no values, since any may be a secret.
#[derive(Clone, Debug)]
pub struct Observation {
    /// Such as `a list`; `None` if nothing is known.
    pub kind: Option<String>,
    /// Such as "`load` is the result of `command`".
    pub origin: Option<String>,
    pub definition: Option<Span>,
    /// The names of its members, each with its kind if that is known.
    pub members: Vec<(String, Option<String>)>,
}

pub(crate) struct Focus {
    pub file: PathBuf,
    pub observations: RefCell<BTreeMap<Span, Observation>>,
}

impl Focus {
    pub fn holds(&self, span: Option<Span>) -> bool {
        span.is_some_and(|span| span.path().as_os_str() == self.file.as_os_str())
    }

    /// A place may be evaluated many times. The first time that says something counts.
    pub fn observe(&self, span: Span, value: &Inferred) {
        let mut observations = self.observations.borrow_mut();
        if observations.get(&span).is_none_or(|earlier| earlier.kind.is_none()) {
            observations.insert(span, observation(value));
        }
    }
}

fn observation(value: &Inferred) -> Observation {
    let kind_of = |of: &Type| (*of != Type::Any).then(|| types::describe(of));
    let members = match (&value.form, value.to_type()) {
        // A member that is a template is a string only until it is read.
        (Form::Lazy(_), _) => value.keys().iter().map(|key| (key.to_string(), None)).collect(),
        (_, Type::Map(shape)) => shape.fields.iter().map(|(name, of)| (name.to_string(), kind_of(of))).collect(),
        _ => Vec::new(),
    };
    let origin = value.origin.as_deref();
    let describe = |Origin { name, maker, .. }: &Origin| match maker {
        Maker::Definition => format!("`{name}` is set"),
        Maker::Facts => format!("`{name}` is gathered from the host"),
        Maker::Task(task) => format!("`{name}` is the result of `{}`", task.module),
    };
    Observation {
        kind: kind_of(&value.outer_type()),
        origin: origin.map(describe),
        definition: origin.and_then(|origin| origin.span),
        members,
    }
}
