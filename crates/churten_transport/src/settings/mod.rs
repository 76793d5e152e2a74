//! How one task reaches one host.

pub mod options;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use churten_config::{Config, Overrides, Setting};
use churten_protocol::{ModuleCall, TempPlaces};
use churten_source::Result;
use churten_value::{Map, Value};

use self::options::{Docker, Local, Podman, SharedFiles, Shell, Ssh, SshTransfer, Su, Sudo};
use crate::jump::JumpHost;
use crate::{Container, Privilege};

const CONNECTION: &str = "ansible_connection";
const BECOME: &str = "ansible_become";
const BECOME_METHOD: &str = "ansible_become_method";
const EXECUTABLE: &str = "ansible_shell_executable";
const SHELL_TYPE: &str = "ansible_shell_type";
const INJECT_INVOCATION: &str = "ansible_inject_invocation";
const SESSION_ISOLATION: &str = "ansible_worker_session_isolation";

/// What the task, or what it inherits from, says. Variables win over these, and these over flags and configuration.
#[derive(Clone, Copy, Default)]
pub struct Keywords<'a> {
    pub connection: Option<&'a str>,
    pub remote_user: Option<&'a str>,
    pub port: Option<i64>,
    pub r#become: Option<bool>,
    pub become_method: Option<&'a str>,
    pub become_user: Option<&'a str>,
    pub become_exe: Option<&'a str>,
    pub become_flags: Option<&'a str>,
    /// From `--ask-pass` or its file.
    pub password: Option<&'a str>,
    /// From `--ask-become-pass` or its file.
    pub become_password: Option<&'a str>,
    /// The playbook's directory, in which local tasks run.
    pub base_dir: Option<&'a Path>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Transport {
    Local {
        directory: Option<PathBuf>,
    },
    Ssh(Box<Ssh>),
    Container(Box<Container>),
    /// A connection that only a Python plugin of this name can make.
    Plugin(String),
}

#[derive(Clone)]
pub struct Settings {
    pub transport: Transport,
    /// None also where the login user is the wanted one already.
    pub privilege: Option<Privilege>,
    /// The shell that runs commands on the host.
    pub executable: String,
    pub shell: Shell,
    /// The kind of shell that a login gets, if it is not `sh` or its like. Windows has `powershell` or `cmd`.
    pub shell_plugin: Option<String>,
    pub keep_remote_files: bool,
    pub(crate) jump_host: Option<Arc<JumpHost>>,
    /// Whether local commands may open the controller's terminal.
    pub(crate) keeps_terminal: bool,
    pub(crate) inject_invocation: bool,
    pub(crate) selinux_special_fs: Vec<String>,
}

impl Settings {
    /// `variable` gives a variable, templated, of the host that is connected to: under `delegate_to`, the delegate.
    /// It is asked only for [`variable_names`].
    pub fn resolve(
        config: &Config,
        keywords: &Keywords,
        variable: &dyn Fn(&str) -> Result<Option<Value>>,
    ) -> Result<Self> {
        let keyword_values = keywords.to_map();
        let overrides = Overrides { direct: None, variables: Some(variable), keywords: Some(&keyword_values) };
        let given = |name| Ok(variable(name)?.filter(|value| !value.is_none()));
        let text = |name, otherwise: &str| -> Result<String> {
            given(name).map(|value| value.map_or_else(|| otherwise.into(), |value| value.to_string()))
        };

        let connection = text(CONNECTION, keywords.connection.unwrap_or(&config.connection.transport))?;
        let transport = Transport::resolve(&connection, config, &overrides, keywords.base_dir)?;
        let keeps_terminal = transport.is_local() && {
            let is_isolated = given(SESSION_ISOLATION)?.and_then(|value| value.to_switch());
            !is_isolated.unwrap_or(config.connection.session_isolation)
        };
        let is_becoming = match given(BECOME)? {
            Some(value) => value.to_switch().unwrap_or(false),
            None => keywords.r#become.unwrap_or(config.privilege.enabled),
        };
        let privilege = if is_becoming {
            let method = text(BECOME_METHOD, keywords.become_method.unwrap_or(&config.privilege.method))?;
            let privilege = Privilege::resolve(&method, &transport, keeps_terminal, config, &overrides)?;
            let is_needed = config.privilege.allow_same_user || transport.user().as_ref() != Some(&privilege.user);
            is_needed.then_some(privilege)
        } else {
            None
        };
        Ok(Self {
            transport,
            privilege,
            executable: text(EXECUTABLE, &config.modules.executable)?,
            shell: Shell::resolve(config, &overrides)?,
            shell_plugin: given(SHELL_TYPE)?.map(|name| name.to_string()).filter(|name| is_foreign_shell(name)),
            keep_remote_files: config.modules.keep_remote_files,
            jump_host: None,
            keeps_terminal,
            inject_invocation: given(INJECT_INVOCATION)?
                .and_then(|value| value.to_switch())
                .unwrap_or(config.modules.inject_invocation),
            selinux_special_fs: config.modules.selinux_special_filesystems.clone(),
        })
    }

