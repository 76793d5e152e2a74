//! An action's work, cut in two at its request to the host, so that many such requests can travel together.

use churten_protocol::Extras;
use churten_value::Map;

use crate::{Failure, Task};

type Finish = Box<dyn FnOnce(&dyn Task, Reply) -> Result<Map, Failure>>;
type Rest = Box<dyn FnOnce(&dyn Task) -> Result<Map, Failure>>;

/// How far an action gets before it needs the host. Getting there changes nothing.
#[expect(clippy::large_enum_variant, reason = "nearly every one is a request, and none is stored")]
pub enum Progress {
    Request(Request),
    /// The result, for which the host was not needed.
    Done(Map),
    /// It takes more than one request, which this makes.
    Longer(Rest),
}

/// A module to run, and what to make of its reply.
pub struct Request {
    pub module: Module,
    /// Whether what follows the module changes files on the controller, which the next module might read.
    pub changes_controller: bool,
    finish: Finish,
}

/// A module with its arguments.
pub struct Module {
    /// It is resolved as in a task: `ansible.legacy.stat` lets a project's own `stat` stand in.
    pub name: String,
    pub args: Map,
    pub extras: Extras,
}

/// A module without extras always gives [`Reply::Result`].
pub enum Reply {
    /// With the content that a download asked for, if it came.
    Result(Map, Option<Vec<u8>>),
    /// The host has work to do, for which the content was not sent along.
    NeedsContent,
    /// This file is there, and the task leaves an existing one alone.
    Exists(String),
    /// Nothing has changed: the extras take a native module that runs at once, or their precondition does not hold.
    NotRun,
}

impl Progress {
    pub fn carry_out(self, task: &dyn Task) -> Result<Map, Failure> {
        match self {
            Self::Request(request) => request.carry_out(task),
            Self::Done(result) => Ok(result),
            Self::Longer(run) => run(task),
        }
    }
}

impl Request {
    pub fn new(name: impl Into<String>, args: Map) -> Self {
        let module = Module { name: name.into(), args, extras: Extras::default() };
        Self { module, changes_controller: false, finish: Box::new(|_, reply| reply.into_result()) }
    }

    /// In place of whatever was to be made of the reply.
    pub fn with_extras(
        self,
        extras: Extras,
        finish: impl FnOnce(&dyn Task, Reply) -> Result<Map, Failure> + 'static,
    ) -> Self {
        Self { module: Module { extras, ..self.module }, finish: Box::new(finish), ..self }
    }

    /// `long_way` gives the result if the module is [not run](Reply::NotRun).
    pub fn with_extras_or(
        self,
        extras: Extras,
        long_way: impl FnOnce(&dyn Task) -> Result<Map, Failure> + 'static,
    ) -> Self {
        self.with_extras(extras, |task, reply| match reply {
            Reply::NotRun => long_way(task),
            reply => reply.into_result(),
        })
    }

    pub fn for_the_controller(self) -> Self {
        Self { changes_controller: true, ..self }
    }

    pub fn then(self, next: impl FnOnce(&dyn Task, Map) -> Result<Map, Failure> + 'static) -> Self {
        let first = self.finish;
        Self { finish: Box::new(|task, reply| next(task, first(task, reply)?)), ..self }
    }

    pub fn finish(self, task: &dyn Task, reply: Reply) -> Result<Map, Failure> {
        (self.finish)(task, reply)
    }

    pub fn carry_out(self, task: &dyn Task) -> Result<Map, Failure> {
        let reply = task.send(&self.module)?;
        self.finish(task, reply)
    }
}

impl Reply {
    pub fn into_result(self) -> Result<Map, Failure> {
        match self {
            Self::Result(result, _) => Ok(result),
            _ => Err(Failure::new("the host's agent can no longer do this task by itself: run the play again")),
        }
    }
}
