//! Keeping the events of a loop as small as the loop.
//!
//! The result of `set_fact` holds the whole value of each variable, so a loop that grows a list would write the square
//! of its length. Once a variable has grown or shrunk many times, its value is therefore left out, and written only as
//! often as the events that went without it can pay for. Whatever was left out last is written at the end.

use std::collections::BTreeMap;

use churten_value::{Map, Text, Value};

/// After so many new largest or smallest sizes, a variable counts as one that a loop builds.
const MAX_EXTREMES: usize = 32;
/// A value of this size costs no more than the rest of its event.
const SMALL: usize = 16;
/// How many bytes of a string count as one member of a list.
const BYTES_PER_MEMBER: usize = 16;
/// The members of a larger list or map are counted, but not looked at.
const MAX_MEMBERS_MEASURED: usize = 64;

#[derive(Default)]
pub(super) struct GrowingVariables(BTreeMap<(Text, Text), History>);

struct History {
    smallest: usize,
    largest: usize,
    extremes: usize,
    /// The size that may be written for the events that went without the value.
    credit: usize,
    /// The latest value, unless it has been written.
    unwritten: Option<Value>,
}

impl GrowingVariables {
    /// Takes what is not to be written out of the `ansible_facts` of a result, and gives the names.
    pub fn thin_out(&mut self, host: &Text, result: &mut Map, is_item: bool) -> Vec<Text> {
        let Some(Value::Map(variables)) = result.get_mut("ansible_facts") else { return Vec::new() };
        let mut omitted = Vec::new();
        variables.retain(|name, value| {
            let (name, size) = (name.to_text(), size_of(value));
            let new = || History { smallest: size, largest: size, extremes: 0, credit: 0, unwritten: None };
            let is_kept = self.0.entry((host.clone(), name.clone())).or_insert_with(new).admits(value, size, is_item);
            omitted.extend((!is_kept).then_some(name));
            is_kept
        });
        omitted
    }

    /// The last values of `names` that a finished loop has left out, as far as its items have paid for them.
    pub fn after_loop(&mut self, host: &Text, names: impl Iterator<Item = Text>) -> Map {
        let paid_for = names.filter_map(|name| {
            let history = self.0.get_mut(&(host.clone(), name.clone()))?;
            history.credit = history.credit.checked_sub(size_of(history.unwritten.as_ref()?))?;
            Some((name, history.unwritten.take()?))
        });
        paid_for.collect()
    }

    /// Each host, name and value that has not been written.
    pub fn take_unwritten(&mut self) -> Vec<(Text, Text, Value)> {
        let unwritten = self
            .0
            .iter_mut()
            .filter_map(|((host, name), history)| Some((host.clone(), name.clone(), history.unwritten.take()?)));
        unwritten.collect()
    }
}

impl History {
    fn admits(&mut self, value: &Value, size: usize, is_item: bool) -> bool {
        if !(self.smallest..=self.largest).contains(&size) {
            self.extremes += 1;
            self.smallest = self.smallest.min(size);
            self.largest = self.largest.max(size);
        }
        self.unwritten = None;
        if self.extremes <= MAX_EXTREMES || size <= SMALL {
            return true;
        }
        self.credit += SMALL;
        if !is_item && self.credit >= size {
            self.credit -= size;
            return true;
        }
        self.unwritten = Some(value.clone());
        false
    }
}

/// Roughly in proportion to the value's text, and found in constant time.
fn size_of(value: &Value) -> usize {
    let members = value.summary().members;
    match value {
        _ if members > MAX_MEMBERS_MEASURED => members,
        Value::Str(text) => text.len() / BYTES_PER_MEMBER,
        Value::List(items) => items.iter().map(|item| 1 + size_of(item)).sum(),
        Value::Map(entries) => entries.values().map(|member| 1 + size_of(member)).sum(),
        _ => 0,
    }
}

/// `ansible_loop.allitems` is the same for each item of a loop, so a long one is given only with the first.
pub(super) fn drop_all_items(result: &mut Map) -> Option<Text> {
    let Some(Value::Map(place)) = result.get_mut("ansible_loop") else { return None };
    if place.is_true("first") || place.get("allitems")?.as_items().len() <= MAX_EXTREMES {
        return None;
    }
    place.remove("allitems");
    Some("ansible_loop.allitems".into())
}
