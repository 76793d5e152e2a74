//! Actions that work on variables and the inventory, and never reach a host.

pub mod add_host;
pub mod assert;
pub mod debug;
pub mod fail;
pub mod group_by;
pub mod include_vars;
pub mod set_fact;
pub mod set_stats;
pub mod validate_argument_spec;

use churten_source::Result;
use churten_value::{Map, Value};

use crate::Task;

/// `variables` under their templated names, each of which must be one that a variable can have.
fn with_templated_names(task: &dyn Task, variables: &Map) -> Result<Map> {
    let mut named = Map::with_capacity(variables.len());
    for (key, value, span) in variables.iter_spanned() {
        let name = if key.is_plain() { key.clone() } else { task.templar().template(key)?.unwrap_or(Value::None) };
        churten_playbook::check_variable_name(&name).map_err(|error| error.at(key.span()))?;
        named.insert_at(name, value, span);
    }
    Ok(named)
}
