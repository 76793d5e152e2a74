//! The variables that nothing reads, and which name each may stand for.

use std::collections::BTreeSet;
use std::path::Path;

use churten_loader::paths;
use churten_source::{Diagnostic, Span};
use churten_value::Text;
use foldhash::HashSet;

use super::RULE;
use crate::model::finding::Finding;
use crate::model::gaps::Gap;
use crate::model::mentions::Mentions;
use crate::model::session::Session;
use crate::model::typos::one_typo_from;
use crate::model::usage::Usage;
use crate::model::{place, project, typos, words};

/// The variables that Ansible itself reads.
#[rustfmt::skip]
const SETTINGS: [&str; 26] = [
    "ansible_become", "ansible_become_exe", "ansible_become_flags", "ansible_become_method", "ansible_become_pass",
    "ansible_become_password", "ansible_become_user", "ansible_connection", "ansible_host",
    "ansible_httpapi_port", "ansible_httpapi_use_ssl", "ansible_httpapi_validate_certs", "ansible_network_os",
    "ansible_password", "ansible_port", "ansible_private_key_file", "ansible_python_interpreter", "ansible_remote_tmp",
    "ansible_shell_type", "ansible_ssh_common_args", "ansible_ssh_extra_args", "ansible_ssh_host", "ansible_ssh_pass",
    "ansible_ssh_private_key_file", "ansible_ssh_user", "ansible_user",
];

/// The variables that nothing reads.
pub(crate) fn variables(session: &Session) -> Vec<Finding> {
    let (names, mentions) = (session.names.borrow(), &session.mentions);
    let is_read = |name: &str| names.read.contains(name) || mentions.of(name).reads() > 0;
    let mut findings = Vec::new();
    let mut candidates = None;
    for (name, span) in &names.defined {
        let Some(span) = span.filter(|span| session.is_in_focus(Some(*span))) else { continue };
        if is_read(name) || SETTINGS.contains(&name.as_str()) || mentions.of(name).has(Usage::Scripted) {
            continue;
        }
        if let Some(finding) = copied_line(mentions, name, span) {
            findings.push(finding);
            continue;
        }
        let candidates = candidates.get_or_insert_with(|| {
            let known =
                mentions.variables().chain(names.defined.keys().map(Text::as_str)).chain(names.read.iter().copied());
            // One that is needed and defined nowhere has a finding of its own.
            let is_meant = |name: &&str| {
                let mention = mentions.of(name);
                let is_known = mention.is_defined() || mention.is_documented() || names.defined.contains_key(*name);
                is_read(name) && (is_known || mention.reads() > 1)
            };
            Vec::from_iter(HashSet::from_iter(known.filter(is_meant).chain(SETTINGS)))
        });
        let near = one_typo_from(name, candidates.iter().copied());
        let Some(meant) = near.or_else(|| with_other_prefix(session, name, span, candidates)) else { continue };
        let is_result = names.assigned.contains(name)
            && (!mentions.of(meant).has(Usage::RoleDefault) || place::line_of(span).contains("register"))
            && mentions.of(meant).is_defined()
            && !(near.is_some() && is_read_next(session, name, meant, span));
        if (name.len() > 5 || names.assigned.contains(name))
            && !is_result
            && (near.is_none() || !are_two_things(session, name, meant, span))
        {
            let diagnostic =
                Diagnostic::warning(format!("nothing reads `{name}`, so setting it has no effect")).at(span);
            findings.push(RULE.finding(diagnostic).meaning(name, meant));
        }
    }
    findings
}

/// `sound: "{{ alarm_body }}"` beside `body: "{{ alarm_body }}"`, in a role whose `alarm_sound`, set at `span`, is unread.
fn copied_line(mentions: &Mentions, unread: &str, span: Span) -> Option<Finding> {
    let role = project::role_holding(span.path()).filter(|_| mentions.of(unread).has(Usage::RoleDefault))?;
    let in_file = |text: &str| {
        let settings = Vec::from_iter(text.lines().filter_map(setting_of));
        settings.iter().find_map(|(key, printed)| {
            let prefix = unread
                .strip_suffix(&key.to_lowercase())
                .filter(|_| *printed != unread)
                .filter(|prefix| prefix.ends_with('_'))?;
            let own_key = printed.strip_prefix(prefix)?;
            settings.iter().find(|(other, same)| same == printed && other.eq_ignore_ascii_case(own_key))?;
            let diagnostic = Diagnostic::warning(format!("nothing reads `{unread}`, and `{key}` is given `{printed}`"));
            Some(RULE.finding(diagnostic.at(span).help(format!("give `{key}` this variable"))))
        })
    };
    mentions.texts_below(role).find_map(|(_, text)| in_file(text))
}

