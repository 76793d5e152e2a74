//! Keeps the times of files in the order of the tasks that wrote them.
//!
//! The kernel dates files by a clock that moves only every few milliseconds. Several tasks fit into one such tick, and
//! `make`, systemd and rsync would take a file that the second has rewritten for unchanged. So a task that may have
//! written a file does not end until that clock has moved on, which then holds for the next task whichever agent, user
//! or program runs it.
//!
//! The clock is read by touching a file in memory. From Linux 6.13 on, touching a file again after its time was read
//! moves the clock for all files, so there is no wait. On older kernels it is at most one tick.

use std::fs::File;
use std::io;
use std::time::{Duration, Instant};

use rustix::fs::{Timespec, Timestamps, UTIME_NOW};

/// The longest tick that Linux can be built with.
const MAX_TICK: Duration = Duration::from_millis(10);
const POLL_INTERVAL: Duration = Duration::from_micros(200);

/// Results give times as floats, which cannot tell closer ones apart.
const MIN_STEP_NANOSECONDS: i128 = 500;

/// Returns once any file that is written gets a later time than all that have been.
pub fn advance_file_clock() {
    if wait_for_next_time().is_err() {
        std::thread::sleep(MAX_TICK);
    }
}

fn wait_for_next_time() -> io::Result<()> {
    let (file, _) = churten_os::file_in_memory("churten-clock")?;
    let earlier = touch(&file)?;
    let started = Instant::now();
    // The limit is for a clock that is set back meanwhile.
    while touch(&file)? < earlier + MIN_STEP_NANOSECONDS && started.elapsed() < 2 * MAX_TICK {
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(())
}

/// The time that the file gets, in nanoseconds.
fn touch(file: &File) -> io::Result<i128> {
    let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
    rustix::fs::futimens(file, &Timestamps { last_access: now, last_modification: now })?;
    let status = rustix::fs::fstat(file)?;
    Ok(i128::from(status.st_mtime) * 1_000_000_000 + i128::from(status.st_mtime_nsec))
}
