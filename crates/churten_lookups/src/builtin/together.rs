use churten_template::{Error, Result, Val};

use crate::call::spread;
use crate::{Call, Declaration};

pub const LOOKUP: Declaration =
    Declaration::new("together", "The lists side by side, with null where one has ended.", run).of_lists().pure();

fn run(call: &Call) -> Result<Vec<Val>> {
    let lists = call.terms.iter().map(Val::to_vec).collect::<Result<Vec<_>>>()?;
    let longest = lists.iter().map(Vec::len).max();
    // Upstream's `lookup_together` target matches on these words.
    let longest = longest.ok_or_else(|| Error::new("with_together requires at least one element in each list"))?;
    let row = |index| spread(lists.iter().map(|list| list.get(index).cloned().unwrap_or_default())).map(Val::list);
    (0..longest).map(row).collect()
}
