//! Small jobs that travel with a module's call, where a request of their own would cost a round trip.

use churten_value::{Map, map};
use serde::{Deserialize, Serialize};

/// The most bytes of a file that travel inside a message. Larger files stream.
pub const MOST_ENCLOSED: u64 = 2 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub enum Errand {
    /// Keep `content` in a private file called `name` while the module runs, and pass its path as `argument`.
    Enclose {
        argument: String,
        name: String,
        mode: u32,
        #[serde(with = "serde_bytes")]
        content: Vec<u8>,
    },
    /// Gather one fact first. Unless it has this value, the answer is [`Outcome::Fallback`](crate::Outcome::Fallback).
    Presume { fact: String, value: String },
    /// If `path` exists, the result is only [`Errand::FOUND`], with its `~` expanded. If not, the module runs, unless it
    /// `lacks_content`: then the result is only [`Errand::WANTS_CONTENT`].
    Unless { path: String, lacks_content: bool },
    /// After `stat`, add the file's content to the result as [`Errand::CONTENT`], unless it has this checksum or is
    /// larger than [`MOST_ENCLOSED`].
    BringBack { unless_checksum: Option<String> },
}

impl Errand {
    pub const CONTENT: &str = "_content";
    pub const FOUND: &str = "_found";
    pub const WANTS_CONTENT: &str = "_wants_content";

    /// The arguments with which `setup` gathers only `fact`, which must have a subset of its own.
    pub fn gathering(fact: &str) -> Map {
        map! { "gather_subset" => vec!["!all", "!min", fact], "filter" => format!("ansible_{fact}") }
    }

    /// The fact, out of the result of that `setup`.
    pub fn gathered(fact: &str, result: &Map) -> Option<String> {
        Some(result.get("ansible_facts")?.get(&format!("ansible_{fact}"))?.to_string())
    }
}
