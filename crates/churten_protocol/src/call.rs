//! One call of a native module.

use churten_value::{Map, map};
use serde::{Deserialize, Serialize};

use crate::{Environment, TempPlaces};

/// The most bytes of a file that travel inside a message. Larger files stream.
pub const MAX_ENCLOSED_BYTES: u64 = 2 << 20;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ModuleCall {
    /// As the task has it, such as `lineinfile` or `ansible.posix.sysctl`.
    pub name: String,
    #[serde(with = "crate::value::map")]
    pub args: Map,
    pub mode: Mode,
    /// The task's turn has not come yet, so the module may only read the host.
    pub is_early: bool,
    pub diff: bool,
    /// Without it, the call leaves no entry in the host's log.
    pub audit: Option<Audit>,
    pub verbosity: u8,
    pub environment: Environment,
    pub temp: TempPlaces,
    /// `ansible_shell_executable`, where it is not `/bin/sh`.
    pub shell: Option<String>,
    /// `ansible_python_interpreter`, where it names one.
    pub python: Option<String>,
    /// Whether the module must decline if `python` is a wrapper, which a native module would bypass.
    pub honours_wrapper: bool,
    /// `python_module_rlimit_nofile`, which the programs that a module starts inherit.
    pub max_open_files: Option<u64>,
    pub selinux_special_fs: Vec<String>,
    pub inject_invocation: bool,
    /// The controller's limit on a message, which bounds what a program may write.
    pub max_output: Option<usize>,
    /// Whether the output of commands is also sent as it comes.
    pub live: bool,
    pub extras: Extras,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    #[default]
    Apply,
    /// Ansible's check mode.
    Check,
    /// Like check mode, but later tasks see what this one would change; see [`forecast`](crate::forecast).
    Plan,
}

/// How a call is entered in the host's log.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Audit {
    /// A name such as `LOG_USER`.
    pub facility: String,
    /// `target_log_info`, which starts the message.
    pub prefix: Option<String>,
    /// The secrets that occur in the call, for the agent to mask.
    pub secrets: Vec<String>,
}

/// What an action sends beside a module's arguments, where a request of its own would cost a round trip. Only a native
/// module takes these.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Extras {
    pub precondition: Option<Precondition>,
    pub upload: Option<Upload>,
    pub offer: Option<Offer>,
    pub session: Option<Session>,
    /// After `stat`, return the file's content too, unless it is larger than [`MAX_ENCLOSED_BYTES`].
    pub download: Option<Download>,
}

impl Extras {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self { precondition: None, upload: None, offer: None, session: None, download: None })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Precondition {
    /// The module runs only if this fact, which is gathered first, has this value.
    Fact { name: String, value: String },
    /// The module runs only if this path is missing. If it `lacks_content`, it then asks for that instead.
    Missing { path: String, lacks_content: bool },
}

impl Precondition {
    /// The arguments with which `setup` gathers only `fact`, which must have a subset of its own.
    pub fn gathering(fact: &str) -> Map {
        map! { "gather_subset" => vec!["!all", "!min", fact], "filter" => format!("ansible_{fact}") }
    }

    /// The fact, out of the result of that `setup`.
    pub fn gathered(fact: &str, result: &Map) -> Option<String> {
        Some(result.get("ansible_facts")?.get(&format!("ansible_{fact}"))?.to_string())
    }
}

/// A private file that lasts while the module runs. `script` runs it, and any other module gets its path as `src`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Upload {
    pub name: String,
    pub mode: u32,
    #[serde(with = "serde_bytes")]
    pub content: Vec<u8>,
}

/// The file that `copy` is to put in place. If it differs and has no `content`, the offer comes again with an upload.
#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    /// Its path below `dest`, if that is a directory. Text from `content` has none.
    pub name: Option<String>,
    /// SHA-1.
    pub checksum: String,
    pub size: u64,
    #[serde(with = "serde_bytes")]
    pub content: Option<Vec<u8>>,
    /// The size above which a diff leaves the old content out, or 0.
    pub max_diff_size: u64,
}

/// How Ansible's own SSH session for a `script` would be.
#[derive(Clone, Serialize, Deserialize)]
pub struct Session {
    /// The `TERM` of a terminal to run it on.
    pub terminal: Option<String>,
    /// What it leaves in the background gets no hang-up, as under `sudo` and `su`.
    pub spares_jobs: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Download {
    /// That of the copy which the controller has already.
    pub unless_checksum: Option<String>,
}
