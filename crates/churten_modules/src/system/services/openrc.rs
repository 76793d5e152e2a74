//! OpenRC's services and runlevels.

use std::collections::BTreeMap;

use crate::{Context, Failure};

/// The runlevels of every service that has a script.
pub fn runlevels(context: &Context) -> Result<BTreeMap<String, Vec<String>>, Failure> {
    let listing = context.tool("rc-update")?.untranslated().args(["show", "-v"]).query()?;
    let parse = |line: &str| {
        let (name, levels) = line.split_once('|')?;
        Some((name.trim().to_owned(), levels.split_whitespace().map(str::to_owned).collect()))
    };
    Ok(listing.stdout_text().lines().filter_map(parse).collect())
}

/// Each service's name and state, such as `started`.
pub fn states(context: &Context) -> Result<Vec<(String, String)>, Failure> {
    let listing = context.tool("rc-status")?.untranslated().args(["-a", "-s", "-m"]).query()?;
    let parse = |line: &str| {
        let (name, state) = line.strip_prefix(' ')?.split_once('[')?;
        Some((name.trim().to_owned(), state.split([' ', ']']).find(|word| !word.is_empty())?.to_owned()))
    };
    Ok(listing.stdout_text().lines().filter_map(parse).collect())
}
