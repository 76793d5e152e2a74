//! Trying the harmless filters and tests on known values.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;

use churten_filters::{FILTERS, TESTS};
use churten_source::{Diagnostic, Result};
use churten_template::{Args, Callable, Function, Lookup, Plugins, Settings, Templar, Val};
use churten_value::{Map, Text, Value};

/// These are slow, touch secrets, or depend on the machine.
#[rustfmt::skip]
const NEVER_RUN: [&str; 11] = [
    "combinations", "expanduser", "mask_secrets", "password_hash", "permutations", "product", "register_secret",
    "strftime", "undef", "unvault", "vault",
];

pub(crate) struct Trials {
    templar: Templar,
    harmless: Rc<Harmless>,
}

pub(crate) enum Trial {
    Gave(Value),
    Failed(String),
    NotRun,
}

/// Gives `map` and `select` only the functions that may run.
#[derive(Default)]
struct Harmless {
    has_declined: Cell<bool>,
}

impl Default for Trials {
    fn default() -> Self {
        let harmless = Rc::new(Harmless::default());
        let templar = Templar::new(Rc::new(Map::new()), harmless.clone(), Settings::default());
        Self { templar, harmless }
    }
}

fn is_harmless(function: &Function) -> bool {
    function.effect().is_none() && !NEVER_RUN.contains(&function.name())
}

impl Trials {
    pub fn run(&self, function: &Function, positional: Vec<Value>, keywords: Vec<(Text, Value)>) -> Trial {
        if !is_harmless(function) {
            return Trial::NotRun;
        }
        let positional: Vec<Val> = positional.into_iter().map(Val::from).collect();
        let keywords: Vec<(Text, Val)> = keywords.into_iter().map(|(name, value)| (name, value.into())).collect();
        let result = function.call(&self.templar, Args { positional: &positional, keywords: &keywords });
        match (result.map(|val| val.to_value()), self.harmless.has_declined.take()) {
            (Ok(Ok(value)), false) if value.is_plain() => Trial::Gave(value),
            (Err(error), false) if !error.is_undefined() => Trial::Failed(error.message()),
            _ => Trial::NotRun,
        }
    }
}

impl Harmless {
    fn offer(&self, function: Option<&'static Function>) -> Result<Option<Callable>, Diagnostic> {
        let function = function.filter(|function| is_harmless(function));
        self.has_declined.set(self.has_declined.get() || function.is_none());
        Ok(function.map(Callable::Native))
    }
}

impl Plugins for Harmless {
    fn filter(&self, name: &str) -> Result<Option<Callable>, Diagnostic> {
        self.offer(FILTERS.get(name))
    }

    fn test(&self, name: &str) -> Result<Option<Callable>, Diagnostic> {
        self.offer(TESTS.get(name))
    }

    fn lookup(&self, _: &str) -> Result<Option<Rc<dyn Lookup>>, Diagnostic> {
        Ok(None)
    }

    fn load_template(&self, _: &str, _: &[PathBuf]) -> Result<Option<Text>, Diagnostic> {
        Ok(None)
    }
}
