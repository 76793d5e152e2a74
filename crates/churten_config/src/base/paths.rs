//! Search paths.

use std::path::PathBuf;

use super::Reaction;
use crate::settings;

settings! {
    /// Where roles, collections and plugins are looked for.
    pub struct Paths {
        /// The directory under which the other default directories lie.
        home: PathBuf = "ANSIBLE_HOME", default("~/.ansible"), env("ANSIBLE_HOME"), ini("defaults.home");
        /// The directory that stands for the playbook's in commands that have no playbook.
        playbook_dir: Option<PathBuf> = "PLAYBOOK_DIR", env("ANSIBLE_PLAYBOOK_DIR"), ini("defaults.playbook_dir");
        /// The directory for the controller's temporary files.
        local_tmp: PathBuf = "DEFAULT_LOCAL_TMP", default("{home}/tmp"), env("ANSIBLE_LOCAL_TEMP"),
            ini("defaults.local_tmp");
        /// Directories of roles.
        roles: Vec<PathBuf> = "DEFAULT_ROLES_PATH", default("{home}/roles:/usr/share/ansible/roles:/etc/ansible/roles"),
            env("ANSIBLE_ROLES_PATH"), ini("defaults.roles_path");
        /// Directories that hold an `ansible_collections` directory.
        collections: Vec<PathBuf> = "COLLECTIONS_PATHS", default("{home}/collections:/usr/share/ansible/collections"),
            env("ANSIBLE_COLLECTIONS_PATH"), ini("defaults.collections_path");
        /// Whether collections installed as Python packages are used too.
        collections_scan_sys_path: bool = "COLLECTIONS_SCAN_SYS_PATH", default("true"),
            env("ANSIBLE_COLLECTIONS_SCAN_SYS_PATH"), ini("defaults.collections_scan_sys_path");
        /// What happens when a collection asks for another version of Ansible.
        collections_version_mismatch: Reaction = "COLLECTIONS_ON_ANSIBLE_VERSION_MISMATCH", default("warning"),
            env("ANSIBLE_COLLECTIONS_ON_ANSIBLE_VERSION_MISMATCH"),
            ini("defaults.collections_on_ansible_version_mismatch");
        /// Directories of modules.
        modules: Vec<PathBuf> = "DEFAULT_MODULE_PATH",
            default("{home}/plugins/modules:/usr/share/ansible/plugins/modules"), env("ANSIBLE_LIBRARY"),
            ini("defaults.library");
        /// Directories of code that modules share.
        module_utils: Vec<PathBuf> = "DEFAULT_MODULE_UTILS_PATH",
            default("{home}/plugins/module_utils:/usr/share/ansible/plugins/module_utils"), env("ANSIBLE_MODULE_UTILS"),
            ini("defaults.module_utils");
        /// Directories of action plugins.
        action_plugins: Vec<PathBuf> = "DEFAULT_ACTION_PLUGIN_PATH",
            default("{home}/plugins/action:/usr/share/ansible/plugins/action"), env("ANSIBLE_ACTION_PLUGINS"),
            ini("defaults.action_plugins");
        /// Directories of become plugins.
        become_plugins: Vec<PathBuf> = "BECOME_PLUGIN_PATH",
            default("{home}/plugins/become:/usr/share/ansible/plugins/become"), env("ANSIBLE_BECOME_PLUGINS"),
            ini("defaults.become_plugins");
        /// Directories of cache plugins.
        cache_plugins: Vec<PathBuf> = "DEFAULT_CACHE_PLUGIN_PATH",
            default("{home}/plugins/cache:/usr/share/ansible/plugins/cache"), env("ANSIBLE_CACHE_PLUGINS"),
            ini("defaults.cache_plugins");
        /// Directories of callback plugins.
        callback_plugins: Vec<PathBuf> = "DEFAULT_CALLBACK_PLUGIN_PATH",
            default("{home}/plugins/callback:/usr/share/ansible/plugins/callback"), env("ANSIBLE_CALLBACK_PLUGINS"),
            ini("defaults.callback_plugins");
        /// Directories of connection plugins.
        connection_plugins: Vec<PathBuf> = "DEFAULT_CONNECTION_PLUGIN_PATH",
            default("{home}/plugins/connection:/usr/share/ansible/plugins/connection"),
            env("ANSIBLE_CONNECTION_PLUGINS"), ini("defaults.connection_plugins");
        /// Directories of filter plugins.
        filter_plugins: Vec<PathBuf> = "DEFAULT_FILTER_PLUGIN_PATH",
            default("{home}/plugins/filter:/usr/share/ansible/plugins/filter"), env("ANSIBLE_FILTER_PLUGINS"),
            ini("defaults.filter_plugins");
        /// Directories of inventory plugins.
        inventory_plugins: Vec<PathBuf> = "DEFAULT_INVENTORY_PLUGIN_PATH",
            default("{home}/plugins/inventory:/usr/share/ansible/plugins/inventory"), env("ANSIBLE_INVENTORY_PLUGINS"),
            ini("defaults.inventory_plugins");
        /// Directories of lookup plugins.
        lookup_plugins: Vec<PathBuf> = "DEFAULT_LOOKUP_PLUGIN_PATH",
            default("{home}/plugins/lookup:/usr/share/ansible/plugins/lookup"), env("ANSIBLE_LOOKUP_PLUGINS"),
            ini("defaults.lookup_plugins");
        /// Directories of strategy plugins.
        strategy_plugins: Vec<PathBuf> = "DEFAULT_STRATEGY_PLUGIN_PATH",
            default("{home}/plugins/strategy:/usr/share/ansible/plugins/strategy"), env("ANSIBLE_STRATEGY_PLUGINS"),
            ini("defaults.strategy_plugins");
        /// Directories of test plugins.
        test_plugins: Vec<PathBuf> = "DEFAULT_TEST_PLUGIN_PATH",
            default("{home}/plugins/test:/usr/share/ansible/plugins/test"), env("ANSIBLE_TEST_PLUGINS"),
            ini("defaults.test_plugins");
        /// Directories of vars plugins.
        vars_plugins: Vec<PathBuf> = "DEFAULT_VARS_PLUGIN_PATH",
            default("{home}/plugins/vars:/usr/share/ansible/plugins/vars"), env("ANSIBLE_VARS_PLUGINS"),
            ini("defaults.vars_plugins");
        /// Directories of documentation that plugins share.
        doc_fragments: Vec<PathBuf> = "DOC_FRAGMENT_PLUGIN_PATH",
            default("{home}/plugins/doc_fragments:/usr/share/ansible/plugins/doc_fragments"),
            env("ANSIBLE_DOC_FRAGMENT_PLUGINS"), ini("defaults.doc_fragment_plugins");
    }
}
