//! Writing a file so that it is, at every moment, either wholly the old one or wholly the new one.

use std::fs::{File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

use churten_source::{Diagnostic, Result};
use tempfile::NamedTempFile;

/// What a file that replaces another keeps of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Only the user can read the new file.
    Private,
    /// It has the old one's owner, group and mode.
    AsBefore,
}

/// A file that is about to be written.
pub struct Replacement {
    path: PathBuf,
    access: Access,
}

impl Replacement {
    /// Finds out whether `path` can be written, before any work goes into its contents. A symbolic link is followed.
    pub fn prepare(path: &Path, access: Access) -> Result<Self> {
        let replacement = Self { path: churten_pystd::path::realpath(path), access };
        if !replacement.is_device() {
            replacement.draft().map_err(|error| {
                Diagnostic::error(format!("Destination '{}' not writable: {error}", replacement.folder().display()))
            })?;
        }
        Ok(replacement)
    }

    pub fn commit(&self, contents: &[u8]) -> Result<()> {
        let written = if self.is_device() { std::fs::write(&self.path, contents) } else { self.swap_in(contents) };
        written.map_err(|error| Diagnostic::error(format!("cannot write {}: {error}", self.path.display())))
    }

    /// Like [`Replacement::commit`], and then overwrites the old file's blocks, unless another name still has them.
    pub fn commit_and_wipe(&self, contents: &[u8]) -> Result<()> {
        let old = (!self.is_device()).then(|| File::options().write(true).open(&self.path).ok()).flatten();
        self.commit(contents)?;
        if let Some(old) = old.filter(|old| old.metadata().is_ok_and(|old| old.nlink() == 0)) {
            // The file is gone already, and many file systems keep old blocks whatever is done here.
            let _ = wipe(old);
        }
        Ok(())
    }

    fn is_device(&self) -> bool {
        self.path.metadata().is_ok_and(|found| !found.is_file())
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        tempfile::Builder::new().prefix(".vault-").tempfile_in(self.folder())
    }

    fn swap_in(&self, contents: &[u8]) -> io::Result<()> {
        let mut draft = self.draft()?;
        draft.write_all(contents)?;
        if let (Access::AsBefore, Ok(old)) = (self.access, self.path.metadata()) {
            copy_access(&old, draft.as_file())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&self.path)?;
        File::open(self.folder())?.sync_all()
    }
}

fn copy_access(old: &Metadata, new: &File) -> io::Result<()> {
    // Somebody who shares a checkout through its group can replace a file, but cannot give the new one away.
    let _ = fchown(new, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(new, None, Some(old.gid())));
    new.set_permissions(old.permissions())
}

pub(crate) fn wipe(mut file: File) -> io::Result<()> {
    io::copy(&mut io::repeat(0).take(file.metadata()?.len()), &mut file)?;
    file.sync_all()
}
