//! A host's facts, in the two forms that templates see.

use churten_source::{Diagnostic, notices};
use churten_value::{Map, Value};

/// Variables that say how to reach a host or what to run on it, without their `ansible_` prefix.
const CONNECTION_VARIABLES: &[&str] = &[
    "become",
    "connection",
    "connection_user",
    "docker_extra_args",
    "facts",
    "host",
    "module_compression",
    "network_os",
    "password",
    "pipelining",
    "playbook_python",
    "port",
    "private_key_file",
    "scp_extra_args",
    "sftp_extra_args",
    "shell_executable",
    "shell_type",
    "timeout",
    "user",
];
const CONNECTION_PREFIXES: &[&str] = &["ssh_", "local_", "psrp_", "winrm_"];

#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// As modules returned them, which is how caches keep them.
    raw: Map,
    /// The members of `ansible_facts`.
    namespaced: Map,
    /// The variables that the facts define, `ansible_facts` among them.
    variables: Map,
}

impl Facts {
    /// Adds facts. Unless `inject` is set, only `ansible_local` also becomes a variable of its own.
    pub fn update(&mut self, facts: &Map, inject: bool) {
        if self.raw.is_empty() && !inject {
            self.variables.insert("ansible_local", Map::new());
        }
        self.raw.update(facts);
        self.variables.insert("ansible_facts", Value::None);
        for (key, value, span) in facts.iter_spanned() {
            let name = key.as_str().unwrap_or_default();
            let short = name.strip_prefix("ansible_").filter(|short| *short != "local");
            self.namespaced.insert_at(short.map_or_else(|| key.clone(), Value::from), value, span);
            if name.starts_with("_ansible_") || !(inject || name == "ansible_local") {
                continue;
            }
            if short.is_some_and(steers_the_connection) || name == "mitogen_via" {
                notices::warn(Diagnostic::warning(format!("Removed restricted key from module data: {name}")));
            } else {
                self.variables.insert_at(key, value, span);
            }
        }
        self.variables.insert("ansible_facts", self.namespaced.clone());
    }

    pub fn raw(&self) -> &Map {
        &self.raw
    }

    pub(crate) fn variables(&self) -> &Map {
        &self.variables
    }

    /// Whether a play has gathered facts for the host, in this run or a cached one.
    pub fn were_gathered(&self) -> bool {
        self.raw.is_true("_ansible_facts_gathered")
    }
}

/// A host that could set such a variable could redirect later tasks, or run programs on the controller.
fn steers_the_connection(short: &str) -> bool {
    let is_plain_fact =
        short.starts_with("ssh_host_key_") || short.ends_with("_bridge") || short.ends_with("_gwbridge");
    CONNECTION_VARIABLES.contains(&short)
        || short.starts_with("become_")
        || short.ends_with("_interpreter")
        || !is_plain_fact && CONNECTION_PREFIXES.iter().any(|prefix| short.starts_with(prefix))
}
