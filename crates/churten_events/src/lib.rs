//! What a run tells the world. The engine prints nothing: it sends [`Event`]s to a [`Reporter`].
//!
//! Results of `no_log` tasks are already censored. Secrets are not yet masked; that is done once, on the way out.

mod diff;
mod recap;
mod result;
mod subject;

use std::path::PathBuf;
use std::sync::Arc;

use churten_source::{Diagnostic, Result, Span};
use churten_value::{Text, Value};

pub use diff::without_replaced_secrets;
pub use recap::{Counts, Recap};
pub use result::{Delegate, Detail, PlanNotes, Status, TaskResult};
pub use subject::{PlayInfo, TaskInfo, TaskKind};

/// Receives the events of a run, from any thread. Those of one host arrive in order.
pub trait Reporter: Send + Sync {
    fn report(&self, event: &Event);

    /// A task that nobody wrote begins, such as the flush of handlers after a section. Few reporters want to know.
    fn implicit_task(&self, _task: &TaskInfo) {}

    /// Writes out whatever is buffered. The engine calls this before it waits for a host, a timer or a person.
    fn flush(&self) {}
}

/// The person who runs the playbook.
pub trait Console: Send + Sync {
    /// Whether there is a terminal to ask at.
    fn is_interactive(&self) -> bool;

    /// Shows `prompt` and reads a line, without echo if it is `private`. `None` is the end of input.
    fn ask(&self, prompt: &str, private: bool) -> Result<Option<String>>;
}

#[derive(Clone, Debug)]
pub enum Event {
    PlaybookStart {
        path: PathBuf,
    },
    /// Sent for each batch of a `serial` play.
    PlayStart(Arc<PlayInfo>),
    NoHostsMatched,
    NoHostsRemaining,
    /// A `vars_prompt` question is about to be asked.
    VarsPrompt {
        name: Text,
        prompt: Text,
        private: bool,
    },
    /// A task or handler begins: once for all hosts in lockstep, otherwise once for each host.
    TaskStart(Arc<TaskInfo>),
    HostStart {
        host: Text,
        task: Arc<TaskInfo>,
    },
    /// One item of a loop is done.
    ItemDone(Arc<TaskResult>),
    /// A task is done on one host. For a loop this is the summary, whose `results` hold the items.
    TaskDone(Arc<TaskResult>),
    /// Comes before the `ItemDone` or `TaskDone` of a result that has a diff to show.
    Diff(Arc<TaskResult>),
    /// An attempt did not meet `until`; the values have `attempts` and `retries`.
    Retry(Arc<TaskResult>),
    AsyncPoll(Arc<TaskResult>),
    /// A polled job has ended, well or not as the status says.
    AsyncDone(Arc<TaskResult>),
    /// A piece of a running command's output.
    Output {
        host: Text,
        is_stderr: bool,
        bytes: Vec<u8>,
    },
    /// A file or a role (by name) was included for `hosts`.
    Included {
        task: Arc<TaskInfo>,
        what: Text,
        hosts: Vec<Text>,
        item_label: Option<Value>,
    },
    Notified {
        handler: Arc<TaskInfo>,
        host: Text,
    },
    /// A plan cannot foresee whether `task` will notify the handler.
    PossiblyNotified {
        handler: Arc<TaskInfo>,
        host: Text,
        task: Arc<TaskInfo>,
    },
    /// The variable that `--explain` follows has a new value.
    VariableChanged {
        host: Text,
        name: Text,
        value: Value,
        task: Arc<TaskInfo>,
        origin: Option<Span>,
    },
    /// A warning, a deprecation, or an error that belongs to no task.
    Notice(Diagnostic),
    /// A line to show at `verbosity` and above.
    Message {
        verbosity: u8,
        host: Option<Text>,
        text: String,
    },
    Banner(String),
    /// Ends each playbook, with the counts of the whole run so far.
    Recap(Arc<Recap>),
}
