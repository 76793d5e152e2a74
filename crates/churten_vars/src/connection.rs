//! Variables such as `ansible_host`, which a task can read even where only a keyword, a flag or a default sets them.

use churten_config::Config;
use churten_playbook::Keyword;
use churten_value::Value;

use crate::{Definition, HostScope, Level, Variables};

/// The names of the host's address, which is its own name unless one of them says otherwise.
pub const ADDRESS: &[&str] = &["ansible_ssh_host", "ansible_host"];

const PASSWORD: &[&str] = &["ansible_ssh_pass", "ansible_password"];

/// The names of one setting, of which any stands in for the others, the keyword that sets it, and its value otherwise.
struct Implied(&'static [&'static str], Option<Keyword>, fn(&Config) -> Option<Value>);

const IMPLIED: &[Implied] = &[
    Implied(ADDRESS, None, |_| None),
    Implied(&["ansible_ssh_user", "ansible_user"], Some(Keyword::RemoteUser), |config| {
        config.connection.remote_user.as_ref().map(Value::from)
    }),
    Implied(PASSWORD, None, |_| None),
    Implied(&["ansible_connection_user"], None, |config| config.connection.remote_user.as_ref().map(Value::from)),
    Implied(&["ansible_ssh_port", "ansible_port"], Some(Keyword::Port), |config| {
        config.connection.remote_port.map(Value::from)
    }),
    Implied(&["ansible_ssh_pipelining", "ansible_pipelining"], None, |_| Some(false.into())),
    Implied(&["ansible_ssh_timeout", "ansible_timeout"], None, |config| Some(config.connection.timeout.into())),
    Implied(&["ansible_ssh_private_key_file", "ansible_private_key_file"], None, |config| {
        config.connection.private_key_file.as_ref().map(Value::from)
    }),
    Implied(&["ansible_connection"], Some(Keyword::Connection), |config| Some((&config.connection.transport).into())),
    Implied(&["ansible_shell_executable"], None, |config| Some((&config.modules.executable).into())),
    Implied(&["ansible_module_compression"], None, |_| Some("ZIP_DEFLATED".into())),
];

fn find(name: &str) -> Option<&'static Implied> {
    IMPLIED.iter().find(|Implied(names, ..)| names.contains(&name))
}

impl Variables {
    /// Gives tasks the password of `--ask-pass` or its file as `ansible_password`, unless a variable says otherwise.
    pub fn set_connection_password(&self, password: &str) {
        self.connection_password.get_or_init(|| password.into());
    }
}

/// Whether a task can read `name` even where no variable defines it.
pub fn is_connection_variable(name: &str) -> bool {
    find(name).is_some()
}

/// The value of `name`, which no variable defines.
pub(crate) fn implied(scope: &HostScope, name: &str) -> Option<Definition> {
    let (task, host) = (scope.site.task.as_ref()?, scope.host.as_ref()?);
    let Implied(names, keyword, configured) = find(name)?;
    if let Some(other) = names.iter().find_map(|spelling| scope.definition(spelling)) {
        return Some(other);
    }
    let written = keyword.and_then(|keyword| task.keywords.get(keyword).first()).filter(|value| !value.is_none());
    let value = match *names {
        ADDRESS => (&host.address).into(),
        PASSWORD => scope.site.variables.connection_password.get()?.into(),
        _ => written.cloned().or_else(|| configured(scope.site.variables.config()))?,
    };
    Some(Definition { span: value.span(), value, level: Level::Connection })
}
