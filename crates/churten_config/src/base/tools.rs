//! Galaxy and documentation.

use std::path::PathBuf;

use crate::settings;

settings! {
    /// Settings of `galaxy` and `doc`, which ansible-core's own code reads when the work is handed to it.
    pub struct Tools {
        /// The Galaxy server used when no list of servers is set.
        galaxy_server: String = "GALAXY_SERVER", default("https://galaxy.ansible.com"), env("ANSIBLE_GALAXY_SERVER"),
            ini("galaxy.server");
        /// Names of `[galaxy_server.NAME]` sections, in the order in which they are asked.
        galaxy_server_list: Option<Vec<String>> = "GALAXY_SERVER_LIST", env("ANSIBLE_GALAXY_SERVER_LIST"),
            ini("galaxy.server_list");
        /// Seconds to wait for a Galaxy server.
        galaxy_server_timeout: u64 = "GALAXY_SERVER_TIMEOUT", default("60"), env("ANSIBLE_GALAXY_SERVER_TIMEOUT"),
            ini("galaxy.server_timeout");
        /// Whether a Galaxy server's certificate goes unchecked.
        galaxy_ignore_certs: Option<bool> = "GALAXY_IGNORE_CERTS", env("ANSIBLE_GALAXY_IGNORE"),
            ini("galaxy.ignore_certs");
        /// The file that holds the Galaxy token.
        galaxy_token_path: PathBuf = "GALAXY_TOKEN_PATH", default("{home}/galaxy_token"),
            env("ANSIBLE_GALAXY_TOKEN_PATH"), ini("galaxy.token_path");
        /// The directory for a Galaxy server's remembered answers.
        galaxy_cache_dir: PathBuf = "GALAXY_CACHE_DIR", default("{home}/galaxy_cache"), env("ANSIBLE_GALAXY_CACHE_DIR"),
            ini("galaxy.cache_dir");
        /// Whether long steps show progress; unset, they do on a terminal.
        galaxy_display_progress: Option<bool> = "GALAXY_DISPLAY_PROGRESS", env("ANSIBLE_GALAXY_DISPLAY_PROGRESS"),
            ini("galaxy.display_progress");
        /// Whether to warn about installing where collections are not looked for.
        galaxy_collections_path_warning: bool = "GALAXY_COLLECTIONS_PATH_WARNING", default("true"),
            env("ANSIBLE_GALAXY_COLLECTIONS_PATH_WARNING"), ini("galaxy.collections_path_warning");
        /// The directory that a new role is copied from.
        galaxy_role_skeleton: Option<PathBuf> = "GALAXY_ROLE_SKELETON", env("ANSIBLE_GALAXY_ROLE_SKELETON"),
            ini("galaxy.role_skeleton");
        /// Regular expressions for files left out of a new role.
        galaxy_role_skeleton_ignore: Vec<String> = "GALAXY_ROLE_SKELETON_IGNORE", default("^.git$, ^.*/.git_keep$"),
            env("ANSIBLE_GALAXY_ROLE_SKELETON_IGNORE"), ini("galaxy.role_skeleton_ignore");
        /// The directory that a new collection is copied from.
        galaxy_collection_skeleton: Option<PathBuf> = "GALAXY_COLLECTION_SKELETON",
            env("ANSIBLE_GALAXY_COLLECTION_SKELETON"), ini("galaxy.collection_skeleton");
        /// Regular expressions for files left out of a new collection.
        galaxy_collection_skeleton_ignore: Vec<String> = "GALAXY_COLLECTION_SKELETON_IGNORE",
            default("^.git$, ^.*/.git_keep$"), env("ANSIBLE_GALAXY_COLLECTION_SKELETON_IGNORE"),
            ini("galaxy.collection_skeleton_ignore");
        /// Whether collections' signatures go unchecked.
        galaxy_disable_gpg_verify: bool = "GALAXY_DISABLE_GPG_VERIFY", default("false"),
            env("ANSIBLE_GALAXY_DISABLE_GPG_VERIFY"), ini("galaxy.disable_gpg_verify");
        /// The keyring against which signatures are checked.
        galaxy_gpg_keyring: Option<PathBuf> = "GALAXY_GPG_KEYRING", env("ANSIBLE_GALAXY_GPG_KEYRING"),
            ini("galaxy.gpg_keyring");
        /// GnuPG statuses that do not count as a bad signature.
        galaxy_ignored_signature_codes: Option<Vec<String>> = "GALAXY_IGNORE_INVALID_SIGNATURE_STATUS_CODES",
            env("ANSIBLE_GALAXY_IGNORE_SIGNATURE_STATUS_CODES"), ini("galaxy.ignore_signature_status_codes");
        /// How many signatures must be good: a number or `all`, after `+` if there must be one.
        galaxy_required_signatures: String = "GALAXY_REQUIRED_VALID_SIGNATURE_COUNT", default("1"),
            env("ANSIBLE_GALAXY_REQUIRED_VALID_SIGNATURE_COUNT"), ini("galaxy.required_valid_signature_count");
        /// Seconds before the first look at a published collection's import.
        galaxy_import_poll_interval: f64 = "GALAXY_COLLECTION_IMPORT_POLL_INTERVAL", default("2.0"),
            env("ANSIBLE_GALAXY_COLLECTION_IMPORT_POLL_INTERVAL");
        /// How much longer each further wait for an import is.
        galaxy_import_poll_factor: f64 = "GALAXY_COLLECTION_IMPORT_POLL_FACTOR", default("1.5"),
            env("ANSIBLE_GALAXY_COLLECTION_IMPORT_POLL_FACTOR");
        /// Where links to Ansible's documentation point.
        docsite_root_url: String = "DOCSITE_ROOT_URL", default("https://docs.ansible.com/ansible-core/"),
            ini("defaults.docsite_root_url");
        /// The colour of modules' names in documentation.
        doc_module_color: String = "COLOR_DOC_MODULE", default("yellow"), env("ANSIBLE_COLOR_DOC_MODULE"),
            ini("colors.doc_module");
        /// The colour of plugins' names in documentation.
        doc_plugin_color: String = "COLOR_DOC_PLUGIN", default("yellow"), env("ANSIBLE_COLOR_DOC_PLUGIN"),
            ini("colors.doc_plugin");
        /// The colour of references in documentation.
        doc_reference_color: String = "COLOR_DOC_REFERENCE", default("magenta"), env("ANSIBLE_COLOR_DOC_REFERENCE"),
            ini("colors.doc_reference");
        /// The colour of links in documentation.
        doc_link_color: String = "COLOR_DOC_LINK", default("cyan"), env("ANSIBLE_COLOR_DOC_LINK"),
            ini("colors.doc_link");
        /// The colour of constants in documentation.
        doc_constant_color: String = "COLOR_DOC_CONSTANT", default("dark gray"), env("ANSIBLE_COLOR_DOC_CONSTANT"),
            ini("colors.doc_constant");
        /// The colour of deprecations in documentation.
        doc_deprecated_color: String = "COLOR_DOC_DEPRECATED", default("magenta"), env("ANSIBLE_COLOR_DOC_DEPRECATED"),
            ini("colors.doc_deprecated");
    }
}
