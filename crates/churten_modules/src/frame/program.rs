//! The one way a module runs a program.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use churten_value::bytes;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::environment::is_executable;
use super::locale;
use super::pump::Pump;
use crate::{Change, Context, Failure, Terminal};

/// A program to run, in the request's environment and in a process group that cancelling the request ends.
/// Arguments go to it as they are: nothing is split or expanded.
#[derive(Clone)]
#[must_use]
pub struct Program<'a> {
    context: &'a Context,
    /// The first is the program's name.
    arguments: Vec<OsString>,
    executable: Option<OsString>,
    environment: Vec<(OsString, OsString)>,
    directory: Option<PathBuf>,
    input: Option<Vec<u8>>,
    umask: Option<u32>,
    timeout: Option<Duration>,
    live: bool,
    own_session: bool,
    keeps_locale: bool,
}

/// What a program did.
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// The exit status, or minus the signal that ended it.
    pub rc: i32,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl<'a> Program<'a> {
    pub(super) fn new(context: &'a Context, name: &OsStr) -> Self {
        Program {
            context,
            arguments: vec![with_raw_bytes(name)],
            executable: None,
            environment: Vec::new(),
            directory: None,
            input: None,
            umask: None,
            timeout: None,
            live: false,
            own_session: false,
            keeps_locale: false,
        }
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.arguments.push(with_raw_bytes(argument.as_ref()));
        self
    }

    pub fn args(self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        arguments.into_iter().fold(self, Program::arg)
    }

    /// Adds `flag` if `wanted`.
    pub fn flag(self, flag: &str, wanted: bool) -> Self {
        if wanted { self.arg(flag) } else { self }
    }

    /// Adds `flag` and the value, if there is one.
    pub fn option(self, flag: &str, value: Option<impl ToString>) -> Self {
        value.into_iter().fold(self, |program, value| program.arg(flag).arg(value.to_string()))
    }

    /// Runs this file, while the program still sees its name as the first argument.
    pub fn executable(self, path: impl AsRef<OsStr>) -> Self {
        Program { executable: Some(path.as_ref().to_owned()), ..self }
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.environment.push((name.as_ref().to_owned(), value.as_ref().to_owned()));
        self
    }

    /// Asks for untranslated messages, for output that will be parsed.
    pub fn untranslated(self) -> Self {
        let locale = locale::neutral_utf8().unwrap_or("C");
        ["LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES"].iter().fold(self, |program, name| program.env(name, locale))
    }

    pub fn dir(self, directory: impl Into<PathBuf>) -> Self {
        Program { directory: Some(directory.into()), ..self }
    }

    /// Exactly what the program reads. Without it, the input is `/dev/null`.
    pub fn stdin(self, input: impl Into<Vec<u8>>) -> Self {
        Program { input: Some(input.into()), ..self }
    }

    pub fn umask(self, umask: u32) -> Self {
        Program { umask: Some(umask), ..self }
    }

    /// Kills the program's group, and fails, if it runs for longer.
    pub fn timeout(self, timeout: Duration) -> Self {
        Program { timeout: Some(timeout), ..self }
    }

    /// Also shows the output to the user while the program runs, if the request asks for that.
    pub fn live(self) -> Self {
        Program { live: true, ..self }
    }

    /// Runs it in a session of its own, where it cannot open the agent's terminal.
    pub fn without_terminal(self) -> Self {
        Program { own_session: true, ..self }
    }

    /// Leaves the locale as it is, for what Ansible starts without Python.
    pub fn keeping_locale(self) -> Self {
        Program { keeps_locale: true, ..self }
    }

    /// The name and the arguments.
    pub fn words(&self) -> Vec<String> {
        self.arguments.iter().map(|word| bytes::decode(word.as_bytes()).into_owned()).collect()
    }

    /// Runs a program that changes the host, to its end. An exit status other than zero is no failure here.
    pub fn run(&self, change: Change) -> Result<Output, Failure> {
        if change.is_foreseen() {
            self.context.cannot_foresee(format!("it would run {}", self.arguments[0].display()));
            return Ok(Output::default());
        }
        self.query()
    }

    /// Like [`run`](Self::run), and fails with its error output unless it exits with zero.
    pub fn run_checked(&self, change: Change) -> Result<Output, Failure> {
        self.check(self.run(change)?)
    }

    /// Like [`run`](Self::run), for a program that changes nothing.
    pub fn query(&self) -> Result<Output, Failure> {
        self.context.cancel().check()?;
        let output = self.try_run().map_err(|error| {
            let name = self.arguments[0].display();
            Failure::new(format!("Error executing command `{name}`: {error}"))
                .with("rc", i64::from(error.raw_os_error().unwrap_or(257)))
                .with("cmd", self.words())
                .with("stdout", "")
                .with("stderr", "")
        })?;
        self.context.cancel().check()?;
        Ok(output)
    }

    pub fn query_checked(&self) -> Result<Output, Failure> {
        self.check(self.query()?)
    }

    fn check(&self, output: Output) -> Result<Output, Failure> {
        if output.success() {
            return Ok(output);
        }
        Err(output.failure(output.stderr_text().trim_end()).with("cmd", self.words()))
    }

    /// What it prints, if it can be run and exits with zero.
    pub fn read(&self) -> Option<String> {
        self.try_run().ok().filter(Output::success).map(|output| output.stdout_text().into_owned())
    }

    /// Like [`query`](Self::query), but gives the system's own error when the program cannot be started.
    #[expect(unsafe_code, reason = "the standard library has no safe way to do this between fork and exec")]
    pub fn try_run(&self) -> io::Result<Output> {
        let input = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        let mut command = self.command()?;
        if self.own_session {
            // SAFETY: the hook makes one system call, which is safe between fork and exec.
            unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
        } else {
            command.process_group(0);
        }
        self.follow(command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?, None)
    }

    /// Like [`try_run`](Self::try_run), as `sshd` would on a terminal: all output is `stdout`, and it ends with the
    /// program, whatever that leaves running.
    pub(crate) fn run_on(&self, terminal: Terminal) -> io::Result<Output> {
        let (child, near_end) = terminal.start(self.command()?)?;
        self.follow(child, Some(&near_end))
    }

    fn follow(&self, mut child: Child, terminal: Option<&File>) -> io::Result<Output> {
        let group = self.context.cancel().adopt(&child);
        let pump = Pump {
            input: self.input.as_deref().unwrap_or_default(),
            terminal,
            deadline: self.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            max_bytes: self.context.request().max_output,
            live: self.context.request().live_output.as_ref().filter(|_| self.live),
        };
        let streams = pump.run(&mut child);
        if streams.is_err() {
            group.kill();
        }
        drop(group);
        let status = child.wait()?;
        let [stdout, stderr] = streams?;
        Ok(Output { rc: status.code().or(status.signal().map(|signal| -signal)).unwrap_or(-1), stdout, stderr })
    }

    /// The command with its arguments, environment and directory, for a caller that needs other streams, such as a
    /// terminal. That caller gives it a process group and has [`Cancel::adopt`](crate::Cancel::adopt) it.
    #[expect(unsafe_code, reason = "the standard library has no safe way to do this between fork and exec")]
    pub fn command(&self) -> io::Result<Command> {
        // Given a full path and no hook, the standard library uses posix_spawn rather than fork.
        let mut command = Command::new(self.locate()?);
        command.arg0(&self.arguments[0]).args(&self.arguments[1..]);
        command.envs(self.context.request().environment.iter().cloned());
        if !self.keeps_locale {
            command.envs(self.context.locale_corrections());
        }
        command.envs(self.environment.iter().cloned());
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        if let Some(umask) = self.umask.map(|bits| rustix::fs::Mode::from_raw_mode(bits as _)) {
            let set_umask = move || {
                rustix::process::umask(umask);
                Ok(())
            };
            // SAFETY: the hook makes one system call, which is safe between fork and exec.
            unsafe { command.pre_exec(set_umask) };
        }
        if let Some(wanted) = self.context.request().max_open_files {
            let maximum = getrlimit(Resource::Nofile).maximum;
            let limit = Rlimit { current: Some(wanted.min(maximum.unwrap_or(u64::MAX))), maximum };
            // SAFETY: the hook makes one system call, which is safe between fork and exec.
            unsafe { command.pre_exec(move || Ok(setrlimit(Resource::Nofile, limit)?)) };
        }
        Ok(command)
    }

    fn locate(&self) -> io::Result<PathBuf> {
        let name = self.executable.as_ref().unwrap_or(&self.arguments[0]);
        let base = self.directory.as_deref().unwrap_or(Path::new(""));
        if name.as_bytes().contains(&b'/') {
            return Ok(name.into());
        }
        let own_path = self.environment.iter().rev().find(|(key, _)| key == "PATH").map(|(_, path)| path.clone());
        let path = own_path.or_else(|| self.context.env("PATH")).unwrap_or_else(|| "/bin:/usr/bin".into());
        let mut error = libc::ENOENT;
        for candidate in std::env::split_paths(&path).map(|directory| Path::new(".").join(directory).join(name)) {
            if is_executable(&base.join(&candidate)) {
                return Ok(candidate);
            }
            if base.join(&candidate).exists() {
                error = libc::EACCES;
            }
        }
        Err(io::Error::from_raw_os_error(error))
    }
}

/// Text from a task stands for bytes that are not UTF-8 with escapes; a program gets the bytes.
fn with_raw_bytes(word: &OsStr) -> OsString {
    word.to_str().map_or_else(|| word.to_owned(), |text| bytes::to_path(text).into())
}

impl Output {
    pub fn success(&self) -> bool {
        self.rc == 0
    }

    pub fn stdout_text(&self) -> Cow<'_, str> {
        bytes::decode(&self.stdout)
    }

    pub fn stderr_text(&self) -> Cow<'_, str> {
        bytes::decode(&self.stderr)
    }

    /// A failure that carries `rc`, `stdout` and `stderr`.
    pub fn failure(&self, message: impl Into<String>) -> Failure {
        Failure::new(message)
            .with("rc", i64::from(self.rc))
            .with("stdout", self.stdout_text())
            .with("stderr", self.stderr_text())
    }
}
