//! Every filter and test of Jinja and `ansible.builtin`, a family to a file.
//!
//! Each is a plain function whose declaration also gives `check` its signature. To add one, write it in its family's
//! file and list it at the top of that file. Results are held against ansible-core's in `tests/cases`.

mod attribute;
pub mod crypt;
pub mod entropy;
mod filters;
mod predicates;
mod types;
mod version;

use std::fmt::Display;
use std::sync::LazyLock;

use churten_template::{Argument, Error, Function, Result, Templar, Val};
use churten_value::Text;
use foldhash::HashMap;

pub static FILTERS: LazyLock<Registry> = LazyLock::new(|| Registry::new(filters::FAMILIES));
pub static TESTS: LazyLock<Registry> = LazyLock::new(|| Registry::new(predicates::FAMILIES));

type Family = fn() -> Vec<Function>;

/// Functions by name.
pub struct Registry {
    functions: Vec<Function>,
    positions: HashMap<&'static str, usize>,
}

impl Registry {
    fn new(families: &[Family]) -> Self {
        let functions: Vec<Function> = families.iter().flat_map(|family| family()).collect();
        let mut positions = HashMap::default();
        for (position, function) in functions.iter().enumerate() {
            positions.extend(function.aliases().iter().chain([&function.name()]).map(|name| (*name, position)));
        }
        Self { functions, positions }
    }

    /// By its short name, or with `ansible.builtin.` or `ansible.legacy.` before that.
    pub fn get(&self, name: &str) -> Option<&Function> {
        let short = name.strip_prefix("ansible.builtin.").or_else(|| name.strip_prefix("ansible.legacy."));
        self.positions.get(short.unwrap_or(name)).map(|position| &self.functions[*position])
    }

    pub fn all(&self) -> &[Function] {
        &self.functions
    }

    /// The short names and their aliases, sorted.
    pub fn names(&self) -> Vec<&'static str> {
        let mut names: Vec<_> = self.positions.keys().copied().collect();
        names.sort_unstable();
        names
    }
}

/// A library's error as a filter's.
fn failure(cause: impl Display) -> Error {
    Error::new(cause.to_string())
}

/// Calls one of Python's string methods, which several filters and tests are only another spelling of.
fn string_method<T: Argument>(templar: &Templar, text: Text, name: &str, arguments: &[Val]) -> Result<T> {
    T::from_val(&Val::Str(text).call_method(templar, name, arguments)?)
}
