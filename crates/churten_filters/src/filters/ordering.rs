//! Sorting, and what follows from an order. Strings compare without regard to case unless that is asked for.

use churten_template::{Argument, DictRef, Error, Function, ListRef, Result, Tuple, Val, sort_by_keys};
use churten_value::Text;

use crate::attribute::{Attribute, fold_case};
use crate::types;

pub fn family() -> Vec<Function> {
    vec![
        Function::new(
            "sort(value, reverse=false, case_sensitive=false, attribute)",
            "The items in order, or in the order of attributes, which commas separate.",
            sort,
        )
        .returns(types::items),
        Function::new(
            "dictsort(value, case_sensitive=false, by='key', reverse=false)",
            "A dictionary's pairs in the order of their `key` or `value`.",
            dictsort,
        )
        .returns(types::lists_of_any),
        Function::new("min(value, case_sensitive=false, attribute)", "The smallest item.", min).returns(types::item),
        Function::new("max(value, case_sensitive=false, attribute)", "The largest item.", max).returns(types::item),
        Function::new(
            "groupby(value, attribute, default, case_sensitive=false)",
            "Pairs of a `grouper` and the `list` of the items whose attribute it is, in order.",
            groupby,
        ),
    ]
}

fn sort(items: Vec<Val>, reverse: bool, case_sensitive: bool, attribute: Option<Val>) -> Result<ListRef> {
    let attributes = match attribute.unwrap_or_default() {
        Val::Str(paths) => paths.split(',').map(Attribute::parse).collect(),
        other => vec![Attribute::from_val(&other)?],
    };
    let key = |item: &Val| -> Result<Vec<Val>> {
        attributes.iter().map(|attribute| attribute.key(item, case_sensitive)).collect()
    };
    let mut keyed = items.into_iter().map(|item| Ok((key(&item)?, item))).collect::<Result<Vec<_>>>()?;
    // Inside a tuple, equal keys need have no order, such as two nulls. Strings and numbers are quicker bare.
    let is_bare = keyed.iter().all(|(keys, _)| matches!(&keys[..], [key] if key.is_number() || key.as_str().is_some()));
    let keyed = keyed.drain(..).map(|(mut keys, item)| (if is_bare { keys.remove(0) } else { Val::tuple(keys) }, item));
    Ok(sort_by_keys(keyed.collect(), reverse).map_err(|error| error.blame(0))?.into())
}

fn dictsort(dict: DictRef, case_sensitive: bool, by: Text, reverse: bool) -> Result<ListRef> {
    let position = ["key", "value"].iter().position(|part| by == *part);
    let position = position.ok_or_else(|| Error::new("You can only sort by either \"key\" or \"value\""))?;
    let pairs = dict.listed()?.into_iter().map(|(key, value)| vec![key, value]);
    let keyed = pairs.map(|pair| (fold_case(pair[position].clone(), case_sensitive), Val::tuple(pair)));
    Ok(sort_by_keys(keyed.collect(), reverse)?.into())
}

fn min(items: Vec<Val>, case_sensitive: bool, attribute: Attribute) -> Result<Val> {
    best(items, case_sensitive, &attribute, |key, best| key.is_less(best))
}

fn max(items: Vec<Val>, case_sensitive: bool, attribute: Attribute) -> Result<Val> {
    best(items, case_sensitive, &attribute, |key, best| best.is_less(key))
}

fn best(
    items: Vec<Val>,
    case_sensitive: bool,
    attribute: &Attribute,
    beats: fn(&Val, &Val) -> Result<bool>,
) -> Result<Val> {
    let mut best: Option<(Val, Val)> = None;
    for item in items {
        let key = attribute.key(&item, case_sensitive)?;
        if best.as_ref().map_or(Ok(true), |(best, _)| beats(&key, best)).map_err(|error| error.blame(0))? {
            best = Some((key, item));
        }
    }
    Ok(best.ok_or_else(|| Error::undefined("No aggregated item, sequence was empty."))?.1)
}

fn groupby(items: Vec<Val>, attribute: Val, default: Option<Val>, case_sensitive: bool) -> Result<ListRef> {
    let attribute = Attribute::from_val(&attribute)?;
    let keyed = items.into_iter().map(|item| {
        let grouper = attribute.of_or(&item, default.as_ref()).defined()?;
        let key = fold_case(grouper.clone(), case_sensitive);
        Ok((key.clone(), (key, grouper, item)))
    });
    let mut groups: Vec<(Val, Val, Vec<Val>)> = Vec::new();
    for (key, grouper, item) in sort_by_keys(keyed.collect::<Result<_>>()?, false)? {
        match groups.last_mut() {
            Some((last, _, members)) if last.equals(&key)? => members.push(item),
            _ => groups.push((key, grouper, vec![item])),
        }
    }
    let group = |(_, grouper, members)| Tuple::named(&["grouper", "list"], vec![grouper, Val::list(members)]);
    Ok(groups.into_iter().map(group).collect())
}
