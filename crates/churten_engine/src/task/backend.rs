//! Choosing what carries out a task, and taking it as far as its request.

use churten_actions::{Action, Body, Failure, Place, Progress, Request, Task};
use churten_events::Detail;
use churten_loader::ResolvedAction;
use churten_source::Diagnostic;
use churten_value::Map;

use super::context::Context;
use super::{module, python};

#[derive(Clone, Copy)]
pub(super) enum Backend {
    /// A builtin action, which sends what modules it needs.
    Action(&'static Action),
    /// A module without an action: native, or in the host's Python. `module.rs` decides that.
    Module,
    /// ansible-core's library does the whole task, for an action, connection or become plugin.
    Python,
}

impl Backend {
    /// What the task names, whatever its host is.
    pub fn named_by(resolved: &ResolvedAction) -> Self {
        if churten_python::has_python_action(resolved) {
            return Self::Python;
        }
        let native = resolved.action.as_ref().and_then(|plugin| churten_actions::find(plugin.builtin()?));
        native.map_or(Self::Module, Self::Action)
    }

    /// What runs the task on this host. Finding out may take a login.
    pub fn choose(context: &Context, resolved: &ResolvedAction) -> Result<Self, Failure> {
        let backend = Self::named_by(resolved);
        if matches!(backend, Self::Python) || (backend.is_on_host() && python::is_reached_by_plugin(context)) {
            return Ok(Self::Python);
        }
        let Self::Action(action) = backend else { return Ok(backend) };
        let call = &context.call;
        if call.async_seconds.is_some() && !action.supports_async {
            // Upstream's `script` target matches on these words.
            return Err(Failure::new(format!("This action ({}) does not support async.", call.name)));
        }
        if action.needs_agent {
            let (agents, python) = (&context.job.run.agents, module::interpreter(context));
            let python = if module::is_own_python(context, python.as_deref())? { None } else { python };
            if let Some(obstacle) = agents.obstacle(context.connection()?, python.as_deref(), &call.environment)? {
                module::allow_fallback(context, action.name, obstacle)?;
                return Ok(Self::Python);
            }
        }
        Ok(backend)
    }

    /// Whether [`Backend::start`] gives anything.
    pub fn is_stepwise(self) -> bool {
        matches!(self, Self::Module | Self::Action(Action { body: Body::Stepwise(_), .. }))
    }

    /// Takes the task as far as it gets without the host, which changes nothing. `None` if it can only run whole.
    pub fn start(self, context: &Context, resolved: &ResolvedAction) -> Result<Option<Progress>, Failure> {
        match self {
            Self::Action(Action { body: Body::Stepwise(start), .. }) => start(context).map(Some),
            Self::Action(_) | Self::Python => Ok(None),
            Self::Module => {
                let call = &context.call;
                let plugin = resolved.module.as_ref().ok_or_else(|| not_found(&call.name))?;
                let request = Request::new(call.name.as_str(), call.args.clone());
                if plugin.builtin() != Some("setup") {
                    return Ok(Some(Progress::Request(request)));
                }
                Ok(Some(Progress::Request(request.then(|task, facts| {
                    task.set_detail(Detail::Never);
                    Ok(facts)
                }))))
            }
        }
    }

    /// Runs the task from its start, one request at a time.
    pub fn run(self, context: &Context, resolved: &ResolvedAction) -> Result<Map, Failure> {
        if let Self::Action(Action { body: Body::Whole(run), .. }) = self {
            return run(context);
        }
        match self.start(context, resolved)? {
            Some(progress) => progress.carry_out(context),
            None => python::run_action(context),
        }
    }

    pub fn is_on_host(self) -> bool {
        !matches!(self, Self::Action(action) if action.place == Place::Controller)
    }

    pub fn only_computes(self) -> bool {
        matches!(self, Self::Action(action) if action.only_computes)
    }
}

pub(super) fn not_found(name: &str) -> Failure {
    Diagnostic::error(format!("no module path has a module named {name}")).into()
}
