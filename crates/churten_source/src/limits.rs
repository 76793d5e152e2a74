//! Bounds on input. Each is a `static` beside the code that enforces it, and a row of `docs/limits.md`.

use std::sync::OnceLock;

use crate::{Category, Diagnostic, Result, notices};

/// A bound that the environment variable named `setting` can change.
#[derive(Debug)]
pub struct Limit {
    what: &'static str,
    setting: &'static str,
    default: usize,
    value: OnceLock<usize>,
}

/// How deeply lists and maps may nest, wherever they come from.
pub static NESTING: Limit = Limit::new("levels of nesting", "CHURTEN_MAX_NESTING", 200);

impl Limit {
    /// `what` completes the phrase "more than 200 …".
    pub const fn new(what: &'static str, setting: &'static str, default: usize) -> Self {
        Self { what, setting, default, value: OnceLock::new() }
    }

    pub fn get(&self) -> usize {
        *self.value.get_or_init(|| {
            let Ok(text) = std::env::var(self.setting) else { return self.default };
            text.trim().parse().unwrap_or_else(|_| {
                let message = format!("{} is `{text}`, not a whole number; using {}", self.setting, self.default);
                notices::warn(Diagnostic::warning(message));
                self.default
            })
        })
    }

    /// Fails if `amount` is past the limit.
    #[inline]
    pub fn check(&self, amount: usize) -> Result<()> {
        if amount <= self.get() { Ok(()) } else { Err(self.exceeded()) }
    }

    #[cold]
    pub fn exceeded(&self) -> Diagnostic {
        Diagnostic::error(format!("more than {} {} (the limit is set by {})", self.get(), self.what, self.setting))
            .category(Category::Limit)
            .help(format!("if this is intended, raise {} in the environment", self.setting))
    }
}
