use churten_params::{Params, returns};
use churten_source::Diagnostic;
use churten_value::{Map, map};

use super::with_templated_names;
use crate::{Action, Failure, Storage, Task};

pub const ACTION: Action = Action::new("set_fact", run).computing().taking::<SetFact>().returning(returns! {
    /// The variables that were set.
    ansible_facts: (map any),
});

/// Set a variable of the host for each argument but `cacheable`.
#[derive(Params)]
#[expect(dead_code, reason = "an argument may have any name, so none is validated")]
struct SetFact {
    /// Make them facts as well, which the fact cache keeps.
    cacheable: bool,
}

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
        return Err(Failure::new("`set_fact` has nothing to set: give it at least one variable"));
    }
    let variables = with_templated_names(task, &variables)?;
    task.store(Storage::Facts, if is_cacheable { variables.clone() } else { Map::new() });
    task.store(Storage::SetFact, variables.clone());
    Ok(map! { "ansible_facts" => variables })
}
