//! The ways to look at and change files that all modules share.

mod attributes;
mod checksum;
mod clock;
mod file_contexts;
mod flags;
mod host_path;
mod lock;
mod mode;
mod replacement;
mod selinux;
mod validate;
mod walk;

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

pub use attributes::{AttributeChanges, FileAttributes};
pub use checksum::Algorithm;
pub use clock::advance_file_clock;
pub use flags::InodeFlags;
pub use host_path::{HostPath, MAX_LINKS, Status};
pub use lock::EditLock;
pub use mode::{octal, resolve_mode, umask};
pub use replacement::{Content, Replacement, backup, write_atomically};
pub use selinux::{is_enabled as selinux_enabled, label as selinux_label};
pub use validate::{Verdict, validate};
pub use walk::{Listing, descendants};

/// The directory that holds `path`, which is `.` for a bare name.
pub fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(if path.has_root() {
        path
    } else {
        Path::new(".")
    })
}

pub fn is_accessible(path: &Path, access: rustix::fs::Access) -> bool {
    rustix::fs::access(path, access).is_ok()
}

/// The system's words for an error, without its number.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split_once(" (os error").map_or(&*text, |(words, _)| words).to_owned()
}

/// A file's inode, size and time of change. Another one means that the file has changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp(Option<(u64, u64, i64, i64)>);

impl Stamp {
    pub fn of(path: impl AsRef<Path>) -> Self {
        Self(path.as_ref().metadata().ok().map(|file| (file.ino(), file.size(), file.ctime(), file.ctime_nsec())))
    }
}
