//! Work that damages a host if it is stopped half-way.
//!
//! A cancelled task's programs are ended, but a killed `dpkg` leaves its package half-configured and blocks every later
//! install, and a killed `useradd` leaves an account in only some of its files. Any module or script may have started
//! such a program, so the running processes are asked, not the task. One is in a transaction if it has a known name, or
//! holds the lock of a package or account database, as a Python module does that uses `librpm` itself.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant};

use super::processes::Process;

#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    // Packages
    "apk", "apt", "apt-get", "aptitude", "dnf", "dnf-3", "dnf5", "dpkg", "dpkg-divert", "dpkg-reconfigure", "emerge",
    "flatpak", "microdnf", "opkg", "pacman", "pip", "pip3", "rpm", "rpm-ostree", "rpmdb", "tdnf", "unattended-upgrade",
    "update-alternatives", "xbps-install", "xbps-remove", "yum", "zypper",
    // Accounts
    "addgroup", "adduser", "chage", "chpasswd", "delgroup", "deluser", "gpasswd", "groupadd", "groupdel", "groupmod",
    "lgroupadd", "lgroupdel", "lgroupmod", "luseradd", "luserdel", "lusermod", "newusers", "useradd", "userdel",
    "usermod",
    // Booting
    "dkms", "dracut", "grub-install", "grub-mkconfig", "grub2-install", "grub2-mkconfig", "grubby", "mkinitcpio",
    "mkinitramfs", "update-initramfs",
    // The network, whose loss may be the very reason that the task is stopped
    "ifdown", "ifreload", "ifup", "netplan",
    // Disks
    "cryptsetup", "e2fsck", "lvextend", "lvreduce", "lvresize", "parted", "pvmove", "resize2fs", "sfdisk", "xfs_repair",
];

const LOCK_FILES: [&str; 6] = [
    "/var/lib/dpkg/lock",
    "/var/lib/dpkg/lock-frontend",
    "/var/lib/rpm/.rpm.lock",
    "/usr/lib/sysimage/rpm/.rpm.lock",
    "/lib/apk/db/lock",
    "/etc/.pwd.lock",
];

/// The kernel keeps this much of a program's name.
const MAX_NAME_BYTES: usize = 15;

/// A script that runs `dpkg --unpack` and then `dpkg --configure` must not be ended in between.
const MAX_GAP: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// Whether a process for which `is_root` holds, or one below it, is in a transaction.
pub(super) fn is_under_way(is_root: impl Fn(&Process) -> bool) -> bool {
    let processes = Process::trees(is_root);
    if processes.iter().any(is_known_program) {
        return true;
    }
    let holders = lock_holders();
    processes.iter().any(|process| holders.contains(&process.id))
}

/// Returns once no transaction has been seen for a while, or at once if there is none now.
pub(super) fn wait(is_root: impl Fn(&Process) -> bool) {
    let mut last_seen = None;
    loop {
        if is_under_way(&is_root) {
            last_seen = Some(Instant::now());
        }
        if last_seen.is_none_or(|seen| seen.elapsed() > MAX_GAP) {
            return;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// For a process that is about to exit. It reads the output of what it has started, which would die of the broken pipe.
pub fn wait_for_own_transactions() {
    let own_id = rustix::process::getpid().as_raw_pid();
    wait(|process| process.parent == own_id);
}

fn is_known_program(process: &Process) -> bool {
    if PROGRAMS.iter().any(|name| name[..name.len().min(MAX_NAME_BYTES)] == process.name) {
        return true;
    }
    process.name.starts_with("python") && process.arguments().windows(2).any(|pair| pair == ["-m", "pip"])
}

/// A line of `/proc/locks` is `1: POSIX ADVISORY WRITE PID MAJOR:MINOR:INODE 0 EOF`. The device is not compared, since
/// on Btrfs and overlays it is not the one that `stat` gives.
fn lock_holders() -> HashSet<i32> {
    let files = LOCK_FILES.iter().filter_map(|path| Path::new(path).metadata().ok());
    let inodes: Vec<u64> = files.map(|file| file.ino()).collect();
    let holder = |line: &str| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let [_, _, _, "WRITE", id, file, ..] = fields[..] else { return None };
        let inode = file.rsplit(':').next()?.parse().ok()?;
        if inodes.contains(&inode) { id.parse().ok() } else { None }
    };
    std::fs::read_to_string("/proc/locks").unwrap_or_default().lines().filter_map(holder).collect()
}
