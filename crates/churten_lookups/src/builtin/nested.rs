use churten_template::limits::ITEMS;
use churten_template::{Error, Result, Val};

use crate::call::spread;
use crate::{Call, Declaration};

pub const LOOKUP: Declaration =
    Declaration::new("nested", "Every way to take one item from each list.", run).of_lists().pure();

fn run(call: &Call) -> Result<Vec<Val>> {
    let Some((first, others)) = call.terms.split_first() else {
        return Err(Error::new("`nested` needs one list or more to combine"));
    };
    let mut rows = first.to_vec()?;
    for list in others {
        let items = list.to_vec()?;
        ITEMS.check(rows.len().saturating_mul(items.len()))?;
        let pairs = rows.iter().flat_map(|row| items.iter().map(move |item| [row.clone(), item.clone()]));
        rows = pairs.map(|pair| spread(pair).map(Val::list)).collect::<Result<_>>()?;
    }
    rows.iter().map(|row| spread(row.iter()?).map(Val::list)).collect()
}
