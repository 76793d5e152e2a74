//! The host's own facts, from the `*.fact` files in `fact_path`.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use churten_pystd::configparser::{Dialect, Document};
use churten_value::{Map, Value, bytes, json, map};

use super::Host;
use crate::probe;

pub fn collect(host: &Host) -> Map {
    let mut names = probe::names(host.fact_path);
    names.retain(|name| name.ends_with(".fact") && !name.starts_with('.'));
    names.sort();
    let values = probe::in_parallel(&names, |name| load(host, &host.fact_path.join(bytes::to_path(name))));
    let facts = names.iter().zip(values).map(|(name, value)| {
        // A broken file must not cost the host its other facts, so the complaint takes its place.
        let value = value.inspect_err(|complaint| host.context.warn(complaint)).unwrap_or_else(Value::from);
        (name.replace(".fact", ""), value)
    });
    map! { "local" => facts.collect::<Map>() }
}

fn load(host: &Host, path: &Path) -> Result<Value, String> {
    let shown = path.display();
    let status = path.metadata().map_err(|error| format!("Could not stat fact ({shown}): {error}"))?;
    let text = if status.permissions().mode() & 0o100 == 0 { probe::text(path) } else { execute(host, path)? };
    let text = text.trim_start_matches('\u{feff}');
    json::parse(text).or_else(|_| {
        // Upstream's `facts_d` target matches on "error loading facts".
        let unreadable = |_| format!("error loading facts: {shown} is neither JSON nor INI");
        let document = Document::parse(text, None, Dialect::DEFAULT).map_err(unreadable)?;
        // Upstream's `facts_d` target matches on "error loading facts as ini".
        sections(&document).map_err(|cause| format!("error loading facts as ini from {shown}: {cause}"))
    })
}

fn sections(document: &Document) -> Result<Value, String> {
    let mut facts = Map::new();
    for (name, section) in document.names().filter_map(|name| Some((name, document.section(name)?))) {
        let entries = section.keys().map(|key| section.get(key).map(|value| (key, value)));
        facts.insert(name, entries.collect::<Result<Map, _>>().map_err(|error| error.message.clone())?);
    }
    Ok(facts.into())
}

fn execute(host: &Host, path: &Path) -> Result<String, String> {
    let shown = path.display();
    let output = host.context.program(path).try_run();
    let output = output.map_err(|error| format!("Could not execute fact script ({shown}): {error}"))?;
    if !output.success() {
        return Err(format!(
            "Failure executing fact script ({shown}), rc: {}, err: {}",
            output.rc,
            output.stderr_text()
        ));
    }
    Ok(output.stdout_text().into_owned())
}
