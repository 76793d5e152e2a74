//! What follows a task's dealings with a host: the reasons to stop waiting, and the trace.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use churten_source::limits::Limit;

use crate::{Error, Result};

static SILENCE: Limit = Limit::new("seconds without a sign of life from a host", "CHURTEN_SILENCE_SECONDS", 120);

/// A silence that lasts longer than this is shown to the user.
const NOTEWORTHY_SILENCE: Duration = Duration::from_secs(3);

/// For how long a host may send nothing at all, when it should, before it is given up. None is for ever.
pub(crate) fn silence_limit() -> Option<Duration> {
    Some(Duration::from_secs(SILENCE.get() as u64)).filter(|limit| !limit.is_zero())
}

/// Receives a line for each thing that is started or sent, for `-vvv`.
pub type Trace = Arc<dyn Fn(String) + Send + Sync>;

/// Is told, many times a second while it lasts, for how long the host at an address has not answered.
pub type SilenceReport = Box<dyn Fn(&str, Duration) + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Watch {
    pub deadline: Option<Instant>,
    pub trace: Option<Trace>,
    pub silence_report: Arc<OnceLock<SilenceReport>>,
    interrupted: Arc<AtomicBool>,
}

impl Watch {
    /// Stops every wait that shares this watch's origin.
    pub fn interrupt(&self) {
        self.interrupted.store(true, Ordering::Relaxed);
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    pub fn note(&self, line: impl FnOnce() -> String) {
        if let Some(trace) = &self.trace {
            trace(line());
        }
    }

    pub fn note_silence(&self, address: &str, length: Duration) {
        if let Some(report) = self.silence_report.get().filter(|_| length > NOTEWORTHY_SILENCE) {
            report(address, length);
        }
    }

    pub fn check(&self) -> Result<()> {
        if self.is_interrupted() {
            Err(Error::Interrupted)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Error::TimedOut)
        } else {
            Ok(())
        }
    }

    /// An interrupt from the terminal also kills `ssh`, sometimes before we hear of it. That is not the host's fault.
    pub fn blame(&self, lost: Error) -> Error {
        self.sleep(Duration::from_millis(250)).err().unwrap_or(lost)
    }

    /// That, for a login. An `ssh` that is refused says why, and one that an interrupt has ended says nothing.
    pub fn blame_login(&self, failed: Error, said: &str) -> Error {
        if said.is_empty() { self.blame(failed) } else { failed }
    }

    pub fn sleep(&self, duration: Duration) -> Result<()> {
        let started = Instant::now();
        while let Some(left) = duration.checked_sub(started.elapsed()) {
            self.check()?;
            std::thread::sleep(left.min(churten_protocol::startup::TICK));
        }
        Ok(())
    }
}
