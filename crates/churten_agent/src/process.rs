//! The state of the agent's own process, which is the same for all requests.

#![expect(unsafe_code, reason = "the name services and signal handlers are the C library's")]

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use churten_value::bytes::to_path;
use rustix::fs::Access;

static IS_SIGNALLED: AtomicBool = AtomicBool::new(false);
static DIRECTORY: OnceLock<PathBuf> = OnceLock::new();

pub fn prepare() {
    #[cfg(target_env = "gnu")]
    keep_name_services_out();
    // Started through /proc, it would be called `exe` or by a number.
    _ = rustix::thread::set_name(c"churten-agent");
    // A become user starts out in the login user's home, which may be closed to it.
    let can_use = |directory: &Path| rustix::fs::access(directory, Access::READ_OK | Access::EXEC_OK).is_ok();
    if !std::env::current_dir().is_ok_and(|directory| can_use(&directory)) {
        let mut directories =
            std::env::var_os("HOME").map(PathBuf::from).into_iter().chain(["/tmp".into(), "/".into()]);
        directories.any(|directory| can_use(&directory) && std::env::set_current_dir(directory).is_ok());
    }
    _ = std::env::current_dir().map(|directory| DIRECTORY.set(directory));
}

/// Enters the working directory anew, as a new process would, since a task may have replaced it or mounted over it.
pub fn regain_directory() {
    _ = DIRECTORY.get().map(std::env::set_current_dir);
}

/// A static glibc crashes when it loads the host's NSS libraries, so it is told to use only what is built into it.
/// Modules ask `getent` for the rest.
#[cfg(target_env = "gnu")]
fn keep_name_services_out() {
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const libc::c_char, services: *const libc::c_char) -> libc::c_int;
    }
    let from_files =
        [c"passwd", c"group", c"shadow", c"gshadow", c"initgroups", c"services", c"protocols", c"networks"];
    for (database, services) in
        from_files.map(|database| (database, c"files")).into_iter().chain([(c"hosts", c"files dns")])
    {
        // SAFETY: both are strings that end in a null byte, and no lookup is under way.
        unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
    }
}

/// Takes the standard input and output for frames, so that nothing else can read or write them.
pub fn take_streams() -> io::Result<(OwnedFd, OwnedFd)> {
    let streams = (io::stdin().as_fd().try_clone_to_owned()?, io::stdout().as_fd().try_clone_to_owned()?);
    let nothing = File::options().read(true).write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdin(&nothing)?;
    rustix::stdio::dup2_stdout(&nothing)?;
    Ok(streams)
}

/// From now on, a signal to end sets [`is_signalled`], so that the agent can clean up first.
pub fn catch_signals() {
    extern "C" fn note(_signal: libc::c_int) {
        IS_SIGNALLED.store(true, Ordering::Relaxed);
    }
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
        // SAFETY: the handler only stores to an atomic.
        unsafe { libc::signal(signal, note as *const () as libc::sighandler_t) };
    }
}

pub fn is_signalled() -> bool {
    IS_SIGNALLED.load(Ordering::Relaxed)
}

/// A path to this program that works even if its file has been removed.
pub fn own_program() -> PathBuf {
    static EMULATED: OnceLock<Option<File>> = OnceLock::new();
    let entry = match EMULATED.get_or_init(emulated_program) {
        Some(file) => format!("fd/{}", file.as_raw_fd()),
        None => "exe".to_owned(),
    };
    let by_process = PathBuf::from(format!("/proc/{}/{entry}", std::process::id()));
    if by_process.exists() { by_process } else { std::env::args_os().next().unwrap_or_default().into() }
}

/// Under an emulator such as qemu, `exe` leads to the emulator, and to this program only when it opens that itself.
fn emulated_program() -> Option<File> {
    let opened = File::open("/proc/self/exe").ok()?;
    (opened.metadata().ok()?.ino() != std::fs::metadata("/proc/self/exe").ok()?.ino()).then_some(opened)
}

/// The paths at which a shell looks for `program`, up to the one that has it. Without `search_path`, that is our own.
pub fn paths_tried_for(program: &str, search_path: Option<OsString>) -> Vec<PathBuf> {
    if program.contains('/') {
        return vec![to_path(program)];
    }
    let search_path = search_path.or_else(|| std::env::var_os("PATH")).unwrap_or_else(|| "/usr/bin:/bin".into());
    let mut paths = Vec::new();
    for directory in std::env::split_paths(&search_path) {
        let path = directory.join(to_path(program));
        let is_found = path.is_file() && rustix::fs::access(&path, Access::EXEC_OK).is_ok();
        paths.push(path);
        if is_found {
            break;
        }
    }
    paths
}

/// Whether the file is a program and no script. A script that cannot be read cannot be run.
pub fn is_compiled(path: &Path) -> bool {
    let mut magic = [0; 4];
    match File::open(path).and_then(|mut file| file.read_exact(&mut magic)) {
        Ok(()) => &magic == b"\x7fELF",
        Err(error) => error.kind() == io::ErrorKind::PermissionDenied,
    }
}
