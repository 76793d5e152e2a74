//! Masking secrets in values, before quoting or splitting into lines can make them unrecognisable.

use std::borrow::Cow;

use churten_pystd::text::splitlines;
use churten_source::secrets;
use churten_value::{Map, Value};

pub(crate) fn masked(value: &Value) -> Value {
    // Decrypting is what makes the plain text a secret, so it comes first.
    let value = value.decrypted().unwrap_or_else(|_| value.clone());
    if secrets::any() { mask(&value) } else { value }
}

fn mask(value: &Value) -> Value {
    match value {
        Value::List(items) => items.iter().map(mask).collect(),
        Value::Map(members) => mask_members(members).into(),
        Value::None | Value::Bool(_) => value.clone(),
        scalar => match secrets::mask(&scalar.to_text()) {
            Cow::Owned(hidden) => hidden.into(),
            Cow::Borrowed(_) => value.clone(),
        },
    }
}

fn mask_members(members: &Map) -> Map {
    let mut hidden: Map = members.iter().map(|(key, member)| (mask(key), mask(member))).collect();
    for (whole, lines) in [("stdout", "stdout_lines"), ("stderr", "stderr_lines"), ("content", "content_lines")] {
        let changed = hidden.get_str(whole).filter(|text| Some(*text) != members.get_str(whole));
        if let Some(split) =
            changed.filter(|_| members.contains_key(lines)).map(|text| splitlines(text, false).collect::<Value>())
        {
            hidden.insert(lines, split);
        }
    }
    hidden
}
