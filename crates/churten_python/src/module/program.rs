//! Modules that are programs of their own: scripts in any language, and binaries.

use churten_protocol::Output;
use churten_pystd::shlex::quote;
use churten_source::{Diagnostic, Result};
use churten_value::{Map, bytes, json};

use super::code::{self, Code, Convention, Form};
use super::{Run, diagnose, shell};

/// A module on the host's disk, ready to run.
pub struct Staged {
    pub directory: String,
    /// For a shell.
    pub command: String,
}

impl Run<'_> {
    /// Writes the program and its arguments to a new directory that only the task's user can enter.
    pub(super) fn stage(&self, code: &Code, interpreter: Option<&str>, arguments: Map) -> Result<Staged> {
        let (text, convention) = match &code.form {
            Form::Script { text, convention } => (text.as_slice(), *convention),
            Form::Binary(content) => (content.as_slice(), Convention::Json),
            Form::Python { .. } => (&[][..], Convention::Json),
        };
        let arguments = match convention {
            Convention::Pairs => {
                arguments.iter().map(|(key, value)| format!("{key}={} ", quote(&value.to_string()))).collect()
            }
            Convention::Json | Convention::Inline => json::to_string(&arguments.into(), &json::Style::default()),
        };
        let text = match convention {
            Convention::Inline => &code::replace(text, code::INLINE_MARK, arguments.as_bytes()),
            _ => text,
        };
        let name = format!("AnsiballZ_{}", code.path.file_name().unwrap_or_default().to_string_lossy());
        let script = format!(
            "umask 077 && d=$({}) && cd \"$d\" && cat >{name} && chmod u+x {name} && pwd",
            self.make_directory(),
            name = quote(&name)
        );
        let made = self.must_run(&script, text)?;
        let directory = bytes::decode(&made.stdout).lines().last().unwrap_or_default().to_owned();
        let mut words = Vec::from_iter(interpreter.map(String::from));
        words.push(quote(&format!("{directory}/{name}")).into());
        if convention != Convention::Inline {
            let file = quote(&format!("{directory}/args")).into_owned();
            self.must_run(&format!("cat >{file}"), &bytes::encode(&arguments))?;
            words.push(file);
        }
        Ok(Staged { directory, command: words.join(" ") })
    }

    pub(super) fn run_staged(&self, Staged { directory, command }: &Staged) -> Result<Output> {
        let script = match self.config.modules.keep_remote_files {
            true => command.clone(),
            false => format!("{command}; status=$?; rm -rf {}; exit $status", quote(directory)),
        };
        shell(self.task.connection, &script, &[], self.task.environment).map_err(diagnose)
    }

    fn make_directory(&self) -> String {
        let Some(parent) = &self.remote_tmp() else { return "mktemp -d".into() };
        let parent = match parent.strip_prefix("~/").or_else(|| parent.strip_prefix("$HOME/")) {
            Some(in_home) => format!("~/{}", quote(in_home)),
            None => quote(parent).into(),
        };
        format!("mkdir -p {parent} 2>/dev/null && mktemp -d {parent}/ansible-tmp-XXXXXXXX 2>/dev/null || mktemp -d")
    }

    fn must_run(&self, script: &str, input: &[u8]) -> Result<Output> {
        let output = shell(self.task.connection, script, input, &Vec::new()).map_err(diagnose)?;
        if output.code != 0 {
            let cause = String::from_utf8_lossy(output.stderr.trim_ascii());
            return Err(Diagnostic::error(format!("cannot put the module {} on the host: {cause}", self.task.name)));
        }
        Ok(output)
    }
}
