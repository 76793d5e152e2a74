//! Gives an async job the head start that it has in Ansible.
//!
//! There, the task after one with `poll: 0` needs a few hundred milliseconds to reach the host, and playbooks count on
//! the job having written its pid file or opened its port by then. Here the next task could come first. So the answer
//! waits until the job has done what it can do at once: until it has ended, or all of its processes are waiting.

use std::time::{Duration, Instant};

use churten_modules::Process;

/// For a job that keeps computing.
const MAX_HEAD_START: Duration = Duration::from_millis(500);
/// For a host so loaded that the job's program does not even start.
const MAX_START_DELAY: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Processes are looked at one after another, so work that passes between two of them can be missed once.
const IDLE_LOOKS: usize = 3;

/// `job` is the id of the job's process, which leads a session. A job that `runs_program` has not begun until that has.
pub fn wait(job: u32, runs_program: bool) {
    let mut deadline = Instant::now() + if runs_program { MAX_START_DELAY } else { MAX_HEAD_START };
    let mut idle_looks = 0;
    while idle_looks < IDLE_LOOKS && Instant::now() < deadline {
        std::thread::sleep(POLL_INTERVAL);
        let processes = Process::trees(|process| process.session.cast_unsigned() == job);
        if processes.len() > 1 {
            deadline = deadline.min(Instant::now() + MAX_HEAD_START);
        }
        idle_looks = if processes.iter().any(Process::is_busy) { 0 } else { idle_looks + 1 };
    }
}
