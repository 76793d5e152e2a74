use churten_params::Params;
use churten_value::Value;

use super::{Fact, hand_over, has_module, start_by_fact, undetected};
use crate::{Action, Failure, Progress, Task};

pub const ACTION: Action = Action::stepwise("package", start).with_async().taking::<Package>();

/// Install or remove packages with the host's own package manager, whose module gets every argument but `use`.
#[derive(Params)]
#[expect(dead_code, reason = "the chosen module validates the arguments")]
struct Package {
    /// The packages, as that manager names them.
    name: Option<Vec<String>>,
    /// `present` or `absent`; most managers also know `latest`.
    state: Option<String>,
    /// The module to use. The default is the variable `ansible_package_use`, or else the fact `pkg_mgr`.
    #[param(name = "use", default = "auto")]
    module: String,
}

fn start(task: &dyn Task) -> Result<Progress, Failure> {
    let asked = task.call().args.get("use").filter(|name| *name != "auto").cloned();
    let configured = || task.target_variable("ansible_package_use").map(|name| name.filter(Value::is_truthy));
    match asked.map_or_else(configured, |name| Ok(Some(name)))? {
        Some(name) => start_for(task, Ok(name.to_string())),
        None => start_by_fact(task, "pkg_mgr", "apt", start_for),
    }
}

fn start_for(task: &dyn Task, manager: Fact) -> Result<Progress, Failure> {
    let manager = match manager {
        Ok(name) => name,
        Err(setup) => return Ok(Progress::Done(undetected(setup, "package"))),
    };
    if matches!(manager.as_str(), "" | "auto") {
        return Err(Failure::new("cannot tell which package manager the host has: name it in `use`"));
    }
    if !has_module(task, &manager)? {
        // Upstream's `package` target matches on "Could not find a matching action".
        return Err(Failure::new(format!(
            "Could not find a matching action or module named \"{manager}\": name the package manager in `use`"
        )));
    }
    hand_over(task, &manager, task.call().args.clone())
}
