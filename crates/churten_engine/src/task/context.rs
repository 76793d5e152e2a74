//! What an action sees of the engine, during one attempt.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use churten_actions::{Call, Failure, Module, Reply, Request, Storage, Task};
use churten_events::{Console, Delegate, Detail, Event, PlanNotes};
use churten_inventory::Change;
use churten_loader::Loader;
use churten_source::Result;
use churten_template::Templar;
use churten_transport::{Connection, Settings, Stream};
use churten_value::{Map, Text, Value};

use super::backend::Backend;
use super::early::LookAhead;
use super::{Job, Outcome, Target, TaskScope, arguments, module, python, queue};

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
    pub left: RefCell<Left>,
}

/// What an attempt leaves beside its result.
#[derive(Default)]
pub(super) struct Left {
    stored: Vec<(Storage, Map)>,
    has_changed_inventory: bool,
    detail: Option<Detail>,
    is_hidden: bool,
    has_native_answer: bool,
    plan: PlanNotes,
    pub python_duration: Duration,
    /// Whether an action plugin has raised its result.
    pub is_final: bool,
    pub device_fault: Option<String>,
}

impl<'a> Context<'a> {
    pub fn new(job: &'a Job<'a>, scope: &'a TaskScope, call: Call) -> Self {
        let shared =
            Rc::new(Shared { target: Target::new(job, scope), connection: OnceCell::new(), left: RefCell::default() });
        python::with_environment_of_plugins(Self { job, call, scope, shared })
    }

    /// For an action or module that this one calls.
    pub fn with_call(&self, call: Call) -> Self {
        Self { call, shared: self.shared.clone(), ..*self }
    }

    pub fn add_python_duration(&self, duration: Duration) {
        self.shared.left.borrow_mut().python_duration += duration;
    }

    pub fn add_plan_notes(&self, notes: PlanNotes) {
        let plan = &mut self.shared.left.borrow_mut().plan;
        plan.commands.extend(notes.commands);
        plan.unknown = plan.unknown.take().or(notes.unknown);
        plan.has_run |= notes.has_run;
        plan.is_only_checked |= notes.is_only_checked;
    }

    pub fn note_native_answer(&self) {
        self.shared.left.borrow_mut().has_native_answer = true;
    }

    pub fn is_answered_natively(&self) -> bool {
        let left = self.shared.left.borrow();
        left.has_native_answer && left.python_duration.is_zero()
    }

    pub fn connection_in_use(&self) -> Option<&Connection> {
        self.shared.connection.get()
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
        outcome.is_answered_natively = self.is_answered_natively();
        let (call, shared) = (self.call, self.shared);
        let left = shared.left.take();
        outcome.stored = left.stored;
        outcome.detail = left.detail.unwrap_or(outcome.detail);
        outcome.no_log |= left.is_hidden;
        outcome.plan = left.plan;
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
        outcome.must_be_redone = has_read_files || left.has_changed_inventory;
        outcome.is_final |= left.is_final;
        outcome.device_fault = left.device_fault;
        outcome.shows_diff = call.diff;
        outcome.args = call.args;
        outcome.python_duration = left.python_duration;
        outcome.waits = shared.connection.get().map(Connection::take_waits).unwrap_or_default();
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

    fn send(&self, module: &Module) -> Result<Reply, Failure> {
        module::Call::new(self, module)?.send(LookAhead::No)
    }

    fn run_module_within(&self, name: &str, args: Map, async_seconds: Option<u64>) -> Result<Map, Failure> {
        self.with_call(Call { async_seconds, ..self.call.clone() }).run_module(name, args)
    }

    fn run_in_a_row(&self, requests: Vec<Request>) -> Result<Vec<Map>, Failure> {
        queue::run_in_a_row(self, requests)
    }

    fn run_action(&self, name: &str, args: Map) -> Result<Map, Failure> {
        let context = self.with_call(Call { name: name.into(), args, ..self.call.clone() });
        let action = arguments::find_action(self.job, name)?;
        Backend::choose(&context, &action)?.run(&context, &action)
    }

    fn with_defaults(&self, name: &str, args: &Map) -> Result<Map> {
        arguments::over_defaults(self.job, self.templar(), &arguments::find_action(self.job, name)?, args)
    }

    fn store(&self, storage: Storage, variables: Map) {
        let stored = &mut self.shared.left.borrow_mut().stored;
        stored.retain(|(other, _)| *other != storage);
        stored.push((storage, variables));
    }

    fn set_detail(&self, detail: Detail) {
        self.shared.left.borrow_mut().detail = Some(detail);
    }

    fn hide_result(&self) {
        self.shared.left.borrow_mut().is_hidden = true;
    }

    fn change_inventory(&self, change: Change) -> Result<bool> {
        self.shared.left.borrow_mut().has_changed_inventory = true;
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
