//! Finding a task's action and its arguments among the many ways to write them.

use churten_source::{Diagnostic, Result, did_you_mean, notices};
use churten_value::{Map, Text, Value};

use super::task::HANDLER;
use crate::split::{is_free_form, key_values, words};
use crate::{ModuleCall, RAW_PARAMS};

pub(super) struct Written {
    pub name: Text,
    pub call: ModuleCall,
    /// Whether the name is a key of the task, and so cannot be a template.
    pub is_key: bool,
}

pub(super) fn parse(task: &Map) -> Result<Written> {
    let is_keyword =
        |key: &Value| HANDLER.has(key) || key.as_str().is_some_and(|key| key == "static" || key.starts_with("with_"));
    let mut others = task.iter_spanned().filter(|(key, ..)| !is_keyword(key));
    let (name, args, is_key) = match (task.get_spanned("action"), task.get_spanned("local_action")) {
        (Some(_), Some(_)) => return Err(Diagnostic::parse_error("a task takes `action` or `local_action`, not both")),
        (Some((line, span)), None) | (None, Some((line, span))) => {
            let (name, args) = action_line(line).map_err(|error| error.at(span))?;
            (name, args, false)
        }
        (None, None) => {
            let (key, value, span) = others.next().ok_or_else(|| {
                Diagnostic::parse_error("no module/action detected in task.").help("add one, such as `debug:`")
            })?;
            if let Some((other, ..)) = others.next() {
                return Err(conflict(key, other));
            }
            let name = key.to_text();
            let args = arguments(&name, value, task).map_err(|error| error.at(span))?;
            (name, args, true)
        }
    };
    if let Some((other, ..)) = others.next() {
        return Err(conflict(&name.into(), other));
    }
    if let Some(reserved) = args.names().find(|key| key.starts_with("_ansible_") && !is_free_form(&name)) {
        // Upstream's `set_fact` target matches on "is reserved for internal use only.".
        return Err(Diagnostic::error(format!(
            "'{name}' cannot take '{reserved}': a name that starts with `_ansible_` is reserved for internal use \
             only."
        ))
        .at(args.key_span(reserved)));
    }
    Ok(Written { name, call: with_args_keyword(args, task)?, is_key })
}

/// The usual cause of two actions is a misspelt keyword, or an argument that is not indented.
fn conflict(first: &Value, second: &Value) -> Diagnostic {
    let error = Diagnostic::parse_error(format!("conflicting action statements: {first}, {second}"));
    if let Some(hosts) = [first, second].into_iter().find(|key| key.as_str() == Some("hosts")) {
        let help = "only a play has `hosts`: bring a play in with `import_playbook`, or give a task `delegate_to`";
        return error.at(hosts.span()).help(help);
    }
    let misspelt = [second, first].into_iter().find_map(|key| Some((key, did_you_mean(key.as_str()?, HANDLER.all())?)));
    match misspelt {
        Some((key, meant)) => error.at(key.span()).help(format!("did you mean `{meant}`?")),
        None => {
            error.at(second.span()).help(format!("if `{second}` is an argument of `{first}`, indent it below that"))
        }
    }
}

/// The value under a module's name.
fn arguments(action: &str, value: &Value, task: &Map) -> Result<Map> {
    match value {
        Value::None => Ok(Map::new()),
        Value::Map(args) => Ok(args.clone()),
        Value::Vault(_) => Ok(Map::new().with(RAW_PARAMS, value)),
        Value::Str(text) => {
            let args = key_values(text, is_free_form(action))?;
            let mut pairs: Vec<String> = args.keys().filter(|key| **key != *RAW_PARAMS).map(Value::repr).collect();
            if !pairs.is_empty() && task.contains_key("args") {
                pairs.sort();
                let message = format!("Merging legacy k=v args ({}) into task args.", pairs.join(", "));
                notices::warn(deprecation(&message).at(text.span()).help("move them under `args`"));
            }
            Ok(args)
        }
        other => Err(unexpected_type(other)),
    }
}

/// The value of `action` or `local_action`.
fn action_line(line: &Value) -> Result<(Text, Map)> {
    let (text, mut args) = match line {
        Value::Str(text) => (text, Map::new()),
        Value::Map(options) => {
            let notice = deprecation("a dictionary under `action` is deprecated").at(options.span());
            notices::warn(notice.help("give the module's name as a string, and its arguments under `args`"));
            let module = options.get("module").and_then(Value::as_text);
            let mut args = options.clone();
            args.remove("module");
            (module.ok_or_else(|| Diagnostic::parse_error("no module/action detected in task."))?, args)
        }
        other => return Err(unexpected_type(other)),
    };
    let words = words(text.trim_start())?;
    let (name, rest) =
        words.split_first().ok_or_else(|| Diagnostic::parse_error("no module/action detected in task."))?;
    let name = text.derive(name.trim());
    args.update(&key_values(&text.derive(rest.join(" ")), is_free_form(&name))?);
    match args.remove("args") {
        None => {}
        Some(Value::Map(more)) => args.update(&more),
        Some(Value::Str(more)) => args.update(&key_values(&more, false)?),
        Some(other) => return Err(unexpected_type(&other)),
    }
    Ok((name, args))
}

fn with_args_keyword(args: Map, task: &Map) -> Result<ModuleCall> {
    let mut call = ModuleCall { args, args_template: None };
    match task.get_spanned("args") {
        None => {}
        Some((Value::Map(lower), _)) => {
            let higher = std::mem::replace(&mut call.args, lower.clone());
            call.args.update(&higher);
        }
        Some((Value::Str(text), _)) if ModuleCall::is_all_template(text) => call.args_template = Some(text.into()),
        Some((Value::None, _)) => {
            let notice = deprecation("`args` is empty, and has no effect").at(task.key_span("args"));
            notices::warn(notice.help("remove it"));
        }
        Some((_, span)) => {
            let error = Diagnostic::parse_error("`args` takes a dictionary, or a template that gives one");
            return Err(error.at(span).help("give a map, or one template that results in a map"));
        }
    }
    Ok(call)
}

fn unexpected_type(value: &Value) -> Diagnostic {
    Diagnostic::parse_error(format!("an action's arguments are a dictionary or a string, not {}", value.type_name()))
        .help("give the arguments as a map or a string; quotes make `true` or a number a string")
}

fn deprecation(message: &str) -> Diagnostic {
    Diagnostic::deprecation(format!("{message} This feature will be removed from ansible-core version 2.23."))
}
