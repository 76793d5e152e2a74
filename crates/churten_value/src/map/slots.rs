//! A map's entries. Copies of a large map share most of them, so that changing a few does not copy them all.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use churten_source::Span;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{Equivalent, IndexMap};

use crate::Value;

/// A smaller map is copied whole.
const WORTH_SHARING: usize = 200;

/// Up to this size, comparing each key is quicker than hashing.
const SMALL: usize = 8;

pub(super) type Table = IndexMap<Value, Slot, RandomState>;

#[derive(Clone)]
pub(super) struct Slot {
    pub value: Value,
    pub span: Option<Span>,
}

/// The shared entries come first.
#[derive(Default)]
pub(super) struct Slots {
    shared: Option<Box<Shared>>,
    own: Table,
    /// All the entries, for copies to share: many hosts may each change the same map.
    for_copies: OnceLock<Arc<Table>>,
}

#[derive(Clone)]
struct Shared {
    table: Arc<Table>,
    /// By their place in `table`.
    replaced: HashMap<usize, Slot>,
}

impl Slot {
    pub fn span(&self) -> Option<Span> {
        self.span.or_else(|| self.value.span())
    }
}

impl Slots {
    fn sharing(table: Arc<Table>) -> Self {
        Self { shared: Some(Shared { table, replaced: HashMap::default() }.into()), ..Self::default() }
    }

    fn shared_len(&self) -> usize {
        self.shared.as_ref().map_or(0, |shared| shared.table.len())
    }

    pub fn len(&self) -> usize {
        self.shared_len() + self.own.len()
    }

    #[inline]
    pub fn index_of<K: Hash + Equivalent<Value> + ?Sized>(&self, key: &K) -> Option<usize> {
        let among_shared = || self.shared.as_ref()?.table.get_index_of(key);
        self.own.get_index_of(key).map(|index| self.shared_len() + index).or_else(among_shared)
    }

    #[inline]
    pub fn position(&self, key: &str) -> Option<usize> {
        if self.shared.is_some() || self.own.len() > SMALL {
            return self.index_of(key);
        }
        self.own.keys().position(|candidate| key.equivalent(candidate))
    }

    #[inline]
    pub fn get<K: Hash + Equivalent<Value> + ?Sized>(&self, key: &K) -> Option<(&Value, &Slot)> {
        if self.shared.is_none() { self.own.get_key_value(key) } else { self.at(self.index_of(key)?) }
    }

    #[inline]
    pub fn at(&self, index: usize) -> Option<(&Value, &Slot)> {
        let Some(shared) = &self.shared else { return self.own.get_index(index) };
        match shared.table.get_index(index) {
            Some((key, slot)) => Some((key, shared.replaced.get(&index).unwrap_or(slot))),
            None => self.own.get_index(index - shared.table.len()),
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Value, &Slot)> + ExactSizeIterator + Clone {
        (0..self.len()).map(|index| self.at(index).expect("the index is below the length"))
    }

    /// Gives the slot that `key` had.
    pub fn insert(&mut self, key: Value, slot: Slot) -> Option<Slot> {
        // Going on from what the copies share spares the next copy a new table.
        if let Some(table) = self.for_copies.take() {
            *self = Self::sharing(table);
        }
        match self.shared.as_deref_mut() {
            Some(Shared { table, replaced }) if let Some((index, _, first)) = table.get_full(&key) => {
                replaced.insert(index, slot).or_else(|| Some(first.clone()))
            }
            _ => self.own.insert(key, slot),
        }
    }

    /// All the entries, which from then on are not shared.
    pub fn table_mut(&mut self) -> &mut Table {
        self.for_copies.take();
        if self.shared.is_some() {
            *self = self.to_table().into();
        }
        &mut self.own
    }

    fn to_table(&self) -> Table {
        let Some(shared) = &self.shared else { return self.own.clone() };
        let mut table = Table::clone(&shared.table);
        shared.replaced.iter().for_each(|(index, slot)| table[*index] = slot.clone());
        table.extend(self.own.iter().map(|(key, slot)| (key.clone(), slot.clone())));
        table
    }
}

impl From<Table> for Slots {
    fn from(own: Table) -> Self {
        Self { own, ..Self::default() }
    }
}

/// What is not shared is copied each time, so now and then all is put into a new table. The square root of the length
/// balances the two costs.
impl Clone for Slots {
    fn clone(&self) -> Self {
        let unshared = self.own.len() + self.shared.as_ref().map_or(0, |shared| shared.replaced.len());
        if self.len() < WORTH_SHARING || unshared * unshared <= 2 * self.len() {
            return Self { shared: self.shared.clone(), own: self.own.clone(), ..Self::default() };
        }
        Self::sharing(self.for_copies.get_or_init(|| self.to_table().into()).clone())
    }
}
