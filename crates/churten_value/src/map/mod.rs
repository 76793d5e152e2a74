//! Ordered maps.

mod slots;

use std::fmt;
use std::sync::{Arc, OnceLock};

use churten_source::Span;
use indexmap::Equivalent;

use crate::Value;
use crate::summary::Summary;
use slots::{Slot, Slots, Table};

/// A shared map that keeps its order and takes any scalar as a key. Changing one that has other owners copies it
/// first. Methods that take a `&str` look for a string key.
#[derive(Clone, Default)]
pub struct Map(Arc<Entries>);

#[derive(Clone, Default)]
struct Entries {
    slots: Slots,
    span: Option<Span>,
    summary: OnceLock<Summary>,
}

impl Equivalent<Value> for str {
    fn equivalent(&self, key: &Value) -> bool {
        key.as_str() == Some(self)
    }
}

/// Builds a [`Map`]: `map! { "changed" => true, "rc" => 0 }`.
#[macro_export]
macro_rules! map {
    ($($key:expr => $value:expr),* $(,)?) => {
        $crate::Map::from_iter::<[($crate::Value, $crate::Value); _]>([
            $(($crate::Value::from($key), $crate::Value::from($value))),*
        ])
    };
}

impl Map {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn with_capacity(capacity: usize) -> Self {
        Self::of(Table::with_capacity_and_hasher(capacity, Default::default()))
    }

    fn of(table: Table) -> Self {
        Self(Arc::new(Entries { slots: table.into(), ..Entries::default() }))
    }

    /// A map as a file has it, with the span of the whole and of each value.
    pub(crate) fn loaded(entries: impl Iterator<Item = (Value, Value, Option<Span>)>, span: Option<Span>) -> Self {
        let table: Table = entries.map(|(key, value, span)| (key, Slot { value, span })).collect();
        Self(Arc::new(Entries { slots: table.into(), span, ..Entries::default() }))
    }

    /// Records where the map is written.
    pub fn at(mut self, span: impl Into<Option<Span>>) -> Self {
        Arc::make_mut(&mut self.0).span = span.into();
        self
    }

    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    pub fn len(&self) -> usize {
        self.0.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.slots.get(key).map(|(_, slot)| &slot.value)
    }

    /// The value under a key of any type.
    pub fn lookup(&self, key: &Value) -> Option<&Value> {
        self.0.slots.get(key).map(|(_, slot)| &slot.value)
    }

    /// The value under `key`, and where it is written.
    pub fn get_spanned(&self, key: &str) -> Option<(&Value, Option<Span>)> {
        self.0.slots.get(key).map(|(_, slot)| (&slot.value, slot.span()))
    }

    #[inline]
    pub fn get_index(&self, index: usize) -> Option<(&Value, &Value)> {
        self.0.slots.at(index).map(|(key, slot)| (key, &slot.value))
    }

    pub fn index_of(&self, key: &Value) -> Option<usize> {
        self.0.slots.index_of(key)
    }

