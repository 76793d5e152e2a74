//! Keeps this user's warm Pythons, and passes requests to them.

use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use churten_modules::Cancel;
use churten_protocol::python::{Reply, Request, Session};
use churten_protocol::{Environment, Output, Peer};
use churten_value::bytes;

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
}

impl Server {
    pub fn serve(&self, request: Request, call: &Call) -> io::Result<Reply> {
        let (request, cancel) = (&request, &call.cancel);
        loop {
            let mut warm =
                match self.take_idle(request).map_or_else(|| Warm::start(request, cancel), |it| Ok(Ok(it)))? {
                    Ok(warm) => warm,
                    Err(output) => return Ok(Reply::Done(output)),
                };
            let guard = cancel.adopt(&warm.child);
            let outcome = warm.session.call(request);
            drop(guard);
            match outcome {
                Ok(Some(reply)) => {
                    if matches!(&reply, Reply::Done(output) if freshness::may_tell_of_change(output)) {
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

    pub fn shut_down(&self) {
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
        let fits = |warm: &Warm| warm.interpreter == request.interpreter && warm.environment == request.environment;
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
        let mut command = Command::new("/bin/sh");
        command.arg("-c").arg(bytes::to_path(&request.command())).process_group(0);
        command.envs(environment.iter().map(|(name, value)| (bytes::to_path(name), bytes::to_path(value))));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let guard = cancel.adopt(&child);
        let started = Session::start(Pipes { input, output }).map_err(|(_, heard)| heard);
        drop(guard);
        match started {
            Ok(session) => Ok(Ok(Self { interpreter, environment, child, session })),
            Err(stdout) => {
                let ended = child.wait_with_output()?;
                let code = ended.status.code().or(ended.status.signal().map(|signal| -signal)).unwrap_or(-1);
                Ok(Err(Output { code, stdout, stderr: ended.stderr }))
            }
        }
    }

    fn end(self) {
        drop(self.session);
        Peer::reap_group(self.child, GRACE);
    }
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
