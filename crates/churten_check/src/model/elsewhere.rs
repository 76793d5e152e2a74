//! The type of a variable that only files out of the walk's sight define: those for each system, for several
//! inventories, or of a role that a playbook may run first.

use std::path::Path;

use churten_value::{Text, Type, Value};

use super::inferred::Inferred;
use super::modules::interface::opened;
use super::session::Session;
use super::usage::{FileKind, Usage};
use super::{absent, project, types, words};

/// What the variable is wherever it is defined, for a `reader` that has none of those definitions.
pub(crate) fn value(session: &Session, name: &'static str, reader: &Path) -> Option<Inferred> {
    // One that so many files define would cost more than it tells.
    const MAX_FILES: usize = 12;
    const OF_OTHER_KINDS: [Usage; 5] =
        [Usage::InlineVariable, Usage::Assigned, Usage::LoopVariable, Usage::Local, Usage::Scripted];
    let mention = session.mentions.of(name);
    if !mention.is_defined() || OF_OTHER_KINDS.iter().any(|usage| mention.has(*usage)) || name.starts_with("ansible_") {
        return None;
    }
    let files = session.mentions.files_defining(name);
    // Two roles may each have their own meaning for a short name.
    let is_for_reader = |file: &&Path| {
        project::role_holding(file).is_none_or(|role| reader.starts_with(role) || name.matches('_').count() > 1)
            && (name.contains('_') || FileKind::of(file) == Some(FileKind::Yaml(Usage::HostVariable)))
    };
    let is_real = |file: &&Path| {
        let is_pattern = absent::is_sample(file)
            || file.file_stem().is_some_and(|name| name.to_string_lossy().ends_with("template"));
        matches!(FileKind::of(file), Some(FileKind::Yaml(_))) && !is_pattern
    };
    if files.len() > MAX_FILES
        || !files.iter().all(|file| is_for_reader(file) && is_real(file))
        || files.iter().all(|file| project::is_test(file))
    {
        return None;
    }
    // What one group has says little of the hosts that are not in it.
    if let [only] = files[..]
        && mention.has(Usage::HostVariable)
        && !only.iter().any(|part| Path::new(part).file_stem().is_some_and(|name| name == "all"))
    {
        return None;
    }
    session.values_elsewhere.borrow_mut().entry(name).or_insert_with(|| in_files(session, name, &files)).clone()
}

fn in_files(session: &Session, name: &str, files: &[&Path]) -> Option<Inferred> {
    let mut definitions = Vec::new();
    for file in files {
        let contents = session.loader.load(file).ok()?;
        let (value, span) = contents.as_map()?.get_spanned(name)?;
        definitions.push((value.clone(), span));
    }
    // An empty value says nothing of the type.
    definitions.retain(|(value, _)| value.is_truthy() || value.is_number());
    let of = definitions.iter().map(|(value, _)| type_of(value)).reduce(types::join)?;
    let plain = definitions.iter().map(|(value, _)| value).filter(|value| value.is_plain());
    let whole = plain.fold(Inferred::from(opened(&of)), |whole, value| whole.or_perhaps(&Inferred::known(value)));
    (of != Type::Any).then(|| whole.defined_as(&Text::from(name), definitions[0].1).assumed_if(true))
}

fn type_of(value: &Value) -> Type {
    let of_part = |part: &Value| if part.is_truthy() { type_of(part) } else { Type::Any };
    match value {
        Value::List(items) => Type::list(items.iter().map(of_part).reduce(types::join).unwrap_or_default()),
        Value::Map(members) if members.keys().all(Value::is_plain) => {
            Type::record(members.iter().map(|(key, member)| (key.to_text(), of_part(member))))
        }
        Value::Str(text) if text.is_template() => {
            let has_words = !text.contains("{%") && words::outside_braces(text).contains(char::is_alphabetic);
            if has_words && !text.contains(['[', '+']) && text.cast().is_none() { Type::Str } else { Type::Any }
        }
        Value::Map(_) | Value::Vault(_) => Type::Any,
        scalar => Type::of(scalar),
    }
}
