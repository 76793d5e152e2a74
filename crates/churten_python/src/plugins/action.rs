//! Action plugins, and any task whose connection or become method is itself a plugin.

use std::fs::{self, File};
use std::path::PathBuf;

use churten_actions::{Call, Failure, Storage, Task};
use churten_inventory::Change;
use churten_loader::{PluginKind, ResolvedAction};
use churten_protocol::Environment;
use churten_pystd::shlex::quote;
use churten_source::{Category, Diagnostic, Result};
use churten_template::Templar;
use churten_transport::{Connection, Error};
use churten_value::{Map, Text, Value, map};

use super::task;
use super::variables::Variables;
use crate::module::{diagnose, is_powershell, shell};
use crate::{Caller, PluginProcess, Python};

/// What an action plugin needs of the engine, beyond what a native one does.
pub trait ActionTask: Task {
    /// The variables of the host that does the work, which under `delegate_to` is the delegate.
    fn target(&self) -> &Templar;

    /// The passwords that the command line gave, as `conn_pass` and `become_pass`.
    fn passwords(&self) -> Map;

    /// Where the task's plugins run.
    fn process(&self) -> &PluginProcess;

    /// Says that the action has raised its result, so that no condition judges it and it is not tried again.
    fn end_attempts(&self);

    /// Says that the action fails because a network device is gone, silent or refuses the login.
    fn note_device_fault(&self, reason: &str);

    /// Runs a module on the host, natively if possible.
    fn run_requested(&self, request: ModuleRequest) -> Result<Map, Failure>;
}

/// A module that an action plugin wants run. Plugins change their copy of the task, so it has modes of its own.
pub struct ModuleRequest<'a> {
    pub name: &'a str,
    pub call: Call,
    /// Whether the plugin has turned `become` off.
    pub as_login_user: bool,
    pub temporary_directory: Option<&'a str>,
    pub ignores_unknown: bool,
}

/// Whether an action plugin carries this out. For a PowerShell module that is ansible-core's `normal` one.
pub fn has_python_action(resolved: &ResolvedAction) -> bool {
    match &resolved.action {
        Some(action) => action.builtin().is_none(),
        None => resolved.module.as_deref().is_some_and(is_powershell),
    }
}

impl Python {
    /// Whether the action plugin of this resolved name, if there is one, runs for one host only. This is read from
    /// its text, since a task that all hosts skip should start no Python.
    pub fn runs_once(&self, name: &str) -> bool {
        const SIGNS: [&str; 3] = ["BYPASS_HOST_LOOP=True", "plugins.action.add_host", "plugins.action.pause"];
        let is_ours = name.starts_with("ansible.builtin.");
        let plugin = (!is_ours).then(|| self.loader.find_plugin(PluginKind::Action, name, &[]).ok()?).flatten();
        let source = plugin.and_then(|plugin| fs::read_to_string(plugin.path()?).ok()).unwrap_or_default();
        let mut lines = source.lines().filter_map(|line| Some(line.split('#').next()?.replace(' ', "")));
        lines.any(|line| SIGNS.iter().any(|sign| line.contains(sign)))
    }

    /// Runs the task's action as ansible-core would, with its own `normal` one for a module that has none.
    pub fn run_action(&self, task: &dyn ActionTask) -> Result<Map, Failure> {
        let settings = task.connection()?.settings();
        let (call, is_bridged) = (task.call(), settings.plugin().is_none());
        let resolved = self.loader.find_action_quietly(&call.name, &call.definition.collections)?;
        let arguments = map! {
            "task" => task::running(task, resolved.as_ref()), "connection" => settings.transport.name(),
            "is_bridged" => is_bridged, "passwords" => task.passwords(),
        };
        if !is_bridged {
            task.process().disconnect_at_end();
            self.preload_connection(task, settings.transport.name(), resolved.as_ref());
        }
        let plugin = resolved.and_then(|resolved| resolved.action);
        let plugin = ("action", plugin.as_ref().map_or("ansible.legacy.normal", |plugin| &plugin.name));
        let variables = Variables { task: task.templar(), target: task.target() };
        let bridge = Bridge { task, variables };
        let outcome = task.process().call(plugin, &bridge, "action", arguments).map_err(failure)?;
        if outcome.get("was_raised").is_some_and(Value::is_truthy) {
            task.end_attempts();
        }
        let layers = outcome.get("variables").and_then(Value::as_map).cloned().unwrap_or_default();
        for (layer, variables) in layers.iter() {
            let storage = match layer.as_str() {
                Some("CACHEABLE_FACT") => Storage::Facts,
                Some("INCLUDE_VARS") => Storage::IncludedVars,
                Some("EPHEMERAL_FACT") => Storage::SetFact,
                _ => Storage::Registered,
            };
            task.store(storage, variables.as_map().cloned().unwrap_or_default());
        }
        Ok(outcome.get("result").and_then(Value::as_map).cloned().unwrap_or_default())
    }

    /// The workers of a play's first task start together, and each would import all this by itself.
    fn preload_connection(&self, task: &dyn ActionTask, connection: &str, resolved: Option<&ResolvedAction>) {
        self.preload("connection", connection);
        let kinds: &[&str] = match connection.trim_start_matches("ansible.netcommon.") {
            "network_cli" => &["cliconf", "terminal"],
            "httpapi" => &["httpapi"],
            "netconf" => &["netconf"],
            _ => return,
        };
        for other in ["local", "ssh", "ansible.netcommon.libssh"] {
            self.preload("connection", other);
        }
        if let Ok(Some(Value::Str(system))) = task.target_variable("ansible_network_os") {
            kinds.iter().for_each(|kind| self.preload(kind, &system));
        }
        // The actions of network collections import their modules, and call them in the worker.
        if let Some(ResolvedAction { action: Some(action), module: Some(module) }) = resolved
            && action.builtin().is_none()
            && module.collection().is_some()
        {
            self.preload("module", &module.name);
        }
    }
}

