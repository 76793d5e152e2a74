//! Choosing what carries out a call: a native action, a native module, or Python.

use std::sync::Arc;
use std::time::Instant;

use churten_actions::{Action, Failure, Place, Task};
use churten_config::{Overrides, base};
use churten_loader::{Plugin, PluginKind, ResolvedAction};
use churten_python::ModuleTask;
use churten_source::Diagnostic;
use churten_template::Effect;
use churten_transport::{Answer, Errand, Error, ModuleCall, Outcome, Output};
use churten_value::Map;

use super::context::{Answered, Context};
use super::outcome::with_lines;

/// What an action plugin passes to a module beside its arguments.
#[derive(Clone, Copy, Default)]
pub(super) struct Handover<'a> {
    pub temporary_folder: Option<&'a str>,
    pub ignores_unknown: bool,
}

impl Context<'_> {
    pub fn run(&self, resolved: &ResolvedAction) -> Result<Map, Failure> {
        churten_python::with_deadline(self.call.deadline, || self.choose_and_run(resolved))
    }

    fn choose_and_run(&self, resolved: &ResolvedAction) -> Result<Map, Failure> {
        let call = &self.call;
        let native = native_action(resolved);
        let is_on_host = native.is_none_or(|action| action.place == Place::Host);
        if has_python_action(resolved) || (is_on_host && self.is_reached_by_plugin()) {
            return self.run_python_action();
        }
        if let Some(action) = native {
            if call.async_seconds.is_some() && !action.supports_async {
                // Upstream's `script` target matches on these words.
                return Err(Failure::new(format!("This action ({}) does not support async.", call.name)));
            }
            if let Some(obstacle) = self.obstacle_to(action)? {
                self.allow_fallback(action.name, obstacle)?;
                return self.run_python_action();
            }
            return action.run(self);
        }
        let module = resolved.module.as_ref().ok_or_else(|| not_found(&call.name))?;
        let result = self.run_plugin(module, &call.name, call.args.clone(), Handover::default())?;
        Ok(if module.builtin() == Some("setup") { result.with("_ansible_verbose_override", true) } else { result })
    }

    /// Why ansible-core's action must run in place of this one, if it must.
    pub fn obstacle_to(&self, action: &Action) -> Result<Option<&'static str>, Failure> {
        if !action.needs_agent {
            return Ok(None);
        }
        let connection = self.connection()?;
        if !connection.has_agent()? {
            return Ok(Some("no agent fits the host"));
        }
        match self.interpreter() {
            Some(python) if connection.is_wrapper(&python, &self.call.environment)? => {
                Ok(Some("`ansible_python_interpreter` is a wrapper"))
            }
            _ => Ok(None),
        }
    }

    pub fn find_module(&self, name: &str) -> Result<Arc<Plugin>, Failure> {
        let module = self.loader().find_plugin(PluginKind::Module, name, &self.call.definition.collections)?;
        module.ok_or_else(|| not_found(name))
    }

    pub fn run_module_named(&self, name: &str, args: Map) -> Result<Map, Failure> {
        self.run_plugin(&*self.find_module(name)?, name, args, Handover::default())
    }

    pub fn run_plugin(&self, module: &Plugin, name: &str, args: Map, handover: Handover) -> Result<Map, Failure> {
        self.scope.effects().permit(Effect::Unknown)?;
        let (outcome, printed) = self.take_answer()?;
        if let Some(builtin) = module.builtin() {
            match outcome.map_or_else(|| self.run_native(builtin, name, &args, None), Ok)? {
                Outcome::Done(result) => return Ok(finished(result)),
                Outcome::Fallback(reason) => self.allow_fallback(builtin, &reason)?,
            }
        }
        self.run_python(module, name, &args, handover, printed).map(with_lines)
    }

    /// See [`Task::run_with_errand`].
    pub fn run_natively_with(&self, errand: Errand, name: &str, args: &Map) -> Result<Option<Map>, Failure> {
        self.scope.effects().permit(Effect::Unknown)?;
        let module = self.find_module(name)?;
        let Some(builtin) = module.builtin().filter(|_| self.call.async_seconds.is_none()) else { return Ok(None) };
        let (outcome, _) = self.take_answer()?;
        Ok(match outcome.map_or_else(|| self.run_native(builtin, name, args, Some(errand)), Ok)? {
            Outcome::Done(result) => Some(finished(result)),
            Outcome::Fallback(_) => None,
        })
    }

    /// A native module's outcome or what a Python module printed, if the request has gone in a batch.
    fn take_answer(&self) -> Result<(Option<Outcome>, Option<Output>), Failure> {
        let Some(Answered { answer, wait }) = self.shared.answered.take() else { return Ok((None, None)) };
        Ok(match answer? {
            Answer::Native(outcome) => (Some(outcome), None),
            Answer::Python(reply) => {
                self.shared.python_duration.update(|so_far| so_far + wait);
                (None, reply.into_output())
            }
        })
    }

    fn run_native(&self, builtin: &str, name: &str, args: &Map, errand: Option<Errand>) -> Result<Outcome, Failure> {
        let request = match self.native_call(builtin, name, args)? {
            Ok(request) => ModuleCall { errand, ..request },
            Err(reason) => return Ok(Outcome::Fallback(reason.to_owned())),
        };
        let outcome = match self.call.async_seconds {
            Some(seconds) => self.connection()?.start_job(request, seconds),
            None => self.connection()?.run_module(request),
        };
        match outcome {
            Err(Error::NoAgent(reason)) => Ok(Outcome::Fallback(reason)),
            other => Ok(other?),
        }
    }

    /// The request for a native module, or why Python's must run instead.
    pub fn native_call(&self, builtin: &str, name: &str, args: &Map) -> Result<Result<ModuleCall, &str>, Failure> {
        if !churten_modules::is_native(builtin) {
            return Ok(Err("it has no native implementation"));
        }
        // In Ansible a script is no module, so nothing that is set for modules reaches it.
        let is_module = builtin != "script";
        let name = if churten_playbook::builtin_name(name) == builtin { name } else { builtin };
        Ok(Ok(ModuleCall {
            check_mode: self.call.check_mode,
            diff: self.call.diff,
            audit: self.audit(args)?,
            verbosity: self.config().output.verbosity as u8,
            environment: self.call.environment.clone(),
            python: self.interpreter(),
            honours_wrapper: is_module,
            max_open_files: self.max_open_files()?.filter(|_| is_module),
            ..self.connection()?.module_call(name, churten_params::with_octal_modes_as_text(args.clone()))
        }))
    }

    /// `ansible_python_interpreter`, where it names one. A native module needs none, so a faulty one does not matter.
    fn interpreter(&self) -> Option<String> {
        let named = self.target_variable("ansible_python_interpreter").ok()?.filter(|named| !named.is_none());
        let named = named.map_or_else(|| self.config().modules.interpreter_python.clone(), |named| named.to_string());
        (!named.starts_with("auto")).then_some(named)
    }

    fn max_open_files(&self) -> Result<Option<u64>, Failure> {
        let variable = |name: &str| self.target_variable(name);
        let limit = base::Modules::python_rlimit_nofile(self.config(), &Overrides::variables(&variable))?;
        Ok(Some(limit).filter(|limit| *limit > 0))
    }

    fn allow_fallback(&self, builtin: &str, reason: &str) -> Result<(), Failure> {
        let reason = reason.trim_end_matches('.');
        if self.config().own.native_only {
            let error = Diagnostic::error(format!("`{builtin}` needs ansible-core's Python module here: {reason}"));
            return Err(error.help("unset CHURTEN_NATIVE_ONLY to allow that").into());
        }
        let notice = format!("`{builtin}` runs as ansible-core's Python module: {reason}");
        self.job.run.tell_about(Some(self.call.host_name.clone()), 1, notice);
        Ok(())
    }

    fn run_python(
        &self,
        module: &Plugin,
        name: &str,
        args: &Map,
        handover: Handover,
        printed: Option<Output>,
    ) -> Result<Map, Failure> {
        let (run, started) = (self.job.run, Instant::now());
        let tell = |verbosity, text: &str| run.tell(verbosity, text.to_owned());
        let task = ModuleTask { tell: &tell, ..self.module_task(module, name, args, handover)? };
        let result = run.project.python().run_module(&task, printed);
        self.shared.python_duration.update(|so_far| so_far + started.elapsed());
        match result {
            Err(_) if run.pool.is_interrupted() => Err(Error::Interrupted.into()),
            other => Ok(other?),
        }
    }

    /// A call of a Python module that tells the user nothing.
    pub fn module_task<'t>(
        &'t self,
        module: &'t Plugin,
        name: &'t str,
        args: &'t Map,
        handover: Handover<'t>,
    ) -> Result<ModuleTask<'t>, Failure> {
        let call = &self.call;
        Ok(ModuleTask {
            connection: self.connection()?,
            variables: &self.shared.target.templar,
            tell: &|_, _| {},
            module,
            name,
            args,
            check_mode: call.check_mode,
            diff: call.diff,
            no_log: call.no_log,
            environment: &call.environment,
            background_seconds: call.async_seconds,
            temporary_folder: handover.temporary_folder,
            ignores_unknown: handover.ignores_unknown,
            reports_discovery: call.delegate.is_none() || call.delegate_facts,
        })
    }
}

pub(super) fn native_action(resolved: &ResolvedAction) -> Option<&'static Action> {
    churten_actions::find(resolved.action.as_ref()?.builtin()?)
}

pub(super) fn has_python_action(resolved: &ResolvedAction) -> bool {
    resolved.action.as_ref().is_some_and(|plugin| plugin.builtin().is_none())
}

/// A native module's result, as a Python module's would arrive.
fn finished(result: Map) -> Map {
    with_lines(churten_python::tidy_result(result).with("ansible_parsed", true))
}

fn not_found(name: &str) -> Failure {
    Diagnostic::error(format!("no module path has a module named {name}")).into()
}
