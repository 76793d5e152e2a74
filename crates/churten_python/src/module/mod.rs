//! Modules that are not native: Python ones on a warm interpreter, and any other as a program.

mod answer;
mod code;
mod imports;
mod interpreter;
mod program;
mod remote;
mod tree;
mod warm;

use churten_config::Config;
use churten_loader::{ANSIBLE_VERSION, Plugin};
use churten_protocol::python::Request;
use churten_protocol::{Environment, Output};
use churten_source::{Diagnostic, Result, secrets};
use churten_template::Templar;
use churten_transport::Connection;
use churten_value::{Map, Value, json, map};

pub use answer::tidy as tidy_result;
pub use code::{is_powershell, needs_library};
pub(crate) use remote::{Direct, diagnose, shell};
pub(crate) use tree::Tree;

use crate::Python;
use code::{Code, Form};
use interpreter::{DISCOVERED, Interpreter, launcher};
use warm::WarmCall;

/// One call of a module.
pub struct ModuleTask<'a> {
    pub connection: &'a Connection,
    /// The variables of the host that does the work, which under `delegate_to` is the delegate.
    pub variables: &'a Templar,
    /// Shows a line at a verbosity and above.
    pub tell: &'a dyn Fn(u8, &str),
    pub module: &'a Plugin,
    /// The module's name as the task has it.
    pub name: &'a str,
    pub args: &'a Map,
    pub check_mode: bool,
    pub diff: bool,
    pub no_log: bool,
    pub environment: &'a Environment,
    /// The `async` keyword. With it, the call only starts the module.
    pub background_seconds: Option<u64>,
    /// A temporary directory that the action has made already.
    pub temporary_directory: Option<&'a str>,
    /// Whether the module drops arguments that it does not know.
    pub ignores_unknown: bool,
    /// Whether a Python that had to be looked for goes into the result's facts, which is so unless the task is
    /// delegated without `delegate_facts`.
    pub reports_discovery: bool,
}

impl Python {
    /// What [`Python::run_module`] would send first, for a module that the warm Python runs.
    pub fn request(&self, task: &ModuleTask) -> Result<Option<Request>> {
        let run = Run { python: self, config: self.loader.config(), task };
        let code = self.code(task.module)?;
        let Form::Python { dotted_name, core, tree } = &code.form else { return Ok(None) };
        let interpreter = &launcher(&run.interpreter(&code.interpreter)?.command);
        let (details, parameters) = run.describe(dotted_name, run.arguments(&code.form)?)?;
        Ok(Some(run.request(&WarmCall { interpreter, core, tree, details, parameters: &parameters }, &[])))
    }

    /// Runs a module of the project, of a collection or of ansible-core. A module that fails still has a result.
    /// `printed` is its output, if its [request](Python::request) has been served already.
    pub fn run_module(&self, task: &ModuleTask, printed: Option<Output>) -> Result<Map> {
        let run = Run { python: self, config: self.loader.config(), task };
        let code = self.code(task.module)?;
        let interpreter = match &code.form {
            Form::Binary(_) => None,
            Form::Script { .. } if code.interpreter.is_empty() => {
                return Err(Diagnostic::error(format!("module ({}) is missing interpreter line", task.name))
                    .help(format!("begin {} with a `#!` line", code.path.display())));
            }
            _ => Some(run.interpreter(&code.interpreter)?),
        };
        (task.tell)(3, &format!("Using module file {}", code.path.display()));
        let command = interpreter.as_ref().map(|interpreter| interpreter.command.as_str());
        let output = printed.map_or_else(|| run.execute(&code, command.map(launcher).as_deref()), Ok)?;
        let mut result = answer::read(&output, command.unwrap_or(task.name), run.config.modules.strict_utf8_response);
        if let Some(Interpreter { discovered: Some(found), .. }) = interpreter.filter(|_| task.reports_discovery) {
            let facts = result.get("ansible_facts").and_then(Value::as_map).cloned().unwrap_or_default();
            result.insert("ansible_facts", facts.with(DISCOVERED, found));
        }
        Ok(result)
    }
}

struct Run<'a> {
    python: &'a Python,
    config: &'a Config,
    task: &'a ModuleTask<'a>,
}

