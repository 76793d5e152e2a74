//! Cached facts as JSON, with the wrappers that ansible-core puts around what JSON has no type for.

use churten_source::{Diagnostic, Result};
use churten_value::{Date, DateTime, Encrypted, Map, Value, map};

const TYPE_KEY: &str = "__ansible_type";

pub(super) fn encode(value: &Value) -> Result<Value> {
    Ok(match value {
        Value::Date(date) => map! { "iso8601" => date.to_string(), TYPE_KEY => "AnsibleSerializableDate" }.into(),
        Value::DateTime(time) => {
            map! { "iso8601" => time.isoformat('T'), "fold" => 0, TYPE_KEY => "AnsibleSerializableDateTime" }.into()
        }
        Value::Vault(encrypted) => {
            map! { "value" => encrypted.ciphertext(), "tags" => Vec::<Value>::new(), TYPE_KEY => "EncryptedString" }
                .into()
        }
        // ansible-core would read it as a wrapper, which can mark a host's text as a template.
        Value::Map(map) if map.contains_key(TYPE_KEY) => {
            return Err(Diagnostic::error(format!("a fact with the key `{TYPE_KEY}` cannot be cached")));
        }
        other => convert_members(other, encode)?,
    })
}

/// Tags are dropped, so nothing from a cache is ever a template.
pub(super) fn decode(value: &Value) -> Result<Value> {
    let Some(wrapper) = value.get(TYPE_KEY) else { return convert_members(value, decode) };
    let iso = value.get("iso8601").and_then(Value::as_str).unwrap_or_default();
    let decoded = match (wrapper.as_str().unwrap_or_default(), value.get("value")) {
        ("AnsibleSerializableDate", _) => iso.parse::<Date>().ok().map(Value::from),
        ("AnsibleSerializableDateTime", _) => parse_datetime(iso).map(Value::from),
        ("AnsibleSerializableTime", _) => Some(iso.into()),
        ("EncryptedString", Some(Value::Str(ciphertext))) => Some(Encrypted::new(ciphertext.clone()).into()),
        (_, Some(tagged)) => Some(decode(tagged)?),
        _ => None,
    };
    decoded.ok_or_else(|| Diagnostic::error(format!("cannot read a cached value of type {wrapper}")))
}

fn convert_members(value: &Value, convert: fn(&Value) -> Result<Value>) -> Result<Value> {
    match value {
        Value::List(list) => list.iter().map(convert).collect(),
        Value::Map(map) => {
            map.iter().map(|(key, member)| Ok((key, convert(member)?))).collect::<Result<Map>>().map(Value::from)
        }
        scalar => Ok(scalar.clone()),
    }
}

fn parse_datetime(iso: &str) -> Option<DateTime> {
    let pieces = jiff::fmt::temporal::Pieces::parse(iso).ok()?;
    let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    Some(DateTime { civil, offset: pieces.to_numeric_offset().map(|offset| offset.seconds()) })
}
