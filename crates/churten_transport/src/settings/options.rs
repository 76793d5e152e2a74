//! The options of each connection, of each become method and of the shell, under Ansible's names.

use std::path::PathBuf;

use churten_config::{choices, settings};
use churten_value::Value;

choices! {
    /// Both ways of giving `ssh` a password go through our own askpass, so `sshpass` need not be installed.
    pub enum PasswordMechanism {
        Askpass = "ssh_askpass",
        Sshpass = "sshpass",
        Disable = "disable",
    }
}

settings! {
    /// The `ssh` connection.
    #[derive(PartialEq, Eq, Hash)]
    pub struct Ssh {
        /// The name or address to connect to.
        host: String = "host", default("inventory_hostname"),
            vars("inventory_hostname", "ansible_host", "ansible_ssh_host");
        /// The port to connect to.
        port: Option<u16> = "port", env("ANSIBLE_REMOTE_PORT"), ini("defaults.remote_port"),
            vars("ansible_port", "ansible_ssh_port"), keyword("port");
        /// The user to log in as.
        user: Option<String> = "remote_user", env("ANSIBLE_REMOTE_USER"), ini("defaults.remote_user"),
            vars("ansible_user", "ansible_ssh_user"), keyword("remote_user"), flag("remote_user");
        /// Whether the host's key must be known.
        host_key_checking: bool = "host_key_checking", default("true"),
            env("ANSIBLE_HOST_KEY_CHECKING", "ANSIBLE_SSH_HOST_KEY_CHECKING"),
            ini("defaults.host_key_checking", "ssh_connection.host_key_checking"),
            vars("ansible_host_key_checking", "ansible_ssh_host_key_checking");
        /// The login password.
        password: Option<String> = "password", secret(),
            vars("ansible_password", "ansible_ssh_pass", "ansible_ssh_password");
        /// How the password is given to `ssh`, if at all.
        password_mechanism: PasswordMechanism = "password_mechanism", default("ssh_askpass"),
            env("ANSIBLE_SSH_PASSWORD_MECHANISM"), ini("ssh_connection.password_mechanism"),
            vars("ansible_ssh_password_mechanism");
        /// Part of the prompt that the password answers, where that does not say "password".
        password_prompt: String = "sshpass_prompt", default(""), env("ANSIBLE_SSHPASS_PROMPT"),
            ini("ssh_connection.sshpass_prompt"), vars("ansible_sshpass_prompt");
        /// The file of the private key.
        private_key_file: Option<String> = "private_key_file", env("ANSIBLE_PRIVATE_KEY_FILE"),
            ini("defaults.private_key_file"), vars("ansible_private_key_file", "ansible_ssh_private_key_file"),
            flag("private_key_file");
        /// The private key itself.
        private_key: Option<String> = "private_key", secret(), env("ANSIBLE_PRIVATE_KEY"),
            vars("ansible_private_key", "ansible_ssh_private_key");
        /// The passphrase of the private key.
        private_key_passphrase: Option<String> = "private_key_passphrase", secret(),
            env("ANSIBLE_PRIVATE_KEY_PASSPHRASE"),
            vars("ansible_private_key_passphrase", "ansible_ssh_private_key_passphrase");
        /// The library of a smart card, whose PIN is the password.
        pkcs11_provider: String = "pkcs11_provider", default(""), env("ANSIBLE_PKCS11_PROVIDER"),
            ini("ssh_connection.pkcs11_provider"), vars("ansible_ssh_pkcs11_provider");
        /// The program to run as `ssh`.
        executable: String = "ssh_executable", default("ssh"), env("ANSIBLE_SSH_EXECUTABLE"),
            ini("ssh_connection.ssh_executable"), vars("ansible_ssh_executable");
        /// The first arguments of `ssh`, which win over all others.
        args: String = "ssh_args", default("-o ControlMaster=auto -o ControlPersist=60s"),
            env("ANSIBLE_SSH_ARGS"), ini("ssh_connection.ssh_args"), vars("ansible_ssh_args");
        /// More arguments for `ssh`, such as a jump host.
        common_args: String = "ssh_common_args", default(""), env("ANSIBLE_SSH_COMMON_ARGS"),
            ini("ssh_connection.ssh_common_args"), vars("ansible_ssh_common_args"), flag("ssh_common_args");
        /// The last arguments for `ssh`.
        extra_args: String = "ssh_extra_args", default(""), env("ANSIBLE_SSH_EXTRA_ARGS"),
            ini("ssh_connection.ssh_extra_args"), vars("ansible_ssh_extra_args"), flag("ssh_extra_args");
        /// How many more times to try when no connection can be made.
        retries: u32 = "reconnection_retries", default("0"), env("ANSIBLE_SSH_RETRIES"),
            ini("connection.retries", "ssh_connection.retries"), vars("ansible_ssh_retries");
        /// The socket of the control master; `%(directory)s` stands for its directory.
        control_path: Option<String> = "control_path", env("ANSIBLE_SSH_CONTROL_PATH"),
            ini("ssh_connection.control_path"), vars("ansible_control_path");
        /// The directory of the control masters' sockets.
        control_path_dir: PathBuf = "control_path_dir", default("~/.ansible/cp"), env("ANSIBLE_SSH_CONTROL_PATH_DIR"),
            ini("ssh_connection.control_path_dir"), vars("ansible_control_path_dir");
        /// Whether `raw` commands get a terminal.
        use_tty: bool = "use_tty", default("true"), env("ANSIBLE_SSH_USETTY"), ini("ssh_connection.usetty"),
            vars("ansible_ssh_use_tty");
        /// Seconds to wait for the connection, and for the prompt of a become method.
        timeout: u32 = "timeout", default("10"), env("ANSIBLE_TIMEOUT", "ANSIBLE_SSH_TIMEOUT"),
            ini("defaults.timeout", "ssh_connection.timeout"), vars("ansible_ssh_timeout"), flag("timeout");
        /// How many times `ssh` is given `-v`.
        verbosity: u16 = "verbosity", default("0"), env("ANSIBLE_SSH_VERBOSITY"), ini("ssh_connection.verbosity"),
            vars("ansible_ssh_verbosity");
    }
}

