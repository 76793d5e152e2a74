//! Values between the controller and a helper: JSON, in which an object whose one key starts with NUL stands for
//! what JSON lacks.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use churten_source::{Diagnostic, Result};
use churten_template::Val;
use churten_value::{DateTime, Encrypted, Map, Text, Value, json};
use parking_lot::Mutex;

/// The vault values that have crossed, by their ciphertext. Decrypting one again would take milliseconds.
static VAULTS: Mutex<BTreeMap<Text, Arc<Encrypted>>> = Mutex::new(BTreeMap::new());

pub fn encode(value: &Value) -> String {
    let mut out = String::new();
    write(&mut out, value);
    out
}

fn write(out: &mut String, value: &Value) {
    match value {
        Value::Str(text) if let Some(vault) = Val::from(text.clone()).encrypted() => {
            VAULTS.lock().insert(vault.ciphertext().clone(), vault.clone());
            let parts = [vault.ciphertext(), text];
            tagged(out, "decrypted", |out| {
                sequence(out, ['[', ']'], parts, |out, it| json::write_string(out, it, true))
            });
        }
        Value::Str(text) if text.is_trusted() => tagged(out, "trusted", |out| json::write_string(out, text, true)),
        Value::Str(text) => json::write_string(out, text, true),
        Value::Date(date) => tagged(out, "date", |out| _ = write!(out, "\"{date}\"")),
        Value::DateTime(time) => tagged(out, "datetime", |out| _ = write!(out, "\"{}\"", time.isoformat('T'))),
        Value::Vault(secret) => tagged(out, "vault", |out| json::write_string(out, secret.ciphertext(), true)),
        Value::List(items) => sequence(out, ['[', ']'], items, write),
        Value::Map(map) if has_only_names(map, false) => object(out, map),
        Value::Map(map) if has_only_names(map, true) => tagged(out, "trusted keys", |out| object(out, map)),
        Value::Map(map) => tagged(out, "pairs", |out| {
            sequence(out, ['[', ']'], map.iter(), |out, (key, value)| sequence(out, ['[', ']'], [key, value], write));
        }),
        scalar => out.push_str(&json::to_string(scalar, &json::Style::default())),
    }
}

/// Whether the keys can be those of a JSON object, and all have the same trust.
fn has_only_names(map: &Map, are_trusted: bool) -> bool {
    let is_name = |key: &Text| {
        key.is_trusted() == are_trusted && !key.starts_with('\0') && Val::from(key.clone()).encrypted().is_none()
    };
    map.keys().all(|key| key.as_text().is_some_and(is_name))
}

fn object(out: &mut String, map: &Map) {
    sequence(out, ['{', '}'], map.iter(), |out, (key, value)| {
        json::write_string(out, key.as_str().unwrap_or_default(), true);
        out.push(':');
        write(out, value);
    });
}

fn tagged(out: &mut String, tag: &str, content: impl FnOnce(&mut String)) {
    _ = write!(out, "{{\"\\u0000{tag}\":");
    content(out);
    out.push('}');
}

fn sequence<T>(out: &mut String, ends: [char; 2], items: impl IntoIterator<Item = T>, each: impl Fn(&mut String, T)) {
    out.push(ends[0]);
    for (index, item) in items.into_iter().enumerate() {
        out.push_str(if index > 0 { "," } else { "" });
        each(out, item);
    }
    out.push(ends[1]);
}

pub fn decode(text: &str) -> Result<Value> {
    let value = json::parse(text)?;
    if text.contains("\\u0000") { restore(&value) } else { Ok(value) }
}

fn restore(value: &Value) -> Result<Value> {
    let map = match value {
        Value::List(items) => return items.iter().map(restore).collect(),
        Value::Map(map) => map,
        scalar => return Ok(scalar.clone()),
    };
    let tag = map.get_index(0).and_then(|(key, content)| Some((key.as_str()?.strip_prefix('\0')?, content)));
    let malformed = || Diagnostic::error("a Python plugin sent a value that cannot be read");
    Ok(match tag {
        None => map.iter().map(|(key, value)| Ok((key, restore(value)?))).collect::<Result<Map>>()?.into(),
        Some(("trusted", Value::Str(text))) => text.clone().trusted().into(),
        Some(("trusted keys", Value::Map(members))) => {
            let member = |(key, value): (&Value, &Value)| Ok((key.to_text().trusted(), restore(value)?));
            members.iter().map(member).collect::<Result<Map>>()?.into()
        }
        Some(("decrypted", parts)) => match parts.as_items() {
            [Value::Str(ciphertext), Value::Str(text)] => decrypted(ciphertext, text).into(),
            _ => return Err(malformed()),
        },
        Some(("date", Value::Str(text))) => Value::Date(text.parse().map_err(|_| malformed())?),
        Some(("datetime", Value::Str(text))) => Value::DateTime(date_time(text).ok_or_else(malformed)?),
        Some(("vault", text)) => Value::Vault(Arc::new(Encrypted::new(restore(text)?.to_text()))),
        Some(("pairs", pairs)) => {
            let pair = |pair: &Value| match pair.as_items() {
                [key, value] => Ok((restore(key)?, restore(value)?)),
                _ => Err(malformed()),
            };
            pairs.as_items().iter().map(pair).collect::<Result<Map>>()?.into()
        }
        Some(_) => return Err(malformed()),
    })
}

/// The same text, known again as the one that `ciphertext` holds.
fn decrypted(ciphertext: &Text, text: &Text) -> Text {
    let new = || Arc::new(Encrypted::new(ciphertext.clone()));
    let vault = VAULTS.lock().entry(ciphertext.clone()).or_insert_with(new).clone();
    match Val::from(&Value::Vault(vault)) {
        Val::Str(known) if known == *text => known,
        // The plugin had a password of its own.
        _ => text.clone(),
    }
}

/// Reads what Python's `isoformat` writes.
fn date_time(text: &Text) -> Option<DateTime> {
    let Some(sign) = text.rfind(['+', '-']).filter(|sign| *sign > "0000-00-00".len()) else {
        return Some(DateTime { civil: text.parse().ok()?, offset: None });
    };
    let parts = text[sign + 1..].split(':').zip([3600, 60, 1]);
    let seconds = parts.map(|(part, unit)| Some(part.parse::<i32>().ok()? * unit)).sum::<Option<i32>>()?;
    let offset = if text[sign..].starts_with('-') { -seconds } else { seconds };
    Some(DateTime { civil: text[..sign].parse().ok()?, offset: Some(offset) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_keep_type_and_trust() {
        let document = "{1: [1.0, .inf, 123456789012345678901234567890, null, true], \"\\0x\": {\"\\0date\": é},
            day: 2024-02-29, local: 2024-02-29 01:02:03.5, zoned: 2024-02-29T01:02:03-05:30,
            template: '{{ a }}'}";
        let loaded = churten_yaml::parse(document, true).unwrap();
        let value = Value::from(loaded.as_map().unwrap().clone().with("unsafe", "{{ a }}"));
        let back = decode(&encode(&value)).unwrap();
        assert_eq!(back.repr(), value.repr());
        assert!(back.get("unsafe").unwrap().is_plain());
        let trust_of_keys = |value: &Value| -> Vec<_> {
            value.as_map().unwrap().keys().map(|key| key.as_text().map(Text::is_trusted)).collect()
        };
        assert_eq!(trust_of_keys(&back), trust_of_keys(&value));
        assert!(!back.get("template").unwrap().is_plain());
    }
}