    /// The same, with another wait for the connection, as `reboot` and `wait_for_connection` have.
    pub fn with_connect_timeout(mut self, seconds: u32) -> Self {
        match &mut self.transport {
            Transport::Ssh(ssh) => (ssh.timeout, ssh.retries) = (seconds, 0),
            Transport::Container(container) => container.timeout = seconds,
            Transport::Local { .. } | Transport::Plugin(_) => {}
        }
        self
    }

    /// The same, as the login user.
    pub(crate) fn without_become(self) -> Self {
        Self { privilege: None, ..self }
    }

    /// The name of the connection, shell or become method that takes a Python plugin, if any does.
    pub fn plugin(&self) -> Option<&str> {
        match &self.transport {
            Transport::Plugin(name) => Some(name),
            _ => self.shell_plugin.as_deref().or_else(|| self.privilege.as_ref()?.plugin()),
        }
    }

    pub(crate) fn is_becoming_unprivileged(&self) -> bool {
        let is_admin =
            |user: &String| ["", "0", "#0"].contains(&user.as_str()) || self.shell.admin_users.contains(user);
        self.privilege.as_ref().is_some_and(|privilege| !is_admin(&privilege.user))
    }

    /// Nothing is left in the home of an unprivileged become user, which may be missing or be a web root.
    pub fn temp_places(&self) -> TempPlaces {
        let remote_tmp = &self.shell.remote_tmp;
        let is_usable = !self.is_becoming_unprivileged() || self.shell.system_tmpdirs.contains(remote_tmp);
        TempPlaces {
            remote_tmp: is_usable.then(|| remote_tmp.clone()),
            system: self.shell.system_tmpdirs.clone(),
            keep: self.keep_remote_files,
        }
    }

    /// A call with all that these settings decide filled in.
    pub fn module_call(&self, name: &str, args: Map) -> ModuleCall {
        ModuleCall {
            name: name.into(),
            args,
            temp: self.temp_places(),
            shell: (self.executable != "/bin/sh").then(|| self.executable.clone()),
            selinux_special_fs: self.selinux_special_fs.clone(),
            inject_invocation: self.inject_invocation,
            max_output: Some(churten_protocol::MESSAGE_SIZE.get()),
            ..ModuleCall::default()
        }
    }
}

impl Keywords<'_> {
    fn to_map(self) -> Map {
        let texts = [
            ("remote_user", self.remote_user),
            ("become_user", self.become_user),
            ("become_exe", self.become_exe),
            ("become_flags", self.become_flags),
            ("password", self.password),
            ("become_pass", self.become_password),
        ];
        let given = texts.into_iter().filter_map(|(name, text)| Some((name, Value::from(text?))));
        given.chain(self.port.map(|port| ("port", port.into()))).collect()
    }
}

