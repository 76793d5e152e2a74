//! `forks` and `throttle` for hosts that are not in lockstep.

use std::sync::{Condvar, Mutex, PoisonError};

use churten_source::Span;

use crate::lock;

pub(super) struct Forks {
    forks: usize,
    /// Where each running task is written, which is the same for hosts that included it separately.
    running: Mutex<Vec<Option<Span>>>,
    freed: Condvar,
}

impl Forks {
    pub fn new(forks: usize) -> Self {
        Self { forks, running: Mutex::default(), freed: Condvar::new() }
    }

    /// Does `work` once a fork is free and fewer than `throttle` hosts are at the same task.
    pub fn take<T>(&self, task: Option<Span>, throttle: usize, work: impl FnOnce() -> T) -> T {
        let is_full = |running: &mut Vec<Option<Span>>| {
            running.len() >= self.forks || running.iter().filter(|other| **other == task).count() >= throttle
        };
        self.freed.wait_while(lock(&self.running), is_full).unwrap_or_else(PoisonError::into_inner).push(task);
        let result = work();
        let mut running = lock(&self.running);
        if let Some(index) = running.iter().position(|other| *other == task) {
            running.swap_remove(index);
        }
        self.freed.notify_all();
        result
    }
}
