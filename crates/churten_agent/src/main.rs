//! The agent: one static program that does a controller's work on a host.
//!
//! It reads requests from its input, serves them concurrently, and writes the replies to its output. When the input
//! closes it ends the commands that it is running, removes what it made and exits: there is no daemon and no port.
//! It knows nothing of templates, tasks or other hosts.

mod batch;
mod call;
mod extras;
mod files;
mod freshness;
mod job;
mod job_start;
mod native;
mod process;
mod python;
mod python_files;
mod relay;
mod server;
mod workers;
mod wrapper;

use std::io;
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};

fn main() -> ExitCode {
    process::prepare();
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let outcome = match &arguments[..] {
        [role, marker, own_file @ ..] if role == "serve" => {
            // A copy that is not to be kept. It runs on without its name.
            own_file.iter().for_each(|path| _ = std::fs::remove_file(path));
            server::serve(&marker.to_string_lossy())
        }
        [role] if role == "job" => job::run(),
        _ => Err(io::Error::other("this program is started by churten, not by hand")),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("churten-agent: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// A request that panics is answered with an error, and the others go on.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
