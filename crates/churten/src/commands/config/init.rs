//! `config init`.

use std::collections::{BTreeMap, HashSet};

use churten_pystd::shlex;
use churten_value::{Map, Value, json};

use super::Place;
use super::declared::{leaves, places};

pub fn render(declared: &Map, place: Place, disabled: bool) -> String {
    let mut seen = HashSet::new();
    let mut sections: BTreeMap<_, String> = BTreeMap::new();
    for (_, declaration) in leaves(declared) {
        let Some((section, name, assignment)) = assignment(declaration, place) else { continue };
        if !name.starts_with('_') && seen.insert((section, name)) {
            let kind = declaration.get_str("type").unwrap_or("string");
            let about = declaration.get("description").into_iter().flat_map(Value::as_items);
            let about = about.map(Value::to_string).collect::<Vec<_>>().join("\n").trim().replace('\n', "\n# ");
            // An empty value is not the same as none.
            let has_default = declaration.get("default").is_some_and(|default| !default.as_items().is_empty());
            let comment = if has_default && !disabled {
                ""
            } else if place == Place::Ini {
                ";"
            } else {
                "#"
            };
            let entry = format!("# ({kind}) {about}\n{comment}{assignment}\n\n");
            sections.entry((section != Some("defaults"), section)).or_default().push_str(&entry);
        }
    }
    let header = |section: Option<&str>| section.map(|name| format!("[{name}]\n")).unwrap_or_default();
    sections.into_iter().map(|((_, section), entries)| header(section) + &entries).collect()
}

/// The section, if the place has those, the name, and the line that gives it its default.
fn assignment(declaration: &Map, place: Place) -> Option<(Option<&str>, &str, String)> {
    let default = declaration.get("default").unwrap_or(&Value::None);
    let separator = if declaration.get_str("type") == Some("pathspec") { ":" } else { ", " };
    let text = default.as_items().iter().map(Value::to_string).collect::<Vec<_>>().join(separator);
    let strongest = |kind| places(declaration, kind).last();
    Some(match place {
        Place::Ini => {
            let (section, key) = (strongest("ini")?.get_str("section")?, strongest("ini")?.get_str("key")?);
            (Some(section), key, format!("{key}={text}"))
        }
        Place::Env => {
            let name = strongest("env")?.get_str("name")?;
            (None, name, format!("{name}={}", shlex::quote(&text)))
        }
        Place::Vars => {
            let name = strongest("vars")?.get_str("name")?;
            (None, name, format!("{name}: {}", json::to_string(default, &json::Style::default())))
        }
    })
}
