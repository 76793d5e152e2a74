//! Reaching hosts: locally, over the system's `ssh` or into a container, as the login user or another.
//!
//! For each task, [`Settings::resolve`] works out how to reach the host, and [`Pool::connection`] gives a
//! [`Connection`] whose methods block. The pool keeps one agent a host for the run, so a request costs one round trip
//! and no new process. Nothing here knows what a task is.

mod askpass;
mod batch;
mod connection;
mod container;
mod error;
mod jump;
mod launch;
mod link;
mod machine;
mod pool;
mod privilege;
mod route;
mod settings;
mod shell;
mod ssh;
mod transfer;
mod watch;

pub use askpass::{Prompter, answer_askpass};
pub use batch::Waits;
pub use churten_protocol::startup::Image;
pub use churten_protocol::{Environment, Exec, Output, Stream};
pub use connection::{AgentKey, Connection, LiveOutput, MachineKey};
pub use container::Container;
pub use error::{Error, Result};
pub use pool::Pool;
pub use privilege::{Method, Privilege};
pub use settings::{Keywords, Settings, Transport, declared_options, options, variable_names};
pub use shell::{Channel, Raw};
pub use watch::{SilenceReport, Trace};
