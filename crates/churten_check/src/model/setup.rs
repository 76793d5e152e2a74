//! What any `ansible.cfg` of the project says. A large project has several, and is run from their directories or with
//! one that a tool installs, so the one that the check is run with is not the whole truth.

use std::path::Path;

use churten_loader::paths;

use crate::model::mentions::Mentions;

/// These are in many a search path without ever being used.
const STANDARD_DIRECTORIES: [&str; 4] = [".ansible/", "/etc/ansible", "/usr/share/ansible", "/usr/local/"];

/// Each value of the settings, with the directory of its file.
fn values<'a>(mentions: &'a Mentions, keys: &'a [&str]) -> impl Iterator<Item = (&'a Path, &'a str)> {
    let files = mentions.texts().filter(|(path, _)| path.extension().is_some_and(|extension| extension == "cfg"));
    files.flat_map(move |(path, text)| {
        let settings = text.lines().filter_map(|line| line.split_once('='));
        settings.filter(|(key, _)| keys.contains(&key.trim())).map(|(_, value)| (paths::parent(path), value.trim()))
    })
}

fn lacks_directory(mentions: &Mentions, keys: &[&str]) -> bool {
    values(mentions, keys).any(|(base, list)| {
        let mut own = list.split(':').filter(|entry| !STANDARD_DIRECTORIES.iter().any(|usual| entry.contains(usual)));
        own.any(|entry| !base.join(entry.trim()).exists())
    })
}

pub(crate) fn lacks_plugin_directory(mentions: &Mentions, for_modules: bool) -> bool {
    match for_modules {
        true => lacks_directory(mentions, &["action_plugins", "library"]),
        false => lacks_directory(mentions, &["filter_plugins", "lookup_plugins", "test_plugins"]),
    }
}

pub(crate) fn lacks_role_directory(mentions: &Mentions) -> bool {
    lacks_directory(mentions, &["roles_path"])
}

pub(crate) fn lacks_inventory(mentions: &Mentions) -> bool {
    values(mentions, &["inventory"]).any(|(base, list)| list.split(',').all(|entry| !base.join(entry.trim()).exists()))
}

/// Zuul caches them too.
pub(crate) fn caches_facts(mentions: &Mentions) -> bool {
    values(mentions, &["fact_caching"]).any(|(_, plugin)| plugin != "memory")
        || ["ANSIBLE_CACHE_PLUGIN", "zuul"].iter().any(|word| mentions.of(word).count() > 0)
}

pub(crate) fn merges_dictionaries(mentions: &Mentions) -> bool {
    values(mentions, &["hash_behaviour"]).any(|(_, value)| value == "merge")
}

pub(crate) fn jinja_extensions(mentions: &Mentions) -> impl Iterator<Item = &str> {
    values(mentions, &["jinja2_extensions"]).flat_map(|(_, list)| list.split(',')).map(str::trim)
}
