use churten_template::{Result, Val};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration =
    Declaration::new("indexed_items", "Like `items`, with each in a pair after its position.", run).of_lists().pure();

fn run(call: &Call) -> Result<Vec<Val>> {
    let items = crate::call::spread(call.terms.iter().cloned())?;
    Ok(items.into_iter().enumerate().map(|(index, item)| Val::tuple(vec![index.into(), item])).collect())
}
