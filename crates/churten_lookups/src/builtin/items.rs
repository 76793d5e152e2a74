use churten_template::{Result, Val};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration =
    Declaration::new("items", "The terms, with the items of any list among them in its place.", run).pure();

fn run(call: &Call) -> Result<Vec<Val>> {
    crate::call::spread(call.terms.iter().cloned())
}
