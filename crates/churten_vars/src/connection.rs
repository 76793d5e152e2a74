//! Variables such as `ansible_host`, which a task can read even where only a keyword, a flag or a default sets them.

use churten_playbook::Keyword;
use churten_value::Value;

use crate::{Definition, HostScope, Level};

/// Two names for one setting, where either stands in for the other.
const SPELLINGS: [[&str; 2]; 7] = [
    ["ansible_ssh_host", "ansible_host"],
    ["ansible_ssh_user", "ansible_user"],
    ["ansible_ssh_pass", "ansible_password"],
    ["ansible_ssh_port", "ansible_port"],
    ["ansible_ssh_pipelining", "ansible_pipelining"],
    ["ansible_ssh_timeout", "ansible_timeout"],
    ["ansible_ssh_private_key_file", "ansible_private_key_file"],
];

/// Whether a task can read `name` even where no variable defines it.
pub fn is_connection_variable(name: &str) -> bool {
    SPELLINGS.as_flattened().contains(&name)
        || matches!(name, "ansible_connection" | "ansible_shell_executable" | "ansible_module_compression")
}

/// The value of `name`, which no variable defines.
pub(crate) fn implied(scope: &HostScope, name: &str) -> Option<Definition> {
    let (task, host) = (scope.site.task.as_ref()?, scope.host.as_ref()?);
    let spellings = SPELLINGS.iter().find(|spellings| spellings.contains(&name));
    if let Some(other) = spellings.into_iter().flatten().find_map(|spelling| scope.definition(spelling)) {
        return Some(other);
    }
    let config = scope.site.variables.config();
    let keyword = |keyword| task.keywords.get(keyword).first().filter(|value| !value.is_none()).cloned();
    let value: Value = match spellings.map_or(name, |[_, usual]| usual) {
        "ansible_host" => (&host.address).into(),
        "ansible_user" => {
            keyword(Keyword::RemoteUser).or_else(|| config.connection.remote_user.as_ref().map(Value::from))?
        }
        "ansible_port" => keyword(Keyword::Port).or_else(|| config.connection.remote_port.map(Value::from))?,
        "ansible_connection" => keyword(Keyword::Connection).unwrap_or_else(|| (&config.connection.transport).into()),
        "ansible_private_key_file" => config.connection.private_key_file.as_ref()?.into(),
        "ansible_timeout" => config.connection.timeout.into(),
        "ansible_shell_executable" => (&config.modules.executable).into(),
        "ansible_pipelining" => false.into(),
        "ansible_module_compression" => "ZIP_DEFLATED".into(),
        _ => return None,
    };
    Some(Definition { span: value.span(), value, level: Level::Connection })
}
