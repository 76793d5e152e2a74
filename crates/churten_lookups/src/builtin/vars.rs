use churten_config::settings;
use churten_template::{Error, Result, Val};
use churten_value::Value;

use crate::{Call, Declaration};

pub const LOOKUP: Declaration =
    Declaration::new("vars", "The values of the variables with these names.", run).options(Options::DECLARED).pure();

settings! {
    struct Options {
        /// The result for a variable that does not exist.
        default: Value = "default";
    }
}

fn run(call: &Call) -> Result<Vec<Val>> {
    let default = call.keyword("default").filter(|default| !default.is_none());
    let value = |term: &Val| {
        let name = term
            .as_str()
            .ok_or_else(|| Error::new(format!("Variable name must be 'str' not '{}'.", term.type_name())))?;
        let missing = || Error::undefined(format!("No variable named '{name}' was found."));
        // A fault stays in its place among the results, where `select('defined')` can drop it.
        Ok(call.templar.read(name).or_else(|| default.cloned()).unwrap_or_else(|| missing().into()))
    };
    call.terms.iter().map(value).collect()
}
