//! Data files in JSON, where objects with one special key stand in for YAML's `!unsafe` and `!vault`.

use std::sync::Arc;

use churten_source::{Category, Result, SourceId};
use churten_value::{Encrypted, List, Value, json};

/// Whether trying JSON is worth while. Most YAML fails on its first character.
pub fn may_be_json(text: &str) -> bool {
    let text = text.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']);
    text.starts_with(['{', '[', '"', 'N', 'I'])
        || text.starts_with(|first: char| first == '-' || first.is_ascii_digit())
}

pub fn load(source: SourceId, trusted: bool) -> Result<Value> {
    let value = json::parse_source(source, trusted)
        .map_err(|error| error.context("JSON parsing failed").category(Category::Parse))?;
    Ok(if source.get().text().contains("__ansible_") { unwrap_marked(&value) } else { value })
}

/// Replaces each object that stands for `!unsafe` or `!vault` by that value.
pub fn unwrap_marked(value: &Value) -> Value {
    match (value, value.get("__ansible_unsafe"), value.get("__ansible_vault")) {
        (_, Some(Value::Str(text)), _) => text.clone().untrusted().into(),
        (_, _, Some(Value::Str(text))) => Value::Vault(Arc::new(Encrypted::new(text.clone().untrusted()))),
        (Value::Map(map), ..) => {
            let mut unwrapped = map.clone();
            for (key, member, span) in map.iter_spanned() {
                unwrapped.insert_at(key, unwrap_marked(member), span);
            }
            unwrapped.into()
        }
        (Value::List(list), ..) => {
            let items: Vec<Value> = list.iter().map(unwrap_marked).collect();
            match list.span() {
                Some(span) => {
                    List::loaded(items, span, (0..list.len()).filter_map(|at| list.span_of(at)).collect()).into()
                }
                None => items.into(),
            }
        }
        _ => value.clone(),
    }
}
