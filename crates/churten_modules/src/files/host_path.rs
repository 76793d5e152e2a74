//! Looking at a path on the host.
//!
//! The methods are named as those of [`Path`], and outside a plan they are just those. In a plan they answer as if the
//! earlier tasks had made their changes, so a module that looks only through them foresees its true result.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use churten_os::numbers::{S_IFDIR, S_IFLNK, S_IFMT, S_IFREG};
use churten_protocol::forecast::{Body, Entry, Node};
use churten_value::bytes::{from_path, to_path};
use rustix::fs::Access;

use super::{Algorithm, Listing};
use crate::{Context, Failure, OrFail};

/// The kernel follows no longer chain.
pub const MAX_LINKS: usize = 40;

#[derive(Clone, Copy)]
pub struct HostPath<'a> {
    context: &'a Context,
    path: &'a Path,
}

/// What `stat(2)` says of a file.
#[derive(Clone, Debug, Default)]
pub struct Status {
    /// With the bits of the file's type.
    pub mode: u32,
    pub uid: u32,
    pub gid: u32,
    pub size: u64,
    pub nlink: u64,
    pub dev: u64,
    pub ino: u64,
    pub rdev: u64,
    pub blocks: u64,
    pub block_size: u64,
    /// In seconds since 1970, as Python has them.
    pub atime: f64,
    pub mtime: f64,
    pub ctime: f64,
}

impl Context {
    pub fn at<'a>(&'a self, path: &'a (impl AsRef<Path> + ?Sized)) -> HostPath<'a> {
        HostPath { context: self, path: path.as_ref() }
    }
}

