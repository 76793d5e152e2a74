use churten_params::{Params, returns};
use churten_value::{Map, Value, map};

use super::with_templated_names;
use crate::{Action, Failure, Task, parse};

pub const ACTION: Action = Action::new("set_stats", run).on_controller().taking::<SetStats>().returning(returns! {
    ansible_stats: { data: (map any), per_host: bool, aggregate: bool },
});

/// Record figures to show after the recap.
#[derive(Params)]
struct SetStats {
    /// The figures by name.
    data: Option<Value>,
    /// Keep them for each host rather than for the run.
    per_host: Option<Value>,
    /// Add to what is recorded rather than replacing it.
    #[param(default = true)]
    aggregate: Value,
}

fn run(task: &dyn Task) -> Result<Map, Failure> {
    let SetStats { data, per_host, aggregate } = parse(task)?;
    let is_on = |switch: &Value| switch.to_switch() == Some(true);
    let (per_host, aggregate) = (per_host.as_ref().is_some_and(is_on), is_on(&aggregate));
    let data = match data {
        None => Map::new(),
        Some(Value::Map(data)) => with_templated_names(task, &data)?,
        // Upstream's `set_stats` target matches on these words.
        Some(_) => return Err(Failure::new("The 'data' option needs to be a dictionary/hash")),
    };
    Ok(map! { "ansible_stats" => map! { "data" => data, "per_host" => per_host, "aggregate" => aggregate } })
}
