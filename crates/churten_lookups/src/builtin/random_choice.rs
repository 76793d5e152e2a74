use churten_filters::entropy;
use churten_template::{Effect, Result, Val};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration =
    Declaration::new("random_choice", "One of the terms, at random.", run).only(Effect::Varies);

fn run(call: &Call) -> Result<Vec<Val>> {
    Ok(call.terms.get(entropy::below(call.terms.len())).cloned().into_iter().collect())
}
