//! Lists as sets. Integers come out in Python's order, and anything else in the order in which it came.

use churten_pystd::int_set::IntSet;
use churten_template::{Error, Function, Items, ListRef, Result, Val};
use churten_value::{Case, List, Value};
use foldhash::fast::RandomState;
use foldhash::{HashSet, HashSetExt};
use indexmap::IndexMap;

use crate::attribute::Attribute;
use crate::types;

pub fn family() -> Vec<Function> {
    vec![
        Function::new(
            "unique(a, case_sensitive, attribute)",
            "The items without repeats, whatever their letter case.",
            unique,
        )
        .input(types::iterable)
        .returns(types::items),
        Function::new("union(a, b)", "The items that are in either list.", union).returns(types::items_of_both),
        Function::new("intersect(a, b)", "The items that are in both lists.", |a: Vec<Val>, b: Vec<Val>| {
            combine(a, b, IntSet::intersection, |in_a, in_b| in_a && in_b)
        })
        .returns(types::items),
        Function::new("difference(a, b)", "The items that are not in the other list.", |a: Vec<Val>, b: Vec<Val>| {
            combine(a, b, IntSet::difference, |_, in_b| !in_b)
        })
        .returns(types::items),
        Function::new(
            "symmetric_difference(a, b)",
            "The items that are in only one list.",
            |a: Vec<Val>, b: Vec<Val>| combine(a, b, IntSet::symmetric_difference, |in_a, in_b| in_a != in_b),
        )
        .returns(types::items_of_both),
    ]
}

/// Something that can be hashed and is equal where the items are, also for lists and dicts.
pub(crate) fn identity(item: &Val) -> Result<Value> {
    match item {
        Val::List(_) | Val::Dict(_) => item.to_value(),
        _ => item.to_key().or_else(|_| item.to_value()),
    }
}

fn unique(items: Val, case_sensitive: Option<bool>, attribute: Attribute) -> Result<Val> {
    if !attribute.is_given()
        && let Some(list) = unique_of_grown(&items, case_sensitive)
    {
        return Ok(list.into());
    }
    let is_basic = case_sensitive != Some(false) && !attribute.is_given();
    let by_options = |item: &Val| attribute.key(item, case_sensitive == Some(true))?.to_key();
    match items.to_vec().and_then(|items| distinct(items, by_options)) {
        // Where some items cannot be hashed, Ansible compares all of them as they are.
        Err(error) if is_basic && !error.is_undefined() => {
            distinct(items.to_vec().map_err(|error| error.blame(0))?, identity)
        }
        result => result.map_err(|error: Error| {
            error.context(
                "cannot fall back to comparing whole items, which does not support case_sensitive=False or attribute",
            )
        }),
    }
    .map(Val::from)
}

/// `unique` in the time that the new items take, for a long list that has only been added to. `None` where it is not
/// that simple.
fn unique_of_grown(items: &Val, case_sensitive: Option<bool>) -> Option<ListRef> {
    let list = items.as_list()?;
    let (start, rest) = list.split_at_stored()?;
    let has_containers = start.summary().depth > 1;
    let case = match (has_containers, case_sensitive) {
        (true, Some(false)) => return None,
        (true, _) | (_, Some(true)) => Case::Sensitive,
        (false, _) => Case::Insensitive,
    };
    if !has_containers && rest.iter().any(|item| item.as_scalar().is_none()) {
        return None;
    }
    list.with_rest(new_items(&start, rest, case)?).ok()
}

/// `union`, in the same way.
fn union_of_grown(first: &Val, second: &[Val]) -> Option<ListRef> {
    let list = first.as_list()?;
    let (start, mut rest) = list.split_at_stored()?;
    rest.extend_from_slice(second);
    // Such integers would get an index only to be told that they are not in order.
    if start.last().and_then(Value::as_int).is_some_and(|last| last > 2 * start.len() as i64) {
        return None;
    }
    let added = new_items(&start, rest, Case::Sensitive)?;
    if start.has_only_integers() && !is_in_set_order(&start, &added) {
        return None;
    }
    list.with_rest(added).ok()
}

/// Whether Python's set would give these integers in this order. It has over five slots for every three items, and
/// small integers lie each in the slot of its own number.
fn is_in_set_order(start: &List, added: &[Val]) -> bool {
    let bound = ((start.len() + added.len()) * 5 / 3) as i64;
    let mut numbers = vec![start.last().and_then(Value::as_int)];
    numbers.extend(added.iter().map(integer));
    start.has_only_ascending_integers()
        && start.first().and_then(Value::as_int) >= Some(0)
        && numbers.is_sorted_by(|earlier, later| earlier < later)
        && numbers.last() < Some(&Some(bound))
}

/// Those of `candidates` that neither `start` nor an earlier one equals. `None` if `start` has repeats of its own.
fn new_items(start: &List, candidates: Vec<Val>, case: Case) -> Option<Vec<Val>> {
    if start.has_repeats(case) {
        return None;
    }
    let (mut seen, mut added) = (HashSet::new(), Vec::new());
    for item in candidates {
        let value = identity(&item).ok()?;
        if !start.has_item(&value, case) && seen.insert(case.key(&value)) {
            added.push(item);
        }
    }
    Some(added)
}

fn distinct(items: Vec<Val>, key: impl Fn(&Val) -> Result<Value>) -> Result<ListRef> {
    let (mut seen, mut kept) = (HashSet::with_capacity(items.len()), Vec::with_capacity(items.len()));
    for item in items {
        if seen.insert(key(&item)?) {
            kept.push(item);
        }
    }
    Ok(kept.into())
}

fn union(a: Items, b: Vec<Val>) -> Result<Val> {
    match union_of_grown(&a.0, &b).map(Val::from).or_else(|| union_of_integers(&a.0, &b)) {
        Some(union) => Ok(union),
        None => Ok(combine(a.0.to_vec().map_err(|error| error.blame(0))?, b, IntSet::union, |_, _| true)?.into()),
    }
}

/// A long list stays a stored one, and is not converted there and back.
fn union_of_integers(first: &Val, second: &[Val]) -> Option<Val> {
    let added: IntSet = second.iter().map(integer).collect::<Option<_>>()?;
    let list = first.as_list()?.as_many_scalars()?;
    let stored = |item: &Value| if let Value::Int(number) = item { Some(*number) } else { None };
    let union: List = list.iter().map(stored).collect::<Option<IntSet>>()?.union(&added).iter().collect();
    Some(union.into())
}

fn integer(item: &Val) -> Option<i64> {
    if let Val::Int(number) = item { Some(*number) } else { None }
}

/// `belongs` is told whether an item is in the first list and in the second.
fn combine(
    a: Vec<Val>,
    b: Vec<Val>,
    of_integers: fn(&IntSet, &IntSet) -> IntSet,
    belongs: fn(bool, bool) -> bool,
) -> Result<ListRef> {
    let integers = |items: &[Val]| items.iter().map(integer).collect();
    if let (Some(a), Some(b)) = (integers(&a), integers(&b)) {
        return Ok(of_integers(&a, &b).iter().map(Val::Int).collect());
    }
    // For each distinct item, its first occurrence and which lists have it.
    let mut found = IndexMap::with_capacity_and_hasher(a.len() + b.len(), RandomState::default());
    for (side, items) in [a, b].into_iter().enumerate() {
        for item in items {
            found.entry(identity(&item)?).or_insert((item, [false; 2])).1[side] = true;
        }
    }
    Ok(found.into_values().filter(|(_, [in_a, in_b])| belongs(*in_a, *in_b)).map(|(item, _)| item).collect())
}