fn failure(error: Diagnostic) -> Failure {
    if error.category == Category::Unreachable {
        Error::Unreachable(error.message.clone()).into()
    } else {
        error.into()
    }
}

/// Does an action's work on the host.
struct Bridge<'a> {
    task: &'a dyn ActionTask,
    variables: Variables<'a>,
}

impl Caller for Bridge<'_> {
    fn answer(&self, question: &str, details: &Map) -> Option<Result<Value>> {
        let answer = match question {
            "module" => self.module(details),
            "command" => self.command(details),
            "put" | "fetch" => self.transfer(question == "put", details).map(|()| Value::None),
            "reset" => self.task.connection().and_then(|it| Ok(it.reset()?)).map(|()| Value::None),
            "device connected" => {
                self.task
                    .process()
                    .python()
                    .note_device(self.task.call().host, details.get_str("path").unwrap_or_default());
                Ok(Value::None)
            }
            "device unreachable" => {
                self.task.note_device_fault(details.get_str("reason").unwrap_or_default());
                Ok(Value::None)
            }
            "add host" | "add group" => return Some(self.change_inventory(details)),
            _ => return self.variables.answer(question, details),
        };
        Some(answer.map_err(|failure| match failure {
            Failure::Refused(error) | Failure::Misused(error) | Failure::Error(error) => error,
            Failure::Connection(error) => diagnose(error),
        }))
    }

    fn base(&self) -> Option<PathBuf> {
        Some(self.task.call().definition.search_path.playbook_dir().to_owned())
    }
}

impl Bridge<'_> {
    fn with_connection<T>(
        &self,
        details: &Map,
        work: impl FnOnce(&Connection) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let connection = self.task.connection()?;
        let is_as_wanted = details.is_true("become") || connection.settings().privilege.is_none();
        if is_as_wanted { work(connection) } else { work(&connection.as_login_user()) }
    }

    /// Null for a module that the plugin must send itself.
    fn module(&self, details: &Map) -> Result<Value, Failure> {
        let map = |name| details.get(name).and_then(Value::as_map).cloned().unwrap_or_default();
        let environment: Environment =
            map("environment").iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let own = self.task.call();
        let call = Call {
            args: map("args"),
            check_mode: details.is_true("check_mode"),
            diff: details.is_true("diff"),
            async_seconds: own.async_seconds.filter(|_| details.is_true("background")),
            environment,
            ..own.clone()
        };
        let (name, temporary_directory) =
            (details.get_str("name").unwrap_or_default(), details.get_str("temporary_directory"));
        let module = self.task.loader().find_plugin(PluginKind::Module, name, &own.definition.collections)?;
        if module.is_some_and(|module| is_powershell(&module)) {
            return Ok(Value::None);
        }
        let ignores_unknown = details.is_true("ignore_unknown");
        let as_login_user = !details.is_true("become") && self.task.connection()?.settings().privilege.is_some();
        Ok(self
            .task
            .run_requested(ModuleRequest { name, call, as_login_user, temporary_directory, ignores_unknown })?
            .into())
    }

    fn command(&self, details: &Map) -> Result<Value, Failure> {
        let stdin = details.get("stdin").and_then(Value::as_text).cloned().unwrap_or_default();
        self.with_connection(details, |connection| {
            let program =
                details.get_str("shell").filter(|it| !it.is_empty()).unwrap_or(&connection.settings().executable);
            let script = format!("exec {program} -c {}", quote(details.get_str("command").unwrap_or_default()));
            let environment = self.task.process().inherited_by(connection.settings());
            let output = shell(connection, &script, &stdin.to_bytes(), &environment)?;
            let (stdout, stderr) = (Text::from_bytes(&output.stdout), Text::from_bytes(&output.stderr));
            Ok(map! { "rc" => output.code, "stdout" => stdout, "stderr" => stderr }.into())
        })
    }

    /// Files travel as the login user, and the plugin sees to their permissions.
    fn transfer(&self, is_upload: bool, details: &Map) -> Result<(), Failure> {
        let path = |name| details.get(name).map(Value::to_text).unwrap_or_default();
        let (source, destination) = (path("source"), path("destination"));
        let local = if is_upload { &source } else { &destination };
        let opened = if is_upload { File::open(local.to_path()) } else { File::create(local.to_path()) };
        let mut file = opened.map_err(|error| Failure::new(format!("cannot open {local}: {error}")))?;
        self.with_connection(&Map::new(), |connection| {
            Ok(if is_upload {
                connection.put(&mut file, &destination, 0o644)
            } else {
                connection.get(&source, &mut file)
            }?)
        })
    }

    fn change_inventory(&self, details: &Map) -> Result<Value> {
        let groups = details.get("parent_group_names").map_or(&[][..], Value::as_items).iter().map(Value::to_text);
        let change = match (details.get("host_name"), details.get("group_name")) {
            (Some(name), _) => {
                let vars = details.get("host_vars").and_then(Value::as_map).cloned().unwrap_or_default();
                Change::AddHost { name: name.to_text(), groups: groups.collect(), vars }
            }
            (_, group) => {
                let group = group.map(Value::to_text).unwrap_or_default();
                Change::AddToGroup { host: self.task.call().host, group, parents: groups.collect() }
            }
        };
        Ok(self.task.change_inventory(change)?.into())
    }
}
