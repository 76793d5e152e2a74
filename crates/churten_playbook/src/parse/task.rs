//! One task and its own keywords.

use churten_loader::PluginKind;
use churten_source::{Diagnostic, Result, notices};
use churten_value::{Map, Text, Value};

use super::action::Written;
use super::fields::{self, BELOW_PLAY, EVERYWHERE, Keys, check_variable_name, given, items};
use super::{Builder, Scope};
use crate::{Action, Keyword, Keywords, Loop, LoopControl, Meta, ModuleCall, RAW_PARAMS, Register, Task, builtin_name};

#[rustfmt::skip]
const OWN: &[&str] = &[
    "action", "args", "async", "changed_when", "delay", "failed_when", "local_action", "loop", "loop_control", "notify",
    "poll", "register", "retries", "until",
];
const TASK: Keys = Keys { owner: "Task", groups: &[EVERYWHERE, BELOW_PLAY, OWN] };
pub(super) const HANDLER: Keys = Keys { owner: "Handler", groups: &[EVERYWHERE, BELOW_PLAY, OWN, &["listen"]] };

#[rustfmt::skip]
const ON_INCLUDES: &[&str] = &[
    "action", "args", "collections", "debugger", "ignore_errors", "loop", "loop_control", "name", "no_log", "register",
    "run_once", "tags", "timeout", "vars", "when",
];
const LOOP_CONTROL: Keys = Keys {
    owner: "LoopControl",
    groups: &[&["break_when", "extended", "extended_allitems", "index_var", "label", "loop_var", "pause"]],
};

impl Builder<'_> {
    /// The task, and the scope inside it. A static import comes back as the include of the same kind.
    pub(super) fn task(&mut self, node: &Map, written: &Written, outer: &Scope) -> Result<(Task, Scope)> {
        self.grow()?;
        let loader = self.parser.loader;
        let node = self.parser.with_valid_vars(&self.valid_keys(node, written, outer)?)?;
        let node = &self.parser.with_valid_defaults(node)?;
        let mut scope = outer.enter(node, loader)?;
        if node.contains_key("local_action") {
            let mut own = Keywords::default();
            own.set(Keyword::DelegateTo, "localhost".into());
            scope = scope.with_keywords(&own);
        }
        let action = self.action(node, written, outer, &mut scope).map_err(|error| error.within(node.span()))?;
        let task = Task {
            span: node.span(),
            name: given(node, "name"),
            looping: looping(node)?,
            loop_control: loop_control(node)?,
            register: register(node)?,
            changed_when: items(node, "changed_when"),
            failed_when: items(node, "failed_when"),
            until: items(node, "until"),
            retries: given(node, "retries"),
            delay: given(node, "delay"),
            async_limit: given(node, "async"),
            poll: given(node, "poll"),
            listen: listen(node, outer)?,
            ..Task::new(written.name.clone(), action, &scope, self.search_path(outer, node.span()))
        };
        Ok((task, scope))
    }

    /// The task without its invalid keys, if the configuration lets those pass.
    fn valid_keys(&self, node: &Map, written: &Written, scope: &Scope) -> Result<Map> {
        let keys = match (builtin_name(&written.name), scope.is_handler) {
            ("include_tasks", false) => Keys { owner: "TaskInclude", groups: &[ON_INCLUDES] },
            ("include_tasks", true) => Keys { owner: "HandlerTaskInclude", groups: &[ON_INCLUDES, &["listen"]] },
            ("include_role", _) => Keys { owner: "IncludeRole", groups: &[ON_INCLUDES] },
            (_, true) => HANDLER,
            (_, false) => TASK,
        };
        let mut valid = node.clone();
        for key in node.keys().filter(|key| !keys.has(key) && **key != *written.name) {
            let name = key.to_text();
            if let Some(lookup) = name.strip_prefix("with_")
                && self.parser.loader.find_plugin(PluginKind::Lookup, lookup, &[])?.is_some()
            {
                continue;
            }
            if !self.parser.loader.config().run.invalid_task_attribute_failed {
                notices::warn(Diagnostic::warning(format!("Ignoring invalid attribute: {key}")).at(key.span()));
            } else if TASK.has(key) {
                // An include is still worth following without a keyword that only other tasks take.
                self.tolerate(Err(refusal(keys, key)))?;
            } else if name.starts_with("with_") {
                // So is a task whose loop needs a lookup that is not installed.
                self.tolerate(Err(refusal(keys, key)))?;
                continue;
            } else {
                return Err(refusal(keys, key));
            }
            valid.remove(&name);
        }
        Ok(valid)
    }

    fn action(&self, node: &Map, written: &Written, outer: &Scope, scope: &mut Scope) -> Result<Action> {
        Ok(match builtin_name(&written.name) {
            "meta" => Action::Meta(meta(&written.call, scope)?),
            "include_tasks" | "import_tasks" | "include_role" | "import_role" => {
                super::include::parse(node, written, outer, scope)?
            }
            _ => {
                self.check_action_exists(written, scope)?;
                Action::Module(written.call.clone())
            }
        })
    }

    fn check_action_exists(&self, written: &Written, scope: &Scope) -> Result<()> {
        let (loader, name) = (self.parser.loader, &written.name);
        let is_checked = written.is_key && self.parser.faults.is_none();
        if is_checked && loader.find_action(name, &scope.collections).map_err(|e| e.at(name.span()))?.is_none() {
            return Err(loader.unknown_action(name).at(name.span()));
        }
        Ok(())
    }
}

