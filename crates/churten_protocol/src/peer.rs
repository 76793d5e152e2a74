//! A child process and its standard streams: first for a dialogue in text, then for frames.

use std::io::{self, ErrorKind, Write};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::fs::{Mode, OFlags};
use rustix::pty;
use rustix::termios::{self, OptionalActions};
use serde::{Deserialize, Serialize};

use crate::pipe::{COMPLAINTS_KEPT, Incoming, Outgoing, Source, is_transient, poll};

/// How much of a terminal a child gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terminal {
    /// Whichever ours is.
    Inherited,
    /// Ours too, but the child leads a process group of its own, which the keys do not signal.
    Background,
    /// None: the child leads a new session.
    None,
    /// A new one as `/dev/tty`, while the standard streams stay pipes.
    Controlling,
    /// A new one as `/dev/tty` and as standard input.
    Input,
    /// A new one as standard input only, in the modes that a person's has, which `ssh` copies to the host.
    Keyboard { keeps_ours: bool },
}

/// What a child has written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Transcript {
    #[serde(with = "serde_bytes")]
    pub stdout: Vec<u8>,
    #[serde(with = "serde_bytes")]
    pub stderr: Vec<u8>,
    #[serde(with = "serde_bytes")]
    pub terminal: Vec<u8>,
}

impl Transcript {
    pub fn streams(&self) -> [&[u8]; 3] {
        [&self.stdout, &self.stderr, &self.terminal]
    }

    pub fn size(&self) -> usize {
        self.streams().iter().map(|stream| stream.len()).sum()
    }