    /// Like [`Map::index_of`], for a string key.
    #[inline]
    pub fn position(&self, key: &str) -> Option<usize> {
        self.0.slots.position(key)
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    /// The value under `key`, if it is a string.
    pub fn get_str(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// Whether there is a truthy value under `key`.
    pub fn is_true(&self, key: &str) -> bool {
        self.get(key).is_some_and(Value::is_truthy)
    }

    /// Where the value under `key` is written.
    pub fn span_of(&self, key: &str) -> Option<Span> {
        self.0.slots.get(key)?.1.span()
    }

    /// Where `key` itself is written.
    pub fn key_span(&self, key: &str) -> Option<Span> {
        self.0.slots.get(key)?.0.span()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Value, &Value)> + ExactSizeIterator + Clone {
        self.0.slots.iter().map(|(key, slot)| (key, &slot.value))
    }

    /// Each entry, with where its value is written.
    pub fn iter_spanned(&self) -> impl Iterator<Item = (&Value, &Value, Option<Span>)> {
        self.0.slots.iter().map(|(key, slot)| (key, &slot.value, slot.span()))
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &Value> + ExactSizeIterator + Clone {
        self.iter().map(|(key, _)| key)
    }

    /// The keys that are strings.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.keys().filter_map(Value::as_str)
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &Value> + ExactSizeIterator + Clone {
        self.iter().map(|(_, value)| value)
    }

    pub fn summary(&self) -> Summary {
        *self.0.summary.get_or_init(|| self.values().fold(Summary::EMPTY, Summary::with))
    }

    #[inline]
    pub fn is_plain(&self) -> bool {
        self.summary().is_plain
    }

    /// Whether both are the very same map, rather than equal ones.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Sets `key`, which keeps its place if it is already there, and returns the value that it had.
    pub fn insert(&mut self, key: impl Into<Value>, value: impl Into<Value>) -> Option<Value> {
        self.insert_at(key, value, None)
    }

    /// Like [`Map::insert`], and records where the value is written.
    pub fn insert_at(&mut self, key: impl Into<Value>, value: impl Into<Value>, span: Option<Span>) -> Option<Value> {
        let (entries, value) = (Arc::make_mut(&mut self.0), value.into());
        let summaries = entries.summary.take().map(|whole| (whole, value.summary()));
        let replaced = entries.slots.insert(key.into(), Slot { value, span }).map(|slot| slot.value);
        let summary = summaries.and_then(|(whole, new)| match &replaced {
            Some(old) => whole.replacing(old.summary(), new),
            None => Some(whole.holding(new)),
        });
        entries.summary = summary.map(OnceLock::from).unwrap_or_default();
        replaced
    }

    /// The map with one more entry.
    pub fn with(mut self, key: impl Into<Value>, value: impl Into<Value>) -> Self {
        self.insert(key, value);
        self
    }

    /// Sets `key` unless it is there.
    pub fn set_default(&mut self, key: &str, value: impl Into<Value>) {
        if !self.contains_key(key) {
            self.insert(key, value);
        }
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        let index = self.0.slots.index_of(key)?;
        Some(&mut self.slots_mut()[index].value)
    }

    /// Takes `key` out, keeping the order of the rest.
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let index = self.0.slots.index_of(key)?;
        self.slots_mut().shift_remove_index(index).map(|(_, slot)| slot.value)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Value, &Value) -> bool) {
        self.slots_mut().retain(|key, slot| keep(key, &slot.value));
    }

    /// Sets every entry of `other`, with its origin.
    pub fn update(&mut self, other: &Map) {
        if self.is_empty() {
            return self.clone_from(other);
        }
        for (key, slot) in other.0.slots.iter() {
            self.insert_at(key.clone(), slot.value.clone(), slot.span);
        }
    }

    /// Like [`Map::update`], but where both sides hold a map, those are merged in turn.
    pub fn merge(&mut self, other: &Map) {
        for (key, slot) in other.0.slots.iter() {
            let value = match (self.lookup(key), &slot.value) {
                // A role's defaults come again with each role that depends on it.
                (Some(Value::Map(ours)), Value::Map(theirs)) if !ours.ptr_eq(theirs) => {
                    let mut merged = ours.clone();
                    merged.merge(theirs);
                    merged.into()
                }
                _ => slot.value.clone(),
            };
            self.insert_at(key.clone(), value, slot.span);
        }
    }

    fn slots_mut(&mut self) -> &mut Table {
        let entries = Arc::make_mut(&mut self.0);
        entries.summary.take();
        entries.slots.table_mut()
    }
}

impl<K: Into<Value>, V: Into<Value>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let slots = entries.into_iter().map(|(key, value)| (key.into(), Slot { value: value.into(), span: None }));
        Self::of(slots.collect())
    }
}

impl<K: Into<Value>, V: Into<Value>> Extend<(K, V)> for Map {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

/// Order does not count, as in Python.
impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        // Equal maps mostly have the same order.
        let is_in_other = |((key, value), (other_key, other_value)): ((&Value, &Value), (&Value, &Value))| {
            let is_in_step = matches!((key, other_key), (Value::Str(ours), Value::Str(theirs)) if ours == theirs);
            if is_in_step { other_value == value } else { other.lookup(key) == Some(value) }
        };
        self.ptr_eq(other) || self.len() == other.len() && self.iter().zip(other.iter()).all(is_in_other)
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
