//! Tuples, ranges, and going through anything that has items.

use std::ops::Deref;
use std::rc::Rc;

use churten_value::Text;

use super::{ListRef, Val};
use crate::limits::{ITEMS, with_stack};
use crate::{Error, Result};

/// A tuple, read as a slice. Its items may have names too.
pub struct Tuple {
    items: Vec<Val>,
    fields: &'static [&'static str],
}

impl Tuple {
    pub(super) fn new(items: Vec<Val>) -> Self {
        Self { items, fields: &[] }
    }

    /// A tuple whose items are also attributes, as those of `groupby` are.
    pub fn named(fields: &'static [&'static str], items: Vec<Val>) -> Val {
        Val::Tuple(Rc::new(Self { items, fields }))
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Val> {
        self.items.get(self.fields.iter().position(|field| *field == name)?)
    }
}

impl Deref for Tuple {
    type Target = [Val];

    fn deref(&self) -> &[Val] {
        &self.items
    }
}

/// A loop can nest tuples to any depth.
impl Drop for Tuple {
    fn drop(&mut self) {
        with_stack(|| self.items.clear());
    }
}

/// Python's `range`, which costs nothing until it is gone through. `step` is not zero.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub start: i64,
    pub stop: i64,
    pub step: i64,
}

impl Range {
    pub fn len(&self) -> usize {
        let (distance, step) = (i128::from(self.stop) - i128::from(self.start), i128::from(self.step));
        usize::try_from((distance + step - step.signum()) / step).unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, index: usize) -> Option<i64> {
        (index < self.len()).then(|| self.nth(index))
    }

    fn nth(&self, index: usize) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(index as i64))
    }

    pub(crate) fn position(&self, number: i64) -> Option<usize> {
        let (distance, step) = (i128::from(number) - i128::from(self.start), i128::from(self.step));
        usize::try_from(distance / step).ok().filter(|index| distance % step == 0 && *index < self.len())
    }

    pub(crate) fn indices(self) -> impl Iterator<Item = usize> {
        (0..self.len()).map(move |index| self.nth(index) as usize)
    }
}

/// The items of a list, tuple, range or string, or the keys of a dict. Undefined items come as [`Val::Fault`].
pub struct Iter {
    source: Source,
    position: usize,
}

enum Source {
    List(ListRef),
    Tuple(Rc<Tuple>),
    Range(Range, usize),
    Chars(Text),
    Bytes(Rc<[u8]>),
}

impl Iterator for Iter {
    type Item = Val;

    fn next(&mut self) -> Option<Val> {
        let at = self.position;
        let (item, width) = match &self.source {
            Source::List(list) => (list.get(at)?, 1),
            Source::Tuple(tuple) => (tuple.get(at)?.clone(), 1),
            Source::Range(range, length) => ((at < *length).then(|| range.nth(at))?.into(), 1),
            Source::Chars(text) => text[at..].chars().next().map(|c| (c.into(), c.len_utf8()))?,
            Source::Bytes(bytes) => (i64::from(*bytes.get(at)?).into(), 1),
        };
        self.position += width;
        Some(item)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let length = match &self.source {
            Source::List(list) => list.len(),
            Source::Tuple(tuple) => tuple.len(),
            Source::Range(_, length) => *length,
            Source::Chars(_) | Source::Bytes(_) => 0,
        };
        (length.saturating_sub(self.position), None)
    }
}

impl Val {
    pub fn is_iterable(&self) -> bool {
        use Val::{Blank, Bytes, Dict, List, Range, Str, Tuple};
        matches!(self, List(_) | Tuple(_) | Dict(_) | Range(_) | Str(_) | Bytes(_) | Blank)
    }

    /// Python's `iter`. Undefined items are handed over; [`Val::to_vec`] fails on them.
    pub fn iter(&self) -> Result<Iter> {
        let source = match self.check()? {
            Self::List(list) => Source::List(list.clone()),
            Self::Tuple(tuple) => Source::Tuple(tuple.clone()),
            Self::Dict(dict) => Source::Tuple(Rc::new(Tuple::new(dict.keys()))),
            Self::Range(range) => {
                ITEMS.check(range.len())?;
                Source::Range(*range, range.len())
            }
            Self::Str(text) => {
                ITEMS.check(text.len())?;
                Source::Chars(text.clone())
            }
            Self::Bytes(bytes) => {
                ITEMS.check(bytes.len())?;
                Source::Bytes(bytes.clone())
            }
            Self::Blank => Source::Bytes(Rc::default()),
            other => return Err(Error::new(format!("'{}' object is not iterable", other.type_name()))),
        };
        Ok(Iter { source, position: 0 })
    }

    /// Python's `list`. Fails on the first undefined item.
    pub fn to_vec(&self) -> Result<Vec<Val>> {
        let items = self.iter()?;
        let mut all = Vec::with_capacity(items.size_hint().0);
        for item in items {
            all.push(item.defined()?);
        }
        Ok(all)
    }

    /// Python's `len`.
    pub fn length(&self) -> Result<usize> {
        Ok(match self.check()? {
            Self::Str(text) => text.chars().count(),
            Self::Bytes(bytes) => bytes.len(),
            Self::List(list) => list.len(),
            Self::Tuple(tuple) => tuple.len(),
            Self::Dict(dict) => dict.len(),
            Self::Range(range) => range.len(),
            Self::Blank => 0,
            other => return Err(Error::new(format!("object of type '{}' has no len()", other.type_name()))),
        })
    }
}
