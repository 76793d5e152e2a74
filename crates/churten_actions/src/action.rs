//! What is declared about an action.

use churten_params::{Params, Returned, Spec};
use churten_value::Map;

use crate::{Failure, Progress, Task};

#[derive(Clone, Copy)]
pub struct Action {
    /// The short name, such as `set_fact`.
    pub name: &'static str,
    pub body: Body,
    /// The parameters with their docs, unless they are those of the module of the same name, or are free.
    pub spec: Option<fn() -> Spec>,
    /// What it returns beyond the module of the same name.
    pub returns: &'static [Returned],
    /// An argument that the action is given as it is written, not templated.
    pub raw_argument: Option<&'static str>,
    pub place: Place,
    pub supports_async: bool,
    /// Whether it runs for one host only, as if it had `run_once`.
    pub runs_once: bool,
    /// Whether it does nothing but read variables and files, and give a result or set variables.
    pub only_computes: bool,
    /// Whether it works only with the native module. Where no agent fits, ansible-core's action runs instead.
    pub needs_agent: bool,
}

/// What gives the task's result. One with `failed` set is a failure too.
#[derive(Clone, Copy)]
pub enum Body {
    Whole(fn(&dyn Task) -> Result<Map, Failure>),
    /// It stops at its request to the host, so that the items of a loop can send theirs together.
    Stepwise(fn(&dyn Task) -> Result<Progress, Failure>),
}

/// Where an action does its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Host,
    /// It needs no connection.
    Controller,
}

impl Action {
    /// An action that works on the host, for each host, and not in the background.
    pub const fn new(name: &'static str, run: fn(&dyn Task) -> Result<Map, Failure>) -> Self {
        Self::of(name, Body::Whole(run))
    }

    pub const fn stepwise(name: &'static str, start: fn(&dyn Task) -> Result<Progress, Failure>) -> Self {
        Self::of(name, Body::Stepwise(start))
    }

    const fn of(name: &'static str, body: Body) -> Self {
        Self {
            name,
            body,
            spec: None,
            returns: &[],
            raw_argument: None,
            place: Place::Host,
            supports_async: false,
            runs_once: false,
            only_computes: false,
            needs_agent: false,
        }
    }

    pub const fn on_controller(self) -> Self {
        Self { place: Place::Controller, ..self }
    }

    pub const fn computing(self) -> Self {
        Self { only_computes: true, ..self.on_controller() }
    }

    pub const fn taking<P: Params>(self) -> Self {
        Self { spec: Some(P::documented), ..self }
    }

    pub const fn returning(self, returns: &'static [Returned]) -> Self {
        Self { returns, ..self }
    }

    pub const fn leaving(self, raw_argument: &'static str) -> Self {
        Self { raw_argument: Some(raw_argument), ..self }
    }

    pub const fn with_async(self) -> Self {
        Self { supports_async: true, ..self }
    }

    pub const fn with_agent(self) -> Self {
        Self { needs_agent: true, ..self }
    }

    pub const fn once(self) -> Self {
        Self { runs_once: true, ..self }
    }
}

/// The task's arguments, validated.
pub fn parse<P: Params>(task: &dyn Task) -> Result<P, Failure> {
    let call = task.call();
    P::parse(&call.args).map_err(|problem| {
        let span = problem.argument.as_ref().and_then(|name| call.args.key_span(name));
        Failure::Refused(churten_source::Diagnostic::error(problem.task_message(&call.name)).at(span))
    })
}
