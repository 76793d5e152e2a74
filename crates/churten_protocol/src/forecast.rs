//! What the earlier tasks of a plan would have done to a machine.
//!
//! In a plan, a module records [`Effect`]s in place of changing the host, and later modules see the host as if those
//! had happened. A machine may have several agents, one for each become user, and any may be restarted. So the
//! controller keeps the list of effects, and gives each agent the part that it lacks.

use serde::{Deserialize, Serialize};

/// The effects from number `start` on.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Update {
    pub start: usize,
    pub effects: Vec<Effect>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Effect {
    /// The path is absolute, and leads through no link.
    Path(String, Entry),
    /// A user's line in `/etc/passwd`, or none if the user goes.
    User(String, Option<String>),
    /// A group's line in `/etc/group`, or none if the group goes.
    Group(String, Option<String>),
    /// Whether a package is installed.
    Package(String, bool),
    /// Something that is neither a file nor an account has this state, such as a service that is `running`.
    State { subject: String, state: String },
    /// A package's script, which is run when the package is installed, and may make whatever it names. Without
    /// the text, the package may make anything.
    InstallScript { package: String, text: Option<String> },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Entry {
    Absent,
    /// What is there and below it cannot be told, because of this.
    Unknown(String),
    Present(Node),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    /// With the bits of the file's type.
    pub mode: u32,
    pub uid: u32,
    pub gid: u32,
    pub body: Body,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Body {
    /// That of the real file or directory at this path.
    Real(String),
    /// A new directory, which holds only what later effects put there.
    Directory,
    Link(String),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    /// Content that was not sent or kept, with its SHA-1 checksum if that is known.
    Summary {
        checksum: Option<String>,
        size: u64,
    },
}

/// What a module of a plan says beside its result.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Notes {
    pub effects: Vec<Effect>,
    /// The commands that would make the change.
    pub commands: Vec<String>,
    /// Why the result cannot be trusted.
    pub unknown: Option<String>,
}
