//! What the host's `file` says of a file.
//!
//! Nearly all of that program's time goes to preparing its patterns, so one is kept running and asked again.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use rustix::event::{PollFd, PollFlags, Timespec};

use crate::Context;
use crate::files::Stamp;

const FLAGS: [&str; 2] = ["--mime-type", "--mime-encoding"];

/// The patterns, where distributions keep them, and root's own.
const PATTERNS: [&str; 7] = [
    "/etc/magic",
    "/etc/magic.mgc",
    "/usr/share/misc/magic",
    "/usr/share/misc/magic.mgc",
    "/usr/share/file/misc/magic.mgc",
    "/root/.magic",
    "/root/.magic.mgc",
];

/// Some versions answer only when their input ends.
const PATIENCE: Timespec = Timespec { tv_sec: 1, tv_nsec: 0 };

static IDLE: Mutex<Option<Running>> = Mutex::new(None);
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// It ends with the agent, when its input closes.
struct Running {
    child: Child,
    origins: Origins,
}

/// All that a new `file` would depend on.
#[derive(PartialEq)]
struct Origins {
    environment: Vec<(OsString, OsString)>,
    /// Of the program and its patterns.
    files: Vec<Stamp>,
}

/// The type and the character set. `file` is asked only where they depend on the content.
pub fn of(context: &Context, path: &Path) -> Option<(String, String)> {
    let program = context.require_executable("file").ok()?;
    let status = path.symlink_metadata().ok()?;
    let plain = match status.file_type() {
        kind if kind.is_dir() => Some("inode/directory"),
        kind if kind.is_file() && status.len() == 0 => Some("inode/x-empty"),
        // That variable has `file` follow links, and what it says of a broken one depends on its version.
        kind if kind.is_symlink() && path.exists() && context.env("POSIXLY_CORRECT").is_none() => Some("inode/symlink"),
        _ => None,
    };
    if let Some(kind) = plain {
        return Some((kind.into(), "binary".into()));
    }
    let ask_anew = || context.program(&program).args(FLAGS).arg("--").arg(path).read();
    let answer = ask_running(context, &program, path).or_else(ask_anew)?;
    let (kind, charset) = answer.rsplit_once(':')?.1.split_once(';')?;
    Some((kind.trim().into(), charset.split_once('=')?.1.trim().into()))
}

fn ask_running(context: &Context, program: &Path, path: &Path) -> Option<String> {
    // Another user's process would stand in the way of `userdel`.
    let may_keep = rustix::process::geteuid().is_root() && context.env("MAGIC").is_none();
    let is_printable = |name: &&str| name.starts_with('/') && name.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    let name = path.to_str().filter(is_printable).filter(|_| may_keep && !HAS_FAILED.load(Ordering::Relaxed))?;
    let (origins, idle) = (Origins::of(context, program), || IDLE.lock().unwrap_or_else(PoisonError::into_inner));
    let kept = idle().take().filter(|running| running.origins == origins);
    let mut running = kept.or_else(|| Running::start(context, program, origins))?;
    let answer = running.ask(context, name);
    match answer {
        Some(_) => *idle() = Some(running),
        None => HAS_FAILED.store(true, Ordering::Relaxed),
    }
    answer
}

impl Origins {
    fn of(context: &Context, program: &Path) -> Self {
        let files = PATTERNS.map(Stamp::of).into_iter().chain([Stamp::of(program)]).collect();
        Self { environment: context.request().environment.clone(), files }
    }
}

impl Running {
    fn start(context: &Context, program: &Path, origins: Origins) -> Option<Self> {
        let program = context.program(program).args(FLAGS).args(["--no-buffer", "-00", "--files-from", "-"]).dir("/");
        let mut command = program.command().ok()?;
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        Some(Self { child: command.spawn().ok()?, origins })
    }

    /// The answer as a `file` of its own would print it. Here the name and the description each end in a null byte.
    fn ask(&mut self, context: &Context, name: &str) -> Option<String> {
        let _group = context.cancel().adopt(&self.child);
        self.child.stdin.as_mut()?.write_all(format!("{name}\n").as_bytes()).ok()?;
        let (output, mut heard, mut chunk) = (self.child.stdout.as_mut()?, Vec::new(), [0; 4096]);
        while memchr::memchr_iter(0, &heard).count() < 2 {
            rustix::event::poll(&mut [PollFd::new(output, PollFlags::IN)], Some(&PATIENCE))
                .ok()
                .filter(|ready| *ready > 0)?;
            let size = output.read(&mut chunk).ok().filter(|size| *size > 0)?;
            heard.extend_from_slice(&chunk[..size]);
        }
        let description = str::from_utf8(&heard).ok()?.strip_prefix(name)?.strip_prefix('\0')?.strip_suffix('\0')?;
        Some(format!("{name}: {description}"))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
