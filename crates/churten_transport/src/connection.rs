//! What a task can ask of a host's agent.

use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use churten_protocol::{Destination, Environment, Put, decode, encode};
use churten_protocol::{Exec, Failure, Frame, Kind, ModuleCall, Output, Reply, Request, Step, Stream};
use churten_value::Map;

use crate::link::{AgentHandle, Exchange, WrapperAnswer, lock};
use crate::route::{Address, Route};
use crate::watch::Watch;
use crate::{Error, Pool, Privilege, Result, Settings, Trace};

/// Receives the output of commands while they run.
pub type LiveOutput = Arc<dyn Fn(Stream, &[u8]) + Send + Sync>;

/// Equal for connections whose requests go to the same agent.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AgentKey {
    route: Route,
    privilege: Option<Privilege>,
}

/// Equal for connections to one address. What a host says of itself does not count, since it may lie.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MachineKey {
    address: Address,
    is_controller: bool,
}

impl MachineKey {
    pub fn is_controller(&self) -> bool {
        self.is_controller
    }
}

/// One task's way to one host, as its become user. Every method blocks until it has the result.
/// Temporary directories that were made through it are removed when it is dropped.
pub struct Connection {
    pub(crate) pool: Pool,
    pub(crate) route: Route,
    pub(crate) watch: Watch,
    pub(crate) temp_dirs: Mutex<Vec<String>>,
    pub(crate) waits: Mutex<crate::Waits>,
    settings: Settings,
    live_output: Option<LiveOutput>,
    agent: Mutex<Option<AgentHandle>>,
}

