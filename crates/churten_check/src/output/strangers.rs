//! The findings about what a project may get from outside itself.
//!
//! Many repositories are one part of a set-up: a tool brings their plugins and roles, and a private inventory their
//! variables. No single missing name shows that, but the pattern does. A mistake stands in one place or two, while
//! something that file after file relies on is there whenever the project really runs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use churten_loader::{FullName, paths};
use churten_source::{Severity, Span};

use crate::model::finding::{Finding, Stranger};
use crate::model::gaps::Gap;
use crate::model::project::{self, Project};
use crate::model::session::Session;
use crate::model::usage::FileKind;
use crate::model::words;
use crate::model::{absent, setup};
use crate::rules::{undefined_variable, unknown_module};

/// What this many files use is likely to be brought by something.
const MANY_FILES: usize = 3;
/// A project in which this many undefined variables are each read again and again has an inventory somewhere.
const SHARED_INPUTS: usize = 3;
/// In such a project, so many in one role are inputs too.
const OTHER_INPUTS: usize = 3;
/// In any project, a file that lacks so many is out of use, or is given them.
const INPUTS_OF_FILE: usize = 4;
/// With so many, all are.
const OVERWHELMING_INPUTS: usize = 20;
/// In any project, so many that start with the name of the role that reads them are.
const OWN_INPUTS: usize = 4;
/// So many modules of one collection, or files of one playbook, are not all misspelt.
const BROUGHT_BY_BUILD: usize = 6;

