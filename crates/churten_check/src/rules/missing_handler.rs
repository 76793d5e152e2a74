use std::collections::BTreeSet;
use std::path::Path;

use churten_source::{Diagnostic, Span};

use super::rule::{Rule, severity};
use crate::model::files::is_yaml;
use crate::model::finding::Finding;
use crate::model::gaps::Gap;
use crate::model::mentions::Mentions;
use crate::model::session::Session;
use crate::model::typos::one_typo_from;
use crate::model::wildcard::Wildcard;
use crate::model::words;
use crate::model::words::FileKind;

pub(super) const RULE: Rule = Rule {
    name: "missing-handler",
    summary: "A `notify` that no handler answers.",
    details: "The run fails only once the task changes something, which may be long after the mistake was made. Where \
        a play may have more handlers than can be seen, as when a role is checked alone, a name is reported if it \
        is very near a known one, or if no handler in the project has it.",
    mistake: "- command: /usr/local/bin/renew
  notify: Reload proxy",
    fixed: "- command: /usr/local/bin/renew",
};

/// `known` are the names and topics of the play's handlers, and `is_complete` says whether that is all of them.
pub(crate) fn check(
    session: &Session,
    name: &str,
    span: Option<Span>,
    known: &[String],
    is_complete: bool,
) -> Option<Finding> {
    let is_near = || one_typo_from(name, known.iter().map(String::as_str)).is_some();
    // A role that is not installed hardly has a handler that is named so much like one of these.
    let may_be_of_missing_role =
        || session.gaps.borrow().has(Gap::Role) && !known.iter().any(|other| differ_by_one_word(name, other));
    let is_nowhere = || !known.is_empty() && !may_be_of_missing_role() && !may_be_elsewhere(session, name);
    if known.iter().any(|handler| handler == name)
        || !(is_complete || is_near() || is_nowhere() || is_slip_for_another(&session.mentions, name))
    {
        return None;
    }
    let diagnostic = Diagnostic::new(severity(is_complete), format!("no handler is named `{name}` or listens for it"));
    let diagnostic = diagnostic.at(span).help("add the handler to the play or to one of its roles");
    Some(RULE.finding(diagnostic).suggest(name, known).caused_by(name))
}

/// Whether no role of the project has a handler of this name, and some role has one that is one typo from it.
fn is_slip_for_another(mentions: &Mentions, name: &str) -> bool {
    !is_of_a_role(mentions, name) && one_typo_from(name, names_in_roles(mentions)).is_some()
}

/// Whether any role of the project has a handler of this name.
pub(crate) fn is_of_a_role(mentions: &Mentions, name: &str) -> bool {
    names_in_roles(mentions).any(|known| known == name)
}

fn names_in_roles(mentions: &Mentions) -> impl Iterator<Item = &str> {
    let of_handlers = mentions.texts().filter(|(path, _)| path.iter().any(|part| part == "handlers"));
    let lines = of_handlers.flat_map(|(_, text)| text.lines()).map(|line| line.trim_start_matches([' ', '-']));
    lines.map(|line| line.trim_start_matches("name:").trim_start_matches("listen:").trim().trim_matches(['"', '\'']))
}

fn differ_by_one_word(one: &str, two: &str) -> bool {
    let [one, two] = [one, two].map(|name| BTreeSet::from_iter(words::split(name).map(str::to_lowercase)));
    one.intersection(&two).count() >= 2 && one.difference(&two).count().max(two.difference(&one).count()) <= 1
}

/// Whether a file of the project has or documents the handler.
fn may_be_elsewhere(session: &Session, name: &str) -> bool {
    let name = name.split_once(" : ").map_or(name, |(_, bare)| bare);
    let may_answer = |line: &str| {
        let written = line.trim_start_matches([' ', '-']).strip_prefix("name:").unwrap_or_default();
        written.contains("{{") && Wildcard::of(written.trim().trim_matches(['"', '\''])).fits(name)
    };
    let may_have_it = |(path, text): (&Path, &str)| {
        let has_handlers = path.iter().any(|part| part == "handlers") || (is_yaml(path) && text.contains("handlers:"));
        let is_manual = FileKind::of(path) == Some(FileKind::Manual);
        let is_whole_name = |(start, _): (usize, &str)| {
            let (before, after) =
                (text[..start].trim_end_matches(' '), text[start + name.len()..].trim_start_matches(' '));
            before.ends_with([':', '-', '"', '\'', '[', ','])
                && (after.is_empty() || after.starts_with(['\n', '\r', '"', '\'', ']', ',', '}', '#']))
        };
        (is_manual && text.contains(name))
            || (has_handlers && (text.match_indices(name).any(is_whole_name) || text.lines().any(may_answer)))
    };
    !session.loader.config().run.error_on_missing_handler || session.mentions.texts().any(may_have_it)
}
