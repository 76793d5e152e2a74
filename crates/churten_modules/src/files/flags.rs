//! The inode flags that `lsattr` shows, read without starting it.

use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{Mode, OFlags};

/// In `lsattr`'s order: the bit, the letter, and the name in `stat`'s result if it has one.
const FLAGS: [(u32, char, Option<&str>); 22] = [
    (0x1, 's', Some("zero")),
    (0x2, 'u', Some("undelete")),
    (0x8, 'S', Some("synchronous")),
    (0x1_0000, 'D', Some("dirsync")),
    (0x10, 'i', Some("immutable")),
    (0x20, 'a', Some("append")),
    (0x40, 'd', Some("nodump")),
    (0x80, 'A', Some("noatime")),
    (0x4, 'c', Some("compressed")),
    (0x800, 'E', Some("encrypted")),
    (0x4000, 'j', Some("journalled")),
    (0x1000, 'I', Some("indexed")),
    (0x8000, 't', Some("notail")),
    (0x2_0000, 'T', Some("blockroot")),
    (0x8_0000, 'e', Some("extents")),
    (0x80_0000, 'C', Some("nocow")),
    (0x200_0000, 'x', None),
    (0x4000_0000, 'F', None),
    (0x1000_0000, 'N', Some("inline")),
    (0x2000_0000, 'P', None),
    (0x10_0000, 'V', None),
    (0x400, 'm', None),
];

pub struct InodeFlags {
    file: OwnedFd,
    bits: u32,
}

impl InodeFlags {
    /// `None` unless `path` is a readable file or directory on a file system that has flags.
    pub fn of(path: &Path) -> Option<Self> {
        path.symlink_metadata().ok().filter(|status| status.is_file() || status.is_dir())?;
        let how = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let file = rustix::fs::open(path, how, Mode::empty()).ok()?;
        let bits = churten_os::inode_flags(&file)?;
        Some(InodeFlags { file, bits })
    }

    pub fn letters(&self) -> String {
        self.set().map(|(_, letter, _)| letter).collect()
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.set().filter_map(|(_, _, name)| name).collect()
    }

    /// The inode's generation number.
    pub fn version(&self) -> Option<u32> {
        churten_os::inode_generation(&self.file)
    }

    fn set(&self) -> impl Iterator<Item = (u32, char, Option<&'static str>)> {
        FLAGS.into_iter().filter(|(bit, _, _)| self.bits & bit != 0)
    }
}
