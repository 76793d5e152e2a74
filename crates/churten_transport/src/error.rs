//! Why a request has no result.

use std::{fmt, io};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The host could not be reached, or was lost. A request that was on its way may or may not have run.
    Unreachable(String),
    /// The host is there, but the task fails: become was refused, a file cannot be written, a setting is wrong.
    Failed(String),
    /// The become program ended before it started anything, with this status and these words.
    BecomeEnded { rc: i32, said: String },
    /// Nothing was done, because no agent can run there, for this reason. What needs no agent still works.
    NoAgent(String),
    /// The connection's deadline passed, and the request was cancelled.
    TimedOut,
    /// The run was interrupted, and the request was cancelled.
    Interrupted,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreachable(message) | Self::Failed(message) => f.write_str(message),
            Self::BecomeEnded { rc, said } => {
                write!(f, "The become program ended with status {rc}: {}", said.trim_end())
            }
            Self::NoAgent(reason) => write!(f, "The agent cannot run on this host: {reason}."),
            Self::TimedOut => f.write_str("The task timed out."),
            Self::Interrupted => f.write_str("The run was interrupted."),
        }
    }
}

impl std::error::Error for Error {}

/// Lets an error pass through code that knows only [`io::Error`]; the other conversion gets it back.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::Unreachable(format!("The connection failed: {error}")))
    }
}
