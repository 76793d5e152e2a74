//! What `ansible.builtin` holds.

use crate::{PluginKind, Retirement, Route};

#[rustfmt::skip]
const MODULES: &[&str] = &[
    "add_host", "apt", "apt_key", "apt_repository", "assemble", "assert", "async_status", "async_wrapper",
    "blockinfile", "command", "copy", "cron", "deb822_repository", "debconf", "debug", "dnf", "dnf5", "dpkg_selections",
    "expect", "fail", "fetch", "file", "find", "gather_facts", "get_url", "getent", "git", "group", "group_by",
    "hostname", "import_playbook", "import_role", "import_tasks", "include_role", "include_tasks", "include_vars",
    "iptables", "known_hosts", "lineinfile", "meta", "mount_facts", "package", "package_facts", "pause", "ping", "pip",
    "raw", "reboot", "replace", "rpm_key", "script", "service", "service_facts", "set_fact", "set_stats", "setup",
    "shell", "slurp", "stat", "subversion", "systemd", "systemd_service", "sysvinit", "tempfile", "template",
    "unarchive", "uri", "user", "validate_argument_spec", "wait_for", "wait_for_connection", "yum_repository",
];

#[rustfmt::skip]
const ACTIONS: &[&str] = &[
    "add_host", "assemble", "assert", "async_status", "command", "copy", "debug", "dnf", "fail", "fetch",
    "gather_facts", "group_by", "include_vars", "normal", "package", "pause", "raw", "reboot", "script", "service",
    "set_fact", "set_stats", "shell", "template", "unarchive", "uri", "validate_argument_spec", "wait_for_connection",
];

#[rustfmt::skip]
const LOOKUPS: &[&str] = &[
    "config", "csvfile", "dict", "env", "file", "fileglob", "first_found", "indexed_items", "ini",
    "inventory_hostnames", "items", "lines", "list", "nested", "password", "pipe", "random_choice", "sequence",
    "subelements", "template", "together", "unvault", "url", "varnames", "vars",
];

#[rustfmt::skip]
const INVENTORIES: &[&str] = &[
    "advanced_host_list", "auto", "constructed", "generator", "host_list", "ini", "script", "toml", "yaml",
];

#[rustfmt::skip]
const DOC_FRAGMENTS: &[&str] = &[
    "action_common_attributes", "action_core", "backup", "checksum_common", "connection_pipelining", "constructed",
    "decrypt", "default_callback", "files", "inventory_cache", "result_format_callback", "return_common",
    "shell_common", "shell_windows", "template_common", "url", "url_windows", "validate", "vars_plugin_staging",
];

impl PluginKind {
    /// The short names of the builtin plugins. Filters and tests are not among them: their own registry knows.
    pub fn builtin_names(self) -> &'static [&'static str] {
        match self {
            Self::Module => MODULES,
            Self::Action => ACTIONS,
            Self::Lookup => LOOKUPS,
            Self::Inventory => INVENTORIES,
            Self::DocFragment => DOC_FRAGMENTS,
            Self::Become => &["runas", "su", "sudo"],
            Self::Cache => &["jsonfile", "memory"],
            Self::Callback => &["default", "junit", "minimal", "oneline", "tree"],
            Self::Connection => &["local", "psrp", "ssh", "winrm"],
            Self::Shell => &["cmd", "powershell", "sh"],
            Self::Strategy => &["debug", "free", "host_pinned", "linear"],
            Self::Vars => &["host_group_vars"],
            Self::ModuleUtils | Self::Filter | Self::Test => &[],
            Self::Cliconf | Self::Httpapi | Self::Netconf | Self::Terminal => &[],
        }
    }
}

/// The routes among builtin names, which must work without an installed ansible-core.
pub(crate) fn route(kind: PluginKind, name: &str) -> Option<Route> {
    let redirect = |target: &str| Route { redirect: Some(target.to_owned()), ..Route::default() };
    let retirement = |version: &str, advice: &str| {
        Some(Retirement { version: Some(version.to_owned()), date: None, advice: advice.to_owned() })
    };
    Some(match (kind, name) {
        (PluginKind::Action | PluginKind::Module, "yum") => redirect("ansible.builtin.dnf"),
        (PluginKind::Connection, "smart") => redirect("ansible.legacy.ssh"),
        (PluginKind::Action, "include") => {
            Route { tombstone: retirement("2.16", "Use include_tasks or import_tasks instead."), ..Route::default() }
        }
        (PluginKind::Module, "apt_key" | "apt_repository") => {
            Route { deprecation: retirement("2.25", "Use deb822_repository instead."), ..Route::default() }
        }
        _ => return None,
    })
}
