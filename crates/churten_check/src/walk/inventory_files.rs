//! The files in `group_vars` and `host_vars` that are for nobody.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use churten_loader::paths;

use crate::model::absent;
use crate::model::files::{self, is_yaml};
use crate::model::session::Session;
use crate::model::typos::one_typo_from;
use crate::model::usage::FileKind;
use crate::model::words;
use crate::rules::unused_setting;

const MANY: usize = 4;

/// Those beside the inventory are its own. Those beside a playbook may be for another inventory, so they count only
/// if they look like a typo.
pub(crate) fn check(session: &Session) {
    let inventory = session.variables.inventory();
    let groups: Vec<&str> = inventory.groups().map(|id| inventory.group(id).name().as_str()).collect();
    let hosts: Vec<&str> = inventory.hosts().iter().map(|id| inventory.host(*id).name().as_str()).collect();
    let own: BTreeSet<PathBuf> = inventory.vars_directories().iter().map(|vars| paths::absolute(vars.base())).collect();
    let all: BTreeSet<PathBuf> = session.loader.playbook_dirs().into_iter().chain(own.iter().cloned()).collect();
    let mut findings = Vec::new();
    for base in &all {
        for (directory, noun, known) in [("group_vars", "group", &groups), ("host_vars", "host", &hosts)] {
            for file in session.listings.below(&base.join(directory)).iter() {
                let Some(name) = files::owner_of(directory, file).filter(|name| !known.contains(name)) else {
                    continue;
                };
                let is_data = is_yaml(file) || file.extension().is_none() || file.ends_with(name);
                let is_suspect = own.contains(base) || one_typo_from(name, known.iter().copied()).is_some();
                if is_data
                    && !absent::is_sample(file)
                    && !name.starts_with('_')
                    && is_suspect
                    && !may_exist(session, name, base.join(directory).as_path())
                    && let Ok(source) =
                        session.loader.load(file).map(|contents| contents.span().map(|span| span.source))
                    && let Some(source) = source
                {
                    findings.push(unused_setting::stray_file(noun, name, known, source.span(0..0)));
                }
            }
        }
    }
    // Many of them have one cause: the inventory is a sample, or a part of the whole.
    let causes: BTreeSet<_> = findings.iter().map(|finding| finding.cause.clone()).collect();
    for finding in findings {
        session.report(if causes.len() >= MANY { finding.caused_by("the inventory") } else { finding });
    }
}

/// Whether a task may make the group, or another file of the project names it, as a play or another inventory would.
fn may_exist(session: &Session, name: &str, directory: &Path) -> bool {
    let is_part_of_name = |c: char| words::is_word_character(c) || c == '-';
    let is_named_in = |text: &str| {
        let mut lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        lines.any(|line| {
            let mut found = line.match_indices(name).map(|(start, _)| start);
            found.any(|start| {
                !line[..start].ends_with(is_part_of_name) && !line[start + name.len()..].starts_with(is_part_of_name)
            })
        })
    };
    let mut others =
        session.mentions.texts().filter(|(path, text)| !path.starts_with(directory) && !text.starts_with("#!"));
    churten_inventory::is_localhost(name)
        || session.names.borrow().groups.iter().any(|group| group.fits(name))
        || others.any(|(path, text)| FileKind::of(path) != Some(FileKind::Manual) && is_named_in(text))
}
