//! Commands that the host's shell runs, with no agent. Each costs a new process and a session.

use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use churten_protocol::startup::{Listener, TICK};
use churten_protocol::{CHUNK_SIZE, Escalation, Exec, MESSAGE_SIZE, Output, Peer, Prompt, Refusal, RefusalCause};
use churten_pystd::shlex::quote;

use crate::privilege::Script;
use crate::route::Waiter;
use crate::{Connection, Error, Result, Transport};

#[derive(Clone, Copy)]
pub struct Raw<'a> {
    pub command: &'a str,
    /// The shell that runs it. Without one, the login shell does, or under become the connection's `executable`.
    pub executable: Option<&'a str>,
    pub stdin: &'a [u8],
    /// Whether the output must be exactly the command's. Otherwise it is what a person would see over SSH: on a
    /// terminal, after whatever the login prints.
    pub is_binary: bool,
}

impl<'a> Raw<'a> {
    pub fn new(command: &'a str) -> Self {
        Self { command, executable: None, stdin: &[], is_binary: false }
    }
}

/// The standard streams of a command that runs on the host. Dropping it ends the command.
pub struct Channel {
    peer: Option<Peer>,
    waiter: Waiter,
}

impl Connection {
    /// Runs a command line as the `raw` action does.
    pub fn raw(&self, raw: &Raw) -> Result<Output> {
        self.pool.make_way_for_command(&self.route, &self.watch);
        let output = self.run_raw(raw);
        self.pool.note_command(&self.route);
        output
    }

    fn run_raw(&self, raw: &Raw) -> Result<Output> {
        let in_shell = raw.executable.map(|shell| format!("{shell} -c {}", quote(raw.command)));
        if self.route.transport.is_local() && self.settings().privilege.is_none() && self.has_agent()? {
            // The same, but the agent ends all that the command has started if the controller is killed.
            let argv = ["/bin/sh", "-c", in_shell.as_deref().unwrap_or(raw.command)].map(String::from).into();
            return self.exec(Exec { argv, stdin: raw.stdin.into(), live: !raw.is_binary, ..Exec::default() });
        }
        let mut stdout = Bounded(Vec::new());
        let output = if raw.is_binary || !raw.stdin.is_empty() {
            let command = in_shell.as_deref().unwrap_or(raw.command);
            self.run_for_bytes(command, Some(raw.stdin.len() as u64), &mut { raw.stdin }, &mut stdout)?
        } else {
            self.await_login()?;
            let channel = self.start_for_person(raw, in_shell.as_deref())?;
            self.complete(channel, &mut io::empty(), &mut stdout)?
        };
        Ok(Output { stdout: stdout.0, ..output })
    }

    /// Uses up `ansible_ssh_retries` on a login that does nothing. When `ssh` fails, there is no telling whether its
    /// command has run, so a task's own is never tried again.
    fn await_login(&self) -> Result<()> {
        if self.route.retries() == 0 {
            return Ok(());
        }
        self.route.retrying(&self.pool.waiter(&self.watch), |mut waiter| {
            let peer = self.route.spawn("exit", false, &mut waiter)?;
            self.complete(Channel { peer: Some(peer), waiter }, &mut io::empty(), &mut io::sink()).map(drop)
        })
    }

    /// Whether `raw` and `script` run on a terminal.
    pub fn uses_terminal(&self) -> bool {
        matches!(&self.route.transport, Transport::Ssh(ssh) if ssh.use_tty)
    }

    /// Starts a command whose input and output carry any bytes, and nothing from the login or the become method.
    pub fn open_channel(&self, command: &str) -> Result<Channel> {
        self.route.retrying(&self.pool.waiter(&self.watch), |waiter| {
            let mut started = self.start_for_bytes(command, false, waiter.another())?;
            if matches!(self.route.transport, Transport::Ssh(_)) && started.as_ref().is_err_and(Refusal::wants_terminal)
            {
                // A terminal has one stream for both.
                started = self.start_for_bytes(&format!("exec 2>/dev/null; {command}"), true, waiter)?;
            }
            started.map_err(|refusal| self.refused(&refusal))
        })
    }

