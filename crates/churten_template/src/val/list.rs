//! Lists with identity.

use std::cell::RefCell;
use std::rc::Rc;

use churten_value::{List, Value};

use super::Val;
use super::lazy::{LONG, Read, Slot, is_simple};
use crate::limits::{ITEMS, with_stack};
use crate::{Result, Templar};

/// A list that every clone sees changes to. Reading a stored list, or adding to its end, does not copy it.
#[derive(Clone)]
pub struct ListRef(Rc<RefCell<Items>>);

/// The items of a stored list, and then our own.
struct Items {
    stored: Option<Stored>,
    own: Vec<Slot>,
    is_literal: bool,
}

#[derive(Clone)]
struct Stored {
    list: List,
    templar: Option<Templar>,
    read: Read,
}

impl Items {
    fn stored_len(&self) -> usize {
        self.stored.as_ref().map_or(0, |stored| stored.list.len())
    }

    fn slot(&self, index: usize) -> Option<Slot> {
        match &self.stored {
            Some(Stored { list, templar, read }) if index < list.len() => {
                Some(read.slot(index, &list[index], templar.as_ref()))
            }
            _ => self.own.get(index - self.stored_len()).cloned(),
        }
    }
}

impl ListRef {
    fn of(stored: Option<Stored>, own: Vec<Slot>, is_literal: bool) -> Self {
        Self(Rc::new(RefCell::new(Items { stored, own, is_literal })))
    }

    pub(super) fn over(list: &List, templar: Option<&Templar>) -> Self {
        Self::of(Some(Stored { list: list.clone(), templar: templar.cloned(), read: Read::new() }), Vec::new(), false)
    }

    /// A list written in a template; see [`Val::handed_over`].
    pub(crate) fn literal(items: Vec<Val>) -> Self {
        Self::of(None, items.into_iter().map(Slot::Ready).collect(), true)
    }

    pub(super) fn is_literal(&self) -> bool {
        self.0.borrow().is_literal
    }

    pub(super) fn handed_over(&self) -> Self {
        let items = self.0.borrow();
        Self::of(items.stored.clone(), items.own.iter().map(Slot::handed_over).collect(), false)
    }

