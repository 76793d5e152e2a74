//! A variable that came along when one role was copied from another.

use std::collections::BTreeSet;
use std::path::Path;

use super::files::is_yaml;
use super::mentions::Mentions;
use super::place::Place;
use super::project::role_holding;
use super::{looks, peers};

/// For `proxy_port` at a place in the role `web`: the role `proxy`, and `web_port`. That takes each role to define its
/// own name, and nothing to read `web_port` or nothing to use the two roles together.
pub(crate) fn in_own_role(mentions: &Mentions, name: &str, place: &Place) -> Option<(String, String)> {
    const PARTS: [&str; 5] = ["defaults", "handlers", "tasks", "templates", "vars"];
    let file = place.id().0?.path();
    let own = file.ancestors().find(|directory| PARTS.iter().any(|part| directory.ends_with(part)))?.parent()?;
    let definitions = mentions.files_defining(name);
    if definitions.iter().any(|file| file.starts_with(own)) {
        return None;
    }
    let other =
        role_holding(definitions.first()?).filter(|other| definitions.iter().all(|file| file.starts_with(other)))?;
    let (own, other) = (Role::at(mentions, own)?, Role::at(mentions, other)?);

    // The longest ending that is shared says most.
    let endings = name.match_indices('_').map(|(start, _)| start).filter(|start| *start > 0);
    let (prefix, twin) = endings.map(|start| name.split_at(start)).find_map(|(prefix, ending)| {
        let is_twin = |twin: &&String| twin.strip_suffix(ending).is_some_and(|start| own.has_prefix(start));
        Some((prefix, own.defaults.iter().find(is_twin)?))
    })?;
    let uses_both = |(path, text): (&Path, &str)| {
        let is_caller = is_yaml(path) && (path.starts_with(own.path) || text.contains(own.name));
        let names_roles =
            || text.contains("_role:") || text.contains("dependencies:") || looks::like_playbook(path, text);
        is_caller && (other.is_named_in(text) || path.starts_with(other.path)) && names_roles()
    };
    let is_twin_unread = mentions.of(twin).reads() == 0;
    let is_copy =
        other.has_prefix(prefix) && !place.names(twin) && (is_twin_unread || !mentions.texts().any(uses_both));
    is_copy.then(|| (other.name.to_owned(), twin.clone()))
}

/// Whether most defaults of a role start with `prefix`, and `name` is one. A role's own repository has another name
/// than the role.
pub(crate) fn is_usual_prefix(mentions: &Mentions, role: &Path, prefix: &str, name: &str) -> bool {
    mentions.files_defining(name).iter().any(|file| file.starts_with(role))
        && Role::at(mentions, role).is_some_and(|role| role.defaults.contains(name) && role.mostly_starts_with(prefix))
}

struct Role<'a> {
    path: &'a Path,
    name: &'a str,
    defaults: BTreeSet<String>,
}

impl<'a> Role<'a> {
    fn at(mentions: &Mentions, path: &'a Path) -> Option<Self> {
        let directory = path.join("defaults");
        let defaults = mentions.texts_below(&directory).flat_map(|(_, text)| peers::variables_in(text)).collect();
        Some(Self { path, name: path.file_name()?.to_str()?, defaults })
    }

    fn is_named_in(&self, text: &str) -> bool {
        text.match_indices(self.name).any(|(start, _)| !text[start + self.name.len()..].starts_with('_'))
    }

    /// Whether the role's variables may well start so: with its name, with its first word or more of that, or as most
    /// of them do.
    fn has_prefix(&self, prefix: &str) -> bool {
        let name = self.name.replace('-', "_");
        let first_word = name.split('_').next().unwrap_or_default();
        prefix == name || (!prefix.contains('_') && prefix.starts_with(first_word)) || self.mostly_starts_with(prefix)
    }

    fn mostly_starts_with(&self, prefix: &str) -> bool {
        const FEWEST: usize = 4;
        let start = format!("{prefix}_");
        let count = self.defaults.iter().filter(|default| default.starts_with(&start)).count();
        count >= FEWEST && count * 4 >= self.defaults.len() * 3
    }
}
