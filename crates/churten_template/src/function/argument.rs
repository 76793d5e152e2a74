//! Converting arguments and results, once for all functions.

use std::ops::Deref;

use churten_value::{BigInt, Date, DateTime, List, Map, Text, Type, Value};
use jiff::SignedDuration;
use jiff::civil::Time;

use crate::{DictRef, Error, ListRef, Result, Val};

/// A Rust type as `check` knows it.
pub trait Typed {
    fn static_type() -> Type {
        Type::Any
    }
}

/// A type that a function's parameter can have.
pub trait Argument: Sized {
    /// Whether the argument may be left out though the declaration has no default.
    const IS_OPTIONAL: bool = false;

    /// The types that convert.
    fn accepts() -> Type {
        Type::Any
    }

    fn from_val(val: &Val) -> Result<Self>;

    /// For `*rest` and `**keywords` only.
    #[doc(hidden)]
    fn from_leftovers(_positional: &[Val], _keywords: Vec<(Text, Val)>) -> Option<Self> {
        None
    }
}

/// Any value, as Python's `str` shows it.
pub struct Stringified(pub Text);

/// Anything that has items, which are not yet gone through.
pub struct Items(pub Val);

/// The positional arguments that no parameter takes.
pub struct Rest(pub Vec<Val>);

/// The keyword arguments that no parameter takes.
pub struct Keywords(pub Vec<(Text, Val)>);

impl Keywords {
    /// Removes the argument `name` and converts it.
    pub fn take<T: Argument>(&mut self, name: &str) -> Result<Option<T>> {
        let Some(index) = self.0.iter().position(|(key, _)| key == name) else { return Ok(None) };
        T::from_val(&self.0.remove(index).1).map(Some).map_err(|error| error.context(format_args!("`{name}`")))
    }

    /// Fails if any argument is left.
    pub fn finish(self) -> Result<()> {
        self.0
            .first()
            .map_or(Ok(()), |(name, _)| Err(Error::new(format!("got an unexpected keyword argument '{name}'"))))
    }
}

macro_rules! wrapper {
    ($($name:ty => $target:ty),*) => {$(
        impl Deref for $name {
            type Target = $target;

            fn deref(&self) -> &$target {
                &self.0
            }
        }
    )*};
}
wrapper!(Stringified => str, Rest => [Val], Keywords => [(Text, Val)]);

macro_rules! typed {
    ($($type:expr => $($name:ty),*;)*) => {$($(
        impl Typed for $name {
            fn static_type() -> Type {
                $type
            }
        }
    )*)*};
}
typed! {
    Type::Any => Val, Value, Time, SignedDuration;
    Type::None => ();
    Type::Bool => bool;
    Type::Int => i64, usize, BigInt;
    Type::Float => f64;
    Type::Str => Text, String, &'static str;
    Type::Date => Date, DateTime;
    Type::list(Type::Any) => ListRef, List;
    Type::map(Type::Any) => DictRef, Map;
}

impl<T: Typed> Typed for Vec<T> {
    fn static_type() -> Type {
        Type::list(T::static_type())
    }
}

impl<T: Typed> Typed for Option<T> {
    fn static_type() -> Type {
        T::static_type().or(Type::None)
    }
}

/// Types that take one variant of [`Val`] and nothing else.
macro_rules! exact_argument {
    ($($name:ty: $variant:ident, $wanted:literal;)*) => {$(
        impl Argument for $name {
            fn accepts() -> Type {
                Self::static_type()
            }

            fn from_val(val: &Val) -> Result<Self> {
                if let Val::$variant(inner) = val { Ok(inner.to_owned()) } else { Err(Error::expected($wanted, val)) }
            }
        }
    )*};
}
exact_argument! {
    Text: Str, "a string";
    ListRef: List, "a list";
    DictRef: Dict, "a dictionary";
    Date: Date, "a date";
    DateTime: DateTime, "a date and time";
    Time: Time, "a time of day";
    SignedDuration: TimeDelta, "a length of time";
}

impl Argument for Val {
    fn from_val(val: &Val) -> Result<Self> {
        Ok(val.clone())
    }
}

/// Rendered all the way down; see [`Val::to_value`].
impl Argument for Value {
    fn from_val(val: &Val) -> Result<Self> {
        val.to_value()
    }
}

impl Argument for Stringified {
    fn from_val(val: &Val) -> Result<Self> {
        val.to_text().map(Self)
    }
}

/// The truth of any value.
impl Argument for bool {
    fn from_val(val: &Val) -> Result<Self> {
        val.is_truthy()
    }
}

impl Argument for i64 {
    fn accepts() -> Type {
        Type::Int.or(Type::Bool)
    }

    fn from_val(val: &Val) -> Result<Self> {
        val.as_int().ok_or_else(|| match val {
            Val::BigInt(_) => Error::new("the integer is too large"),
            _ => Error::expected("an integer", val),
        })
    }
}

impl Argument for BigInt {
    fn accepts() -> Type {
        i64::accepts()
    }

    fn from_val(val: &Val) -> Result<Self> {
        val.to_bigint().ok_or_else(|| Error::expected("an integer", val))
    }
}

impl Argument for f64 {
    fn accepts() -> Type {
        Type::number().or(Type::Bool)
    }

    fn from_val(val: &Val) -> Result<Self> {
        val.to_finite_f64()
    }
}

/// The items of anything iterable, none of them undefined.
impl<T: Argument> Argument for Vec<T> {
    fn accepts() -> Type {
        Type::list(T::accepts()).or(Type::Str).or(Type::map(Type::Any))
    }

    fn from_val(val: &Val) -> Result<Self> {
        val.iter()?.map(|item| T::from_val(item.check()?)).collect()
    }
}

impl Argument for Items {
    fn accepts() -> Type {
        Vec::<Val>::accepts()
    }

    fn from_val(val: &Val) -> Result<Self> {
        val.iter().map(|_| Self(val.clone()))
    }
}

/// `None` when the argument is left out or is none.
impl<T: Argument> Argument for Option<T> {
    const IS_OPTIONAL: bool = true;

    fn accepts() -> Type {
        T::accepts().or(Type::None)
    }

    fn from_val(val: &Val) -> Result<Self> {
        if val.is_none() { Ok(None) } else { T::from_val(val).map(Some) }
    }
}

impl Argument for Rest {
    const IS_OPTIONAL: bool = true;

    fn from_val(val: &Val) -> Result<Self> {
        val.to_vec().map(Self)
    }

    fn from_leftovers(positional: &[Val], _: Vec<(Text, Val)>) -> Option<Self> {
        Some(Self(positional.to_vec()))
    }
}

impl Argument for Keywords {
    const IS_OPTIONAL: bool = true;

    fn from_val(val: &Val) -> Result<Self> {
        let entry = |(key, value): (Val, Val)| Ok((Text::from_val(&key)?, value));
        DictRef::from_val(val)?.iter().map(entry).collect::<Result<_>>().map(Self)
    }

    fn from_leftovers(_: &[Val], keywords: Vec<(Text, Val)>) -> Option<Self> {
        Some(Self(keywords))
    }
}
