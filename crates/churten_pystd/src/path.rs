//! Python's `os.path` on POSIX. Unlike `std::path`, these see a trailing slash: the base name of `a/` is empty.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

/// `second` below `first`, unless it is absolute.
pub fn join(first: &str, second: &str) -> String {
    if second.starts_with('/') {
        second.to_owned()
    } else if first.is_empty() || first.ends_with('/') {
        format!("{first}{second}")
    } else {
        format!("{first}/{second}")
    }
}

/// The directory name and the base name.
pub fn split(path: &str) -> (&str, &str) {
    let (head, tail) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let trimmed = head.trim_end_matches('/');
    (if trimmed.is_empty() { head } else { trimmed }, tail)
}

pub fn dirname(path: &str) -> &str {
    split(path).0
}

pub fn basename(path: &str) -> &str {
    split(path).1
}

/// The path without its extension, and the extension with its dot. Leading dots start no extension.
pub fn splitext(path: &str) -> (&str, &str) {
    let name = basename(path).trim_start_matches('.');
    path.split_at(path.len() - name.rfind('.').map_or(0, |dot| name.len() - dot))
}

/// Removes `.`, `..` and repeated slashes, without looking at the disk.
pub fn normpath(path: &str) -> String {
    let root = match path.len() - path.trim_start_matches('/').len() {
        0 => "",
        2 => "//",
        _ => "/",
    };
    let mut kept: Vec<&str> = Vec::new();
    for part in parts(path) {
        if part != ".." || (root.is_empty() && matches!(kept.last(), None | Some(&".."))) {
            kept.push(part);
        } else {
            kept.pop();
        }
    }
    if root.is_empty() && kept.is_empty() { ".".to_owned() } else { format!("{root}{}", kept.join("/")) }
}

fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !matches!(*part, "" | "."))
}

/// The normal absolute form of `path`, seen from `directory`.
pub fn abspath(path: &str, directory: &str) -> String {
    normpath(&join(directory, path))
}

/// The way from `start` to `path`, both seen from `directory`.
pub fn relpath(path: &str, start: &str, directory: &str) -> String {
    let (path, start) = (abspath(path, directory), abspath(start, directory));
    let shared = parts(&path).zip(parts(&start)).take_while(|(a, b)| a == b).count();
    let steps: Vec<&str> = parts(&start).skip(shared).map(|_| "..").chain(parts(&path).skip(shared)).collect();
    if steps.is_empty() { ".".to_owned() } else { steps.join("/") }
}

/// The longest path that all lie in. `None` if there are none, or if only some are absolute.
pub fn commonpath(paths: &[impl AsRef<str>]) -> Option<String> {
    let first = paths.first()?.as_ref();
    let mut shared: Vec<&str> = parts(first).collect();
    for path in paths.iter().map(AsRef::as_ref) {
        if path.starts_with('/') != first.starts_with('/') {
            return None;
        }
        shared.truncate(parts(path).zip(&shared).take_while(|(a, b)| a == *b).count());
    }
    Some(format!("{}{}", if first.starts_with('/') { "/" } else { "" }, shared.join("/")))
}

/// The absolute path with every symbolic link resolved. What does not exist, or loops, is kept as written.
pub fn realpath(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    let mut resolved = if path.is_absolute() { PathBuf::new() } else { std::env::current_dir().unwrap_or_default() };
    resolve(&mut resolved, path, &mut HashSet::new(), &mut 0);
    resolved
}

fn resolve(resolved: &mut PathBuf, path: &Path, open_links: &mut HashSet<PathBuf>, followed: &mut usize) {
    /// Far more than the kernel follows, yet a bound on the work for links that fan out.
    const MAX_LINKS: usize = 512;
    for component in path.components() {
        match component {
            Component::CurDir | Component::Prefix(_) => {}
            Component::RootDir => resolved.push("/"),
            Component::ParentDir => drop(resolved.pop()),
            Component::Normal(name) => {
                resolved.push(name);
                let Ok(target) = resolved.read_link() else { continue };
                let link = resolved.clone();
                if *followed < MAX_LINKS && open_links.insert(link.clone()) {
                    *followed += 1;
                    resolved.pop();
                    resolve(resolved, &target, open_links, followed);
                    open_links.remove(&link);
                }
            }
        }
    }
}

/// Replaces a leading `~` or `~user`. `home_of` gets the user's name, which is empty for a bare `~`.
pub fn expanduser(path: &str, home_of: impl FnOnce(&str) -> Option<String>) -> String {
    let Some(after_tilde) = path.strip_prefix('~') else { return path.to_owned() };
    let (user, rest) = after_tilde.split_at(after_tilde.find('/').unwrap_or(after_tilde.len()));
    let Some(home) = home_of(user) else { return path.to_owned() };
    let expanded = format!("{}{rest}", home.trim_end_matches('/'));
    if expanded.is_empty() { "/".to_owned() } else { expanded }
}

/// Replaces `$name` and `${name}`. A variable that is not set stays as written.
pub fn expandvars(text: &str, variable: impl Fn(&str) -> Option<String>) -> String {
    let mut output = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('$') {
        let (name, length) = match after.strip_prefix('{').and_then(|braced| braced.split_once('}')) {
            Some((name, _)) => (name, name.len() + 2),
            None => {
                let length = after.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
                (&after[..length], length)
            }
        };
        output.push_str(before);
        match Some(name).filter(|name| !name.is_empty()).and_then(&variable) {
            Some(value) => output.push_str(&value),
            None => output.extend(["$", &after[..length]]),
        }
        rest = &after[length..];
    }
    output + rest
}
