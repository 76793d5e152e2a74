//! One group.

use std::sync::{Arc, OnceLock};

use churten_value::{List, Map, Text};

use crate::HostId;

/// Names a group until the next refresh. Ids are dense, in the order in which groups were first met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroupId(pub(crate) u32);

impl GroupId {
    pub const ALL: Self = Self(0);
    pub const UNGROUPED: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Group {
    pub(crate) name: Text,
    pub(crate) vars: Map,
    pub(crate) priority: i64,
    /// The length of the longest way up to `all`.
    pub(crate) depth: usize,
    pub(crate) parents: Vec<GroupId>,
    pub(crate) children: Vec<GroupId>,
    /// Every host that was put in it. One that has left is not searched for; its own list of groups tells.
    pub(crate) added_hosts: Vec<HostId>,
    pub(crate) members: OnceLock<Arc<[HostId]>>,
    pub(crate) member_names: OnceLock<List>,
}

impl Group {
    pub(crate) fn new(name: Text) -> Self {
        Self {
            name,
            vars: Map::new(),
            priority: 1,
            depth: 0,
            parents: Vec::new(),
            children: Vec::new(),
            added_hosts: Vec::new(),
            members: OnceLock::new(),
            member_names: OnceLock::new(),
        }
    }

    pub fn name(&self) -> &Text {
        &self.name
    }

    /// What the sources set on the group itself.
    pub fn vars(&self) -> &Map {
        &self.vars
    }

    /// `ansible_group_priority`.
    pub fn priority(&self) -> i64 {
        self.priority
    }

    pub fn parents(&self) -> &[GroupId] {
        &self.parents
    }

    pub fn children(&self) -> &[GroupId] {
        &self.children
    }
}

/// `name` with `_` for each character that a variable's name could not have there.
pub(crate) fn safe_name(name: &str) -> String {
    let is_safe = |at: usize, c: char| c == '_' || (c.is_alphanumeric() && !(at == 0 && c.is_numeric()));
    name.char_indices().map(|(at, c)| if is_safe(at, c) { c } else { '_' }).collect()
}
