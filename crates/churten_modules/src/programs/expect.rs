//! The `expect` module.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Child;
use std::time::{Duration, Instant};

use churten_params::{Params, Returned, returns};
use churten_pystd::re::{self, Flags, Regex};
use churten_pystd::shlex;
use churten_value::{Map, Value, bytes};
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::termios::{self, LocalModes, OptionalActions, Winsize};

use super::command::Stopwatch;
use crate::{CheckMode, Context, Failure, Module, OrFail, Success, Terminal};

/// A program may print its prompt just before it turns echo off, and so discard an answer that comes at once.
const ANSWER_DELAY: Duration = Duration::from_millis(50);
const POLL_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

/// Run a program on a terminal, and answer its prompts.
#[derive(Params)]
pub struct Expect {
    /// The command. No shell is involved.
    command: String,
    /// For each pattern of a prompt its answer, or a list of answers to give in turn.
    responses: Map,
    /// How many seconds to wait for each prompt, or null for no limit.
    #[param(default = 30)]
    timeout: Value,
    /// Let the answers show in the output.
    echo: bool,
    /// The directory to run it in.
    #[param(empty_is_none)]
    chdir: Option<PathBuf>,
    /// Do not run it if this file exists.
    #[param(empty_is_none)]
    creates: Option<PathBuf>,
    /// Run it only if this file exists.
    #[param(empty_is_none)]
    removes: Option<PathBuf>,
}

struct Prompt {
    regex: Regex,
    answers: VecDeque<String>,
    repeats: bool,
}

impl Module for Expect {
    const CHECK_MODE: CheckMode = CheckMode::None;
    const RETURNS: &'static [Returned] = returns! {
        cmd: str, rc: int, stdout: str, stdout_lines: [str], start: str, end: str, delta: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        if let Some(directory) =
            self.chdir.as_ref().filter(|directory| !context.at(directory.as_path()).can_be_entered())
        {
            return Err(Failure::new(format!("`chdir` is no directory that can be entered: {}", directory.display())));
        }
        let outcome = Success::unchanged().with("cmd", &self.command);
        let exists = |path: &&Path| self.chdir.as_deref().unwrap_or(Path::new("")).join(path).exists();
        let created = self.creates.as_deref().filter(exists).map(|path| (path, "exists"));
        let removed = self.removes.as_deref().filter(|path| !exists(path)).map(|path| (path, "does not exist"));
        if let Some((path, fact)) = created.or(removed) {
            return Ok(outcome.with("rc", 0).with("stdout", format!("skipped, since {} {fact}", path.display())));
        }
        let (mut prompts, timeout) = (self.prompts()?, self.timeout()?);

        let Some(_change) = context.change()? else { return Ok(outcome) };
        let stopwatch = Stopwatch::start(context);
        let (mut child, terminal) = self.start(context)?;
        let group = context.cancel().adopt(&child);
        let mut transcript = Vec::new();
        let ended = converse(context, &terminal, &mut prompts, timeout, &mut transcript);
        if !matches!(ended, Ok(true)) {
            group.kill();
        }
        drop(group);
        let status = child.wait().or_fail(|| "Cannot wait for the command")?;
        let rc = status.code().filter(|_| matches!(ended, Ok(true)));
        ended?;

        let stdout = bytes::decode(&transcript);
        let outcome = stopwatch
            .stop(outcome)
            .with("changed", true)
            .with("rc", rc)
            .with("stdout", stdout.trim_end_matches(['\r', '\n']));
        match rc {
            Some(0) => Ok(outcome),
            Some(_) => Err(outcome.fail("non-zero return code")),
            None => Err(outcome.fail("command exceeded timeout")),
        }
    }
}

impl Expect {
    fn prompts(&self) -> Result<Vec<Prompt>, Failure> {
        let prompt = |(question, answers): (&Value, &Value)| {
            let regex = re::compile(&question.to_text(), Flags::DOTALL)
                .or_fail(|| format!("Invalid prompt pattern {question}"))?;
            let list = answers.as_list().map_or(std::slice::from_ref(answers), |list| list);
            let lines = list.iter().map(|answer| format!("{}\n", answer.to_text().trim_end_matches('\n')));
            Ok(Prompt { regex, answers: lines.collect(), repeats: answers.as_list().is_none() })
        };
        self.responses.iter().map(prompt).collect()
    }

