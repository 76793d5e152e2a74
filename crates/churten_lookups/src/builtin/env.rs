use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use churten_config::settings;
use churten_source::{Source, Span};
use churten_template::{Error, Result, Val};
use churten_value::{Text, Value};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration = Declaration::new("env", "The values of the controller's environment variables.", run)
    .options(Options::DECLARED)
    .of_strings()
    .accepting_undefined()
    .pure();

/// What `undef()` says when it is given no hint.
const BARE_UNDEF: &str = "Mandatory variable has not been overridden";

settings! {
    struct Options {
        /// The result for a variable that is not set. With `undef()`, it is undefined.
        default: Value = "default", default("");
    }
}

fn run(call: &Call) -> Result<Vec<Val>> {
    let value = |term: &Text| {
        let name = term.split_whitespace().next().ok_or_else(|| Error::new("the name of the variable is empty"))?;
        Ok(match (call.environment_variable(name), call.keyword("default")) {
            (Some(value), _) => value.untrusted().at(origin_of(name)).into(),
            (None, Some(Val::Fault(error))) if error.message().starts_with(BARE_UNDEF) => {
                Error::undefined(format!("The environment variable '{name}' is not set.")).into()
            }
            (None, None | Some(Val::None)) => "".into(),
            (None, Some(default)) => default.clone(),
        })
    };
    call.strings()?.iter().map(value).collect()
}

/// Lets an error or `explain` say where the value is from. Sources are kept for good, so there is one for each name.
fn origin_of(name: &str) -> Span {
    static ORIGINS: Mutex<BTreeMap<String, Span>> = Mutex::new(BTreeMap::new());
    let register = || Source::named(format!("<environment variable '{name}'>"), "").secret().register().span(0..0);
    *ORIGINS.lock().unwrap_or_else(PoisonError::into_inner).entry(name.into()).or_insert_with(register)
}
