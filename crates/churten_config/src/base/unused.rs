//! Settings that change nothing here.

use std::path::PathBuf;

use crate::settings;

settings! {
    /// Settings that are accepted and have nothing to change: churten always behaves so, lacks the part that they
    /// tune, or leaves that part to ansible-core's library.
    pub struct Needless {
        /// Values always keep their types.
        jinja_native: bool = "DEFAULT_JINJA2_NATIVE", default("true"), env("ANSIBLE_JINJA2_NATIVE"),
            ini("defaults.jinja2_native");
        /// A filter's result always keeps its type.
        string_type_filters: Vec<String> = "STRING_TYPE_FILTERS",
            default("string, to_json, to_nice_json, to_yaml, to_nice_yaml, ppretty, json"),
            env("ANSIBLE_STRING_TYPE_FILTERS"), ini("jinja2.dont_type_filters");
        /// A null always stays null.
        null_representation: Option<String> = "DEFAULT_NULL_REPRESENTATION", env("ANSIBLE_NULL_REPRESENTATION"),
            ini("defaults.null_representation");
        /// Using an undefined variable is always an error.
        error_on_undefined: bool = "DEFAULT_UNDEFINED_VAR_BEHAVIOR", default("true"),
            env("ANSIBLE_ERROR_ON_UNDEFINED_VARS"), ini("defaults.error_on_undefined_vars");
        /// What a lookup reads is never rendered.
        allow_unsafe_lookups: bool = "DEFAULT_ALLOW_UNSAFE_LOOKUPS", default("false"),
            ini("defaults.allow_unsafe_lookups");
        /// Modules always travel over the open connection.
        pipelining: bool = "ANSIBLE_PIPELINING", default("false"), env("ANSIBLE_PIPELINING"),
            ini("defaults.pipelining", "connection.pipelining");
        /// Modules are not packed for each task.
        module_compression: String = "DEFAULT_MODULE_COMPRESSION", default("ZIP_DEFLATED"),
            ini("defaults.module_compression"), vars("ansible_module_compression");
        /// Results are waited for, not polled.
        internal_poll_interval: f64 = "DEFAULT_INTERNAL_POLL_INTERVAL", default("0.001"),
            ini("defaults.internal_poll_interval");
        /// Workers are threads, not processes.
        worker_shutdown_poll_count: i64 = "WORKER_SHUTDOWN_POLL_COUNT", default("0"),
            env("ANSIBLE_WORKER_SHUTDOWN_POLL_COUNT");
        /// Workers are threads, not processes.
        worker_shutdown_poll_delay: f64 = "WORKER_SHUTDOWN_POLL_DELAY", default("0.1"),
            env("ANSIBLE_WORKER_SHUTDOWN_POLL_DELAY");
        /// Plugins are looked up by search path, without a cache to clear.
        old_plugin_cache_clearing: bool = "OLD_PLUGIN_CACHE_CLEARING", default("false"),
            env("ANSIBLE_OLD_PLUGIN_CACHE_CLEAR"), ini("defaults.old_plugin_cache_clear");
        /// Connections always stay open for the run.
        use_persistent_connections: bool = "USE_PERSISTENT_CONNECTIONS", default("false"),
            env("ANSIBLE_USE_PERSISTENT_CONNECTIONS"), ini("defaults.use_persistent_connections");
        /// Ansible no longer reads it either; use `become_method`.
        su: bool = "DEFAULT_SU", default("false"), env("ANSIBLE_SU"), ini("defaults.su");
        /// There is no warning about development versions.
        devel_warning: bool = "DEVEL_WARNING", default("true"), env("ANSIBLE_DEVEL_WARNING"),
            ini("defaults.devel_warning");
        /// Ansible no longer reads it either.
        action_warnings: bool = "ACTION_WARNINGS", default("true"), env("ANSIBLE_ACTION_WARNINGS"),
            ini("defaults.action_warnings");
        /// Ansible no longer reads it either.
        system_warnings: bool = "SYSTEM_WARNINGS", default("true"), env("ANSIBLE_SYSTEM_WARNINGS"),
            ini("defaults.system_warnings");
        /// There are no cows.
        no_cows: bool = "ANSIBLE_NOCOWS", default("false"), env("ANSIBLE_NOCOWS"), ini("defaults.nocows");
        /// Read by ansible-core's console.
        console_prompt_color: String = "COLOR_CONSOLE_PROMPT", default("white"), env("ANSIBLE_COLOR_CONSOLE_PROMPT"),
            ini("colors.console_prompt");
        /// Read by ansible-core's library, which connects to network devices.
        cliconf_plugins: Vec<PathBuf> = "DEFAULT_CLICONF_PLUGIN_PATH",
            default("{home}/plugins/cliconf:/usr/share/ansible/plugins/cliconf"), env("ANSIBLE_CLICONF_PLUGINS"),
            ini("defaults.cliconf_plugins");
        /// Read by ansible-core's library, which connects to network devices.
        httpapi_plugins: Vec<PathBuf> = "DEFAULT_HTTPAPI_PLUGIN_PATH",
            default("{home}/plugins/httpapi:/usr/share/ansible/plugins/httpapi"), env("ANSIBLE_HTTPAPI_PLUGINS"),
            ini("defaults.httpapi_plugins");
        /// Read by ansible-core's library, which connects to network devices.
        netconf_plugins: Vec<PathBuf> = "DEFAULT_NETCONF_PLUGIN_PATH",
            default("{home}/plugins/netconf:/usr/share/ansible/plugins/netconf"), env("ANSIBLE_NETCONF_PLUGINS"),
            ini("defaults.netconf_plugins");
        /// Read by ansible-core's library, which connects to network devices.
        terminal_plugins: Vec<PathBuf> = "DEFAULT_TERMINAL_PLUGIN_PATH",
            default("{home}/plugins/terminal:/usr/share/ansible/plugins/terminal"), env("ANSIBLE_TERMINAL_PLUGINS"),
            ini("defaults.terminal_plugins");
        /// Read by ansible-core's library, which connects to network devices.
        netconf_ssh_config: Option<String> = "NETCONF_SSH_CONFIG", env("ANSIBLE_NETCONF_SSH_CONFIG"),
            ini("netconf_connection.ssh_config");
        /// Read by ansible-core's library, which connects to network devices.
        persistent_control_path_dir: PathBuf = "PERSISTENT_CONTROL_PATH_DIR", default("{home}/pc"),
            env("ANSIBLE_PERSISTENT_CONTROL_PATH_DIR"), ini("persistent_connection.control_path_dir");
        /// Read by ansible-core's library, which connects to network devices.
        persistent_connect_timeout: i64 = "PERSISTENT_CONNECT_TIMEOUT", default("30"),
            env("ANSIBLE_PERSISTENT_CONNECT_TIMEOUT"), ini("persistent_connection.connect_timeout");
        /// Read by ansible-core's library, which connects to network devices.
        persistent_connect_retry_timeout: i64 = "PERSISTENT_CONNECT_RETRY_TIMEOUT", default("15"),
            env("ANSIBLE_PERSISTENT_CONNECT_RETRY_TIMEOUT"), ini("persistent_connection.connect_retry_timeout");
        /// Read by ansible-core's library, which connects to network devices.
        persistent_command_timeout: i64 = "PERSISTENT_COMMAND_TIMEOUT", default("30"),
            env("ANSIBLE_PERSISTENT_COMMAND_TIMEOUT"), ini("persistent_connection.command_timeout");
        /// Read by ansible-core's library, which connects to network devices.
        network_prefixes: Vec<String> = "NETWORK_GROUP_MODULES",
            default("eos, nxos, ios, iosxr, junos, enos, ce, vyos, sros, dellos9, dellos10, dellos6, asa, aruba, \
                aireos, bigip, ironware, onyx, netconf, exos, voss, slxos"), env("ANSIBLE_NETWORK_GROUP_MODULES"),
            ini("defaults.network_group_modules");
        /// Read by ansible-core's library, which connects to Windows hosts.
        windows_async_startup_timeout: i64 = "WIN_ASYNC_STARTUP_TIMEOUT", default("5"),
            env("ANSIBLE_WIN_ASYNC_STARTUP_TIMEOUT"), ini("defaults.win_async_startup_timeout"),
            vars("ansible_win_async_startup_timeout");
    }
}

