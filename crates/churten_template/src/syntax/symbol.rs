use std::collections::HashSet;
use std::fmt;
use std::ops::Deref;
use std::sync::{LazyLock, Mutex, PoisonError};

/// A name written in a template. Equal names share one allocation, so they compare by address.
#[derive(Clone, Copy, Eq)]
pub struct Symbol(&'static str);

static INTERNED: LazyLock<Mutex<HashSet<&'static str>>> = LazyLock::new(Mutex::default);

impl Symbol {
    pub fn new(name: &str) -> Self {
        let mut interned = INTERNED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = interned.get(name) {
            return Self(known);
        }
        let name: &'static str = Box::leak(name.into());
        interned.insert(name);
        Self(name)
    }

    pub fn as_str(self) -> &'static str {
        self.0
    }
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Deref for Symbol {
    type Target = str;

    fn deref(&self) -> &str {
        self.0
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The names that Jinja binds by itself.
pub(crate) struct Implicit {
    pub r#loop: Symbol,
    pub caller: Symbol,
    pub varargs: Symbol,
    pub kwargs: Symbol,
    pub parent_block: Symbol,
}

pub(crate) static IMPLICIT: LazyLock<Implicit> = LazyLock::new(|| Implicit {
    r#loop: Symbol::new("loop"),
    caller: Symbol::new("caller"),
    varargs: Symbol::new("varargs"),
    kwargs: Symbol::new("kwargs"),
    parent_block: Symbol::new("super"),
});
