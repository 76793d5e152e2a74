//! The strategies that churten has.

use churten_loader::{Loader, PluginKind};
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
                .note("a strategy plugin runs only if a playbook or the setting `strategy` names it without a template")
                .help("use `linear`, `free`, `host_pinned` or `debug`"));
        };
        notices::warn(Diagnostic::warning(format!("churten needs no Mitogen, so strategy '{name}' runs as '{ours}'.")));
        Ok(strategy)
    }

    /// Whether the name leads to somebody's plugin, which only ansible-core can run.
    pub fn is_plugin(name: &str, loader: &Loader) -> bool {
        let plugin = || loader.find_plugin(PluginKind::Strategy, name, &[]).ok().flatten();
        !Self::is_mitogen(name) && plugin().is_some_and(|plugin| plugin.builtin().is_none())
    }

    pub fn is_mitogen(name: &str) -> bool {
        Self::kind_of_mitogen(name).is_some()
    }

    fn kind_of_mitogen(name: &str) -> Option<&str> {
        let leaf = name.rsplit('.').next().unwrap_or(name);
        if leaf == "mitogen" { Some("linear") } else { leaf.strip_prefix("mitogen_") }
    }
}
