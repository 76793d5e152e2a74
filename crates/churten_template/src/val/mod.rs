//! Values inside a render.

mod access;
mod arithmetic;
mod compare;
mod convert;
mod dict;
mod equality;
mod lazy;
mod list;
mod plain;
mod sequence;
mod store;
mod text;
pub(crate) mod time;

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use churten_source::Span;
use churten_value::{BigInt, Date, DateTime, Text};
use jiff::SignedDuration;
use jiff::civil::Time;
use num_traits::ToPrimitive;

pub(crate) use access::slice_indices;
pub use compare::sort_by_keys;
pub use dict::DictRef;
pub use list::ListRef;
pub use sequence::{Iter, Range, Tuple};
pub(crate) use store::Storing;

use crate::{Args, Error, Result, Templar};

/// A value as a template sees it. Cloning is cheap, and a clone of a list or dict is the same list or dict.
///
/// Equality, truth and text can all fail, since they render lazy members and trip over undefined ones.
#[derive(Clone, Default)]
pub enum Val {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    /// Only for integers that do not fit [`Val::Int`]; `Val::from` chooses.
    BigInt(Arc<BigInt>),
    Float(f64),
    Str(Text),
    Bytes(Rc<[u8]>),
    List(ListRef),
    Tuple(Rc<Tuple>),
    /// Also `hostvars` and other views.
    Dict(DictRef),
    Range(Range),
    Date(Date),
    DateTime(DateTime),
    Time(Time),
    TimeDelta(SignedDuration),
    Omit,
    /// What `a if false` gives: not defined, yet printed as nothing, false and empty.
    Blank,
    /// Something undefined, or a failure that is held back until the value is used.
    Fault(Error),
    /// A macro, function, method, namespace or the like.
    Object(Rc<dyn Object>),
}

/// A value with behaviour of its own, which cannot leave the render.
pub trait Object: Any {
    fn type_name(&self) -> &'static str;

    fn attribute(self: Rc<Self>, _name: &str) -> Option<Val> {
        None
    }

    fn is_callable(&self) -> bool {
        false
    }

    fn call(&self, _templar: &Templar, _args: Args<'_>) -> Result<Val> {
        Err(Error::new(format!("'{}' object is not callable", self.type_name())))
    }

    /// Whether it equals a value that is not itself.
    fn equals(&self, _other: &Val) -> Result<bool> {
        Ok(false)
    }

    fn repr(&self) -> Result<String> {
        Ok(format!("<{}>", self.type_name()))
    }
}

impl Val {
    pub fn list(items: Vec<Val>) -> Self {
        Self::List(items.into())
    }

    pub fn tuple(items: Vec<Val>) -> Self {
        Self::Tuple(Rc::new(Tuple::new(items)))
    }

    /// Fails on a key that cannot be hashed.
    pub fn dict(entries: impl IntoIterator<Item = (Val, Val)>) -> Result<Self> {
        let dict = DictRef::default();
        entries.into_iter().try_for_each(|(key, value)| dict.insert(&key, value))?;
        Ok(dict.into())
    }

    pub fn object(object: impl Object) -> Self {
        Self::Object(Rc::new(object))
    }

