//! A variable that the peers of a file or a role define, and that it has forgotten.

use std::collections::BTreeSet;
use std::path::Path;

use churten_loader::paths::parent;

use crate::model::files::is_yaml;
use crate::model::mentions::Mentions;
use crate::model::project::role_holding;
use crate::model::usage::{FileKind, Usage};

/// How the names of the files for each system start, in lower case.
const SYSTEMS: [&str; 13] = [
    "alma", "alpine", "amazon", "arch", "centos", "debian", "fedora", "freebsd", "oracle", "redhat", "rocky", "suse",
    "ubuntu",
];

fn is_for_system(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    is_yaml(file) && SYSTEMS.iter().any(|system| name.starts_with(system))
}

pub(crate) fn variables_in(text: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    FileKind::Yaml(Usage::FileVariable).scan(text, &mut |word, _, usage| {
        names.extend((usage == Usage::FileVariable).then(|| word.to_owned()));
    });
    names
}

/// A file of the role's `vars` for one system that lacks `name`, and one for another that has it. A file that has
/// only a few of the other's variables is meant to be laid over it.
pub(crate) fn system_without<'a>(mentions: &'a Mentions, name: &str, role: &Path) -> Option<(&'a Path, &'a Path)> {
    let directory = role.join("vars");
    let having = mentions.files_defining(name);
    if !having.iter().all(|file| parent(file) == directory && is_for_system(file)) {
        return None;
    }
    let of_systems =
        mentions.texts_below(&directory).filter(|(file, _)| parent(file) == directory && is_for_system(file));
    let files: Vec<(&Path, BTreeSet<String>)> = of_systems.map(|(file, text)| (file, variables_in(text))).collect();
    let (with, without): (Vec<_>, Vec<_>) = files.iter().partition(|(_, names)| names.contains(name));
    // Several includes, or one in a loop, lay files over each other.
    let of_tasks = role.join("tasks");
    let tasks: Vec<&str> =
        mentions.texts_below(&of_tasks).map(|(_, text)| text).filter(|text| text.contains("include_vars:")).collect();
    let [text] = tasks[..] else { return None };
    let picks_one = text.matches("include_vars:").count() == 1
        && (text.contains("first_found") || !["loop:", "with_items:"].iter().any(|key| text.contains(key)));
    if !picks_one || with.len() < without.len() {
        return None;
    }
    without.iter().find_map(|(lacking, own)| {
        let (other, _) = with.iter().find(|(_, names)| own.intersection(names).count() * 2 >= names.len())?;
        Some((*lacking, *other))
    })
}

/// How many other roles carry their own `name`, if nearly all that read it do, and nothing else defines it.
pub(crate) fn roles_with_own(mentions: &Mentions, name: &str, role: &Path) -> Option<usize> {
    let is_of_role = |file: &Path| {
        ["defaults", "defaults/main", "vars", "vars/main"].iter().any(|part| parent(file).ends_with(part))
    };
    let owners: BTreeSet<&Path> = mentions
        .files_defining(name)
        .into_iter()
        .map(|file| role_holding(file).filter(|_| is_of_role(file)))
        .collect::<Option<_>>()?;
    let readers: BTreeSet<&Path> = mentions.files_using(name).filter_map(role_holding).collect();
    (!owners.contains(role) && owners.len() >= 3 * readers.difference(&owners).count()).then_some(owners.len())
}
