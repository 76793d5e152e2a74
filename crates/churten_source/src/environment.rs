//! The controller's environment, as plugins have changed it.
//!
//! In Ansible an inventory, vars or callback plugin runs in the controller's process, so what it puts in the
//! environment reaches lookups, local tasks and `ssh`. Here the changes are kept beside the real environment, which
//! cannot safely be written while other threads read it. Whatever reads a variable for a playbook, or starts a program
//! for one, goes through this module.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{PoisonError, RwLock};

static CHANGES: RwLock<Changes> = RwLock::new(Changes(BTreeMap::new()));
static GENERATION: AtomicU64 = AtomicU64::new(0);

/// Variables that have been set, or with `None` removed.
#[derive(Clone, Default)]
pub struct Changes(BTreeMap<OsString, Option<OsString>>);

impl Changes {
    pub fn set(&mut self, name: OsString, value: Option<OsString>) {
        self.0.insert(name, value);
    }

    pub fn extend(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The outer `None` means that the variable is as it was.
    pub fn get(&self, name: &str) -> Option<Option<OsString>> {
        self.0.get(OsStr::new(name)).cloned()
    }

    /// The variables that have been set.
    pub fn values(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.0.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)))
    }

    pub fn apply_to(&self, command: &mut Command) {
        for (name, value) in &self.0 {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
    }
}

pub fn change(changes: Changes) {
    CHANGES.write().unwrap_or_else(PoisonError::into_inner).extend(changes);
    GENERATION.fetch_add(1, Ordering::Relaxed);
}

/// A number that grows with each change, so that a process which is kept can be told to be out of date.
pub fn generation() -> u64 {
    GENERATION.load(Ordering::Relaxed)
}

/// See [`Changes::get`].
pub fn changed(name: &str) -> Option<Option<OsString>> {
    CHANGES.read().unwrap_or_else(PoisonError::into_inner).get(name)
}

pub fn var(name: &str) -> Option<OsString> {
    changed(name).unwrap_or_else(|| std::env::var_os(name))
}

/// Like [`Command::new`], with the changes.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    CHANGES.read().unwrap_or_else(PoisonError::into_inner).apply_to(&mut command);
    command
}
