//! The `command` and `shell` modules.

use std::path::{Path, PathBuf};
use std::time::Instant;

use churten_params::{Params, Returned, returns};
use churten_pystd::{fnmatch, glob, shlex, time};
use churten_value::{Text, Value, bytes};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::{CheckMode, Context, Failure, Module, OrFail, Program, Reach, Success};

/// Run a program. No shell is involved, so `|`, `>` and `*` are ordinary characters.
#[derive(Params)]
pub struct Command {
    #[param(flatten)]
    line: CommandLine,
    /// Expand `$NAME` and `~` in each word.
    #[param(default = true)]
    expand_argument_vars: bool,
    /// For action plugins: behave as `shell`.
    #[param(name = "_uses_shell")]
    uses_shell: bool,
}

/// Run a script with the shell.
#[derive(Params)]
pub struct Shell {
    #[param(flatten)]
    line: CommandLine,
    /// Not allowed: the shell does its own expanding.
    expand_argument_vars: Option<bool>,
}

#[derive(Params)]
#[params(required_one_of(_raw_params, cmd, argv), mutually_exclusive(_raw_params, cmd, argv))]
struct CommandLine {
    /// The command, written straight after the module's name.
    #[param(name = "_raw_params")]
    free_form: Option<String>,
    /// The command.
    cmd: Option<String>,
    /// The command as a list of words, which need no quoting.
    argv: Option<Vec<String>>,
    /// The directory to run it in.
    #[param(empty_is_none)]
    chdir: Option<PathBuf>,
    /// The shell to use. Only `shell` takes it.
    #[param(empty_is_none)]
    executable: Option<String>,
    /// Do not run it if a file fits this wildcard.
    creates: Option<PathBuf>,
    /// Run it only if a file fits this wildcard.
    removes: Option<PathBuf>,
    /// Its input.
    #[param(empty_is_none)]
    stdin: Option<String>,
    /// End the input with a newline.
    #[param(default = true)]
    stdin_add_newline: bool,
    /// Drop the newlines at the end of its output.
    #[param(default = true)]
    strip_empty_ends: bool,
}

const RETURNS: &[Returned] = returns! {
    /// The words of the command, or the script for a shell.
    cmd: any,
    /// The exit status, or minus the signal that ended it.
    rc: int,
    stdout: str, stderr: str, stdout_lines: [str], stderr_lines: [str], start: str, end: str,
    /// How long it ran, such as `0:00:01.250000`.
    delta: str,
};

impl Module for Command {
    const CHECK_MODE: CheckMode = CheckMode::Partial;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = RETURNS;

    fn run(self, context: &Context) -> Result<Success, Failure> {
        if self.uses_shell {
            return self.line.run_script(context);
        }
        if let Some(executable) = self.line.executable.as_deref() {
            // Upstream's `command_shell` target matches on "no longer supported".
            context.warn(format!(
                "`executable` is no longer supported by `command`, so '{executable}' is not used: use `shell` for \
                 that"
            ));
        }
        let words = match &self.line.argv {
            Some(words) => words.clone(),
            None => shlex::split(self.line.text()).or_fail(|| "Cannot split the command into words")?,
        };
        let expand = |word: PathBuf| if self.expand_argument_vars { context.expand_path(word) } else { word };
        let mut arguments = words.iter().map(|word| expand(bytes::to_path(word)));
        let program = context.program(arguments.next().ok_or_else(no_command)?).args(arguments);
        self.line.run(context, program, words.into())
    }
}

impl Module for Shell {
    const CHECK_MODE: CheckMode = CheckMode::Partial;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = RETURNS;

    fn run(self, context: &Context) -> Result<Success, Failure> {
        if self.expand_argument_vars.is_some() {
            return Err(Failure::new("Unsupported parameters for (shell) module: expand_argument_vars"));
        }
        self.line.run_script(context)
    }
}

fn no_command() -> Failure {
    Failure::new("no command given").with("rc", 256)
}

impl CommandLine {
    fn text(&self) -> &str {
        self.free_form.as_deref().or(self.cmd.as_deref()).unwrap_or_default()
    }

