//! What an agent got from the host when it started.
//!
//! Ansible runs `ssh` and `sudo` for every task, so each sees the groups, limits and environment that earlier tasks set
//! up. An agent that lives on must be replaced when those change.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use churten_modules::files::Stamp;
use churten_protocol::Entrance;

use crate::lock;

const ACCOUNTS: [&str; 2] = ["/etc/passwd", "/etc/group"];

const POLICY_FILES: [&str; 9] = [
    "/etc/sudoers",
    "/etc/sudo.conf",
    "/etc/environment",
    "/etc/default/locale",
    "/etc/locale.conf",
    "/etc/login.defs",
    "/etc/nsswitch.conf",
    "/etc/security/limits.conf",
    "/etc/security/pam_env.conf",
];

/// Those of SSH and the become methods, and what distributions have them include.
#[rustfmt::skip]
const PAM_SERVICES: [&str; 9] = [
    "sshd", "sudo", "su", "common-account", "common-session", "common-session-noninteractive", "system-auth",
    "password-auth", "postlogin",
];

const POLICY_FOLDERS: [&str; 2] = ["/etc/sudoers.d", "/etc/security/limits.d"];

/// What `sshd`, bash and zsh read before they run a session's command. Relative paths are in the home.
const SESSION_FILES: [&str; 7] =
    [".ssh/environment", ".bashrc", "/etc/bash.bashrc", "/etc/bashrc", ".zshenv", "/etc/zshenv", "/etc/zsh/zshenv"];

/// Files of settings, as far as this user can see them.
pub struct Policy(Vec<(PathBuf, Stamp)>);

impl Policy {
    /// Those of PAM and the become methods.
    pub fn of_logins() -> Self {
        let services = PAM_SERVICES.map(|name| Path::new("/etc/pam.d").join(name));
        // A file that is added to one of the folders changes that folder's stamp.
        let inside = POLICY_FOLDERS.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        Self::of(POLICY_FILES.iter().chain(&POLICY_FOLDERS).map(PathBuf::from).chain(services).chain(inside))
    }

    fn of_sessions() -> Self {
        let home = PathBuf::from(std::env::var_os("HOME").unwrap_or_default());
        Self::of(SESSION_FILES.iter().map(|file| home.join(file)))
    }

    fn of(paths: impl Iterator<Item = PathBuf>) -> Self {
        Self(paths.map(|path| (path.clone(), Stamp::of(path))).collect())
    }

    pub fn has_changed(&self) -> bool {
        self.0.iter().any(|(path, earlier)| Stamp::of(path) != *earlier)
    }
}

pub struct Account {
    user: String,
    files: [Stamp; 2],
    /// Of the account files only these lines matter, so adding other users restarts nothing.
    entries: Vec<String>,
}

impl Account {
    pub fn of(user: &str) -> Self {
        let user = if user.is_empty() { "root" } else { user };
        Self { user: user.into(), files: ACCOUNTS.map(Stamp::of), entries: entries(user) }
    }

    pub fn has_changed(&mut self) -> bool {
        let files = ACCOUNTS.map(Stamp::of);
        let has_changed = self.files != files && entries(&self.user) != self.entries;
        if !has_changed {
            self.files = files;
        }
        has_changed
    }
}

/// What an agent knows of its own start.
pub enum Start {
    Login {
        session: Policy,
        login: Policy,
        account: Mutex<Account>,
    },
    /// A become user's agent may see more than the login user's, to whom `/etc/sudoers.d` is often closed.
    Under(Policy),
    /// A profile is a program, so any task may have changed what it does.
    InLoginShell,
}

impl Start {
    pub fn through(entrance: Entrance) -> Self {
        match entrance {
            Entrance::Login => Self::Login {
                session: Policy::of_sessions(),
                login: Policy::of_logins(),
                account: Account::of(&std::env::var("USER").unwrap_or_default()).into(),
            },
            Entrance::Session => Self::Under(Policy::of_sessions()),
            Entrance::Become => Self::Under(Policy::of_logins()),
            Entrance::BecomeWithLoginShell => Self::InLoginShell,
        }
    }

    pub fn is_outdated(&self) -> bool {
        match self {
            Self::Login { session, login, account } => {
                session.has_changed() || login.has_changed() || lock(account).has_changed()
            }
            Self::Under(policy) => policy.has_changed(),
            Self::InLoginShell => true,
        }
    }
}

/// The user's own lines and the ids of its groups; for a user given as a number, everything.
fn entries(user: &str) -> Vec<String> {
    let text = ACCOUNTS.map(|path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned());
    let is_concerned = |names: &str| user.starts_with('#') || names.split(',').any(|name| name == user);
    let accounts = text[0].lines().filter(|line| line.split(':').next().is_some_and(is_concerned));
    let groups = text[1].lines().filter_map(|line| line.rsplit_once(':')).filter(|(_, members)| is_concerned(members));
    accounts.chain(groups.map(|(group, _)| group)).map(str::to_owned).collect()
}
