//! What Jinja calls tests: `value is name`.

mod comparisons;
mod files;
mod kinds;
mod results;
mod strings;

pub const FAMILIES: &[crate::Family] =
    &[comparisons::family, files::family, kinds::family, results::family, strings::family];