impl Run<'_> {
    fn execute(&self, code: &Code, interpreter: Option<&str>) -> Result<Output> {
        let arguments = self.arguments(&code.form)?;
        if let (Form::Python { dotted_name, core, tree }, Some(interpreter)) = (&code.form, interpreter) {
            let (details, parameters) = self.describe(dotted_name, arguments)?;
            return self.run_warm(&WarmCall { interpreter, core, tree, details, parameters: &parameters });
        }
        let staged = self.stage(code, interpreter, arguments)?;
        if self.task.background_seconds.is_none() {
            return self.run_staged(&staged);
        }
        let (core, interpreter) = (&self.python.core()?, &launcher(&self.python()?.command));
        let details = map! { "command" => &staged.command, "background" => self.background(Some(&staged.directory))? };
        self.run_warm(&WarmCall { interpreter, core, tree: core, details, parameters: "" })
    }

    /// What the warm Python needs to know of a call, and the module's own parameters.
    fn describe(&self, dotted_name: &str, arguments: Map) -> Result<(Map, String)> {
        let parameters = json::to_string(&map! { "ANSIBLE_MODULE_ARGS" => arguments }.into(), &Default::default());
        let limit = self.variable("ansible_python_module_rlimit_nofile")?;
        let limit = limit.and_then(|limit| limit.to_string().parse().ok());
        let details = map! {
            "module" => dotted_name,
            "secrets" => secrets::found_in(&parameters),
            "open_files" => limit.unwrap_or(self.config.modules.python_rlimit_nofile),
            "background" => self.background(None)?,
            "decimal_modes" => self.decimal_modes(),
        };
        Ok((details, parameters))
    }

    /// The message for each mode that has lost its leading zero. Only the host knows whether the module takes it as one.
    fn decimal_modes(&self) -> Map {
        let args = self.task.args;
        let names = churten_params::MODE_PARAMETERS.into_iter();
        let names = names.filter(|name| !churten_params::is_written_in_octal(args, name));
        names.filter_map(|name| Some((name, churten_params::decimal_mode_problem(name, args.get(name)?)?))).collect()
    }

    fn background(&self, directory_to_remove: Option<&str>) -> Result<Option<Map>> {
        let Some(seconds) = self.task.background_seconds else { return Ok(None) };
        let directory = &self.task.connection.settings().shell.async_dir;
        let number = getrandom::u64().map_err(|error| Diagnostic::error(format!("cannot number the job: {error}")))?;
        let id = format!("j{}", number % 1_000_000_000_000);
        Ok(Some(map! { "id" => id, "seconds" => seconds, "directory" => directory, "remove" => directory_to_remove }))
    }

    /// The task's arguments, and the settings that every module gets beside them.
    fn arguments(&self, form: &Form) -> Result<Map> {
        let (task, modules) = (self.task, &self.config.modules);
        let mut settings = map! {
            "check_mode" => task.check_mode,
            "no_log" => task.no_log || self.switch("ansible_no_target_syslog", modules.no_target_syslog)?,
            "debug" => false,
            "diff" => task.diff,
            "verbosity" => self.config.output.verbosity,
            "version" => ANSIBLE_VERSION,
            "module_name" => task.name,
            "syslog_facility" => self.text_variable("ansible_syslog_facility")?.unwrap_or(modules.syslog_facility.clone()),
            "selinux_special_fs" => modules.selinux_special_filesystems.clone(),
            "socket" => self.variable("ansible_socket")?,
            "shell_executable" => &task.connection.settings().executable,
            "keep_remote_files" => modules.keep_remote_files,
            "tmpdir" => task.temporary_directory,
            "remote_tmp" => self.remote_tmp(),
            "ignore_unknown_opts" => task.ignores_unknown,
            "target_log_info" => self.text_variable("ansible_target_log_info")?.or(modules.target_log_info.clone()),
            "tracebacks_for" => self.traceback_events(),
        };
        if self.switch("ansible_inject_invocation", modules.inject_invocation)?
            && !matches!(form, Form::Python { core, .. } if !core.knows_setting("inject_invocation"))
        {
            settings.insert("inject_invocation", true);
        }
        let mut arguments = Value::from(task.args.clone()).decrypted()?.as_map().cloned().unwrap_or_default();
        if task.module.builtin() == Some("shell") {
            arguments.insert("_uses_shell", true);
        }
        arguments.extend(settings.iter().map(|(name, value)| (format!("_ansible_{name}"), value)));
        Ok(arguments)
    }

    fn remote_tmp(&self) -> Option<String> {
        self.task.connection.settings().temp_places().remote_tmp
    }

    fn traceback_events(&self) -> Value {
        let chosen = &self.config.output.display_traceback;
        let is_chosen = |event: &&str| chosen.iter().any(|name| name == event || name == "always");
        ["error", "warning", "deprecated", "deprecated_value"].into_iter().filter(is_chosen).collect()
    }

    fn variable(&self, name: &str) -> Result<Option<Value>> {
        self.task.variables.variable(name)
    }

    fn switch(&self, name: &str, default: bool) -> Result<bool> {
        Ok(self.variable(name)?.and_then(|value| value.to_switch()).unwrap_or(default))
    }

    fn text_variable(&self, name: &str) -> Result<Option<String>> {
        Ok(self.variable(name)?.filter(Value::is_truthy).map(|value| value.to_string().trim().to_owned()))
    }
}
