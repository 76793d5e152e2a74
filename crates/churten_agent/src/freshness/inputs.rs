//! What was read on the way to an agent, and whether it has changed since.
//!
//! Roles rewrite these files without changing them, so it is their content, owner and mode that count. A check costs one
//! `stat` for each file: the content is read again only if the file's stamp has moved.

use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use rustix::fs::StatVfsMountFlags;

/// A larger file is compared by its stamp.
const MAX_CONTENT_SIZE: u64 = 8 << 20;

/// File systems keep coarse times, so a file that is younger than this may change again under the same stamp.
const SETTLING_SECONDS: u64 = 2;

/// For an agent under settings that it cannot read. They may limit a command's time, of which a task then loses this
/// much at most.
const MAX_AGE_UNDER_HIDDEN_SETTINGS: Duration = Duration::from_secs(2);

pub struct Inputs {
    /// Whether something was read that is not among the files.
    pub has_unknown: bool,
    started: Instant,
    max_age: Duration,
    files: Vec<WatchedFile>,
    host_name: Vec<u8>,
    mount: Option<(PathBuf, Option<StatVfsMountFlags>)>,
}

/// Picks the part of a file's text that matters.
pub type Excerpt = Arc<dyn Fn(&str) -> String + Send + Sync>;

/// What counts of a file, beside its owner and mode.
enum View {
    Content,
    Excerpt(Excerpt),
    Names,
    Stamp,
}

struct WatchedFile {
    path: PathBuf,
    view: View,
    /// None if there is no file.
    stamp: Option<Stamp>,
    is_settled: bool,
    state: Option<State>,
}

#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    file: (u64, u64),
    size: u64,
    changed: (i64, i64),
}

#[derive(PartialEq)]
struct State {
    mode: u32,
    owner: (u32, u32),
    body: Body,
}

#[derive(PartialEq)]
enum Body {
    Bytes(Vec<u8>),
    Unread(Stamp),
    Ignored,
}

impl Inputs {
    pub fn new() -> Self {
        Self {
            has_unknown: false,
            started: Instant::now(),
            max_age: Duration::MAX,
            files: Vec::new(),
            host_name: host_name(),
            mount: None,
        }
    }

    pub fn max_age(&self) -> Duration {
        self.max_age
    }

    pub fn limit_age(&mut self, max_age: Duration) {
        self.max_age = self.max_age.min(max_age);
    }

    /// Some settings are closed to this user, or are on another machine.
    pub fn note_hidden_settings(&mut self) {
        self.has_unknown = true;
        self.limit_age(MAX_AGE_UNDER_HIDDEN_SETTINGS);
    }

    /// Watches a file's content, or that a directory is there.
    pub fn watch(&mut self, path: impl Into<PathBuf>) {
        self.add(path.into(), View::Content);
    }

    pub fn watch_program(&mut self, path: impl Into<PathBuf>) {
        self.add(path.into(), View::Stamp);
    }

    pub fn watch_excerpt(&mut self, path: &str, excerpt: Excerpt) {
        self.add(path.into(), View::Excerpt(excerpt));
    }

    /// A file system can be remounted without `suid`.
    pub fn watch_mount_of(&mut self, program: PathBuf) {
        let flags = mount_flags(&program);
        self.mount = Some((program, flags));
    }

    /// Watches a file of settings, and gives its text. Each is given only once, which ends a circle of includes.
    pub fn read(&mut self, path: impl AsRef<Path>) -> String {
        let path = path.as_ref();
        let Some(file) = self.add(path.into(), View::Excerpt(Arc::new(str::to_owned))) else { return String::new() };
        match file.state.as_ref().map(|state| &state.body) {
            Some(Body::Bytes(bytes)) => return String::from_utf8_lossy(bytes).into_owned(),
            Some(Body::Unread(_)) => self.note_hidden_settings(),
            None if is_closed(path) => self.note_hidden_settings(),
            Some(Body::Ignored) | None => {}
        }
        String::new()
    }

    /// Watches which entries a directory has, and gives them.
    pub fn list(&mut self, directory: impl AsRef<Path>) -> Vec<PathBuf> {
        let directory = directory.as_ref();
        self.add(directory.into(), View::Names);
        entries(directory).unwrap_or_else(|error| {
            if error.kind() == ErrorKind::PermissionDenied {
                self.note_hidden_settings();
            }
            Vec::new()
        })
    }

    /// None if the file is watched in that way already.
    fn add(&mut self, path: PathBuf, view: View) -> Option<&WatchedFile> {
        let kind = std::mem::discriminant(&view);
        if self.files.iter().any(|file| file.path == path && std::mem::discriminant(&file.view) == kind) {
            return None;
        }
        let metadata = path.metadata().ok();
        let stamp = metadata.as_ref().map(Stamp::of);
        let is_settled = stamp.is_none_or(Stamp::is_settled);
        let state = metadata.map(|metadata| view.state_of(&path, &metadata));
        self.files.push(WatchedFile { path, view, stamp, is_settled, state });
        self.files.last()
    }

    pub fn have_changed(&mut self) -> bool {
        self.started.elapsed() >= self.max_age
            || self.files.iter_mut().any(WatchedFile::has_changed)
            || self.host_name != host_name()
            || self.mount.as_ref().is_some_and(|(program, flags)| mount_flags(program) != *flags)
    }
}

impl WatchedFile {
    fn has_changed(&mut self) -> bool {
        let metadata = self.path.metadata().ok();
        let stamp = metadata.as_ref().map(Stamp::of);
        if stamp == self.stamp && self.is_settled {
            return false;
        }
        let is_settled = stamp.is_none_or(Stamp::is_settled);
        if metadata.map(|metadata| self.view.state_of(&self.path, &metadata)) != self.state {
            return true;
        }
        self.stamp = stamp;
        self.is_settled = is_settled;
        false
    }
}

impl View {
    fn state_of(&self, path: &Path, metadata: &Metadata) -> State {
        let bytes = match self {
            Self::Content | Self::Excerpt(_) if !metadata.is_file() => {
                return State::new(metadata, Body::Ignored);
            }
            Self::Content | Self::Excerpt(_) if metadata.len() > MAX_CONTENT_SIZE => None,
            Self::Content => fs::read(path).ok(),
            Self::Excerpt(pick) => fs::read(path).ok().map(|bytes| pick(&String::from_utf8_lossy(&bytes)).into_bytes()),
            Self::Names => entries(path).ok().map(|paths| {
                paths.into_iter().map(|path| path.into_os_string().into_vec()).collect::<Vec<_>>().join(&0)
            }),
            Self::Stamp => None,
        };
        State::new(metadata, bytes.map_or(Body::Unread(Stamp::of(metadata)), Body::Bytes))
    }
}

impl State {
    fn new(metadata: &Metadata, body: Body) -> Self {
        Self { mode: metadata.mode(), owner: (metadata.uid(), metadata.gid()), body }
    }
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self {
            file: (metadata.dev(), metadata.ino()),
            size: metadata.size(),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    fn is_settled(self) -> bool {
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        now.as_secs().abs_diff(self.changed.0.unsigned_abs()) > SETTLING_SECONDS
    }
}

fn entries(directory: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = fs::read_dir(directory)?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}

/// Whether a directory on the way keeps us from seeing if the file is there.
fn is_closed(path: &Path) -> bool {
    path.metadata().is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}

pub fn host_name() -> Vec<u8> {
    rustix::system::uname().nodename().to_bytes().to_vec()
}

fn mount_flags(path: &Path) -> Option<StatVfsMountFlags> {
    rustix::fs::statvfs(path).ok().map(|mount| mount.f_flag)
}
