//! Python's `glob.glob`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::fnmatch::{Pattern, has_magic};

/// The paths that fit `pattern`, in the order in which the directories list them.
///
/// A wildcard does not match a leading dot, and `**` is the same as `*`.
pub fn glob(pattern: impl AsRef<Path>) -> Vec<PathBuf> {
    let pattern = pattern.as_ref().as_os_str().as_bytes();
    let mut paths = vec![PathBuf::from(if pattern.starts_with(b"/") { "/" } else { "" })];
    for part in pattern.split(|&byte| byte == b'/').map(OsStr::from_bytes) {
        let text = part.to_string_lossy();
        if has_magic(&text) {
            paths = paths.iter().flat_map(|directory| matching_entries(directory, &text)).collect();
        } else {
            paths.iter_mut().for_each(|path| path.push(part));
        }
    }
    paths.retain(|path| path.symlink_metadata().is_ok());
    paths
}

/// A pattern that fits only this text.
pub fn escape(text: &str) -> String {
    text.replace('[', "[[]").replace('*', "[*]").replace('?', "[?]")
}

fn matching_entries(directory: &Path, part: &str) -> Vec<PathBuf> {
    let listed = if directory.as_os_str().is_empty() { Path::new(".") } else { directory };
    let pattern = Pattern::new(part);
    let fits = |name: &str| (part.starts_with('.') || !name.starts_with('.')) && pattern.matches(name);
    let names = listed.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    names.filter(|name| fits(&name.to_string_lossy())).map(|name| directory.join(name)).collect()
}
