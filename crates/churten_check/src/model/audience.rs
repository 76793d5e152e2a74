//! Whether a play is for the controller, where no inventory tells.

use churten_playbook::{Keyword, Play};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Audience {
    Localhost,
    /// Those of a group.
    Others,
    /// Those of the inventory, which may list the controller.
    All,
    Unknown,
}

impl Audience {
    pub fn of(play: &Play) -> Self {
        let is_local =
            play.keywords.get(Keyword::Connection).iter().any(|connection| connection.as_str() == Some("local"));
        match play.hosts.as_str() {
            Some(name) if churten_inventory::is_localhost(name) => Self::Localhost,
            Some(pattern) if !is_local && !["local", "127.0.0.1", "{{"].iter().any(|part| pattern.contains(part)) => {
                let has_all = pattern.contains('*') || pattern.split([':', ',', ' ']).any(|group| group == "all");
                if has_all { Self::All } else { Self::Others }
            }
            _ => Self::Unknown,
        }
    }
}
