//! The kinds of plugin, and what each one's directories are called.

use std::path::PathBuf;

use churten_config::Config;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PluginKind {
    Module,
    ModuleUtils,
    Action,
    Become,
    Cache,
    Callback,
    Connection,
    DocFragment,
    Filter,
    Inventory,
    Lookup,
    Shell,
    Strategy,
    Test,
    Vars,
    Cliconf,
    Httpapi,
    Netconf,
    Terminal,
}

impl PluginKind {
    pub const ALL: [Self; 19] = [
        Self::Module,
        Self::ModuleUtils,
        Self::Action,
        Self::Become,
        Self::Cache,
        Self::Callback,
        Self::Connection,
        Self::DocFragment,
        Self::Filter,
        Self::Inventory,
        Self::Lookup,
        Self::Shell,
        Self::Strategy,
        Self::Test,
        Self::Vars,
        Self::Cliconf,
        Self::Httpapi,
        Self::Netconf,
        Self::Terminal,
    ];

    /// The directory below a collection's `plugins`, which is also the key in its `meta/runtime.yml`.
    pub fn collection_directory(self) -> &'static str {
        match self {
            Self::Module => "modules",
            other => other.project_directory().trim_end_matches("_plugins"),
        }
    }

    /// The directory beside a playbook or in a role.
    pub fn project_directory(self) -> &'static str {
        match self {
            Self::Module => "library",
            Self::ModuleUtils => "module_utils",
            Self::Action => "action_plugins",
            Self::Become => "become_plugins",
            Self::Cache => "cache_plugins",
            Self::Callback => "callback_plugins",
            Self::Connection => "connection_plugins",
            Self::DocFragment => "doc_fragments",
            Self::Filter => "filter_plugins",
            Self::Inventory => "inventory_plugins",
            Self::Lookup => "lookup_plugins",
            Self::Shell => "shell_plugins",
            Self::Strategy => "strategy_plugins",
            Self::Test => "test_plugins",
            Self::Vars => "vars_plugins",
            Self::Cliconf => "cliconf_plugins",
            Self::Httpapi => "httpapi_plugins",
            Self::Netconf => "netconf_plugins",
            Self::Terminal => "terminal_plugins",
        }
    }

    /// What a message calls one.
    pub fn noun(self) -> String {
        match self {
            Self::Module => "module".to_owned(),
            other => format!("{} plugin", other.collection_directory()),
        }
    }

    pub(crate) fn configured_directories(self, config: &Config) -> &[PathBuf] {
        let paths = &config.paths;
        match self {
            Self::Module => &paths.modules,
            Self::ModuleUtils => &paths.module_utils,
            Self::Action => &paths.action_plugins,
            Self::Become => &paths.become_plugins,
            Self::Cache => &paths.cache_plugins,
            Self::Callback => &paths.callback_plugins,
            Self::Connection => &paths.connection_plugins,
            Self::DocFragment => &paths.doc_fragments,
            Self::Filter => &paths.filter_plugins,
            Self::Inventory => &paths.inventory_plugins,
            Self::Lookup => &paths.lookup_plugins,
            Self::Strategy => &paths.strategy_plugins,
            Self::Test => &paths.test_plugins,
            Self::Vars => &paths.vars_plugins,
            // Only ansible-core loads these, and it reads the configuration itself.
            Self::Shell | Self::Cliconf | Self::Httpapi | Self::Netconf | Self::Terminal => &[],
        }
    }
}
