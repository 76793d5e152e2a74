//! Looking at a host: reads for which a missing or unreadable file is an answer, not an error.

use std::fs::OpenOptions;
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use churten_value::bytes;

/// The file's text without the white space around it, unless that leaves nothing.
pub fn read(path: impl AsRef<Path>) -> Option<String> {
    // Not blocking keeps a pipe or a device from hanging the task.
    let mut file = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path).ok()?;
    let mut content = Vec::with_capacity(4096);
    file.read_to_end(&mut content).ok()?;
    Some(bytes::decode(content.trim_ascii()).into_owned()).filter(|text| !text.is_empty())
}

/// Like [`read`], with empty text for nothing.
pub fn text(path: impl AsRef<Path>) -> String {
    read(path).unwrap_or_default()
}

pub fn number(path: impl AsRef<Path>) -> Option<i64> {
    read(path)?.parse().ok()
}

pub fn exists(path: impl AsRef<Path>) -> bool {
    path.as_ref().exists()
}

/// The names in a directory, in the order in which the system lists them.
pub fn names(directory: impl AsRef<Path>) -> Vec<String> {
    let entries = directory.as_ref().read_dir().into_iter().flatten().flatten();
    entries.map(|entry| bytes::from_path(entry.file_name().as_ref()).into_owned()).collect()
}

/// The last part of what a symbolic link points to.
pub fn link_name(path: impl AsRef<Path>) -> Option<String> {
    Some(bytes::from_path(path.as_ref().read_link().ok()?.file_name()?.as_ref()).into_owned())
}

/// The key and value of each line that has `separator`, trimmed.
pub fn pairs(text: &str, separator: char) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    text.lines().filter_map(move |line| line.split_once(separator)).map(|(key, value)| (key.trim(), value.trim()))
}

/// The value on the last line that sets `key`.
pub fn value_of<'a>(text: &'a str, separator: char, key: &str) -> Option<&'a str> {
    pairs(text, separator).rfind(|(name, _)| *name == key).map(|(_, value)| value)
}

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// Applies `work` to every item on a few threads, and keeps the order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    const THREADS: usize = 8;
    let queue = Mutex::new(items.iter().enumerate());
    let take = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let serve = || std::iter::from_fn(take).map(|(place, item)| (place, work(item))).collect::<Vec<_>>();
    let mut results = std::thread::scope(|scope| {
        let helpers: Vec<_> = (1..items.len().min(THREADS)).map(|_| scope.spawn(serve)).collect();
        serve().into_iter().chain(helpers.into_iter().flat_map(joined)).collect::<Vec<_>>()
    });
    results.sort_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}

/// The result of a thread; its panic carries on in this one.
pub fn joined<R>(thread: std::thread::ScopedJoinHandle<R>) -> R {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