    fn run_script(&self, context: &Context) -> Result<Success, Failure> {
        let (script, shown) = match &self.argv {
            Some(words) => (shlex::join(words), words.clone().into()),
            None => (self.text().to_owned(), self.text().into()),
        };
        if script.is_empty() {
            return Err(no_command());
        }
        let program = match self.executable.as_deref() {
            Some(shell) => context.program(shell).arg("-c").arg(bytes::to_path(&script)),
            None => context.shell(bytes::to_path(&script)),
        };
        self.run(context, program, shown)
    }

    fn run(&self, context: &Context, mut program: Program<'_>, shown: Value) -> Result<Success, Failure> {
        let blank = Success::unchanged().with("cmd", shown).with("stdout", "").with("stderr", "").with("msg", "");
        let blank = ["start", "end", "delta"].iter().fold(blank, |outcome, key| outcome.with(key, Value::None));
        if let Some(directory) = &self.chdir {
            if !context.at(directory).can_be_entered() {
                return Err(blank.fail(format!("Unable to change directory before execution: {}", directory.display())));
            }
            program = program.dir(directory);
        }
        if let Some((path, fact)) = self.reason_not_to_run(context) {
            let verb = if context.check_mode() { "Would" } else { "Did" };
            let outcome = blank.with("rc", 0).with("stdout", format!("skipped, since {} {fact}", path.display()));
            return Ok(outcome.with("msg", format!("{verb} not run command since '{}' {fact}", path.display())));
        }
        let Some(change) = context.attempt_change()? else {
            context.cannot_foresee("it runs a command");
            for path in [&self.creates, &self.removes].into_iter().filter_map(given) {
                context.foresee_unknown_at(&self.chdir.clone().unwrap_or_default().join(path), "a command");
            }
            let can_tell = self.creates.is_some() || self.removes.is_some();
            // Upstream's `command_shell` target matches on these words.
            let outcome = blank.with("rc", 0).with("msg", "Command would have run if not in check mode");
            return Ok(outcome.with(if can_tell { "changed" } else { "skipped" }, true));
        };
        if let Some(input) = self.stdin.as_deref() {
            program =
                program.stdin([&bytes::encode(input)[..], if self.stdin_add_newline { b"\n" } else { b"" }].concat());
        }

        let stopwatch = Stopwatch::start(context);
        let output = program.live().run(change)?;
        let outcome = stopwatch.stop(blank).with("changed", true).with("rc", output.rc);
        let outcome = outcome.with("stdout", self.tidy(&output.stdout)).with("stderr", self.tidy(&output.stderr));
        if output.success() { Ok(outcome) } else { Err(outcome.fail("the command ended with a non-zero return code")) }
    }

    fn reason_not_to_run(&self, context: &Context) -> Option<(&Path, &'static str)> {
        let base = bytes::to_path(&glob::escape(&bytes::from_path(self.chdir.as_deref().unwrap_or(Path::new("")))));
        let exists = |pattern: &&Path| {
            if context.is_planning() && !fnmatch::has_magic(&bytes::from_path(pattern)) {
                return context.at(&self.chdir.clone().unwrap_or_default().join(pattern)).symlink_metadata().is_ok();
            }
            !glob::glob(base.join(pattern)).is_empty()
        };
        let created = given(&self.creates).filter(exists).map(|path| (path, "exists"));
        created.or_else(|| given(&self.removes).filter(|path| !exists(path)).map(|path| (path, "does not exist")))
    }

    fn tidy(&self, stream: &[u8]) -> Text {
        let text = bytes::decode(stream);
        if self.strip_empty_ends { text.trim_end_matches(['\r', '\n']).into() } else { text.into() }
    }
}

/// An empty path counts as none.
pub(super) fn given(path: &Option<PathBuf>) -> Option<&Path> {
    path.as_deref().filter(|path| *path != "")
}

/// Times a program for the `start`, `end` and `delta` of its result.
pub(super) struct Stopwatch {
    zone: TimeZone,
    start_time: Timestamp,
    started: Instant,
}

impl Stopwatch {
    pub fn start(context: &Context) -> Self {
        Stopwatch { zone: context.time_zone(), start_time: Timestamp::now(), started: Instant::now() }
    }

    pub fn stop(self, outcome: Success) -> Success {
        let shown = |moment| self.zone.to_datetime(moment).strftime("%Y-%m-%d %H:%M:%S.%6f").to_string();
        outcome
            .with("start", shown(self.start_time))
            .with("end", shown(Timestamp::now()))
            .with("delta", time::duration_text(self.started.elapsed()))
    }
}