    pub fn len(&self) -> usize {
        let items = self.0.borrow();
        items.stored_len() + items.own.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The item, which is a [`Val::Fault`] if its template fails.
    pub fn get(&self, index: usize) -> Option<Val> {
        let items = self.0.borrow();
        let (stored_len, slot) = (items.stored_len(), items.slot(index)?);
        let is_settled = match &items.stored {
            Some(stored) if index < stored_len => is_simple(&stored.list[index]) || stored.read.get(index).is_some(),
            _ => matches!(slot, Slot::Ready(_)),
        };
        drop(items);
        let val = slot.resolve();
        if !is_settled {
            let items = &mut *self.0.borrow_mut();
            match &mut items.stored {
                Some(stored) if index < stored_len => stored.read.insert(index, val.clone(), stored_len),
                _ => *items.own.get_mut(index - stored_len)? = Slot::Ready(val.clone()),
            }
        }
        Some(val)
    }

    /// The items, undefined ones too. Those added meanwhile are included.
    pub fn iter(&self) -> impl Iterator<Item = Val> {
        (0..).map_while(|index| self.get(index))
    }

    pub fn push(&self, item: Val) -> Result<()> {
        ITEMS.check(self.len() + 1)?;
        self.0.borrow_mut().own.push(Slot::Ready(item));
        Ok(())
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
        self.0.borrow_mut().own.extend(added);
        Ok(())
    }

    pub fn remove(&self, index: usize) -> Option<Val> {
        self.change(|slots| (index < slots.len()).then(|| slots.remove(index))).map(Slot::resolve)
    }

    pub fn reverse(&self) {
        self.change(|slots| slots.reverse());
    }

    pub fn replace(&self, items: Vec<Val>) {
        let own = items.into_iter().map(Slot::Ready).collect();
        self.0.replace(Items { stored: None, own, is_literal: self.is_literal() });
    }

    /// A new list of the items at `indices`, without rendering them.
    pub fn pick(&self, indices: impl Iterator<Item = usize>) -> Self {
        Self::of(None, self.slots(indices), self.is_literal())
    }

    /// Python's `list`: a new list that shares the items. Fails on the first that is undefined.
    pub fn to_list(&self) -> Result<Self> {
        let stored = self.0.borrow_mut().stored.as_mut().filter(|stored| stored.list.is_plain()).map(|stored| {
            stored.read.share(stored.list.len());
            stored.clone()
        });
        let first_own = stored.as_ref().map_or(0, |stored| stored.list.len());
        let own = (first_own..).map_while(|index| self.get(index)).map(|item| item.defined().map(Slot::Ready));
        Ok(Self::of(stored, own.collect::<Result<_>>()?, false))
    }

    /// The long, plain stored list that this one starts with, and the items after it. With [`ListRef::with_rest`], it
    /// lets a filter leave alone the part of a growing list that it has seen before.
    pub fn split_at_stored(&self) -> Option<(List, Vec<Val>)> {
        let start = self.plain_start().filter(|start| start.len() > LONG)?;
        let rest = (start.len()..).map_while(|index| self.get(index)).collect();
        Some((start, rest))
    }

    /// A new list that shares the start of [`ListRef::split_at_stored`], and goes on with `rest`.
    pub fn with_rest(&self, rest: Vec<Val>) -> Result<Self> {
        let list = self.to_list()?;
        list.0.borrow_mut().own.clear();
        list.extend(&rest.into())?;
        Ok(list)
    }

    /// Python's `+`.
    pub fn concatenate(&self, other: &Self) -> Result<Self> {
        ITEMS.check(self.len() + other.len())?;
        let is_literal = self.is_literal() && other.is_literal();
        if !is_literal
            && let Some(back) = other.as_many_scalars()
            && let Some(front) = self.as_scalars()
        {
            return Ok(Self::over(&front.followed_by(&back), None));
        }
        let Items { stored, own, .. } = &*self.0.borrow();
        let joined = Self::of(stored.clone(), own.clone(), is_literal);
        joined.extend(other)?;
        Ok(joined)
    }

    /// The stored list, if it has no templates and nothing in it has been changed. A shortcut for large lists.
    pub fn as_plain(&self) -> Option<List> {
        self.0.borrow().own.is_empty().then(|| self.plain_start()).flatten()
    }

    /// [`ListRef::as_scalars`], for a list that is long enough to gain from staying a stored one.
    pub fn as_many_scalars(&self) -> Option<List> {
        (self.len() > LONG).then(|| self.as_scalars()).flatten()
    }

    /// The items, if all are scalars without templates. Those have no identity, so the result can stand for them.
    pub fn as_scalars(&self) -> Option<List> {
        let items = self.0.borrow();
        let start = items.stored.as_ref().map(|stored| &stored.list);
        if start.is_some_and(|start| !start.is_plain() || start.summary().depth > 1) {
            return None;
        }
        let scalar =
            |slot: &Slot| if let Slot::Ready(val) = slot { val.as_scalar().filter(Value::is_plain) } else { None };
        let own: List = items.own.iter().map(scalar).collect::<Option<_>>()?;
        Some(match start {
            Some(start) if own.is_empty() => start.clone(),
            Some(start) => start.followed_by(&own),
            None => own,
        })
    }

    /// Like [`ListRef::as_plain`], but there may be more items after it.
    pub(super) fn plain_start(&self) -> Option<List> {
        let items = self.0.borrow();
        items
            .stored
            .as_ref()
            .filter(|stored| stored.list.is_plain() && stored.read.is_unchanged())
            .map(|stored| stored.list.clone())
    }

    /// The stored list, if nothing has been added to it or taken out.
    pub(super) fn stored(&self) -> Option<List> {
        let items = self.0.borrow();
        items.stored.as_ref().filter(|_| items.own.is_empty()).map(|stored| stored.list.clone())
    }

    /// Whether the list is a variable's, rather than being built in the template.
    pub(crate) fn is_stored(&self) -> bool {
        self.stored().is_some()
    }

    /// Python's `is`.
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub(super) fn slots(&self, indices: impl Iterator<Item = usize>) -> Vec<Slot> {
        let (items, mut slots) = (self.0.borrow(), Vec::with_capacity(indices.size_hint().0));
        slots.extend(indices.filter_map(|index| items.slot(index)));
        slots
    }

    fn change<T>(&self, change: impl FnOnce(&mut Vec<Slot>) -> T) -> T {
        if self.0.borrow().stored.is_some() {
            self.0.replace(Items { stored: None, own: self.slots(0..self.len()), is_literal: false });
        }
        change(&mut self.0.borrow_mut().own)
    }
}

impl From<Vec<Val>> for ListRef {
    fn from(items: Vec<Val>) -> Self {
        items.into_iter().collect()
    }
}

impl FromIterator<Val> for ListRef {
    fn from_iter<I: IntoIterator<Item = Val>>(items: I) -> Self {
        Self::of(None, items.into_iter().map(Slot::Ready).collect(), false)
    }
}

/// A loop can nest lists to any depth.
impl Drop for Items {
    fn drop(&mut self) {
        if !self.own.is_empty() {
            with_stack(|| self.own.clear());
        }
    }
}
