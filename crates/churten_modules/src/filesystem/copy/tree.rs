//! Copying a directory that is already on the host.

use std::fs::{self, Metadata};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use churten_params::RawMode;
use churten_pystd::path::{basename, realpath};
use churten_value::{Value, bytes};

use super::{CopyFile, already_there, check_folder, holds, would_make_directory};
use crate::files::{Algorithm, Content, FileAttributes, Replacement, descendants, folder_of};
use crate::filesystem::file::leads_to;
use crate::{Context, Failure, OrFail, Outcome};

/// One thing to make at `to`.
struct Step {
    from: PathBuf,
    to: PathBuf,
    status: Metadata,
    /// It is, or is part of, a new directory, in which times are copied too.
    keeps_times: bool,
}

impl CopyFile {
    pub(super) fn copy_directory(&self, context: &Context, source: &Path) -> Result<Outcome, Failure> {
        let root = match basename(&bytes::from_path(source)) {
            "." => self.dest.clone(),
            name => self.dest.join(bytes::to_path(name)),
        };
        let mut changed = self.names_directory() && !self.dest.exists();
        if changed && context.check_mode() {
            return Ok(would_make_directory(source, self.dest.components().as_path()).with("dest", root));
        } else if changed {
            self.make_directory(context, &self.dest)?;
        }
        let shown = if self.dest.is_dir() { root.clone() } else { self.dest.clone() };
        if shown.exists() && !self.force {
            return Ok(already_there(source, &shown));
        }
        check_folder(folder_of(&self.dest))?;
        if self.dest.exists() && !self.dest.is_dir() {
            return Err(Failure::new(format!("Cannot copy a directory over the file {}", self.dest.display())));
        }

        let mut steps = Vec::new();
        self.plan(source, &root, false, &mut vec![], &mut steps)?;
        changed |= !steps.is_empty();
        if !context.check_mode() {
            apply(context, &steps)?;
        }
        changed |= self.set_tree_attributes(context, &root, &shown)?;
        Ok(Outcome::new(changed)
            .with("dest", shown)
            .with("src", source)
            .with("md5sum", Value::None)
            .with("checksum", Value::None))
    }

    /// `above` holds the directories that lead to `from`, which a followed link must not lead back to.
    fn plan(
        &self,
        from: &Path,
        to: &Path,
        in_new: bool,
        above: &mut Vec<PathBuf>,
        steps: &mut Vec<Step>,
    ) -> Result<(), Failure> {
        let unreadable = || format!("Cannot read {}", from.display());
        let follows = above.is_empty() || (self.local_follow == Some(true) && from.exists());
        let status = if follows { from.metadata() } else { from.symlink_metadata() }.or_fail(unreadable)?;
        let is_needed = match status.file_type() {
            kind if kind.is_dir() => !to.is_dir(),
            kind if kind.is_symlink() => {
                let target = from.read_link().or_fail(unreadable)?;
                let differs = to.read_link().ok().as_ref() != Some(&target);
                if differs && to.exists() && leads_to(&target, to) {
                    return Err(Failure::new(format!("Cannot replace {} with a link to itself", to.display())));
                }
                differs
            }
            kind if kind.is_file() => {
                !to.exists() || !holds(&realpath(to), &Algorithm::Sha1.of_file(from)?, status.len())?
            }
            _ => return Err(Failure::new(format!("cannot copy '{}': it is not a file", from.display()))),
        };
        let is_folder = status.is_dir();
        if is_needed {
            steps.push(Step { from: from.to_owned(), to: to.to_owned(), status, keeps_times: in_new || is_folder });
        }
        if is_folder {
            let real = realpath(from);
            if above.contains(&real) {
                return Err(Failure::new(format!(
                    "Cannot copy {}: it links back to a directory above it",
                    from.display()
                )));
            }
            above.push(real);
            for entry in from.read_dir().or_fail(unreadable)? {
                let name = entry.or_fail(unreadable)?.file_name();
                self.plan(&from.join(&name), &to.join(&name), is_needed, above, steps)?;
            }
            above.pop();
        }
        Ok(())
    }

    /// Everything gets the owner and the group, and only the top gets the rest.
    fn set_tree_attributes(&self, context: &Context, root: &Path, top: &Path) -> Result<bool, Failure> {
        let mut changed = false;
        if self.attributes.owner.is_some() || self.attributes.group.is_some() {
            let (ownership, all) = (self.attributes.ownership().with_ids(), descendants(root));
            for path in all.folders.iter().chain(&all.files).map(PathBuf::as_path).chain([root]) {
                changed |= ownership.ensure(context, path)?.any();
            }
        }
        let mode = self.directory_mode.clone().or_else(|| self.attributes.mode.clone());
        Ok(self.attributes.with_mode(mode).ensure(context, top)?.any() || changed)
    }
}

fn apply(context: &Context, steps: &[Step]) -> Result<(), Failure> {
    let failed = |step: &Step| format!("Failed to copy {} to {}", step.from.display(), step.to.display());
    for step in steps {
        if step.status.is_dir() {
            fs::create_dir_all(&step.to).or_fail(|| failed(step))?;
        } else if step.status.is_symlink() {
            copy_link(step).or_fail(|| failed(step))?;
        } else {
            let attributes = FileAttributes::default().with_mode(Some(RawMode::Number(step.status.mode().into())));
            let target = if step.to.is_file() { realpath(&step.to) } else { step.to.clone() };
            let replacement = Replacement::new(&target, &attributes);
            let replacement = if step.keeps_times { replacement.modelled_on(&step.from) } else { replacement };
            replacement.install(context, Content::File(&step.from))?;
        }
    }
    // Directories come last, as their mode may forbid writing and their time changes with every entry.
    for step in steps.iter().rev().filter(|step| step.status.is_dir()) {
        let dated = fs::File::open(&step.to).and_then(|folder| folder.set_modified(step.status.modified()?));
        dated.and_then(|()| fs::set_permissions(&step.to, step.status.permissions())).or_fail(|| failed(step))?;
    }
    Ok(())
}

fn copy_link(step: &Step) -> std::io::Result<()> {
    let target = step.from.read_link()?;
    let draft =
        tempfile::Builder::new().prefix(".churten-").make_in(folder_of(&step.to), |path| symlink(&target, path))?;
    Ok(draft.persist(&step.to)?)
}
