//! Methods of dicts. In Ansible `keys`, `values` and `items` give lists, not views.

use crate::{DictRef, Error, Function, Keywords, Rest, Result, Val};

pub(super) fn methods() -> Vec<Function> {
    vec![
        Function::new("get(self, key, default=none)", "The value under a key, or the default.", get),
        Function::new("items(self)", "The pairs of key and value.", items),
        Function::new("keys(self)", "The keys.", |dict: DictRef| dict.keys()),
        Function::new("values(self)", "The values.", values),
        Function::new("update(self, *pairs, **keywords)", "Set several keys.", |dict, pairs, keywords| {
            updated(dict, pairs, keywords).map(drop)
        }),
        Function::new("pop(self, key, *default)", "Take a key out and give its value.", pop),
        Function::new("popitem(self)", "Take out the last pair.", pop_item),
        Function::new(
            "setdefault(self, key, default=none)",
            "The value under a key, set first if it is missing.",
            set_default,
        ),
        Function::new("copy(self)", "A new dictionary of the same pairs.", |dict: DictRef| dict.copy()),
        Function::new("clear(self)", "Take everything out.", |dict: DictRef| dict.clear()),
        Function::new("fromkeys(self, keys, value=none)", "A new dictionary with one value for all keys.", from_keys),
    ]
}

fn get(dict: DictRef, key: Val, default: Val) -> Result<Val> {
    Ok(dict.get(&key)?.unwrap_or(default))
}

fn items(dict: DictRef) -> Result<Vec<Val>> {
    Ok(dict.listed()?.into_iter().map(|(key, value)| Val::tuple(vec![key, value.handed_over()])).collect())
}

fn values(dict: DictRef) -> Result<Vec<Val>> {
    Ok(dict.listed()?.into_iter().map(|(_, value)| value.handed_over()).collect())
}

/// `pairs` is at most one dict or list of pairs.
pub(crate) fn updated(dict: DictRef, pairs: Rest, keywords: Keywords) -> Result<DictRef> {
    match &*pairs {
        [] => {}
        [Val::Dict(other)] => other.listed()?.into_iter().try_for_each(|(key, value)| dict.insert(&key, value))?,
        [pairs] => {
            for (index, pair) in pairs.iter()?.enumerate() {
                let [key, value] = <[Val; 2]>::try_from(pair.to_vec()?).map_err(|found| {
                    Error::new(format!(
                        "dictionary update sequence element #{index} has length {}; 2 is required",
                        found.len()
                    ))
                })?;
                dict.insert(&key, value)?;
            }
        }
        more => return Err(Error::new(format!("expected at most 1 argument, got {}", more.len()))),
    }
    keywords.0.into_iter().try_for_each(|(name, value)| dict.insert(&name.into(), value))?;
    Ok(dict)
}

fn pop(dict: DictRef, key: Val, default: Rest) -> Result<Val> {
    if default.len() > 1 {
        return Err(Error::new("pop() takes a key and at most one default"));
    }
    match dict.remove(&key)?.or(default.first().cloned()) {
        Some(value) => Ok(value),
        None => Err(Error::new("the dictionary has no such key").blame(0)),
    }
}

fn pop_item(dict: DictRef) -> Result<Val> {
    let (key, value) = dict.pop_last().ok_or_else(|| Error::new("popitem(): dictionary is empty"))?;
    Ok(Val::tuple(vec![key, value.defined()?]))
}

fn set_default(dict: DictRef, key: Val, default: Val) -> Result<Val> {
    match dict.get(&key)? {
        Some(value) => Ok(value),
        None => dict.insert(&key, default.clone()).map(|()| default),
    }
}

fn from_keys(_: DictRef, keys: Vec<Val>, value: Val) -> Result<Val> {
    Val::dict(keys.into_iter().map(|key| (key, value.clone())))
}
