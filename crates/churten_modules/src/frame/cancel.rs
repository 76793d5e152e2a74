//! Stopping a request from another thread.
//!
//! Its programs are ended, unless they are in a [transaction](super::transactions). Then the request stays as it is,
//! reading their output and keeping their temporary files, and what is left of them is ended afterwards.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

use super::processes::Process;
use super::transactions;
use crate::Failure;

/// How long programs get to clean up between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_millis(500);

/// Shared by a request and whoever may stop it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct State {
    cancelled: bool,
    /// It is cancelled, and no transaction is being waited for.
    ending: bool,
    groups: Vec<Pid>,
}

impl Cancel {
    /// Ends the process groups that the request is running, and wakes its sleeps. Blocks for at most half a second.
    pub fn cancel(&self) {
        let mut state = self.state();
        if state.cancelled {
            return;
        }
        state.cancelled = true;
        let groups: Vec<i32> = state.groups.iter().map(|group| group.as_raw_pid()).collect();
        drop(state);
        self.0.changed.notify_all();

        let has_programs = !groups.is_empty();
        let is_ours = move |process: &Process| groups.contains(&process.group);
        if !has_programs || !transactions::is_under_way(&is_ours) {
            self.end_programs();
            return;
        }
        let cancel = self.clone();
        // If there is no thread to be had, the programs run to their end.
        _ = std::thread::Builder::new().spawn(move || {
            transactions::wait(is_ours);
            cancel.end_programs();
        });
    }

    fn end_programs(&self) {
        let mut state = self.state();
        state.ending = true;
        state.groups.iter().for_each(|group| signal(*group, Signal::TERM));
        let waited = self.0.changed.wait_timeout_while(state, GRACE, |state| !state.groups.is_empty());
        let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state.groups.iter().for_each(|group| signal(*group, Signal::KILL));
    }

    pub fn is_cancelled(&self) -> bool {
        self.state().cancelled
    }

    /// Whether its programs are being ended, which may be long after it was cancelled.
    pub fn is_ending(&self) -> bool {
        self.state().ending
    }

    /// Fails if the request was cancelled. Call it in long loops.
    pub fn check(&self) -> Result<(), Failure> {
        if self.is_cancelled() { Err(Failure::new("The task was cancelled.")) } else { Ok(()) }
    }

    /// Sleeps, and fails as soon as the request is cancelled.
    pub fn sleep(&self, duration: Duration) -> Result<(), Failure> {
        drop(self.0.changed.wait_timeout_while(self.state(), duration, |state| !state.cancelled));
        self.check()
    }

    /// Ties the process group that `child` leads to the request. Drop the guard before reaping the child, since its
    /// id can be reused from then on.
    pub fn adopt(&self, child: &std::process::Child) -> GroupGuard<'_> {
        let group = Pid::from_child(child);
        let mut state = self.state();
        if state.cancelled {
            signal(group, Signal::KILL);
        }
        state.groups.push(group);
        GroupGuard { cancel: self, group }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// While it lives, cancelling the request ends one process group.
pub struct GroupGuard<'a> {
    cancel: &'a Cancel,
    group: Pid,
}

impl GroupGuard<'_> {
    pub fn kill(&self) {
        signal(self.group, Signal::KILL);
    }
}

impl Drop for GroupGuard<'_> {
    fn drop(&mut self) {
        let mut state = self.cancel.state();
        if state.ending {
            // The leader has gone, but members that ignore SIGTERM may not have.
            self.kill();
        }
        state.groups.retain(|group| *group != self.group);
        self.cancel.0.changed.notify_all();
    }
}

fn signal(group: Pid, signal: Signal) {
    // It fails only when the group has already ended.
    let _ = kill_process_group(group, signal);
}
