//! Whether an agent is still what a new one would be.
//!
//! Ansible runs `ssh` and `sudo` for every task, so each task meets the lock-outs, groups, limits and variables that
//! the tasks before it set up. An agent that lives on must be replaced whenever a new one might start out differently,
//! or not at all. So when it starts, it works out what was read on the way to it, by following the settings of sudo,
//! PAM and the shell to the files that they name. There are three answers:
//!
//! - All of it is known. The agent lasts until the content of one of those files changes.
//! - Something is not, such as a PAM module or a program that a start-up file runs. The agent lasts until any task may
//!   have changed anything.
//! - It depends on the time, or on settings that this user cannot read. The agent then has a maximum age as well.

mod accounts;
mod inputs;
mod pam;
mod shell;
mod sudo;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use churten_protocol::{BecomeMethod, Destination, Entrance, Output, Put, Request};
use churten_value::bytes::to_path;
use churten_value::{Map, json};

use self::inputs::Inputs;
use crate::{lock, process};

#[derive(Default)]
pub struct Freshness {
    /// None for an agent that the controller started directly.
    inputs: Mutex<Option<Inputs>>,
    /// How many times the host may have been changed since the agent started.
    changes: AtomicU64,
    is_login: AtomicBool,
}

impl Freshness {
    pub fn watch(&self, entrance: Entrance) {
        self.is_login.store(matches!(entrance, Entrance::Login), Ordering::SeqCst);
        *lock(&self.inputs) = Some(inputs_of(entrance));
    }

    pub fn note_change(&self) {
        self.changes.fetch_add(1, Ordering::SeqCst);
    }

    pub fn changes(&self) -> u64 {
        self.changes.load(Ordering::SeqCst)
    }

    pub fn is_login(&self) -> bool {
        self.is_login.load(Ordering::SeqCst)
    }

    pub fn is_for_one_task(&self) -> bool {
        lock(&self.inputs).as_ref().is_some_and(|inputs| inputs.max_age().is_zero())
    }

    pub fn is_outdated(&self) -> bool {
        let Some(inputs) = &mut *lock(&self.inputs) else { return false };
        (inputs.has_unknown && self.changes() > 0) || inputs.have_changed()
    }
}

fn inputs_of(entrance: Entrance) -> Inputs {
    let mut inputs = Inputs::new();
    let own_uid = rustix::process::getuid().as_raw();
    match entrance {
        Entrance::Session => watch_session(&mut inputs),
        // Beside files, a login depends on what sshd has loaded, on the firewall and on much else.
        Entrance::Login => {
            inputs.has_unknown = true;
            accounts::watch(&mut inputs, vec![own_uid]);
            watch_session(&mut inputs);
        }
        Entrance::Container => accounts::watch(&mut inputs, vec![own_uid]),
        Entrance::Become { method: None, .. } => inputs.limit_age(Duration::ZERO),
        Entrance::Become { method: Some(method), program_paths, shell, login_uid, is_under_login } => {
            inputs.has_unknown = is_under_login;
            accounts::watch(&mut inputs, vec![own_uid, login_uid]);
            watch_become(&mut inputs, method, &program_paths);
            shell::watch_for_script(&mut inputs, &shell);
        }
    }
    inputs
}

/// What sshd reads for each session of a login that it has accepted.
fn watch_session(inputs: &mut Inputs) {
    inputs.watch(home().join(".ssh/environment"));
    inputs.watch("/etc/nologin");
    for script in [home().join(".ssh/rc"), "/etc/ssh/sshrc".into()] {
        shell::watch_start_up_file(inputs, &script);
    }
    // sshd sets this when it runs a forced command in place of ours.
    if std::env::var_os("SSH_ORIGINAL_COMMAND").is_some() {
        inputs.has_unknown = true;
    }
    shell::watch_for_session(inputs);
    shell::watch_for_script(inputs, "/bin/sh");
}

fn watch_become(inputs: &mut Inputs, method: BecomeMethod, program_paths: &[String]) {
    for path in program_paths {
        inputs.watch_program(to_path(path));
    }
    let program = to_path(program_paths.last().map_or("", String::as_str));
    if !process::is_compiled(&program) {
        inputs.limit_age(Duration::ZERO);
    }
    inputs.watch_mount_of(program);
    for path in ["/etc/environment", "/etc/login.defs", "/etc/ld.so.preload"] {
        inputs.watch(path);
    }
    match method {
        BecomeMethod::Sudo => {
            sudo::watch(inputs);
            pam::watch(inputs, "sudo");
        }
        BecomeMethod::Su => {
            inputs.watch("/etc/shells");
            inputs.watch("/etc/default/su");
            pam::watch(inputs, "su");
            shell::watch_for_session(inputs);
        }
    }
}

fn home() -> PathBuf {
    std::env::var_os("HOME").map_or_else(|| "/".into(), PathBuf::from)
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Whether a request counts as a change whatever its reply is.
pub fn is_change(request: &Request) -> bool {
    matches!(request, Request::Exec(_) | Request::Put(Put { destination: Destination::Path(_), .. }))
}

/// A module that has failed may have done part of its work.
pub fn may_be_change(result: &Map) -> bool {
    result.is_true("changed") || result.is_true("failed")
}

/// The same, for what a Python module has printed.
pub fn may_tell_of_change(output: &Output) -> bool {
    let result = json::parse(String::from_utf8_lossy(&output.stdout).trim()).ok();
    result.as_ref().and_then(|result| result.as_map()).is_none_or(may_be_change)
}
