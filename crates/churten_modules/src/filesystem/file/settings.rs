//! The attributes and times that `file` gives a path, and the record of what that changed.

use std::path::Path;
use std::time::SystemTime;

use churten_pystd::strptime::strptime;
use churten_value::{Map, map};
use rustix::fs::{Timespec, Timestamps, UTIME_NOW, UTIME_OMIT};

use super::State;
use crate::files::{AttributeChanges, FileAttributes};
use crate::{Context, Diff, Failure, OrFail, Success};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Time {
    Preserve,
    Now,
    At(i64),
}

impl Time {
    pub fn parse(context: &Context, text: &str, format: &str) -> Result<Time, Failure> {
        let failed = || format!("the time {text} does not fit the format {format}");
        match text {
            "preserve" => Ok(Time::Preserve),
            "now" => Ok(Time::Now),
            _ => {
                // As with `mktime`, an offset in the text does not count.
                let (local, _) = strptime(text, format).or_fail(failed)?;
                Ok(Time::At(context.time_zone().to_timestamp(local).or_fail(failed)?.as_second()))
            }
        }
    }

    fn resolve(self, current: f64) -> f64 {
        match self {
            Time::Preserve => current,
            Time::Now => SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64(),
            Time::At(seconds) => seconds as f64,
        }
    }

    fn timespec(self) -> Timespec {
        match self {
            Time::Preserve => Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT },
            Time::Now => Timespec { tv_sec: 0, tv_nsec: UTIME_NOW },
            Time::At(seconds) => Timespec { tv_sec: seconds, tv_nsec: 0 },
        }
    }
}

pub(super) struct Settings<'a> {
    pub attributes: &'a FileAttributes,
    pub modified: Time,
    pub accessed: Time,
}

impl Settings<'_> {
    pub fn ensure(&self, context: &Context, path: &Path, report: &mut Report) -> Result<(), Failure> {
        report.add(context, &self.attributes.ensure(context, path)?);
        if (self.modified, self.accessed) == (Time::Preserve, Time::Preserve) {
            return Ok(());
        }
        self.ensure_times(context, path, report).map_err(|failure| failure.with("path", path))
    }

    fn ensure_times(&self, context: &Context, path: &Path, report: &mut Report) -> Result<(), Failure> {
        let failed = || "cannot set the file's times";
        let status = context.at(path).metadata().or_fail(failed)?;
        let times = [("mtime", self.modified, status.mtime), ("atime", self.accessed, status.atime)];
        let mut differs = false;
        for (key, time, current) in times.into_iter().filter(|(_, time, current)| time.resolve(*current) != *current) {
            // A plan shows what holds whenever it is carried out, and for all hosts alike.
            if context.is_planning() && time == Time::Now {
                report.after.insert(key, "now");
            } else {
                report.before.insert(key, current);
                report.after.insert(key, time.resolve(current));
            }
            differs = true;
        }
        if differs && let Some(change) = context.change()? {
            let times =
                Timestamps { last_access: self.accessed.timespec(), last_modification: self.modified.timespec() };
            change.set_times(path, &times).or_fail(failed)?;
        }
        Ok(())
    }
}

/// The two sides of a path's diff.
pub struct Report {
    pub(super) before: Map,
    pub(super) after: Map,
}

impl Report {
    pub fn new(path: &Path) -> Self {
        Report { before: map! { "path" => path }, after: map! { "path" => path } }
    }

    pub(super) fn between(mut self, current: State, wanted: State) -> Self {
        if current != wanted {
            self.before.insert("state", current.as_str());
            self.after.insert("state", wanted.as_str());
        }
        self
    }

    pub fn add(&mut self, context: &Context, changes: &AttributeChanges) {
        changes.describe(context, &mut self.before, &mut self.after);
    }

    pub fn into_outcome(self, context: &Context) -> Success {
        let outcome = Success::unchanged();
        if context.wants_diff() { outcome.with("diff", Diff::new(self.before, self.after)) } else { outcome }
    }
}