impl Connection {
    pub(crate) fn new(pool: Pool, settings: Settings, watch: Watch) -> Self {
        let route = Route::of(&settings);
        Self {
            pool,
            route,
            watch,
            settings,
            temp_dirs: Mutex::default(),
            waits: Mutex::default(),
            live_output: None,
            agent: Mutex::default(),
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// From then on, whatever is running is cancelled and the result is [`Error::TimedOut`].
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.watch.deadline = deadline;
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.watch.deadline
    }

    pub fn agent_key(&self) -> AgentKey {
        AgentKey { route: self.route.clone(), privilege: self.settings.privilege.clone() }
    }

    /// Whether requests through either go to the same agent, and are watched alike.
    pub fn is_like(&self, other: &Self) -> bool {
        let watchers = |connection: &Self| (connection.live_output.is_some(), connection.watch.trace.is_some());
        self.agent_key() == other.agent_key() && watchers(self) == watchers(other)
    }

    pub fn machine_key(&self) -> MachineKey {
        MachineKey { address: self.route.address(), is_controller: self.route.transport.is_local() }
    }

    /// Another connection to the same host, without become.
    pub fn as_login_user(&self) -> Self {
        Self::new(self.pool.clone(), self.settings.clone().without_become(), self.watch.clone())
    }

    /// Waits, but not past the deadline or an interrupt.
    pub fn sleep(&self, duration: Duration) -> Result<()> {
        self.watch.sleep(duration)
    }

    pub fn on_trace(&mut self, trace: Trace) {
        self.watch.trace = Some(trace);
    }

    pub fn on_output(&mut self, live_output: LiveOutput) {
        self.live_output = Some(live_output);
    }

    /// A call with all that the connection decides filled in; the task's modes and environment are left to add.
    pub fn module_call(&self, name: &str, args: Map) -> ModuleCall {
        ModuleCall { live: self.live_output.is_some(), ..self.settings.module_call(name, args) }
    }

    /// Reaches the host, unless a link is open, and fails with [`Error::NoAgent`] if no agent can run there.
    pub fn open(&self) -> Result<()> {
        self.agent().map(drop)
    }

    /// Whether `interpreter` is more than a Python on this host, so that every module must run through it.
    pub fn is_wrapper(&self, interpreter: &str, environment: &Environment) -> Result<bool> {
        let link = self.agent()?.link;
        let question = (interpreter.to_owned(), environment.clone(), link.machine.changes());
        if let Some(answer) = lock(&link.wrapper).as_ref().filter(|answer| answer.question == question) {
            return Ok(answer.is_wrapper);
        }
        let request = Request::IsWrapper(interpreter.into(), environment.clone());
        let is_wrapper = self.call(&request, |reply| if let Reply::Flag(flag) = reply { Some(flag) } else { None })?;
        *lock(&link.wrapper) = Some(WrapperAnswer { question, is_wrapper });
        Ok(is_wrapper)
    }

    /// Has the agent run a program.
    pub fn exec(&self, exec: Exec) -> Result<Output> {
        let request = Request::Exec(Exec { live: exec.live && self.live_output.is_some(), ..exec });
        self.call(&request, |reply| if let Reply::Exec(output) = reply { Some(output) } else { None })
    }

    /// See [`Pool::reset`]. The connection can still be used, and then logs in again.
    pub fn reset(&self) -> Result<()> {
        lock(&self.agent).take();
        lock(&self.temp_dirs).clear();
        self.pool.reset(&self.settings)
    }

    pub(crate) fn agent(&self) -> Result<AgentHandle> {
        self.watch.check()?;
        let mut agent = lock(&self.agent);
        // Temporary directories end with the agent that made them, so a task that has any keeps its agent.
        let is_wanted = |agent: &AgentHandle| !agent.is_outdated() || !lock(&self.temp_dirs).is_empty();
        if let Some(agent) = agent.as_ref().filter(|agent| !agent.link.is_broken() && is_wanted(agent)) {
            return Ok(agent.clone());
        }
        if let Some(plugin) = self.settings.plugin() {
            return Err(Error::NoAgent(format!("`{plugin}` is a Python plugin")));
        }
        *agent = None;
        let link = self.pool.link(&self.route, &self.watch)?;
        Ok(agent.insert(AgentHandle::new(link, &self.settings, &self.watch)?).clone())
    }

    /// The agent, only if the task has one already.
    pub(crate) fn agent_in_use(&self) -> Option<AgentHandle> {
        lock(&self.agent).clone()
    }

    pub(crate) fn call<T>(&self, request: &Request, expected: impl FnOnce(Reply) -> Option<T>) -> Result<T> {
        let agent = self.agent()?;
        self.finish(&mut self.begin(&agent, request)?, |_| Err(unexpected()), expected)
    }

    pub(crate) fn begin<'a>(&'a self, agent: &'a AgentHandle, request: &Request) -> Result<Exchange<'a>> {
        self.watch.note(|| summary(request));
        let payload = encode(request).map_err(|error| Error::Failed(format!("The task cannot be sent: {error}.")))?;
        Exchange::begin(&agent.link, agent.lane, &self.watch, Kind::Request, payload)
    }

    /// Waits for the reply. The frames before it, live output aside, go to `other`.
    pub(crate) fn finish<T>(
        &self,
        exchange: &mut Exchange,
        mut other: impl FnMut(Frame) -> io::Result<()>,
        expected: impl FnOnce(Reply) -> Option<T>,
    ) -> Result<T> {
        loop {
            let frame = exchange.next()?;
            match (frame.kind, &self.live_output) {
                (Kind::Reply, _) => return self.accept(exchange, frame, expected),
                (Kind::Stdout, Some(show)) => show(Stream::Stdout, &frame.payload),
                (Kind::Stderr, Some(show)) => show(Stream::Stderr, &frame.payload),
                _ => other(frame).map_err(|fault| fault.downcast().unwrap_or_else(|fault| exchange.refuse(&fault)))?,
            }
        }
    }

    pub(crate) fn accept<T>(
        &self,
        exchange: &Exchange,
        frame: Frame,
        expected: impl FnOnce(Reply) -> Option<T>,
    ) -> Result<T> {
        match decode(&frame.payload).map_err(|fault| exchange.refuse(&fault))? {
            Reply::Failure(failure) => Err(self.explain(failure)),
            reply => expected(reply).ok_or_else(|| exchange.refuse(&unexpected())),
        }
    }

    fn explain(&self, failure: Failure) -> Error {
        let error = match (failure, &self.settings.privilege) {
            (Failure::Error(message), _) => return Error::Failed(message),
            (Failure::Refused(refusal), Some(privilege)) => privilege.refused(&refusal),
            (Failure::Refused(refusal), None) => Error::Failed(refusal.heard.text()),
            (Failure::Unfit(reason), _) => {
                self.agent_in_use().inspect(|agent| agent.mark_unfit(&reason));
                self.pool.no_agent(reason)
            }
            (Failure::Lost(said), _) => {
                Error::Unreachable(format!("The agent of the become user ended unexpectedly. {said}").trim().into())
            }
        };
        // The lane has no agent now. The next request starts one.
        lock(&self.temp_dirs).clear();
        lock(&self.agent).take();
        error
    }
}

/// Without arguments, which may be secret.
fn summary(request: &Request) -> String {
    match request {
        Request::Run(batch) => match &batch.steps[..] {
            [Step::Native(call)] => format!("EXEC native module {}", call.name),
            [Step::Job(job)] => format!("EXEC native module {} as a job", job.call.name),
            [Step::Python(_)] => "EXEC Python module".into(),
            steps => format!("EXEC {} modules in a row", steps.len()),
        },
        Request::Exec(exec) => format!("EXEC {}", exec.argv.first().map_or("", String::as_str)),
        Request::Put(Put { destination: Destination::Path(path), .. }) => format!("PUT {path}"),
        Request::Put(Put { destination: Destination::Temporary { name, .. }, .. }) => format!("PUT temporary {name}"),
        Request::Get(path) => format!("FETCH {path}"),
        Request::MakeTemp(_) => "MAKE a temporary directory".into(),
        Request::RemoveTemp(path) => format!("REMOVE {path}"),
        Request::IsWrapper(..) => "CHECK the Python interpreter".into(),
    }
}

pub(crate) fn unexpected() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "it is not what was asked for")
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.remove_temp_dirs();
    }
}
