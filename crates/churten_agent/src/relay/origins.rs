//! What a become user's agent got from the host when it started.
//!
//! Ansible runs `sudo` for every task, so each sees the groups, limits and environment that earlier tasks set up. An
//! agent that lives on must be replaced when those change.

use std::fs;
use std::path::PathBuf;

use churten_modules::files::Stamp;

const ACCOUNTS: [&str; 2] = ["/etc/passwd", "/etc/group"];

const POLICY_FILES: [&str; 5] =
    ["/etc/sudoers", "/etc/environment", "/etc/default/locale", "/etc/security/limits.conf", "/etc/nsswitch.conf"];

const POLICY_FOLDERS: [&str; 2] = ["/etc/sudoers.d", "/etc/security/limits.d"];

pub struct Origins {
    user: String,
    /// A file that is added to one of the folders changes that folder's stamp.
    policy: Vec<(PathBuf, Stamp)>,
    accounts: [Stamp; 2],
    /// Of the account files only these lines matter, so adding other users restarts nothing.
    entries: Vec<String>,
}

impl Origins {
    pub fn of(user: &str) -> Self {
        let user = if user.is_empty() { "root" } else { user };
        Self { user: user.into(), policy: policy(), accounts: ACCOUNTS.map(Stamp::of), entries: entries(user) }
    }

    pub fn have_changed(&mut self) -> bool {
        let accounts = ACCOUNTS.map(Stamp::of);
        let were_edited = std::mem::replace(&mut self.accounts, accounts) != accounts;
        (were_edited && entries(&self.user) != self.entries)
            || self.policy.iter().any(|(path, earlier)| Stamp::of(path) != *earlier)
    }
}

fn policy() -> Vec<(PathBuf, Stamp)> {
    let inside = POLICY_FOLDERS.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let paths = POLICY_FILES.iter().chain(&POLICY_FOLDERS).map(PathBuf::from).chain(inside);
    paths.map(|path| (path.clone(), Stamp::of(path))).collect()
}

/// The user's own lines and the ids of its groups; for a user given as a number, everything.
fn entries(user: &str) -> Vec<String> {
    let text = ACCOUNTS.map(|path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned());
    let is_concerned = |names: &str| user.starts_with('#') || names.split(',').any(|name| name == user);
    let accounts = text[0].lines().filter(|line| line.split(':').next().is_some_and(is_concerned));
    let groups = text[1].lines().filter_map(|line| line.rsplit_once(':')).filter(|(_, members)| is_concerned(members));
    accounts.chain(groups.map(|(group, _)| group)).map(str::to_owned).collect()
}
