//! Dicts with identity, and views of variables.

mod copy;

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use churten_value::{Map, Text, Value};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Val;
use super::lazy::{Read, Slot, is_simple};
use crate::limits::{ITEMS, with_stack};
use crate::{Binding, Result, Templar};
use copy::Base;

type Slots = IndexMap<Value, Slot, RandomState>;

/// A dict that every clone sees changes to. A stored map is not copied until it is changed.
#[derive(Clone)]
pub struct DictRef(Rc<RefCell<Entries>>);

enum Entries {
    Stored {
        map: Map,
        templar: Option<Templar>,
        read: Read,
    },
    Own(Own),
    /// The variables of a templar's scope. The lists and dicts that have been read are kept, so that changes to them last.
    View(Templar, RefCell<HashMap<Text, Val>>),
}

struct Own {
    /// With a base, only the entries that have been set over it.
    slots: Slots,
    base: Option<Base>,
    is_literal: bool,
}

impl Default for DictRef {
    fn default() -> Self {
        Self::own(Slots::default(), false)
    }
}

impl DictRef {
    fn of(entries: Entries) -> Self {
        Self(Rc::new(RefCell::new(entries)))
    }

    fn own(slots: Slots, is_literal: bool) -> Self {
        Self::of(Entries::Own(Own { slots, base: None, is_literal }))
    }

