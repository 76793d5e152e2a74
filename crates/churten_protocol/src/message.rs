//! Requests and replies. A string stands for bytes as [`churten_value::bytes`] has it, so any path can travel.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Answer, Batch, Escalation, ModuleCall, Refusal};

/// Variables that are added to the agent's own environment, for one request.
pub type Environment = Vec<(String, String)>;

#[derive(Clone, Serialize, Deserialize)]
pub enum Request {
    /// The reply is [`Reply::Finished`].
    Run(Batch),
    /// The reply is [`Reply::Exec`].
    Exec(Exec),
    /// Followed by the content in [`Kind::Data`](crate::Kind::Data) frames, and answered by [`Reply::Path`].
    Put(Put),
    /// The reply is the file's content in [`Kind::Data`](crate::Kind::Data) frames, then [`Reply::Done`].
    Get(String),
    /// Makes a private directory that lasts until it is removed or the agent ends. The reply is [`Reply::Path`].
    MakeTemp(TempPlaces),
    /// Removes a directory that this agent made. The reply is [`Reply::Done`].
    RemoveTemp(String),
    /// Whether this `ansible_python_interpreter` is more than a Python. The reply is [`Reply::Flag`].
    IsWrapper(String, Environment),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Finished(Box<Finished>),
    Exec(Output),
    Path(String),
    Done,
    Failure(Failure),
    Flag(bool),
}

/// The end of a batch.
#[derive(Serialize, Deserialize)]
pub struct Finished {
    /// To the last step that has run.
    pub answer: Answer,
    /// The agent's time for the whole batch. The rest of the controller's wait is the network's.
    pub elapsed: Duration,
    /// Whether the interpreter that the first step names is, by now, a plain Python and no wrapper.
    pub has_plain_python: bool,
}

/// Why a request has no result. A module that fails does have one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Failure {
    Error(String),
    /// The lane's user could not be become.
    Refused(Refusal),
    /// The lane's user has nowhere to execute the agent.
    Unfit(String),
    /// The lane's agent ended while it had the request.
    Lost(String),
}

/// The directories in which a temporary directory may be made, best first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TempPlaces {
    /// Created if it is missing; `~` and variables are expanded on the host. An unprivileged become user has none.
    pub remote_tmp: Option<String>,
    pub system: Vec<String>,
    /// Leave the directory behind.
    pub keep: bool,
}

impl TempPlaces {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.remote_tmp.iter().chain(&self.system).map(String::as_str)
    }
}

/// An async task: a module to run in a detached process, whose result goes to a job file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub call: ModuleCall,
    pub time_limit_seconds: u64,
    /// The directory of job files; `~` is expanded on the host.
    pub directory: String,
}

/// A program to run to its end.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Exec {
    pub argv: Vec<String>,
    #[serde(with = "serde_bytes")]
    pub stdin: Vec<u8>,
    pub environment: Environment,
    pub live: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Output {
    /// The exit status, or minus the number of the signal that ended the program.
    pub code: i32,
    #[serde(with = "serde_bytes")]
    pub stdout: Vec<u8>,
    #[serde(with = "serde_bytes")]
    pub stderr: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Put {
    pub destination: Destination,
    /// The permissions of the file, if it is new.
    pub mode: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Destination {
    Path(String),
    /// A file of this name, in a new temporary directory.
    Temporary {
        name: String,
        places: TempPlaces,
    },
}

/// How the login user's agent starts the agent of another user.
#[derive(Clone, Serialize, Deserialize)]
pub struct Become {
    /// Leads to a shell that reads its input.
    pub escalation: Escalation,
    /// None unless it is known what the command reads on its way to that shell.
    pub method: Option<BecomeMethod>,
    /// The method's program and the shell, as the command names them.
    pub programs: [String; 2],
    pub is_unprivileged: bool,
    /// No other task is using the lane, so its agent may be replaced if a new one would start out differently.
    pub may_restart: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum BecomeMethod {
    Sudo,
    Su,
}

/// How an agent was started, which decides what changes on the host a new one would see.
#[derive(Clone, Serialize, Deserialize)]
pub enum Entrance {
    /// An SSH session in a login that a control master keeps.
    Session,
    /// A way in that any change may affect, such as an SSH login of its own.
    Login,
    Container,
    Become {
        method: Option<BecomeMethod>,
        /// Each path that is tried for the method's program, up to the one that is found.
        program_paths: Vec<String>,
        shell: String,
        /// Of the user who ran that program.
        login_uid: u32,
        /// Whether that user's agent came through an [`Entrance::Login`], and so goes after any change.
        is_under_login: bool,
    },
}
