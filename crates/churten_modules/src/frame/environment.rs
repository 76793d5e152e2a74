//! The request's environment, and what depends on it: expanding paths, the time zone, and finding executables.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use churten_pystd::path::{expanduser, expandvars};
use churten_value::bytes;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::{Context, Failure, accounts};

const SBIN: [&str; 3] = ["/sbin", "/usr/sbin", "/usr/local/sbin"];

impl Context {
    /// A variable of the task's `environment`, or else of the agent's.
    pub fn env(&self, name: impl AsRef<OsStr>) -> Option<OsString> {
        let name = name.as_ref();
        let from_task = self.request().environment.iter().rev().find(|(key, _)| key == name);
        from_task.map(|(_, value)| value.clone()).or_else(|| std::env::var_os(name))
    }

    /// The whole environment; where a name comes twice, the later one counts.
    pub fn env_vars(&self) -> impl Iterator<Item = (OsString, OsString)> {
        std::env::vars_os().chain(self.request().environment.iter().cloned())
    }

    /// A variable as text.
    pub fn env_text(&self, name: &str) -> Option<String> {
        self.env(name).map(|value| bytes::decode(value.as_bytes()).into_owned())
    }

    /// Expands `$NAME` and then `~`, as for a parameter of type path.
    pub fn expand_path(&self, path: impl AsRef<Path>) -> PathBuf {
        bytes::to_path(&self.expand(&bytes::from_path(path.as_ref())))
    }

    /// Like [`expand_path`](Self::expand_path), for text.
    pub fn expand(&self, text: &str) -> String {
        self.expand_user(&expandvars(text, |name| self.env_text(name)))
    }

    /// Replaces a leading `~` or `~name`, unless there is no such user.
    pub fn expand_user(&self, path: &str) -> String {
        let home_of = |user: accounts::User| bytes::from_path(&user.home).into_owned();
        expanduser(path, |name| match name {
            "" => self.env_text("HOME").or_else(|| accounts::current_user().map(home_of)),
            _ => accounts::user_by_name(name).map(home_of),
        })
    }

    /// The zone that `TZ` names, or else the host's. It is read each time, since an earlier task may have changed it.
    pub fn time_zone(&self) -> TimeZone {
        let from_file = |path: &Path| TimeZone::tzif("local", &std::fs::read(path).ok()?).ok();
        let Some(setting) = self.env_text("TZ") else {
            return from_file(Path::new("/etc/localtime")).unwrap_or(TimeZone::UTC);
        };
        let setting = setting.trim_start_matches(':');
        let database = PathBuf::from(self.env("TZDIR").unwrap_or_else(|| "/usr/share/zoneinfo".into()));
        // Like the C library, this takes the United States' dates for a summer time that names none.
        let with_dates = || TimeZone::posix(&format!("{setting},M3.2.0,M11.1.0"));
        let from_rule = || TimeZone::posix(setting).or_else(|_| with_dates()).ok();
        from_file(&database.join(setting)).or_else(from_rule).unwrap_or(TimeZone::UTC)
    }

    /// The local time.
    pub fn now(&self) -> DateTime {
        self.time_zone().to_datetime(Timestamp::now())
    }

    /// Looks in the request's `PATH`, then in the `sbin` directories.
    pub fn find_executable(&self, name: impl AsRef<Path>) -> Option<PathBuf> {
        self.find_executable_in(name, &[])
    }

    /// Like [`find_executable`](Self::find_executable), but looks in `first` before anywhere else.
    pub fn find_executable_in(&self, name: impl AsRef<Path>, first: &[&str]) -> Option<PathBuf> {
        let directories = first.iter().map(PathBuf::from).chain(self.search_path());
        directories.map(|directory| directory.join(&name)).find(|path| is_executable(path))
    }

    pub fn require_executable(&self, name: &str) -> Result<PathBuf, Failure> {
        self.find_executable(name).ok_or_else(|| {
            let directories: Vec<_> =
                self.search_path().iter().map(|directory| directory.display().to_string()).collect();
            Failure::new(format!("Failed to find required executable \"{name}\" in paths: {}", directories.join(":")))
        })
    }

    fn search_path(&self) -> Vec<PathBuf> {
        let path = self.env("PATH").unwrap_or_default();
        let mut directories: Vec<_> =
            std::env::split_paths(&path).filter(|directory| directory != Path::new("")).collect();
        for directory in SBIN.map(PathBuf::from) {
            if !directories.contains(&directory) {
                directories.push(directory);
            }
        }
        directories
    }
}

pub(super) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|status| !status.is_dir() && status.permissions().mode() & 0o111 != 0)
}
