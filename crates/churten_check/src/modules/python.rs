//! The interface of a Python module, from its `argument_spec`, `DOCUMENTATION` and `RETURN`.

use std::path::{Path, PathBuf};

use churten_loader::{FullName, Loader, PluginKind};
use churten_params::Spec;
use churten_value::{Map, Text, Type, Value};

use super::literal::{self, COMPUTED};
use super::{Basis, Interface};

pub(super) fn interface(file: &Path, loader: &Loader) -> Interface {
    let source = source_of(file);
    let documented = documented_options(&source, loader);
    let (options, basis) = match (written_options(&source), documented) {
        (Some(written), _) => (Some(written), Basis::Declared),
        (None, documented) => (documented, Basis::Documented),
    };
    let returned = section(&source, "RETURN").unwrap_or_default();
    Interface {
        spec: options.and_then(|options| Spec::from_options(&untyped_as_raw(&options)).ok()),
        basis,
        result: returned
            .iter()
            .map(|(name, entry)| (name.to_text(), returned_type(entry)))
            .collect::<Vec<(Text, Type)>>(),
        returns_more: true,
        may_set_facts: source.contains("ansible_facts") || !source.contains("AnsibleModule"),
    }
}

fn source_of(file: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned()
}

fn section(source: &str, name: &str) -> Option<Map> {
    churten_yaml::parse(literal::assigned(source, name)?.as_str()?, false).ok()?.as_map().cloned()
}

/// The `argument_spec`, if it is all written out and goes to `AnsibleModule` as it is.
fn written_options(source: &str) -> Option<Map> {
    let is_plain_module =
        source.match_indices("AnsibleModule(").any(|(start, _)| source[..start].ends_with([' ', '=']));
    if !is_plain_module || literal::is_changed(source, "argument_spec") || source.contains("add_file_common_args") {
        return None;
    }
    literal::assigned(source, "argument_spec")?.as_map().and_then(without_computed)
}

/// `None` if a name is among what is computed. Otherwise, what is computed is just not checked.
fn without_computed(options: &Map) -> Option<Map> {
    let clean = |(name, entry): (&Value, &Value)| {
        let mut entry = entry.as_map()?.clone();
        let computed = entry.remove(COMPUTED).unwrap_or_default();
        let is_computed = |key: &str| computed.as_items().iter().any(|other| *other == *key);
        if is_computed("aliases") || is_computed("**") {
            return None;
        }
        if is_computed("fallback") || is_computed("default") {
            entry.remove("required");
        }
        let suboptions = entry.remove("options").and_then(|options| without_computed(options.as_map()?));
        entry.extend(suboptions.map(|suboptions| ("options", suboptions)));
        Some((name.clone(), entry))
    };
    options.iter().map(clean).collect()
}

/// The options of `DOCUMENTATION` and of its fragments, unless one of those is missing.
fn documented_options(source: &str, loader: &Loader) -> Option<Map> {
    let documentation = section(source, "DOCUMENTATION")?;
    let mut options = Map::new();
    for name in documentation.get("extends_documentation_fragment").into_iter().flat_map(Value::as_items) {
        options.merge(fragment(name.as_str()?, loader)?.get("options").and_then(Value::as_map).unwrap_or(&Map::new()));
    }
    options.merge(documentation.get("options").and_then(Value::as_map).unwrap_or(&Map::new()));
    Some(options).filter(|options| !options.is_empty())
}

/// A fragment's name is that of a file, or that of a file and a variable in it.
fn fragment(name: &str, loader: &Loader) -> Option<Map> {
    let file = |name: &str| -> Option<PathBuf> {
        let plugin = loader.find_plugin(PluginKind::DocFragment, name, &[]).ok()??;
        let of_core = || {
            let short = FullName::parse(&plugin.name)?.resource;
            Some(loader.collection("ansible.builtin").ok()??.dir.join(format!("plugins/doc_fragments/{short}.py")))
        };
        plugin.path().map(Path::to_owned).or_else(of_core)
    };
    let in_part = || name.rsplit_once('.').and_then(|(name, part)| Some((file(name)?, part.to_uppercase())));
    let (file, variable) = file(name).map(|file| (file, "DOCUMENTATION".to_owned())).or_else(in_part)?;
    section(&source_of(&file), &variable)
}

/// A parameter without a type takes a list or map whole.
fn untyped_as_raw(options: &Map) -> Map {
    let adjust = |entry: &Value| {
        let mut entry = entry.as_map().cloned().unwrap_or_default();
        entry.set_default("type", "raw");
        if let Some(Value::Map(suboptions)) = entry.remove("options").or_else(|| entry.remove("suboptions")) {
            entry.insert("options", untyped_as_raw(&suboptions));
        }
        entry
    };
    options.iter().map(|(name, entry)| (name, adjust(entry))).collect()
}

fn returned_type(entry: &Value) -> Type {
    match entry.get("type").and_then(Value::as_str) {
        Some("str" | "path") => Type::Str,
        Some("int") => Type::Int,
        Some("float") => Type::number(),
        Some("bool") => Type::Bool,
        Some("list") => Type::list(Type::Any),
        _ => Type::Any,
    }
}
