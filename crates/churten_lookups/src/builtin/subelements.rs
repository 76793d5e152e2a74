use churten_template::{Error, Result, Val};
use churten_value::{List, Map, Value};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration = Declaration::new(
    "subelements",
    "A pair of each dictionary with each item of the list that it has under a dotted key. A third term may be \
     `{skip_missing: true}`.",
    run,
)
.of_lists()
.pure();

fn run(call: &Call) -> Result<Vec<Val>> {
    // Upstream's `lookup_subelements` target matches on "expects a list of two or three".
    let refuse = |wanted: &str| Err(Error::new(format!("`subelements` expects a list of two or three terms{wanted}")));
    let terms = Val::list(call.terms.to_vec()).to_value()?;
    let ([container, path] | [container, path, _]) = terms.as_items() else { return refuse("") };
    let (elements, path): (Vec<&Value>, _) = match (container, path) {
        (Value::Map(result), Value::Str(_)) if was_skipped(result) => return Ok(Vec::new()),
        (Value::Map(map), Value::Str(path)) => (map.values().collect(), path),
        (Value::List(list), Value::Str(path)) => (list.iter().collect(), path),
        // Upstream's `lookup_subelements` target matches on "first a dict or a list" and "second a string".
        _ => return refuse(": first a dict or a list, and second a string that names the key"),
    };
    let skip_missing = match terms.as_items().get(2) {
        None => false,
        Some(Value::Map(flags)) => flags.get("skip_missing").and_then(Value::to_switch).unwrap_or(false),
        // Upstream's `lookup_subelements` target matches on the words before the comma.
        Some(_) => return refuse(": the optional third item must be a dict, such as `skip_missing: true`"),
    };

    let mut pairs = Vec::new();
    for element in elements {
        let refusal =
            || Error::new(format!("each item for `subelements` has to be a dictionary, not {}", element.describe()));
        let mut rest = element.as_map().ok_or_else(refusal)?.clone();
        if !was_skipped(&rest) {
            let items = take_list(&mut rest, path, skip_missing)?;
            pairs.extend(items.iter().map(|item| Val::tuple(vec![rest.clone().into(), item.into()])));
        }
    }
    Ok(pairs)
}

/// Elements may be the results of a loop.
fn was_skipped(result: &Map) -> bool {
    result.get("skipped").is_some_and(|skipped| skipped.as_bool() != Some(false))
}

/// The list is no longer in the dictionary that is paired with its items.
fn take_list(mut map: &mut Map, path: &str, skip_missing: bool) -> Result<List> {
    let missing = |message: String| if skip_missing { Ok(List::new()) } else { Err(Error::new(message)) };
    let mut keys = path.split('.').peekable();
    while let Some(key) = keys.next() {
        match (map.get(key).cloned(), keys.peek()) {
            (None, _) => {
                return missing(format!("could not find '{key}' key in iterated item"));
            }
            (Some(Value::List(list)), None) => {
                map.remove(key);
                return Ok(list);
            }
            (Some(other), None) => {
                // Upstream's `lookup_subelements` target matches on "should point to a list".
                return Err(Error::new(format!("{key} should point to a list, but leads to {}", other.describe())));
            }
            (Some(other), Some(_)) => match map.get_mut(key) {
                Some(Value::Map(inner)) => map = inner,
                // Upstream's `lookup_subelements` target matches on "should point to a dictionary".
                _ => return missing(format!("{key} should point to a dictionary, but leads to {}", other.describe())),
            },
        }
    }
    Ok(List::new())
}
