//! The `attribute` argument of `map`, `sort` and their like: a way into each item, such as `address.0.city`.

use churten_template::{Argument, Result, Val};

/// With no steps, it leads to the item itself.
#[derive(Default)]
pub struct Attribute(Vec<Val>);

impl Attribute {
    pub fn parse(path: &str) -> Self {
        let step = |name: &str| match name.parse() {
            Ok(index) if name.bytes().all(|byte| byte.is_ascii_digit()) => Val::Int(index),
            _ => name.into(),
        };
        Self(path.split('.').map(step).collect())
    }

    pub fn is_given(&self) -> bool {
        !self.0.is_empty()
    }

    /// What is missing is undefined, which is not yet a failure.
    pub fn of(&self, item: &Val) -> Val {
        self.0.iter().fold(item.clone(), |value, step| value.item(step))
    }

    /// Like [`Attribute::of`], with `default` in the place of any step that is missing.
    pub fn of_or(&self, item: &Val, default: Option<&Val>) -> Val {
        self.0.iter().fold(item.clone(), |value, step| match (value.item(step), default) {
            (Val::Fault(_) | Val::Blank, Some(default)) => default.clone(),
            (found, _) => found,
        })
    }

    /// What to compare `item` by.
    pub fn key(&self, item: &Val, case_sensitive: bool) -> Result<Val> {
        Ok(fold_case(self.of(item).defined()?, case_sensitive))
    }
}

impl Argument for Attribute {
    const IS_OPTIONAL: bool = true;

    fn from_val(val: &Val) -> Result<Self> {
        Ok(match val.check()? {
            Val::None => Self::default(),
            Val::Str(path) => Self::parse(path),
            key => Self(vec![key.clone()]),
        })
    }
}

pub fn fold_case(value: Val, case_sensitive: bool) -> Val {
    match &value {
        Val::Str(text) if !case_sensitive && !is_folded(text) => text.to_lowercase().into(),
        _ => value,
    }
}

/// Whether [`fold_case`] surely leaves it as it is.
fn is_folded(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase())
}