    /// The end of each stream as text, for a message.
    pub fn text(&self) -> String {
        let ends = self.streams().map(|stream| &stream[stream.len().saturating_sub(COMPLAINTS_KEPT)..]);
        let streams = ends.map(|end| String::from_utf8_lossy(end.trim_ascii()));
        streams.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

pub struct Peer {
    pub child: Child,
    /// What has been read so far; whoever deals with a part removes it.
    pub heard: Transcript,
    input: Option<Outgoing>,
    stdout: Source,
    stderr: Source,
    terminal: Option<Source>,
}

impl Peer {
    pub fn spawn(mut command: Command, terminal: Terminal) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let is_controlling = matches!(terminal, Terminal::Controlling | Terminal::Input);
        let has_new = !matches!(terminal, Terminal::Inherited | Terminal::Background | Terminal::None);
        let (master, held) = has_new.then(|| open_terminal(is_controlling)).transpose()?.unzip();
        if let Some(slave) = held.as_ref().filter(|_| terminal != Terminal::Controlling) {
            command.stdin(slave.try_clone()?);
        }
        if terminal == Terminal::Background {
            command.process_group(0);
        } else if !matches!(terminal, Terminal::Inherited | Terminal::Keyboard { keeps_ours: true }) {
            let slave = held.as_ref().filter(|_| is_controlling).map(OwnedFd::try_clone).transpose()?;
            let lead_session = move || {
                rustix::process::setsid()?;
                Ok(slave.as_ref().map_or(Ok(()), rustix::process::ioctl_tiocsctty)?)
            };
            #[expect(unsafe_code, reason = "the standard library has no safe way to do this between fork and exec")]
            // SAFETY: the closure makes two system calls and allocates nothing.
            unsafe {
                command.pre_exec(lead_session)
            };
        }
        let mut child = command.spawn()?;
        let input = match (child.stdin.take(), &master) {
            (None, Some(master)) => Some(master.try_clone()?),
            (pipe, _) => pipe.map(OwnedFd::from),
        };
        Ok(Self {
            input: Some(Outgoing::new(input.ok_or(ErrorKind::BrokenPipe)?)?),
            stdout: Source::new(child.stdout.take().ok_or(ErrorKind::BrokenPipe)?.into(), None)?,
            stderr: Source::new(child.stderr.take().ok_or(ErrorKind::BrokenPipe)?.into(), None)?,
            terminal: master.map(|master| Source::new(master, held)).transpose()?,
            heard: Transcript::default(),
            child,
        })
    }

    /// Waits until the child writes or `also` can be read, and adds what came to [`Peer::heard`].
    /// Says whether anything did.
    pub fn listen(&mut self, wait: Duration, also: Option<BorrowedFd>) -> io::Result<bool> {
        self.wait_for(wait, also.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)))?;
        Ok(self.collect())
    }

    fn wait_for(&self, wait: Duration, also: Option<PollFd>) -> io::Result<()> {
        let sources = [&self.stdout, &self.stderr].into_iter().chain(&self.terminal);
        poll(&mut sources.filter_map(Source::watch).chain(also).collect::<Vec<_>>(), wait)
    }

    fn collect(&mut self) -> bool {
        let before = self.heard.size();
        self.stdout.drain(&mut self.heard.stdout);
        self.stderr.drain(&mut self.heard.stderr);
        if let Some(terminal) = &mut self.terminal {
            terminal.drain(&mut self.heard.terminal);
        }
        self.heard.size() > before
    }

    /// Writes as much of `bytes` as the child takes within `wait`, while listening to it. Returns how much.
    pub fn offer(&mut self, bytes: &[u8], wait: Duration) -> io::Result<usize> {
        let input = &self.input.as_ref().ok_or(ErrorKind::BrokenPipe)?.file;
        self.wait_for(wait, Some(PollFd::new(input, PollFlags::OUT)))?;
        let written = match (&mut &*input).write(bytes) {
            Err(error) if is_transient(&error) => Ok(0),
            written => written,
        };
        self.collect();
        written
    }

    /// Answers a prompt that came on the terminal there, and any other on standard input.
    pub(crate) fn answer(&mut self, line: &[u8], on_terminal: bool) -> io::Result<()> {
        let terminal = self.terminal.as_ref().filter(|_| on_terminal).map(|terminal| &terminal.file);
        let mut file = terminal.or(self.input.as_ref().map(|input| &input.file)).ok_or(ErrorKind::BrokenPipe)?;
        file.write_all(&[line, b"\n"].concat())
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    pub fn is_stdout_open(&self) -> bool {
        self.stdout.is_open
    }

    /// Whether the child has exited and all that it wrote is in [`Peer::heard`]. The end of its streams is no guide:
    /// what it leaves running, such as SSH's control master, may keep them open.
    pub fn has_ended(&mut self) -> io::Result<bool> {
        if !self.stdout.is_open && !self.stderr.is_open {
            // The status follows within moments, and nothing is left to wait on.
            wait_for_exit(&mut self.child, Duration::from_millis(50));
        }
        Ok(self.child.try_wait()?.is_some() && !self.collect())
    }

    /// Ends the child, and what it started if it leads a session.
    pub fn kill(mut self) {
        self.close_input();
        if matches!(self.child.try_wait(), Ok(None)) {
            let pid = rustix::process::Pid::from_child(&self.child);
            // Sudo passes this signal on to a command that we have no right to signal.
            let signal = rustix::process::Signal::TERM;
            let _ = rustix::process::kill_process_group(pid, signal).or(rustix::process::kill_process(pid, signal));
        }
        Self::reap(self.child, Duration::from_secs(1));
    }

    /// Like [`Peer::reap`] for a child that leads a process group, all of which is killed.
    pub fn reap_group(mut child: Child, grace: Duration) {
        if !wait_for_exit(&mut child, grace) {
            let group = rustix::process::Pid::from_child(&child);
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
            let _ = child.wait();
        }
    }

    /// Gives a child that has been told to end some time to do so, then kills it.
    pub fn reap(mut child: Child, grace: Duration) {
        if !wait_for_exit(&mut child, grace) && child.kill().is_ok() {
            let _ = child.wait();
        }
    }

    /// Like [`Peer::reap`], but with SIGTERM. That ends `ssh`, while a local agent stays until `dpkg` has finished.
    pub fn dismiss(child: &mut Child, grace: Duration) {
        if !wait_for_exit(child, grace) {
            let _ =
                rustix::process::kill_process(rustix::process::Pid::from_child(child), rustix::process::Signal::TERM);
        }
    }

    /// Ends the dialogue; frames follow.
    pub fn into_frames(self) -> io::Result<(Child, Outgoing, Incoming)> {
        let incoming = Incoming::in_packets(self.stdout.file, [self.stderr].into_iter().chain(self.terminal).collect());
        Ok((self.child, self.input.ok_or(ErrorKind::BrokenPipe)?, incoming))
    }
}

fn wait_for_exit(child: &mut Child, timeout: Duration) -> bool {
    let (started, mut pause) = (Instant::now(), Duration::from_micros(100));
    while matches!(child.try_wait(), Ok(None)) {
        if started.elapsed() >= timeout {
            return false;
        }
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(10));
    }
    true
}

/// A new terminal's master and slave.
fn open_terminal(is_raw: bool) -> io::Result<(OwnedFd, OwnedFd)> {
    let master = churten_os::open_terminal()?;
    pty::grantpt(&master)?;
    pty::unlockpt(&master)?;
    let name = pty::ptsname(&master, Vec::new())?;
    let slave = rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?;
    if is_raw {
        let mut settings = termios::tcgetattr(&slave)?;
        settings.make_raw();
        termios::tcsetattr(&slave, OptionalActions::Now, &settings)?;
    }
    Ok((master, slave))
}
