//! Which actions and connections take ansible-core's library. `check` asks the same.

use churten_actions::Place;
use churten_config::Config;
use churten_loader::{Plugin, Provider, ResolvedAction};
use churten_playbook::{Keyword, Task};
use churten_source::Diagnostic;
use churten_transport::{Keywords, Settings, Transport};
use churten_value::{Text, Value};
use churten_vars::HostScope;

use crate::Project;

/// The keywords that decide whether a plugin is on the way to a host, and the variables that do.
pub(super) const KEYWORDS: [Keyword; 4] =
    [Keyword::Connection, Keyword::Become, Keyword::BecomeMethod, Keyword::BecomeUser];
pub(super) const DECIDING: [&str; 5] =
    ["ansible_connection", "ansible_shell_type", "ansible_become", "ansible_become_method", "ansible_become_user"];

pub(super) fn is_on_host(resolved: &ResolvedAction) -> bool {
    let native = resolved.action.as_ref().and_then(|action| churten_actions::find(action.builtin()?));
    native.is_none_or(|action| action.place == Place::Host)
}

impl Project {
    /// A module that is a program of its own needs none.
    pub fn action_needs_python(resolved: &ResolvedAction) -> bool {
        let module_needs_it = |module: &Plugin| match &module.provider {
            Provider::Builtin(name) => !churten_modules::is_native(name),
            Provider::File(path) => churten_python::needs_library(path),
        };
        match resolved.action.as_ref().map(|action| action.builtin()) {
            _ if churten_python::has_python_action(resolved) => true,
            Some(Some(name)) if churten_actions::find(name).is_some() => false,
            _ => resolved.module.as_deref().is_some_and(module_needs_it),
        }
    }

    /// The connection or become plugin through which `task` reaches the host of `scope`, if no template decides that.
    pub fn plugin_on_the_way(config: &Config, task: &Task, scope: &HostScope) -> Option<String> {
        let written = KEYWORDS.map(|keyword| task.keywords.get(keyword).first().filter(|value| !value.is_none()));
        if written.iter().flatten().any(|value| !value.is_plain()) {
            return None;
        }
        let [connection, is_becoming, method, user] = written;
        let keywords = Keywords {
            connection: connection.and_then(Value::as_str),
            r#become: is_becoming.and_then(Value::to_switch),
            become_method: method.and_then(Value::as_str),
            become_user: user.and_then(Value::as_str),
            ..Keywords::default()
        };
        // No plugin is needed to become the user who has logged in.
        let matters = |name: &str| DECIDING.contains(&name) || name.ends_with("_user");
        let definition = |name: &str| matters(name).then(|| scope.definition(name)).flatten();
        let variable = |name: &str| match definition(name).map(|definition| definition.value) {
            Some(value) if value.is_plain() => Ok(Some(value)),
            Some(_) if DECIDING.contains(&name) => Err(Diagnostic::error("it is a template")),
            _ => Ok((name == "inventory_hostname").then(|| Text::from("host").into())),
        };
        let settings = Settings::resolve(config, &keywords, &variable).ok()?;
        let kind = match settings.transport {
            Transport::Plugin(_) => "connection",
            _ if settings.shell_plugin.is_some() => "shell",
            _ => "become",
        };
        Some(format!("the {kind} plugin `{}`", settings.plugin()?))
    }
}
