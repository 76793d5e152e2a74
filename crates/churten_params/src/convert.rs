//! Ansible's conversions of an argument to its declared kind.

use churten_value::{BigInt, Value, json};

use crate::size::{self, Unit};
use crate::text_to_map::text_to_map;
use crate::{ExpandPath, Kind};

/// The converted value, or why there is none. The elements of a list are left to the caller.
pub fn convert(kind: &Kind, value: &Value, expand_path: ExpandPath) -> Result<Value, String> {
    let impossible = |target: &str| format!("<class '{}'> cannot be converted to {target}", value.type_name());
    match (kind, value) {
        (Kind::Raw | Kind::Mode, _) | (Kind::List(_), Value::List(_)) | (Kind::Dict(_), Value::Map(_)) => {
            Ok(value.clone())
        }
        (Kind::Str | Kind::Path, Value::None) => Ok("".into()),
        (Kind::Str, _) => Ok(value.to_text().into()),
        (Kind::Path, _) => {
            let text = value.to_text();
            Ok(if text.contains(['~', '$']) { expand_path(&text).into() } else { text.into() })
        }
        (Kind::Bool, Value::Str(_) | Value::Bool(_) | Value::Int(_) | Value::Float(_)) => {
            let refusal = "it is not a valid boolean; write true, false, yes, no, on, off, 1 or 0";
            value.to_switch().map(Value::from).ok_or_else(|| refusal.to_owned())
        }
        (Kind::Bool, _) => Err(impossible("a bool")),
        (Kind::Int, Value::None) => Err("\"None\" cannot be converted to an int".to_owned()),
        (Kind::Int, _) => to_integer(value).ok_or_else(|| impossible("an int")),
        (Kind::Float, _) => to_float(value).map(Value::from).ok_or_else(|| impossible("a float")),
        (Kind::List(_), Value::Str(text)) => Ok(text.split(',').collect()),
        (Kind::List(_), _) if value.to_f64().is_some() => Ok(vec![value.to_string()].into()),
        (Kind::List(_), _) => Err(impossible("a list")),
        (Kind::Dict(_), Value::Str(text)) => text_to_map(text).map(Value::from).map_err(str::to_owned),
        (Kind::Dict(_), _) => Err(impossible("a dict")),
        (Kind::Json, Value::Str(text)) => Ok(text.trim().into()),
        (Kind::Json, Value::List(_) | Value::Map(_)) => Ok(json::to_string(value, &json::Style::default()).into()),
        (Kind::Json, _) => Err(impossible("a json string")),
        (Kind::Bytes, _) => to_size(value, Unit::Byte).ok_or_else(|| impossible("a Byte value")),
        (Kind::Bits, _) => to_size(value, Unit::Bit).ok_or_else(|| impossible("a Bit value")),
        (Kind::Unknown(name), _) => Err(format!("`{name}` is not the name of a type")),
    }
}

/// A number with no fraction, however it is written: `3`, `3.0`, `"1_000"` or `"1e3"`.
fn to_integer(value: &Value) -> Option<Value> {
    if matches!(value, Value::Bool(_) | Value::Int(_) | Value::BigInt(_)) {
        return Some(value.clone());
    }
    let exact = value.as_str().and_then(|text| text.trim().replace('_', "").parse::<BigInt>().ok());
    let whole = || format!("{:.0}", to_float(value).filter(|number| number.fract() == 0.0)?).parse().ok();
    exact.or_else(whole).map(Value::from)
}

fn to_size(value: &Value, unit: Unit) -> Option<Value> {
    to_integer(&size::parse(&value.to_string(), None, unit).ok()?.into())
}

fn to_float(value: &Value) -> Option<f64> {
    value.as_str().map_or_else(|| value.to_f64(), |text| text.trim().replace('_', "").parse().ok())
}
