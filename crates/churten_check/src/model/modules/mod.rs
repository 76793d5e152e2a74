//! What each module takes and returns.

pub(crate) mod builtin;
pub(crate) mod catalog;
mod familiar;
pub(crate) mod interface;
mod literal;
mod python_source;
