//! The findings about what a project may get from outside itself.
//!
//! Many repositories are one part of a set-up: a tool brings their plugins and roles, and a private inventory their
//! variables. No single missing name shows that, but the pattern does. A mistake stands in one place or two, while
//! something that file after file relies on is there whenever the project really runs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use churten_loader::paths;
use churten_source::{Severity, Span};

use crate::model::finding::{Finding, Stranger};
use crate::model::gaps::Gap;
use crate::model::project::{self, Project};
use crate::model::session::Session;
use crate::model::setup;
use crate::model::words::{self, FileKind};
use crate::rules::{undefined_variable, unknown_module};

/// What this many files use is likely to be brought by something.
const MANY_FILES: usize = 3;
/// A project in which this many undefined variables are each read by several files has an inventory somewhere.
const SHARED_INPUTS: usize = 5;
/// In such a project, so many in one role are inputs too.
const OTHER_INPUTS: usize = 3;
/// In any project, a file that lacks so many is out of use, or is given them.
const INPUTS_OF_FILE: usize = 8;
/// With so many, all are.
const OVERWHELMING_INPUTS: usize = 20;
/// In any project, so many that start with the name of the role that reads them are.
const OWN_INPUTS: usize = 4;

/// Variables, each with the first place that reads it.
type Inputs = BTreeMap<String, Span>;

pub(crate) fn sort_out(session: &Session, project: &Project, findings: &mut Vec<Finding>) {
    let plugins: BTreeSet<(&'static str, &str)> =
        findings.iter().filter_map(|finding| Some((finding.rule(), name_of(finding, Stranger::Plugin)?))).collect();
    let is_of_modules = |rule: &str| rule == unknown_module::RULE.name;
    let is_any_widespread =
        plugins.iter().any(|(rule, name)| files_calling(session, name, is_of_modules(rule)) >= MANY_FILES);
    let mut given: BTreeSet<&'static str> = plugins.into_iter().map(|(rule, _)| rule).collect();
    // What brings a project's modules need not bring filters too.
    given.retain(|rule| is_any_widespread || setup::lacks_plugin_directory(&session.mentions, is_of_modules(rule)));
    let is_given_roles = setup::lacks_role_directory(&session.mentions);
    findings.retain(|finding| {
        let Some((kind, name)) = &finding.stranger else { return true };
        let gap = match kind {
            _ if file_of(finding).is_some_and(|file| project.is_example(file)) => Gap::Example,
            Stranger::Plugin if given.contains(finding.rule()) => Gap::Plugin,
            Stranger::Role if is_given_roles => Gap::Role,
            Stranger::File if name.split('/').any(|part| session.required_roles().contains(part)) => Gap::NotCloned,
            Stranger::File if is_asked_of_users(session, finding, name) => Gap::NotCloned,
            _ => return true,
        };
        session.note_gap(gap, name.clone());
        false
    });
    keep_isolated_doubts(session, findings);
    doubt_shared_files(findings);
    gather_inputs(session, findings);
}

fn name_of(finding: &Finding, kind: Stranger) -> Option<&str> {
    finding.stranger.as_ref().filter(|(own, _)| *own == kind).map(|(_, name)| name.as_str())
}

fn file_of(finding: &Finding) -> Option<&'static Path> {
    finding.diagnostic.span.map(|span| span.path())
}

/// How many files have the name where that of a module, or else of a filter, test or lookup, stands.
fn files_calling(session: &Session, name: &str, is_module: bool) -> usize {
    const BEFORE_FUNCTION: [&str; 6] = ["|", " is", " is not", "('", "(\"", "with_"];
    let is_call = |before: &str, after: &str| match is_module {
        true => !before.ends_with(words::is_word_character) && (after.starts_with(':') || before.ends_with("action: ")),
        false => {
            BEFORE_FUNCTION.iter().any(|sign| before.trim_end().ends_with(sign))
                && !after.starts_with(words::is_word_character)
        }
    };
    let calls_it = |(path, text): &(&Path, &str)| {
        text.match_indices(name).any(|(start, _)| is_call(&text[..start], &text[start + name.len()..]))
            && FileKind::of(path) != Some(FileKind::Manual)
    };
    session.mentions.texts().filter(calls_it).count()
}

/// Whether the README of a role has a section on a file that the role lacks, and so tells its users to bring it.
fn is_asked_of_users(session: &Session, finding: &Finding, written: &str) -> bool {
    let Some(role) = file_of(finding).and_then(project::role_holding) else { return false };
    let mut readmes = session.mentions.texts_below(role).filter(|(path, _)| path.ends_with("README.md"));
    written.contains('.')
        && readmes.any(|(_, text)| text.lines().any(|line| line.starts_with('#') && words::has_word(line, written)))
}

