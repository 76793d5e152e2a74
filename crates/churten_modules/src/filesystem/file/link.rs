//! Symbolic and hard links.

use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use churten_pystd::path::realpath;

use super::settings::{Report, Settings};
use super::{File, State};
use crate::files::folder_of;
use crate::{Context, Failure, Outcome};

/// The kernel follows no longer chain.
const MAX_LINKS: usize = 40;

impl File {
    pub(super) fn symbolic_link(
        &self,
        context: &Context,
        settings: &Settings<'_>,
        current: State,
    ) -> Result<Outcome, Failure> {
        let old_target = self.path.read_link().ok();
        let target = self.src.clone().or_else(|| old_target.clone().filter(|_| self.follow && self.path.exists()));
        self.check_symbolic_link(target.as_deref(), current)?;

        let mut report = Report::new(&self.path).between(current, State::Link);
        match (&target, old_target) {
            // Upstream's `file` target matches on "src is required".
            (None, None) => return Err(Failure::new("src is required, to say what the link points to")),
            (None, Some(_)) => {}
            (Some(target), Some(old)) if target.as_os_str() == old.as_os_str() => {}
            (Some(target), _) if current != State::Absent && leads_to(target, &self.path) => {
                let path = self.path.display();
                let message =
                    format!("Cannot replace {path} with a link that leads back to it. Are src and dest swapped?");
                return Err(self.failure(message).with("src", target));
            }
            (Some(target), old) => {
                report.retarget(old, target);
                self.put_link(context, current, |path| symlink(target, path))?;
            }
        }
        if self.follow && !self.path.exists() && !context.check_mode() {
            context.warn("the link's target does not exist, so its owner and mode cannot be set: use `follow: false`");
        } else if self.path.exists() || !context.check_mode() {
            settings.ensure(context, &self.subject(), &mut report)?;
        }
        Ok(report.into_outcome(context).with("dest", &self.path).with("src", target))
    }

    fn check_symbolic_link(&self, target: Option<&Path>, current: State) -> Result<(), Failure> {
        let path = self.path.display();
        let base = if current == State::Directory { &self.path } else { self.path.parent().unwrap_or(Path::new("/")) };
        if let Some(target) = target.filter(|target| !self.force && !base.join(target).exists()) {
            let advice = "`src` does not exist: set `force: true` to make the link anyway";
            return Err(self.failure(format!("{advice}: {}", base.join(target).display())).with("src", target));
        }
        match current {
            State::Directory | State::File | State::Hard if !self.force => {
                Err(self.failure(format!("{path} is a {current}: set `force: true` to replace it with a link")))
            }
            State::Directory if self.path.read_dir().is_ok_and(|mut entries| entries.next().is_some()) => Err(self
                .failure(format!(
                    "{path} is a directory with files in it, which a link never replaces: remove it first"
                ))),
            _ => Ok(()),
        }
    }

    pub(super) fn hard_link(
        &self,
        context: &Context,
        settings: &Settings<'_>,
        current: State,
    ) -> Result<Outcome, Failure> {
        let mut report = Report::new(&self.path).between(current, State::Hard);
        match &self.src {
            // Upstream's `file` target matches on these words.
            None if current != State::Hard => return Err(Failure::new("src is required for creating new hardlinks")),
            Some(source) if self.needs_hard_link(source, current)? => {
                report.retarget(self.path.read_link().ok(), source);
                let source = if self.follow { realpath(source) } else { source.clone() };
                self.put_link(context, current, |path| fs::hard_link(&source, path))?;
            }
            _ => {}
        }
        if self.path.exists() || !context.check_mode() {
            settings.ensure(context, &self.subject(), &mut report)?;
        }
        Ok(report.into_outcome(context).with("dest", &self.path).with("src", self.src.as_ref()))
    }

    fn needs_hard_link(&self, source: &Path, current: State) -> Result<bool, Failure> {
        let refuse = |message: &str| Err(Failure::new(message).with("dest", &self.path).with("src", source));
        let identity = |path: &Path| path.metadata().ok().map(|status| (status.dev(), status.ino()));
        match current {
            _ if !source.exists() => refuse("src does not exist"),
            State::Link => Ok(self.path.read_link().ok().as_deref() != Some(source)),
            State::File | State::Hard | State::Directory if identity(source) == identity(&self.path) => Ok(false),
            State::Hard if !self.force => {
                refuse("`path` is already a hard link to another file: set `force: true` to replace it")
            }
            State::Directory if !self.force => refuse("`path` is a directory, where a hard link cannot go"),
            State::File if !self.force => refuse("Cannot link, file exists at destination"),
            _ => Ok(true),
        }
    }

    /// Has `make` create the link. What is in its place is replaced in one step.
    fn put_link(
        &self,
        context: &Context,
        current: State,
        make: impl Fn(&Path) -> io::Result<()>,
    ) -> Result<(), Failure> {
        if context.check_mode() {
            return Ok(());
        }
        if current == State::Absent {
            return make(&self.path).map_err(|error| self.failure(format!("Error while linking: {error}")));
        }
        let replace = || {
            let draft = tempfile::Builder::new().prefix(".churten-").make_in(folder_of(&self.path), &make)?;
            if current == State::Directory {
                fs::remove_dir(&self.path)?;
            }
            draft.persist(&self.path).map_err(io::Error::from)
        };
        replace().map_err(|error| self.failure(format!("Error while replacing: {error}")))
    }
}

/// Whether a link to `target`, put in the place of `path`, would lead back there or into it.
pub fn leads_to(target: &Path, path: &Path) -> bool {
    let entry = |path: &Path| match path.file_name() {
        Some(name) => realpath(folder_of(path)).join(name),
        None => realpath(path),
    };
    let place = entry(path);
    let mut next = entry(&folder_of(&place).join(target));
    for _ in 0..MAX_LINKS {
        if next.starts_with(&place) {
            return true;
        }
        let Ok(further) = next.read_link() else { break };
        next = entry(&folder_of(&next).join(further));
    }
    false
}

impl Report {
    fn retarget(&mut self, old: Option<PathBuf>, new: &Path) {
        self.changed = true;
        if let Some(old) = old {
            self.before.insert("src", old);
            self.after.insert("src", new);
        }
    }
}
