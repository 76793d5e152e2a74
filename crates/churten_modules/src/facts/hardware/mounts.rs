//! Mounted file systems, with their sizes and UUIDs.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use churten_value::{Map, Value, bytes, map};

use crate::facts::Host;
use crate::{Context, probe};

/// A line of `fstab` or `mtab`.
pub struct Entry {
    pub device: String,
    pub mount: String,
    pub fstype: String,
    pub options: String,
    pub dump: Option<i64>,
    pub passno: Option<i64>,
}

pub(super) fn collect(host: &Host) -> Value {
    let table = probe::read("/etc/mtab").or_else(|| probe::read("/proc/mounts")).unwrap_or_default();
    let is_storage = |entry: &Entry| {
        (entry.device.starts_with(['/', '\\']) || entry.device.contains(":/")) && entry.fstype != "none"
    };
    let entries: Vec<_> = table.lines().filter_map(Entry::parse).filter(is_storage).collect();
    let (uuids, bound) = (Uuids::new(host.context), bind_mounts());
    let mut mounts = Map::new();
    for (entry, size) in entries.iter().zip(sizes(&entries, Some(host.timeout))) {
        let mut facts = entry.facts();
        if bound.contains(&entry.mount) {
            facts.insert("options", format!("{},bind", entry.options));
        }
        if let Some(size) = size {
            facts.update(&size);
            facts.insert("uuid", uuids.of(&entry.device).unwrap_or("N/A"));
        } else {
            host.context.warn(format!("Timeout exceeded when getting mount info for {}", entry.mount));
            facts.insert("note", "the mount did not answer in time, so its size and UUID are missing");
        }
        mounts.insert(&entry.mount, facts);
    }
    mounts.values().collect()
}

impl Entry {
    pub fn parse(line: &str) -> Option<Self> {
        let mut fields = line.split_whitespace().map(unescape);
        Some(Entry {
            device: fields.next().filter(|device| !device.starts_with('#'))?,
            mount: fields.next()?,
            fstype: fields.next()?,
            options: fields.next()?,
            dump: fields.next().and_then(|number| number.parse().ok()),
            passno: fields.next().and_then(|number| number.parse().ok()),
        })
    }

    pub fn facts(&self) -> Map {
        let mut facts = map! { "mount" => &self.mount, "device" => &self.device, "fstype" => &self.fstype, "options" => &self.options };
        facts.extend([("dump", self.dump), ("passno", self.passno)].into_iter().filter(|(_, number)| number.is_some()));
        facts
    }
}

/// Undoes the octal escapes, such as `\040`, that stand for white space.
fn unescape(field: &str) -> String {
    let mut pieces = field.split('\\');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok()) {
            Some(byte) => text.extend(std::iter::once(char::from(byte)).chain(piece[3..].chars())),
            None => text.extend(["\\", piece]),
        }
    }
    text
}

/// The mount points that show only a part of their file system.
fn bind_mounts() -> HashSet<String> {
    let table = probe::text("/proc/self/mountinfo");
    let bound = table.lines().filter_map(|line| {
        let mut fields = line.split(' ').skip(3);
        fields.next().filter(|root| *root != "/").and(fields.next()).map(unescape)
    });
    bound.collect()
}

/// The size facts of each entry, or `None` where they took too long.
///
/// A server that is down can block the call for ever, so those calls get threads that nobody waits for.
pub fn sizes(entries: &[Entry], timeout: Option<Duration>) -> Vec<Option<Map>> {
    const LOCAL: [&str; 12] =
        ["ext2", "ext3", "ext4", "xfs", "btrfs", "vfat", "squashfs", "overlay", "tmpfs", "proc", "sysfs", "cgroup2"];
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let start = |entry: &Entry| {
        let (sender, receiver) = mpsc::channel();
        let mount = bytes::to_path(&entry.mount);
        let measure = move || drop(sender.send(size(&mount)));
        if LOCAL.contains(&entry.fstype.as_str()) {
            measure()
        } else {
            drop(std::thread::Builder::new().spawn(measure))
        }
        receiver
    };
    let finish = |answer: mpsc::Receiver<Map>| match deadline {
        Some(deadline) => answer.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
        None => answer.recv().ok(),
    };
    entries.iter().map(start).collect::<Vec<_>>().into_iter().map(finish).collect()
}

fn size(mount: &Path) -> Map {
    let Ok(status) = rustix::fs::statvfs(mount) else { return Map::new() };
    map! {
        "size_total" => status.f_frsize.saturating_mul(status.f_blocks),
        "size_available" => status.f_frsize.saturating_mul(status.f_bavail),
        "block_size" => status.f_bsize,
        "block_total" => status.f_blocks,
        "block_available" => status.f_bavail,
        "block_used" => i128::from(status.f_blocks) - i128::from(status.f_bavail),
        "inode_total" => status.f_files,
        "inode_available" => status.f_favail,
        "inode_used" => i128::from(status.f_files) - i128::from(status.f_favail),
    }
}

/// File system UUIDs: from udev's links, or without udev from `lsblk`.
pub struct Uuids<'a> {
    context: &'a Context,
    by_device: OnceCell<HashMap<PathBuf, String>>,
}

impl<'a> Uuids<'a> {
    pub fn new(context: &'a Context) -> Self {
        Uuids { context, by_device: OnceCell::new() }
    }

    pub fn of(&self, device: &str) -> Option<&str> {
        let device = Path::new(device).starts_with("/dev").then(|| Path::new(device).canonicalize().ok())??;
        device.metadata().ok().filter(|status| status.file_type().is_block_device())?;
        self.by_device.get_or_init(|| self.read()).get(&device).map(String::as_str)
    }

    fn read(&self) -> HashMap<PathBuf, String> {
        let links = Path::new("/dev/disk/by-uuid");
        let resolved = |device: &Path, uuid: &str| Some((device.canonicalize().ok()?, uuid.to_owned()));
        if links.exists() {
            return probe::names(links).iter().filter_map(|uuid| resolved(&links.join(uuid), uuid)).collect();
        }
        let options = ["--list", "--noheadings", "--paths", "--output", "NAME,UUID", "--exclude", "2"];
        let report = self.context.tool("lsblk").ok().and_then(|lsblk| lsblk.args(options).read()).unwrap_or_default();
        let rows = probe::pairs(&report, ' ').filter(|(_, uuid)| !uuid.is_empty());
        rows.filter_map(|(device, uuid)| resolved(Path::new(device), uuid)).collect()
    }
}
