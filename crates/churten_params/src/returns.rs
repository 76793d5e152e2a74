//! The declared shape of a result.

use churten_value::Type;

/// One key of a result. `changed`, `failed` and `msg` belong to every result and need no declaration.
#[derive(Clone, Copy, Debug)]
pub struct Returned {
    pub name: &'static str,
    pub form: Form,
    pub doc: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Any,
    Bool,
    Int,
    Float,
    Str,
    List(&'static Form),
    /// A map with any keys, whose values have one shape.
    Map(&'static Form),
    /// A map with known keys.
    Record(&'static [Returned]),
}

impl Form {
    pub fn to_type(self) -> Type {
        match self {
            Form::Any => Type::Any,
            Form::Bool => Type::Bool,
            Form::Int => Type::Int,
            Form::Float => Type::Float,
            Form::Str => Type::Str,
            Form::List(element) => Type::list(element.to_type()),
            Form::Map(value) => Type::map(value.to_type()),
            Form::Record(keys) => Type::record(keys.iter().map(|key| (key.name, key.form.to_type()))),
        }
    }
}

/// Declares the keys of a result, as a `&'static [Returned]`.
///
/// A key that is no identifier is written `one_minute as "1m": float`, and `(OTHER)` is a record declared elsewhere.
///
/// ```
/// const RETURNS: &[churten_params::Returned] = churten_params::returns! {
///     /// The exit status.
///     rc: int,
///     stdout_lines: [str],
///     status: (map str),
///     stat: { exists: bool, mtime: float },
///     json: any,
/// };
/// assert_eq!(RETURNS[0].doc, "The exit status.");
/// ```
#[macro_export]
macro_rules! returns {
    (@form any) => { $crate::Form::Any };
    (@form bool) => { $crate::Form::Bool };
    (@form int) => { $crate::Form::Int };
    (@form float) => { $crate::Form::Float };
    (@form str) => { $crate::Form::Str };
    (@form [$element:tt]) => { $crate::Form::List(&$crate::returns!(@form $element)) };
    (@form (map $value:tt)) => { $crate::Form::Map(&$crate::returns!(@form $value)) };
    (@form { $($fields:tt)* }) => { $crate::Form::Record($crate::returns!($($fields)*)) };
    (@form ($fields:path)) => { $crate::Form::Record($fields) };
    ($($(#[doc = $doc:literal])* $name:ident $(as $spelling:literal)? : $form:tt),* $(,)?) => {
        const {
            &[$($crate::Returned {
                name: [$($spelling,)? stringify!($name)][0],
                form: $crate::returns!(@form $form),
                doc: concat!($($doc),*).trim_ascii(),
            }),*]
        }
    };
}
