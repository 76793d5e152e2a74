//! Ctrl-C and `kill`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use churten_source::{Diagnostic, Result};
use churten_transport::Pool;
use rustix::process::{Pid, Signal, getpgid, getpgrp, getpid, kill_process};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::console::Terminal;
use crate::screen;

/// How long an interrupted run has to end its commands and show its recap.
const GRACE: Duration = Duration::from_secs(10);
const EXIT_INTERRUPTED: i32 = 99;

static WAS_TERMINATED: AtomicBool = AtomicBool::new(false);

/// The first signal stops the run in good order. A second, or one during a question, ends the process.
pub fn watch(pool: Pool, terminal: Arc<Terminal>) -> Result<()> {
    let failed = |cause| Diagnostic::error(format!("cannot watch for signals: {cause}"));
    let mut signals = Signals::new([SIGINT, SIGTERM]).map_err(failed)?;
    let watcher = move || {
        WAS_TERMINATED.store(signals.forever().next() == Some(SIGTERM), Ordering::Relaxed);
        pool.interrupt();
        end_descendants_of(getpid());
        let started = Instant::now();
        while started.elapsed() < GRACE && !terminal.is_asking() && signals.pending().next().is_none() {
            std::thread::sleep(Duration::from_millis(20));
        }
        screen::error(Diagnostic::error("User interrupted execution"));
        screen::report().finish();
        screen::flush();
        end_if_terminated();
        std::process::exit(EXIT_INTERRUPTED);
    };
    std::thread::Builder::new().spawn(watcher).map(drop).map_err(failed)
}

/// A terminal signals our whole process group, but `kill` does not, and would leave the commands of lookups running.
fn end_descendants_of(parent: Pid) {
    let children = churten_os::children_of(parent).into_iter();
    for child in children.filter(|child| getpgid(Some(*child)) == Ok(getpgrp())) {
        end_descendants_of(child);
        _ = kill_process(child, Signal::TERM);
    }
}

/// Whoever sent `SIGTERM` expects to see the process die of it.
pub fn end_if_terminated() {
    if WAS_TERMINATED.load(Ordering::Relaxed) {
        signal_hook::low_level::emulate_default_handler(SIGTERM).ok();
    }
}
