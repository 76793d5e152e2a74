//! What an action is given.

use std::sync::Arc;
use std::time::{Duration, Instant};

use churten_config::Config;
use churten_events::{Console, Detail};
use churten_inventory::{Change, HostId};
use churten_loader::Loader;
use churten_source::Result;
use churten_template::Templar;
use churten_transport::{Connection, Environment, Settings};
use churten_value::{Map, Text, Value};

use crate::{Failure, Module, Reply, Request};

/// One attempt at one task, or at one item of it, for one host.
#[derive(Clone)]
pub struct Call {
    /// The task as it is written, with its search path, role and span.
    pub definition: Arc<churten_playbook::Task>,
    /// The action's name as the task has it.
    pub name: Text,
    /// Templated, with `module_defaults` and without what is omitted.
    pub args: Map,
    pub host: HostId,
    /// `inventory_hostname`.
    pub host_name: Text,
    /// `delegate_to`.
    pub delegate: Option<Text>,
    pub delegate_facts: bool,
    pub check_mode: bool,
    /// Check mode, as part of `churten plan`.
    pub is_planned: bool,
    pub diff: bool,
    pub no_log: bool,
    pub environment: Environment,
    /// The `async` keyword. With it, [`Task::run_module`] only starts the module.
    pub async_seconds: Option<u64>,
    /// When the `timeout` keyword ends the attempt.
    pub deadline: Option<Instant>,
}

/// Where an action's variables are kept for the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Storage {
    /// An action that stores nothing here has the `ansible_facts` of its result stored.
    Facts,
    IncludedVars,
    SetFact,
    /// Like `SetFact`, but never for a delegate.
    Registered,
}

/// The engine, as an action sees it. Warnings go to [`churten_source::notices::warn`].
pub trait Task {
    fn call(&self) -> &Call;

    fn loader(&self) -> &Arc<Loader>;

    fn config(&self) -> &Config {
        self.loader().config()
    }

    /// Evaluates templates with the task's variables.
    fn templar(&self) -> &Templar;

    /// One of the task's variables as it is written, templates and all.
    fn raw_variable(&self, name: &str) -> Option<Value>;

    /// A variable, templated, of the host that does the work, which under `delegate_to` is the delegate.
    /// It is `None` if it is not set or is `omit`.
    fn target_variable(&self, name: &str) -> Result<Option<Value>>;

    /// The connection to the host that does the work, as the task's become user and with its deadline.
    fn connection(&self) -> Result<&Connection, Failure>;

    /// Another connection, such as one with a different timeout.
    fn connect(&self, settings: Settings) -> Connection;

    /// Runs a module on the host with the task's modes and environment, natively if possible and otherwise through Python.
    fn send(&self, module: &Module) -> Result<Reply, Failure>;

    fn run_module(&self, name: &str, args: Map) -> Result<Map, Failure> {
        self.send(&Request::new(name, args).module)?.into_result()
    }

    /// Like [`Task::run_module`], with `async_seconds` in place of the task's own `async`.
    fn run_module_within(&self, name: &str, args: Map, async_seconds: Option<u64>) -> Result<Map, Failure>;

    /// Carries out `requests` in order, in as few round trips as can be. A result that is a failure is the last.
    fn run_in_a_row(&self, requests: Vec<Request>) -> Result<Vec<Map>, Failure>;

    /// Runs `name` as a task would, its action included, with these arguments.
    fn run_action(&self, name: &str, args: Map) -> Result<Map, Failure>;

    /// `args` over the `module_defaults` for `name`, as an action that picks a module has to apply them.
    fn with_defaults(&self, name: &str, args: &Map) -> Result<Map>;

    /// Sets variables for the host once the task has succeeded.
    fn store(&self, storage: Storage, variables: Map);

    /// Says at which verbosity the result is shown.
    fn set_detail(&self, detail: Detail);

    /// Keeps the result out of all output, as `no_log` does.
    fn hide_result(&self);

    /// Changes the inventory at once, and says whether anything is different.
    fn change_inventory(&self, change: Change) -> Result<bool>;

    /// Shows a line right away, at `verbosity` and above.
    fn tell(&self, verbosity: u8, text: &str);

    fn console(&self) -> &dyn Console;

    /// Waits, but no longer than the task's deadline or the run lasts.
    fn sleep(&self, duration: Duration) -> Result<(), Failure>;
}
