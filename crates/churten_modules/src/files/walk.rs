//! Directories in the order in which Ansible's results list them, which is that of Python's `os.walk`. `walkdir` has
//! another, and cannot see a plan's forecast.

use std::io;
use std::path::{Path, PathBuf};

use crate::Context;

/// One directory's entries, in the file system's order.
#[derive(Default)]
pub struct Listing {
    /// Links to directories count as directories.
    pub directories: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
}

impl Listing {
    pub fn of(directory: &Path) -> io::Result<Self> {
        let mut listing = Listing::default();
        for entry in directory.read_dir()? {
            let entry = entry?;
            let path = entry.path();
            let is_directory = entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && path.is_dir());
            if is_directory { listing.directories.push(path) } else { listing.files.push(path) }
        }
        Ok(listing)
    }
}

/// Everything below `root`, parents first. It follows no link, and passes over what it may not read.
pub fn descendants(context: &Context, root: &Path) -> Listing {
    let mut all = Listing::default();
    let mut pending = vec![root.to_owned()];
    while let Some(directory) = pending.pop() {
        let listing = context.at(&directory).listing().unwrap_or_default();
        pending
            .extend(listing.directories.iter().rev().filter(|directory| !context.at(directory).is_symlink()).cloned());
        all.directories.extend(listing.directories);
        all.files.extend(listing.files);
    }
    all
}
