use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::fs::MemfdFlags;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use rustix::process::{Pid, Signal, Uid};
use rustix::pty::{self, OpenptFlags};

/// A socket that serves only this user's processes. Accepting does not wait.
pub struct PrivateListener {
    socket: UnixListener,
    name: String,
}

impl PrivateListener {
    /// `name` is one that nobody can guess.
    pub fn bind(name: &str) -> io::Result<Self> {
        let socket = claim_name(name)?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, name: name.into() })
    }

    pub fn address(&self) -> OsString {
        self.name.clone().into()
    }

    pub fn connect(address: &OsStr) -> io::Result<UnixStream> {
        UnixStream::connect_addr(&SocketAddr::from_abstract_name(address.as_bytes())?)
    }

    pub fn accept(&self) -> io::Result<UnixStream> {
        let (caller, _) = self.socket.accept()?;
        // Any user of this machine can connect to the socket.
        if rustix::net::sockopt::socket_peercred(&caller)?.uid != rustix::process::geteuid() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(caller)
    }

    pub fn fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

/// Binds a name in the abstract namespace of Unix sockets. It is free again when its holder ends, in whatever way.
pub fn claim_name(name: &str) -> io::Result<UnixListener> {
    UnixListener::bind_addr(&SocketAddr::from_abstract_name(name)?)
}

/// The user who has [claimed](claim_name) the name.
pub fn holder_of(name: &str) -> io::Result<Uid> {
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let socket = rustix::net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
    rustix::net::connect(&socket, &SocketAddrUnix::new_abstract_name(name.as_bytes())?)?;
    Ok(rustix::net::sockopt::socket_peercred(&socket)?.uid)
}

/// A file that is on no disk, and the path by which this user's other processes can open it.
pub fn file_in_memory(name: &str) -> io::Result<(File, String)> {
    let file = rustix::fs::memfd_create(name, MemfdFlags::CLOEXEC)?;
    let path = format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd());
    Ok((file.into(), path))
}

/// The master of a new terminal.
pub fn open_terminal() -> io::Result<OwnedFd> {
    Ok(pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?)
}

/// Has the program get `SIGTERM` when the thread that starts it ends.
#[expect(unsafe_code, reason = "the signal has to be set between fork and exec")]
pub fn end_with_parent(command: &mut Command) {
    // SAFETY: the closure makes one system call and allocates nothing.
    unsafe { command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::TERM))?)) };
}

pub fn children_of(parent: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let children: String = threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
    children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
}

/// The system call can only tell it by changing it, which other threads would notice.
pub fn umask() -> Option<u32> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    u32::from_str_radix(status.lines().find_map(|line| line.strip_prefix("Umask:"))?.trim(), 8).ok()
}

pub fn allow_huge_pages() {
    _ = rustix::thread::disable_transparent_huge_pages(false);
}

/// The bits that `lsattr` shows.
pub fn inode_flags(file: &OwnedFd) -> Option<u32> {
    Some(rustix::fs::ioctl_getflags(file).ok()?.bits())
}

#[expect(unsafe_code, reason = "`rustix` does not have this request")]
pub fn inode_generation(file: &OwnedFd) -> Option<u32> {
    let mut generation: libc::c_long = 0;
    // SAFETY: the request writes at most one `long`.
    let status = unsafe { libc::ioctl(file.as_raw_fd(), libc::FS_IOC_GETVERSION, &mut generation) };
    (status == 0).then_some(generation as u32)
}

/// The effective, permitted and inheritable ones.
pub fn capabilities() -> Option<[u64; 3]> {
    let sets = rustix::thread::capabilities(None).ok()?;
    Some([sets.effective, sets.permitted, sets.inheritable].map(|set| set.bits()))
}

/// Over one, five and fifteen minutes.
pub fn load_averages() -> Option<[f64; 3]> {
    // The kernel counts in 65536ths.
    Some(rustix::system::sysinfo().loads.map(|load| load as f64 / 65536.0))
}

pub fn usable_processors() -> Option<usize> {
    Some(rustix::thread::sched_getaffinity(None).ok()?.count() as usize)
}

/// A socket for `rtnetlink(7)`.
#[expect(unsafe_code, reason = "`rustix` does not have this option")]
pub fn route_socket() -> Option<OwnedFd> {
    let socket = rustix::net::socket_with(AddressFamily::NETLINK, SocketType::RAW, SocketFlags::CLOEXEC, None).ok()?;
    // With this the kernel filters dumps, which spares a router from listing its whole table. Old ones ignore it.
    let on: libc::c_int = 1;
    let (level, option, size) = (libc::SOL_NETLINK, libc::NETLINK_GET_STRICT_CHK, size_of_val(&on) as libc::socklen_t);
    // SAFETY: the socket is open, and the pointer and size describe `on`.
    unsafe { libc::setsockopt(socket.as_raw_fd(), level, option, (&raw const on).cast(), size) };
    Some(socket)
}
