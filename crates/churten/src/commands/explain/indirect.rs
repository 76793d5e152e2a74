//! Secrets that an expression reaches through `hostvars` or a lookup of variables, which its inputs do not show.

use std::collections::HashSet;

use churten_engine::Project;
use churten_engine::explain::{Explanation, is_secret};
use churten_source::Result;
use churten_vars::{HostScope, Site};

const WAYS_AROUND: [&str; 2] = ["hostvars", "vars"];

/// Marks as secret whatever reads in such a way and mentions the name of something encrypted, for any host.
pub fn mark_secrets(explanation: &mut Explanation, project: &Project, site: &Site) -> Result<()> {
    for input in &mut explanation.inputs {
        mark_secrets(input, project, site)?;
        explanation.is_secret |= input.is_secret;
    }
    let written = explanation.definitions.first().filter(|definition| !definition.value.is_plain());
    let text = written.map_or_else(|| explanation.expression.to_string(), |definition| definition.value.to_string());
    if !explanation.is_secret && words(&text).any(|word| WAYS_AROUND.contains(&word)) {
        let hosts = project.variables().inventory().hosts().to_vec();
        let scopes = hosts.into_iter().map(Some).chain([None]).map(|host| project.scope(site, host));
        explanation.is_secret = mentions_secret(&text, &scopes.collect::<Result<Vec<_>>>()?, &mut HashSet::new());
    }
    Ok(())
}

fn mentions_secret(text: &str, scopes: &[HostScope], seen: &mut HashSet<String>) -> bool {
    words(text).any(|name| {
        let mut definitions = scopes.iter().filter_map(|scope| scope.definition(name));
        seen.insert(name.to_owned())
            && definitions.any(|it| {
                is_secret(&it) || (!it.value.is_plain() && mentions_secret(&it.value.to_string(), scopes, seen))
            })
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
