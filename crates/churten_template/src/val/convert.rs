//! Making values from Rust's types.

use std::borrow::Cow;
use std::sync::Arc;

use churten_value::{BigInt, Date, DateTime, List, Map, Text, Value};
use jiff::SignedDuration;
use jiff::civil::Time;
use num_traits::ToPrimitive;

use super::{DictRef, ListRef, Range, Val};
use crate::Error;

macro_rules! val_from {
    ($variant:ident: $($source:ty),*) => {$(
        impl From<$source> for Val {
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}
val_from!(Bool: bool);
val_from!(Int: i8, i16, i32, i64, u32);
val_from!(Float: f64);
val_from!(Str: Text, &Text, &str, String, Cow<'_, str>);
val_from!(List: ListRef);
val_from!(Dict: DictRef);
val_from!(Range: Range);
val_from!(Date: Date);
val_from!(DateTime: DateTime);
val_from!(Time: Time);
val_from!(TimeDelta: SignedDuration);
val_from!(Fault: Error);

macro_rules! val_from_through {
    ($between:ty: $($source:ty),*) => {$(
        impl From<$source> for Val {
            fn from(source: $source) -> Self {
                <$between>::from(source).into()
            }
        }
    )*};
}
val_from_through!(Value: u64, usize, i128, List, Map);

impl From<()> for Val {
    fn from((): ()) -> Self {
        Self::None
    }
}

impl From<char> for Val {
    fn from(character: char) -> Self {
        Self::from(&*character.encode_utf8(&mut [0; 4]))
    }
}

impl From<BigInt> for Val {
    fn from(number: BigInt) -> Self {
        number.to_i64().map_or_else(|| Self::BigInt(Arc::new(number)), Self::Int)
    }
}

/// Nothing is copied and no template in the value is rendered; [`Templar::lazy`](crate::Templar::lazy) renders them.
impl From<&Value> for Val {
    fn from(value: &Value) -> Self {
        Self::load(value, None)
    }
}

impl From<Value> for Val {
    fn from(value: Value) -> Self {
        Self::load(&value, None)
    }
}

impl<T: Into<Val>> From<Option<T>> for Val {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::None, Into::into)
    }
}

impl<T: Into<Val>> From<Vec<T>> for Val {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

/// Collects into a list.
impl<T: Into<Val>> FromIterator<T> for Val {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
