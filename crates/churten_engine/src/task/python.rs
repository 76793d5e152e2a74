//! Actions that Python carries out.

use std::time::Instant;

use churten_actions::{Failure, Request, Task};
use churten_python::{ActionTask, ModuleRequest, PluginProcess};
use churten_source::Diagnostic;
use churten_template::Templar;
use churten_transport::Error;
use churten_value::{Map, map};

use super::context::Context;
use super::early::LookAhead;
use super::module::{self, Handover};

/// Whether the connection or the become method is a plugin, so that only ansible-core can reach the host.
pub(super) fn is_reached_by_plugin(context: &Context) -> bool {
    // Faulty settings are for whoever needs the connection to report.
    context.connection().is_ok_and(|connection| connection.settings().plugin().is_some())
}

/// Lets a local module see what the task's plugins have put in the environment, as their child would.
pub(super) fn with_environment_of_plugins(mut context: Context) -> Context {
    if !context.scope.process.environment().is_empty()
        && let Ok(settings) = context.shared.target.settings()
    {
        let mut inherited = context.scope.process.inherited_by(&settings);
        inherited.retain(|(name, _)| context.call.environment.iter().all(|(own, _)| own != name));
        context.call.environment.splice(..0, inherited);
    }
    context
}

pub(super) fn run_action(context: &Context) -> Result<Map, Failure> {
    if context.config().own.native_only
        && let Some(plugin) = context.connection()?.settings().plugin()
    {
        let error = Diagnostic::error(format!("`{}` needs ansible-core's Python to use `{plugin}`", context.call.name));
        return Err(error.help("unset CHURTEN_NATIVE_ONLY to allow that").into());
    }
    context.job.run.project.keep_task(context.job.task);
    let (started, before) = (Instant::now(), context.shared.left.borrow().python_duration);
    let result = context.job.run.project.python().run_action(context);
    // That includes the time of the modules that it has run.
    context.shared.left.borrow_mut().python_duration = before + started.elapsed();
    result.map_err(|failure| if context.job.run.pool.is_interrupted() { Error::Interrupted.into() } else { failure })
}

impl ActionTask for Context<'_> {
    fn target(&self) -> &Templar {
        &self.shared.target.templar
    }

    fn passwords(&self) -> Map {
        let options = &self.job.run.options;
        map! { "conn_pass" => options.password.clone(), "become_pass" => options.become_password.clone() }
    }

    fn process(&self) -> &PluginProcess {
        &self.scope.process
    }

    fn end_attempts(&self) {
        self.shared.left.borrow_mut().is_final = true;
    }

    fn note_device_fault(&self, reason: &str) {
        self.shared.left.borrow_mut().device_fault = Some(reason.into());
    }

    fn run_requested(&self, request: ModuleRequest) -> Result<Map, Failure> {
        let ModuleRequest { name, call, as_login_user, temporary_directory, ignores_unknown } = request;
        let module = module::find(self, name)?;
        let mut args = call.args.clone();
        let native = module.builtin().and_then(churten_modules::declaration).filter(|_| ignores_unknown);
        if let Some(native) = native {
            args.retain(|key, _| key.as_str().is_some_and(|key| native.spec.names().any(|name| name == key)));
        }
        let context = match as_login_user {
            true => Context::new(self.job, self.scope, call).through(self.connection()?.as_login_user()),
            false => with_environment_of_plugins(self.with_call(call)),
        };
        let request = Request::new(name, args);
        let call = module::Call::new(&context, &request.module)?
            .with_handover(Handover { temporary_directory, ignores_unknown });
        call.send(LookAhead::No)?.into_result()
    }
}