impl HostPath<'_> {
    pub fn metadata(self) -> io::Result<Status> {
        self.foreseen(true)?.map_or_else(|| self.path.metadata().map(Status::from), Status::of_node)
    }

    pub fn symlink_metadata(self) -> io::Result<Status> {
        self.foreseen(false)?.map_or_else(|| self.path.symlink_metadata().map(Status::from), Status::of_node)
    }

    pub fn exists(self) -> bool {
        self.metadata().is_ok()
    }

    pub fn is_dir(self) -> bool {
        self.metadata().is_ok_and(|status| status.is_dir())
    }

    pub fn can_be_entered(self) -> bool {
        self.is_dir() && self.allows(Access::EXEC_OK)
    }

    pub fn is_file(self) -> bool {
        self.metadata().is_ok_and(|status| status.is_file())
    }

    pub fn is_symlink(self) -> bool {
        self.symlink_metadata().is_ok_and(|status| status.is_symlink())
    }

    pub fn read_link(self) -> io::Result<PathBuf> {
        match self.foreseen(false)?.map(|node| node.body) {
            None => self.path.read_link(),
            Some(Body::Link(target)) => Ok(to_path(&target)),
            Some(Body::Real(path)) => to_path(&path).read_link(),
            Some(_) => Err(io::Error::from_raw_os_error(libc::EINVAL)),
        }
    }

    /// As Python's `os.path.realpath`, it also works for a path that is missing.
    pub fn realpath(self) -> PathBuf {
        let foreseen = self.has_forecast().then(|| self.resolve(true).ok()).flatten();
        foreseen.unwrap_or_else(|| churten_pystd::path::realpath(self.path))
    }

    pub fn open(self) -> io::Result<Box<dyn Read>> {
        Ok(match self.foreseen(true)?.map(|node| node.body) {
            None => Box::new(File::open(self.path)?),
            Some(Body::Real(path)) => Box::new(File::open(to_path(&path))?),
            Some(Body::Bytes(bytes)) => Box::new(io::Cursor::new(bytes)),
            Some(Body::Summary { .. }) => {
                self.context
                    .cannot_foresee(format!("the content that {} would have is not known", self.path.display()));
                Box::new(io::empty())
            }
            Some(Body::Directory | Body::Link(_)) => return Err(io::Error::from_raw_os_error(libc::EISDIR)),
        })
    }

    pub fn read(self) -> io::Result<Vec<u8>> {
        let mut content = Vec::new();
        self.open()?.read_to_end(&mut content)?;
        Ok(content)
    }

    pub fn checksum(self, algorithm: Algorithm) -> Result<String, Failure> {
        if let Ok(Some(Node { body: Body::Summary { checksum: Some(checksum), .. }, .. })) = self.foreseen(true)
            && algorithm == Algorithm::Sha1
        {
            return Ok(checksum);
        }
        self.open()
            .and_then(|file| algorithm.of_stream(file))
            .or_fail(|| format!("Cannot read {}", self.path.display()))
    }

    /// Whether this user has that access.
    pub fn allows(self, access: Access) -> bool {
        let node = match self.foreseen(true) {
            Ok(Some(node)) => node,
            Ok(None) => return super::is_accessible(self.path, access),
            Err(_) => return false,
        };
        let uid = rustix::process::geteuid();
        if uid.is_root() {
            return access != Access::EXEC_OK || node.mode & (0o111 | S_IFDIR) != 0;
        }
        let mut groups = rustix::process::getgroups().unwrap_or_default();
        groups.push(rustix::process::getegid());
        let shift = if node.uid == uid.as_raw() {
            6
        } else if groups.iter().any(|gid| gid.as_raw() == node.gid) {
            3
        } else {
            0
        };
        Access::from_bits_truncate((node.mode >> shift & 0o7) as _).contains(access)
    }

    /// A directory's entries.
    pub fn listing(self) -> io::Result<Listing> {
        if !self.has_forecast() {
            return Listing::of(self.path);
        }
        let place = self.resolve(true)?;
        let mut names: Vec<PathBuf> = match self.foreseen(true)?.map(|node| node.body) {
            None | Some(Body::Real(_)) => place.read_dir()?.flatten().map(|entry| entry.file_name().into()).collect(),
            Some(Body::Directory) => Vec::new(),
            Some(_) => return Err(io::Error::from_raw_os_error(libc::ENOTDIR)),
        };
        if let Some(foreseen) = self.context.forecast() {
            let children = foreseen.below(&place).filter(|(path, _)| path.parent() == Some(&place));
            names.extend(children.filter_map(|(path, _)| path.file_name()).map(PathBuf::from));
        }
        names.sort();
        names.dedup();
        let paths = names.into_iter().map(|name| self.path.join(name));
        let present = paths.filter(|path| self.context.at(path).symlink_metadata().is_ok());
        let (directories, files) = present.partition(|path| self.context.at(path).is_dir());
        Ok(Listing { directories, files })
    }

    /// Whether an earlier task of a plan would change it, or anything below it.
    pub fn is_foreseen(self) -> bool {
        let Some(place) = self.has_forecast().then(|| self.resolve(true).ok()).flatten() else { return false };
        let has_entries_below = self.context.forecast().is_some_and(|foreseen| foreseen.below(&place).next().is_some());
        has_entries_below || !matches!(self.foreseen(true), Ok(None))
    }

    /// Whether its content and times are those of the real file.
    pub fn is_real(self) -> bool {
        match self.foreseen(false) {
            Ok(Some(Node { body: Body::Real(path), .. })) => self.place().is_ok_and(|place| place == to_path(&path)),
            other => matches!(other, Ok(None)),
        }
    }

    /// The absolute path of the entry itself, without links on the way to it.
    pub(crate) fn place(self) -> io::Result<PathBuf> {
        self.resolve(false)
    }

    /// The entry itself, in the form that a forecast has.
    pub(crate) fn node(self) -> io::Result<Node> {
        if let Some(node) = self.foreseen(false)? {
            return Ok(node);
        }
        let status = self.path.symlink_metadata()?;
        let body = Body::Real(from_path(&self.place()?).into());
        Ok(Node { mode: status.mode(), uid: status.uid(), gid: status.gid(), body })
    }

    fn has_forecast(self) -> bool {
        self.context.forecast().is_some_and(|foreseen| !foreseen.paths.is_empty() || !foreseen.packages.is_empty())
    }

    /// `None` if the real host has the answer, under the same path.
    fn foreseen(self, follow: bool) -> io::Result<Option<Node>> {
        if !self.has_forecast() {
            return Ok(None);
        }
        let place = self.resolve(follow)?;
        let entry = self.context.forecast().and_then(|foreseen| foreseen.entry(&place));
        let error = match entry {
            Some(Entry::Present(node)) => return Ok(Some(node)),
            Some(Entry::Absent) => io::Error::from_raw_os_error(libc::ENOENT),
            Some(Entry::Unknown(cause)) => {
                self.context.cannot_foresee(format!("{} depends on {cause}", self.path.display()));
                return Ok(None);
            }
            None => match place.symlink_metadata() {
                Ok(_) if std::path::absolute(self.path)? == place => return Ok(None),
                // The way to it may lead through a link that is only foreseen.
                Ok(status) => {
                    let body = Body::Real(from_path(&place).into());
                    return Ok(Some(Node { mode: status.mode(), uid: status.uid(), gid: status.gid(), body }));
                }
                Err(error) => error,
            },
        };
        self.suspect_install_scripts(&place);
        Err(error)
    }

    /// A package's list of files does not have what its scripts make.
    fn suspect_install_scripts(self, missing: &Path) {
        let Some(foreseen) = self.context.forecast() else { return };
        if foreseen.paths.contains_key(missing) {
            return;
        }
        let is_missing = |path: &&Path| !foreseen.paths.contains_key(*path) && !path.exists();
        let mut words: Vec<_> = missing.ancestors().take_while(is_missing).map(from_path).collect();
        words.extend(missing.extension().and(missing.file_name()).map(|name| name.to_string_lossy()));
        let package = words.iter().find_map(|word| foreseen.package_that_names(word)).map(str::to_owned);
        drop(foreseen);
        if let Some(package) = package {
            self.context.cannot_foresee(format!("installing {package} may make {}", missing.display()));
        }
    }

    /// The absolute path without links, but for the last part unless `follow` is set.
    fn resolve(self, follow: bool) -> io::Result<PathBuf> {
        let parts =
            |path: &Path| path.components().rev().map(|part| PathBuf::from(part.as_os_str())).collect::<Vec<_>>();
        let mut pending = parts(&std::path::absolute(self.path)?);
        let mut place = PathBuf::new();
        let mut links = 0;
        while let Some(part) = pending.pop() {
            match part.components().next() {
                Some(Component::ParentDir) => _ = place.pop(),
                Some(Component::CurDir) => continue,
                _ => place.push(part),
            }
            let Some(target) = self.link_at(&place).filter(|_| follow || !pending.is_empty()) else { continue };
            links += 1;
            if links > MAX_LINKS {
                return Err(io::Error::from_raw_os_error(libc::ELOOP));
            }
            place.pop();
            pending.extend(parts(&target));
        }
        Ok(place)
    }

    fn link_at(self, place: &Path) -> Option<PathBuf> {
        match self.context.forecast().and_then(|foreseen| foreseen.entry(place)) {
            None | Some(Entry::Unknown(_)) => place.read_link().ok(),
            Some(Entry::Present(Node { body: Body::Link(target), .. })) => Some(to_path(&target)),
            Some(Entry::Present(Node { body: Body::Real(path), .. })) => to_path(&path).read_link().ok(),
            Some(_) => None,
        }
    }
}

