//! Making values from Rust's types, and reading switches and counts out of values.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use crate::{Date, DateTime, Encrypted, List, Map, Text, Value};

impl Value {
    /// Reads a switch in any of Ansible's spellings (`yes`, `on`, `1`, …); `None` if it is none of them.
    pub fn to_switch(&self) -> Option<bool> {
        match self {
            Self::Str(text) => match text.trim().to_ascii_lowercase().as_str() {
                "y" | "yes" | "on" | "1" | "true" | "t" => Some(true),
                "n" | "no" | "off" | "0" | "false" | "f" => Some(false),
                _ => None,
            },
            other => other.to_f64().filter(|number| *number == 0.0 || *number == 1.0).map(|number| number == 1.0),
        }
    }

    /// The value as Python's `str` shows it. A string stays itself, with its origin and trust.
    pub fn to_text(&self) -> Text {
        self.as_text().cloned().unwrap_or_else(|| self.to_string().into())
    }
}

macro_rules! value_from {
    ($variant:ident: $($source:ty),*) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}
value_from!(Bool: bool);
value_from!(Int: i8, i16, i32, i64, u8, u16, u32);
value_from!(Float: f64);
value_from!(Str: Text, &Text, &str, String, &String, Cow<'_, str>, Arc<str>, &Path);
value_from!(Date: Date);
value_from!(DateTime: DateTime);
value_from!(List: List);
value_from!(Map: Map);
value_from!(Vault: Encrypted);

macro_rules! value_from_wide_integer {
    ($($source:ty),*) => {$(
        impl From<$source> for Value {
            fn from(number: $source) -> Self {
                i64::try_from(number).map_or_else(|_| BigInt::from(number).into(), Self::Int)
            }
        }
    )*};
}
value_from_wide_integer!(u64, usize, i128, u128);

impl From<BigInt> for Value {
    fn from(number: BigInt) -> Self {
        number.to_i64().map_or_else(|| Self::BigInt(Arc::new(number)), Self::Int)
    }
}

impl From<PathBuf> for Value {
    fn from(path: PathBuf) -> Self {
        path.as_path().into()
    }
}

impl From<&PathBuf> for Value {
    fn from(path: &PathBuf) -> Self {
        path.as_path().into()
    }
}

impl From<&Value> for Value {
    fn from(value: &Value) -> Self {
        value.clone()
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::None, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

/// Collects into a list.
impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}
