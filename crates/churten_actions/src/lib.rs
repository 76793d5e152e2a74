//! The builtin actions: what `debug`, `set_fact`, `copy` and their like do on the controller.
//!
//! An action is one file with an [`Action`], and one line in `registry.rs`. It is given a [`Task`], through which it
//! reaches the host and the run, and it reads top to bottom. A module without an action is simply run on the host.

mod action;
mod failure;
mod registry;
mod request;
mod sources;
mod task;

mod data;
mod files;
mod programs;
mod system;

pub use action::{Action, Body, Place, parse};
pub use failure::Failure;
pub use registry::{ACTIONS, find};
pub use request::{Module, Progress, Reply, Request};
pub use sources::source_files;
pub use task::{Call, Storage, Task};
