use churten_params::Params;
use churten_value::Value;

use super::{fetch_fact, hand_over, has_module, known_fact, undetected};
use crate::{Action, Failure, Planned, Task};

pub const ACTION: Action = Action::planning("package", plan).with_async().taking::<Package>();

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

fn plan(task: &dyn Task) -> Result<Planned, Failure> {
    let mut args = task.call().args.clone();
    let asked = args.remove("use").filter(|name| *name != *"auto");
    let configured = || task.target_variable("ansible_package_use").map(|name| name.filter(Value::is_truthy));
    let chosen = match asked.map_or_else(configured, |name| Ok(Some(name)))? {
        Some(name) => Some(name.to_string()),
        None => known_fact(task, "pkg_mgr")?,
    };
    let manager = match chosen.map_or_else(|| fetch_fact(task, "pkg_mgr"), |name| Ok(Ok(name)))? {
        Ok(name) => name,
        Err(setup) => return Ok(Planned::Done(undetected(setup, "package"))),
    };
    if matches!(manager.as_str(), "" | "auto") {
        return Err(Failure::new(
            "Could not detect which package manager to use. Try gathering facts or setting the \"use\" option.",
        ));
    }
    if !has_module(task, &manager)? {
        return Err(Failure::new(format!("Could not find a matching action for the \"{manager}\" package manager.")));
    }
    hand_over(task, &manager, &args)
}
