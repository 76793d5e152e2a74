//! Lets one task at a time read, edit and replace a file.
//!
//! Hosts that delegate to one machine, or are aliases of it, edit the same file at once, through different agents and
//! perhaps as different users. Without a lock, each would write back what it had read and drop the others' lines.
//!
//! The file itself cannot be locked: it is replaced by a rename, and may not exist yet. A lock file would be left behind
//! and belong to one user, and `flock` on the directory would wait for a `flock DIRECTORY ansible-playbook` around the
//! run. So the lock is a name in the kernel's abstract namespace of Unix sockets, made from the file's real path. Any user
//! can bind it, only one at a time, and it is free again when its holder ends in whatever way.

use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::time::{Duration, Instant};

use churten_protocol::Mode;
use churten_pystd::path::realpath;

use super::Algorithm;
use crate::{Context, Failure};

const FIRST_PAUSE: Duration = Duration::from_micros(200);
const MAX_PAUSE: Duration = Duration::from_millis(20);

/// Since anyone can bind the name, only root and this user are waited for longer than this.
const STRANGER_TIMEOUT: Duration = Duration::from_secs(60);
const HOLDER_CHECK_INTERVAL: Duration = Duration::from_secs(10);

/// The lock lasts until this is dropped.
#[must_use]
pub struct EditLock {
    _socket: Option<UnixListener>,
}

impl EditLock {
    /// Waits for the file's turn. Take it before reading the file. A call that cannot write takes no turn.
    pub fn acquire(context: &Context, path: &Path) -> Result<Self, Failure> {
        let unlocked = EditLock { _socket: None };
        if context.request().mode != Mode::Apply || context.request().is_early {
            return Ok(unlocked);
        }
        let name = format!("churten-edit-{}", Algorithm::Sha1.of_bytes(realpath(path).as_os_str().as_bytes()));
        let mut pause = FIRST_PAUSE;
        let mut last_checked = Instant::now();
        let mut last_trusted = Instant::now();
        while last_trusted.elapsed() < STRANGER_TIMEOUT {
            match churten_os::claim_name(&name) {
                Ok(socket) => return Ok(EditLock { _socket: Some(socket) }),
                Err(error) if error.kind() == ErrorKind::AddrInUse => {}
                // A policy that forbids sockets must not forbid editing.
                Err(_) => return Ok(unlocked),
            }
            context.sleep(pause)?;
            pause = (pause * 2).min(MAX_PAUSE);
            if last_checked.elapsed() > HOLDER_CHECK_INTERVAL {
                last_checked = Instant::now();
                if is_held_by_root_or_us(&name) {
                    last_trusted = last_checked;
                }
            }
        }
        context.warn(format!(
            "Another user has held the lock on {} for a minute. It is edited without the lock.",
            path.display()
        ));
        Ok(unlocked)
    }
}

fn is_held_by_root_or_us(name: &str) -> bool {
    churten_os::holder_of(name).is_ok_and(|holder| holder.is_root() || holder == rustix::process::geteuid())
}