    /// The result's `stdout` is empty, having gone to `sink`.
    pub(crate) fn run_for_bytes(
        &self,
        command: &str,
        input_size: Option<u64>,
        input: &mut dyn Read,
        sink: &mut dyn Write,
    ) -> Result<Output> {
        let channel = match input_size {
            None | Some(0) => self.open_channel(&format!("exec </dev/null; {command}"))?,
            Some(_) if self.settings().privilege.is_none() => self.open_channel(command)?,
            Some(size) => {
                self.open_channel(&format!("head -c {size} | {} -c {}", self.route.executable, quote(command)))?
            }
        };
        self.complete(channel, input, sink)
    }

    fn start_for_bytes(&self, command: &str, on_terminal: bool, waiter: Waiter) -> Result<Result<Channel, Refusal>> {
        let (script, shell) = (Script::for_bytes(command)?, &self.route.executable);
        let escalation = match &self.settings().privilege {
            Some(privilege) => privilege.escalation(shell, &script)?,
            None => Escalation {
                command: format!("{shell} -c {}", quote(&script.text)),
                success: script.success,
                password: None,
                prompt: Prompt::None,
                wrong_password: Vec::new(),
                missing_password: Vec::new(),
                timeout: self.route.login_timeout(),
                keeps_terminal: self.settings().keeps_terminal,
            },
        };
        self.escalate(&escalation, waiter, on_terminal, true)
    }

    fn start_for_person(&self, raw: &Raw, in_shell: Option<&str>) -> Result<Channel> {
        let on_terminal = self.uses_terminal();
        let mut waiter = self.pool.waiter(&self.watch);
        waiter.is_to_the_end = true;
        let Some(privilege) = &self.settings().privilege else {
            let peer = self.route.spawn(in_shell.unwrap_or(raw.command), on_terminal, &mut waiter)?;
            return Ok(Channel { peer: Some(peer), waiter });
        };
        let shell = raw.executable.unwrap_or(&self.route.executable);
        let escalation = privilege.escalation(shell, &Script::announcing(raw.command)?)?;
        self.escalate(&escalation, waiter, on_terminal, privilege.strip_preamble)?
            .map_err(|refusal| self.refused(&refusal))
    }

    fn escalate(
        &self,
        escalation: &Escalation,
        mut waiter: Waiter,
        on_terminal: bool,
        strip: bool,
    ) -> Result<Result<Channel, Refusal>> {
        let started = if self.route.transport.is_local() {
            self.watch.note(|| format!("EXEC {}", escalation.command));
            escalation.start(|program| self.route.local_command(program), &mut waiter)?
        } else {
            escalation.converse(self.route.spawn(&escalation.command, on_terminal, &mut waiter)?, &mut waiter)?
        };
        Ok(started.map(|mut peer| {
            if strip {
                let heard = &mut peer.heard;
                heard.stdout.drain(..escalation.success_in(&heard.stdout).unwrap_or(0));
                if let Some(end) = escalation.prompt.end_in(&heard.stderr).filter(|_| escalation.password.is_some()) {
                    heard.stderr = heard.stderr[end..].trim_ascii_start().to_vec();
                }
            }
            Channel { peer: Some(peer), waiter }
        }))
    }

    fn refused(&self, refusal: &Refusal) -> Error {
        let said = refusal.heard.text();
        let lost = if let RefusalCause::Ended(code) = refusal.cause { self.route.failure(code, &said) } else { None };
        match (lost, &self.settings().privilege) {
            (Some(lost), _) => self.watch.blame_login(lost, &said),
            (None, Some(privilege)) => privilege.refused(refusal),
            (None, None) => Error::Unreachable(format!("The host did not start a shell. {said}").trim().into()),
        }
    }