const OF_PROJECT: &str = "the project";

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
    leave_out_vendored_modules(session, findings);
    let is_given_roles = setup::lacks_role_directory(&session.mentions);
    findings.retain(|finding| {
        let Some((kind, name)) = &finding.stranger else { return true };
        let gap = match kind {
            _ if file_of(finding).is_some_and(|file| project.is_example(file)) => Gap::Example,
            _ if absent::is_placeholder(name) => Gap::Example,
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
    join_missing_roles(findings);
    gather_inputs(session, findings);
    leave_out_secrets(session, findings);
}

/// A collection that lacks many of its own modules gets them from another when it is built.
fn leave_out_vendored_modules(session: &Session, findings: &mut Vec<Finding>) {
    let collections = session.loader.added_collections();
    let own_module = |finding: &Finding| {
        let name = finding.diagnostic.span.filter(|_| finding.rule() == unknown_module::RULE.name)?.text();
        collections.iter().any(|own| FullName::parse(name).is_some_and(|full| full.collection == own)).then_some(name)
    };
    let missing: BTreeSet<&str> = findings.iter().filter_map(own_module).collect();
    if missing.len() >= BROUGHT_BY_BUILD {
        missing.iter().for_each(|name| session.note_gap(Gap::Plugin, (*name).to_owned()));
        findings.retain(|finding| own_module(finding).is_none());
    }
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

/// Whether a manual has a section on a file that is missing, and so tells its users to bring it.
fn is_asked_of_users(session: &Session, finding: &Finding, written: &str) -> bool {
    let role = file_of(finding).and_then(project::role_holding);
    let is_manual =
        |path: &Path| FileKind::of(path) == Some(FileKind::Manual) && role.is_none_or(|role| path.starts_with(role));
    let mut manuals = session.mentions.texts().filter(|(path, _)| is_manual(path));
    written.contains('.')
        && manuals.any(|(_, text)| text.lines().any(|line| line.starts_with("##") && words::has_word(line, written)))
}

/// What a vault or a missing role defines is read here and there. A name that only one file reads is a mistake if the
/// names around it are accounted for. The more names a project gets from outside, the more that takes.
fn keep_isolated_doubts(session: &Session, findings: &mut Vec<Finding>) {
    let variable = |finding: &Finding| {
        let name = name_of(finding, Stranger::Doubtful).or(name_of(finding, Stranger::Variable))?;
        Some((file_of(finding)?, name.to_owned()))
    };
    let by_file: BTreeSet<(&Path, String)> = findings.iter().filter_map(variable).collect();
    let by_owner: BTreeSet<(&Path, &String)> = by_file.iter().map(|(file, name)| (owner_of(file), name)).collect();
    let names: BTreeSet<&String> = by_file.iter().map(|(_, name)| name).collect();
    findings.retain(|finding| {
        let Some((name, file)) = name_of(finding, Stranger::Doubtful).zip(file_of(finding)) else { return true };
        let owner = owner_of(file);
        let in_owner = by_owner.iter().filter(|(other, _)| *other == owner).count();
        let is_alone_in_file = by_file.iter().filter(|(other, _)| *other == file).count() == 1;
        let is_lone_in_role = owner != file
            && is_alone_in_file
            && session.mentions.of(name).is_lone()
            && !absent::looks_like_secret(name);
        let is_isolated = match names.len() < OVERWHELMING_INPUTS {
            true => is_lone_in_role || (in_owner < OTHER_INPUTS && is_alone_in_file && may_be_slip(session, name)),
            false => is_lone_in_role && in_owner == 1,
        };
        if !is_isolated {
            session.note_gap(Gap::Inputs, name.to_owned());
        }
        is_isolated
    });
}

fn may_be_slip(session: &Session, name: &str) -> bool {
    session.mentions.of(name).reads() <= 1 || session.mentions.is_rare(name)
}

/// A project that lacks several passwords or keys is given them from outside the repository.
fn leave_out_secrets(session: &Session, findings: &mut Vec<Finding>) {
    const LAST_WORDS: [&str; 9] =
        ["apikey", "key", "pass", "passphrase", "passwd", "password", "salt", "secret", "token"];
    let secret = |finding: &Finding| {
        let name = name_of(finding, Stranger::Variable).or(name_of(finding, Stranger::Doubtful))?;
        let last = name.rsplit('_').next()?;
        LAST_WORDS.iter().any(|word| word.eq_ignore_ascii_case(last)).then(|| name.to_owned())
    };
    let secrets: BTreeSet<String> = findings.iter().filter_map(secret).collect();
    if secrets.len() > 1 {
        secrets.into_iter().for_each(|name| session.note_gap(Gap::Secrets, name));
        findings.retain(|finding| secret(finding).is_none());
    }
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
    // Or one playbook lacks many, as it is put beside them when it is installed.
    let files: Vec<Option<String>> =
        missing.iter().map(|finding| Some(file_of(finding)?.display().to_string())).collect();
    let if_common = |all: &[Option<String>], position: usize, fewest: usize| {
        all[position].clone().filter(|_| all.iter().filter(|other| **other == all[position]).count() >= fewest)
    };
    for (position, finding) in missing.iter_mut().enumerate() {
        let own = name_of(finding, Stranger::File).filter(|_| is_shared).map(str::to_owned);
        let cause = if_common(&directories, position, MANY_FILES).or(own);
        if let Some(cause) = cause.or(if_common(&files, position, BROUGHT_BY_BUILD)) {
            finding.diagnostic.severity = Severity::Warning;
            finding.cause = Some(cause);
        }
    }
}

/// A project that lacks roles in several places gets them from somewhere, or has playbooks that are out of use.
fn join_missing_roles(findings: &mut [Finding]) {
    const SEVERAL: usize = 3;
    let missing = Vec::from_iter(findings.iter_mut().filter(|finding| name_of(finding, Stranger::Role).is_some()));
    if missing.len() >= SEVERAL {
        missing.into_iter().for_each(|finding| finding.cause = Some("roles from elsewhere".to_owned()));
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
    let all: BTreeSet<&String> = by_role.values().flat_map(Inputs::keys).collect();
    let shared: BTreeSet<&String> = all.iter().copied().filter(|name| !may_be_slip(session, name)).collect();
    let has_inventory_elsewhere = shared.len() >= SHARED_INPUTS;
    // A shared name weighs twice.
    let is_overwhelming = all.len() + shared.len() >= 2 * OVERWHELMING_INPUTS;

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
                true if is_among_many || shared.contains(name) || is_overwhelming => OF_PROJECT.to_owned(),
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
    if has_inventory_elsewhere
        && !session.has_inventory
        && (is_overwhelming || setup::lacks_inventory(&session.mentions))
    {
        let inputs = by_owner.remove(OF_PROJECT).unwrap_or_default();
        let defaults = findings.extract_if(.., |finding| name_of(finding, Stranger::Default).is_some());
        for name in inputs.into_keys().chain(defaults.filter_map(|finding| Some(finding.stranger?.1))) {
            session.note_gap(Gap::Inventory, name);
        }
    }
    findings.extend(by_owner.iter().filter_map(|(owner, inputs)| undefined_variable::of_inputs(owner, inputs)));
}
