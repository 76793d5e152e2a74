//! Lists with identity.

use std::cell::RefCell;
use std::rc::Rc;

use churten_value::List;

use super::Val;
use super::lazy::{Read, Slot, is_simple};
use crate::limits::{ITEMS, with_stack};
use crate::{Result, Templar};

/// A list that every clone sees changes to. A stored list is not copied until it is changed.
#[derive(Clone)]
pub struct ListRef(Rc<RefCell<Items>>);

enum Items {
    Stored { list: List, templar: Option<Templar>, read: Read },
    Own { slots: Vec<Slot>, is_literal: bool },
}

impl ListRef {
    pub(super) fn over(list: &List, templar: Option<&Templar>) -> Self {
        Self(Rc::new(RefCell::new(Items::Stored { list: list.clone(), templar: templar.cloned(), read: Read::new() })))
    }

    fn of_slots(slots: Vec<Slot>, is_literal: bool) -> Self {
        Self(Rc::new(RefCell::new(Items::Own { slots, is_literal })))
    }

    /// A list written in a template; see [`Val::handed_over`].
    pub(crate) fn literal(items: Vec<Val>) -> Self {
        Self::of_slots(items.into_iter().map(Slot::Ready).collect(), true)
    }

    pub(super) fn is_literal(&self) -> bool {
        matches!(&*self.0.borrow(), Items::Own { is_literal: true, .. })
    }

    pub(super) fn handed_over(&self) -> Self {
        match &*self.0.borrow() {
            Items::Own { slots, .. } => Self::of_slots(slots.iter().map(Slot::handed_over).collect(), false),
            Items::Stored { .. } => self.clone(),
        }
    }

    pub fn len(&self) -> usize {
        match &*self.0.borrow() {
            Items::Stored { list, .. } => list.len(),
            Items::Own { slots, .. } => slots.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The item, which is a [`Val::Fault`] if its template fails.
    pub fn get(&self, index: usize) -> Option<Val> {
        let slot = match &*self.0.borrow() {
            Items::Stored { list, templar, read } => match (list.get(index)?, read.get(index)) {
                (value, _) if is_simple(value) => return Some(value.into()),
                (_, Some(val)) => return Some(val.clone()),
                (value, None) => Slot::new(value, templar.as_ref()),
            },
            Items::Own { slots, .. } => match slots.get(index)? {
                Slot::Ready(val) => return Some(val.clone()),
                pending => pending.clone(),
            },
        };
        let val = slot.resolve();
        match &mut *self.0.borrow_mut() {
            Items::Stored { list, read, .. } => read.insert(index, val.clone(), list.len()),
            Items::Own { slots, .. } => *slots.get_mut(index)? = Slot::Ready(val.clone()),
        }
        Some(val)
    }

    /// The items, undefined ones too. Those added meanwhile are included.
    pub fn iter(&self) -> impl Iterator<Item = Val> {
        (0..).map_while(|index| self.get(index))
    }

    pub fn push(&self, item: Val) -> Result<()> {
        self.insert(self.len(), item)
    }

    pub fn insert(&self, index: usize, item: Val) -> Result<()> {
        ITEMS.check(self.len() + 1)?;
        self.change(|slots| slots.insert(index.min(slots.len()), Slot::Ready(item)));
        Ok(())
    }

    /// Appends the items of `other` without rendering them.
    pub fn extend(&self, other: &Self) -> Result<()> {
        ITEMS.check(self.len() + other.len())?;
        let added = other.slots(0..other.len());
        self.change(|slots| slots.extend(added));
        Ok(())
    }

    pub fn remove(&self, index: usize) -> Option<Val> {
        self.change(|slots| (index < slots.len()).then(|| slots.remove(index))).map(Slot::resolve)
    }

    pub fn reverse(&self) {
        self.change(|slots| slots.reverse());
    }

    pub fn replace(&self, items: Vec<Val>) {
        self.0
            .replace(Items::Own { slots: items.into_iter().map(Slot::Ready).collect(), is_literal: self.is_literal() });
    }

    /// A new list of the items at `indices`, without rendering them.
    pub fn pick(&self, indices: impl Iterator<Item = usize>) -> Self {
        Self::of_slots(self.slots(indices), self.is_literal())
    }

    /// Python's `+`.
    pub(super) fn concatenate(&self, other: &Self) -> Result<Self> {
        // A list that `set_fact` grows in a loop stays stored, and so is not converted there and back.
        if self.holds_scalars_unread()
            && let Some(mut list) = self.as_plain()
            && let Some(added) = other.iter_ready_scalars()
        {
            ITEMS.check(list.len() + added.len())?;
            list.extend(added);
            return Ok(Self::over(&list, None));
        }
        let joined = Self::of_slots(self.slots(0..self.len()), self.is_literal() && other.is_literal());
        joined.extend(other)?;
        Ok(joined)
    }

    fn holds_scalars_unread(&self) -> bool {
        matches!(&*self.0.borrow(), Items::Stored { list, .. } if list.iter().all(is_simple))
    }

    fn iter_ready_scalars(&self) -> Option<Vec<churten_value::Value>> {
        let scalar = |slot| if let Slot::Ready(val) = slot { val.as_scalar() } else { None };
        self.slots(0..self.len()).into_iter().map(scalar).collect()
    }

    /// The stored list, if it has no templates and nothing in it has been changed. A shortcut for large lists.
    pub fn as_plain(&self) -> Option<List> {
        match &*self.0.borrow() {
            Items::Stored { list, read, .. } if list.is_plain() && read.is_unchanged() => Some(list.clone()),
            _ => None,
        }
    }

    pub(super) fn stored(&self) -> Option<List> {
        if let Items::Stored { list, .. } = &*self.0.borrow() { Some(list.clone()) } else { None }
    }

    /// Whether the list comes from a variable, rather than being built in the template.
    pub(crate) fn is_stored(&self) -> bool {
        matches!(&*self.0.borrow(), Items::Stored { .. })
    }

    /// Python's `is`.
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub(super) fn slots(&self, indices: impl Iterator<Item = usize>) -> Vec<Slot> {
        match &*self.0.borrow() {
            Items::Stored { list, templar, read } => {
                indices.filter_map(|index| Some(read.slot(index, list.get(index)?, templar.as_ref()))).collect()
            }
            Items::Own { slots, .. } => indices.filter_map(|index| slots.get(index).cloned()).collect(),
        }
    }

    fn change<T>(&self, change: impl FnOnce(&mut Vec<Slot>) -> T) -> T {
        if let Items::Own { slots, .. } = &mut *self.0.borrow_mut() {
            return change(slots);
        }
        let mut slots = self.slots(0..self.len());
        let result = change(&mut slots);
        self.0.replace(Items::Own { slots, is_literal: false });
        result
    }
}

impl From<Vec<Val>> for ListRef {
    fn from(items: Vec<Val>) -> Self {
        items.into_iter().collect()
    }
}

impl FromIterator<Val> for ListRef {
    fn from_iter<I: IntoIterator<Item = Val>>(items: I) -> Self {
        Self::of_slots(items.into_iter().map(Slot::Ready).collect(), false)
    }
}

/// A loop can nest lists to any depth.
impl Drop for Items {
    fn drop(&mut self) {
        if let Self::Own { slots, .. } = self {
            with_stack(|| slots.clear());
        }
    }
}
