//! Folders in the order in which Ansible's results list them, which is that of Python's `os.walk`. `walkdir` has
//! another, and cannot see a plan's forecast.

use std::io;
use std::path::{Path, PathBuf};

use crate::Context;

/// One folder's entries, in the file system's order.
#[derive(Default)]
pub struct Listing {
    /// Links to folders count as folders.
    pub folders: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
}

impl Listing {
    pub fn of(folder: &Path) -> io::Result<Self> {
        let mut listing = Listing::default();
        for entry in folder.read_dir()? {
            let entry = entry?;
            let path = entry.path();
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && path.is_dir());
            if is_folder { listing.folders.push(path) } else { listing.files.push(path) }
        }
        Ok(listing)
    }
}

/// Everything below `root`, parents first. It follows no link, and passes over what it may not read.
pub fn descendants(context: &Context, root: &Path) -> Listing {
    let mut all = Listing::default();
    let mut pending = vec![root.to_owned()];
    while let Some(folder) = pending.pop() {
        let listing = context.at(&folder).listing().unwrap_or_default();
        pending.extend(listing.folders.iter().rev().filter(|folder| !context.at(folder).is_symlink()).cloned());
        all.folders.extend(listing.folders);
        all.files.extend(listing.files);
    }
    all
}
