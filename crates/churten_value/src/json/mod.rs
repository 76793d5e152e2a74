//! JSON as Python reads and writes it.
//!
//! General JSON libraries round large integers to floats, refuse `NaN` and stray bytes, and keep no spans, so each
//! would change a value on its way through.

mod read;
mod write;

pub use read::{parse, parse_prefix, parse_source};
pub use write::{Style, to_string, to_string_until, write_string};
