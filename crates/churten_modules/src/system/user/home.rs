//! Home directories that `useradd` does not make: one whose parent is missing, or one that has gone since.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::User;
use crate::{Change, Context, Failure, OrFail, accounts, probe};

/// Homes that stand for having none.
const PLACEHOLDERS: [&str; 3] = ["/nonexistent", "/dev/null", "/var/empty"];

impl User {
    /// Makes a new account's home ahead of `useradd` if its parent is missing, and says whether it did.
    pub(super) fn prepare_home(&self, context: &Context) -> Result<bool, Failure> {
        let lacks_parent = |home: &&Path| self.create_home && home.parent().is_some_and(|parent| !parent.is_dir());
        let Some(home) = self.home.as_deref().filter(lacks_parent) else { return Ok(false) };
        let Some(change) = context.change()? else { return Ok(false) };
        self.make_home(change, home)?;
        Ok(true)
    }

    /// Makes the home if it is missing, and gives a home that we made to its user.
    pub(super) fn settle_home(
        &self,
        context: &Context,
        account: &accounts::User,
        prepared: bool,
    ) -> Result<(), Failure> {
        let home = self.home.as_ref().unwrap_or(&account.home);
        let is_placeholder = PLACEHOLDERS.iter().any(|name| home == Path::new(name));
        let is_missing = self.create_home && !is_placeholder && !context.at(home).exists();
        if !is_missing && !prepared {
            return Ok(());
        }
        let Some(change) = context.change()? else {
            self.foresee_home(context, account, home);
            return Ok(());
        };
        if is_missing {
            self.make_home(change, home)?;
        }
        hand_over(change, home, account).or_fail(|| format!("Cannot change the owner of {}", home.display()))
    }

    pub(super) fn skeleton(&self) -> &Path {
        Path::new(self.skeleton.as_deref().unwrap_or("/etc/skel"))
    }

    fn make_home(&self, change: Change, home: &Path) -> Result<(), Failure> {
        let skeleton = self.skeleton();
        let filled = if skeleton.is_dir() { copy_tree(change, skeleton, home) } else { change.create_dir_all(home) };
        let made = filled.and_then(|()| change.set_mode(home, home_mode()));
        made.or_fail(|| format!("Cannot make the home directory {}", home.display()))
    }
}

/// As `login.defs(5)` says: `HOME_MODE`, or else what `UMASK` leaves.
pub(super) fn home_mode() -> u32 {
    let definitions = probe::text("/etc/login.defs");
    let octal = |key| {
        let mut settings = definitions.lines().rev().filter_map(|line| line.split_once(char::is_whitespace));
        u32::from_str_radix(settings.find(|(name, _)| *name == key)?.1.trim(), 8).ok()
    };
    octal("HOME_MODE").unwrap_or_else(|| 0o777 & !octal("UMASK").unwrap_or(0o022))
}

#[expect(clippy::disallowed_methods, reason = "it holds a `Change`")]
fn copy_tree(change: Change, from: &Path, to: &Path) -> io::Result<()> {
    change.create_dir_all(to)?;
    for entry in from.read_dir()? {
        let entry = entry?;
        let (source, target) = (entry.path(), to.join(entry.file_name()));
        match entry.file_type()? {
            kind if kind.is_symlink() => change.symlink(&source.read_link()?, &target)?,
            kind if kind.is_dir() => copy_tree(change, &source, &target)?,
            kind if kind.is_file() => drop(std::fs::copy(source, target)?),
            _ => {}
        }
    }
    change.set_mode(to, from.metadata()?.mode() & 0o7777)
}

/// Children go first, so the user cannot swap one for a link while it is being walked.
fn hand_over(change: Change, path: &Path, account: &accounts::User) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() {
        path.read_dir()?.try_for_each(|entry| hand_over(change, &entry?.path(), account))?;
    }
    change.set_owner(path, Some(account.uid), Some(account.gid))
}
