//! A variable that came along when one role was copied from another.

use std::path::Path;

use super::files::is_yaml;
use super::mentions::Mentions;
use super::place::Place;
use super::project::{looks_like_playbook, role_holding};

/// For `proxy_port` at a place in the role `web`: the role `proxy`, and `web_port`. That takes each role to define its
/// own name, and nothing to use the two roles together.
pub(crate) fn in_own_role(mentions: &Mentions, name: &str, place: &Place) -> Option<(String, String)> {
    let file = place.id().0?.path();
    let is_code = |directory: &&Path| ["handlers", "tasks", "templates"].iter().any(|part| directory.ends_with(part));
    let own = file.ancestors().find(is_code)?.parent()?;
    let own_name = own.file_name()?.to_str()?;
    let own_prefix = own_name.replace('-', "_");
    let twin_for = |suffix: &str| format!("{own_prefix}{suffix}");
    // Going through the files is costly, and most names have no twin.
    let has_twin = |(start, _): (usize, &str)| mentions.of(&twin_for(&name[start..])).is_defined();
    if name.starts_with(&own_prefix) || !name.match_indices('_').any(has_twin) {
        return None;
    }
    let definitions = mentions.files_defining(name);
    let other = definitions.iter().find_map(|file| role_holding(file))?;
    let other_name = other.file_name()?.to_str()?;
    let twin = twin_for(name.strip_prefix(&other_name.replace('-', "_"))?);
    let uses_both = |(path, text): (&Path, &str)| {
        let is_caller = is_yaml(path) && (path.starts_with(own) || text.contains(own_name));
        let names_roles = || text.contains("_role:") || text.contains("dependencies:") || looks_like_playbook(text);
        is_caller && names_role(text, other_name) && names_roles()
    };
    let is_copy = definitions.iter().all(|file| file.starts_with(other))
        && mentions.files_defining(&twin).iter().any(|file| file.starts_with(own))
        && !place.names(&twin)
        && !mentions.texts().any(uses_both);
    is_copy.then(|| (other_name.to_owned(), twin))
}

fn names_role(text: &str, role: &str) -> bool {
    text.match_indices(role).any(|(start, _)| !text[start + role.len()..].starts_with('_'))
}
