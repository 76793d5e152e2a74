use churten_inventory::{Address, Change};
use churten_params::{Params, returns};
use churten_playbook::RAW_PARAMS;
use churten_value::{Map, Text, Value, map};

use crate::{Action, Failure, Task};

pub const ACTION: Action =
    Action::new("add_host", run).on_controller().once().taking::<AddHost>().returning(returns! {
        add_host: { host_name: str, groups: [str], host_vars: (map any) },
    });

/// Add a host to the inventory for the rest of the run. Every other argument becomes one of its variables.
#[derive(Params)]
#[expect(dead_code, reason = "an argument may have any name, so none is validated")]
struct AddHost {
    /// The host, perhaps with `:port`.
    #[param(alias = "host", alias = "hostname")]
    name: String,
    /// The groups to put it in, which are made if need be.
    #[param(alias = "group", alias = "groupname")]
    groups: Option<Vec<String>>,
}

fn run(task: &dyn Task) -> Result<Map, Failure> {
    let mut vars = arguments(task)?;
    let first_of = |names: [&str; 3]| names.into_iter().find_map(|name| vars.get(name).cloned());
    let written = first_of(["name", "hostname", "host"]).filter(|name| !name.is_none());
    let written = written.ok_or_else(|| Failure::new("`add_host` needs the host's `name`"))?.to_text();
    let groups = group_names(&first_of(["groupname", "groups", "group"]).unwrap_or_default())?;
    task.tell(2, &format!("creating host via 'add_host': hostname={written}"));

    let address = Address::lenient(&written);
    vars.retain(|key, _| !matches!(key.as_str(), Some("name" | "hostname" | "groupname" | "groups")));
    vars.extend(address.port.map(|port| ("ansible_ssh_port", port)));
    let added = map! { "host_name" => address.host, "groups" => groups.clone(), "host_vars" => vars.clone() };
    let changed = task.change_inventory(Change::AddHost { name: address.host.into(), groups, vars })?;
    Ok(map! { "changed" => changed, "add_host" => added })
}

fn arguments(task: &dyn Task) -> Result<Map, Failure> {
    let mut named = task.call().args.clone();
    match named.remove(RAW_PARAMS) {
        None => Ok(named),
        Some(Value::Map(mut all)) => {
            task.config().combine(&mut all, &named);
            Ok(all)
        }
        Some(other) => Err(Failure::new(format!(
            "`add_host` takes its free-form arguments as a dictionary, not {}",
            other.describe()
        ))),
    }
}

fn group_names(given: &Value) -> Result<Vec<Text>, Failure> {
    let names: Vec<String> = match given {
        _ if !given.is_truthy() => Vec::new(),
        Value::List(names) => names.iter().map(Value::to_string).collect(),
        Value::Str(names) => names.split(',').map(str::to_owned).collect(),
        _ => return Err(Failure::new("`groups` takes a list, or names with commas between them")),
    };
    let mut distinct: Vec<Text> = Vec::new();
    for name in names.iter().map(|name| Text::from(name.trim())) {
        if !distinct.contains(&name) {
            distinct.push(name);
        }
    }
    Ok(distinct)
}
