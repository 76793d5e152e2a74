//! The strategies that churten has, and the connections that it has not.

use churten_source::{Diagnostic, Result, notices};

use crate::builtin_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Linear,
    Free,
    HostPinned,
    /// Linear, with the task debugger on.
    Debug,
}

impl Strategy {
    const ALL: [(Self, &'static str); 4] =
        [(Self::Linear, "linear"), (Self::Free, "free"), (Self::HostPinned, "host_pinned"), (Self::Debug, "debug")];

    /// A Mitogen strategy means ours of the same kind, with a notice; any other third party's is refused.
    pub fn from_name(name: &str) -> Result<Self> {
        let find = |short: &str| Self::ALL.into_iter().find(|(_, known)| *known == short);
        if let Some((strategy, _)) = find(builtin_name(name)) {
            return Ok(strategy);
        }
        let Some((strategy, ours)) = Self::kind_of_mitogen(name).and_then(find) else {
            return Err(Diagnostic::error(format!("Invalid play strategy specified: {name}"))
                .note("churten runs no third-party strategy plugins")
                .help("use `linear`, `free`, `host_pinned` or `debug`"));
        };
        notices::warn(Diagnostic::warning(format!("churten needs no Mitogen, so strategy '{name}' runs as '{ours}'.")));
        Ok(strategy)
    }

    pub fn is_mitogen(name: &str) -> bool {
        Self::kind_of_mitogen(name).is_some()
    }

    fn kind_of_mitogen(name: &str) -> Option<&str> {
        let leaf = name.rsplit('.').next().unwrap_or(name);
        if leaf == "mitogen" { Some("linear") } else { leaf.strip_prefix("mitogen_") }
    }
}

/// Fails for a connection to Windows or to a network device.
pub fn refuse_unsupported_connection(name: &str) -> Result<()> {
    let targets = match name.strip_prefix("ansible.netcommon.").unwrap_or(builtin_name(name)) {
        "winrm" | "psrp" => "Windows hosts",
        "network_cli" | "netconf" | "httpapi" | "napalm" | "grpc" => "network devices",
        "persistent" if name.starts_with("ansible.netcommon.") => "network devices",
        _ => return Ok(()),
    };
    Err(Diagnostic::error(format!("the connection '{name}' is for {targets}, which churten does not manage"))
        .help("run this play with ansible-playbook"))
}
