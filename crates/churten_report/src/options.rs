//! The settings of the builtin callbacks.

use std::path::PathBuf;

use churten_config::{choices, settings};

choices! {
    pub enum ResultFormat { Json = "json", Yaml = "yaml", }
}

choices! {
    pub enum LineWidth { Default = "default", NoBreak = "no-break", Terminal = "terminal-width", }
}

settings! {
    /// What the `default` callback shows.
    pub struct Display {
        /// Whether skipped hosts are shown.
        skipped_hosts: bool = "display_skipped_hosts", default("true"), env("ANSIBLE_DISPLAY_SKIPPED_HOSTS"),
            ini("defaults.display_skipped_hosts"), vars("ansible_display_skipped_hosts");
        /// Whether hosts on which nothing changed are shown.
        ok_hosts: bool = "display_ok_hosts", default("true"), env("ANSIBLE_DISPLAY_OK_HOSTS"),
            ini("defaults.display_ok_hosts");
        /// Whether dynamic includes are shown.
        included_hosts: bool = "display_included_hosts", default("true"), env("ANSIBLE_DISPLAY_INCLUDED_HOSTS"),
            ini("defaults.display_included_hosts");
        /// Whether failures go to standard error.
        failed_stderr: bool = "display_failed_stderr", default("false"), env("ANSIBLE_DISPLAY_FAILED_STDERR"),
            ini("defaults.display_failed_stderr");
        /// Whether the recap has what `set_stats` recorded.
        custom_stats: bool = "show_custom_stats", default("false"), env("ANSIBLE_SHOW_CUSTOM_STATS"),
            ini("defaults.show_custom_stats");
        /// Whether a line marks the start of a task on each host.
        per_host_start: bool = "show_per_host_start", default("false"), env("ANSIBLE_SHOW_PER_HOST_START"),
            ini("defaults.show_per_host_start");
        /// Whether banners say what runs in check mode.
        check_mode_markers: bool = "check_mode_markers", default("false"), env("ANSIBLE_CHECK_MODE_MARKERS"),
            ini("defaults.check_mode_markers");
        /// Whether a failure has a line with the task's file.
        task_path_on_failure: bool = "show_task_path_on_failure", default("false"),
            env("ANSIBLE_SHOW_TASK_PATH_ON_FAILURE"), ini("defaults.show_task_path_on_failure");
    }
}

settings! {
    /// How the `default` and `minimal` callbacks write a result.
    pub struct Results {
        /// The notation of results.
        format: ResultFormat = "result_format", default("json"), env("ANSIBLE_CALLBACK_RESULT_FORMAT"),
            ini("defaults.callback_result_format");
        /// The spaces for each level of an indented result.
        indentation: usize = "result_indentation", default("4"), env("ANSIBLE_CALLBACK_RESULT_INDENTATION"),
            ini("defaults.callback_result_indentation");
        /// Where long lines of YAML are broken.
        line_width: LineWidth = "result_yaml_line_width", default("default"), env("ANSIBLE_CALLBACK_YAML_LINE_WIDTH"),
            ini("defaults.callback_result_yaml_line_width");
        /// Whether results are made easy to read, at the cost of exactness in YAML. Unset, only YAML is.
        pretty: Option<bool> = "pretty_results", env("ANSIBLE_CALLBACK_FORMAT_PRETTY"),
            ini("defaults.callback_format_pretty");
    }
}

settings! {
    /// Options of the `tree` callback.
    pub struct Tree {
        /// The directory that gets a file for each host.
        directory: PathBuf = "directory", default("~/.ansible/tree"), env("ANSIBLE_CALLBACK_TREE_DIR"),
            ini("callback_tree.directory");
    }
}

settings! {
    /// Options of the `junit` callback.
    pub struct JUnit {
        /// The directory that gets a file for each playbook.
        output_dir: PathBuf = "output_dir", default("~/.ansible.log"), env("JUNIT_OUTPUT_DIR");
        /// Whether all tasks of a file are one class.
        task_class: bool = "task_class", default("false"), env("JUNIT_TASK_CLASS");
        /// The directory that class names are relative to.
        task_relative_path: Option<String> = "task_relative_path", env("JUNIT_TASK_RELATIVE_PATH");
        /// What stands for the directory of a file outside that one.
        replace_out_of_tree_path: Option<String> = "replace_out_of_tree_path", env("JUNIT_REPLACE_OUT_OF_TREE_PATH");
        /// Whether a change counts as a failure.
        fail_on_change: bool = "fail_on_change", default("false"), env("JUNIT_FAIL_ON_CHANGE");
        /// Whether an ignored failure counts as one.
        fail_on_ignore: bool = "fail_on_ignore", default("false"), env("JUNIT_FAIL_ON_IGNORE");
        /// Whether `setup` tasks are reported.
        include_setup_tasks: bool = "include_setup_tasks_in_report", default("true"),
            env("JUNIT_INCLUDE_SETUP_TASKS_IN_REPORT");
        /// Whether names leave out the task's arguments.
        hide_task_arguments: bool = "hide_task_arguments", default("false"), env("JUNIT_HIDE_TASK_ARGUMENTS");
        /// A task that does not fail is reported only if its name starts with this.
        test_case_prefix: Option<String> = "test_case_prefix", env("JUNIT_TEST_CASE_PREFIX");
    }
}
