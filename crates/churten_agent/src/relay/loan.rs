//! A copy of this program for another user to start, since only root can reach the one that is running.
//!
//! Copying a file is several times quicker than sending it through that user's shell.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;

use churten_modules::files::close_for_running;
use rustix::fs::StatVfsMountFlags;
use tempfile::TempPath;

use crate::process;

/// Nobody else can change the copy, and it is removed when it is dropped.
pub fn lend() -> Option<TempPath> {
    ["/dev/shm", "/tmp", "/var/tmp"].into_iter().find_map(|folder| copy_into(folder).ok())
}

fn copy_into(folder: &str) -> io::Result<TempPath> {
    if rustix::fs::statvfs(folder)?.f_flag.contains(StatVfsMountFlags::NOEXEC) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let (mut file, path) = tempfile::Builder::new().prefix("churten-agent.").tempfile_in(folder)?.into_parts();
    io::copy(&mut File::open(process::own_program())?, &mut file)?;
    file.set_permissions(Permissions::from_mode(0o555))?;
    close_for_running(file, &path);
    Ok(path)
}
