//! The interface of a Python module, from its `argument_spec`, `DOCUMENTATION` and `RETURN`.

use std::path::{Path, PathBuf};

use churten_loader::{FullName, Loader, PluginKind};
use churten_params::{Kind, Param, Spec};
use churten_value::{Map, Shape, Text, Type, Value};

use super::interface::{ABOUT_PATH, Basis, Interface, More};
use super::literal::{self, COMPUTED};
use crate::model::files::text_of;
use crate::model::words;

/// What `add_file_common_args` adds.
#[rustfmt::skip]
const FILE_OPTIONS: [&str; 10] =
    ["attr", "attributes", "group", "mode", "owner", "selevel", "serole", "setype", "seuser", "unsafe_writes"];
/// The parts of ansible-core's library that add nothing of their own to a result.
const PLAIN_LIBRARIES: [&str; 4] = ["._text", ".basic", ".common", ".six"];

pub(super) fn interface(file: &Path, loader: &Loader) -> Interface {
    let source = text_of(file);
    let (spec, basis) = match written_spec(&source) {
        Some(written) => (Some(written), Basis::Declared),
        None => (documented_spec(&source, loader), Basis::Documented),
    };
    let is_module = source.contains("AnsibleModule");
    let mut libraries = source.split("module_utils").skip(1);
    let stands_alone = is_module && libraries.all(|rest| PLAIN_LIBRARIES.iter().any(|name| rest.starts_with(name)));
    let returned = section(&source, "RETURN").unwrap_or_default();
    let mut result: Vec<(Text, Type)> =
        returned.iter().map(|(name, entry)| (name.to_text(), returned_type(entry, stands_alone))).collect();
    // A failure's message is text, whatever the module gives under that name when it succeeds.
    result.iter_mut().filter(|(name, of)| *name == "msg" && *of != Type::Str).for_each(|(_, of)| *of = Type::Any);
    // All modules are meant to give a program's output under these names, and few document it.
    let may_give = |name: &str| is_module && (!stands_alone || source.contains(name) || source.contains("run_command"));
    for (name, of) in [("rc", Type::Int), ("stderr", Type::Str), ("stdout", Type::Str)] {
        let is_new = may_give(name) && result.iter().all(|(known, _)| known != name);
        result.extend(is_new.then(|| (name.into(), of)));
    }
    let may_set_facts = source.contains("ansible_facts") || !is_module;
    let more = match stands_alone {
        true => More::Named {
            passes_on: literal::spreads_unwritten_keys(&source),
            source: source + &ABOUT_PATH.join(" ") + " cmd rc",
        },
        false => More::Anything,
    };
    Interface { spec, basis, result, more, may_set_facts, refuses_async: false }
}

fn section(source: &str, name: &str) -> Option<Map> {
    churten_yaml::parse(literal::assigned(source, name)?.as_str()?, false).ok()?.as_map().cloned()
}