settings! {
    /// Options of the `ssh` connection that have no effect, since modules and files travel through the agent.
    pub struct SshTransfer {
        /// Has no effect: nothing is copied to a host to run a module.
        pipelining: bool = "pipelining", default("false"), env("ANSIBLE_PIPELINING", "ANSIBLE_SSH_PIPELINING"),
            ini("defaults.pipelining", "connection.pipelining", "ssh_connection.pipelining"),
            vars("ansible_pipelining", "ansible_ssh_pipelining");
        /// Has no effect: files travel through the agent.
        method: String = "ssh_transfer_method", default("smart"), choices("sftp", "scp", "piped", "smart"),
            env("ANSIBLE_SSH_TRANSFER_METHOD"), ini("ssh_connection.transfer_method"),
            vars("ansible_ssh_transfer_method");
        /// Has no effect: `sftp` is not used.
        sftp_executable: String = "sftp_executable", default("sftp"), env("ANSIBLE_SFTP_EXECUTABLE"),
            ini("ssh_connection.sftp_executable"), vars("ansible_sftp_executable");
        /// Has no effect: `sftp` is not used.
        sftp_extra_args: String = "sftp_extra_args", default(""), env("ANSIBLE_SFTP_EXTRA_ARGS"),
            ini("ssh_connection.sftp_extra_args"), vars("ansible_sftp_extra_args"), flag("sftp_extra_args");
        /// Has no effect: `sftp` is not used.
        sftp_batch_mode: bool = "sftp_batch_mode", default("true"), env("ANSIBLE_SFTP_BATCH_MODE"),
            ini("ssh_connection.sftp_batch_mode"), vars("ansible_sftp_batch_mode");
        /// Has no effect: `scp` is not used.
        scp_executable: String = "scp_executable", default("scp"), env("ANSIBLE_SCP_EXECUTABLE"),
            ini("ssh_connection.scp_executable"), vars("ansible_scp_executable");
        /// Has no effect: `scp` is not used.
        scp_extra_args: String = "scp_extra_args", default(""), env("ANSIBLE_SCP_EXTRA_ARGS"),
            ini("ssh_connection.scp_extra_args"), vars("ansible_scp_extra_args"), flag("scp_extra_args");
    }
}

