//! Plays and tasks.

use std::path::PathBuf;

use churten_value::Value;

use crate::{choices, settings};

settings! {
    /// How plays and tasks run.
    pub struct Run {
        /// How many hosts are worked on at once.
        forks: usize = "DEFAULT_FORKS", default("5"), env("ANSIBLE_FORKS"), ini("defaults.forks");
        /// The strategy of plays that name none.
        strategy: String = "DEFAULT_STRATEGY", default("linear"), env("ANSIBLE_STRATEGY"), ini("defaults.strategy");
        /// When plays that do not say gather facts.
        gathering: Gathering = "DEFAULT_GATHERING", default("implicit"), env("ANSIBLE_GATHERING"),
            ini("defaults.gathering");
        /// The modules that gather facts; `smart` chooses by connection.
        facts_modules: Vec<String> = "FACTS_MODULES", default("smart"), env("ANSIBLE_FACTS_MODULES"),
            ini("defaults.facts_modules"), vars("ansible_facts_modules");
        /// The module that `smart` gathering uses for each network system.
        connection_facts_modules: Value = "CONNECTION_FACTS_MODULES", kind(Dict);
        /// Whether a failure on one host ends plays for all hosts, unless the play says otherwise.
        any_errors_fatal: bool = "ANY_ERRORS_FATAL", default("false"), env("ANSIBLE_ANY_ERRORS_FATAL"),
            ini("defaults.any_errors_fatal");
        /// Whether notified handlers still run on a host that failed.
        force_handlers: bool = "DEFAULT_FORCE_HANDLERS", default("false"), env("ANSIBLE_FORCE_HANDLERS"),
            ini("defaults.force_handlers");
        /// Whether notifying an unknown handler is an error rather than a warning.
        error_on_missing_handler: bool = "ERROR_ON_MISSING_HANDLER", default("true"),
            env("ANSIBLE_ERROR_ON_MISSING_HANDLER"), ini("defaults.error_on_missing_handler");
        /// Whether an unknown task keyword is an error rather than a warning.
        invalid_task_attribute_failed: bool = "INVALID_TASK_ATTRIBUTE_FAILED", default("true"),
            env("ANSIBLE_INVALID_TASK_ATTRIBUTE_FAILED"), ini("defaults.invalid_task_attribute_failed");
        /// Whether to warn about malformed metadata in a collection's action groups.
        validate_action_group_metadata: bool = "VALIDATE_ACTION_GROUP_METADATA", default("true"),
            env("ANSIBLE_VALIDATE_ACTION_GROUP_METADATA"), ini("defaults.validate_action_group_metadata");
        /// Seconds after which a task is stopped and fails; 0 means never.
        task_timeout: u64 = "TASK_TIMEOUT", default("0"), env("ANSIBLE_TASK_TIMEOUT"), ini("defaults.task_timeout");
        /// Seconds between looks at an async job.
        poll_interval: u64 = "DEFAULT_POLL_INTERVAL", default("15"), env("ANSIBLE_POLL_INTERVAL"),
            ini("defaults.poll_interval");
        /// Tags to run; `--tags` adds to them.
        only_tags: Vec<String> = "TAGS_RUN", default(""), env("ANSIBLE_RUN_TAGS"), ini("tags.run");
        /// Tags to skip; `--skip-tags` adds to them.
        skip_tags: Vec<String> = "TAGS_SKIP", default(""), env("ANSIBLE_SKIP_TAGS"), ini("tags.skip");
        /// Whether the details of every task are hidden.
        no_log: bool = "DEFAULT_NO_LOG", default("false"), env("ANSIBLE_NO_LOG"), ini("defaults.no_log");
        /// Whether every run behaves as if given `--diff`.
        diff: bool = "DIFF_ALWAYS", default("false"), env("ANSIBLE_DIFF_ALWAYS"), ini("diff.always");
        /// Whether a failed task opens the debugger.
        task_debugger: bool = "ENABLE_TASK_DEBUGGER", default("false"), env("ANSIBLE_ENABLE_TASK_DEBUGGER"),
            ini("defaults.enable_task_debugger");
        /// Whether the debugger stays closed for tasks with `ignore_errors`.
        task_debugger_ignore_errors: bool = "TASK_DEBUGGER_IGNORE_ERRORS", default("true"),
            env("ANSIBLE_TASK_DEBUGGER_IGNORE_ERRORS"), ini("defaults.task_debugger_ignore_errors");
        /// Whether the names of failed hosts are saved in a `.retry` file.
        retry_files: bool = "RETRY_FILES_ENABLED", default("false"), env("ANSIBLE_RETRY_FILES_ENABLED"),
            ini("defaults.retry_files_enabled");
        /// The directory for `.retry` files, instead of the playbook's.
        retry_files_directory: Option<PathBuf> = "RETRY_FILES_SAVE_PATH", env("ANSIBLE_RETRY_FILES_SAVE_PATH"),
            ini("defaults.retry_files_save_path");
        /// The module that an ad hoc command runs without `-m`.
        adhoc_module: String = "DEFAULT_MODULE_NAME", default("command"), ini("defaults.module_name");
        /// The arguments of an ad hoc command without `-a`.
        adhoc_args: Option<String> = "DEFAULT_MODULE_ARGS", env("ANSIBLE_MODULE_ARGS"), ini("defaults.module_args");
    }
}

choices! {
    /// When a play without `gather_facts` gathers.
    pub enum Gathering {
        /// Every play gathers.
        Implicit = "implicit",
        /// No play gathers.
        Explicit = "explicit",
        /// A play gathers for hosts that have no facts yet.
        Smart = "smart",
    }
}
