//! Output, logs and colours.

use std::path::PathBuf;

use super::Reaction;
use crate::settings;

settings! {
    /// What a run prints and logs.
    pub struct Output {
        /// The verbosity before any `-v`.
        verbosity: usize = "DEFAULT_VERBOSITY", default("0"), env("ANSIBLE_VERBOSITY"), ini("defaults.verbosity");
        /// The callback that writes to the terminal.
        stdout_callback: String = "DEFAULT_STDOUT_CALLBACK", default("default"), env("ANSIBLE_STDOUT_CALLBACK"),
            ini("defaults.stdout_callback");
        /// Further callbacks to run.
        callbacks_enabled: Vec<String> = "CALLBACKS_ENABLED", default(""), env("ANSIBLE_CALLBACKS_ENABLED"),
            ini("defaults.callbacks_enabled");
        /// Whether ad hoc commands use the configured callbacks.
        adhoc_callbacks: bool = "DEFAULT_LOAD_CALLBACK_PLUGINS", default("false"), env("ANSIBLE_LOAD_CALLBACK_PLUGINS"),
            ini("defaults.bin_ansible_callbacks");
        /// What happens when a Python callback fails.
        callback_failure: Reaction = "_CALLBACK_DISPATCH_ERROR_BEHAVIOR", default("warning"),
            env("_ANSIBLE_CALLBACK_DISPATCH_ERROR_BEHAVIOR");
        /// Whether skipped tasks are shown.
        display_skipped_hosts: bool = "DISPLAY_SKIPPED_HOSTS", default("true"), env("ANSIBLE_DISPLAY_SKIPPED_HOSTS"),
            ini("defaults.display_skipped_hosts");
        /// Whether a task's banner shows its arguments.
        display_args: bool = "DISPLAY_ARGS_TO_STDOUT", default("false"), env("ANSIBLE_DISPLAY_ARGS_TO_STDOUT"),
            ini("defaults.display_args_to_stdout");
        /// For which events Python modules and plugins show tracebacks.
        display_traceback: Vec<String> = "DISPLAY_TRACEBACK", default("never"),
            choices("error", "warning", "deprecated", "deprecated_value", "always", "never"),
            env("ANSIBLE_DISPLAY_TRACEBACK"), ini("defaults.display_traceback");
        /// Whether the recap shows what `set_stats` recorded.
        show_custom_stats: bool = "SHOW_CUSTOM_STATS", default("false"), env("ANSIBLE_SHOW_CUSTOM_STATS"),
            ini("defaults.show_custom_stats");
        /// Unchanged lines shown around each change in a diff.
        diff_context: usize = "DIFF_CONTEXT", default("3"), env("ANSIBLE_DIFF_CONTEXT"), ini("diff.context");
        /// The size in bytes above which a file gets no diff.
        max_diff_size: u64 = "MAX_FILE_SIZE_FOR_DIFF", default("104448"), env("ANSIBLE_MAX_DIFF_SIZE"),
            ini("defaults.max_diff_size");
        /// Whether deprecation warnings are shown.
        deprecation_warnings: bool = "DEPRECATION_WARNINGS", default("true"), env("ANSIBLE_DEPRECATION_WARNINGS"),
            ini("defaults.deprecation_warnings"), vars("ansible_deprecation_warnings");
        /// Whether what `-v` adds goes to standard error.
        verbose_to_stderr: bool = "VERBOSE_TO_STDERR", default("false"), env("ANSIBLE_VERBOSE_TO_STDERR"),
            ini("defaults.verbose_to_stderr");
        /// Whether Python modules and plugins write their debugging output.
        debug: bool = "DEFAULT_DEBUG", default("false"), env("ANSIBLE_DEBUG"), ini("defaults.debug");
        /// A file to which all output is added.
        log_path: Option<PathBuf> = "DEFAULT_LOG_PATH", env("ANSIBLE_LOG_PATH"), ini("defaults.log_path");
        /// The verbosity of the log file, when higher than the terminal's.
        log_verbosity: Option<usize> = "LOG_VERBOSITY", env("ANSIBLE_LOG_VERBOSITY"), ini("defaults.log_verbosity");
        /// Python loggers that are kept out of the log file.
        log_filter: Vec<String> = "DEFAULT_LOG_FILTER", default(""), env("ANSIBLE_LOG_FILTER"),
            ini("defaults.log_filter");
        /// Whether output is coloured even when it is not a terminal.
        force_color: bool = "ANSIBLE_FORCE_COLOR", default("false"), env("ANSIBLE_FORCE_COLOR"),
            ini("defaults.force_color");
        /// Whether output is never coloured.
        no_color: bool = "ANSIBLE_NOCOLOR", default("false"), env("ANSIBLE_NOCOLOR", "NO_COLOR"),
            ini("defaults.nocolor");
        /// The program that pages long output on a terminal.
        pager: String = "PAGER", default("less"), env("ANSIBLE_PAGER", "PAGER"), ini("defaults.pager");
    }
}

settings! {
    /// The colour of each kind of output, by name.
    pub struct Colors {
        /// Tasks that changed nothing.
        ok: String = "COLOR_OK", default("green"), env("ANSIBLE_COLOR_OK"), ini("colors.ok");
        /// Tasks that changed something.
        changed: String = "COLOR_CHANGED", default("yellow"), env("ANSIBLE_COLOR_CHANGED"), ini("colors.changed");
        /// Skipped tasks.
        skip: String = "COLOR_SKIP", default("cyan"), env("ANSIBLE_COLOR_SKIP"), ini("colors.skip");
        /// Included files.
        included: String = "COLOR_INCLUDED", default("cyan"), env("ANSIBLE_COLOR_INCLUDED"), ini("colors.included");
        /// Unreachable hosts.
        unreachable: String = "COLOR_UNREACHABLE", default("bright red"), env("ANSIBLE_COLOR_UNREACHABLE"),
            ini("colors.unreachable");
        /// Errors and failed tasks.
        error: String = "COLOR_ERROR", default("red"), env("ANSIBLE_COLOR_ERROR"), ini("colors.error");
        /// Warnings.
        warn: String = "COLOR_WARN", default("bright purple"), env("ANSIBLE_COLOR_WARN"), ini("colors.warn");
        /// Deprecation warnings.
        deprecate: String = "COLOR_DEPRECATE", default("purple"), env("ANSIBLE_COLOR_DEPRECATE"),
            ini("colors.deprecate");
        /// What `-v` adds.
        verbose: String = "COLOR_VERBOSE", default("blue"), env("ANSIBLE_COLOR_VERBOSE"), ini("colors.verbose");
        /// Debugging output and retries.
        debug: String = "COLOR_DEBUG", default("dark gray"), env("ANSIBLE_COLOR_DEBUG"), ini("colors.debug");
        /// Highlighted text.
        highlight: String = "COLOR_HIGHLIGHT", default("white"), env("ANSIBLE_COLOR_HIGHLIGHT"),
            ini("colors.highlight");
        /// Added lines in a diff.
        diff_add: String = "COLOR_DIFF_ADD", default("green"), env("ANSIBLE_COLOR_DIFF_ADD"), ini("colors.diff_add");
        /// Removed lines in a diff.
        diff_remove: String = "COLOR_DIFF_REMOVE", default("red"), env("ANSIBLE_COLOR_DIFF_REMOVE"),
            ini("colors.diff_remove");
        /// Line numbers in a diff.
        diff_lines: String = "COLOR_DIFF_LINES", default("cyan"), env("ANSIBLE_COLOR_DIFF_LINES"),
            ini("colors.diff_lines");
    }
}
