use std::ffi::{OsStr, OsString};
use std::fs::{File, Permissions};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::Command;

use rustix::io::FdFlags;
use rustix::process::{Pid, Uid};
use rustix::pty::{self, OpenptFlags};
use tempfile::TempDir;

const SOCKET_FILE: &str = "socket";

/// Others are kept out by the mode of its directory.
pub struct PrivateListener {
    socket: UnixListener,
    directory: TempDir,
}

impl PrivateListener {
    /// The name is left out, since a socket's whole path has room for only about 100 bytes.
    pub fn bind(_name: &str) -> io::Result<Self> {
        let directory =
            tempfile::Builder::new().prefix("churten-").permissions(Permissions::from_mode(0o700)).tempdir()?;
        let socket = UnixListener::bind(directory.path().join(SOCKET_FILE))?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, directory })
    }

    pub fn address(&self) -> OsString {
        self.directory.path().join(SOCKET_FILE).into()
    }

    pub fn connect(address: &OsStr) -> io::Result<UnixStream> {
        UnixStream::connect(address)
    }

    pub fn accept(&self) -> io::Result<UnixStream> {
        let (caller, _) = self.socket.accept()?;
        // On macOS it has inherited the listener's setting.
        caller.set_nonblocking(false)?;
        Ok(caller)
    }

    pub fn fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

fn needs_linux(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, format!("{what} needs Linux"))
}

pub fn claim_name(_name: &str) -> io::Result<UnixListener> {
    Err(needs_linux("an abstract socket"))
}

pub fn holder_of(_name: &str) -> io::Result<Uid> {
    Err(needs_linux("an abstract socket"))
}

pub fn file_in_memory(name: &str) -> io::Result<(File, String)> {
    Err(needs_linux(&format!("keeping a {name} in memory")))
}

pub fn open_terminal() -> io::Result<OwnedFd> {
    let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&master, FdFlags::CLOEXEC)?;
    Ok(master)
}

/// There is no such signal, so the program may outlive a controller that is killed.
pub fn end_with_parent(_command: &mut Command) {}

fn printed_by(program: &str, arguments: &[&str]) -> Option<String> {
    String::from_utf8(Command::new(program).args(arguments).output().ok()?.stdout).ok()
}

pub fn children_of(parent: Pid) -> Vec<Pid> {
    let children = printed_by("pgrep", &["-P", &parent.to_string()]).unwrap_or_default();
    children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
}

pub fn umask() -> Option<u32> {
    u32::from_str_radix(printed_by("/bin/sh", &["-c", "umask"])?.trim(), 8).ok()
}

pub fn allow_huge_pages() {}

// Only an agent asks for the rest.

pub fn inode_flags(_file: &OwnedFd) -> Option<u32> {
    None
}

pub fn inode_generation(_file: &OwnedFd) -> Option<u32> {
    None
}

pub fn capabilities() -> Option<[u64; 3]> {
    None
}

pub fn load_averages() -> Option<[f64; 3]> {
    None
}

pub fn usable_processors() -> Option<usize> {
    None
}

pub fn route_socket() -> Option<OwnedFd> {
    None
}