settings! {
    /// Settings that churten cannot honour. Changing one gives a warning.
    pub struct Unsupported {
        /// Banners are never drawn by cowsay.
        cow_selection: String = "ANSIBLE_COW_SELECTION", default("default"), env("ANSIBLE_COW_SELECTION"),
            ini("defaults.cow_selection");
        /// Banners are never drawn by cowsay.
        cow_accept_list: Option<Vec<String>> = "ANSIBLE_COW_ACCEPTLIST", env("ANSIBLE_COW_ACCEPTLIST"),
            ini("defaults.cowsay_enabled_stencils");
        /// Banners are never drawn by cowsay.
        cow_path: Option<String> = "ANSIBLE_COW_PATH", env("ANSIBLE_COW_PATH"), ini("defaults.cowpath");
        /// Keys in variables reach `ssh` without an agent; to use one of your own, set `SSH_AUTH_SOCK`.
        ssh_agent: String = "SSH_AGENT", default("none"), env("ANSIBLE_SSH_AGENT"), ini("connection.ssh_agent");
        /// Keys in variables reach `ssh` without an agent; to use one of your own, set `SSH_AUTH_SOCK`.
        ssh_agent_executable: String = "SSH_AGENT_EXECUTABLE", default("ssh-agent"),
            env("ANSIBLE_SSH_AGENT_EXECUTABLE"), ini("connection.ssh_agent_executable");
        /// Keys in variables reach `ssh` without an agent; to use one of your own, set `SSH_AUTH_SOCK`.
        ssh_agent_key_lifetime: Option<u64> = "SSH_AGENT_KEY_LIFETIME", env("ANSIBLE_SSH_AGENT_KEY_LIFETIME"),
            ini("connection.ssh_agent_key_lifetime");
        /// The coverage of modules is not measured.
        coverage_output: Option<String> = "COVERAGE_REMOTE_OUTPUT", env("_ANSIBLE_COVERAGE_REMOTE_OUTPUT"),
            vars("_ansible_coverage_remote_output");
        /// The coverage of modules is not measured.
        coverage_paths: String = "COVERAGE_REMOTE_PATHS", default("*"), env("_ANSIBLE_COVERAGE_REMOTE_PATH_FILTER");
    }
}