    /// Python's name for the type.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::None => "NoneType",
            Self::Bool(_) => "bool",
            Self::Int(_) | Self::BigInt(_) => "int",
            Self::Float(_) => "float",
            Self::Str(_) => "str",
            Self::Bytes(_) => "bytes",
            Self::List(_) => "list",
            Self::Tuple(_) => "tuple",
            Self::Dict(dict) => dict.type_name(),
            Self::Range(_) => "range",
            Self::Date(_) => "date",
            Self::DateTime(_) => "datetime",
            Self::Time(_) => "time",
            Self::TimeDelta(_) => "timedelta",
            Self::Omit => "_OmitType",
            Self::Blank => "Undefined",
            Self::Fault(error) if error.is_undefined() => "UndefinedMarker",
            Self::Fault(error) if error.encrypted().is_some() => "VaultExceptionMarker",
            Self::Fault(_) => "CapturedExceptionMarker",
            Self::Object(object) => object.type_name(),
        }
    }

    /// The type in words, such as "an integer".
    pub fn kind(&self) -> &'static str {
        match self {
            Self::None => "null",
            Self::Bool(_) => "a boolean",
            Self::Int(_) | Self::BigInt(_) => "an integer",
            Self::Float(_) => "a float",
            Self::Str(_) => "a string",
            Self::Bytes(_) => "a byte string",
            Self::List(_) => "a list",
            Self::Tuple(_) => "a tuple",
            Self::Dict(_) => "a dictionary",
            Self::Range(_) => "a range",
            Self::Date(_) => "a date",
            Self::DateTime(_) => "a date and time",
            Self::Time(_) => "a time of day",
            Self::TimeDelta(_) => "a length of time",
            Self::Omit => "omit",
            Self::Blank => "an `if` without `else`",
            Self::Fault(_) => "an undefined value",
            Self::Object(object) if object.type_name() == "method" => "a method",
            Self::Object(object) if object.is_callable() => "a function",
            Self::Object(_) => "an object",
        }
    }

    /// The value, or the failure that it holds.
    #[inline]
    pub fn defined(self) -> Result<Self> {
        if let Self::Fault(error) = self { Err(error) } else { Ok(self) }
    }

    /// Like [`Val::defined`], by reference.
    #[inline]
    pub fn check(&self) -> Result<&Self> {
        if let Self::Fault(error) = self { Err(error.clone()) } else { Ok(self) }
    }

    /// Whether `default` replaces the value. Other failures, and [`Val::Blank`], pass through it.
    pub fn is_undefined(&self) -> bool {
        matches!(self, Self::Fault(error) if error.is_undefined())
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    /// Whether this is an integer, a float or a boolean, which Python counts as an integer.
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Bool(_) | Self::Int(_) | Self::BigInt(_) | Self::Float(_))
    }

    /// Python's truth.
    pub fn is_truthy(&self) -> Result<bool> {
        Ok(match self {
            Self::None | Self::Blank => false,
            Self::Bool(flag) => *flag,
            Self::Int(number) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::Str(text) => !text.is_empty(),
            Self::TimeDelta(duration) => !duration.is_zero(),
            Self::Bytes(_) | Self::List(_) | Self::Tuple(_) | Self::Dict(_) | Self::Range(_) => self.length()? != 0,
            Self::Fault(error) => return Err(error.clone()),
            _ => true,
        })
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_text().map(Text::as_str)
    }

    /// An integer of machine size, or a boolean as 0 or 1.
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(*number),
            Self::Bool(flag) => Some((*flag).into()),
            _ => None,
        }
    }

    /// An integer of any size, or a boolean as 0 or 1.
    pub fn to_bigint(&self) -> Option<BigInt> {
        if let Self::BigInt(number) = self { Some((**number).clone()) } else { self.as_int().map(BigInt::from) }
    }

    /// Any number as the nearest float.
    pub fn to_f64(&self) -> Option<f64> {
        match self {
            Self::Float(number) => Some(*number),
            Self::BigInt(number) => number.to_f64(),
            other => other.as_int().map(|number| number as f64),
        }
    }

    pub fn as_list(&self) -> Option<&ListRef> {
        if let Self::List(list) = self { Some(list) } else { None }
    }

    pub fn as_dict(&self) -> Option<&DictRef> {
        if let Self::Dict(dict) = self { Some(dict) } else { None }
    }

    pub fn downcast<T: Object>(&self) -> Option<&T> {
        let Self::Object(object) = self else { return None };
        (&**object as &dyn Any).downcast_ref()
    }

    /// Python's `id`, for a list or dict.
    pub fn identity(&self) -> Option<usize> {
        self.container_address().filter(|_| !matches!(self, Self::Tuple(_)))
    }

    /// Where the value is written, for strings and for lists and dicts that are as they were loaded.
    pub fn span(&self) -> Option<Span> {
        match self {
            Self::Str(text) => text.span(),
            Self::List(list) => list.stored()?.span(),
            Self::Dict(dict) => dict.stored()?.span(),
            _ => None,
        }
    }
}
