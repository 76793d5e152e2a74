//! One call of a module: the step that goes to the host, and what its answer means.

use std::sync::Arc;
use std::time::Instant;

use churten_actions::{Failure, Module, Reply, Task};
use churten_config::{Overrides, base};
use churten_events::PlanNotes;
use churten_loader::{Plugin, PluginKind};
use churten_protocol::{Answer, Declined, Job, Mode, ModuleCall, Output, Step, forecast};
use churten_python::ModuleTask;
use churten_source::Diagnostic;
use churten_transport::Error;
use churten_value::Map;

use super::backend::not_found;
use super::context::Context;
use super::early::LookAhead;
use super::outcome::with_lines;
use super::{audit, queue, twin, warm_up};

/// What an action plugin passes to a module beside its arguments.
#[derive(Clone, Copy, Default)]
pub(super) struct Handover<'a> {
    pub temporary_directory: Option<&'a str>,
    pub ignores_unknown: bool,
}

/// A module that an action has asked for, and the plugin that its name stands for.
pub(super) struct Call<'a> {
    context: &'a Context<'a>,
    module: &'a Module,
    plugin: Arc<Plugin>,
    handover: Handover<'a>,
}

impl<'a> Call<'a> {
    pub fn new(context: &'a Context<'a>, module: &'a Module) -> Result<Self, Failure> {
        Ok(Self { plugin: find(context, &module.name)?, context, module, handover: Handover::default() })
    }

    pub fn with_handover(self, handover: Handover<'a>) -> Self {
        Self { handover, ..self }
    }

    /// Sends the module by itself, and reads the answer.
    pub fn send(&self, look_ahead: LookAhead) -> Result<Reply, Failure> {
        self.context.scope.effects().refuse_on_trial()?;
        let step = self.step()?;
        if let (Some(Step::Native(call)), LookAhead::Yes) = (&step, look_ahead)
            && let Err(error) = warm_up::consider(self.context, call)
        {
            return self.read(Some(Err(error)));
        }
        let answer = step.map(|step| queue::send_one(self.context, step, look_ahead));
        self.read(answer)
    }

    /// There is none where the module is not native, and its first request to the host's Python cannot be made yet.
    pub fn step(&self) -> Result<Option<Step>, Failure> {
        let context = self.context;
        if let Some(name) = self.native_name() {
            let call = self.native_call(name)?;
            return Ok(match context.call.async_seconds {
                None => Some(Step::Native(call)),
                Some(_) if !self.module.extras.is_empty() => None,
                Some(time_limit_seconds) => {
                    let directory = context.connection()?.settings().shell.async_dir.clone();
                    Some(Step::Job(Job { call: ModuleCall { live: false, ..call }, time_limit_seconds, directory }))
                }
            });
        }
        let is_refused = self.plugin.builtin().is_some() && context.config().own.native_only;
        if is_refused || !self.module.extras.is_empty() {
            return Ok(None);
        }
        // Looking for the host's Python is refused on trial. That, and any error, is left to `run_in_python`.
        let request = context
            .scope
            .effects()
            .trial(|| context.job.run.project.python().request(&self.python_task().ok()?).ok()?);
        Ok(request.and_then(|(request, _)| request).map(Step::Python))
    }

    /// `answer` is that to the [step](Call::step), if one was sent. What is left to do is done in Python.
    pub fn read(&self, answer: Option<Result<Answer, Error>>) -> Result<Reply, Failure> {
        let (reason, printed) = match answer {
            Some(Ok(Answer::Native(result))) => {
                let forecast::Notes { commands, unknown, .. } = result.notes;
                self.context.add_plan_notes(PlanNotes { commands, unknown, ..PlanNotes::default() });
                self.context.note_native_answer();
                let values = churten_python::tidy_result(result.values).with("ansible_parsed", true);
                return Ok(Reply::Result(with_lines(values), result.content));
            }
            Some(Ok(Answer::Declined(Declined::NeedsContent))) => return Ok(Reply::NeedsContent),
            Some(Ok(Answer::Declined(Declined::Exists(path)))) => {
                self.context.note_native_answer();
                return Ok(Reply::Exists(path));
            }
            Some(Ok(Answer::Declined(Declined::Unsupported(reason))) | Err(Error::NoAgent(reason))) => (reason, None),
            Some(Ok(Answer::Declined(_))) => {
                return Err(Failure::new("the host's agent has declined the task for no reason"));
            }
            Some(Ok(Answer::Python(reply))) => (NOT_NATIVE.to_owned(), reply.into_output()),
            Some(Err(error)) => return Err(error.into()),
            None => (NOT_NATIVE.to_owned(), None),
        };
        self.context.job.run.early_answers.note_change();
        if !self.module.extras.is_empty() {
            return Ok(Reply::NotRun);
        }
        if let Some(builtin) = self.plugin.builtin() {
            allow_fallback(self.context, builtin, &reason)?;
        } else if churten_modules::has_twin(&self.plugin.name) {
            let reason = if self.native_name().is_some() { &reason } else { NOT_COMPARED };
            let notice = format!("`{}` runs as the collection's Python module: {reason}", self.plugin.name);
            self.context.job.run.tell_about(Some(self.context.call.host_name.clone()), 1, notice);
        }
        Ok(Reply::Result(with_lines(self.run_in_python(printed)?), None))
    }

