//! Home folders that `useradd` does not make: one whose parent is missing, or one that has gone since.

use std::os::unix::fs::{PermissionsExt, lchown, symlink};
use std::path::Path;
use std::{fs, io};

use super::User;
use crate::{Context, Failure, OrFail, accounts, probe};

/// Homes that stand for having none.
const PLACEHOLDERS: [&str; 3] = ["/nonexistent", "/dev/null", "/var/empty"];

impl User {
    /// Makes a new account's home ahead of `useradd` if its parent is missing, and says whether it did.
    pub(super) fn prepare_home(&self) -> Result<bool, Failure> {
        let lacks_parent = |home: &&Path| self.create_home && home.parent().is_some_and(|parent| !parent.is_dir());
        self.home
            .as_deref()
            .filter(lacks_parent)
            .map(|home| self.make_home(home))
            .transpose()
            .map(|made| made.is_some())
    }

    /// Makes the home if it is missing, gives a home that we made to its user, and says whether it was missing.
    pub(super) fn settle_home(
        &self,
        context: &Context,
        account: &accounts::User,
        prepared: bool,
    ) -> Result<bool, Failure> {
        let home = self.home.as_ref().unwrap_or(&account.home);
        let is_missing = self.create_home && !home.exists() && !PLACEHOLDERS.iter().any(|name| home == Path::new(name));
        if (is_missing || prepared) && !context.check_mode() {
            if is_missing {
                self.make_home(home)?;
            }
            hand_over(home, account).or_fail(|| format!("Cannot change the owner of {}", home.display()))?;
        }
        Ok(is_missing)
    }

    fn make_home(&self, home: &Path) -> Result<(), Failure> {
        let skeleton = Path::new(self.skeleton.as_deref().unwrap_or("/etc/skel"));
        let filled = if skeleton.is_dir() { copy_tree(skeleton, home) } else { fs::create_dir_all(home) };
        let made = filled.and_then(|()| fs::set_permissions(home, fs::Permissions::from_mode(home_mode())));
        made.or_fail(|| format!("Cannot make the home folder {}", home.display()))
    }
}

/// As `login.defs(5)` says: `HOME_MODE`, or else what `UMASK` leaves.
fn home_mode() -> u32 {
    let definitions = probe::text("/etc/login.defs");
    let octal = |key| {
        let mut settings = definitions.lines().rev().filter_map(|line| line.split_once(char::is_whitespace));
        u32::from_str_radix(settings.find(|(name, _)| *name == key)?.1.trim(), 8).ok()
    };
    octal("HOME_MODE").unwrap_or_else(|| 0o777 & !octal("UMASK").unwrap_or(0o022))
}

fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in from.read_dir()? {
        let entry = entry?;
        let (source, target) = (entry.path(), to.join(entry.file_name()));
        match entry.file_type()? {
            kind if kind.is_symlink() => symlink(source.read_link()?, target)?,
            kind if kind.is_dir() => copy_tree(&source, &target)?,
            kind if kind.is_file() => drop(fs::copy(source, target)?),
            _ => {}
        }
    }
    fs::set_permissions(to, from.metadata()?.permissions())
}

/// Children go first, so the user cannot swap one for a link while it is being walked.
fn hand_over(path: &Path, account: &accounts::User) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() {
        path.read_dir()?.try_for_each(|entry| hand_over(&entry?.path(), account))?;
    }
    lchown(path, Some(account.uid), Some(account.gid))
}
