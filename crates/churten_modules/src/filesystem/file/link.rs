//! Symbolic and hard links.

use std::io;
use std::path::{Path, PathBuf};

use super::settings::{Report, Settings};
use super::{File, State};
use crate::files::{MAX_LINKS, directory_of};
use crate::{Context, Failure, Success};

impl File {
    pub(super) fn symbolic_link(
        &self,
        context: &Context,
        settings: &Settings<'_>,
        current: State,
    ) -> Result<Success, Failure> {
        let old_target = context.at(&self.path).read_link().ok();
        let target =
            self.src.clone().or_else(|| old_target.clone().filter(|_| self.follow && context.at(&self.path).exists()));
        self.check_symbolic_link(context, target.as_deref(), current)?;

        let mut report = Report::new(&self.path).between(current, State::Link);
        match (&target, old_target) {
            // Upstream's `file` target matches on "src is required".
            (None, None) => return Err(Failure::new("src is required, to say what the link points to")),
            (None, Some(_)) => {}
            (Some(target), Some(old)) if target.as_os_str() == old.as_os_str() => {}
            (Some(target), _) if current != State::Absent && leads_to(context, target, &self.path) => {
                let path = self.path.display();
                let message =
                    format!("Cannot replace {path} with a link that leads back to it. Are src and dest swapped?");
                return Err(self.failure(message).with("src", target));
            }
            (Some(target), old) => {
                report.retarget(old, target);
                if let Some(change) = context.change()? {
                    change.symlink(target, &self.path).map_err(|error| self.link_failure(current, &error))?;
                }
            }
        }
        let leads_somewhere = context.at(&self.path).exists();
        if leads_somewhere || !context.check_mode() {
            if self.follow && !leads_somewhere {
                context
                    .warn("the link's target does not exist, so its owner and mode cannot be set: use `follow: false`");
            } else {
                settings.ensure(context, &self.subject(context), &mut report)?;
            }
        }
        Ok(report.into_outcome(context).with("dest", &self.path).with("src", target))
    }

    fn check_symbolic_link(&self, context: &Context, target: Option<&Path>, current: State) -> Result<(), Failure> {
        let path = self.path.display();
        let base = if current == State::Directory { &self.path } else { self.path.parent().unwrap_or(Path::new("/")) };
        if let Some(target) = target.filter(|target| !self.force && !context.at(&base.join(target)).exists()) {
            let advice = "`src` does not exist: set `force: true` to make the link anyway";
            return Err(self.failure(format!("{advice}: {}", base.join(target).display())).with("src", target));
        }
        match current {
            State::Directory | State::File | State::Hard if !self.force => {
                Err(self.failure(format!("{path} is a {current}: set `force: true` to replace it with a link")))
            }
            State::Directory
                if context
                    .at(&self.path)
                    .listing()
                    .is_ok_and(|listing| listing.files.len() + listing.directories.len() > 0) =>
            {
                Err(self.failure(format!(
                    "{path} is a directory with files in it, which a link never replaces: remove it first"
                )))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn hard_link(
        &self,
        context: &Context,
        settings: &Settings<'_>,
        current: State,
    ) -> Result<Success, Failure> {
        let mut report = Report::new(&self.path).between(current, State::Hard);
        match &self.src {
            // Upstream's `file` target matches on these words.
            None if current != State::Hard => return Err(Failure::new("src is required for creating new hardlinks")),
            Some(source) if self.needs_hard_link(context, source, current)? => {
                report.retarget(context.at(&self.path).read_link().ok(), source);
                let source = if self.follow { context.at(source).realpath() } else { source.clone() };
                if let Some(change) = context.change()? {
                    change.hard_link(&source, &self.path).map_err(|error| self.link_failure(current, &error))?;
                }
            }
            _ => {}
        }
        if context.at(&self.path).exists() || !context.check_mode() {
            settings.ensure(context, &self.subject(context), &mut report)?;
        }
        Ok(report.into_outcome(context).with("dest", &self.path).with("src", self.src.as_ref()))
    }

    fn needs_hard_link(&self, context: &Context, source: &Path, current: State) -> Result<bool, Failure> {
        let refuse = |message: &str| Err(Failure::new(message).with("dest", &self.path).with("src", source));
        let identity = |path: &Path| context.at(path).metadata().ok().map(|status| (status.dev, status.ino));
        match current {
            _ if !context.at(source).exists() => refuse("src does not exist"),
            State::Link => Ok(context.at(&self.path).read_link().ok().as_deref() != Some(source)),
            State::File | State::Hard | State::Directory if identity(source) == identity(&self.path) => Ok(false),
            State::Hard if !self.force => {
                refuse("`path` is already a hard link to another file: set `force: true` to replace it")
            }
            State::Directory if !self.force => refuse("`path` is a directory, where a hard link cannot go"),
            State::File if !self.force => refuse("Cannot link, file exists at destination"),
            _ => Ok(true),
        }
    }

    fn link_failure(&self, current: State, error: &io::Error) -> Failure {
        let doing = if current == State::Absent { "linking" } else { "replacing" };
        self.failure(format!("Error while {doing}: {error}"))
    }
}

/// Whether a link to `target`, put in the place of `path`, would lead back there or into it.
pub fn leads_to(context: &Context, target: &Path, path: &Path) -> bool {
    let entry = |path: &Path| match path.file_name() {
        Some(name) => context.at(directory_of(path)).realpath().join(name),
        None => context.at(path).realpath(),
    };
    let place = entry(path);
    let mut next = entry(&directory_of(&place).join(target));
    for _ in 0..MAX_LINKS {
        if next.starts_with(&place) {
            return true;
        }
        let Ok(further) = context.at(&next).read_link() else { break };
        next = entry(&directory_of(&next).join(further));
    }
    false
}

impl Report {
    fn retarget(&mut self, old: Option<PathBuf>, new: &Path) {
        if let Some(old) = old {
            self.before.insert("src", old);
            self.after.insert("src", new);
        }
    }
}
