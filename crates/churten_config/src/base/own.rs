//! Settings that Ansible does not have.

use crate::settings;

settings! {
    /// churten's own settings. Limits on input are not among them: see `churten_source::limits`.
    pub struct Own {
        /// The controller's Python that has ansible-core; unset, the one beside the binary, then `python3`.
        python: Option<String> = "CHURTEN_PYTHON", env("CHURTEN_PYTHON"), ini("churten.python");
        /// Whether an `ansible.builtin` task that would need Python is an error instead.
        native_only: bool = "CHURTEN_NATIVE_ONLY", default("false"), env("CHURTEN_NATIVE_ONLY"),
            ini("churten.native_only");
        /// Whether a terminal shows a status line during a run.
        status_line: bool = "CHURTEN_STATUS_LINE", default("true"), env("CHURTEN_STATUS_LINE"),
            ini("churten.status_line");
        /// Whether a list or dictionary given to a module parameter without a type becomes text, as in Ansible.
        stringify_untyped: bool = "CHURTEN_STRINGIFY_UNTYPED", default("false"), env("CHURTEN_STRINGIFY_UNTYPED"),
            ini("churten.stringify_untyped");
        /// Rules of `churten check` that are off.
        check_ignore: Vec<String> = "CHURTEN_CHECK_IGNORE", env("CHURTEN_CHECK_IGNORE"), ini("churten.check_ignore");
        /// Wildcards for files and directories in which `churten check` reports nothing.
        check_exclude: Vec<String> = "CHURTEN_CHECK_EXCLUDE", env("CHURTEN_CHECK_EXCLUDE"),
            ini("churten.check_exclude");
        /// The file of known findings, which `churten check` does not report.
        check_baseline: Option<std::path::PathBuf> = "CHURTEN_CHECK_BASELINE", env("CHURTEN_CHECK_BASELINE"),
            ini("churten.check_baseline");
        /// The version of ansible-core that `churten check` takes the project to be written for.
        check_ansible_version: Option<String> = "CHURTEN_CHECK_ANSIBLE_VERSION", env("CHURTEN_CHECK_ANSIBLE_VERSION"),
            ini("churten.check_ansible_version");
    }
}
