//! The TOML format: a table for each group, with `hosts`, `vars` and a list of `children`.

use churten_source::{Diagnostic, Result, Source, SourceId, Span, notices};
use churten_value::{Map, Text, Value};

use super::reading::{add_hosts, host_vars};
use crate::Inventory;

pub(super) fn read(source: SourceId, inventory: &mut Inventory) -> Result<()> {
    let table: toml::Table = source.get().text().parse().map_err(|cause: toml::de::Error| {
        let span = cause.span().map(|range| source.span(range));
        Diagnostic::parse_error(format!("invalid TOML: {}", cause.message())).at(span)
    })?;
    let origin = Source::named(source.get().path(), "").register().span(0..0);
    let groups = to_map(table, origin);
    if groups.is_empty() {
        return Err(Diagnostic::parse_error("Parsed empty TOML file"));
    } else if groups.is_true("plugin") {
        return Err(Diagnostic::parse_error("this TOML file configures a plugin, and is not an inventory itself"));
    }
    for (name, body) in groups.iter() {
        match body {
            Value::Map(body) => group(&name.to_text(), body, inventory)?,
            _ => notices::warn(Diagnostic::warning(format!(
                "'{name}' is left out: a group is a table of `hosts`, `vars` and `children`"
            ))),
        }
    }
    Ok(())
}

fn group(name: &str, body: &Map, inventory: &mut Inventory) -> Result<()> {
    let id = inventory.add_group(name)?;
    for (key, entries) in body.iter() {
        match (key.to_text().as_str(), entries) {
            ("vars", Value::Map(vars)) => inventory.set_group_variables(id, vars),
            ("hosts", Value::Map(hosts)) => {
                hosts
                    .iter()
                    .try_for_each(|(pattern, vars)| add_hosts(inventory, &pattern.to_text(), id, host_vars(vars)?))?;
            }
            ("children", Value::List(children)) => {
                for child in children {
                    let child = inventory.add_group(&child.to_text())?;
                    inventory.add_child(id, child)?;
                }
            }
            (section @ ("vars" | "hosts" | "children"), other) => {
                let (wanted, found) = (if section == "children" { "list" } else { "dict" }, other.kind());
                let message = format!("`{key}` of the group \"{name}\" takes a {wanted}, not {found}");
                return Err(Diagnostic::parse_error(message));
            }
            _ => {
                let only = "which can have `hosts`, `vars` and `children`";
                notices::warn(Diagnostic::warning(format!("`{key}` is left out of the group \"{name}\", {only}")));
            }
        }
    }
    Ok(())
}

fn to_map(table: toml::Table, origin: Span) -> Map {
    table.into_iter().map(|(key, value)| (key, to_value(value, origin))).collect()
}

fn to_value(value: toml::Value, origin: Span) -> Value {
    match value {
        toml::Value::String(text) => Text::from(text).trusted().at(origin).into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
        // YAML writes dates the same way. A bare time has no value of its own.
        toml::Value::Datetime(moment) => {
            let text = moment.to_string();
            moment.date.and_then(|_| churten_yaml::parse(&text, false).ok()).unwrap_or_else(|| text.into())
        }
        toml::Value::Array(items) => items.into_iter().map(|item| to_value(item, origin)).collect(),
        toml::Value::Table(table) => to_map(table, origin).into(),
    }
}
