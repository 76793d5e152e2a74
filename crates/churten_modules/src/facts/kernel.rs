//! What the running kernel says of itself.

use std::os::unix::fs::MetadataExt;

use churten_value::{Map, Value, map};

use super::Host;
use crate::{Context, probe};

/// `cmdline` keeps the last value of a repeated parameter, and `proc_cmdline` all of them.
pub(super) fn command_line(_: &Host) -> Map {
    let Some(line) = probe::read("/proc/cmdline") else { return Map::new() };
    let (mut last, mut all) = (Map::new(), Map::new());
    for word in line.split_whitespace() {
        let (name, value) =
            word.split_once('=').map_or((word, Value::from(true)), |(name, value)| (name, value.into()));
        let gathered = match all.get(name).filter(|_| word.contains('=')) {
            Some(earlier) => earlier.as_items().iter().chain([&value]).collect(),
            None => value.clone(),
        };
        all.insert(name, gathered);
        last.insert(name, value);
    }
    map! { "cmdline" => last, "proc_cmdline" => all }
}

pub(super) fn load_average(_: &Host) -> Map {
    let Some([one, five, fifteen]) = churten_os::load_averages() else { return Map::new() };
    map! { "loadavg" => map! { "1m" => one, "5m" => five, "15m" => fifteen } }
}

pub(super) fn chroot(host: &Host) -> Map {
    map! { "is_chroot" => is_chroot(host.context) }
}

pub fn is_chroot(context: &Context) -> bool {
    const BTRFS: u64 = 0x9123_683E;
    const XFS: u64 = 0x5846_5342;
    if context.env("debian_chroot").is_some_and(|name| !name.is_empty()) {
        return true;
    }
    let Ok(ours) = std::fs::metadata("/") else { return false };
    if let Ok(first) = std::fs::metadata("/proc/1/root/.") {
        return (ours.dev(), ours.ino()) != (first.dev(), first.ino());
    }
    // Only root may look there. Otherwise, the top of a file system has a well-known inode.
    let top = match rustix::fs::statfs("/").map(|status| status.f_type as u64) {
        Ok(BTRFS) => 256,
        Ok(XFS) => 128,
        _ => 2,
    };
    ours.ino() != top
}
