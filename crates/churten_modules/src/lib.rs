//! The native modules of `ansible.builtin`, and the facts.
//!
//! A module is a struct of parameters that implements [`Module`], and one line in `registry.rs`. It reads the host, and
//! if that is not as the task wants it, asks for a [`Change`], without which it cannot write. The agent calls [`run`];
//! `doc` and `check` read [`declaration`]. Nothing here knows templates or the controller.

pub mod accounts;
mod config_file;
pub mod files;
mod frame;
mod probe;
mod registry;

mod collections;
mod facts;
mod filesystem;
pub mod network;
mod packages;
mod programs;
mod system;

pub use collections::{compared_checksum, has_twin};
pub use facts::distribution::Distribution;
pub use facts::python::interpreter as find_python;
pub use filesystem::assemble::Fragments;
pub use frame::audit::write_log_entry;
pub use frame::cancel::{Cancel, GroupGuard};
pub use frame::change::Change;
pub use frame::context::{Context, LiveOutput, Request, Stream};
pub use frame::forecast::Forecast;
use frame::module::Presence;
pub use frame::module::{CheckMode, Declaration, Module, Reach};
pub use frame::processes::Process;
pub use frame::program::{Output, Program};
pub use frame::success::{Diff, Failure, OrFail, Success};
use frame::terminal::Terminal;
pub use frame::transactions::wait_for_own_transactions;
pub use programs::script::Script;
pub use registry::{declaration, is_native, names, reach, run, twin_declaration};
