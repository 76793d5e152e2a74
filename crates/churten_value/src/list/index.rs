//! Searching one long list again and again, as when each host looks for itself in a group, or a loop adds to a list
//! whatever it does not have yet.
//!
//! The lists that [share a buffer](super::growing) share its index too. The buffer is only added to, so the index is
//! brought up to the length of whichever list asks, and a shorter list disregards the places beyond its end.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use crate::Value;

/// A shorter list is always gone through.
pub(super) const WORTH_INDEXING: usize = 64;
/// So many searches cost about as much as making the index.
const SEARCHES_WITHOUT: u32 = 32;

/// Whether strings that differ only in letter case count as different.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Sensitive,
    Insensitive,
}

impl Case {
    /// What `value` is compared by.
    pub fn key(self, value: &Value) -> Value {
        match value {
            Value::Str(text) if self == Self::Insensitive => text.to_lowercase().into(),
            _ => value.clone(),
        }
    }
}

#[derive(Default)]
pub(super) struct Index {
    searches: AtomicU32,
    /// One for each [`Case`].
    tables: [Mutex<Table>; 2],
}

#[derive(Default)]
pub(super) struct Table {
    first_places: HashMap<Value, usize>,
    /// How many of the values have been entered.
    entered: usize,
    /// How many values there are before the first repeat.
    pub distinct: usize,
    /// How many values at the start are integers.
    pub integers: usize,
    /// How many of those are each greater than the one before.
    pub ascending: usize,
}

impl Index {
    /// Counts a search, and says whether there have been enough to pay for the index.
    pub fn has_paid_off(&self) -> bool {
        self.searches.fetch_add(1, Ordering::Relaxed) >= SEARCHES_WITHOUT
    }

    /// A table of `values` at least, which begin as those of any earlier call do.
    pub fn table(&self, values: &[Value], case: Case) -> MutexGuard<'_, Table> {
        let mut table = self.tables[case as usize].lock().unwrap_or_else(PoisonError::into_inner);
        for place in table.entered..values.len() {
            table.enter(values, place, case);
        }
        table
    }
}

impl Table {
    fn enter(&mut self, values: &[Value], place: usize, case: Case) {
        let first_place = *self.first_places.entry(case.key(&values[place])).or_insert(place);
        self.entered += 1;
        if self.distinct == place && first_place == place {
            self.distinct += 1;
        }
        if self.integers == place && matches!(values[place], Value::Int(_)) {
            self.integers += 1;
            if self.ascending == place && (place == 0 || values[place - 1].as_int() < values[place].as_int()) {
                self.ascending += 1;
            }
        }
    }

    pub fn first_place(&self, key: &Value) -> Option<usize> {
        self.first_places.get(key).copied()
    }
}
