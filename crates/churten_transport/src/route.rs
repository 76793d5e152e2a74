//! Starting a process whose streams lead to a shell on the host.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use churten_protocol::startup::{Attendant, TICK};
use churten_protocol::{Peer, Terminal};
use churten_pystd::shlex;
use churten_value::bytes;
use rustix::process::{Signal, set_parent_process_death_signal};

use crate::askpass::{Askpass, User};
use crate::quick_login::QuickLogin;
use crate::ssh::{self, KeyInMemory};
use crate::watch::{Watch, silence_limit};
use crate::{Error, Result, Settings, Transport};

/// All that decides what a login is like. Tasks with equal routes share an agent.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Route {
    pub transport: Transport,
    pub executable: String,
    quick_login: bool,
}

/// What must go on while a process is waited for.
pub(crate) struct Waiter {
    pub watch: Watch,
    /// This thread waits until the process ends, so the process can be tied to it: it then ends with a controller that
    /// is killed, even if it does not read its input.
    pub is_to_the_end: bool,
    user: Option<Arc<User>>,
    askpass: Option<Askpass>,
    key: Option<KeyInMemory>,
    login: Option<QuickLogin>,
}

impl Waiter {
    pub fn new(watch: Watch, user: Option<Arc<User>>) -> Self {
        Self { watch, is_to_the_end: false, user, askpass: None, key: None, login: None }
    }

    /// Says whether `ssh` had a question.
    pub fn attend(&mut self) -> Result<bool> {
        self.watch.check()?;
        Ok(self.askpass.as_mut().is_some_and(Askpass::serve))
    }
}

impl Attendant for Waiter {
    fn listen(&mut self, peer: &mut Peer) -> io::Result<bool> {
        let pause = self.login.as_ref().filter(|_| peer.heard.stdout.is_empty()).and_then(QuickLogin::nudge);
        self.login.take_if(|_| pause.is_none());
        let has_heard = peer.listen(pause.unwrap_or(TICK), self.askpass.as_ref().map(Askpass::fd))?;
        Ok(self.attend()? || has_heard)
    }
}

impl Route {
    pub fn of(settings: &Settings) -> Self {
        let quick_login = settings.quick_login && matches!(settings.transport, Transport::Ssh(_));
        Self { transport: settings.transport.clone(), executable: settings.executable.clone(), quick_login }
    }

    /// Whether both lead to one machine, as whichever user.
    pub fn shares_host_with(&self, other: &Self) -> bool {
        match (&self.transport, &other.transport) {
            (Transport::Ssh(one), Transport::Ssh(other)) => (&one.host, one.port) == (&other.host, other.port),
            (one, other) => (one.name(), one.address()) == (other.name(), other.address()),
        }
    }

    /// For how long a login may give no sign of life.
    pub fn patience(&self) -> Duration {
        let timeout = match &self.transport {
            Transport::Ssh(ssh) => ssh.timeout,
            Transport::Container(container) => container.timeout,
            Transport::Local { .. } | Transport::Plugin(_) => 0,
        };
        silence_limit()
            .map_or(Duration::MAX, |limit| limit.mul_f32(0.9).max(Duration::from_secs(u64::from(timeout) + 2)))
    }

    /// A program to run on this machine as a local task would.
    pub fn local_command(&self, program: &str) -> Command {
        let mut command = Command::new(bytes::to_path(program));
        if let Transport::Local { directory: Some(directory) } = &self.transport
            && directory.is_dir()
        {
            command.current_dir(directory);
        }
        command
    }

    /// Has the host's login shell run `line`, on a terminal there if `on_terminal` and the transport has one.
    pub fn spawn(&self, line: &str, on_terminal: bool, waiter: &mut Waiter) -> Result<Peer> {
        if let Some(address) = self.transport.address().filter(|address| address.starts_with('-')) {
            return Err(Error::Unreachable(format!("`{address}` is not the name of a host.")));
        }
        let (mut command, terminal) = match &self.transport {
            Transport::Local { .. } => {
                let mut command = self.local_command("/bin/sh");
                command.arg("-c").arg(bytes::to_path(line));
                (command, Terminal::None)
            }
            Transport::Ssh(ssh) => {
                waiter.key =
                    ssh.private_key.as_deref().filter(|key| !key.is_empty()).map(KeyInMemory::new).transpose()?;
                let mut argv = ssh.argv(waiter.key.as_ref())?;
                let terminal_flags = if on_terminal { &["-tt", "-e", "none"][..] } else { &["-T"] };
                argv.extend(terminal_flags.iter().chain(&[ssh.host.as_str(), line]).map(|word| (*word).into()));
                let mut command = command_of(&argv);
                waiter.askpass = Askpass::attach(&mut command, ssh, waiter.user.clone())?;
                // A ProxyCommand may want the terminal; an old `ssh` that has it ignores askpass.
                let keeps_ours = ssh.password_to_send().is_none();
                let ours = if keeps_ours { Terminal::Inherited } else { Terminal::None };
                (command, if on_terminal { Terminal::Keyboard { keeps_ours } } else { ours })
            }
            Transport::Container(container) => {
                let mut argv = container.exec()?;
                argv.extend(words("ansible_shell_executable", &self.executable)?);
                argv.extend(["-c".into(), line.into()]);
                (command_of(&argv), Terminal::None)
            }
            Transport::Plugin(name) => return Err(Error::NoAgent(format!("the connection `{name}` is a plugin"))),
        };
        let program = command.get_program().to_owned();
        waiter.watch.note(|| {
            let words = [program.as_os_str()].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy);
            format!("EXEC {}", shlex::join(words))
        });
        if waiter.is_to_the_end {
            // SAFETY: the closure makes one system call and allocates nothing.
            unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?)) };
        }
        let peer = Peer::spawn(command, terminal).map_err(|error| {
            Error::Failed(format!("Unable to execute `{}` on the controller: {error}", program.display()))
        })?;
        waiter.login = self.quick_login.then(|| QuickLogin::of(&peer.child)).flatten();
        Ok(peer)
    }

    /// The error, if a process that exited with `code` never reached the host or lost it.
    pub fn failure(&self, code: Option<i32>, complaint: &str) -> Option<Error> {
        match &self.transport {
            Transport::Ssh(ssh) if code.is_none_or(|code| code == ssh::FAILURE) => Some(ssh.failure(complaint)),
            _ => None,
        }
    }

    /// Tries again, as often as the settings allow, while the host cannot be reached.
    pub fn retrying<T>(&self, watch: &Watch, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        if let Transport::Ssh(ssh) = &self.transport {
            for round in 0..ssh.retries {
                match attempt() {
                    Err(Error::Unreachable(complaint))
                        if complaint.split_once(": ").is_some_and(|(_, said)| ssh.may_retry(said)) =>
                    {
                        watch.sleep(Duration::from_secs((2u64.saturating_pow(round) - 1).min(30)))?;
                    }
                    outcome => return outcome,
                }
            }
        }
        attempt()
    }
}

/// The arguments in a setting.
pub(crate) fn words(setting: &str, text: &str) -> Result<Vec<String>> {
    shlex::split(text).map_err(|error| Error::Failed(format!("Cannot split {setting} into arguments: {error}")))
}

pub(crate) fn command_of(argv: &[String]) -> Command {
    let mut words = argv.iter().map(|word| bytes::to_path(word));
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    command
}
