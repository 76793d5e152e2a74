//! The one place that asks which system it is built for.
//!
//! The agent runs only on Linux, but the controller also runs on macOS. It links the modules too, for their
//! declarations, so they have to compile there as well. Both files offer the same functions: `linux.rs` makes the calls,
//! and `portable.rs` has a stand-in for each that the controller needs and refuses those that only an agent makes.
//! `portable.rs` uses nothing but POSIX, so that its tests run on Linux.

pub mod numbers;

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod system;

pub use system::*;
