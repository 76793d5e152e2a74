use churten_source::{Diagnostic, notices};
use churten_template::{Argument, Result, Val};
use churten_value::Text;

use crate::{Call, Declaration};

pub const LOOKUP: Declaration =
    Declaration::new("inventory_hostnames", "The names of the hosts that match the patterns.", run).of_strings().pure();

fn run(call: &Call) -> Result<Vec<Val>> {
    let patterns = crate::call::spread(call.terms.iter().cloned())?;
    let patterns = patterns.iter().map(Text::from_val).collect::<Result<Vec<_>>>()?;
    // Even with `host_pattern_mismatch=error`, matching nothing is no failure here.
    let hosts = call.context.hosts_matching(&patterns).unwrap_or_else(|error| {
        notices::warn(Diagnostic::warning(error.message.clone()));
        Vec::new()
    });
    Ok(hosts.into_iter().map(Val::Str).collect())
}