/// The key of a line such as `port = {{ web_port }}`, and the variable.
fn setting_of(line: &str) -> Option<(&str, &str)> {
    let (before, _) = line.split_once("{{")?;
    let key = before.trim_matches([' ', '\t', '"', '\'', ':', '=']);
    Some((key, words::printed(line).next()?)).filter(|_| !key.is_empty() && key.chars().all(words::is_word_character))
}

/// Whether only the task at `span` has `name`, and its file goes on to read `meant` before it sets that.
fn is_read_next(session: &Session, name: &str, meant: &str, span: Span) -> bool {
    let mut later =
        span.source.get().text()[span.range().end..].lines().filter(|line| !line.trim_start().starts_with('#'));
    let sets_it = |line: &str| line.trim_start().starts_with(&format!("{meant}:")) || line.contains("register:");
    // A fact is there to be read, wherever that is.
    let is_fact = !place::line_of(span).contains("register");
    session.is_lone_slip(name, meant)
        && (is_fact || later.find(|line| words::has_word(line, meant)).is_some_and(|line| !sets_it(line)))
}

/// What the unread `name`, which is set at `span`, stands for if a role's prefix is wrong or missing.
fn with_other_prefix<'a>(session: &Session, name: &str, span: Span, candidates: &[&'a str]) -> Option<&'a str> {
    let (mentions, (_, rest)) = (&session.mentions, name.split_once('_')?);
    if mentions.of(name).count() > 1 {
        return None;
    }
    let role = project::role_holding(span.path());
    let is_meant = |other: &&str| match role {
        // The role reads the name with a prefix, and has no default for that.
        Some(role) if other.strip_suffix(name).is_some_and(|start| start.ends_with('_')) => {
            mentions.of(name).has(Usage::RoleDefault)
                && !mentions.of(other).has(Usage::RoleDefault)
                && !mentions.of(other).has(Usage::Assigned)
                && !words::has_word(place::line_of(span), other)
                && mentions.files_using(other).any(|file| file.starts_with(role))
                && !mentions.files_defining(other).iter().any(|file| file.starts_with(role))
        }
        // The role has been copied from another, and reads under its new prefix what nothing defines.
        Some(role) => {
            other.split_once('_').is_some_and(|(_, own)| own == rest && own.contains('_'))
                && mentions.of(name).has(Usage::RoleDefault)
                && !mentions.of(other).is_defined()
                && mentions.files_using(other).all(|file| file.starts_with(role))
        }
        None => {
            other
                .strip_suffix(name)
                .and_then(|start| start.strip_suffix('_'))
                .is_some_and(|prefix| is_role_of(session, other, prefix))
                && !span.source.get().text().contains(*other)
        }
    };
    let ends_alike = |other: &&str| other.as_bytes().last() == rest.as_bytes().last() && other.ends_with(rest);
    let mut meant = BTreeSet::from_iter(candidates.iter().copied().filter(ends_alike).filter(is_meant));
    meant.pop_first().filter(|_| meant.is_empty())
}

/// Whether a role whose name ends like `prefix` has a default for the variable.
fn is_role_of(session: &Session, variable: &str, prefix: &str) -> bool {
    let last_word = prefix.rsplit('_').next().unwrap_or(prefix);
    let mut roles = session.mentions.files_defining(variable).into_iter().filter_map(project::role_holding);
    session.mentions.of(variable).has(Usage::RoleDefault)
        && roles.any(|role| role.to_string_lossy().ends_with(last_word))
}

/// Whether the unread `name`, which is set at `span`, is near `other` by design.
fn are_two_things(session: &Session, name: &str, other: &str, span: Span) -> bool {
    let mentions = &session.mentions;
    let is_constant = |name: &str| name == name.to_uppercase();
    let is_in_same_role =
        |role: &Path| mentions.files_defining(other).iter().any(|file| project::role_holding(file) == Some(role));
    let is_default = ["defaults", "vars"].iter().any(|part| paths::parent(span.path()).ends_with(part));
    // A role that is not installed may read a list beside the project's single value.
    let is_plural = name.strip_suffix('s') == Some(other)
        && [Gap::Role, Gap::Collection].iter().any(|gap| session.gaps.borrow().has(*gap));
    let knows_both = || {
        mentions.of(name).has(Usage::LoopVariable)
            || (is_set_beside(other, span) && !mentions.of(name).has(Usage::Assigned))
            || (is_default && project::role_holding(span.path()).is_some_and(is_in_same_role))
    };
    name.trim_start_matches('_') == other.trim_start_matches('_')
        || is_constant(name) != is_constant(other)
        || is_plural
        || (knows_both() && !session.is_lone_slip(name, other))
        || typos::differs_by_known_word(name, other, mentions.variables())
}

/// Whoever sets both names in one file, at the same depth, knows that they are two.
fn is_set_beside(name: &str, span: Span) -> bool {
    let own = place::line_of(span);
    let key = format!("{}{name}:", &own[..words::indentation(own)]);
    let sets_it = |line: &str| line.starts_with(&key);
    span.source.get().text().lines().any(sets_it)
}
