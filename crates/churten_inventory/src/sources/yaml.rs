//! The YAML format: groups with `hosts`, `vars` and `children`, nested at will.

use churten_source::{Diagnostic, Result, Span, notices};
use churten_value::{Map, Value};

use super::reading::{add_hosts, host_vars};
use crate::{GroupId, Inventory};

const SECTIONS: [&str; 3] = ["vars", "children", "hosts"];

pub(super) fn read(data: &Value, inventory: &mut Inventory) -> Result<()> {
    match data {
        _ if !data.is_truthy() => Err(Diagnostic::parse_error("Parsed empty YAML file")),
        Value::Map(groups) if groups.is_true("plugin") => {
            Err(Diagnostic::parse_error("this YAML file configures a plugin, and is not an inventory itself"))
        }
        Value::Map(groups) => groups.iter().try_for_each(|(name, body)| group(name, body, inventory).map(drop)),
        other => {
            let message = format!("a YAML inventory is a dictionary of groups, not {}", other.kind());
            Err(Diagnostic::parse_error(message))
        }
    }
}

/// Adds a group, unless its body makes no sense.
fn group(name: &Value, body: &Value, inventory: &mut Inventory) -> Result<Option<GroupId>> {
    if !matches!(body, Value::Map(_) | Value::None) {
        let message = format!("'{name}' is left out: a group is a dictionary of `hosts`, `vars` and `children`");
        notices::warn(Diagnostic::warning(message).at(name.span()).help("list its hosts under `hosts:`"));
        return Ok(None);
    }
    let Some(text) = name.as_str() else {
        let message = format!("Unable to add group {name}: its name is {}, not a string", name.kind());
        return Err(Diagnostic::parse_error(message).at(body.span()).help("put the name in quotes"));
    };
    let id = inventory.add_group(text)?;
    for (key, entries, span) in body.as_map().into_iter().flat_map(Map::iter_spanned) {
        match key.as_str().filter(|key| SECTIONS.contains(key)) {
            Some(section) => fill(id, section, &as_entries(entries, section, text, span)?, inventory)?,
            None if entries.is_none() => {}
            None => {
                let only = "which can have `hosts`, `vars` and `children`";
                let warning = Diagnostic::warning(format!("`{key}` is left out of the group \"{name}\", {only}"));
                notices::warn(warning.at(key.span()).suggest(&key.to_text(), SECTIONS));
            }
        }
    }
    Ok(Some(id))
}

fn as_entries(entries: &Value, section: &str, group: &str, span: Option<Span>) -> Result<Map> {
    match entries {
        Value::None => Ok(Map::new()),
        Value::Map(map) => Ok(map.clone()),
        Value::Str(only) => Ok(Map::new().with(only.clone(), Value::None)),
        other => {
            let found = other.kind();
            let message = format!("`{section}` of the group \"{group}\" takes a dictionary, not {found}");
            Err(Diagnostic::parse_error(message).at(span).help("write each as `name:`, without a dash"))
        }
    }
}

fn fill(id: GroupId, section: &str, entries: &Map, inventory: &mut Inventory) -> Result<()> {
    if section == "vars" {
        inventory.set_group_variables(id, entries);
        return Ok(());
    }
    for (name, body, span) in entries.iter_spanned() {
        let added = if section == "hosts" { host(name, body, id, inventory) } else { child(name, body, id, inventory) };
        added.map_err(|error| error.at(name.span().or(span)))?;
    }
    Ok(())
}

fn child(name: &Value, body: &Value, parent: GroupId, inventory: &mut Inventory) -> Result<()> {
    let child = group(name, body, inventory)?.or_else(|| inventory.find_group(name.as_str()?));
    let child = child.ok_or_else(|| Diagnostic::parse_error(format!("there is no host or group named {name}")))?;
    inventory.add_child(parent, child).map(drop)
}

fn host(pattern: &Value, vars: &Value, group: GroupId, inventory: &mut Inventory) -> Result<()> {
    let Some(pattern) = pattern.as_str() else {
        // Upstream's `inventory_yaml` target matches on these words.
        return Err(
            Diagnostic::parse_error(format!("Host pattern {pattern} must be a string.")).help("put it in quotes")
        );
    };
    let none = Map::new();
    add_hosts(inventory, pattern, group, if vars.is_truthy() { host_vars(vars)? } else { &none })
}
