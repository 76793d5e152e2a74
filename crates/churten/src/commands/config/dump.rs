//! `config dump`.

use churten_config::{Config, Origin, Overrides, Setting, base};
use churten_source::Result;
use churten_value::{Map, Value, map};

use super::declared::galaxy_servers;
use crate::handover;

pub fn render(config: &Config, with_plugins: bool, only_changed: bool, format: &str) -> Result<String> {
    let mut entries = values(config, base::all(), only_changed)?;
    entries.push(
        map! { "name" => "CONFIG_FILE", "origin" => "", "value" => config.file().map(|file| file.path()) }.into(),
    );
    entries.sort_by_cached_key(|entry| entry.get("name").map(Value::to_text));
    let servers = galaxy_servers(config)?.into_iter();
    let servers = servers.map(|(name, settings)| Ok((name, values(config, &*settings.leak(), only_changed)?)));
    entries.push(map! { "GALAXY_SERVERS" => servers.collect::<Result<Map>>()? }.into());
    if with_plugins {
        let arguments = ["dump", "--type=all", "--format=json", "--only-changed"];
        let theirs = handover::ask(config, "config", &arguments[..3 + usize::from(only_changed)])?;
        let is_of_plugins = |entry: &&Value| entry.get("name").is_none() && entry.get("GALAXY_SERVERS").is_none();
        entries.extend(theirs.as_items().iter().filter(is_of_plugins).cloned());
    }
    if format != "display" {
        return super::serialize(&entries.into(), format);
    }
    let mut lines = Vec::new();
    entries.iter().for_each(|entry| display(entry, '=', &mut lines));
    Ok(lines.join("\n"))
}

fn values(
    config: &Config,
    settings: impl IntoIterator<Item = &'static Setting>,
    only_changed: bool,
) -> Result<Vec<Value>> {
    let mut entries = Vec::new();
    for setting in settings {
        let resolved = config.resolve(setting, &Overrides::NONE)?;
        if !only_changed || resolved.origin != Origin::Default {
            let origin = resolved.origin.to_string();
            entries.push(map! { "name" => setting.name, "origin" => origin, "value" => resolved.value }.into());
        }
    }
    Ok(entries)
}

/// A setting is one line. Anything else is a heading over more entries, and is left out if there are none.
fn display(entry: &Value, underline: char, lines: &mut Vec<String>) {
    if let (Some(name), Some(origin), Some(value)) = (entry.get("name"), entry.get("origin"), entry.get("value")) {
        return lines.push(format!("{name}({origin}) = {value}"));
    }
    for (heading, nested) in entry.as_map().into_iter().flat_map(Map::iter).filter(|(_, nested)| nested.is_truthy()) {
        let heading = heading.to_string();
        let heading = heading.trim_end_matches("_PLUGINS");
        lines.push(format!("\n{heading}:\n{}", underline.to_string().repeat(heading.chars().count())));
        nested.as_items().iter().for_each(|entry| display(entry, '_', lines));
    }
}
