//! Modules and their interpreter.

use std::path::PathBuf;

use crate::settings;

settings! {
    /// How modules are run on a host.
    pub struct Modules {
        /// The Python that runs Python modules on a host, or `auto` or `auto_silent` to look for one.
        interpreter_python: String = "INTERPRETER_PYTHON", default("auto"), env("ANSIBLE_PYTHON_INTERPRETER"),
            ini("defaults.interpreter_python"), vars("ansible_python_interpreter");
        /// The Pythons that `auto` tries, in order.
        interpreter_python_fallback: Vec<String> = "INTERPRETER_PYTHON_FALLBACK",
            default("python3.15, python3.14, python3.13, python3.12, python3.11, python3.10, python3.9, \
                /usr/bin/python3, python3"), vars("ansible_interpreter_python_fallback");
        /// The shell that runs commands on a host.
        executable: String = "DEFAULT_EXECUTABLE", default("/bin/sh"), env("ANSIBLE_EXECUTABLE"),
            ini("defaults.executable");
        /// Whether results repeat the module's arguments under `invocation`.
        inject_invocation: bool = "INJECT_INVOCATION", default("false"), env("ANSIBLE_INJECT_INVOCATION"),
            ini("defaults.inject_invocation"), vars("ansible_inject_invocation");
        /// Whether temporary files stay on the host after a task.
        keep_remote_files: bool = "DEFAULT_KEEP_REMOTE_FILES", default("false"), env("ANSIBLE_KEEP_REMOTE_FILES"),
            ini("defaults.keep_remote_files");
        /// Whether modules keep their calls out of the host's system log.
        no_target_syslog: bool = "DEFAULT_NO_TARGET_SYSLOG", default("false"), env("ANSIBLE_NO_TARGET_SYSLOG"),
            ini("defaults.no_target_syslog"), vars("ansible_no_target_syslog");
        /// The facility under which modules log on the host.
        syslog_facility: String = "DEFAULT_SYSLOG_FACILITY", default("LOG_USER"), env("ANSIBLE_SYSLOG_FACILITY"),
            ini("defaults.syslog_facility");
        /// Text that modules add to their entries in the host's log.
        target_log_info: Option<String> = "TARGET_LOG_INFO", env("ANSIBLE_TARGET_LOG_INFO"),
            ini("defaults.target_log_info"), vars("ansible_target_log_info");
        /// File systems whose files take their SELinux context from the mount.
        selinux_special_filesystems: Vec<String> = "DEFAULT_SELINUX_SPECIAL_FS",
            default("fuse, nfs, vboxsf, ramfs, 9p, vfat"), env("ANSIBLE_SELINUX_SPECIAL_FS"),
            ini("selinux.special_context_filesystems");
        /// Whether a module's answer must be valid UTF-8.
        strict_utf8_response: bool = "MODULE_STRICT_UTF8_RESPONSE", default("true"),
            env("ANSIBLE_MODULE_STRICT_UTF8_RESPONSE"), ini("defaults.module_strict_utf8_response");
        /// A lower limit on open files for Python modules; 0 leaves it alone.
        python_rlimit_nofile: u64 = "PYTHON_MODULE_RLIMIT_NOFILE", default("0"),
            env("ANSIBLE_PYTHON_MODULE_RLIMIT_NOFILE"), ini("defaults.python_module_rlimit_nofile"),
            vars("ansible_python_module_rlimit_nofile");
        /// Endings of files that are not modules.
        ignored_extensions: Vec<String> = "MODULE_IGNORE_EXTS",
            default(".pyc, .pyo, .swp, .bak, ~, .rpm, .md, .txt, .rst, .yaml, .yml, .ini"),
            env("ANSIBLE_MODULE_IGNORE_EXTS"), ini("defaults.module_ignore_exts");
        /// A YAML file whose `module_rejectlist` names modules that may not be used.
        reject_list_file: Option<PathBuf> = "PLUGIN_FILTERS_CFG", ini("defaults.plugin_filters_cfg");
    }
}
