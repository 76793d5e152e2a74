//! Actions that Python carries out.

use std::time::Instant;

use churten_actions::{Failure, Task};
use churten_python::{ActionTask, ModuleRequest};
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

    pub(super) fn run_python_action(&self) -> Result<Map, Failure> {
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
            false => Context { call, shared: self.shared.clone(), ..*self },
        };
        context.run_plugin(&module, name, args, Handover { temporary_folder, ignores_unknown })
    }
}
