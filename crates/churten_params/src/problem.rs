//! What validation finds wrong.

use std::fmt;

/// One reason to refuse the arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    /// Worded as Ansible words it, since playbooks match on it.
    pub message: String,
    /// The top-level argument at fault, where there is one.
    pub argument: Option<String>,
    /// The declared name or choice nearest to a wrong one.
    pub suggestion: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    UnknownParameter,
    MissingParameter,
    WrongType,
    WrongChoice,
    BrokenRule,
}

impl Problem {
    pub(crate) fn new(kind: ProblemKind, message: String) -> Self {
        Problem { kind, message, argument: None, suggestion: None }
    }

    /// The `msg` of the failed task, for the module or action called `name`.
    pub fn task_message(&self, name: &str) -> String {
        match (self.kind, &self.suggestion) {
            (ProblemKind::UnknownParameter, None) => format!("Unsupported parameters for ({name}) module: {self}"),
            (ProblemKind::UnknownParameter, Some(nearest)) => {
                format!("Unsupported parameters for ({name}) module: {self} Did you mean `{nearest}`?")
            }
            _ => self.message.clone(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}
