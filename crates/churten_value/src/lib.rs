//! The stored [`Value`]: immutable, cheap to clone, and of one type from where it is made to where it is used.
//!
//! Equality, ordering, truth and text are Python's, since that is what playbooks are written against.

pub mod bytes;
mod compare;
mod convert;
mod date;
mod encrypted;
pub mod json;
mod list;
mod map;
pub mod repr;
mod summary;
mod text;
mod types;
mod value;

pub use date::{Date, DateTime};
pub use encrypted::{Encrypted, set_decrypter};
pub use list::{Case, List};
pub use map::Map;
pub use num_bigint::BigInt;
pub use summary::Summary;
pub use text::{Cast, Text};
pub use types::{Shape, Type};
pub use value::Value;
