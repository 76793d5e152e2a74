//! Replacing a file, so that it is at every moment wholly the old one or wholly the new one.
//!
//! The new content goes into a draft in the same directory, since a rename is atomic only within one file system. A
//! draft that is dropped is removed. The path is taken as it is: a caller that means a link's target resolves it first.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

const PREFIX: &str = ".churten-";

/// The next content of a file.
pub struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
}

impl Draft {
    /// A draft that only its owner can read.
    pub fn private(destination: &Path) -> io::Result<Self> {
        Self::create(destination, Permissions::from_mode(0o600))
    }

    /// A draft with the mode that `destination` has, or would get from the umask.
    pub fn with_usual_mode(destination: &Path) -> io::Result<Self> {
        let Ok(old) = destination.metadata() else {
            return Self::create(destination, Permissions::from_mode(0o666));
        };
        let draft = Self::private(destination)?;
        draft.file.as_file().set_permissions(old.permissions())?;
        Ok(draft)
    }

    fn create(destination: &Path, permissions: Permissions) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(PREFIX).permissions(permissions);
        Ok(Self { file: builder.tempfile_in(directory_of(destination))?, destination: destination.to_owned() })
    }

    pub fn file(&mut self) -> &mut File {
        self.file.as_file_mut()
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Gives the draft the owner, group and mode of the file that it will replace, if there is one.
    pub fn keep_owner_and_mode(&self) -> io::Result<()> {
        let Ok(old) = self.destination.metadata() else { return Ok(()) };
        let new = self.file.as_file();
        // Somebody who shares a directory through its group can replace a file, but cannot give the new one away.
        _ = fchown(new, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(new, None, Some(old.gid())));
        new.set_permissions(old.permissions())
    }

    /// A power cut may undo this, unless the caller has synced the file.
    pub fn replace(self) -> io::Result<()> {
        let (file, draft) = self.file.into_parts();
        close_for_running(file, &draft);
        Ok(draft.persist(&self.destination)?)
    }

    /// Like [`Draft::replace`], and waits until the content and its name are on the disk. Returns the file, still open.
    pub fn replace_durably(self) -> io::Result<File> {
        self.file.as_file().sync_all()?;
        let file = self.file.persist(&self.destination)?;
        File::open(directory_of(&self.destination))?.sync_all()?;
        Ok(file)
    }

    /// Of several processes that create one file at once, the first wins.
    pub fn create_unless_present(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        match self.file.persist_noclobber(&self.destination) {
            Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => Err(failed.error),
            _ => Ok(()),
        }
    }
}

/// Has `make` create a link. A file, a link or an empty directory in its place is replaced, the first two in one step.
pub fn replace_with_link(path: &Path, make: impl Fn(&Path) -> io::Result<()>) -> io::Result<()> {
    let Ok(old) = path.symlink_metadata() else { return make(path) };
    let draft = tempfile::Builder::new().prefix(PREFIX).make_in(directory_of(path), make)?;
    if old.is_dir() {
        fs::remove_dir(path)?;
    }
    Ok(draft.persist(path)?)
}

/// Closes a file that has been written, and waits until it can be run.
///
/// A program that another thread is starting has a copy of every descriptor for a moment, and until that is gone the
/// kernel calls the file busy. A lock lasts exactly as long as the last copy.
pub fn close_for_running(file: File, path: &Path) {
    let is_locked = file.metadata().is_ok_and(|status| status.is_file()) && file.try_lock().is_ok();
    drop(file);
    if is_locked && let Ok(reader) = File::open(path) {
        _ = reader.lock_shared();
    }
}

fn directory_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}
