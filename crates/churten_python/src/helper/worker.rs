//! Where one task's plugins run.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use churten_protocol::Environment;
use churten_source::Result;
use churten_source::environment::Changes;
use churten_transport::{Settings, Transport};
use churten_value::{Map, Text, Value};

use super::{Caller, Helper, NoTask};
use crate::Python;

/// A process for filters, tests, lookups and actions. A clone is the same process.
#[derive(Clone)]
pub struct PluginProcess(Rc<Inner>);

struct Inner {
    python: Arc<Python>,
    is_main: bool,
    worker: RefCell<Option<Rc<Helper>>>,
    environment: RefCell<Changes>,
    has_connection: Cell<bool>,
}

impl PluginProcess {
    /// A worker, which is forked when the first plugin is called.
    pub fn worker(python: &Arc<Python>) -> Self {
        Self::new(python, false)
    }

    /// The main process, for the templates of inventory sources.
    pub fn main(python: &Arc<Python>) -> Self {
        Self::new(python, true)
    }

    fn new(python: &Arc<Python>, is_main: bool) -> Self {
        let (worker, environment, has_connection) = Default::default();
        Self(Rc::new(Inner { python: python.clone(), is_main, worker, environment, has_connection }))
    }

    pub(crate) fn python(&self) -> &Arc<Python> {
        &self.0.python
    }

    /// `plugin` is the kind and the name of what the call will load.
    pub(crate) fn call(
        &self,
        plugin: (&str, &str),
        caller: &dyn Caller,
        function: &str,
        arguments: Map,
    ) -> Result<Value> {
        let python = self.python();
        if self.0.is_main {
            return python.call_main(caller, function, arguments);
        }
        let running = self.0.worker.borrow().clone().filter(|worker| !worker.is_gone());
        let worker = match running {
            Some(worker) => worker,
            None => Rc::new(python.fork_worker(plugin)?),
        };
        self.0.worker.replace(Some(worker.clone()));
        python.call_in(&worker, caller, Some(&self.0.environment), Map::new(), function, arguments)
    }

    /// What its plugins have done to the environment, which the rest of the task sees.
    pub fn environment(&self) -> Changes {
        self.0.environment.borrow().clone()
    }

    /// The variables among those that a program gets which the task starts with these settings.
    pub fn inherited_by(&self, settings: &Settings) -> Environment {
        if !matches!(settings.transport, Transport::Local { .. }) || settings.privilege.is_some() {
            return Environment::new();
        }
        let text = |text| Text::from(Path::new(text)).to_string();
        self.0.environment.borrow().values().map(|(name, value)| (text(name), text(value))).collect()
    }

    /// Says that a connection plugin will have to be closed before the task counts as done.
    pub(crate) fn disconnect_at_end(&self) {
        self.0.has_connection.set(true);
    }

    /// Ends the worker, even if a value of the task still refers to it.
    pub fn end(&self) {
        let Some(worker) = self.0.worker.take() else { return };
        if self.0.has_connection.take() {
            // As in Ansible, the result stands whatever closing does.
            _ = self.python().call_in(
                &worker,
                &NoTask,
                Some(&self.0.environment),
                Map::new(),
                "disconnect",
                Map::new(),
            );
        }
    }
}