    /// The name under which the agent has the module, if it does.
    fn native_name(&self) -> Option<&str> {
        // A job cannot hand its task over to Python once it has begun.
        if self.context.call.async_seconds.is_none() && twin::stands_in_for(&self.plugin, self.context.loader()) {
            return Some(&self.plugin.name);
        }
        let builtin = self.plugin.builtin().filter(|builtin| churten_modules::is_native(builtin))?;
        // The name as it is written shows in messages and in the host's log.
        let written = self.module.name.as_str();
        Some(if churten_playbook::builtin_name(written) == builtin { written } else { builtin })
    }

    fn native_call(&self, name: &str) -> Result<ModuleCall, Failure> {
        let (context, call) = (self.context, &self.context.call);
        // In Ansible a script is no module, so nothing that is set for modules reaches it.
        let is_module = self.plugin.builtin() != Some("script");
        let args = churten_params::with_octal_modes_as_text(self.module.args.clone());
        let mode = match (call.is_planned, call.check_mode) {
            (true, _) => Mode::Plan,
            (false, true) => Mode::Check,
            (false, false) => Mode::Apply,
        };
        let python = interpreter(context);
        Ok(ModuleCall {
            mode,
            diff: call.diff,
            audit: audit::settings(context, &self.module.args)?,
            verbosity: context.config().output.verbosity as u8,
            environment: call.environment.clone(),
            honours_wrapper: is_module && !is_own_python(context, python.as_deref())?,
            python,
            max_open_files: max_open_files(context)?.filter(|_| is_module),
            extras: self.module.extras.clone(),
            ..context.connection()?.module_call(name, args)
        })
    }

    /// `printed` is the module's output, if its step has been served.
    fn run_in_python(&self, printed: Option<Output>) -> Result<Map, Failure> {
        let (run, started) = (self.context.job.run, Instant::now());
        let tell = |verbosity, text: &str| run.tell(verbosity, text.to_owned());
        let result = run.project.python().run_module(&ModuleTask { tell: &tell, ..self.python_task()? }, printed);
        self.context.add_python_duration(started.elapsed());
        match result {
            Err(_) if run.pool.is_interrupted() => Err(Error::Interrupted.into()),
            other => Ok(other?),
        }
    }

    fn python_task(&self) -> Result<ModuleTask<'_>, Failure> {
        let call = &self.context.call;
        Ok(ModuleTask {
            connection: self.context.connection()?,
            variables: &self.context.shared.target.templar,
            tell: &|_, _| {},
            module: &self.plugin,
            name: &self.module.name,
            args: &self.module.args,
            check_mode: call.check_mode,
            diff: call.diff,
            no_log: call.no_log,
            environment: &call.environment,
            background_seconds: call.async_seconds,
            temporary_directory: self.handover.temporary_directory,
            ignores_unknown: self.handover.ignores_unknown,
            reports_discovery: call.delegate.is_none() || call.delegate_facts,
        })
    }
}

const NOT_NATIVE: &str = "it has no native implementation";
const NOT_COMPARED: &str = "its native twin is not for this version, nor for `async`";

pub(super) fn find(context: &Context, name: &str) -> Result<Arc<Plugin>, Failure> {
    let module = context.loader().find_plugin(PluginKind::Module, name, &context.call.definition.collections)?;
    module.ok_or_else(|| not_found(name))
}

/// `ansible_python_interpreter`, where it names one. A native module needs none, so a faulty one does not matter.
pub(super) fn interpreter(context: &Context) -> Option<String> {
    let named = context.target_variable("ansible_python_interpreter").ok()?.filter(|named| !named.is_none());
    let named = named.map_or_else(|| context.config().modules.interpreter_python.clone(), |named| named.to_string());
    (!named.starts_with("auto")).then_some(named)
}

/// Whether `python` is `ansible_playbook_python` on the controller. That may be a script such as pyenv's shim, which is
/// no wrapper: in Ansible the variable names the Python behind it.
pub(super) fn is_own_python(context: &Context, python: Option<&str>) -> Result<bool, Failure> {
    let is_local = matches!(context.connection()?.settings().transport, churten_transport::Transport::Local { .. });
    Ok(python.is_some_and(|python| {
        is_local && churten_python::playbook_python(context.config()).is_some_and(|own| own.as_os_str() == python)
    }))
}

fn max_open_files(context: &Context) -> Result<Option<u64>, Failure> {
    let variable = |name: &str| context.target_variable(name);
    let limit = base::Modules::python_rlimit_nofile(context.config(), &Overrides::variables(&variable))?;
    Ok(Some(limit).filter(|limit| *limit > 0))
}

pub(super) fn allow_fallback(context: &Context, builtin: &str, reason: &str) -> Result<(), Failure> {
    let reason = reason.trim_end_matches('.');
    if context.config().own.native_only {
        let error = Diagnostic::error(format!("`{builtin}` needs ansible-core's Python module here: {reason}"));
        return Err(error.help("unset CHURTEN_NATIVE_ONLY to allow that").into());
    }
    // An item that is rendered before its turn may be thrown away, and must have said nothing.
    context.scope.effects().refuse_on_trial()?;
    let notice = format!("`{builtin}` runs as ansible-core's Python module: {reason}");
    context.job.run.tell_about(Some(context.call.host_name.clone()), 1, notice);
    Ok(())
}
