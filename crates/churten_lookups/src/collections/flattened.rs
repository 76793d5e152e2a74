use churten_pystd::text::strip;
use churten_source::limits::NESTING;
use churten_template::limits::ITEMS;
use churten_template::{Result, Val};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration = Declaration::new(
    "community.general.flattened",
    "The items of lists nested to any depth. The string `None` or `null` ends the list that it is in.",
    run,
)
.pure();

fn run(call: &Call) -> Result<Vec<Val>> {
    let mut flat = Vec::new();
    collect(call.terms.to_vec(), 0, &mut flat)?;
    Ok(flat)
}

fn collect(items: Vec<Val>, depth: usize, flat: &mut Vec<Val>) -> Result<()> {
    NESTING.check(depth)?;
    for item in items {
        match only_item(item, depth)? {
            Val::Str(text) if text == "None" || text == "null" => break,
            Val::Str(text) if strip(&text) != text.as_str() => collect(vec![strip(&text).into()], depth, flat)?,
            list @ Val::List(_) => collect(list.to_vec()?, depth + 1, flat)?,
            other => flat.push(other),
        }
        ITEMS.check(flat.len())?;
    }
    Ok(())
}

/// A list of one item stands for that item.
fn only_item(item: Val, depth: usize) -> Result<Val> {
    NESTING.check(depth)?;
    match item.as_list().filter(|list| list.len() == 1).and_then(|list| list.get(0)) {
        Some(inner) => only_item(inner, depth + 1),
        None => item.defined(),
    }
}
