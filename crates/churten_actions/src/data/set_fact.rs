use churten_params::returns;
use churten_source::Diagnostic;
use churten_value::{Map, map};

use super::with_templated_names;
use crate::{Action, Failure, Storage, Task};

/// Sets a variable for each argument but `cacheable`, which makes them facts as well.
pub const ACTION: Action = Action::new("set_fact", run).on_controller().returning(returns! {
    /// The variables that were set.
    ansible_facts: (map any),
});

fn run(task: &dyn Task) -> Result<Map, Failure> {
    let mut variables = task.call().args.clone();
    let is_cacheable = match variables.remove("cacheable") {
        None => false,
        Some(value) => value.to_switch().ok_or_else(|| {
            let error = Diagnostic::error(format!("`cacheable` must be true or false, not {}", value.describe()));
            error.at(task.call().args.span_of("cacheable"))
        })?,
    };
    if variables.is_empty() {
        return Err(Failure::new("No key/value pairs provided, at least one is required for this action to succeed"));
    }
    let variables = with_templated_names(task, &variables)?;
    task.store(Storage::Facts, if is_cacheable { variables.clone() } else { Map::new() });
    task.store(Storage::SetFact, variables.clone());
    Ok(map! { "ansible_facts" => variables })
}
