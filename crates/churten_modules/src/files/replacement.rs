//! Replacing a file in one step, and keeping a copy of the old one.

use std::ffi::OsStr;
use std::fs::{File, FileTimes, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use churten_os::numbers::S_IFREG;
use churten_protocol::forecast::{Body, Node};
use churten_source::Draft;
use rustix::fs::XattrFlags;

use super::attributes::Current;
use super::{AttributeChanges, FileAttributes, directory_of, selinux, umask};
use crate::{Change, Context, Failure, OrFail};

const ACCESS_LIST: &str = "system.posix_acl_access";

/// What a file is to hold.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Bytes(&'a [u8]),
    File(&'a Path),
}

impl Content<'_> {
    pub fn write_to(self, output: &mut File) -> io::Result<()> {
        match self {
            Content::Bytes(bytes) => output.write_all(bytes),
            Content::File(path) => io::copy(&mut File::open(path)?, output).map(drop),
        }
    }
}

/// Replaces the content of `path`, or of the file that it links to, and keeps its attributes.
pub fn write_atomically(change: Change, path: &Path, content: &[u8]) -> Result<(), Failure> {
    let path = change.context().at(path).realpath();
    Replacement::new(&path, &FileAttributes::default()).install(change, Content::Bytes(content)).map(drop)
}

/// A new file that takes the place of whatever is at a path, even of a link.
///
/// It is written beside the path, where only this user can read it, then given its attributes, then renamed. So any
/// failure leaves the old file whole, and the new content is never open to more readers than it will be.
pub struct Replacement<'a> {
    path: &'a Path,
    attributes: &'a FileAttributes,
    model: Option<&'a Path>,
    sees_through_link: bool,
}

impl<'a> Replacement<'a> {
    /// What `attributes` leaves open comes from the old file, or for a new one from the umask and the policy.
    pub fn new(path: &'a Path, attributes: &'a FileAttributes) -> Self {
        Replacement { path, attributes, model: None, sees_through_link: false }
    }

    /// Takes the times and extended attributes from `model`, and in place of an old file's mode also its mode.
    pub fn modelled_on(self, model: &'a Path) -> Self {
        Replacement { model: Some(model), ..self }
    }

    /// In place of a link, the new file inherits from the link's target.
    pub fn inheriting_through_link(self) -> Self {
        Replacement { sees_through_link: true, ..self }
    }

    /// The result is what `attributes` changed.
    pub fn install(&self, change: Change, content: Content<'_>) -> Result<AttributeChanges, Failure> {
        let context = change.context();
        if change.is_foreseen() {
            let body = match content {
                Content::Bytes(bytes) => Body::Bytes(bytes.to_vec()),
                Content::File(path) => context.at(&context.at(path).realpath()).node().or_fail(|| self.failure())?.body,
            };
            return self.foresee(change, body);
        }
        let directory = directory_of(self.path);
        let mut draft = match Draft::private(self.path) {
            Ok(draft) => draft,
            Err(error) if self.may_write_in_place(context, &error) => return self.write_in_place(change, content),
            Err(error) => {
                return Err(error).or_fail(|| format!("{}: cannot write in {}", self.failure(), directory.display()));
            }
        };
        let current = self.fill(context, &mut draft, content).or_fail(|| self.failure())?;
        let changes = self.attributes.plan(context, self.path, &current)?;
        changes.apply(change, draft.path()).map_err(|failure| failure.with("path", self.path))?;
        if changes.mode.is_none() {
            let inherited = current.mode & if changes.changes_hands() { 0o1777 } else { 0o7777 };
            draft.file().set_permissions(Permissions::from_mode(inherited)).or_fail(|| self.failure())?;
        }
        context.cancel().check()?;
        match draft.replace() {
            Ok(()) => changes.apply_flags(change, self.path).map(|()| changes),
            Err(error) if self.may_write_in_place(context, &error) => self.write_in_place(change, content),
            Err(error) if error.raw_os_error() == Some(libc::EBUSY) => Err(Failure::new(format!(
                "{}: {error}. It is a mount point; set `unsafe_writes: true` to write it in place",
                self.failure()
            ))),
            Err(error) => Err(error).or_fail(|| self.failure()),
        }
    }

    /// In place of [`Replacement::install`], for a plan.
    pub fn foresee(&self, change: Change, body: Body) -> Result<AttributeChanges, Failure> {
        let path = change.context().at(self.path);
        let old = if self.sees_through_link { path.metadata() } else { path.symlink_metadata() };
        let new = change.new_node(self.path, S_IFREG | 0o666 & !umask(), body);
        let node = match old {
            Ok(old) if old.is_dir() => return Err(Failure::new(format!("{}: it is a directory", self.failure()))),
            Ok(old) if old.is_file() && rustix::process::geteuid().is_root() => {
                Node { mode: old.mode, uid: old.uid, gid: old.gid, ..new }
            }
            Ok(old) if old.is_file() => Node { mode: old.mode, ..new },
            _ => new,
        };
        change.foresee(self.path, node).or_fail(|| self.failure())?;
        self.attributes.ensure(change.context(), self.path)
    }

    fn failure(&self) -> String {
        // Upstream's `uri` target matches on these words.
        format!("Could not replace {}", self.path.display())
    }

