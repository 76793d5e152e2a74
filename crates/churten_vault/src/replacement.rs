//! Where a vault command writes its result: a file that is replaced in one step, or a device.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use churten_source::{Diagnostic, Draft, Result};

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
            Draft::private(&replacement.path).map_err(|error| {
                Diagnostic::error(format!("Destination '{}' not writable: {error}", replacement.directory().display()))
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

    fn directory(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn swap_in(&self, contents: &[u8]) -> io::Result<()> {
        let mut draft = Draft::private(&self.path)?;
        draft.file().write_all(contents)?;
        if self.access == Access::AsBefore {
            draft.keep_owner_and_mode()?;
        }
        draft.replace_durably().map(drop)
    }
}

pub(crate) fn wipe(mut file: File) -> io::Result<()> {
    io::copy(&mut io::repeat(0).take(file.metadata()?.len()), &mut file)?;
    file.sync_all()
}
