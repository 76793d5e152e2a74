use churten_template::{Error, Result, Val};
use churten_value::Type;

use crate::{Call, Declaration};

pub const LOOKUP: Declaration = Declaration {
    result: || Type::record([("key", Type::Any), ("value", Type::Any)]),
    ..Declaration::new("dict", "A `key` and a `value` for each entry of the dictionaries.", run).pure()
};

fn run(call: &Call) -> Result<Vec<Val>> {
    let mut entries = Vec::new();
    for term in call.terms {
        // Upstream's `loops` target matches on "lookup plugin expects a dictionary".
        let refusal = || Error::new(format!("this lookup plugin expects a dictionary, not {}", term.describe()));
        entries.extend(term.as_dict().ok_or_else(refusal)?.listed()?);
    }
    entries.into_iter().map(|(key, value)| Val::dict([("key".into(), key), ("value".into(), value)])).collect()
}
