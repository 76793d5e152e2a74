//! Copying a directory that is already on the host.

use std::path::{Path, PathBuf};

use churten_params::RawMode;
use churten_pystd::path::basename;
use churten_value::{Value, bytes};

use super::{CopyFile, already_there, check_directory, holds, would_make_directory};
use crate::files::{Algorithm, Content, FileAttributes, Replacement, Status, descendants, directory_of};
use crate::filesystem::file::leads_to;
use crate::{Change, Context, Failure, OrFail, Success};

/// One thing to make at `to`.
struct Step {
    from: PathBuf,
    to: PathBuf,
    status: Status,
    /// It is, or is part of, a new directory, in which times are copied too.
    keeps_times: bool,
}

impl CopyFile {
    pub(super) fn copy_directory(&self, context: &Context, source: &Path) -> Result<Success, Failure> {
        let root = match basename(&bytes::from_path(source)) {
            "." => self.dest.clone(),
            name => self.dest.join(bytes::to_path(name)),
        };
        if self.names_directory() && !context.at(&self.dest).exists() {
            let Some(change) = context.change()? else {
                return Ok(would_make_directory(source, self.dest.components().as_path()).with("dest", root));
            };
            self.make_directory(change, &self.dest)?;
        }
        let shown = if context.at(&self.dest).is_dir() { root.clone() } else { self.dest.clone() };
        if context.at(&shown).exists() && !self.force {
            return Ok(already_there(source, &shown));
        }
        check_directory(context, directory_of(&self.dest))?;
        if context.at(&self.dest).exists() && !context.at(&self.dest).is_dir() {
            return Err(Failure::new(format!("Cannot copy a directory over the file {}", self.dest.display())));
        }

        let mut steps = Vec::new();
        self.plan(context, (source, &root), false, &mut vec![], &mut steps)?;
        if !steps.is_empty()
            && let Some(change) = context.change()?
        {
            apply(change, &steps)?;
        }
        self.set_tree_attributes(context, &root, &shown)?;
        Ok(Success::unchanged()
            .with("dest", shown)
            .with("src", source)
            .with("md5sum", Value::None)
            .with("checksum", Value::None))
    }

    /// `above` holds the directories that lead to `from`, which a followed link must not lead back to.
    fn plan(
        &self,
        context: &Context,
        (from, to): (&Path, &Path),
        in_new: bool,
        above: &mut Vec<PathBuf>,
        steps: &mut Vec<Step>,
    ) -> Result<(), Failure> {
        let unreadable = || format!("Cannot read {}", from.display());
        let (source, dest) = (context.at(from), context.at(to));
        let follows = above.is_empty() || (self.local_follow == Some(true) && source.exists());
        let status = if follows { source.metadata() } else { source.symlink_metadata() }.or_fail(unreadable)?;
        let is_needed = if status.is_dir() {
            !dest.is_dir()
        } else if status.is_symlink() {
            let target = source.read_link().or_fail(unreadable)?;
            let differs = dest.read_link().ok().as_ref() != Some(&target);
            if differs && dest.exists() && leads_to(context, &target, to) {
                return Err(Failure::new(format!("Cannot replace {} with a link to itself", to.display())));
            }
            differs
        } else if status.is_file() {
            !dest.exists() || !holds(context, &dest.realpath(), &source.checksum(Algorithm::Sha1)?, status.size)?
        } else {
            return Err(Failure::new(format!("cannot copy '{}': it is not a file", from.display())));
        };
        let is_directory = status.is_dir();
        if is_needed {
            steps.push(Step { from: from.to_owned(), to: to.to_owned(), status, keeps_times: in_new || is_directory });
        }
        if is_directory {
            let real = source.realpath();
            if above.contains(&real) {
                return Err(Failure::new(format!(
                    "Cannot copy {}: it links back to a directory above it",
                    from.display()
                )));
            }
            above.push(real);
            let listing = source.listing().or_fail(unreadable)?;
            for child in listing.files.iter().chain(&listing.directories) {
                let copy = to.join(child.file_name().unwrap_or_default());
                self.plan(context, (child, &copy), is_needed, above, steps)?;
            }
            above.pop();
        }
        Ok(())
    }

    /// Everything gets the owner and the group, and only the top gets the rest.
    fn set_tree_attributes(&self, context: &Context, root: &Path, top: &Path) -> Result<(), Failure> {
        if self.attributes.owner.is_some() || self.attributes.group.is_some() {
            let (ownership, all) = (self.attributes.ownership().with_ids(context), descendants(context, root));
            for path in all.directories.iter().chain(&all.files).map(PathBuf::as_path).chain([root]) {
                ownership.ensure(context, path)?;
            }
        }
        let mode = self.directory_mode.clone().or_else(|| self.attributes.mode.clone());
        self.attributes.with_mode(mode).ensure(context, top).map(drop)
    }
}

fn apply(change: Change, steps: &[Step]) -> Result<(), Failure> {
    let context = change.context();
    let failed = |step: &Step| format!("Failed to copy {} to {}", step.from.display(), step.to.display());
    for step in steps {
        let dest = context.at(&step.to);
        if step.status.is_dir() {
            change.create_dir_all(&step.to).or_fail(|| failed(step))?;
        } else if step.status.is_symlink() {
            let target = context.at(&step.from).read_link().or_fail(|| failed(step))?;
            change.symlink(&target, &step.to).or_fail(|| failed(step))?;
        } else {
            let attributes = FileAttributes::default().with_mode(Some(RawMode::Number(step.status.mode.into())));
            let target = if dest.is_file() { dest.realpath() } else { step.to.clone() };
            let replacement = Replacement::new(&target, &attributes);
            let replacement = if step.keeps_times { replacement.modelled_on(&step.from) } else { replacement };
            replacement.install(change, Content::File(&step.from))?;
        }
    }
    // Directories come last, as their mode may forbid writing and their time changes with every entry.
    for step in steps.iter().rev().filter(|step| step.status.is_dir()) {
        if !change.is_foreseen() {
            let dated =
                std::fs::File::open(&step.to).and_then(|copy| copy.set_modified(step.from.metadata()?.modified()?));
            dated.or_fail(|| failed(step))?;
        }
        change.set_mode(&step.to, step.status.mode & 0o7777).or_fail(|| failed(step))?;
    }
    Ok(())
}