/// What `AnsibleModule` is given, if the `argument_spec` is all written out.
fn written_spec(source: &str) -> Option<Spec> {
    let call = literal::arguments(source, "AnsibleModule", "argument_spec")?;
    let mut spec =
        Spec::from_options(&untyped_as_raw(&without_computed(call.get("argument_spec")?.as_map()?)?)).ok()?;
    if source.contains("add_file_common_args") {
        let params = FILE_OPTIONS.map(|name| Param::new(name, Kind::Raw)).into();
        spec.absorb(&Spec { params, ..Spec::default() });
    }
    let mut rules = call;
    rules.retain(|_, rule| rule.get(COMPUTED).is_none());
    Some(if rules.is_true("bypass_checks") { spec } else { spec.with_rules_from(&rules) })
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
fn documented_spec(source: &str, loader: &Loader) -> Option<Spec> {
    let documentation = section(source, "DOCUMENTATION")?;
    let (mut options, mut notes) = (Map::new(), Vec::new());
    for name in documentation.get("extends_documentation_fragment").into_iter().flat_map(Value::as_items) {
        let fragment = fragment(name.as_str()?, loader)?;
        options.merge(fragment.get("options").and_then(Value::as_map).unwrap_or(&Map::new()));
        notes.extend(fragment.get("notes").into_iter().flat_map(Value::as_items).map(Value::to_string));
    }
    options.merge(documentation.get("options").and_then(Value::as_map).unwrap_or(&Map::new()));
    // Such a module takes parameters of any name.
    if options.is_empty() || options.contains_key("free_form") {
        return None;
    }
    // One for Windows is only documented in Python, and PowerShell minds neither the case of a choice nor blanks.
    if !source.contains("import ") {
        options = options.iter().map(|(name, entry)| (name, without_choices(entry))).collect();
    }
    let mut spec = Spec::from_options(&untyped_as_raw(&options)).ok()?;
    // The code has the last word, also where only a part of its spec can be read.
    let written = literal::assigned(source, "argument_spec").unwrap_or_default();
    for param in &mut spec.params {
        param.required &= !options.get(&param.name).is_some_and(may_come_from_environment)
            && !notes.iter().any(|note| note.contains("environment") && words::has_word(note, &param.name))
            && written.get(&param.name).and_then(Value::as_map).is_none_or(|entry| entry.is_true("required"));
    }
    spec.doc = documentation.get_str("short_description").unwrap_or_default().to_owned().into();
    Some(spec)
}

fn without_choices(option: &Value) -> Map {
    let mut option = option.as_map().cloned().unwrap_or_default();
    option.remove("choices");
    option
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
    section(&text_of(&file), &variable)
}

/// A parameter without a type takes a list or map whole, and turns a number into the text of a choice.
fn untyped_as_raw(options: &Map) -> Map {
    let adjust = |entry: &Value| {
        let mut entry = entry.as_map().cloned().unwrap_or_default();
        let has_words = entry.get("choices").is_some_and(|all| all.as_items().iter().all(|it| it.as_str().is_some()));
        entry.set_default("type", if has_words { "str" } else { "raw" });
        if let Some(Value::Map(suboptions)) = entry.remove("options").or_else(|| entry.remove("suboptions")) {
            entry.insert("options", untyped_as_raw(&suboptions));
        }
        entry
    };
    options.iter().map(|(name, entry)| (name, adjust(entry))).collect()
}

/// Nothing holds `RETURN` against the code, and it is often wrong about what a library or a service hands on. So a
/// scalar's type counts only if `is_own`, which says that the module uses no such thing, and within a member only the
/// names count.
fn returned_type(entry: &Value, is_own: bool) -> Type {
    let members = entry.get("contains").and_then(Value::as_map);
    match (entry.get("type").and_then(Value::as_str), members) {
        (Some("str" | "path"), _) if is_own => Type::Str,
        (Some("int"), _) if is_own => Type::Int,
        (Some("float"), _) if is_own => Type::number(),
        (Some("bool"), _) if is_own => Type::Bool,
        (Some("list"), Some(members)) => Type::list(record_of(members)),
        (Some("list"), None) if is_own && entry.get("elements").is_some() => Type::list(Type::Any),
        (Some("dict"), Some(members)) => record_of(members),
        _ => Type::Any,
    }
}

fn record_of(members: &Map) -> Type {
    let member = |(name, entry): (&Value, &Value)| {
        let inner = entry.get("contains").and_then(Value::as_map).filter(|_| entry.get("type") == Some(&"dict".into()));
        (name.to_text(), inner.map_or(Type::Any, record_of))
    };
    Type::Map(Shape { fields: members.iter().map(member).collect(), rest: Some(Type::Any) }.into())
}

/// Documentation has no field for a parameter's fallback, and tells of it only in words.
fn may_come_from_environment(option: &Value) -> bool {
    let description = option.get("description").map(Value::to_string).unwrap_or_default().to_lowercase();
    option.get("env").is_some() || ["environment", "env var", " e("].iter().any(|words| description.contains(words))
}
