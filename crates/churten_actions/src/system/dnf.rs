use churten_value::{Map, map};

use super::{fetch_fact, known_fact, undetected};
use crate::{Action, Failure, Progress, Request, Task};

pub const ACTION: Action = Action::stepwise("dnf", start).with_async();

fn start(task: &dyn Task) -> Result<Progress, Failure> {
    let mut args = task.call().args.clone();
    let asked = match (args.remove("use"), args.remove("use_backend")) {
        (Some(_), Some(_)) => return Err(Failure::new("parameters are mutually exclusive: ('use', 'use_backend')")),
        (one, other) => one.or(other).map_or_else(|| "auto".to_owned(), |name| name.to_string()),
    };
    let known = if matches!(asked.as_str(), "auto" | "yum") { known_fact(task, "pkg_mgr")? } else { None };
    Ok(match module_for(&known.unwrap_or(asked)) {
        Some(module) => Progress::Request(Request::new(module, args)),
        None => Progress::Longer(Box::new(|task| detect_and_run(task, args))),
    })
}

fn detect_and_run(task: &dyn Task, args: Map) -> Result<Map, Failure> {
    let (call, mut result) = (task.call(), Map::new());
    let manager = match fetch_fact(task, "pkg_mgr")? {
        Ok(name) => name,
        Err(setup) => return Ok(undetected(setup, "dnf")),
    };
    if call.delegate.is_none() || call.delegate_facts {
        result.insert("ansible_facts", map! { "pkg_mgr" => &manager });
    }
    let Some(module) = module_for(&manager) else {
        let message = "cannot tell which version of dnf the host has: set `use_backend` to `dnf4` or `dnf5`";
        return Ok(result.with("failed", true).with("msg", message));
    };
    result.update(&task.run_module(module, args)?);
    Ok(result)
}

fn module_for(backend: &str) -> Option<&'static str> {
    match backend {
        "yum" | "yum4" | "dnf" | "dnf4" => Some("ansible.legacy.dnf"),
        "dnf5" => Some("ansible.legacy.dnf5"),
        _ => None,
    }
}
