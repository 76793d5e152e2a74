//! Which action a task names, and the arguments that it gets.

use churten_loader::ResolvedAction;
use churten_playbook::split::is_free_form;
use churten_playbook::{ModuleCall, RAW_PARAMS};
use churten_source::{Diagnostic, Result, notices};
use churten_template::Templar;
use churten_value::{Map, Text, Value};

use super::Job;
use super::outcome::Fault;

/// The action, and its name after templating.
pub(super) fn resolve_action(job: &Job, templar: &Templar) -> Result<(ResolvedAction, Text)> {
    let written = &job.task.action_name;
    let omitted = || {
        Diagnostic::parse_error("the name of an action cannot be `omit`: skip the task with `when`").at(written.span())
    };
    let name = templar.template(&written.into())?.ok_or_else(omitted)?.to_text();
    Ok((find_action(job, &name).map_err(|error| error.at(written.span()))?, name))
}

pub(super) fn find_action(job: &Job, name: &str) -> Result<ResolvedAction> {
    let loader = job.run.project.loader();
    loader.find_action(name, &job.task.collections)?.ok_or_else(|| {
        let mut error = Diagnostic::error(format!("there is no action or module named '{name}'"));
        error.help = loader.unknown_action(name).help.take();
        error
    })
}

pub(super) fn render(
    job: &Job,
    templar: &Templar,
    action: &ResolvedAction,
    written: &ModuleCall,
) -> Result<Map, Fault> {
    let builtin = action.action.as_ref().or(action.module.as_ref()).and_then(|plugin| plugin.builtin());
    let mut own = written.args.clone();
    let mut layers: Vec<Value> = job.task.keywords.defaults_for(action.name()).cloned().collect();
    let whole_templates = layers.len();
    layers.extend(written.args_template.clone());
    let takes_raw = || {
        builtin.is_some_and(ModuleCall::takes_raw_params) || is_free_form(action.name()) || declares_raw_params(action)
    };
    if let Some(raw) = own.get(RAW_PARAMS).filter(|_| !takes_raw()).cloned() {
        own.remove(RAW_PARAMS);
        if raw.is_truthy() && !raw.as_str().is_some_and(ModuleCall::is_all_template) {
            let message = format!("Action '{}' does not support raw params.", action.name());
            return Err(Diagnostic::error(message).at(raw.span()).help("write each argument as `name: value`").into());
        }
        layers.extend(raw.is_truthy().then_some(raw));
    }
    if job.run.project.config().variables.inject_facts {
        layers[whole_templates..].iter().for_each(warn_of_whole_template);
    }
    let blame = |error| finalizing(action.name(), None, error);
    let mut layers = layers.iter().map(|layer| as_map(templar, layer)).collect::<Result<Vec<_>>>().map_err(blame)?;
    layers.push(own);
    let raw_argument = builtin.and_then(churten_actions::find).and_then(|action| action.raw_argument);
    render_layers(templar, &layers, raw_argument).map_err(|(key, error)| finalizing(action.name(), Some(&key), error))
}

pub(super) fn render_plain(templar: &Templar, action: Option<&str>, written: &Map) -> Result<Map, Fault> {
    render_layers(templar, std::slice::from_ref(written), None)
        .map_err(|(key, error)| finalizing(action.unwrap_or_default(), Some(&key), error))
}

/// `args`, which are rendered already, over the `module_defaults` of `action`.
pub(super) fn over_defaults(job: &Job, templar: &Templar, action: &ResolvedAction, args: &Map) -> Result<Map> {
    let layers = job.task.keywords.defaults_for(action.name()).map(|layer| as_map(templar, layer));
    let mut all = render_layers(templar, &layers.collect::<Result<Vec<_>>>()?, None).map_err(|(_, error)| error)?;
    all.update(args);
    Ok(all)
}

/// Whether an action plugin's class says that it reads free-form arguments. Asking it would start Python.
fn declares_raw_params(action: &ResolvedAction) -> bool {
    let source = action.action.as_ref().and_then(|plugin| std::fs::read_to_string(plugin.path()?).ok());
    source
        .is_some_and(|source| source.lines().any(|line| line.replace(' ', "").starts_with("supports_raw_params=True")))
}

fn finalizing(action: &str, key: Option<&Value>, error: Diagnostic) -> Fault {
    let argument = key.map(|key| format!(": Error while resolving value for {key:?}")).unwrap_or_default();
    Fault::during(format!("Finalization of task args for '{action}' failed{argument}"), error)
}

fn warn_of_whole_template(layer: &Value) {
    let warning =
        Diagnostic::warning("one template gives all of this task's arguments, which is unsafe").at(layer.span());
    notices::warn(warning.note("a host's facts can replace a variable, and with it every argument"));
}

/// A layer of arguments that may be one template, with its members not yet rendered.
fn as_map(templar: &Templar, layer: &Value) -> Result<Map> {
    match templar.template_to_container(layer)? {
        None => Ok(Map::new()),
        Some(Value::Map(args)) => Ok(args),
        Some(other) => {
            let message = format!("Task args must resolve to a 'dict' not '{}'.", other.type_name());
            Err(Diagnostic::error(message).at(layer.span()))
        }
    }
}

/// Each argument from the last layer that has it, unless it is `omit` there. They are sorted, which shows in the order
/// of the variables that `set_fact` and `add_host` make. An error comes with its argument.
fn render_layers(templar: &Templar, layers: &[Map], raw_argument: Option<&str>) -> Result<Map, (Value, Diagnostic)> {
    let mut merged = Map::new();
    layers.iter().for_each(|layer| merged.update(layer));
    let mut entries: Vec<_> = merged.iter_spanned().collect();
    entries.sort_by_key(|(key, ..)| key.as_str());
    let mut args = Map::with_capacity(entries.len());
    for (key, written, span) in entries {
        let value = match raw_argument {
            Some(name) if key == name => Some(written.clone()),
            _ => templar.template(written).map_err(|error| (key.clone(), error))?,
        };
        if let Some(value) = value {
            args.insert_at(key, value, span);
        }
    }
    Ok(args)
}
