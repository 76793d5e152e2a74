//! Matching a call's arguments to a Rust function's parameters.

use churten_source::Diagnostic;
use churten_value::Type;

use super::{Args, Argument, Function, ParameterKind, Signature, Typed};
use crate::{Error, Result, Templar, Val};

/// Hands out the argument for each parameter in turn.
pub struct Binder<'a> {
    name: &'static str,
    signature: &'a Signature,
    args: Args<'a>,
    next: usize,
}

impl<'a> Binder<'a> {
    pub(super) fn new(function: &'a Function, args: Args<'a>) -> Result<Self> {
        let (name, signature, given) = (function.name, function.signature(), args.positional.len());
        if let Some(most) = signature.most_positional().filter(|most| given > *most) {
            let error =
                Error::new(format!("{name}() takes at most {most} positional arguments but {given} were given"));
            return Err(error.help(format!("it is declared as `{}`", function.declaration)));
        }
        for (keyword, _) in args.keywords {
            match signature.position_of(keyword) {
                Some(index) if index < given && signature.parameters[index].kind == ParameterKind::Either => {
                    return Err(Error::new(format!("{name}() got multiple values for argument '{keyword}'")));
                }
                None if !signature.takes_any_keyword() => {
                    let error = Diagnostic::error(format!("{name}() got an unexpected keyword argument '{keyword}'"));
                    return Err(error.suggest(keyword, signature.parameters.iter().map(|known| known.name)).into());
                }
                _ => {}
            }
        }
        Ok(Self { name, signature, args, next: 0 })
    }

    fn take<T: Argument>(&mut self) -> Result<T> {
        let (index, positional) = (self.next, self.args.positional);
        let parameter = &self.signature.parameters[index];
        self.next += 1;
        let leftovers = match parameter.kind {
            ParameterKind::Either if index < positional.len() => {
                return T::from_val(&positional[index]).map_err(|error| error.blame(index));
            }
            ParameterKind::Either | ParameterKind::KeywordOnly => None,
            ParameterKind::Rest => T::from_leftovers(positional.get(index..).unwrap_or_default(), Vec::new()),
            ParameterKind::Keywords => {
                let unclaimed =
                    self.args.keywords.iter().filter(|(name, _)| self.signature.position_of(name).is_none());
                T::from_leftovers(&[], unclaimed.cloned().collect())
            }
        };
        let keyword = self.args.keywords.iter().position(|(name, _)| name == parameter.name);
        match (leftovers, keyword, &parameter.default) {
            (Some(leftovers), ..) => Ok(leftovers),
            (_, Some(at), _) => {
                T::from_val(&self.args.keywords[at].1).map_err(|error| error.blame(positional.len() + at))
            }
            (_, _, Some(default)) => T::from_val(&default.into()),
            _ => Err(Error::new(format!("{}() is missing the required argument '{}'", self.name, parameter.name))),
        }
    }
}

/// What a function may return: anything that becomes a [`Val`], or a `Result` of that.
pub trait Returned {
    fn result_type() -> Type;
    fn into_result(self) -> Result<Val>;
}

impl<T: Typed + Into<Val>> Returned for T {
    fn result_type() -> Type {
        T::static_type()
    }

    fn into_result(self) -> Result<Val> {
        Ok(self.into())
    }
}

impl<T: Typed + Into<Val>, E: Into<Error>> Returned for Result<T, E> {
    fn result_type() -> Type {
        T::static_type()
    }

    fn into_result(self) -> Result<Val> {
        self.map(Into::into).map_err(Into::into)
    }
}

/// A Rust function whose parameters are all [`Argument`]s, perhaps after a `&Templar`. `Shape` only tells the
/// implementations apart.
pub trait Body<Shape>: Send + Sync + 'static {
    fn invoke(&self, templar: &Templar, binder: &mut Binder<'_>) -> Result<Val>;
    fn types() -> (Vec<(Type, bool)>, Type);
}

macro_rules! body {
    () => {};
    ($first:ident $($rest:ident)*) => {
        body!(@for $first $($rest)*);
        body!($($rest)*);
    };
    (@for $($parameter:ident)*) => {
        impl<F, R: Returned, $($parameter: Argument),*> Body<fn($($parameter),*) -> R> for F
        where
            F: Fn($($parameter),*) -> R + Send + Sync + 'static,
        {
            fn invoke(&self, _: &Templar, binder: &mut Binder<'_>) -> Result<Val> {
                self($(binder.take::<$parameter>()?),*).into_result()
            }

            fn types() -> (Vec<(Type, bool)>, Type) {
                (vec![$(($parameter::accepts(), $parameter::IS_OPTIONAL)),*], R::result_type())
            }
        }

        impl<F, R: Returned, $($parameter: Argument),*> Body<(Templar, fn($($parameter),*) -> R)> for F
        where
            F: Fn(&Templar, $($parameter),*) -> R + Send + Sync + 'static,
        {
            fn invoke(&self, templar: &Templar, binder: &mut Binder<'_>) -> Result<Val> {
                self(templar, $(binder.take::<$parameter>()?),*).into_result()
            }

            fn types() -> (Vec<(Type, bool)>, Type) {
                (vec![$(($parameter::accepts(), $parameter::IS_OPTIONAL)),*], R::result_type())
            }
        }
    };
}
body!(A B C D E G H I J K);
