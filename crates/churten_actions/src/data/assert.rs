use churten_events::Detail;
use churten_params::{Params, returns};
use churten_playbook::ModuleCall;
use churten_source::Diagnostic;
use churten_value::{Map, Value};

use crate::{Action, Failure, Task, parse};

pub const ACTION: Action =
    Action::new("assert", run).computing().taking::<Assert>().leaving("that").returning(returns! {
        /// The condition that did not hold.
        assertion: any,
        evaluated_to: bool,
    });

/// Fail unless conditions hold.
#[derive(Params)]
struct Assert {
    /// A condition as for `when`, or a list of them.
    #[param(required)]
    that: Value,
    /// What to say if one does not hold: a string or a list of them.
    #[param(alias = "msg", default = "Assertion failed")]
    fail_msg: Value,
    /// What to say if all hold: a string or a list of them.
    #[param(default = "All assertions passed")]
    success_msg: Value,
    /// Show only whether they hold.
    quiet: bool,
}

fn run(task: &dyn Task) -> Result<Map, Failure> {
    let Assert { that, fail_msg, success_msg, quiet } = parse(task)?;
    check_message("fail_msg", &fail_msg)?;
    check_message("success_msg", &success_msg)?;
    if !quiet {
        task.set_detail(Detail::Always);
    }
    for condition in conditions(task, that) {
        if !task.templar().condition(&condition)? {
            let failure = Map::new().with("failed", true).with("evaluated_to", false);
            return Ok(failure.with("assertion", condition).with("msg", fail_msg));
        }
    }
    Ok(Map::new().with("msg", success_msg))
}

/// A template may stand for the whole list, whose conditions then stay as they are written.
fn conditions(task: &dyn Task, that: Value) -> Vec<Value> {
    let may_be_list = that.as_str().is_some_and(ModuleCall::is_all_template);
    let listed = may_be_list.then(|| task.templar().template_to_container(&that).ok().flatten()).flatten();
    match (listed, that) {
        (Some(Value::List(list)), _) | (_, Value::List(list)) => list.into_vec(),
        (_, single) => vec![single],
    }
}

fn check_message(name: &str, message: &Value) -> Result<(), Failure> {
    if !message.is_none() && message.as_items().iter().all(|line| line.as_str().is_some()) {
        return Ok(());
    }
    Err(Failure::Refused(
        Diagnostic::error(format!(
            "`{name}` takes a string, or a list of them, but its type is {}",
            message.type_name()
        ))
        .at(message.span()),
    ))
}
