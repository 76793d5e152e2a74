//! A variable that came along when one role was copied from another.

use std::path::Path;

use super::files::is_yaml;
use super::looks;
use super::mentions::Mentions;
use super::peers;
use super::place::Place;
use super::project::role_holding;

/// For `proxy_port` at a place in the role `web`: the role `proxy`, and `web_port`. That takes each role to define its
/// own name, and nothing to use the two roles together.
pub(crate) fn in_own_role(mentions: &Mentions, name: &str, place: &Place) -> Option<(String, String)> {
    let file = place.id().0?.path();
    let is_code = |directory: &&Path| ["handlers", "tasks", "templates"].iter().any(|part| directory.ends_with(part));
    let own = file.ancestors().find(is_code)?.parent()?;
    let own_name = own.file_name()?.to_str()?;
    let defaults = own.join("defaults");

    let own_names: Vec<String> =
        mentions.texts_below(&defaults).flat_map(|(_, text)| peers::variables_in(text)).collect();
    // The longest ending that is shared says most.
    let endings = name.match_indices('_').map(|(start, _)| start).filter(|start| *start > 0);
    let (prefix, twin) = endings.map(|start| name.split_at(start)).find_map(|(prefix, ending)| {
        let twin = own_names
            .iter()
            .find(|twin| twin.strip_suffix(ending).is_some_and(|start| is_prefix_of(start, own_name)))?;
        Some((prefix, twin.clone()))
    })?;
    let definitions = mentions.files_defining(name);
    let other = definitions.iter().find_map(|file| role_holding(file)).filter(|other| *other != own)?;
    let other_name = other.file_name()?.to_str().filter(|other| is_prefix_of(prefix, other))?;
    let uses_both = |(path, text): (&Path, &str)| {
        let is_caller = is_yaml(path) && (path.starts_with(own) || text.contains(own_name));
        let names_roles = || text.contains("_role:") || text.contains("dependencies:") || looks::like_playbook(text);
        is_caller && names_role(text, other_name) && names_roles()
    };
    let is_copy = definitions.iter().all(|file| file.starts_with(other))
        && !place.names(&twin)
        && !mentions.texts().any(uses_both);
    is_copy.then(|| (other_name.to_owned(), twin))
}

fn names_role(text: &str, role: &str) -> bool {
    text.match_indices(role).any(|(start, _)| !text[start + role.len()..].starts_with('_'))
}

/// Whether a role's variables may well start so: with its name, or with its first word or more of that.
fn is_prefix_of(prefix: &str, role: &str) -> bool {
    let role = role.replace('-', "_");
    let first_word = role.split('_').next().unwrap_or_default();
    prefix == role || (!prefix.contains('_') && prefix.starts_with(first_word))
}
