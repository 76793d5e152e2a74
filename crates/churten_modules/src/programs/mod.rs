//! The modules that run programs, or wait for them.

pub mod async_status;
pub mod command;
pub mod expect;
pub mod ping;
pub mod script;
pub mod wait_for;
