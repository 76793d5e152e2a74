//! One host.

use std::sync::{Arc, OnceLock};

use churten_value::{Map, Text};

use crate::GroupId;
use crate::address::is_ip_address;

/// Names a host for the whole run, also across a refresh. Ids are dense, so that they can index a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct HostId(pub(crate) u32);

impl HostId {
    /// The controller, as it is known when the inventory does not list it.
    pub const IMPLICIT_LOCALHOST: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Host {
    /// Only the implicit localhost starts without one: it takes the first name that it is called by.
    pub(crate) name: OnceLock<Text>,
    pub(crate) vars: Map,
    /// The groups that list it themselves.
    pub(crate) direct_groups: Vec<GroupId>,
    pub(crate) all_groups: OnceLock<Arc<[GroupId]>>,
    pub(crate) is_listed: bool,
    pub(crate) is_implicit: bool,
    pub(crate) revision: u64,
}

impl Host {
    pub(crate) fn new(name: OnceLock<Text>) -> Self {
        Self {
            name,
            vars: Map::new(),
            direct_groups: Vec::new(),
            all_groups: OnceLock::new(),
            is_listed: false,
            is_implicit: false,
            revision: 0,
        }
    }

    pub(crate) fn implicit() -> Self {
        // A template, so that Python is looked for only if a task needs it.
        let python = Text::from("{{ ansible_playbook_python }}").trusted();
        let vars = Map::new().with("ansible_python_interpreter", python).with("ansible_connection", "local");
        Self { vars, is_implicit: true, ..Self::new(OnceLock::new()) }
    }

    /// `inventory_hostname`.
    pub fn name(&self) -> &Text {
        self.name.get_or_init(|| "localhost".into())
    }

    /// `inventory_hostname_short`.
    pub fn short_name(&self) -> &str {
        let name = self.name();
        name.split_once('.').filter(|_| !is_ip_address(name)).map_or(name, |(short, _)| short)
    }

    /// Where to connect to if no variable says.
    pub fn address(&self) -> &str {
        if self.is_implicit { "127.0.0.1" } else { self.name() }
    }

    /// What the sources and `add_host` set on the host itself, with `inventory_file` and `inventory_dir`.
    pub fn vars(&self) -> &Map {
        &self.vars
    }

    pub fn is_implicit(&self) -> bool {
        self.is_implicit
    }

    /// Whether the host can still be worked on. A refresh may have dropped it.
    pub fn is_present(&self) -> bool {
        self.is_listed || self.is_implicit
    }

    /// Changes whenever the host's variables, its groups or their variables do.
    pub fn revision(&self) -> u64 {
        self.revision
    }
}

/// Whether `name` is one of the controller's own.
pub fn is_localhost(name: &str) -> bool {
    matches!(name, "localhost" | "127.0.0.1" | "::1")
}
