use churten_inventory::Change;
use churten_params::{Params, returns};
use churten_value::{Map, Text, Value, map};

use crate::{Action, Failure, Task, parse};

pub const ACTION: Action = Action::new("group_by", run).on_controller().taking::<GroupBy>().returning(returns! {
    add_group: str,
    parent_groups: [str],
});

/// Put the host in a group, which is made if it is new.
#[derive(Params)]
struct GroupBy {
    /// The group's name.
    key: Text,
    /// The group, or the list of groups, that it belongs to.
    #[param(default = "all")]
    parents: Value,
}

fn run(task: &dyn Task) -> Result<Map, Failure> {
    if !task.call().args.contains_key("key") {
        return Err(Failure::new("`group_by` needs `key`, the name of the group"));
    }
    let GroupBy { key, parents } = parse(task)?;
    let parents: Vec<Text> = parents.as_items().iter().map(|name| name.to_string().replace(' ', "-").into()).collect();
    let result = map! { "add_group" => key.replace(' ', "-"), "parent_groups" => parents.clone() };
    let changed = task.change_inventory(Change::AddToGroup { host: task.call().host, group: key, parents })?;
    Ok(result.with("changed", changed))
}
