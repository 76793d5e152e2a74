//! Paths as users write them.

use std::path::{Component, Path, PathBuf};

use churten_pystd::path::{expanduser, expandvars};
use churten_pystd::pwd::home_of;
use churten_value::bytes;

/// The absolute path that `written` means: `~` and `$NAME` are expanded, and a relative path starts at `base`.
/// Symbolic links are not followed.
pub fn resolve(written: &str, base: &Path) -> PathBuf {
    let expanded =
        expanduser(&expandvars(written, |name| churten_source::environment::var(name)?.into_string().ok()), home_of);
    absolute(&base.join(bytes::to_path(&expanded)))
}

/// `path` from the root, without `.` and `..`. Symbolic links are not followed.
pub fn absolute(path: &Path) -> PathBuf {
    let mut clean = if path.is_absolute() { PathBuf::new() } else { std::env::current_dir().unwrap_or_default() };
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(clean.pop()),
            other => clean.push(other),
        }
    }
    clean
}

/// The directory that holds `path`, which is empty for a bare name.
pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Whether `written` names one place whatever the search path is.
pub fn is_rooted(written: &str) -> bool {
    written.starts_with(['/', '~'])
}

/// The names in a directory, sorted. A directory that cannot be read has none.
pub(crate) fn names_in(directory: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(directory).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|entry| bytes::from_path(entry.file_name().as_ref()).into()).collect();
    names.sort();
    names
}
