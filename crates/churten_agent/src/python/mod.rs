//! Keeps this user's warm Pythons, and passes requests to them.

use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use churten_modules::{Cancel, Context};
use churten_protocol::python::{Reply, Request, Session, WarmUp};
use churten_protocol::{Environment, Output, Peer};
use churten_value::bytes;
use rustix::process::{Pid, Signal, kill_process_group};

use crate::call::Call;
use crate::{freshness, wrapper};

/// Each takes some 20 MiB, and a loop that varies the environment would start one for every item.
const MAX_IDLE: usize = 4;

/// How long a Python, and any wrapper around it, gets to end.
const GRACE: Duration = Duration::from_secs(3);

/// The idle ones, the most recently used last.
#[derive(Default)]
pub struct Server(Mutex<Vec<Warm>>);

struct Warm {
    interpreter: String,
    environment: Environment,
    child: Child,
    session: Session<Pipes>,
    /// It was started on a hint, and nobody has waited for it yet.
    is_unused: bool,
}

impl Server {
    pub fn serve(&self, request: Request, call: &Call) -> io::Result<Reply> {
        let (request, cancel) = (&request, &call.cancel);
        loop {
            let mut warm =
                match self.take_idle(request).map_or_else(|| Warm::start(request, cancel), |it| Ok(Ok(it)))? {
                    Ok(warm) => warm,
                    Err(output) => return Ok(Reply::Done { output, startup: Duration::ZERO }),
                };
            let guard = cancel.adopt(&warm.child);
            // One that has failed to start is started again, which then tells why.
            let has_failed = std::mem::take(&mut warm.is_unused) && warm.session.wait_until_ready().is_err();
            let outcome = if has_failed { Ok(None) } else { warm.session.call(request) };
            drop(guard);
            match outcome {
                Ok(Some(reply)) => {
                    if matches!(&reply, Reply::Done { output, .. } if freshness::may_tell_of_change(output)) {
                        call.outlet.note_change();
                    }
                    // A wrapper may do something else the next time.
                    if wrapper::is_wrapper(&request.interpreter, &request.environment) {
                        warm.end();
                    } else {
                        self.keep(warm);
                    }
                    return Ok(reply);
                }
                Ok(None) => warm.end(),
                Err(error) => {
                    call.outlet.note_change();
                    warm.end();
                    return Err(io::Error::other(format!(
                        "The Python that ran the module ended unexpectedly: {error}"
                    )));
                }
            }
        }
    }

    /// Starts a Python, unless there is such a one, and does not wait for it.
    pub fn warm_up(&self, hint: WarmUp) -> io::Result<()> {
        let discover = || Some(bytes::from_path(&churten_modules::find_python(&Context::default())?).into_owned());
        let Some(interpreter) = hint.interpreter.clone().or_else(discover) else { return Ok(()) };
        let is_there = self.idle().iter().any(|warm| warm.fits(&interpreter, &hint.environment));
        if is_there || wrapper::is_wrapper(&interpreter, &hint.environment) {
            return Ok(());
        }
        let (child, pipes) = spawn(&hint.command(&interpreter), &hint.environment)?;
        let session = Session::begin(pipes);
        self.keep(Warm { interpreter, environment: hint.environment, child, session, is_unused: true });
        Ok(())
    }

    pub fn shut_down(&self) {
        for warm in self.idle().iter().filter(|warm| warm.is_unused) {
            _ = kill_process_group(Pid::from_child(&warm.child), Signal::TERM);
        }
        // Their input closes, which ends them.
        let children: Vec<_> = self.idle().drain(..).map(|warm| warm.child).collect();
        // The next task may remove this user, who must then have no process.
        if !rustix::process::geteuid().is_root() {
            children.into_iter().for_each(|child| Peer::reap_group(child, GRACE));
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Warm>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take_idle(&self, request: &Request) -> Option<Warm> {
        let mut idle = self.idle();
        idle.retain_mut(|warm| matches!(warm.child.try_wait(), Ok(None)));
        let fits = |warm: &Warm| warm.fits(&request.interpreter, &request.environment);
        idle.iter().rposition(fits).map(|index| idle.remove(index))
    }

    fn keep(&self, warm: Warm) {
        let mut idle = self.idle();
        idle.push(warm);
        if idle.len() > MAX_IDLE {
            idle.remove(0).end();
        }
    }
}

impl Warm {
    /// An interpreter that does not start gives what it printed, as if it were the module's.
    fn start(request: &Request, cancel: &Cancel) -> io::Result<Result<Self, Output>> {
        let (interpreter, environment) = (request.interpreter.clone(), request.environment.clone());
        let (child, pipes) = spawn(&request.command(), &environment)?;
        let guard = cancel.adopt(&child);
        let started = Session::start(pipes).map_err(|(_, heard)| heard);
        drop(guard);
        match started {
            Ok(session) => Ok(Ok(Self { interpreter, environment, child, session, is_unused: false })),
            Err(stdout) => {
                let ended = child.wait_with_output()?;
                let code = ended.status.code().or(ended.status.signal().map(|signal| -signal)).unwrap_or(-1);
                Ok(Err(Output { code, stdout, stderr: ended.stderr }))
            }
        }
    }

    fn fits(&self, interpreter: &str, environment: &Environment) -> bool {
        self.interpreter == interpreter && self.environment == *environment
    }

    fn end(self) {
        drop(self.session);
        Peer::reap_group(self.child, GRACE);
    }
}

fn spawn(script: &str, environment: &Environment) -> io::Result<(Child, Pipes)> {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(bytes::to_path(script)).process_group(0);
    command.envs(environment.iter().map(|(name, value)| (bytes::to_path(name), bytes::to_path(value))));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    Ok((child, Pipes { input, output }))
}

struct Pipes {
    input: ChildStdin,
    output: ChildStdout,
}

impl Read for Pipes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.output.read(buffer)
    }
}

impl Write for Pipes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.input.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.input.flush()
    }
}
