//! Variables and the fact cache.

use super::Reaction;
use crate::{choices, settings};

settings! {
    /// Variables, templates and the files that hold them.
    pub struct Variables {
        /// Whether a dictionary defined again replaces the earlier one or merges with it.
        hash_behaviour: HashBehaviour = "DEFAULT_HASH_BEHAVIOUR", default("replace"), env("ANSIBLE_HASH_BEHAVIOUR"),
            ini("defaults.hash_behaviour");
        /// The order of the sources of group variables, weakest first.
        precedence: Vec<String> = "VARIABLE_PRECEDENCE",
            default("all_inventory, groups_inventory, all_plugins_inventory, all_plugins_play, \
                groups_plugins_inventory, groups_plugins_play"), env("ANSIBLE_PRECEDENCE"), ini("defaults.precedence");
        /// Whether facts are also top-level `ansible_*` variables.
        inject_facts: bool = "INJECT_FACTS_AS_VARS", default("true"), env("ANSIBLE_INJECT_FACT_VARS"),
            ini("defaults.inject_facts_as_vars");
        /// Whether a role's variables are hidden from the rest of the play.
        private_role_vars: bool = "DEFAULT_PRIVATE_ROLE_VARS", default("false"), env("ANSIBLE_PRIVATE_ROLE_VARS"),
            ini("defaults.private_role_vars");
        /// Which of the playbooks that import each other have their `group_vars` and `host_vars` read.
        playbook_vars_root: VarsRoot = "PLAYBOOK_VARS_ROOT", default("top"), env("ANSIBLE_PLAYBOOK_VARS_ROOT"),
            ini("defaults.playbook_vars_root");
        /// The vars plugins to use, among those that have to be enabled.
        plugins_enabled: Vec<String> = "VARIABLE_PLUGINS_ENABLED", default("host_group_vars"),
            env("ANSIBLE_VARS_ENABLED"), ini("defaults.vars_plugins_enabled");
        /// Whether vars plugins run when tasks need them, or once after the inventory is read.
        plugin_stage: VarsStage = "RUN_VARS_PLUGINS", default("demand"), env("ANSIBLE_RUN_VARS_PLUGINS"),
            ini("defaults.run_vars_plugins");
        /// Endings of variable files.
        yaml_extensions: Vec<String> = "YAML_FILENAME_EXTENSIONS", default(".yml, .yaml, .json"),
            env("ANSIBLE_YAML_FILENAME_EXT"), ini("defaults.yaml_valid_extensions");
        /// What happens when a YAML mapping has a key twice.
        duplicate_key: DuplicateKey = "DUPLICATE_YAML_DICT_KEY", default("warn"),
            env("ANSIBLE_DUPLICATE_YAML_DICT_KEY"), ini("defaults.duplicate_dict_key");
        /// Whether a condition that is not a boolean is a warning rather than an error.
        allow_broken_conditionals: bool = "ALLOW_BROKEN_CONDITIONALS", default("false"),
            env("ANSIBLE_ALLOW_BROKEN_CONDITIONALS"), ini("defaults.allow_broken_conditionals");
        /// Whether templates inside the strings of conditions and lookup terms are rendered.
        allow_embedded_templates: bool = "ALLOW_EMBEDDED_TEMPLATES", default("true"),
            env("ANSIBLE_ALLOW_EMBEDDED_TEMPLATES"), ini("defaults.allow_embedded_templates");
        /// The value of `ansible_managed` in template files.
        ansible_managed: String = "DEFAULT_MANAGED_STR", default("Ansible managed"), ini("defaults.ansible_managed");
        /// Jinja extensions to load.
        jinja_extensions: Vec<String> = "DEFAULT_JINJA2_EXTENSIONS", default(""), env("ANSIBLE_JINJA2_EXTENSIONS"),
            ini("defaults.jinja2_extensions");
        /// Unless it is `ignore`, a variable with template markup in text that may not be rendered gives a warning.
        untrusted_template: Reaction = "_TEMPLAR_UNTRUSTED_TEMPLATE_BEHAVIOR", default("ignore"),
            env("_ANSIBLE_TEMPLAR_UNTRUSTED_TEMPLATE_BEHAVIOR");
    }
}

settings! {
    /// Where facts are kept between runs.
    pub struct FactCache {
        /// The cache plugin; `memory` keeps nothing.
        plugin: String = "CACHE_PLUGIN", default("memory"), env("ANSIBLE_CACHE_PLUGIN"), ini("defaults.fact_caching");
        /// The cache's directory or address.
        connection: Option<String> = "CACHE_PLUGIN_CONNECTION", env("ANSIBLE_CACHE_PLUGIN_CONNECTION"),
            ini("defaults.fact_caching_connection");
        /// What the names of the cache's entries start with.
        prefix: String = "CACHE_PLUGIN_PREFIX", default("ansible_facts"), env("ANSIBLE_CACHE_PLUGIN_PREFIX"),
            ini("defaults.fact_caching_prefix");
        /// Seconds after which cached facts are stale; 0 means never.
        timeout: u64 = "CACHE_PLUGIN_TIMEOUT", default("86400"), env("ANSIBLE_CACHE_PLUGIN_TIMEOUT"),
            ini("defaults.fact_caching_timeout");
    }
}

choices! {
    /// How two definitions of one dictionary combine.
    pub enum HashBehaviour {
        /// The later dictionary wins whole.
        Replace = "replace",
        /// Keys are merged at every depth.
        Merge = "merge",
    }
}

choices! {
    /// Whose directory is searched for variables when playbooks import each other.
    pub enum VarsRoot {
        /// The playbook on the command line.
        Top = "top",
        /// The playbook that holds the task.
        Bottom = "bottom",
        /// Both, and every one between.
        All = "all",
    }
}

choices! {
    /// When vars plugins run.
    pub enum VarsStage {
        /// When a task needs variables.
        Demand = "demand",
        /// After the inventory is read.
        Start = "start",
    }
}

choices! {
    /// What a repeated key in a YAML mapping does.
    pub enum DuplicateKey {
        /// The file is refused.
        Error = "error",
        /// The last one wins, with a warning.
        Warn = "warn",
        /// The last one wins.
        Ignore = "ignore",
    }
}