impl Transport {
    fn resolve(name: &str, config: &Config, overrides: &Overrides, base_dir: Option<&Path>) -> Result<Self> {
        Ok(match short_name(name) {
            "local" => Self::Local { directory: base_dir.map(Path::to_owned) },
            "ssh" | "smart" => Self::Ssh(Ssh::resolve(config, overrides)?.into()),
            "docker" | "community.docker.docker" | "community.general.docker" => {
                Self::Container(Container::docker(Docker::resolve(config, overrides)?).into())
            }
            "podman" | "containers.podman.podman" => {
                Self::Container(Container::podman(Podman::resolve(config, overrides)?).into())
            }
            _ => Self::Plugin(name.into()),
        })
    }

    /// The name of the connection, as `ansible_connection` has it.
    pub fn name(&self) -> &str {
        match self {
            Self::Local { .. } => "local",
            Self::Ssh(_) => "ssh",
            Self::Container(container) => container.connection,
            Self::Plugin(name) => name,
        }
    }

    pub fn is_local(&self) -> bool {
        matches!(self, Self::Local { .. })
    }

    /// What is connected to.
    pub fn address(&self) -> Option<&str> {
        match self {
            Self::Local { .. } | Self::Plugin(_) => None,
            Self::Ssh(ssh) => Some(&ssh.host),
            Self::Container(container) => Some(&container.name),
        }
    }

    /// The login user, where the settings tell.
    pub fn user(&self) -> Option<String> {
        match self {
            Self::Local { .. } if rustix::process::geteuid().is_root() => Some("root".into()),
            // After `su` or `setpriv` these may still say root.
            Self::Local { .. } => {
                ["LOGNAME", "USER"].into_iter().find_map(|name| std::env::var(name).ok()).filter(|user| user != "root")
            }
            Self::Ssh(ssh) => ssh.user.clone(),
            Self::Container(container) => container.user.clone(),
            Self::Plugin(_) => None,
        }
        .filter(|user| !user.is_empty())
    }
}

/// Whether it is a shell from which the agent cannot be started.
fn is_foreign_shell(name: &str) -> bool {
    !matches!(short_name(name).trim_start_matches("ansible.posix."), "" | "sh" | "csh" | "fish")
}

pub(crate) fn short_name(name: &str) -> &str {
    ["ansible.builtin.", "ansible.legacy."].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name)
}

/// The type of plugin, its name and some of its options.
const PLUGINS: &[(&str, &str, &[Setting])] = &[
    ("connection", "ssh", Ssh::DECLARED),
    ("connection", "ssh", SshTransfer::DECLARED),
    ("connection", "local", Local::DECLARED),
    ("connection", "community.docker.docker", Docker::DECLARED),
    ("connection", "containers.podman.podman", Podman::DECLARED),
    ("become", "sudo", Sudo::DECLARED),
    ("become", "su", Su::DECLARED),
    ("shell", "sh", Shell::DECLARED),
    ("shell", "sh", SharedFiles::DECLARED),
];

/// The options of a native `connection`, `become` or `shell` plugin; none for any other.
pub fn declared_options(plugin_type: &str, name: &str) -> Vec<&'static Setting> {
    let tables = PLUGINS.iter().filter(|plugin| (plugin.0, plugin.1) == (plugin_type, short_name(name)));
    tables.flat_map(|plugin| plugin.2).collect()
}

/// Every variable that bears on a connection, some more than once.
pub fn variable_names() -> impl Iterator<Item = &'static str> {
    let of_options = PLUGINS.iter().flat_map(|plugin| plugin.2).flat_map(|setting| setting.vars).copied();
    [CONNECTION, BECOME, BECOME_METHOD, EXECUTABLE, SHELL_TYPE, INJECT_INVOCATION, SESSION_ISOLATION]
        .into_iter()
        .chain(of_options)
}
