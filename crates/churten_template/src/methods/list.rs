//! Methods of lists, tuples and ranges.

use crate::val::slice_indices;
use crate::{Args, Error, Function, ListRef, Result, Templar, Val, sort_by_keys};

pub(super) fn methods() -> Vec<Function> {
    let mut methods = vec![
        Function::new("append(self, item)", "Add an item at the end.", |list: ListRef, item: Val| list.push(item)),
        Function::new("extend(self, items)", "Add several items at the end.", extend),
        Function::new("insert(self, index, item)", "Add an item before a position.", insert),
        Function::new("pop(self, index=-1)", "Take an item out by its position.", pop),
        Function::new("remove(self, item)", "Take out the first equal item.", remove),
        Function::new("reverse(self)", "Turn the order round.", |list: ListRef| list.reverse()),
        Function::new("sort(self, *, key, reverse=false)", "Put the items in order.", sort),
        Function::new("clear(self)", "Take everything out.", |list: ListRef| list.replace(Vec::new())),
        Function::new("copy(self)", "A new list of the same items.", |list: ListRef| list.pick(0..list.len())),
    ];
    methods.extend(sequence_methods());
    methods
}

pub(super) fn sequence_methods() -> Vec<Function> {
    vec![
        Function::new("index(self, item, start, stop)", "The position of the first equal item.", index),
        Function::new("count(self, item)", "How many items are equal to this one.", count),
    ]
}

fn extend(list: ListRef, items: Val) -> Result<()> {
    list.extend(&items.to_vec().map_err(|error| error.blame(1))?.into())
}

fn insert(list: ListRef, index: i64, item: Val) -> Result<()> {
    let index = usize::try_from(index).unwrap_or_else(|_| list.len().saturating_add_signed(index as isize));
    list.insert(index, item)
}

fn pop(list: ListRef, index: i64) -> Result<Val> {
    let index = usize::try_from(index).ok().or_else(|| list.len().checked_add_signed(index as isize));
    let message = if list.is_empty() { "pop from empty list" } else { "pop index out of range" };
    index.and_then(|index| list.remove(index)).ok_or_else(|| Error::new(message))
}

fn remove(list: ListRef, item: Val) -> Result<()> {
    let found = Val::from(list.clone()).position(&item, 0..usize::MAX)?;
    list.remove(found.ok_or_else(|| Error::new("list.remove(x): x not in list"))?);
    Ok(())
}

fn sort(templar: &Templar, list: ListRef, key: Option<Val>, reverse: bool) -> Result<()> {
    let keyed = |item: Val| match &key {
        None => Ok((item.clone(), item)),
        Some(Val::Object(key)) => Ok((key.call(templar, Args::new(std::slice::from_ref(&item)))?, item)),
        Some(other) => Err(Error::expected("a function", other)),
    };
    let pairs = Val::from(list.clone()).to_vec()?.into_iter().map(keyed).collect::<Result<_>>()?;
    list.replace(sort_by_keys(pairs, reverse)?);
    Ok(())
}

fn index(sequence: Val, item: Val, start: Option<i64>, stop: Option<i64>) -> Result<usize> {
    let within = slice_indices(sequence.length()?, &start.into(), &stop.into(), &Val::None)?;
    match sequence.position(&item, within.start as usize..within.stop as usize)? {
        Some(position) => Ok(position),
        None => Err(Error::new(format!("the item is not in {}", sequence.type_name()))),
    }
}

fn count(sequence: Val, wanted: Val) -> Result<usize> {
    sequence.iter()?.map(|item| item.equals(&wanted).map(usize::from)).sum()
}
