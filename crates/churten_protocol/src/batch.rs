//! The one request that runs modules: steps, and when to stop. A lone task is a batch of one.

use std::time::Duration;

use churten_value::Map;
use serde::{Deserialize, Serialize};

use crate::{Job, ModuleCall, forecast, python};

/// Each step that runs has an [`Answer`]. The last comes in the [reply](crate::Reply::Finished), and those before it in
/// [`Kind::Partial`](crate::Kind::Partial) frames. The agent stops early wherever the controller might act differently
/// had it seen an answer before sending the next step.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Batch {
    pub steps: Vec<Step>,
    pub stop: Stop,
    pub forecast: Option<forecast::Update>,
}

impl Batch {
    /// No step but the first starts later than this after the batch has arrived. The agent cannot tell whether the
    /// controller is still there, and a host that has been given up must not go on by itself.
    pub const MAX_AGE: Duration = Duration::from_secs(2);

    pub fn of(step: Step) -> Self {
        Self { steps: vec![step], ..Self::default() }
    }
}

/// After which steps the agent stops, beside those that always end a batch.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Stop {
    /// A step that fails is tried again before the next one runs, or is the last.
    pub at_failure: bool,
    /// A later step was made from the controller's files, which the host may share.
    pub at_change: bool,
    /// Other hosts are at the same task. If it changes this host it probably changes them, which makes early answers void.
    pub early_steps_at_change: bool,
}

impl Stop {
    /// Whether the agent stops between a step with this answer and the `next`.
    pub fn comes_between(self, answer: &Answer, next: &Step) -> bool {
        let voids_early_steps = || answer.is_failure() || (self.early_steps_at_change && answer.may_be_change());
        self.comes_after(answer) || (next.is_early() && voids_early_steps())
    }

    pub fn comes_after(self, answer: &Answer) -> bool {
        answer.ends_batch() || (self.at_failure && answer.is_failure()) || (self.at_change && answer.may_be_change())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Step {
    Native(ModuleCall),
    /// It is answered as soon as the job has started.
    Job(Job),
    Python(python::Request),
}

impl Step {
    pub fn is_early(&self) -> bool {
        matches!(self, Self::Native(call) if call.is_early)
    }

    /// In bytes, on the wire.
    pub fn size(&self) -> usize {
        postcard::serialize_with_flavor(self, postcard::ser_flavors::Size::default())
            .unwrap_or(crate::MESSAGE_SIZE.get())
    }
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    /// A native module has run, and succeeded or failed.
    Native(ModuleResult),
    Declined(Declined),
    Python(python::Reply),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ModuleResult {
    /// As a Python module would print them.
    #[serde(with = "crate::value::map")]
    pub values: Map,
    /// Whether it is certain that the module has only read the host.
    pub has_only_read: bool,
    /// See [`Extras::download`](crate::Extras::download).
    #[serde(with = "serde_bytes")]
    pub content: Option<Vec<u8>>,
    /// What an early step would have put in the host's log. The controller sends it back if it uses the result.
    pub log_entry: Option<String>,
    pub notes: forecast::Notes,
}

/// Why a native module has not run. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Declined {
    /// It cannot do this exactly, for the given reason, and ansible-core's module should run.
    Unsupported(String),
    /// It has work to do, for which the content was not sent along.
    NeedsContent,
    /// This file is there, and the task leaves an existing one alone.
    Exists(String),
    /// The step came early, and would do more than read the host.
    NeedsTurn,
    /// The agent lacks the effects before the batch's [`forecast::Update`].
    NeedsForecast,
}

impl Answer {
    pub fn of_values(values: Map) -> Self {
        Self::Native(ModuleResult { values, ..ModuleResult::default() })
    }

    /// Whether the step needs more from the controller, or may have facts that later steps are rendered with.
    fn ends_batch(&self) -> bool {
        match self {
            Self::Native(result) => result.values.contains_key("ansible_facts"),
            Self::Declined(declined) => !matches!(declined, Declined::Exists(_)),
            Self::Python(reply) => reply.values().is_none_or(|values| values.contains_key("ansible_facts")),
        }
    }

    fn is_failure(&self) -> bool {
        let has_failed = |values: &Map| values.is_true("failed") || values.is_true("rc");
        match self {
            Self::Native(result) => has_failed(&result.values),
            Self::Declined(_) => false,
            Self::Python(reply) => reply.values().is_none_or(|values| has_failed(&values)),
        }
    }

    /// A result without `changed` proves little: a `GET` with `uri` may do anything, and `git` fetches.
    pub fn may_be_change(&self) -> bool {
        match self {
            Self::Native(result) => !result.has_only_read,
            Self::Declined(_) => false,
            Self::Python(_) => true,
        }
    }
}
