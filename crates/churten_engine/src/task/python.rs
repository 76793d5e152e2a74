//! Actions that Python carries out.

use std::time::Instant;

use churten_actions::{Failure, Task};
use churten_python::{ActionTask, ModuleRequest, PluginProcess};
use churten_source::Diagnostic;
use churten_template::Templar;
use churten_transport::Error;
use churten_value::{Map, map};

use super::context::Context;
use super::modules::Handover;

impl Context<'_> {
    /// Whether the connection or the become method is a plugin, so that only ansible-core can reach the host.
    pub(super) fn is_reached_by_plugin(&self) -> bool {
        // Faulty settings are for whoever needs the connection to report.
        self.connection().is_ok_and(|connection| connection.settings().plugin().is_some())
    }

    /// Lets a local module see what the task's plugins have put in the environment, as their child would.
    pub(super) fn with_environment_of_plugins(mut self) -> Self {
        if !self.scope.process.environment().is_empty()
            && let Ok(settings) = self.shared.target.settings()
        {
            let mut inherited = self.scope.process.inherited_by(&settings);
            inherited.retain(|(name, _)| self.call.environment.iter().all(|(own, _)| own != name));
            self.call.environment.splice(..0, inherited);
        }
        self
    }

    pub(super) fn run_python_action(&self) -> Result<Map, Failure> {
        if self.config().own.native_only
            && let Some(plugin) = self.connection()?.settings().plugin()
        {
            let error =
                Diagnostic::error(format!("`{}` needs ansible-core's Python to use `{plugin}`", self.call.name));
            return Err(error.help("unset CHURTEN_NATIVE_ONLY to allow that").into());
        }
        self.job.run.project.keep_task(self.job.task);
        let (started, before) = (Instant::now(), self.shared.python_duration.get());
        let result = self.job.run.project.python().run_action(self);
        self.shared.python_duration.set(before + started.elapsed());
        result.map_err(|failure| if self.job.run.pool.is_interrupted() { Error::Interrupted.into() } else { failure })
    }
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
        self.shared.is_final.set(true);
    }

    fn run_requested(&self, request: ModuleRequest) -> Result<Map, Failure> {
        let ModuleRequest { name, call, as_login_user, temporary_folder, ignores_unknown } = request;
        let module = self.find_module(name)?;
        let mut args = call.args.clone();
        let native = module.builtin().and_then(churten_modules::declaration).filter(|_| ignores_unknown);
        if let Some(native) = native {
            args.retain(|key, _| key.as_str().is_some_and(|key| native.spec.names().any(|name| name == key)));
        }
        let context = match as_login_user {
            true => Context::new(self.job, self.scope, call).through(self.connection()?.as_login_user()),
            false => Context { call, shared: self.shared.clone(), ..*self }.with_environment_of_plugins(),
        };
        context.run_plugin(&module, name, args, Handover { temporary_folder, ignores_unknown })
    }
}