/// What a vault or a missing role defines is read here and there. A name that only one file reads, in a role whose
/// other names are all accounted for, is a mistake.
fn keep_isolated_doubts(session: &Session, findings: &mut Vec<Finding>) {
    let variable = |finding: &Finding| {
        Some((
            owner_of(file_of(finding)?),
            name_of(finding, Stranger::Doubtful).or(name_of(finding, Stranger::Variable))?.to_owned(),
        ))
    };
    let unexplained: BTreeSet<(&Path, String)> = findings.iter().filter_map(variable).collect();
    let names: BTreeSet<&String> = unexplained.iter().map(|(_, name)| name).collect();
    let most_in_role = if names.len() >= OVERWHELMING_INPUTS { 0 } else { OTHER_INPUTS - 1 };
    findings.retain(|finding| {
        let Some((name, file)) = name_of(finding, Stranger::Doubtful).zip(file_of(finding)) else { return true };
        let own = owner_of(file);
        let in_role = unexplained.iter().filter(|(owner, _)| *owner == own).count();
        let is_isolated = in_role <= most_in_role && session.mentions.files_using(name).count() == 1;
        if !is_isolated {
            session.note_gap(Gap::Inputs, name.to_owned());
        }
        is_isolated
    });
}

/// The role that a file belongs to, or else the file itself.
fn owner_of(file: &Path) -> &Path {
    project::role_holding(file).unwrap_or(file)
}

/// A playbook or a role that many playbooks lack may come from another repository, and then so may the others.
fn doubt_shared_files(findings: &mut [Finding]) {
    let is_of_playbook = |finding: &&mut Finding| {
        name_of(finding, Stranger::File).is_some()
            && file_of(finding).is_some_and(|file| project::role_holding(file).is_none())
    };
    let mut missing: Vec<&mut Finding> = findings.iter_mut().filter(is_of_playbook).collect();
    let mut users: BTreeMap<&str, BTreeSet<&Path>> = BTreeMap::new();
    for finding in &missing {
        let name = name_of(finding, Stranger::File).unwrap_or_default();
        users.entry(name).or_default().extend(file_of(finding));
    }
    let is_shared = users.values().any(|files| files.len() >= MANY_FILES);
    // Or many of them are in one directory, which is not there at all.
    let absent_directory = |finding: &Finding| {
        let directory = paths::parent(file_of(finding)?).join(name_of(finding, Stranger::File)?.rsplit_once('/')?.0);
        (!directory.exists()).then(|| directory.display().to_string())
    };
    let directories: Vec<Option<String>> = missing.iter().map(|finding| absent_directory(finding)).collect();
    for (finding, directory) in missing.iter_mut().zip(&directories) {
        let directory = directory
            .as_ref()
            .filter(|own| directories.iter().flatten().filter(|other| other == own).count() >= MANY_FILES);
        if is_shared || directory.is_some() {
            finding.diagnostic.severity = Severity::Warning;
            finding.cause = directory.cloned().or(name_of(finding, Stranger::File).map(str::to_owned));
        }
    }
}

/// Puts one finding in place of those for the variables that an inventory seems to give.
fn gather_inputs(session: &Session, findings: &mut Vec<Finding>) {
    let mut by_role: BTreeMap<&Path, Inputs> = BTreeMap::new();
    for finding in findings.iter() {
        if let Some((name, span)) = name_of(finding, Stranger::Variable).zip(finding.diagnostic.span) {
            by_role.entry(owner_of(span.path())).or_default().entry(name.to_owned()).or_insert(span);
        }
    }
    let is_shared =
        |name: &&String| session.mentions.of(name).reads() > 1 && session.mentions.files_using(name).count() > 1;
    let shared: BTreeSet<&String> = by_role.values().flat_map(Inputs::keys).filter(is_shared).collect();
    let has_inventory_elsewhere = shared.len() >= SHARED_INPUTS;

    let mut by_owner: BTreeMap<String, Inputs> = BTreeMap::new();
    for (role, names) in &by_role {
        let role = role.file_name().unwrap_or_default().to_string_lossy();
        let is_own = |name: &str| name.starts_with(&role.replace('-', "_"));
        let own_count = names.keys().filter(|name| is_own(name)).count();
        for (name, span) in names {
            // One or two of a role's own names are likelier to lack their defaults.
            let is_among_many =
                if is_own(name) { own_count >= OWN_INPUTS } else { names.len() - own_count >= OTHER_INPUTS };
            let owner = match has_inventory_elsewhere {
                true if is_among_many || shared.contains(name) || shared.len() >= OVERWHELMING_INPUTS => {
                    "the project".to_owned()
                }
                false if is_among_many && is_own(name) => format!("the role `{role}`"),
                false if names.values().filter(|other| other.path() == span.path()).count() >= INPUTS_OF_FILE => {
                    format!("the file {}", span.source.get().short_path().display())
                }
                _ => continue,
            };
            by_owner.entry(owner).or_default().entry(name.clone()).or_insert(*span);
        }
    }
    let is_gathered = |name: &str| by_owner.values().any(|inputs| inputs.contains_key(name));
    findings.retain(|finding| !name_of(finding, Stranger::Variable).is_some_and(is_gathered));
    findings.extend(by_owner.iter().filter_map(|(owner, inputs)| undefined_variable::of_inputs(owner, inputs)));
}
