//! Searching one long list again and again, as when each host looks for itself in a group.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use foldhash::HashMap;

use crate::Value;

/// A shorter list is always gone through.
const WORTH_INDEXING: usize = 64;
/// So many searches cost about as much as making the index.
const SEARCHES_WITHOUT: u32 = 32;

#[derive(Default)]
pub(super) struct Index {
    searches: AtomicU32,
    /// Boxed, since every list has this field and few fill it.
    places: OnceLock<Box<HashMap<Value, usize>>>,
}

impl Index {
    /// `values` are the same in each call.
    pub fn search(&self, values: &[Value], wanted: &Value) -> Option<usize> {
        if values.len() < WORTH_INDEXING || self.searches.fetch_add(1, Ordering::Relaxed) < SEARCHES_WITHOUT {
            return values.iter().position(|value| value == wanted);
        }
        // Backwards, so that the first of equal values has the last word.
        let places = || Box::new(values.iter().cloned().zip(0..values.len()).rev().collect());
        self.places.get_or_init(places).get(wanted).copied()
    }
}

/// A list is copied in order to be changed.
impl Clone for Index {
    fn clone(&self) -> Self {
        Self::default()
    }
}
