//! Starting a process whose streams lead to a shell on the host.

use std::ffi::OsStr;
use std::io;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use churten_protocol::startup::{Listener, TICK};
use churten_protocol::{Entrance, Peer, Terminal};
use churten_pystd::shlex;
use churten_value::bytes;

use crate::askpass::{Askpass, User};
use crate::jump::JumpHost;
use crate::ssh::{self, KeyInMemory};
use crate::watch::{Watch, silence_limit};
use crate::{Error, Result, Settings, Transport};

/// All that decides what a login is like. Tasks with equal routes share an agent.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Route {
    pub transport: Transport,
    pub executable: String,
    jump_host: Option<Arc<JumpHost>>,
    keeps_terminal: bool,
    /// A process inherits the controller's environment and umask, which a plugin may change.
    environment_generation: u64,
}

/// What routes have in common that lead to one host, as whichever user.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    connection: String,
    host: Option<String>,
    port: Option<u16>,
    jump_host: Option<Box<Address>>,
}

/// What must go on while a process is waited for.
pub(crate) struct Waiter {
    pub watch: Watch,
    /// This thread waits until the process ends, so the process can be tied to it: it then ends with a controller that
    /// is killed, even if it does not read its input.
    pub is_to_the_end: bool,
    /// The address from which an answer is due, and when one last came.
    pub awaited: Option<(String, Instant)>,
    user: Option<Arc<User>>,
    askpass: Option<Askpass>,
    key: Option<KeyInMemory>,
    has_sent_password: Arc<AtomicBool>,
}

impl Waiter {
    pub fn new(watch: Watch, user: Option<Arc<User>>) -> Self {
        let has_sent_password = Arc::default();
        Self { watch, is_to_the_end: false, awaited: None, user, askpass: None, key: None, has_sent_password }
    }

    /// One for another process of the same attempt to reach a host.
    pub fn another(&self) -> Self {
        Self { has_sent_password: self.has_sent_password.clone(), ..Self::new(self.watch.clone(), self.user.clone()) }
    }

    /// Says whether `ssh` had a question.
    pub fn attend(&mut self) -> Result<bool> {
        self.watch.check()?;
        Ok(self.askpass.as_mut().is_some_and(Askpass::serve))
    }
}

impl Listener for Waiter {
    fn listen(&mut self, peer: &mut Peer) -> io::Result<bool> {
        let has_heard = peer.listen(TICK, self.askpass.as_ref().map(Askpass::fd))?;
        let is_alive = self.attend()? || has_heard;
        match &mut self.awaited {
            Some((_, last_sign)) if is_alive => *last_sign = Instant::now(),
            Some((address, last_sign)) => self.watch.note_silence(address, last_sign.elapsed()),
            None => {}
        }
        Ok(is_alive)
    }
}

impl Route {
    pub fn of(settings: &Settings) -> Self {
        Self {
            transport: settings.transport.clone(),
            executable: settings.executable.clone(),
            jump_host: settings.jump_host.clone(),
            keeps_terminal: settings.keeps_terminal,
            environment_generation: churten_source::environment::generation(),
        }
    }

    pub fn address(&self) -> Address {
        Address {
            connection: self.transport.name().into(),
            host: self.transport.address().map(str::to_owned),
            port: if let Transport::Ssh(ssh) = &self.transport { ssh.port } else { None },
            jump_host: self.jump_host.as_ref().map(|jump_host| jump_host.route.address().into()),
        }
    }

    pub fn has_address(&self, address: &Address) -> bool {
        self.transport.address() == address.host.as_deref() && self.address() == *address
    }

    /// What the user knows the host by.
    pub fn host(&self) -> &str {
        self.transport.address().unwrap_or("localhost")
    }

    /// For how long a login may give no sign of life.
    pub fn login_timeout(&self) -> Duration {
        let timeout = match &self.transport {
            Transport::Ssh(ssh) => ssh.timeout,
            Transport::Container(container) => container.timeout,
            Transport::Local { .. } | Transport::Plugin(_) => 0,
        };
        silence_limit().map_or(Duration::MAX, |limit| limit.max(Duration::from_secs(u64::from(timeout) + 2)))
    }

    /// For how long Ansible keeps a login that is not used. Mitogen keeps it for the run.
    pub fn login_lifetime(&self) -> Duration {
        match &self.transport {
            _ if self.jump_host.is_some() => Duration::MAX,
            Transport::Ssh(ssh) => ssh.login_lifetime(),
            Transport::Container(_) => Duration::ZERO,
            Transport::Local { .. } | Transport::Plugin(_) => Duration::MAX,
        }
    }

    /// How an agent comes in by this route, unless nothing is read on the way.
    pub fn entrance(&self) -> Option<Entrance> {
        // A shell with flags may be a login shell, and another program may be anything.
        let has_plain_shell = matches!(self.executable.rsplit('/').next(), Some("" | "sh" | "bash" | "dash" | "ash"))
            && !self.executable.contains(' ');
        match &self.transport {
            Transport::Local { .. } | Transport::Plugin(_) => None,
            _ if !has_plain_shell => Some(Entrance::Login),
            Transport::Container(_) => Some(Entrance::Container),
            Transport::Ssh(_) if self.login_lifetime().is_zero() => Some(Entrance::Login),
            Transport::Ssh(_) => Some(Entrance::Session),
        }
    }

    /// Makes the next session log in afresh.
    pub fn stop_control_master(&self) -> Result<()> {
        match &self.transport {
            Transport::Ssh(ssh) if self.jump_host.is_none() => ssh.stop_control_master(),
            _ => Ok(()),
        }
    }

