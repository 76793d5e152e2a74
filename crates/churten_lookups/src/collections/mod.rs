//! Much-used lookups of collections, where the result can be the same as theirs without starting Python.

mod flattened;

pub const ALL: &[crate::Declaration] = &[flattened::LOOKUP];
