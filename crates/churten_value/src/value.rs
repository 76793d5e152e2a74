//! The value itself, and ways to look at it.

use std::sync::Arc;

use churten_source::{Result, Span};
use num_bigint::BigInt;

use crate::{Date, DateTime, Encrypted, List, Map, Text};

/// `==` is Python's, so `1`, `1.0` and `true` are equal; `Display` is Python's `str` and `Debug` its `repr`.
#[derive(Clone, Default)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    /// Only for integers that do not fit [`Value::Int`]; `Value::from` chooses.
    BigInt(Arc<BigInt>),
    Float(f64),
    Str(Text),
    Date(Date),
    DateTime(DateTime),
    List(List),
    Map(Map),
    /// A string that is decrypted when it is read.
    Vault(Arc<Encrypted>),
}

impl Value {
    /// Python's name for the type.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::None => "NoneType",
            Self::Bool(_) => "bool",
            Self::Int(_) | Self::BigInt(_) => "int",
            Self::Float(_) => "float",
            Self::Str(_) | Self::Vault(_) => "str",
            Self::Date(_) => "date",
            Self::DateTime(_) => "datetime",
            Self::List(_) => "list",
            Self::Map(_) => "dict",
        }
    }

    /// The type in words, such as "an integer".
    pub fn kind(&self) -> &'static str {
        match self {
            Self::None => "null",
            Self::Bool(_) => "a boolean",
            Self::Int(_) | Self::BigInt(_) => "an integer",
            Self::Float(_) => "a float",
            Self::Str(_) | Self::Vault(_) => "a string",
            Self::Date(_) => "a date",
            Self::DateTime(_) => "a date and time",
            Self::List(_) => "a list",
            Self::Map(_) => "a dictionary",
        }
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    /// Python's truth: zero, empty and null are false.
    pub fn is_truthy(&self) -> bool {
        match self {
            Self::None => false,
            Self::Bool(flag) => *flag,
            Self::Int(number) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::Str(text) => !text.is_empty(),
            Self::List(list) => !list.is_empty(),
            Self::Map(map) => !map.is_empty(),
            Self::BigInt(_) | Self::Date(_) | Self::DateTime(_) | Self::Vault(_) => true,
        }
    }

    /// Whether templating leaves the value as it is: it holds no template and nothing encrypted.
    /// Lists and maps remember the answer.
    pub fn is_plain(&self) -> bool {
        match self {
            Self::Str(text) => !text.is_template(),
            Self::List(list) => list.is_plain(),
            Self::Map(map) => map.is_plain(),
            Self::Vault(_) => false,
            _ => true,
        }
    }

    /// Where the value is written. Other scalars than strings leave that to the list or map that holds them.
    pub fn span(&self) -> Option<Span> {
        match self {
            Self::Str(text) => text.span(),
            Self::List(list) => list.span(),
            Self::Map(map) => map.span(),
            Self::Vault(encrypted) => encrypted.span(),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_text().map(Text::as_str)
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&List> {
        if let Self::List(list) = self { Some(list) } else { None }
    }

    pub fn as_map(&self) -> Option<&Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// The member `key`, if this is a map that has it.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    /// The items of a list, nothing for null, and otherwise the value alone.
    pub fn as_items(&self) -> &[Value] {
        match self {
            Self::None => &[],
            Self::List(list) => list,
            single => std::slice::from_ref(single),
        }
    }

    /// The value with `change` applied to each string in it, map keys aside.
    pub fn map_text(&self, change: &impl Fn(&Text) -> Text) -> Value {
        match self {
            Self::Str(text) => Self::Str(change(text)),
            Self::List(list) => list.iter().map(|item| item.map_text(change)).collect(),
            Self::Map(map) => Self::Map(map.iter().map(|(key, value)| (key.clone(), value.map_text(change))).collect()),
            other => other.clone(),
        }
    }

    /// The value with each encrypted string in it decrypted.
    pub fn decrypted(&self) -> Result<Value> {
        Ok(match self {
            _ if self.is_plain() => self.clone(),
            Self::Vault(encrypted) => Self::Str(encrypted.decrypt()?),
            Self::List(list) => list.iter().map(Self::decrypted).collect::<Result<_>>()?,
            Self::Map(map) => {
                Self::Map(map.iter().map(|(key, value)| Ok((key.clone(), value.decrypted()?))).collect::<Result<_>>()?)
            }
            other => other.clone(),
        })
    }
}
