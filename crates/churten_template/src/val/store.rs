//! The last step of a render: back to a stored value.

use churten_source::Diagnostic;
use churten_source::limits::NESTING;
use churten_value::{List, Map, Text, Value};

use super::lazy::Slot;
use super::{DictRef, Val, time};
use crate::error::METHOD_HELP;
use crate::limits::{ITEMS, check_extent, weight_at, with_stack};
use crate::{Error, Result};

impl Val {
    /// Renders every lazy member, drops `omit` from containers and makes tuples lists. Fails on anything undefined,
    /// on `omit` itself, and on types that cannot be stored. An unchanged stored value is not copied.
    pub fn to_value(&self) -> Result<Value> {
        Storing::new(&|_| None).value(self)
    }

    /// Like [`Val::to_value`], where `substitute` may give something to store in place of the value or any member.
    pub fn to_value_with(&self, substitute: &dyn Fn(&Val) -> Option<Result<Value>>) -> Result<Value> {
        Storing::new(substitute).value(self)
    }
}

/// A variable that holds a template that names the variable has no bottom.
pub(super) fn too_deep(limit: Diagnostic) -> Diagnostic {
    limit.context("Recursive loop detected in template")
}

/// May give something to store in place of a value that has no stored form.
type Substitute<'a> = &'a dyn Fn(&Val) -> Option<Result<Value>>;

pub(crate) struct Storing<'a> {
    substitute: Substitute<'a>,
    /// Leave the members of containers as they are written.
    is_shallow: bool,
    depth: usize,
    /// Shared members are stored once for each use, so a small value can be a huge tree.
    members: usize,
    shared_members: usize,
}

impl<'a> Storing<'a> {
    pub fn new(substitute: Substitute<'a>) -> Self {
        Self { substitute, is_shallow: false, depth: 0, members: 0, shared_members: 0 }
    }

    pub fn shallow(self) -> Self {
        Self { is_shallow: true, ..self }
    }

    pub fn value(&mut self, val: &Val) -> Result<Value> {
        if let Some(substitute) = (self.substitute)(val) {
            return substitute;
        }
        Ok(match val {
            Val::Fault(error) => return Err(error.clone()),
            Val::List(list) if let Some(plain) = list.as_plain() => self.shared(plain.into())?,
            Val::Dict(dict) if let Some(plain) = dict.as_plain() => self.shared(plain.into())?,
            Val::List(list) if let Some(start) = list.plain_start().filter(|_| !self.is_shallow) => {
                let added = (start.len()..).map_while(|index| list.get(index));
                let added = self.list(added.map(Slot::Ready))?;
                self.shared(start.followed_by(&added).into())?
            }
            Val::List(list) if self.is_shallow => self.list(list.slots(0..list.len()).into_iter())?.into(),
            Val::List(_) | Val::Tuple(_) => self.list(val.iter()?.map(Slot::Ready))?.into(),
            Val::Dict(dict) if let Some((base, changes)) = dict.plain_base() => self.changed(base, &changes)?,
            Val::Dict(dict) => self.map(dict)?.into(),
            Val::Bytes(bytes) => Text::from_bytes(bytes).into(),
            Val::Time(clock) => time::time_text(*clock).into(),
            _ => val.as_scalar().ok_or_else(|| unsupported(val))?,
        })
    }

    /// A value that is stored already, and so is not gone through.
    fn shared(&mut self, value: Value) -> Result<Value> {
        let summary = value.summary();
        self.shared_members = self.shared_members.saturating_add(summary.members);
        check_extent(self.depth + summary.depth as usize, self.shared_members)?;
        Ok(value)
    }

    fn member(&mut self, slot: Slot) -> Result<Option<Value>> {
        self.members += weight_at(self.depth);
        ITEMS.check(self.members)?;
        match slot.unrendered() {
            Ok(Val::Omit) => (self.substitute)(&Val::Omit).transpose(),
            Ok(val) if let Some(scalar) = val.as_scalar() => Ok(Some(scalar)),
            Ok(val) => {
                self.depth += 1;
                NESTING.check(self.depth).map_err(too_deep)?;
                let value = with_stack(|| self.value(&val))?;
                self.depth -= 1;
                Ok(Some(value))
            }
            Err((written, _)) => Ok(Some(written)),
        }
    }

    fn list(&mut self, slots: impl Iterator<Item = Slot>) -> Result<List> {
        let mut values = Vec::with_capacity(slots.size_hint().0);
        for slot in slots {
            values.extend(self.member(slot)?);
        }
        Ok(values.into())
    }

    fn changed(&mut self, mut base: Map, changes: &DictRef) -> Result<Value> {
        let kept = self.map(changes)?;
        if kept.len() < changes.len() {
            let written = changes.slots();
            base.retain(|key, _| kept.lookup(key).is_some() || !written.contains_key(key));
        }
        base.update(&kept);
        self.shared(base.into())
    }

    fn map(&mut self, dict: &DictRef) -> Result<Map> {
        let written = dict.stored();
        let mut map = Map::new().at(written.as_ref().and_then(Map::span));
        let mut add = |storing: &mut Self, key: Val, slot| {
            let key = key.as_scalar().ok_or_else(|| Error::new("a tuple cannot be the key of a stored dictionary"))?;
            if let Some(value) = storing.member(slot)? {
                let span = written.as_ref().and_then(|written| written.span_of(key.as_str()?));
                map.insert_at(key, value, span);
            }
            Ok::<_, Error>(())
        };
        if self.is_shallow && dict.viewed().is_none() {
            dict.slots().into_iter().try_for_each(|(key, slot)| add(self, Val::from_key(&key), slot))?;
        } else {
            let was_shallow = std::mem::replace(&mut self.is_shallow, false);
            dict.iter().try_for_each(|(key, value)| add(self, key, Slot::Ready(value)))?;
            self.is_shallow = was_shallow;
        }
        Ok(map)
    }
}

fn unsupported(val: &Val) -> Error {
    let error = Error::new(format!("Type '{}' is unsupported for variable storage.", val.type_name()));
    match val {
        Val::Omit => Error::new("the template gave `omit`, but there is nothing here to leave out"),
        Val::Range(_) => error.help("make the range a list with `| list`"),
        Val::TimeDelta(_) => error.help("take a number from it, such as `.days` or `.total_seconds()`"),
        Val::Blank => error.help("the `if` was false and has no `else`; add one, such as `else ''` or `else omit`"),
        Val::Object(object) if object.type_name() == "method" => error.help(METHOD_HELP),
        _ => error,
    }
}