    /// Writes the draft and gives it what it inherits, except for the mode, which is only returned.
    fn fill(&self, context: &Context, draft: &mut Draft, content: Content<'_>) -> io::Result<Current> {
        let draft_path = draft.path().to_owned();
        let file = draft.file();
        content.write_to(file)?;
        let old = if self.sees_through_link { self.path.metadata() } else { self.path.symlink_metadata() };
        let old = old.ok().filter(|status| !status.is_symlink());
        if old.is_some() {
            // Some file systems report a full disk only now, while the old file can still be kept.
            file.sync_data()?;
        }
        let mut mode = old.as_ref().map_or(0o666 & !umask(), MetadataExt::mode);
        let mut label = old.as_ref().and_then(|_| selinux::label(self.path));
        match (self.model, &old) {
            (Some(model), _) => {
                let status = model.metadata()?;
                copy_extended_attributes(model, file);
                file.set_times(FileTimes::new().set_accessed(status.accessed()?).set_modified(status.modified()?))?;
                mode = old.as_ref().map_or(mode, |_| status.mode());
                label = None;
            }
            (None, Some(old)) => {
                give_away(file, old.uid(), old.gid())?;
                copy_extended_attributes(self.path, file);
            }
            (None, None) => {}
        }
        let label = label.or_else(|| selinux::default_label(context, self.path));
        if let Some(label) = label.filter(|_| !selinux::has_fixed_label(context, self.path)) {
            selinux::set_label(&draft_path, &label)?;
        }

        let current = Current::new(&file.metadata()?.into(), selinux::label(&draft_path));
        Ok(Current { mode: S_IFREG | mode & 0o7777, ..current })
    }

    fn may_write_in_place(&self, context: &Context, error: &io::Error) -> bool {
        let is_refusal = matches!(error.raw_os_error(), Some(libc::EPERM | libc::EACCES | libc::EROFS | libc::EBUSY));
        // In `/proc`, making a file fails as if the directory were missing.
        let is_kernel_file = error.kind() == io::ErrorKind::NotFound && self.path.exists();
        (is_refusal || is_kernel_file) && self.attributes.allows_unsafe_writes(context)
    }

    #[expect(clippy::disallowed_methods, reason = "it holds a `Change`")]
    fn write_in_place(&self, change: Change, content: Content<'_>) -> Result<AttributeChanges, Failure> {
        let written = File::create(self.path).and_then(|mut file| content.write_to(&mut file));
        written.or_fail(|| format!("cannot write {}", self.path.display()))?;
        self.attributes.ensure(change.context(), self.path)
    }
}

/// Only root can give a file away; anyone else keeps it, in the old group if that is allowed.
fn give_away(file: &File, uid: u32, gid: u32) -> io::Result<()> {
    match fchown(file, Some(uid), Some(gid)).or_else(|_| fchown(file, None, Some(gid))) {
        Err(error) if !matches!(error.raw_os_error(), Some(libc::EPERM | libc::EINVAL)) => Err(error),
        _ => Ok(()),
    }
}

/// Copies those that this user may set, access lists among them. The SELinux label has rules of its own.
fn copy_extended_attributes(from: &Path, to: &File) {
    // The directory's default list must not widen access to a file that had none.
    let _ = rustix::fs::fremovexattr(to, ACCESS_LIST);
    let (mut names, mut value) = (vec![0; 65_536], vec![0; 65_536]);
    let length = rustix::fs::listxattr(from, &mut names[..]).unwrap_or(0);
    let names = names[..length].split(|byte| *byte == 0).map(OsStr::from_bytes);
    for name in names.filter(|name| !name.is_empty() && *name != selinux::ATTRIBUTE) {
        if let Ok(length) = rustix::fs::getxattr(from, name, &mut value[..]) {
            let _ = rustix::fs::fsetxattr(to, name, &value[..length], XattrFlags::empty());
        }
    }
}

/// Copies the file, if there is one, to a name such as `hosts.4711.2025-01-31@12:00:00~`.
pub fn backup(change: Change, path: &Path) -> Result<Option<PathBuf>, Failure> {
    if change.is_foreseen() || !path.exists() {
        return Ok(None);
    }
    copy_aside(change.context(), path).map(Some).or_fail(|| format!("cannot back up {}", path.display()))
}

#[expect(clippy::disallowed_methods, reason = "its caller holds a `Change`")]
fn copy_aside(context: &Context, path: &Path) -> io::Result<PathBuf> {
    let status = path.metadata()?;
    let stamp = context.now().strftime("%Y-%m-%d@%H:%M:%S~");
    // One process serves many tasks, so its id alone would not keep two backups of one second apart.
    let mut number = std::process::id();
    let (name, mut copy) = loop {
        let name = path.with_added_extension(format!("{number}.{stamp}"));
        match File::options().write(true).create_new(true).mode(0o600).open(&name) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            copy => break (name, copy?),
        }
    };
    Content::File(path).write_to(&mut copy).inspect_err(|_| drop(std::fs::remove_file(&name)))?;
    give_away(&copy, status.uid(), status.gid())?;
    copy_extended_attributes(path, &copy);
    if let Some(label) = selinux::label(path) {
        let _ = selinux::set_label(&name, &label);
    }
    copy.set_permissions(status.permissions())?;
    copy.set_times(FileTimes::new().set_accessed(status.accessed()?).set_modified(status.modified()?))?;
    Ok(name)
}
