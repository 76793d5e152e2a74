//! Modules that run one after another on a host, for the price of one round trip.

use serde::{Deserialize, Serialize};

use crate::{Errand, ModuleCall, Outcome, python};

/// Each step that runs is answered by a [`Kind::Partial`](crate::Kind::Partial) frame with its [`Answer`], and the whole
/// by [`Reply::Done`](crate::Reply::Done). The agent stops early wherever the controller might act differently had it
/// seen an answer before sending the next step.
#[derive(Clone, Serialize, Deserialize)]
pub struct Batch {
    pub steps: Vec<Step>,
    pub stops_at_failure: bool,
    /// The become user. The batch stops once a new agent of that user would start out differently.
    pub user: Option<String>,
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
    pub fn is_same_as(&self, other: &Self) -> bool {
        matches!([self, other].map(crate::encode), [Ok(one), Ok(other)] if one == other)
    }

    /// In bytes, on the wire.
    pub fn size(&self) -> usize {
        postcard::serialize_with_flavor(self, postcard::ser_flavors::Size::default())
            .unwrap_or(crate::MESSAGE_SIZE.get())
    }
}

impl Answer {
    /// Whether the step needs more from the controller, or may have facts that later steps are rendered with.
    pub fn ends_batch(&self) -> bool {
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
    pub fn may_be_failure(&self) -> bool {
        !matches!(self, Self::Native(Outcome::Done(result)) if !result.is_true("failed") && !result.is_true("rc"))
    }
}
