//! How a task went on one host.

use std::sync::Arc;
use std::time::Duration;

use churten_source::Diagnostic;
use churten_value::{Map, Text, Value};

use crate::TaskInfo;

#[derive(Clone, Debug)]
pub struct TaskResult {
    pub host: Text,
    pub delegate: Option<Delegate>,
    /// The action's name after templating, if the task got that far.
    pub action: Option<Text>,
    /// The name of the connection, if the task used one.
    pub connection: Option<Text>,
    pub task: Arc<TaskInfo>,
    pub status: Status,
    pub changed: bool,
    /// Whether `ignore_errors` or `ignore_unreachable` covers the status.
    pub ignored: bool,
    /// Whether a failure leads to a `rescue`.
    pub has_rescue: bool,
    /// Whether it comes from the journal of an earlier run. Then `values` has `replayed` too, for any callback to show.
    pub is_replayed: bool,
    /// What the module returned, without `failed`, `skipped`, `exception`, `warnings` and keys that start with
    /// `_ansible_`. It is censored if `no_log`.
    pub values: Map,
    /// The arguments after templating; empty if `no_log`, or if the task did not get that far.
    pub args: Map,
    /// What to call the item of a loop.
    pub item_label: Option<Value>,
    /// Whether this sums up a loop.
    pub is_loop_summary: bool,
    pub no_log: bool,
    pub detail: Detail,
    /// Why it failed, pointing at the source.
    pub error: Option<Diagnostic>,
    /// Warnings and deprecations. A loop's summary does not repeat those of its items.
    pub notices: Vec<Diagnostic>,
    pub duration: Duration,
    /// The part of `duration` that Python modules and plugins took.
    pub python_duration: Duration,
    /// The part of `python_duration` in which the host's Python was getting ready.
    pub python_startup: Duration,
    /// The part of `duration` in which requests and replies were on their way.
    pub network_wait: Duration,
    pub plan: PlanNotes,
}

/// What `churten plan` knows beside the result. In any other run it is empty.
#[derive(Clone, Debug, Default)]
pub struct PlanNotes {
    /// The commands that would make the change.
    pub commands: Vec<String>,
    /// Why the result cannot be foreseen.
    pub unknown: Option<String>,
    /// The task has `check_mode: false`, and has run for real.
    pub has_run: bool,
    /// The task has `check_mode: true`, so a run would not make its change either.
    pub is_only_checked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    Skipped,
    Failed,
    Unreachable,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
            Self::Unreachable => "unreachable",
        }
    }
}

/// When the values of a result are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    #[default]
    WhenVerbose,
    /// Always, and indented, as for `debug`.
    Always,
    /// Not even when verbose, as for gathered facts.
    Never,
}

/// The host that did the work in another's place.
#[derive(Clone, Debug)]
pub struct Delegate {
    pub name: Text,
    /// The address that was connected to.
    pub address: Option<Text>,
}
