//! Copying a long stored dict without going through it, so that a fact can grow in a loop.

use churten_value::{Map, Value};

use super::{DictRef, Entries, Own, Slots};
use crate::Result;
use crate::val::lazy::{LONG, Slot};

/// The dict that a copy was made of. Nothing else refers to it, so its entries never change.
pub(super) struct Base {
    pub dict: DictRef,
    /// How many of the copy's own keys it lacks.
    pub added: usize,
}

impl Own {
    pub fn len(&self) -> usize {
        self.base.as_ref().map_or(self.slots.len(), |base| base.dict.len() + base.added)
    }

    pub fn set(&mut self, key: Value, slot: Slot) {
        if let Some(base) = self.base.as_mut().filter(|_| !self.slots.contains_key(&key)) {
            base.added += usize::from(base.dict.stored().is_some_and(|map| map.lookup(&key).is_none()));
        }
        self.slots.insert(key, slot);
    }

    /// All the entries in their order, which from then on have no base.
    pub fn all(&mut self) -> &mut Slots {
        if let Some(base) = self.base.take() {
            let changes = std::mem::replace(&mut self.slots, base.dict.slots());
            self.slots.extend(changes);
        }
        &mut self.slots
    }
}

fn is_long_and_plain(map: &Map) -> bool {
    map.len() > LONG && map.is_plain()
}

impl DictRef {
    /// A new dict with the same values, without rendering them. Those that have been read keep their identity.
    pub fn copy(&self) -> Self {
        match self.over_itself() {
            Some(own) => Self::of(Entries::Own(own)),
            None => Self::own(self.slots(), self.is_literal()),
        }
    }

    /// The same entries over a base, if the dict is long enough to gain from one.
    pub(super) fn over_itself(&self) -> Option<Own> {
        let (stored, added, slots) = match &*self.0.borrow() {
            Entries::Stored { map, .. } if is_long_and_plain(map) => (self.clone(), 0, Slots::default()),
            Entries::Own(Own { slots, base: Some(base), .. }) => (base.dict.clone(), base.added, slots.clone()),
            _ => return None,
        };
        Some(Own { slots, base: Some(Base { dict: stored.stored_again(), added }), is_literal: false })
    }

    fn stored_again(&self) -> Self {
        let Entries::Stored { map, templar, read } = &*self.0.borrow() else { return self.copy() };
        Self::of(Entries::Stored { map: map.clone(), templar: templar.clone(), read: read.clone() })
    }

    /// Reads every value, so that copies share them all. Fails on the first that is undefined.
    pub fn read_all(&self) -> Result<()> {
        if let Entries::Stored { map, read, .. } = &mut *self.0.borrow_mut()
            && is_long_and_plain(map)
        {
            read.share(map.len());
            return Ok(());
        }
        let Some(base) = self.base() else { return self.items().map(drop) };
        base.read_all()?;
        (0..).map_while(|index| self.value_at(index)).try_for_each(|val| val.defined().map(drop))
    }

    pub(super) fn base(&self) -> Option<Self> {
        if let Entries::Own(own) = &*self.0.borrow() { Some(own.base.as_ref()?.dict.clone()) } else { None }
    }

    /// The stored map that this is a copy of, if nothing in that has been changed, and the entries set since.
    pub(in crate::val) fn plain_base(&self) -> Option<(Map, Self)> {
        let Entries::Own(own) = &*self.0.borrow() else { return None };
        Some((own.base.as_ref()?.dict.as_plain()?.at(None), Self::own(own.slots.clone(), false)))
    }
}
