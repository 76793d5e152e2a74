use churten_pystd::re::{self, Flags};
use churten_template::{Error, Result, Val};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration =
    Declaration::new("varnames", "The names of the variables that match the patterns.", run).of_strings().pure();

fn run(call: &Call) -> Result<Vec<Val>> {
    let (names, mut matching) = (call.templar.scope().names(), Vec::new());
    for term in call.terms {
        let pattern =
            term.as_str().ok_or_else(|| Error::expected("a string", term).context("Invalid setting identifier"))?;
        let refusal = |error| Error::new(format!("Unable to use \"{pattern}\" as a search parameter: {error}"));
        let regex = re::compile(pattern, Flags::NONE).map_err(refusal)?;
        for name in &names {
            if regex.is_found(name).map_err(refusal)? {
                matching.push(name.into());
            }
        }
    }
    Ok(matching)
}