impl Status {
    fn of_node(node: Node) -> io::Result<Self> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let new = |size| Status { size, nlink: 1, atime: now, mtime: now, ctime: now, ..Status::default() };
        let status = match &node.body {
            Body::Real(path) => to_path(path).symlink_metadata()?.into(),
            Body::Directory => new(0),
            Body::Link(target) => new(target.len() as u64),
            Body::Bytes(bytes) => new(bytes.len() as u64),
            Body::Summary { size, .. } => new(*size),
        };
        Ok(Status { mode: node.mode, uid: node.uid, gid: node.gid, ..status })
    }

    /// `kind` is a constant such as `S_IFIFO`.
    pub fn is(&self, kind: u32) -> bool {
        self.mode & S_IFMT == kind
    }

    pub fn is_dir(&self) -> bool {
        self.is(S_IFDIR)
    }

    pub fn is_file(&self) -> bool {
        self.is(S_IFREG)
    }

    pub fn is_symlink(&self) -> bool {
        self.is(S_IFLNK)
    }
}

impl From<Metadata> for Status {
    fn from(status: Metadata) -> Self {
        let seconds = |whole: i64, nanoseconds: i64| whole as f64 + 1e-9 * nanoseconds as f64;
        Status {
            mode: status.mode(),
            uid: status.uid(),
            gid: status.gid(),
            size: status.size(),
            nlink: status.nlink(),
            dev: status.dev(),
            ino: status.ino(),
            rdev: status.rdev(),
            blocks: status.blocks(),
            block_size: status.blksize(),
            atime: seconds(status.atime(), status.atime_nsec()),
            mtime: seconds(status.mtime(), status.mtime_nsec()),
            ctime: seconds(status.ctime(), status.ctime_nsec()),
        }
    }
}
