//! A new terminal for a program to run on.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use rustix::fs::{Mode, OFlags};
use rustix::pty;

pub struct Terminal {
    /// What the program writes is read here, and what is written here it reads.
    pub near_end: File,
    pub far_end: OwnedFd,
    pub name: String,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let near_end = churten_os::open_terminal()?;
        pty::unlockpt(&near_end)?;
        let name = pty::ptsname(&near_end, Vec::new())?;
        let far_end = rustix::fs::open(&name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?;
        Ok(Self { near_end: near_end.into(), far_end, name: name.to_string_lossy().into_owned() })
    }

    /// Starts `command` as the leader of a session on this terminal, and gives the near end. Closing that hangs up.
    #[expect(unsafe_code, reason = "the standard library has no safe way to do this between fork and exec")]
    pub fn start(self, mut command: Command) -> io::Result<(Child, File)> {
        command.stdin(self.far_end.try_clone()?).stdout(self.far_end.try_clone()?).stderr(self.far_end);
        let take_terminal = || {
            rustix::process::setsid()?;
            Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
        };
        // SAFETY: the hook makes two system calls, which are safe between fork and exec.
        Ok((unsafe { command.pre_exec(take_terminal) }.spawn()?, self.near_end))
    }
}