    fn timeout(&self) -> Result<Option<Duration>, Failure> {
        let seconds = (!self.timeout.is_none()).then(|| self.timeout.to_text().parse());
        Ok(seconds
            .transpose()
            .or_fail(|| "argument 'timeout' is neither null nor a number of seconds")?
            .map(Duration::from_secs))
    }

    fn start(&self, context: &Context) -> Result<(Child, File), Failure> {
        let words = shlex::split(&self.command).or_fail(|| "Cannot split the command into words")?;
        let (name, arguments) = words.split_first().ok_or_else(|| Failure::new("no command given").with("rc", 256))?;
        let program = context.program(name).args(arguments.iter().map(|word| bytes::to_path(word)));
        let program = self.chdir.iter().fold(program, |program, directory| program.dir(directory));
        let terminal = open_terminal(self.echo).or_fail(|| "Cannot open a terminal")?;
        let started = program.command().and_then(|command| terminal.start(command));
        started.or_fail(|| format!("The command was not found or was not executable: {name}"))
    }
}

fn open_terminal(echo: bool) -> io::Result<Terminal> {
    let terminal = Terminal::open()?;
    let mut settings = termios::tcgetattr(&terminal.far_end)?;
    settings.local_modes.set(LocalModes::ECHO, echo);
    termios::tcsetattr(&terminal.far_end, OptionalActions::Now, &settings)?;
    termios::tcsetwinsize(&terminal.far_end, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 })?;
    Ok(terminal)
}

/// Answers prompts until the program closes the terminal, which gives true, or a wait times out.
fn converse(
    context: &Context,
    mut terminal: &File,
    prompts: &mut [Prompt],
    timeout: Option<Duration>,
    transcript: &mut Vec<u8>,
) -> Result<bool, Failure> {
    let (mut answered_up_to, mut waiting_since) = (0, Instant::now());
    let mut chunk = [0; 1 << 16];
    while timeout.is_none_or(|timeout| waiting_since.elapsed() < timeout) {
        if context.cancel().is_ending() {
            context.cancel().check()?;
        }
        if rustix::event::poll(&mut [PollFd::new(terminal, PollFlags::IN)], Some(&POLL_INTERVAL)).unwrap_or(0) == 0 {
            continue;
        }
        match terminal.read(&mut chunk) {
            Ok(0) | Err(_) => return Ok(true),
            Ok(length) => transcript.extend_from_slice(&chunk[..length]),
        }
        while let Some((answer, length)) = next_answer(prompts, &bytes::decode(&transcript[answered_up_to..]))? {
            std::thread::sleep(ANSWER_DELAY);
            // A program that has already ended needs no answer.
            let _ = terminal.write_all(&bytes::encode(&answer));
            (answered_up_to, waiting_since) = (answered_up_to + length, Instant::now());
            if length == 0 {
                break;
            }
        }
    }
    Ok(false)
}

/// The answer to the earliest prompt in `output`, and how many bytes it takes to reach that prompt's end.
fn next_answer(prompts: &mut [Prompt], output: &str) -> Result<Option<(String, usize)>, Failure> {
    let mut seen = Vec::new();
    for prompt in prompts {
        seen.extend(prompt.regex.search(output)?.map(|found| (found.range(), prompt)));
    }
    let Some((range, prompt)) = seen.into_iter().min_by_key(|(range, _)| range.start) else { return Ok(None) };
    let output = &output[..range.end];
    let answer = if prompt.repeats { prompt.answers.front().cloned() } else { prompt.answers.pop_front() };
    let exhausted =
        || Failure::new(format!("No remaining responses for '{}', output was '{output}'", prompt.regex.pattern()));
    Ok(Some((answer.ok_or_else(exhausted)?, bytes::encode(output).len())))
}
