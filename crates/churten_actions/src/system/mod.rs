//! Actions that choose a module from what is known of the host.

pub mod dnf;
pub mod gather_facts;
pub mod package;
pub mod service;

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use churten_loader::PluginKind;
use churten_protocol::{Extras, Precondition};
use churten_source::notices;
use churten_value::{Map, Text, Value};

use crate::{Failure, Progress, Request, Task};

/// Its value, or else the result of the `setup` that failed to give it.
type Fact = Result<String, Map>;

/// A fact of the host that does the work, if it has been gathered.
fn known_fact(task: &dyn Task, name: &str) -> Result<Option<String>, Failure> {
    let facts = task.target_variable("ansible_facts")?;
    Ok(facts.as_ref().and_then(|facts| facts.get(name)).filter(|fact| fact.is_truthy()).map(Value::to_string))
}

/// Gathers one fact that has a subset of its own.
fn fetch_fact(task: &dyn Task, name: &str) -> Result<Fact, Failure> {
    let result = task.run_module_within("ansible.legacy.setup", Precondition::gathering(name), None)?;
    Ok(Precondition::gathered(name, &result).ok_or(result))
}

/// Starts with the fact `name`. If it has not been gathered, the request for its `usual` value goes to the host with the
/// question, and runs if that is the answer.
fn start_by_fact(
    task: &dyn Task,
    name: &'static str,
    usual: &str,
    start: fn(&dyn Task, Fact) -> Result<Progress, Failure>,
) -> Result<Progress, Failure> {
    if let Some(known) = known_fact(task, name)? {
        return start(task, Ok(known));
    }
    let host = (task.call().delegate.as_ref().unwrap_or(&task.call().host_name).clone(), name);
    let guess = last_answers().get(&host).map_or(usual, String::as_str).to_owned();
    let ask = move |task: &dyn Task| {
        let answer = fetch_fact(task, name)?;
        last_answers().extend(answer.as_ref().ok().map(|answer| (host, answer.clone())));
        start(task, answer)?.carry_out(task)
    };
    let setup = task.loader().find_plugin(PluginKind::Module, "ansible.legacy.setup", &[])?;
    Ok(match notices::capture(|| start(task, Ok(guess.clone()))) {
        (Ok(Progress::Request(request)), raised)
            if raised.is_empty() && setup.is_some_and(|it| it.builtin().is_some()) =>
        {
            let precondition = Some(Precondition::Fact { name: name.into(), value: guess });
            Progress::Request(request.with_extras_or(Extras { precondition, ..Extras::default() }, ask))
        }
        _ => Progress::Longer(Box::new(ask)),
    })
}

/// By host and fact. They serve only as the next guess.
fn last_answers() -> MutexGuard<'static, BTreeMap<(Text, &'static str), String>> {
    static ANSWERS: Mutex<BTreeMap<(Text, &str), String>> = Mutex::new(BTreeMap::new());
    ANSWERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The failure of an action that could not learn the package manager.
fn undetected(setup: Map, action: &str) -> Map {
    let cause = setup.get_str("msg").unwrap_or("the fact is missing");
    let message = format!("`{action}` needs the fact `ansible_pkg_mgr`, which could not be gathered: {cause}");
    setup.with("failed", true).with("msg", message)
}

fn has_module(task: &dyn Task, name: &str) -> Result<bool, Failure> {
    Ok(task.loader().find_plugin(PluginKind::Module, name, &[])?.is_some())
}

/// Runs the chosen module with its own `module_defaults`, and without `use`. A project's `library/` may stand in for a short name.
fn hand_over(task: &dyn Task, module: &str, mut args: Map) -> Result<Progress, Failure> {
    args.remove("use");
    let name = if module.contains('.') { module.to_owned() } else { format!("ansible.legacy.{module}") };
    task.tell(4, &format!("Running {name}"));
    let args = task.with_defaults(&name, &args)?;
    Ok(Progress::Request(Request::new(name, args)))
}
