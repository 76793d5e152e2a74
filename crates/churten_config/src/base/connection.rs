//! Logging in and changing user.

use std::path::PathBuf;

use crate::settings;

settings! {
    /// How hosts are reached. Each kind of connection declares more options of its own.
    pub struct Connection {
        /// The kind of connection for hosts that name none.
        transport: String = "DEFAULT_TRANSPORT", default("ssh"), env("ANSIBLE_TRANSPORT"), ini("defaults.transport");
        /// The user to log in as.
        remote_user: Option<String> = "DEFAULT_REMOTE_USER", env("ANSIBLE_REMOTE_USER"), ini("defaults.remote_user");
        /// The port to connect to.
        remote_port: Option<u64> = "DEFAULT_REMOTE_PORT", env("ANSIBLE_REMOTE_PORT"), ini("defaults.remote_port");
        /// The private key to log in with.
        private_key_file: Option<PathBuf> = "DEFAULT_PRIVATE_KEY_FILE", env("ANSIBLE_PRIVATE_KEY_FILE"),
            ini("defaults.private_key_file");
        /// Seconds to wait for a connection.
        timeout: u64 = "DEFAULT_TIMEOUT", default("10"), env("ANSIBLE_TIMEOUT"), ini("defaults.timeout");
        /// Whether a host's key must be known.
        host_key_checking: bool = "HOST_KEY_CHECKING", default("true"), env("ANSIBLE_HOST_KEY_CHECKING"),
            ini("defaults.host_key_checking");
        /// Whether to ask for the login password.
        ask_password: bool = "DEFAULT_ASK_PASS", default("false"), env("ANSIBLE_ASK_PASS"), ini("defaults.ask_pass");
        /// A file or program that gives the login password.
        password_file: Option<PathBuf> = "CONNECTION_PASSWORD_FILE", env("ANSIBLE_CONNECTION_PASSWORD_FILE"),
            ini("defaults.connection_password_file");
        /// Whether the commands of local tasks are kept from the terminal.
        session_isolation: bool = "WORKER_SESSION_ISOLATION", default("true"),
            env("ANSIBLE_WORKER_SESSION_ISOLATION"), ini("defaults.worker_session_isolation"),
            vars("ansible_worker_session_isolation");
    }
}

settings! {
    /// Running tasks as another user. Each method declares more options of its own.
    pub struct Privilege {
        /// Whether tasks run as another user unless they say otherwise.
        enabled: bool = "DEFAULT_BECOME", default("false"), env("ANSIBLE_BECOME"), ini("privilege_escalation.become");
        /// The program that changes user.
        method: String = "DEFAULT_BECOME_METHOD", default("sudo"), env("ANSIBLE_BECOME_METHOD"),
            ini("privilege_escalation.become_method");
        /// The user that tasks become.
        user: String = "DEFAULT_BECOME_USER", default("root"), env("ANSIBLE_BECOME_USER"),
            ini("privilege_escalation.become_user");
        /// Another path for the program that changes user.
        executable: Option<String> = "DEFAULT_BECOME_EXE", env("ANSIBLE_BECOME_EXE"),
            ini("privilege_escalation.become_exe");
        /// Flags for the program that changes user.
        flags: String = "DEFAULT_BECOME_FLAGS", default(""), env("ANSIBLE_BECOME_FLAGS"),
            ini("privilege_escalation.become_flags");
        /// Whether the method is used even when the login user is the wanted one.
        allow_same_user: bool = "BECOME_ALLOW_SAME_USER", default("false"), env("ANSIBLE_BECOME_ALLOW_SAME_USER"),
            ini("privilege_escalation.become_allow_same_user");
        /// Whether to ask for the become password.
        ask_password: bool = "DEFAULT_BECOME_ASK_PASS", default("false"), env("ANSIBLE_BECOME_ASK_PASS"),
            ini("privilege_escalation.become_ask_pass");
        /// A file or program that gives the become password.
        password_file: Option<PathBuf> = "BECOME_PASSWORD_FILE", env("ANSIBLE_BECOME_PASSWORD_FILE"),
            ini("defaults.become_password_file");
        /// Whether the prompt says `BECOME` rather than the method's name.
        agnostic_prompt: bool = "AGNOSTIC_BECOME_PROMPT", default("true"), env("ANSIBLE_AGNOSTIC_BECOME_PROMPT"),
            ini("privilege_escalation.agnostic_become_prompt");
    }
}
