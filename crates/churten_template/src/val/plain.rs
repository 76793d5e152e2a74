//! The stored form of a value, where getting it loses nothing and renders nothing.

use churten_source::limits::NESTING;
use churten_value::{List, Map, Value};
use foldhash::HashMap;

use super::Val;
use super::lazy::Slot;
use crate::limits::{ITEMS, WORTH_REMEMBERING, weight_at};

#[derive(Default)]
struct Converting {
    members: usize,
    /// Containers by their addresses, which stay theirs while they are kept here. What they share stays shared.
    converted: Option<HashMap<usize, (Val, Value)>>,
}

impl Val {
    /// Like [`Val::to_value`], but only if that loses nothing and renders nothing.
    pub fn as_plain(&self) -> Option<Value> {
        Converting::default().value(self, 0)
    }
}

impl Converting {
    fn value(&mut self, val: &Val, depth: usize) -> Option<Value> {
        self.members += weight_at(depth);
        if self.members > ITEMS.get() || depth > NESTING.get() {
            return None;
        }
        let mut member = |slot: Slot| self.member(slot.unrendered().ok()?, depth + 1);
        match val {
            Val::List(list) if list.is_stored() => list.as_plain().map(Value::List),
            Val::List(list) if let Some(start) = list.plain_start() => {
                let added = list.slots(start.len()..list.len()).into_iter().map(member).collect::<Option<List>>()?;
                Some(start.followed_by(&added).into())
            }
            Val::List(list) => list.slots(0..list.len()).into_iter().map(member).collect(),
            Val::Dict(dict) if dict.is_stored() => dict.as_plain().map(Value::Map),
            Val::Dict(dict) if let Some((mut base, changes)) = dict.plain_base() => {
                base.update(self.value(&changes.into(), depth)?.as_map()?);
                Some(base.into())
            }
            Val::Dict(dict) => {
                let entry = |(key, slot): (Value, _)| Some((key.as_list().is_none().then_some(key)?, member(slot)?));
                dict.slots().into_iter().map(entry).collect::<Option<Map>>().map(Value::Map)
            }
            _ => val.as_scalar().filter(Value::is_plain),
        }
    }

    fn member(&mut self, val: Val, depth: usize) -> Option<Value> {
        let Some(address) = val.container_address() else { return self.value(&val, depth) };
        if let Some((_, value)) = self.converted.as_ref().and_then(|converted| converted.get(&address)) {
            return Some(value.clone());
        }
        let before = self.members;
        let value = self.value(&val, depth)?;
        if self.members - before >= WORTH_REMEMBERING {
            self.converted.get_or_insert_default().insert(address, (val, value.clone()));
        }
        Some(value)
    }
}
