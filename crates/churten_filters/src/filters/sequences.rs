//! Taking lists apart and putting them together.

use churten_source::limits::NESTING;
use churten_template::limits::{ITEMS, RENDER_SIZE};
use churten_template::{Error, Function, ListRef, Result, Stringified, Val};
use churten_value::Type;

use churten_value::List;

use crate::attribute::Attribute;
use crate::types;

pub fn family() -> Vec<Function> {
    vec![
        Function::new("length(obj)", "The number of items, characters or keys.", |items: Val| {
            items.length().map_err(|error| error.blame(0))
        })
        .alias(&["count"])
        .input(types::iterable),
        Function::new("first(seq)", "The first item. Undefined if there is none.", first)
            .input(types::iterable)
            .returns(types::item),
        Function::new("last(seq)", "The last item. Undefined if there is none.", last)
            .input(types::iterable)
            .returns(types::item),
        Function::new("reverse(value)", "The items, or the text, backwards.", reverse).input(types::iterable).returns(
            |given| match given.first() {
                Some(same @ (Type::Str | Type::List(_))) => same.clone(),
                _ => Type::Any,
            },
        ),
        Function::new(
            "join(value, d='', attribute)",
            "The items, or one attribute of each, as text with `d` between.",
            join,
        )
        .input(types::iterable),
        Function::new(
            "flatten(mylist, levels, skip_nulls=true)",
            "The items of nested lists in one list, without nulls and the strings `None` and `null`.",
            |items: Vec<Val>, levels: Option<f64>, skip_nulls: bool| match flatten_grown(&items, levels, skip_nulls) {
                Some(flat) => Ok(Val::from(flat)),
                None => flatten(items, levels, skip_nulls).map(Val::from),
            },
        )
        .returns(|_| types::any_list()),
        Function::new("batch(value, linecount, fill_with)", "The items in lists of a given length.", batch),
        Function::new("slice(value, slices, fill_with)", "The items in a given number of lists.", slice),
    ]
}

fn first(items: Val) -> Result<Val> {
    let first = items.iter().map_err(|error| error.blame(0))?.next();
    first.ok_or_else(|| Error::undefined("No first item, sequence was empty."))
}

fn last(items: Val) -> Result<Val> {
    let last = match &items {
        Val::List(_) | Val::Range(_) => items.own_item(&Val::Int(-1)),
        _ => items.iter().map_err(|error| error.blame(0))?.last(),
    };
    last.ok_or_else(|| Error::undefined("No last item, sequence was empty."))
}

fn reverse(items: Val) -> Result<Val> {
    match &items {
        Val::Str(text) => Ok(text.chars().rev().collect::<String>().into()),
        _ => Ok(items.to_vec().map_err(|error| error.blame(0))?.into_iter().rev().collect()),
    }
}

fn join(items: Val, separator: Stringified, attribute: Attribute) -> Result<String> {
    let mut joined = String::new();
    for (index, item) in items.iter().map_err(|error| error.blame(0))?.enumerate() {
        if index > 0 {
            joined += &separator;
        }
        attribute.of(&item).write_text(&mut joined)?;
        RENDER_SIZE.check(joined.len())?;
    }
    Ok(joined)
}

pub(super) fn flatten(items: Vec<Val>, levels: Option<f64>, skip_nulls: bool) -> Result<ListRef> {
    let mut flat = Vec::with_capacity(items.len());
    let mut open = vec![items.into_iter()];
    for visited in 0.. {
        ITEMS.check(visited / 2)?;
        let Some(innermost) = open.last_mut() else { break };
        match innermost.next() {
            None => drop(open.pop()),
            Some(item) if skip_nulls && (item.is_none() || spells_null(item.as_str())) => {}
            Some(item @ (Val::List(_) | Val::Tuple(_) | Val::Range(_)))
                if levels.is_none_or(|most| open.len() as f64 <= most) =>
            {
                NESTING.check(open.len())?;
                open.push(item.to_vec()?.into_iter());
            }
            Some(item) => flat.push(item),
        }
    }
    Ok(flat.into())
}

/// Where the first item is a long list of scalars, as in a fact that grows in a loop, the result shares that list.
fn flatten_grown(items: &[Val], levels: Option<f64>, skip_nulls: bool) -> Option<List> {
    let (first, rest) = items.split_first().filter(|_| levels.is_none_or(|most| most >= 1.0))?;
    let start = first.as_list()?.as_many_scalars()?;
    if skip_nulls && start.iter().any(|item| item.is_none() || spells_null(item.as_str())) {
        return None;
    }
    let added = flatten(rest.to_vec(), levels, skip_nulls).ok()?.as_scalars()?;
    ITEMS.check(start.len() + added.len()).ok()?;
    Some(start.followed_by(&added))
}

fn spells_null(text: Option<&str>) -> bool {
    matches!(text, Some("None" | "null"))
}

fn batch(items: Vec<Val>, length: i64, filler: Option<Val>) -> Result<Vec<ListRef>> {
    let length = positive(length)?;
    let mut batches: Vec<Vec<Val>> = items.chunks(length).map(<[Val]>::to_vec).collect();
    if let Some((last, filler)) = batches.last_mut().zip(filler) {
        ITEMS.check(length)?;
        last.resize(length, filler);
    }
    Ok(batches.into_iter().map(ListRef::from).collect())
}

fn slice(items: Vec<Val>, count: i64, filler: Option<Val>) -> Result<Vec<ListRef>> {
    let count = positive(count)?;
    ITEMS.check(count)?;
    let (shortest, longer) = (items.len() / count, items.len() % count);
    let mut items = items.into_iter();
    let slice = |index| {
        let filler = filler.clone().filter(|_| index >= longer);
        items.by_ref().take(shortest + usize::from(index < longer)).chain(filler).collect()
    };
    Ok((0..count).map(slice).collect())
}

fn positive(number: i64) -> Result<usize> {
    usize::try_from(number).ok().filter(|number| *number > 0).ok_or_else(|| Error::new("expected at least 1").blame(1))
}
