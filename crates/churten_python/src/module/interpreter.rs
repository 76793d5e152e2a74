//! Which program runs a module on a host.

use churten_pystd::shlex::quote;
use churten_source::{Diagnostic, Result, notices};
use churten_value::{Text, Value};

use super::{Run, diagnose, shell};

const LAST_RESORT: &str = "/usr/bin/python3";
pub const DISCOVERED: &str = "discovered_interpreter_python";

pub struct Interpreter {
    /// Words for a shell.
    pub command: String,
    /// The Python that had to be looked for, which the host's facts should remember.
    pub discovered: Option<String>,
}

/// What a shell must say to run `command`, which may be a path with spaces or a program with arguments.
pub fn launcher(command: &str) -> String {
    match command.starts_with('/') && command.contains(' ') {
        true => format!("set -- {}; [ -f \"$1\" ] || eval \"set -- $1\"; \"$@\"", quote(command)),
        false => command.to_owned(),
    }
}

impl Run<'_> {
    /// A `#!` line names a language; `ansible_<name>_interpreter` says where the host has it.
    pub(super) fn interpreter(&self, line: &[String]) -> Result<Interpreter> {
        let (written, options) = line.split_first().map_or(("/usr/bin/python", &[][..]), |(first, rest)| (first, rest));
        let language = written.rsplit('/').next().unwrap_or(written);
        let mut interpreter = match language {
            "python" => self.python()?,
            _ => {
                let chosen = self.text_variable(&format!("ansible_{language}_interpreter"))?;
                Interpreter { command: chosen.unwrap_or_else(|| written.to_owned()), discovered: None }
            }
        };
        interpreter.command.extend(options.iter().map(|option| format!(" {option}")));
        Ok(interpreter)
    }

    pub(super) fn python(&self) -> Result<Interpreter> {
        let configured = Text::from(&self.config.modules.interpreter_python);
        let chosen = match self.variable("ansible_python_interpreter")? {
            Some(Value::None) => String::new(),
            Some(chosen) => chosen.to_string(),
            None => self.task.variables.template_required(&configured.trusted().into())?.to_string(),
        };
        let chosen = chosen.trim();
        if !matches!(chosen, "" | "auto" | "auto_silent" | "auto_legacy" | "auto_legacy_silent") {
            return Ok(Interpreter { command: chosen.to_owned(), discovered: None });
        }
        if let Some(known) = self.variable("ansible_facts")?.as_ref().and_then(|facts| facts.get(DISCOVERED)) {
            return Ok(Interpreter { command: known.to_string(), discovered: None });
        }
        let found = self.discover(chosen.ends_with("_silent"))?;
        Ok(Interpreter { command: found.clone(), discovered: Some(found) })
    }

    fn discover(&self, is_silent: bool) -> Result<String> {
        self.task.variables.effects().permit(churten_template::Effect::Unknown)?;
        let candidates: Vec<String> = match self.variable("ansible_interpreter_python_fallback")? {
            Some(Value::Str(list)) => list.split(',').map(|name| name.trim().to_owned()).collect(),
            Some(list) => list.as_items().iter().map(Value::to_string).collect(),
            None => self.config.modules.interpreter_python_fallback.clone(),
        };
        (self.task.tell)(3, "Attempting python interpreter discovery.");
        let probes: Vec<_> = candidates.iter().map(|name| format!("command -v {}", quote(name))).collect();
        let output =
            shell(&self.task.connection.as_login_user(), &probes.join("; "), &[], &Vec::new()).map_err(diagnose)?;
        let output = String::from_utf8_lossy(&output.stdout);
        let found = output.lines().find(|line| line.starts_with('/')).map(str::trim);
        if !is_silent {
            let host = self.text_variable("inventory_hostname")?.unwrap_or_default();
            let warning = Diagnostic::warning(match found {
                // Upstream's `interpreter_discovery_python` target matches on "is using the discovered Python
                // interpreter at".
                Some(found) => format!(
                    "Host '{host}' is using the discovered Python interpreter at '{found}'. Set \
                     `ansible_python_interpreter` to keep it when another Python is installed."
                ),
                None => {
                    format!("No python interpreters found for host '{host}' (tried {:?}).", Value::from(candidates))
                }
            });
            notices::warn(warning.help("set `ansible_python_interpreter` for the host"));
        }
        Ok(found.unwrap_or(LAST_RESORT).to_owned())
    }
}
