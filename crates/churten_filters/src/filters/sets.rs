//! Lists as sets. Integers come out in Python's order, and anything else in the order in which it came.

use churten_pystd::int_set::IntSet;
use churten_template::{Error, Function, Items, ListRef, Result, Val};
use churten_value::{List, Value};
use foldhash::fast::RandomState;
use foldhash::{HashSet, HashSetExt};
use indexmap::IndexMap;

use crate::attribute::{Attribute, is_folded};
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
    if let Some(list) = scalars(&items).filter(|list| !attribute.is_given() && is_surely_distinct(list)) {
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

/// With these, a fact that grows in a loop stays a stored list, and is not converted there and back.
fn scalars(items: &Val) -> Option<List> {
    items.as_list()?.as_many_scalars()
}

/// Whether no two items are equal, whatever their letter case.
fn is_surely_distinct(list: &List) -> bool {
    let mut seen = HashSet::with_capacity(list.len());
    list.iter().all(|item| item.as_str().is_none_or(is_folded) && seen.insert(item))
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
    let added = || ListRef::from(b.clone()).as_scalars();
    match scalars(&a.0).and_then(|list| union_of_scalars(&list, &added()?)) {
        Some(union) => Ok(union.into()),
        None => Ok(combine(a.0.to_vec().map_err(|error| error.blame(0))?, b, IntSet::union, |_, _| true)?.into()),
    }
}

/// `None` if `list` has repeats.
fn union_of_scalars(list: &List, added: &List) -> Option<List> {
    let integers = |list: &List| list.iter().map(Value::as_int).collect::<Option<IntSet>>();
    if let Some(added) = integers(added)
        && let Some(list) = integers(list)
    {
        return Some(list.union(&added).iter().collect());
    }
    let mut seen = HashSet::with_capacity(list.len() + added.len());
    let is_distinct = list.iter().all(|item| seen.insert(item));
    is_distinct.then(|| list.followed_by(&added.iter().filter(|item| seen.insert(item)).collect()))
}

/// `belongs` is told whether an item is in the first list and in the second.
fn combine(
    a: Vec<Val>,
    b: Vec<Val>,
    of_integers: fn(&IntSet, &IntSet) -> IntSet,
    belongs: fn(bool, bool) -> bool,
) -> Result<ListRef> {
    let integers =
        |items: &[Val]| items.iter().map(|item| if let Val::Int(n) = item { Some(*n) } else { None }).collect();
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
