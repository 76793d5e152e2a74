//! Inventory sources and patterns.

use std::path::PathBuf;

use super::Reaction;
use crate::{choices, settings};

settings! {
    /// Where hosts come from.
    pub struct Inventory {
        /// The inventory sources used without `-i`.
        sources: Vec<PathBuf> = "DEFAULT_HOST_LIST", kind(PathList), default("/etc/ansible/hosts"),
            env("ANSIBLE_INVENTORY"), ini("defaults.inventory");
        /// The inventory plugins that are tried on each source, in order.
        plugins: Vec<String> = "INVENTORY_ENABLED", default("host_list, script, auto, yaml, ini, toml"),
            env("ANSIBLE_INVENTORY_ENABLED"), ini("inventory.enable_plugins");
        /// Endings of files that are skipped in an inventory directory.
        ignored_extensions: Vec<String> = "INVENTORY_IGNORE_EXTS",
            default(".pyc, .pyo, .swp, .bak, ~, .rpm, .md, .txt, .rst, .orig, .cfg, .retry"),
            env("ANSIBLE_INVENTORY_IGNORE"), ini("defaults.inventory_ignore_extensions", "inventory.ignore_extensions");
        /// Regular expressions for files that are skipped in an inventory directory.
        ignored_patterns: Vec<String> = "INVENTORY_IGNORE_PATTERNS", default(""), env("ANSIBLE_INVENTORY_IGNORE_REGEX"),
            ini("defaults.inventory_ignore_patterns", "inventory.ignore_patterns");
        /// Whether one unreadable source is an error.
        any_unparsed_is_failed: bool = "INVENTORY_ANY_UNPARSED_IS_FAILED", default("false"),
            env("ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED"), ini("inventory.any_unparsed_is_failed");
        /// Whether it is an error when no source can be read.
        unparsed_is_failed: bool = "INVENTORY_UNPARSED_IS_FAILED", default("false"),
            env("ANSIBLE_INVENTORY_UNPARSED_FAILED"), ini("inventory.unparsed_is_failed");
        /// Whether to warn when no source can be read.
        unparsed_warning: bool = "INVENTORY_UNPARSED_WARNING", default("true"),
            env("ANSIBLE_INVENTORY_UNPARSED_WARNING"), ini("inventory.inventory_unparsed_warning");
        /// Whether to warn when the inventory has no hosts.
        localhost_warning: bool = "LOCALHOST_WARNING", default("true"), env("ANSIBLE_LOCALHOST_WARNING"),
            ini("defaults.localhost_warning");
        /// What happens when a host pattern matches nothing.
        pattern_mismatch: Reaction = "HOST_PATTERN_MISMATCH", default("warning"), env("ANSIBLE_HOST_PATTERN_MISMATCH"),
            ini("inventory.host_pattern_mismatch");
        /// What happens to group names that could not be variable names.
        invalid_group_characters: GroupCharacters = "TRANSFORM_INVALID_GROUP_CHARS", default("never"),
            env("ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS"), ini("defaults.force_valid_group_names");
        /// Whether `inventory --list` behaves as if given `--export`.
        export: bool = "INVENTORY_EXPORT", default("false"), env("ANSIBLE_INVENTORY_EXPORT"), ini("inventory.export");
    }
}

choices! {
    /// What is done about characters in group names that variable names cannot have.
    pub enum GroupCharacters {
        /// Replace the characters, with a warning.
        Always = "always",
        /// Keep them, with a warning.
        Never = "never",
        /// Keep them.
        Ignore = "ignore",
        /// Replace them.
        Silently = "silently",
    }
}
