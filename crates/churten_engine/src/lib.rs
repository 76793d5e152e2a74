//! Runs plays.
//!
//! A [`Project`] is everything that can be known without reaching a host: files, the inventory, variables and
//! templates. A [`Run`] takes its playbooks to the hosts. `play` walks a play's steps with a group of hosts and applies
//! the results; `task` does one task for one host, and changes nothing that is shared. The engine prints nothing: it
//! sends events to a reporter.

mod agents;
pub mod explain;
mod forecasts;
mod journal;
mod keyword;
mod play;
mod project;
mod run;
mod tally;
mod task;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use agents::Agents;
pub use journal::{Journal, JournalOptions};
pub use play::PlayOutline;
pub use project::{Project, ProjectOptions};
pub use run::{Run, RunOptions};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