settings! {
    /// The `local` connection.
    pub struct Local {
        /// Seconds to wait for a become method to succeed. Less than one means the default.
        become_timeout: i64 = "become_success_timeout", default("10"), vars("ansible_local_become_success_timeout");
        /// Whether to drop what a become method prints before a `raw` command runs.
        strip_preamble: bool = "become_strip_preamble", default("true"), vars("ansible_local_become_strip_preamble");
    }
}

settings! {
    /// The `community.docker.docker` connection.
    pub struct Docker {
        /// The container.
        name: String = "remote_addr", vars("inventory_hostname", "ansible_host", "ansible_docker_host");
        /// The user inside the container.
        user: Option<String> = "remote_user", env("ANSIBLE_REMOTE_USER"), ini("defaults.remote_user"),
            vars("ansible_user", "ansible_docker_user"), keyword("remote_user"), flag("remote_user");
        /// Arguments for `docker`, before `exec`.
        args: String = "docker_extra_args", default(""), ini("docker_connection.extra_cli_args"),
            vars("ansible_docker_extra_args");
        /// Seconds to wait for the container.
        timeout: u32 = "container_timeout", default("10"), env("ANSIBLE_TIMEOUT", "ANSIBLE_DOCKER_TIMEOUT"),
            ini("defaults.timeout", "docker_connection.timeout"), vars("ansible_docker_timeout"), flag("timeout");
        /// Environment variables inside the container.
        environment: Value = "extra_env", kind(Dict), vars("ansible_docker_extra_env");
        /// The working directory inside the container.
        directory: Option<String> = "working_dir", env("ANSIBLE_DOCKER_WORKING_DIR"),
            ini("docker_connection.working_dir"), vars("ansible_docker_working_dir");
        /// Whether commands get extended privileges.
        privileged: bool = "privileged", default("false"), env("ANSIBLE_DOCKER_PRIVILEGED"),
            ini("docker_connection.privileged"), vars("ansible_docker_privileged");
    }
}

settings! {
    /// The `containers.podman.podman` connection.
    pub struct Podman {
        /// The container.
        name: String = "remote_addr", env("ANSIBLE_PODMAN_HOST"), ini("defaults.remote_addr"),
            vars("inventory_hostname", "ansible_host", "ansible_podman_host");
        /// The user inside the container.
        user: Option<String> = "remote_user", env("ANSIBLE_REMOTE_USER"), ini("defaults.remote_user"),
            vars("ansible_user"), keyword("remote_user"), flag("remote_user");
        /// The program to run as `podman`.
        executable: String = "podman_executable", default("podman"), env("ANSIBLE_PODMAN_EXECUTABLE"),
            ini("defaults.podman_executable"), vars("ansible_podman_executable");
        /// Arguments for `podman`, before `exec`.
        args: String = "podman_extra_args", default(""), env("ANSIBLE_PODMAN_EXTRA_ARGS"),
            ini("defaults.podman_extra_args"), vars("ansible_podman_extra_args");
        /// Seconds to wait for the container.
        timeout: u32 = "container_timeout", default("0"), env("ANSIBLE_PODMAN_TIMEOUT"),
            ini("defaults.podman_timeout"), vars("ansible_podman_timeout");
        /// Environment variables inside the container.
        environment: Value = "extra_env_vars", kind(Dict), vars("ansible_podman_extra_env");
        /// The working directory inside the container.
        directory: Option<String> = "working_directory", vars("ansible_podman_working_directory");
    }
}

settings! {
    /// The `sudo` become method.
    pub struct Sudo {
        /// The user to become.
        user: String = "become_user", default("root"), env("ANSIBLE_BECOME_USER", "ANSIBLE_SUDO_USER"),
            ini("privilege_escalation.become_user", "sudo_become_plugin.user"),
            vars("ansible_become_user", "ansible_sudo_user"), flag("become_user");
        /// The program to run as `sudo`.
        executable: String = "become_exe", default("sudo"), env("ANSIBLE_BECOME_EXE", "ANSIBLE_SUDO_EXE"),
            ini("privilege_escalation.become_exe", "sudo_become_plugin.executable"),
            vars("ansible_become_exe", "ansible_sudo_exe");
        /// Its flags.
        flags: String = "become_flags", default("-H -S -n"), env("ANSIBLE_BECOME_FLAGS", "ANSIBLE_SUDO_FLAGS"),
            ini("privilege_escalation.become_flags", "sudo_become_plugin.flags"),
            vars("ansible_become_flags", "ansible_sudo_flags");
        /// The password that it asks for.
        password: Option<String> = "become_pass", secret(), env("ANSIBLE_BECOME_PASS", "ANSIBLE_SUDO_PASS"),
            ini("sudo_become_plugin.password"),
            vars("ansible_become_password", "ansible_become_pass", "ansible_sudo_pass");
        /// A directory to change to first.
        directory: Option<String> = "sudo_chdir", env("ANSIBLE_SUDO_CHDIR"), ini("sudo_become_plugin.chdir"),
            vars("ansible_sudo_chdir");
    }
}