    fn complete(&self, mut channel: Channel, input: &mut dyn Read, sink: &mut dyn Write) -> Result<Output> {
        let failed = |error: io::Error| error.downcast().unwrap_or_else(|error| Error::Failed(error.to_string()));
        let mut chunk = vec![0; CHUNK_SIZE];
        'input: while let size @ 1.. = input.read(&mut chunk).map_err(failed)? {
            let mut unsent = &chunk[..size];
            while !unsent.is_empty() {
                channel.waiter.attend()?;
                // A command need not read all of its input.
                let Ok(written) = channel.peer()?.offer(unsent, TICK) else { break 'input };
                unsent = &unsent[written..];
                sink.write_all(&channel.take_stdout()?).map_err(failed)?;
            }
        }
        channel.peer()?.close_input();
        while channel.wait_for_stdout()? {
            sink.write_all(&channel.take_stdout()?).map_err(failed)?;
        }
        let status = channel.peer()?.child.wait()?;
        let stderr = std::mem::take(&mut channel.peer()?.heard.stderr);
        if let Some(lost) = self.route.failure(status.code(), String::from_utf8_lossy(&stderr).trim()) {
            return Err(self.watch.blame(lost));
        }
        let code = status.code().or(status.signal().map(|signal| -signal)).unwrap_or(-1);
        Ok(Output { code, stdout: Vec::new(), stderr })
    }
}

impl Channel {
    /// Replaces the deadline that the connection had when the channel was opened.
    pub fn set_deadline(&mut self, deadline: Option<std::time::Instant>) {
        self.waiter.watch.deadline = deadline;
    }

    /// What the command has written to its error stream since the last call.
    pub fn take_stderr(&mut self) -> Vec<u8> {
        self.peer.as_mut().map(|peer| std::mem::take(&mut peer.heard.stderr)).unwrap_or_default()
    }

    /// Whether the command is still running, as far as is known without waiting.
    pub fn is_open(&mut self) -> bool {
        self.peer().is_ok_and(|peer| peer.listen(Duration::ZERO, None).is_ok() && peer.is_stdout_open())
    }

    fn peer(&mut self) -> io::Result<&mut Peer> {
        let peer = self.peer.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        Bounded::check(peer.heard.size())?;
        Ok(peer)
    }

    fn take_stdout(&mut self) -> io::Result<Vec<u8>> {
        Ok(std::mem::take(&mut self.peer()?.heard.stdout))
    }

    /// Says whether there is output to take; if not, the command has ended.
    fn wait_for_stdout(&mut self) -> io::Result<bool> {
        loop {
            self.waiter.watch.check()?;
            let has_ended = self.peer()?.has_ended()?;
            let Some(peer) = &mut self.peer else { return Ok(false) };
            if has_ended || !peer.heard.stdout.is_empty() {
                return Ok(!peer.heard.stdout.is_empty());
            }
            self.waiter.listen(peer)?;
        }
    }
}

/// A timeout or an interrupt comes as an [`io::Error`] that converts back to an [`Error`].
impl Read for Channel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.peer()?.heard.stdout.is_empty() && !self.wait_for_stdout()? {
            return Ok(0);
        }
        let stdout = &mut self.peer()?.heard.stdout;
        let size = stdout.as_slice().read(buffer)?;
        stdout.drain(..size);
        Ok(size)
    }
}

impl Write for Channel {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            self.waiter.attend()?;
            match self.peer()?.offer(bytes, TICK)? {
                0 if !bytes.is_empty() => {}
                written => return Ok(written),
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        if let Some(peer) = self.peer.take() {
            peer.kill();
        }
    }
}

/// Output in memory, up to the size of a message.
struct Bounded(Vec<u8>);

impl Bounded {
    fn check(size: usize) -> Result<()> {
        MESSAGE_SIZE.check(size).map_err(|exceeded| Error::Failed(format!("The command wrote {}.", exceeded.message)))
    }
}

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Self::check(self.0.len() + bytes.len())?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
