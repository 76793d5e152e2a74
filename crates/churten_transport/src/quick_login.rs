//! Sparing a login the two pauses that TCP puts into it.
//!
//! Twice, one end of SSH writes two small packets in a row. Nagle's algorithm holds the second until the first is
//! acknowledged, and the other end holds that acknowledgement for 40 ms. `ssh` turns Nagle's algorithm off only after
//! the login, and has no option to do so sooner, so we set the options on our child's socket. Where the kernel does
//! not lend it to us, the login is as slow as any other.

use std::os::fd::{OwnedFd, RawFd};
use std::process::Child;
use std::time::{Duration, Instant};

use churten_protocol::startup::TICK;
use rustix::io::Errno;
use rustix::net::sockopt::{set_tcp_nodelay, set_tcp_quickack};
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};
use rustix::thread::{SecureComputingMode, secure_computing_mode};

/// `ssh` closes all but its standard streams at the start, and its connection is among the first that it opens.
const DESCRIPTORS: [RawFd; 3] = [3, 4, 5];

const SHORTEST_PAUSE: Duration = Duration::from_millis(3);

/// Pauses grow with the time spent, so that many slow logins at once cost little.
const PAUSES_IN_TIME_SPENT: u32 = 50;

pub(crate) struct QuickLogin {
    ssh: OwnedFd,
    started: Instant,
}

impl QuickLogin {
    pub fn of(ssh: &Child) -> Option<Self> {
        // A filter of system calls, such as systemd's, may kill a process for asking.
        secure_computing_mode().ok().filter(|mode| *mode == SecureComputingMode::Disabled)?;
        Some(Self { ssh: pidfd_open(Pid::from_child(ssh), PidfdFlags::empty()).ok()?, started: Instant::now() })
    }

    /// Sends what is being held back. The kernel soon goes back to delaying acknowledgements, so this says when to
    /// nudge again, unless that is of no use.
    pub fn nudge(&self) -> Option<Duration> {
        for descriptor in DESCRIPTORS {
            match pidfd_getfd(&self.ssh, descriptor, PidfdGetfdFlags::empty()) {
                Ok(socket) => _ = set_tcp_nodelay(&socket, true).and_then(|()| set_tcp_quickack(&socket, true)),
                Err(Errno::BADF) => {}
                Err(_) => return None,
            }
        }
        Some((self.started.elapsed() / PAUSES_IN_TIME_SPENT).max(SHORTEST_PAUSE)).filter(|pause| *pause < TICK)
    }
}