fn refusal(keys: Keys, key: &Value) -> Diagnostic {
    let error = keys.refusal(key);
    match key.as_str() {
        _ if TASK.has(key) => error.help("put it under `apply` for the included tasks, or use an import"),
        Some(name) if name.starts_with("with_") => {
            error.suggest(name, PluginKind::Lookup.builtin_names().iter().map(|lookup| format!("with_{lookup}")))
        }
        _ => error,
    }
}

fn meta(call: &ModuleCall, scope: &Scope) -> Result<Meta> {
    let wanted = call.args.get(RAW_PARAMS).unwrap_or(&Value::None);
    let name = wanted.to_text();
    match Meta::ALL.iter().find(|(_, known)| *known == name.trim()).map(|(meta, _)| *meta) {
        Some(Meta::EndRole) if scope.is_handler => {
            // Upstream's `roles` target matches on these words.
            Err(Diagnostic::parse_error("Cannot execute 'end_role' from a handler"))
        }
        Some(Meta::EndRole) if scope.role.is_none() => {
            Err(Diagnostic::parse_error("Cannot execute 'end_role' from outside of a role"))
        }
        Some(Meta::RoleComplete) => Ok(Meta::Noop),
        Some(meta) => Ok(meta),
        None => Err(Diagnostic::error(format!("invalid meta action requested: {name}"))
            .at(wanted.span())
            .suggest(&name, Meta::ALL.map(|(_, known)| known))),
    }
}

fn looping(node: &Map) -> Result<Option<Loop>> {
    let mut found = given(node, "loop").map(|items| Loop { items, lookup: None });
    for (key, items) in node.iter() {
        let Some((key, lookup)) = key.as_text().and_then(|key| Some((key, key.strip_prefix("with_")?))) else {
            continue;
        };
        if found.is_some() {
            return Err(Diagnostic::error(format!("duplicate loop in task: {lookup}")).at(key.span()));
        }
        if items.is_none() {
            return Err(Diagnostic::error(format!("`{key}` needs something to loop over")).at(key.span()));
        }
        found = Some(Loop { items: items.clone(), lookup: Some(key.derive(lookup)) });
    }
    Ok(found)
}

fn loop_control(node: &Map) -> Result<LoopControl> {
    let Some((control, span)) = node.get_spanned("loop_control") else { return Ok(LoopControl::default()) };
    let control = control.as_map().ok_or_else(|| {
        Diagnostic::parse_error("`loop_control` takes a dictionary: its values can be templates, but the whole cannot")
            .at(span)
    })?;
    LOOP_CONTROL.check(control)?;
    Ok(LoopControl {
        loop_var: given(control, "loop_var"),
        index_var: given(control, "index_var"),
        label: given(control, "label"),
        pause: given(control, "pause"),
        extended: given(control, "extended"),
        extended_allitems: given(control, "extended_allitems"),
        break_when: items(control, "break_when"),
    })
}

fn register(node: &Map) -> Result<Vec<Register>> {
    let one = |name: &Value, expression: Option<&Value>| match check_variable_name(name) {
        Ok(()) => Ok(Register { name: name.to_text(), expression: expression.cloned() }),
        Err(error) => Err(error
            .context("Invalid 'register' specified")
            .category(churten_source::Category::Parse)
            .at(node.span_of("register"))),
    };
    match node.get("register") {
        None | Some(Value::None) => Ok(Vec::new()),
        Some(Value::Map(projections)) => projections.iter().map(|(name, value)| one(name, Some(value))).collect(),
        Some(name) => Ok(vec![one(name, None)?]),
    }
}

fn listen(node: &Map, scope: &Scope) -> Result<Vec<Text>> {
    let mut topics = fields::strings(node, "listen")?;
    if let Some(scope) = &scope.role {
        let names = [&scope.role.full_name, &scope.role.name];
        let qualified: Vec<Text> =
            topics.iter().flat_map(|topic| names.map(|role| topic.derive(format!("{role} : {topic}")))).collect();
        topics.extend(qualified);
    }
    Ok(topics)
}
