//! Actions that choose a module from what is known of the host.

pub mod dnf;
pub mod gather_facts;
pub mod package;
pub mod service;

use churten_loader::PluginKind;
use churten_value::{Map, Value, map};

use crate::{Failure, Plan, Planned, Task};

/// A fact of the host that does the work, if it has been gathered.
fn known_fact(task: &dyn Task, name: &str) -> Result<Option<String>, Failure> {
    let facts = task.target_variable("ansible_facts")?;
    Ok(facts.as_ref().and_then(|facts| facts.get(name)).filter(|fact| fact.is_truthy()).map(Value::to_string))
}

/// Gathers one fact that has a subset of its own. The error is the result of the failed `setup`.
fn fetch_fact(task: &dyn Task, name: &str) -> Result<Result<String, Map>, Failure> {
    let prefixed = format!("ansible_{name}");
    let args = map! { "gather_subset" => vec!["!all", "!min", name], "filter" => &prefixed };
    let result = task.run_module_within("ansible.legacy.setup", args, None)?;
    Ok(result.get("ansible_facts").and_then(|facts| facts.get(&prefixed)).map(Value::to_string).ok_or(result))
}

/// The failure of an action that could not learn the package manager.
fn undetected(setup: Map, action: &str) -> Map {
    let cause = setup.get_str("msg").unwrap_or("the fact is missing");
    let message = format!("Failed to fetch ansible_pkg_mgr to determine the {action} action backend: {cause}");
    setup.with("failed", true).with("msg", message)
}

fn has_module(task: &dyn Task, name: &str) -> Result<bool, Failure> {
    Ok(task.loader().find_plugin(PluginKind::Module, name, &[])?.is_some())
}

/// Runs the chosen module with its own `module_defaults`. A project's `library/` may stand in for a short name.
fn hand_over(task: &dyn Task, module: &str, args: &Map) -> Result<Planned, Failure> {
    let name = if module.contains('.') { module.to_owned() } else { format!("ansible.legacy.{module}") };
    task.tell(4, &format!("Running {name}"));
    let args = task.with_defaults(&name, args)?;
    Ok(Planned::Module(Plan::module(name, args)))
}