    /// For whatever needs the entries in their order, none of them left in a base.
    fn entries(&self) -> Ref<'_, Entries> {
        if self.base().is_some() {
            self.change(|own| _ = own.all());
        }
        self.0.borrow()
    }

    /// A dict written in a template; see [`Val::handed_over`].
    pub(crate) fn literal() -> Self {
        Self::own(Slots::default(), true)
    }

    pub(super) fn is_literal(&self) -> bool {
        matches!(&*self.0.borrow(), Entries::Own(Own { is_literal: true, .. }))
    }

    pub(super) fn handed_over(&self) -> Self {
        let mut slots = self.slots();
        slots.values_mut().for_each(|slot| *slot = slot.handed_over());
        Self::own(slots, false)
    }

    pub(super) fn over(map: &Map, templar: Option<&Templar>) -> Self {
        Self::of(Entries::Stored { map: map.clone(), templar: templar.cloned(), read: Read::new() })
    }

    pub(crate) fn view(templar: Templar) -> Self {
        Self::of(Entries::View(templar, RefCell::default()))
    }

    pub(crate) fn viewed(&self) -> Option<Templar> {
        if let Entries::View(templar, _) = &*self.0.borrow() { Some(templar.clone()) } else { None }
    }

    pub(super) fn type_name(&self) -> &'static str {
        self.viewed().map_or("dict", |templar| templar.scope().type_name())
    }

    pub fn len(&self) -> usize {
        match &*self.0.borrow() {
            Entries::Stored { map, .. } => map.len(),
            Entries::Own(own) => own.len(),
            Entries::View(templar, _) => templar.scope().count(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value under a string key, which is a [`Val::Fault`] if its template fails.
    pub fn get_str(&self, key: &str) -> Option<Val> {
        let index = match &*self.0.borrow() {
            Entries::Stored { map, .. } => map.position(key)?,
            Entries::Own(own) => match own.slots.get_index_of(key) {
                Some(index) => index,
                None => return own.base.as_ref()?.dict.get_str(key),
            },
            Entries::View(..) => return self.variable(key),
        };
        self.value_at(index)
    }

    /// A member of a view. As in Ansible, each read of another host's variable makes a new value.
    fn variable(&self, name: &str) -> Option<Val> {
        let Entries::View(templar, kept) = &*self.0.borrow() else { return None };
        if let Some(val) = kept.borrow().get(name) {
            return Some(val.clone());
        }
        let val = templar.read(name)?;
        if val.identity().is_some() && !self.is_of_another_host() {
            kept.borrow_mut().insert(name.into(), val.clone());
        }
        Some(val)
    }

    /// The value under any key. Fails on a key that cannot be hashed.
    pub fn get(&self, key: &Val) -> Result<Option<Val>> {
        match key {
            Val::Str(key) => Ok(self.get_str(key)),
            _ => match self.index_of(key)? {
                Some(index) => Ok(self.value_at(index)),
                None => self.base().map_or(Ok(None), |base| base.get(key)),
            },
        }
    }

    /// Renders nothing.
    pub fn contains(&self, key: &Val) -> Result<bool> {
        Ok(match (self.viewed(), key) {
            (Some(templar), Val::Str(name)) => templar.scope().get(name).is_some(),
            _ => self.index_of(key)?.is_some() || self.base().map_or(Ok(false), |base| base.contains(key))?,
        })
    }

    /// Like [`DictRef::value_at`], it leaves out the base.
    fn index_of(&self, key: &Val) -> Result<Option<usize>> {
        let key = match key.to_key() {
            Err(_) if key.is_hashable() => return Ok(None),
            key => key?,
        };
        Ok(match &*self.0.borrow() {
            Entries::Stored { map, .. } => map.index_of(&key),
            Entries::Own(Own { slots, .. }) => slots.get_index_of(&key),
            Entries::View(..) => None,
        })
    }

    fn value_at(&self, index: usize) -> Option<Val> {
        let slot = match &*self.0.borrow() {
            Entries::Stored { map, templar, read } => match (map.get_index(index)?.1, read.get(index)) {
                (value, _) if is_simple(value) => return Some(value.into()),
                (_, Some(val)) => return Some(val),
                (value, None) => Slot::new(value, templar.as_ref()),
            },
            Entries::Own(Own { slots, .. }) => match slots.get_index(index)?.1 {
                Slot::Ready(val) => return Some(val.clone()),
                pending => pending.clone(),
            },
            Entries::View(..) => return None,
        };
        let val = slot.resolve();
        match &mut *self.0.borrow_mut() {
            Entries::Stored { map, read, .. } => read.insert(index, val.clone(), map.len()),
            Entries::Own(Own { slots, .. }) => *slots.get_index_mut(index)?.1 = Slot::Ready(val.clone()),
            Entries::View(..) => {}
        }
        Some(val)
    }

    /// Renders nothing.
    pub fn keys(&self) -> Vec<Val> {
        match &*self.entries() {
            Entries::Stored { map, .. } => map.keys().map(Val::from_key).collect(),
            Entries::Own(Own { slots, .. }) => slots.keys().map(Val::from_key).collect(),
            Entries::View(templar, _) => templar.scope().names().into_iter().map(Val::Str).collect(),
        }
    }

    /// The entries, undefined values too. Each value is rendered when it is reached.
    pub fn iter(&self) -> impl Iterator<Item = (Val, Val)> {
        let is_view = self.viewed().is_some();
        self.keys().into_iter().enumerate().filter_map(move |(index, key)| {
            let value = match is_view {
                true => self.variable(key.as_str()?)?,
                false => {
                    // A change since the last entry may have left the dict with a base.
                    drop(self.entries());
                    self.value_at(index)?
                }
            };
            Some((key, value))
        })
    }

    /// The entries. Fails on the first undefined value.
    pub fn items(&self) -> Result<Vec<(Val, Val)>> {
        self.iter().map(|(key, value)| Ok((key, value.defined()?))).collect()
    }

    /// The entries, for what lists them. Like [`DictRef::items`], except that a variable of another host fails only
    /// where it is used: many cannot be rendered before that host has had its tasks.
    pub fn listed(&self) -> Result<Vec<(Val, Val)>> {
        if self.is_of_another_host() { Ok(self.iter().collect()) } else { self.items() }
    }

    /// Whether this is `hostvars` or one of its members.
    pub fn is_of_another_host(&self) -> bool {
        self.type_name() != "dict"
    }

    pub fn insert(&self, key: &Val, value: Val) -> Result<()> {
        let key = key.to_key()?;
        let length = self.change(|own| {
            own.set(key, Slot::Ready(value));
            own.len()
        });
        Ok(ITEMS.check(length)?)
    }

    pub fn remove(&self, key: &Val) -> Result<Option<Val>> {
        self.change(|own| _ = own.all());
        let removed = self.index_of(key)?.and_then(|index| self.change(|own| own.all().shift_remove_index(index)));
        Ok(removed.map(|(_, slot)| slot.resolve()))
    }

    pub(crate) fn pop_last(&self) -> Option<(Val, Val)> {
        self.change(|own| own.all().pop()).map(|(key, slot)| (Val::from_key(&key), slot.resolve()))
    }

    /// Sets every entry of `other`, without rendering them.
    pub fn update(&self, other: &Self) {
        let added = other.slots();
        self.change(|own| added.into_iter().for_each(|(key, slot)| own.set(key, slot)));
    }

    pub fn clear(&self) {
        self.change(|own| own.all().clear());
    }

    /// The stored map, if it has no templates and nothing in it has been changed. A shortcut for large dicts.
    pub fn as_plain(&self) -> Option<Map> {
        match &*self.0.borrow() {
            Entries::Stored { map, read, .. } if map.is_plain() && read.is_unchanged() => Some(map.clone()),
            _ => None,
        }
    }

    pub(super) fn stored(&self) -> Option<Map> {
        if let Entries::Stored { map, .. } = &*self.0.borrow() { Some(map.clone()) } else { None }
    }

    /// Whether the dict comes from variables, rather than being built in the template.
    pub(crate) fn is_stored(&self) -> bool {
        !matches!(&*self.0.borrow(), Entries::Own(_))
    }

    /// Python's `is`.
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub(super) fn slots(&self) -> Slots {
        match &*self.entries() {
            Entries::Stored { map, templar, read } => {
                let slot = |(index, (key, value)): (usize, (&Value, _))| {
                    (key.clone(), read.slot(index, value, templar.as_ref()))
                };
                map.iter().enumerate().map(slot).collect()
            }
            Entries::Own(Own { slots, .. }) => slots.clone(),
            Entries::View(templar, kept) => {
                let slot = |name: &str| match templar.scope().get(name)? {
                    _ if let Some(val) = kept.borrow().get(name) => Some(Slot::Ready(val.clone())),
                    Binding::Value(value, _) => Some(Slot::new(&value, Some(templar))),
                    _ => templar.read(name).map(Slot::Ready),
                };
                templar
                    .scope()
                    .names()
                    .into_iter()
                    .filter_map(|name| Some((Value::from(&name), slot(&name)?)))
                    .collect()
            }
        }
    }

    fn change<T>(&self, change: impl FnOnce(&mut Own) -> T) -> T {
        if let Entries::Own(own) = &mut *self.0.borrow_mut() {
            return change(own);
        }
        let mut own = self.over_itself().unwrap_or_else(|| Own { slots: self.slots(), base: None, is_literal: false });
        let result = change(&mut own);
        self.0.replace(Entries::Own(own));
        result
    }
}

/// A loop can nest dicts to any depth.
impl Drop for Own {
    fn drop(&mut self) {
        with_stack(|| self.slots.clear());
    }
}
