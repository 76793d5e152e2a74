use churten_params::{Kind, Param, Spec};
use churten_source::{Diagnostic, notices};

use super::{Fact, hand_over, has_module, start_by_fact};
use crate::{Action, Failure, Progress, Task};

pub const ACTION: Action = Action { spec: Some(spec), ..Action::stepwise("service", start).with_async() };

const NOT_FOR_SYSTEMD: [&str; 5] = ["pattern", "runlevel", "sleep", "arguments", "args"];

/// The task takes `use`, and the parameters of whichever module gets it.
fn spec() -> Spec {
    let mut spec = churten_modules::declaration("service").map(|module| module.spec).unwrap_or_default();
    let doc = "The module to hand the task to. The default goes by the fact `service_mgr`.".into();
    spec.add(Param { doc, ..Param::new("use", Kind::Str).with_default("auto".into()) });
    for module in ["systemd_service", "sysvinit"].into_iter().filter_map(churten_modules::declaration) {
        spec.absorb(&Spec { rules: Vec::new(), ..module.spec });
    }
    spec
}

fn start(task: &dyn Task) -> Result<Progress, Failure> {
    match task.call().args.get("use").map(|name| name.to_string().to_lowercase()).filter(|name| name != "auto") {
        Some(name) => start_for(task, Ok(name)),
        None => start_by_fact(task, "service_mgr", "systemd", start_for),
    }
}

fn start_for(task: &dyn Task, manager: Fact) -> Result<Progress, Failure> {
    let (manager, mut args) = (manager.unwrap_or_default(), task.call().args.clone());
    let module = if !manager.is_empty() && has_module(task, &manager)? { manager.as_str() } else { "service" };
    for unused in NOT_FOR_SYSTEMD.iter().filter(|_| module == "systemd") {
        if args.remove(unused).is_some() {
            notices::warn(Diagnostic::warning(format!("`{unused}` has no effect with `{module}`")));
        }
    }
    hand_over(task, module, args)
}