    /// The terminal of a process that runs on this machine for a local task.
    pub fn local_terminal(&self) -> Terminal {
        if self.keeps_terminal { Terminal::Background } else { Terminal::None }
    }

    /// A program to run on this machine as a local task would.
    pub fn local_command(&self, program: &str) -> Command {
        let mut command = churten_source::environment::command(bytes::to_path(program));
        if let Transport::Local { directory: Some(directory) } = &self.transport
            && directory.is_dir()
        {
            command.current_dir(directory).env("PWD", directory);
        }
        command
    }

    /// Has the host's login shell run `line`, on a terminal there if `on_terminal` and the transport has one.
    pub fn spawn(&self, line: &str, on_terminal: bool, waiter: &mut Waiter) -> Result<Peer> {
        if let Some(address) = self.transport.address().filter(|address| address.starts_with('-')) {
            return Err(Error::Unreachable(format!("`{address}` is not the name of a host.")));
        }
        if let Some(jump_host) = &self.jump_host {
            let line = jump_host.command_line(self.argv(line, on_terminal, None)?);
            return jump_host.route.spawn(&line, on_terminal, waiter);
        }
        let (mut command, terminal) = match &self.transport {
            Transport::Local { .. } => {
                let mut command = self.local_command("/bin/sh");
                command.arg("-c").arg(bytes::to_path(line));
                (command, self.local_terminal())
            }
            Transport::Ssh(ssh) => {
                waiter.key =
                    ssh.private_key.as_deref().filter(|key| !key.is_empty()).map(KeyInMemory::new).transpose()?;
                let mut command = command_of(&self.argv(line, on_terminal, waiter.key.as_ref())?);
                waiter.askpass =
                    Askpass::attach(&mut command, ssh, waiter.user.clone(), waiter.has_sent_password.clone())?;
                // A ProxyCommand may want the terminal; an old `ssh` that has it ignores askpass.
                let keeps_ours = ssh.password_to_send().is_none();
                let ours = if keeps_ours { Terminal::Inherited } else { Terminal::None };
                (command, if on_terminal { Terminal::Keyboard { keeps_ours } } else { ours })
            }
            Transport::Container(_) | Transport::Plugin(_) => {
                (command_of(&self.argv(line, on_terminal, None)?), Terminal::None)
            }
        };
        let program = command.get_program().to_owned();
        waiter.watch.note(|| {
            let words = [program.as_os_str()].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy);
            format!("EXEC {}", shlex::join(words))
        });
        if waiter.is_to_the_end {
            churten_os::end_with_parent(&mut command);
        }
        Peer::spawn(command, terminal).map_err(|error| {
            Error::Failed(format!("Unable to execute `{}` on the controller: {error}", program.display()))
        })
    }

    /// The program that reaches the host, and its arguments.
    fn argv(&self, line: &str, on_terminal: bool, key: Option<&KeyInMemory>) -> Result<Vec<String>> {
        match &self.transport {
            Transport::Local { .. } => Ok(["/bin/sh", "-c", line].map(String::from).into()),
            Transport::Ssh(ssh) => {
                let mut argv = if self.jump_host.is_some() { ssh.argv_on_jump_host()? } else { ssh.argv(key)? };
                let terminal_flags = if on_terminal { &["-tt", "-e", "none"][..] } else { &["-T"] };
                argv.extend(terminal_flags.iter().chain(&[ssh.host.as_str(), line]).map(|word| (*word).into()));
                Ok(argv)
            }
            Transport::Container(container) => {
                let mut argv = container.exec()?;
                argv.extend(words("ansible_shell_executable", &self.executable)?);
                argv.extend(["-c".into(), line.into()]);
                Ok(argv)
            }
            Transport::Plugin(name) => Err(Error::NoAgent(format!("the connection `{name}` is a plugin"))),
        }
    }

    /// The error, if a process that exited with `code` never reached the host or lost it.
    pub fn failure(&self, code: Option<i32>, complaint: &str) -> Option<Error> {
        match &self.transport {
            Transport::Ssh(ssh) if code.is_none_or(|code| code == ssh::FAILURE) => Some(ssh.failure(complaint)),
            _ => None,
        }
    }

    pub fn retries(&self) -> u32 {
        if let Transport::Ssh(ssh) = &self.transport { ssh.retries } else { 0 }
    }

    /// Tries again, as often as the settings allow, while the host cannot be reached. `attempt` must be safe to repeat.
    /// A password is sent only once, so that a wrong one does not lock the account.
    pub fn retrying<T>(&self, waiter: &Waiter, mut attempt: impl FnMut(Waiter) -> Result<T>) -> Result<T> {
        for round in 0..self.retries() {
            match attempt(waiter.another()) {
                Err(Error::Unreachable(_)) if !waiter.has_sent_password.load(Ordering::Relaxed) => {
                    waiter.watch.sleep(Duration::from_secs((2u64.saturating_pow(round) - 1).min(30)))?;
                }
                outcome => return outcome,
            }
        }
        attempt(waiter.another())
    }
}

/// The arguments in a setting.
pub(crate) fn words(setting: &str, text: &str) -> Result<Vec<String>> {
    shlex::split(text).map_err(|error| Error::Failed(format!("Cannot split {setting} into arguments: {error}")))
}

pub(crate) fn command_of(argv: &[String]) -> Command {
    let mut words = argv.iter().map(|word| bytes::to_path(word));
    let mut command = churten_source::environment::command(words.next().unwrap_or_default());
    command.args(words);
    command
}
