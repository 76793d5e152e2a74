//! The `script` module. Its action sends the file, and does the same by itself where there is no agent.

use std::path::Path;

use churten_params::{Params, Returned, returns};
use churten_protocol::Session;
use churten_pystd::shlex::{self, quote};
use churten_value::{Text, bytes};

use crate::{CheckMode, Context, Failure, Module, OrFail, Output, Success, Terminal};

/// Send a script to the host and run it there.
#[derive(Params)]
#[params(required_one_of(_raw_params, cmd), mutually_exclusive(_raw_params, cmd))]
pub struct Script {
    /// The script and its arguments, written straight after the module's name.
    #[param(name = "_raw_params")]
    free_form: Option<Text>,
    /// The script and its arguments, which the host's shell reads.
    cmd: Option<Text>,
    /// Do not run it if this file exists.
    #[param(empty_is_none)]
    creates: Option<String>,
    /// Run it only if this file exists.
    #[param(empty_is_none)]
    removes: Option<String>,
    /// The absolute path of the directory to run it in.
    #[param(empty_is_none)]
    chdir: Option<String>,
    /// The interpreter to run it with.
    executable: Option<String>,
}

impl Module for Script {
    const CHECK_MODE: CheckMode = CheckMode::Partial;
    const RETURNS: &'static [Returned] =
        returns! { rc: int, stdout: str, stderr: str, stdout_lines: [str], stderr_lines: [str] };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        if let Some(skipped) = self.skipped(|path| Ok::<_, Failure>(context.at(&bytes::to_path(path)).exists()))? {
            return Ok(skipped);
        }
        self.check_directory()?;
        if context.attempt_change()?.is_none() {
            context.cannot_foresee("it runs a script");
            return Ok(self.in_check_mode());
        }
        let (Some(copy), Some(session)) = (&context.request().upload, &context.request().session) else {
            return Err(Failure::new("script runs only as a task of its own"));
        };
        let output = self.run_line(context, session, &self.command_line(&bytes::from_path(copy)))?;
        context.cancel().check()?;
        Ok(Self::outcome(&output))
    }
}

impl Script {
    /// The script as the task names it.
    pub fn name(&self) -> Result<Text, Failure> {
        let line = self.free_form.as_ref().or(self.cmd.as_ref()).cloned().unwrap_or_default();
        let name = self.split().map(|(name, _)| line.derive(name));
        name.ok_or_else(|| Failure::new(format!("Cannot find the script's name in `{line}`")))
    }

    /// The result, if `creates` or `removes` rules the script out.
    pub fn skipped<E>(&self, exists: impl Fn(&str) -> Result<bool, E>) -> Result<Option<Success>, E> {
        let message = match (&self.creates, &self.removes) {
            (Some(path), _) if exists(path)? => format!("{path} exists, matching creates option"),
            // Upstream's `script` target matches on these words.
            (_, Some(path)) if !exists(path)? => format!("{path} does not exist, matching removes option"),
            _ => return Ok(None),
        };
        Ok(Some(Success::skipped(message)))
    }

    pub fn check_directory(&self) -> Result<(), Failure> {
        match self.chdir.as_ref().filter(|path| !path.starts_with('/')) {
            Some(path) => Err(Failure::new(format!("`chdir` takes an absolute path, which {path} is not"))),
            None => Ok(()),
        }
    }

    pub fn in_check_mode(&self) -> Success {
        let can_tell = self.creates.is_some() || self.removes.is_some();
        if can_tell {
            Success::changed()
        } else {
            Success::skipped("check mode cannot tell what a script would do: give `creates` or `removes`")
        }
    }

    /// What a shell is given to run the copy at `path`.
    pub fn command_line(&self, path: &str) -> String {
        let entry = self.chdir.as_ref().map(|directory| format!("cd {directory} && ")).unwrap_or_default();
        let (interpreter, (_, arguments)) =
            (self.executable.as_deref().unwrap_or(""), self.split().unwrap_or_default());
        format!("{entry}{interpreter} {}{arguments}", quote(path))
    }

    /// The result of a script or a `raw` command that has run.
    pub fn outcome(output: &Output) -> Success {
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|stream| Text::from_bytes(stream));
        let outcome = Success::changed().with("rc", output.rc).with("stdout", stdout).with("stderr", stderr);
        if output.success() { outcome } else { outcome.with("failed", true).with("msg", "non-zero return code") }
    }

    /// The first shell word, unquoted, and the rest as it is written.
    fn split(&self) -> Option<(String, &str)> {
        let line = self.free_form.as_deref().or(self.cmd.as_deref())?.trim();
        let mut ends = line.match_indices(char::is_whitespace).map(|(end, _)| end).chain([line.len()]);
        ends.find_map(|end| Some((shlex::split(&line[..end]).ok()?.pop()?, &line[end..])))
    }

    fn run_line(&self, context: &Context, session: &Session, line: &str) -> Result<Output, Failure> {
        // The setting may have flags, as `/bin/bash -l` does.
        let in_shell = |shell: &Path| format!("exec {} -c {}", bytes::from_path(shell), quote(line));
        let line = context.request().shell.as_deref().map_or_else(|| line.to_owned(), in_shell);
        let shell = context.program("/bin/sh").arg("-c").keeping_locale().live();
        let Some(kind) = &session.terminal else {
            return shell.arg(line).try_run().or_fail(|| "Cannot run the script");
        };
        // The hang-up goes to the group that is in the foreground when the session's leader ends.
        let mut program = match session.spares_jobs {
            true => shell.arg(format!("set -m; /bin/sh -c {}; exit $?", quote(&line))),
            false => shell.arg(line),
        };
        let terminal = Terminal::open().map_err(|error| Failure::unsupported(format!("no terminal: {error}")))?;
        let is_login = context.env("SSH_CONNECTION").is_some();
        for (name, value) in [("TERM", kind.as_str()), ("SSH_TTY", if is_login { &terminal.name } else { "" })] {
            if !value.is_empty() && !context.request().environment.iter().any(|(given, _)| given == name) {
                program = program.env(name, value);
            }
        }
        program.run_on(terminal).or_fail(|| "Cannot run the script")
    }
}
