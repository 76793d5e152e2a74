//! From a validated argument to a Rust field.

use std::path::PathBuf;

use churten_value::{Map, Text, Value};

use crate::{Kind, Param, Problem, ProblemKind, Spec};

/// A struct whose fields are parameters. Derive it.
pub trait Params: Sized {
    /// The declaration, without its docs.
    fn spec() -> &'static Spec;

    /// Puts the doc comments into `spec`. The agent never calls it, so the linker leaves the text out.
    fn document(spec: &mut Spec);

    /// Builds the struct from the values that [`Spec::validate`] accepted.
    fn from_validated(values: &Map) -> Result<Self, String>;

    /// The declaration, with its docs.
    fn documented() -> Spec {
        let mut spec = Self::spec().clone();
        Self::document(&mut spec);
        spec
    }

    /// Validates `arguments` on the controller: paths stay as written, and warnings and secrets go to the run.
    fn parse(arguments: &Map) -> Result<Self, Problem> {
        let validated = Self::spec().validate(arguments);
        validated.publish();
        validated.into_params()
    }
}

/// A type that a field of a [`Params`] struct can have.
///
/// These are `String`, `Text` (a string with its origin and trust), `bool`, the integers, `f64`, `PathBuf`,
/// `Value` (raw), `Map`, [`RawMode`](crate::RawMode), a `Choice` enum, a `Params` struct (sub-options), and
/// `Option` or `Vec` of any of them.
pub trait ParamType: Sized {
    /// An optional parameter of this type.
    fn declare(name: &str) -> Param;

    /// Reads a value that was converted to the declared kind.
    fn read(value: &Value) -> Result<Self, String>;

    /// The parameter for a field of exactly this type.
    fn declare_field(name: &str) -> Param {
        Self::declare(name).required()
    }

    /// Puts the docs of any sub-options into `kind`.
    fn document(_kind: &mut Kind) {}
}

#[doc(hidden)]
pub fn read_field<T: ParamType>(values: &Map, name: &str) -> Result<T, String> {
    T::read(values.get(name).unwrap_or(&Value::None)).map_err(|cause| format!("argument '{name}' is invalid: {cause}"))
}

#[doc(hidden)]
pub fn read_field_unless_empty<T: ParamType>(values: &Map, name: &str) -> Result<Option<T>, String> {
    if values.get_str(name) == Some("") { Ok(None) } else { read_field(values, name) }
}

#[doc(hidden)]
pub fn list_value(items: Vec<Value>) -> Value {
    Value::from(items)
}

impl crate::Validated {
    /// The typed parameters, or the first problem.
    pub fn into_params<P: Params>(self) -> Result<P, Problem> {
        match self.problems.into_iter().next() {
            Some(problem) => Err(problem),
            None => P::from_validated(&self.values).map_err(|message| Problem::new(ProblemKind::WrongType, message)),
        }
    }
}

macro_rules! param_types {
    ($($type:ty: $kind:expr, |$value:ident| $read:expr;)*) => {$(
        impl ParamType for $type {
            fn declare(name: &str) -> Param {
                Param::new(name, $kind)
            }

            fn read($value: &Value) -> Result<Self, String> {
                $read.ok_or_else(|| "it is out of range".to_owned())
            }
        }
    )*};
}

param_types! {
    String: Kind::Str, |value| value.as_text().map(|text| text.to_string());
    Text: Kind::Str, |value| value.as_text().cloned();
    PathBuf: Kind::Path, |value| value.as_text().map(Text::to_path);
    i64: Kind::Int, |value| integer(value);
    i32: Kind::Int, |value| integer(value);
    u16: Kind::Int, |value| integer(value);
    u32: Kind::Int, |value| integer(value);
    u64: Kind::Int, |value| integer(value);
    usize: Kind::Int, |value| integer(value);
    f64: Kind::Float, |value| value.to_f64();
    Map: Kind::Dict(None), |value| value.as_map().cloned();
    Value: Kind::Raw, |value| Some(value.clone());
}

/// Python's booleans are integers, so `true` passes for 1.
fn integer<T: TryFrom<i64>>(value: &Value) -> Option<T> {
    value.as_int().or(value.as_bool().map(i64::from))?.try_into().ok()
}

impl ParamType for bool {
    fn declare(name: &str) -> Param {
        Param::new(name, Kind::Bool)
    }

    fn read(value: &Value) -> Result<Self, String> {
        value.to_switch().ok_or_else(|| "it is not a boolean".to_owned())
    }

    fn declare_field(name: &str) -> Param {
        Self::declare(name).with_default(false.into())
    }
}

impl<T: ParamType> ParamType for Option<T> {
    fn declare(name: &str) -> Param {
        T::declare(name)
    }

    fn read(value: &Value) -> Result<Self, String> {
        if value.is_none() { Ok(None) } else { T::read(value).map(Some) }
    }

    fn declare_field(name: &str) -> Param {
        T::declare(name)
    }

    fn document(kind: &mut Kind) {
        T::document(kind);
    }
}

impl<T: ParamType> ParamType for Vec<T> {
    fn declare(name: &str) -> Param {
        let element = T::declare(name);
        Param { kind: Kind::List(Box::new(element.kind)), ..element }
    }

    fn read(value: &Value) -> Result<Self, String> {
        value.as_list().ok_or("it is not a list")?.iter().map(T::read).collect()
    }

    fn document(kind: &mut Kind) {
        if let Kind::List(element) = kind {
            T::document(element);
        }
    }
}

impl<P: Params> ParamType for P {
    fn declare(name: &str) -> Param {
        Param::new(name, Kind::Dict(Some(Box::new(P::spec().clone()))))
    }

    fn read(value: &Value) -> Result<Self, String> {
        P::from_validated(value.as_map().ok_or("it is not a dictionary")?)
    }

    fn document(kind: &mut Kind) {
        if let Kind::Dict(Some(options)) = kind {
            P::document(options);
        }
    }
}
