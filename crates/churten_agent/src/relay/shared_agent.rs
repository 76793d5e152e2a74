//! A copy of this program for another user to start, since only root can reach the one that is running.
//!
//! Linking or copying the file is several times quicker than sending it through that user's shell.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use churten_source::close_for_running;
use rustix::fs::{AtFlags, CWD, StatVfsMountFlags};
use tempfile::{Builder, TempPath};

use crate::process;

const PREFIX: &str = "churten-agent.";

/// Nobody else can change the copy, and it is removed when it is dropped.
pub fn share_agent() -> Option<TempPath> {
    let can_execute = |directory: &&str| {
        rustix::fs::statvfs(*directory).is_ok_and(|it| !it.f_flag.contains(StatVfsMountFlags::NOEXEC))
    };
    let directories = || ["/dev/shm", "/tmp", "/var/tmp"].into_iter().filter(can_execute);
    directories()
        .find_map(|directory| link_into(directory).ok())
        .or_else(|| directories().find_map(|directory| copy_into(directory).ok()))
}

fn link_into(directory: &str) -> io::Result<TempPath> {
    let program = process::own_program();
    if program.metadata()?.permissions().mode() & 0o777 != 0o755 {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let link = |path: &Path| Ok(rustix::fs::linkat(CWD, &program, CWD, path, AtFlags::SYMLINK_FOLLOW)?);
    Ok(Builder::new().prefix(PREFIX).make_in(directory, link)?.into_temp_path())
}

fn copy_into(directory: &str) -> io::Result<TempPath> {
    let (mut file, path) = Builder::new().prefix(PREFIX).tempfile_in(directory)?.into_parts();
    io::copy(&mut File::open(process::own_program())?, &mut file)?;
    file.set_permissions(Permissions::from_mode(0o555))?;
    close_for_running(file, &path);
    Ok(path)
}
