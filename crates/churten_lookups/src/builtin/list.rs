use churten_template::{Result, Val};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration = Declaration::new("list", "The terms as they are.", run).pure();

fn run(call: &Call) -> Result<Vec<Val>> {
    Ok(call.terms.to_vec())
}
