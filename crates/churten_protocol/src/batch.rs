//! Modules that run one after another on a host, for the price of one round trip.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Errand, ModuleCall, Outcome, python};

/// Each step that runs is answered by a [`Kind::Partial`](crate::Kind::Partial) frame with its [`Answer`], and the whole
/// by [`Reply::Done`](crate::Reply::Done). The agent stops early wherever the controller might act differently had it
/// seen an answer before sending the next step.
#[derive(Clone, Serialize, Deserialize)]
pub struct Batch {
    pub steps: Vec<Step>,
    pub stop: Stop,
}

impl Batch {
    /// No step but the first starts later than this after the batch has arrived. The agent cannot tell whether the
    /// controller is still there, and a host that has been given up must not go on by itself.
    pub const MAX_AGE: Duration = Duration::from_secs(2);
}

/// After which steps the agent stops, beside those that [always end a batch](Answer::ends_batch).
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Stop {
    /// A step that fails is tried again before the next one runs, or is the last.
    pub at_failure: bool,
    /// A later step was made from the controller's files, which the host may share.
    pub at_change: bool,
}

impl Stop {
    pub fn comes_after(self, answer: &Answer) -> bool {
        answer.ends_batch()
            || (self.at_failure && answer.may_be_failure())
            || (self.at_change && answer.may_be_change())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Step {
    Native(ModuleCall),
    Python(python::Request),
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Native(Outcome),
    Python(python::Reply),
}

impl Step {
    /// Whether a result without `changed` proves that no file was touched. That is not so for most: a `GET` with `uri`
    /// may do anything, and `git` fetches.
    pub fn reports_every_change(&self) -> bool {
        const MODULES: [&str; 9] =
            ["assemble", "blockinfile", "copy", "file", "lineinfile", "ping", "replace", "slurp", "stat"];
        let Self::Native(call) = self else { return false };
        MODULES.contains(&call.name.rsplit('.').next().unwrap_or_default())
    }

    /// In bytes, on the wire.
    pub fn size(&self) -> usize {
        postcard::serialize_with_flavor(self, postcard::ser_flavors::Size::default())
            .unwrap_or(crate::MESSAGE_SIZE.get())
    }
}

impl Answer {
    /// Whether the step needs more from the controller, or may have facts that later steps are rendered with.
    fn ends_batch(&self) -> bool {
        match self {
            Self::Native(Outcome::Done(result)) => {
                result.contains_key("ansible_facts") || result.is_true(Errand::WANTS_CONTENT)
            }
            Self::Python(python::Reply::Done(output)) => {
                memchr::memmem::find(&output.stdout, b"ansible_facts").is_some()
            }
            Self::Native(Outcome::Fallback(_)) | Self::Python(_) => true,
        }
    }

    /// Only the controller reads what a Python module prints, so that may always be a failure.
    fn may_be_failure(&self) -> bool {
        !matches!(self, Self::Native(Outcome::Done(result)) if !result.is_true("failed") && !result.is_true("rc"))
    }

    fn may_be_change(&self) -> bool {
        self.may_be_failure() || matches!(self, Self::Native(Outcome::Done(result)) if result.is_true("changed"))
    }
}