settings! {
    /// The `su` become method.
    pub struct Su {
        /// The user to become.
        user: String = "become_user", default("root"), env("ANSIBLE_BECOME_USER", "ANSIBLE_SU_USER"),
            ini("privilege_escalation.become_user", "su_become_plugin.user"),
            vars("ansible_become_user", "ansible_su_user"), flag("become_user");
        /// The program to run as `su`.
        executable: String = "become_exe", default("su"), env("ANSIBLE_BECOME_EXE", "ANSIBLE_SU_EXE"),
            ini("privilege_escalation.become_exe", "su_become_plugin.executable"),
            vars("ansible_become_exe", "ansible_su_exe");
        /// Its flags.
        flags: String = "become_flags", default(""), env("ANSIBLE_BECOME_FLAGS", "ANSIBLE_SU_FLAGS"),
            ini("privilege_escalation.become_flags", "su_become_plugin.flags"),
            vars("ansible_become_flags", "ansible_su_flags");
        /// The password of the user to become.
        password: Option<String> = "become_pass", secret(), env("ANSIBLE_BECOME_PASS", "ANSIBLE_SU_PASS"),
            ini("su_become_plugin.password"), vars("ansible_become_password", "ansible_become_pass", "ansible_su_pass");
        /// The words with which it asks for the password, in place of those known for many languages.
        prompts: Vec<String> = "prompt_l10n", env("ANSIBLE_SU_PROMPT_L10N"), ini("su_become_plugin.localized_prompts"),
            vars("ansible_su_prompt_l10n");
    }
}

settings! {
    /// The `sh` shell.
    pub struct Shell {
        /// Where on a host temporary directories go.
        remote_tmp: String = "remote_tmp", default("~/.ansible/tmp"), env("ANSIBLE_REMOTE_TEMP", "ANSIBLE_REMOTE_TMP"),
            ini("defaults.remote_tmp"), vars("ansible_remote_tmp");
        /// Where they go for an unprivileged become user, or when `remote_tmp` cannot be written.
        system_tmpdirs: Vec<String> = "system_tmpdirs", default("/var/tmp,/tmp"), env("ANSIBLE_SYSTEM_TMPDIRS"),
            ini("defaults.system_tmpdirs"), vars("ansible_system_tmpdirs");
        /// Where on a host async jobs leave their results.
        async_dir: String = "async_dir", default("~/.ansible_async"), env("ANSIBLE_ASYNC_DIR"),
            ini("defaults.async_dir"), vars("ansible_async_dir");
        /// The users that have every privilege.
        admin_users: Vec<String> = "admin_users", default("root,toor"), env("ANSIBLE_ADMIN_USERS"),
            ini("defaults.admin_users"), vars("ansible_admin_users");
    }
}

settings! {
    /// Options of the `sh` shell that have no effect, since each user's agent writes its own files.
    pub struct SharedFiles {
        /// Has no effect: no temporary file is shared between users.
        group: Option<String> = "common_remote_group", env("ANSIBLE_COMMON_REMOTE_GROUP"),
            ini("defaults.common_remote_group"), vars("ansible_common_remote_group");
        /// Has no effect: no temporary file is shared between users.
        world_readable: bool = "world_readable_temp", default("false"), env("ANSIBLE_SHELL_ALLOW_WORLD_READABLE_TEMP"),
            ini("defaults.allow_world_readable_tmpfiles"), vars("ansible_shell_allow_world_readable_temp");
    }
}
