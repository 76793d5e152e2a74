//! Between dictionaries and lists.

use churten_template::{DictRef, Error, Function, ListRef, Result, Val};
use churten_value::{Text, Type};

use crate::types;

pub fn family() -> Vec<Function> {
    vec![
        Function::new("items(value)", "A dictionary's keys and values, as pairs.", items).returns(types::lists_of_any),
        Function::new(
            "dict2items(mydict, key_name='key', value_name='value')",
            "A dictionary as a list of dictionaries that each have a key and a value.",
            dict2items,
        )
        .input(types::any_map)
        .returns(|_| Type::list(types::any_map())),
        Function::new(
            "items2dict(mylist, key_name='key', value_name='value')",
            "The reverse of `dict2items`.",
            items2dict,
        )
        .input(types::any_list),
        Function::new(
            "subelements(obj, subelement_obj, skip_missing=false)",
            "A pair of each dictionary with each item of the list that it has under a dotted key.",
            subelements,
        )
        .input(types::list_or_map)
        .returns(types::lists_of_any),
        Function::new(
            "rekey_on_member(data, key, duplicates='error')",
            "Dictionaries under the value of one of their members. `duplicates` may be `overwrite`.",
            rekey_on_member,
        )
        .input(types::list_or_map),
    ]
}

fn items(dict: DictRef) -> Result<ListRef> {
    Ok(dict.listed()?.into_iter().map(|(key, value)| Val::tuple(vec![key, value])).collect())
}

fn dict2items(dict: Val, key_name: Val, value_name: Val) -> Result<ListRef> {
    let Val::Dict(dict) = &dict else {
        return Err(Error::new(format!("dict2items requires a dictionary, got {} instead.", dict.kind())).blame(0));
    };
    dict.listed()?
        .into_iter()
        .map(|(key, value)| Val::dict([(key_name.clone(), key), (value_name.clone(), value)]))
        .collect()
}

fn items2dict(list: Val, key_name: Val, value_name: Val) -> Result<DictRef> {
    let refuse = |wanted: &str, found: &Val| {
        Error::new(format!("items2dict requires {wanted}, got {} instead.", found.describe()))
    };
    if !matches!(list, Val::List(_) | Val::Tuple(_)) {
        return Err(refuse("a list", &list).blame(0));
    }
    let dict = DictRef::default();
    for item in list.to_vec()? {
        match (item.own_item(&key_name), item.own_item(&value_name)) {
            (Some(key), Some(value)) => dict.insert(&key, value.defined()?)?,
            _ if item.as_dict().is_none() => return Err(refuse("a list of dictionaries", &item)),
            _ => {
                let (key, value) = (key_name.repr()?, value_name.repr()?);
                // Upstream's `filter_core` target matches on these words.
                return Err(refuse(
                    &format!("each dictionary in the list to contain the keys {key} and {value}"),
                    &item,
                ));
            }
        }
    }
    Ok(dict)
}

/// The values of a dictionary, or the items of a list.
fn members(container: &Val, refusal: &str) -> Result<Vec<Val>> {
    match container {
        Val::Dict(dict) => dict.iter().map(|(_, value)| value.defined()).collect(),
        Val::List(_) | Val::Tuple(_) => container.to_vec(),
        _ => Err(Error::new(refusal).blame(0)),
    }
}

fn subelements(container: Val, path: Val, skip_missing: bool) -> Result<ListRef> {
    // Upstream's `filter_core` target matches on these words.
    let elements = members(&container, "obj must be a list of dicts or a nested dict")?;
    let path = match &path {
        Val::Str(dotted) => dotted.split('.').map(Val::from).collect(),
        Val::List(_) => path.to_vec()?,
        // Upstream's `filter_core` target matches on "subelements must be a list or a string".
        _ => {
            return Err(Error::new(format!("subelements must be a list or a string: this is {}", path.kind())).blame(1));
        }
    };
    let pairs = ListRef::from(Vec::new());
    for element in elements {
        for inner in nested_list(&element, &path, skip_missing)? {
            pairs.push(Val::tuple(vec![element.clone(), inner]))?;
        }
    }
    Ok(pairs)
}

fn nested_list(element: &Val, path: &[Val], skip_missing: bool) -> Result<Vec<Val>> {
    let mut value = element.clone();
    for key in path {
        value = match (value.own_item(key), &value) {
            (Some(member), _) => member.defined()?,
            (None, Val::Dict(_)) if skip_missing => return Ok(Vec::new()),
            (None, Val::Dict(_)) => {
                return Err(Error::new(format!("could not find {} key in iterated item", key.repr()?)));
            }
            _ => {
                // Upstream's `filter_core` target matches on "should point to a dictionary".
                return Err(Error::new(format!(
                    "{} should point to a dictionary, but leads to {}",
                    key.repr()?,
                    value.describe()
                )));
            }
        };
    }
    match (&value, path.last()) {
        (Val::List(_), _) => value.to_vec(),
        (_, Some(key)) => {
            // Upstream's `filter_core` target matches on "should point to a list".
            Err(Error::new(format!("{} should point to a list, but leads to {}", key.repr()?, value.describe())))
        }
        (_, None) => {
            Err(Error::new(format!("subelements is empty, so each item must be a list, not {}", value.kind())))
        }
    }
}

fn rekey_on_member(container: Val, name: Val, duplicates: Text) -> Result<DictRef> {
    if duplicates != "error" && duplicates != "overwrite" {
        // Upstream's `filter_mathstuff` target matches on these words.
        return Err(Error::new(format!("duplicates parameter to rekey_on_member has unknown value '{duplicates}'")));
    }
    let rekeyed = DictRef::default();
    for item in members(&container, "Type is not a valid list, set, or dict")? {
        // Upstream's `filter_mathstuff` target matches on these words.
        let dict = item.as_dict().ok_or_else(|| Error::new("List item is not a valid dict"))?;
        let Some(key) = dict.get(&name)? else {
            return Err(Error::new(format!("Key {} was not found.", name.repr()?)));
        };
        if duplicates == "error" && rekeyed.contains(&key)? {
            // Upstream's `filter_mathstuff` target matches on these words.
            return Err(Error::new(format!("The value of {} is not unique, cannot convert to dict.", name.repr()?)));
        }
        rekeyed.insert(&key, item)?;
    }
    Ok(rekeyed)
}
