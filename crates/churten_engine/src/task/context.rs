//! What an action sees of the engine, during one attempt.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use churten_actions::{Call, Failure, Plan, Storage, Task};
use churten_events::{Console, Delegate, Event};
use churten_inventory::Change;
use churten_loader::Loader;
use churten_source::Result;
use churten_template::Templar;
use churten_transport::{Answer, Connection, Errand, Error, Settings, Stream};
use churten_value::{Map, Text, Value};

use super::{Job, Outcome, Target, TaskScope};

pub(super) struct Context<'a> {
    pub job: &'a Job<'a>,
    pub call: Call,
    pub scope: &'a TaskScope,
    pub shared: Rc<Shared<'a>>,
}

/// What an action has in common with those that it calls.
pub(super) struct Shared<'a> {
    pub target: Target<'a>,
    connection: OnceCell<Connection>,
    stored: RefCell<Vec<(Storage, Map)>>,
    has_changed_inventory: Cell<bool>,
    pub python_duration: Cell<Duration>,
    /// Whether an action plugin has raised its result.
    pub is_final: Cell<bool>,
    /// For the next module that is run.
    pub answered: Cell<Option<Answered>>,
}

/// What came of a module's request that went to the host in a batch.
pub(super) struct Answered {
    pub answer: Result<Answer, Error>,
    pub wait: Duration,
}

impl<'a> Context<'a> {
    pub fn new(job: &'a Job<'a>, scope: &'a TaskScope, call: Call) -> Self {
        let (connection, stored, has_changed_inventory, python_duration, answered) = Default::default();
        let shared = Rc::new(Shared {
            target: Target::new(job, scope),
            connection,
            stored,
            has_changed_inventory,
            python_duration,
            is_final: Cell::new(false),
            answered,
        });
        Self { job, call, scope, shared }.with_environment_of_plugins()
    }

    /// With this connection, and not the one that the task's settings lead to.
    pub fn through(self, connection: Connection) -> Self {
        self.shared.connection.get_or_init(|| connection);
        self
    }

    pub fn connection_name(&self) -> Option<Text> {
        self.shared.connection.get().map(|connection| connection.settings().transport.name().into())
    }

    /// Puts into `outcome` what the attempt did beside giving a result.
    pub fn hand_over(self, outcome: &mut Outcome) {
        outcome.action = Some(self.call.name.clone());
        outcome.connection = self.connection_name();
        let (call, shared) = (self.call, self.shared);
        outcome.stored = shared.stored.take();
        let has_stored_facts = outcome.stored.iter().any(|(storage, _)| *storage == Storage::Facts);
        if let Some(Value::Map(facts)) = outcome.values.get("ansible_facts").filter(|_| !has_stored_facts) {
            outcome.stored.push((Storage::Facts, facts.clone()));
        }
        outcome.stored.sort_by_key(|(storage, _)| *storage);
        let address = || match shared.connection.get() {
            Some(connection) => connection.settings().transport.address().map(Text::from),
            None => shared.target.settings().ok()?.transport.address().map(Text::from),
        };
        outcome.delegates_facts = call.delegate.is_some() && call.delegate_facts;
        outcome.delegate = call.delegate.map(|name| Delegate { name, address: address() });
        let has_read_files = outcome.stored.iter().any(|(storage, _)| *storage == Storage::IncludedVars);
        outcome.must_be_redone = has_read_files || shared.has_changed_inventory.get();
        outcome.is_final |= shared.is_final.get();
        outcome.shows_diff = call.diff;
        outcome.args = call.args;
        outcome.python_duration = shared.python_duration.get();
    }
}

impl Task for Context<'_> {
    fn call(&self) -> &Call {
        &self.call
    }

    fn loader(&self) -> &Arc<Loader> {
        self.job.run.project.loader()
    }

    fn templar(&self) -> &Templar {
        self.scope.templar()
    }

    fn raw_variable(&self, name: &str) -> Option<Value> {
        self.scope.host().definition(name).map(|definition| definition.value)
    }

    fn target_variable(&self, name: &str) -> Result<Option<Value>> {
        self.shared.target.variable(name)
    }

    fn connection(&self) -> Result<&Connection, Failure> {
        self.job.run.flush();
        if let Some(connection) = self.shared.connection.get() {
            return Ok(connection);
        }
        let connection = self.connect(self.shared.target.settings()?);
        Ok(self.shared.connection.get_or_init(|| connection))
    }

    fn connect(&self, settings: Settings) -> Connection {
        let run = self.job.run;
        let mut connection = run.pool.connection(settings);
        connection.set_deadline(self.call.deadline);
        let output = &run.project.config().output;
        if output.verbosity.max(output.log_verbosity.unwrap_or(0)) >= 3 && !self.call.no_log {
            let (reporter, host) = (run.project.reporter().clone(), Some(self.call.host_name.clone()));
            connection.on_trace(Arc::new(move |text| {
                reporter.report(&Event::Message { verbosity: 3, host: host.clone(), text });
                reporter.flush();
            }));
        }
        if run.options.live && !self.call.no_log {
            let (reporter, host) = (run.project.reporter().clone(), self.call.host_name.clone());
            connection.on_output(Arc::new(move |stream, bytes| {
                let is_stderr = stream == Stream::Stderr;
                reporter.report(&Event::Output { host: host.clone(), is_stderr, bytes: bytes.to_vec() });
                reporter.flush();
            }));
        }
        connection
    }

    fn run_module(&self, name: &str, args: Map) -> Result<Map, Failure> {
        self.run_module_named(name, args)
    }

    fn run_module_within(&self, name: &str, args: Map, async_seconds: Option<u64>) -> Result<Map, Failure> {
        let call = Call { async_seconds, ..self.call.clone() };
        Context { call, shared: self.shared.clone(), ..*self }.run_module_named(name, args)
    }

    fn run_with_errand(&self, name: &str, args: &Map, errand: Errand) -> Result<Option<Map>, Failure> {
        self.run_natively_with(errand, name, args)
    }

    fn run_in_a_row(&self, plans: Vec<Plan>) -> Result<Vec<Map>, Failure> {
        self.carry_out_all(plans.into())
    }

    fn run_action(&self, name: &str, args: Map) -> Result<Map, Failure> {
        let call = Call { name: name.into(), args, ..self.call.clone() };
        Context { call, shared: self.shared.clone(), ..*self }.run(&self.job.find_action(name)?)
    }

    fn with_defaults(&self, name: &str, args: &Map) -> Result<Map> {
        self.job.over_defaults(self.templar(), &self.job.find_action(name)?, args)
    }

    fn store(&self, storage: Storage, variables: Map) {
        let mut stored = self.shared.stored.borrow_mut();
        stored.retain(|(other, _)| *other != storage);
        stored.push((storage, variables));
    }

    fn change_inventory(&self, change: Change) -> Result<bool> {
        self.shared.has_changed_inventory.set(true);
        self.job.run.project.variables().stage_change(change)
    }

    fn tell(&self, verbosity: u8, text: &str) {
        // What is told at any verbosity is a prompt, or the wait of a `pause`.
        if self.call.no_log && verbosity > 0 {
            return;
        }
        self.job.run.tell(verbosity, text.to_owned());
        self.job.run.flush();
    }

    fn console(&self) -> &dyn Console {
        self.job.run.flush();
        &*self.job.run.console
    }

    fn sleep(&self, duration: Duration) -> Result<(), Failure> {
        self.job.sleep(duration, self.call.deadline)
    }
}
