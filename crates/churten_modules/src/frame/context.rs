//! What belongs to one call of a module.

use std::ffi::{OsStr, OsString};
use std::fs::{DirBuilder, Permissions};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use churten_protocol::{Audit, Declined, Mode, Offer, Session, forecast};
use churten_value::{Map, Value};
use tempfile::TempDir;

use crate::{Cancel, Failure, Forecast, OrFail, Program};

/// Everything about a call but the module's name and arguments.
#[derive(Clone, Default)]
pub struct Request {
    pub mode: Mode,
    /// The task's turn has not come yet, so the module may only read the host.
    pub is_early: bool,
    pub forecast: Forecast,
    pub diff: bool,
    /// Without it, the call leaves no entry in the host's log.
    pub audit: Option<Audit>,
    pub verbosity: u8,
    /// The task's `environment`, laid over the agent's own.
    pub environment: Vec<(OsString, OsString)>,
    /// Where a temporary directory may go, best first. `~` and variables are expanded; the system's is tried last.
    pub temp_parents: Vec<PathBuf>,
    /// Leave the temporary directory behind.
    pub keep_remote_files: bool,
    /// `ansible_shell_executable`, where it is not `/bin/sh`.
    pub shell: Option<PathBuf>,
    /// `ansible_python_interpreter`, where it names one. Facts describe it, and `pip` installs for it.
    pub python: Option<PathBuf>,
    /// The soft limit on open files of the programs that the module starts.
    pub max_open_files: Option<u64>,
    /// File systems whose files all take the SELinux context of the mount.
    pub selinux_special_fs: Vec<String>,
    /// Put the validated arguments in the result, as `invocation`.
    pub inject_invocation: bool,
    /// A program that writes more bytes than this is ended, since its result could not be sent.
    pub max_output: Option<usize>,
    pub offer: Option<Offer>,
    pub session: Option<Session>,
    /// The file that came with the call.
    pub upload: Option<PathBuf>,
    pub cancel: Cancel,
    pub live_output: Option<LiveOutput>,
}

/// Receives the output of a program while it runs.
pub type LiveOutput = Arc<dyn Fn(Stream, &[u8]) + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// A module's view of its request. Requests share a process, so a module never changes the process's own environment,
/// directory or umask.
#[derive(Default)]
pub struct Context {
    request: Request,
    /// Whether the module can make its changes in a plan's forecast.
    writes_forecast: bool,
    notes: Mutex<Notes>,
    temp_dir: OnceLock<TempDir>,
}

/// What goes back with the result, whether the module fails or not.
#[derive(Default)]
pub(crate) struct Notes {
    pub warnings: Vec<Value>,
    pub deprecations: Vec<Value>,
    pub secrets: Vec<Value>,
    pub invocation: Option<Map>,
    pub is_changed: bool,
    /// Whether it has come to a point where it may do more than read the host.
    pub has_acted: bool,
    /// Whether it was given a [`Change`](crate::Change).
    pub has_had_change: bool,
    /// This stands whatever the module makes of the failure that told it.
    pub declined: Option<Declined>,
    pub log_entry: Option<String>,
    pub plan: forecast::Notes,
}

impl Context {
    pub fn new(request: Request) -> Self {
        Context { request, ..Context::default() }
    }

    pub(super) fn writing_forecast(self, writes_forecast: bool) -> Self {
        Context { writes_forecast, ..self }
    }

    pub fn request(&self) -> &Request {
        &self.request
    }

    /// Whether [`Context::change`] gives nothing. Ask only where Ansible's result differs for no other reason.
    pub fn check_mode(&self) -> bool {
        match self.request.mode {
            Mode::Apply => false,
            Mode::Check => true,
            Mode::Plan => !self.writes_forecast,
        }
    }

    /// Ends the call without a result. Do so only before anything has changed.
    pub fn decline(&self, reason: Declined) -> Failure {
        self.notes().declined.get_or_insert(reason);
        Failure::new("the module has declined the call")
    }

    pub fn wants_diff(&self) -> bool {
        self.request.diff
    }

    pub fn cancel(&self) -> &Cancel {
        &self.request.cancel
    }

    /// Sleeps, and fails as soon as the request is cancelled.
    pub fn sleep(&self, duration: Duration) -> Result<(), Failure> {
        self.wait_for_turn()?;
        self.cancel().sleep(duration)
    }

    pub fn warn(&self, message: impl Into<String>) {
        let (message, mut notes) = (Value::from(message.into()), self.notes());
        if !notes.warnings.contains(&message) {
            notes.warnings.push(message);
        }
    }

    /// `version` is the ansible-core version that drops the feature.
    pub fn deprecate(&self, message: impl Into<String>, version: &str) {
        let notice =
            [("msg", message.into()), ("version", version.into()), ("collection_name", "ansible.builtin".into())];
        self.notes().deprecations.push(Map::from_iter(notice).into());
    }

    /// Has the controller mask `secret` in all output from now on.
    pub fn add_secret(&self, secret: impl Into<String>) {
        self.notes().secrets.push(secret.into().into());
    }

    /// Prepares to run a program, given by its path or by a name to look up in the request's `PATH`.
    pub fn program(&self, name: impl AsRef<OsStr>) -> Program<'_> {
        Program::new(self, name.as_ref())
    }

    /// Prepares to run a system tool, which is also looked for in the `sbin` directories. Fails if there is none.
    pub fn tool(&self, name: &str) -> Result<Program<'_>, Failure> {
        Ok(self.program(self.require_executable(name)?))
    }

    /// Prepares to run `script` with the request's shell.
    pub fn shell(&self, script: impl AsRef<OsStr>) -> Program<'_> {
        self.program(self.request.shell.as_deref().unwrap_or(Path::new("/bin/sh"))).arg("-c").arg(script)
    }

    /// A directory that only this user can enter, made on first use and removed when the request ends.
    pub fn temp_dir(&self) -> Result<&Path, Failure> {
        if let Some(directory) = self.temp_dir.get() {
            return Ok(directory.path());
        }
        let mut parents = self.request.temp_parents.iter().map(|parent| self.expand_path(parent));
        let directory = match parents.find_map(|parent| self.make_temp_dir(&parent).ok()) {
            Some(directory) => directory,
            None => {
                let parent = self.env("TMPDIR").map_or_else(|| PathBuf::from("/tmp"), PathBuf::from);
                self.make_temp_dir(&parent)
                    .or_fail(|| format!("Cannot make a temporary directory in {}", parent.display()))?
            }
        };
        Ok(self.temp_dir.get_or_init(|| directory).path())
    }

    fn make_temp_dir(&self, parent: &Path) -> std::io::Result<TempDir> {
        DirBuilder::new().recursive(true).mode(0o700).create(parent)?;
        tempfile::Builder::new()
            .prefix("churten-")
            .permissions(Permissions::from_mode(0o700))
            .disable_cleanup(self.request.keep_remote_files)
            .tempdir_in(parent)
    }

    pub(crate) fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
