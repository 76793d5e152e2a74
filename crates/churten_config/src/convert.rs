//! Bringing what the user wrote to a setting's kind.

use std::path::Path;

use churten_value::{Text, Value};

use crate::{Config, Kind};

impl Config {
    /// `value` as `kind`, if it can be read so. Relative paths start at `directory`, or else at the working directory.
    pub(crate) fn convert(&self, value: &Value, kind: Kind, directory: Option<&Path>) -> Option<Value> {
        let path = |text: &str| Value::from(self.expand_path_from(text, directory));
        let paths = |separator, tidy: fn(&str) -> &str| match value {
            Value::Str(text) => Some(text.split(separator).map(|item| path(tidy(item))).collect()),
            Value::List(list) => list.iter().map(|item| item.as_str().map(path)).collect(),
            _ => None,
        };
        match (kind, value) {
            (_, Value::None) | (Kind::Raw, _) | (Kind::List, Value::List(_)) | (Kind::Dict, Value::Map(_)) => {
                Some(value.clone())
            }
            (Kind::Boolean, _) => Some(value.to_switch().unwrap_or(false).into()),
            (Kind::Integer, _) => whole_number(value).map(Value::Int),
            (Kind::Float, _) => number(value).map(Value::Float),
            (Kind::String, Value::List(_) | Value::Map(_)) => None,
            (Kind::String, _) => Some(value.to_text().into()),
            (Kind::List, Value::Str(text)) => Some(split_list(text)),
            (Kind::Path, Value::Str(text)) => Some(path(text)),
            (Kind::PathSpec, _) => paths(':', |item| item),
            (Kind::PathList, _) => paths(',', str::trim),
            (Kind::List | Kind::Path | Kind::Dict, _) => None,
        }
    }
}

fn split_list(text: &Text) -> Value {
    text.split(',').map(|item| text.derive(unquote(item.trim()))).collect()
}

fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Bool(flag) => Some(f64::from(*flag)),
        Value::Int(number) => Some(*number as f64),
        Value::Float(number) => Some(*number),
        Value::Str(text) => text.trim().replace('_', "").parse().ok(),
        _ => None,
    }
}

fn whole_number(value: &Value) -> Option<i64> {
    let exact = value.as_int().or_else(|| value.as_str()?.trim().parse().ok());
    exact.or_else(|| number(value).filter(|number| number.fract() == 0.0).map(|number| number as i64))
}

/// The text without a pair of quotes around it.
pub fn unquote(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inside: &&str| !inside.ends_with('\\'));
    inside('"').or_else(|| inside('\'')).unwrap_or(text)
}
