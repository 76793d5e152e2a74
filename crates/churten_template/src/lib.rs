//! Jinja as Ansible runs it: the parser, the evaluator, and Python's operators and methods.
//!
//! A [`Templar`] renders stored values against a [`Scope`]. Inside a render, values are [`Val`]s, which have identity,
//! lazy children and a few more types. Filters, tests, lookups and files come from [`Plugins`]; a native filter is a
//! plain function wrapped in a [`Function`]. This crate knows nothing of hosts and opens no file.

mod effects;
mod error;
mod eval;
pub mod format;
mod function;
pub mod limits;
mod methods;
pub mod syntax;
mod templar;
mod val;

pub use effects::{Effect, Effects, Recorder, count_of_unknown_effects};
pub use error::{Error, Result};
pub use eval::globals::unforeseen;
pub use eval::{GLOBALS, global_function};
pub use function::{
    Applies, Args, Argument, Function, Items, Keywords, Parameter, ParameterKind, Rest, Signature, Stringified, Typed,
};
pub use methods::methods_of;
pub use syntax::{Comparison, Operator, Syntax};
pub use templar::{
    Binding, Callable, DynamicFunction, Lookup, LookupCall, Plugins, PossibleEffects, Scope, Settings, Templar,
};
pub use val::{DictRef, Iter, ListRef, Object, Range, Tuple, Val, sort_by_keys};
