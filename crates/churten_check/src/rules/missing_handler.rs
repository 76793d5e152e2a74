use std::collections::BTreeSet;

use churten_playbook::Task;
use churten_source::{Diagnostic, Span};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::mentions::Mentions;
use crate::model::session::Session;
use crate::model::typos::one_typo_from;
use crate::model::usage::FileKind;
use crate::model::words;

pub(super) const RULE: Rule = Rule {
    name: "missing-handler",
    summary: "A `notify` that no handler answers.",
    details: "The run fails only once the task changes something, which may be long after the mistake was made. Where \
        a play may have more handlers than can be seen, as when a role is checked alone, a name is reported if it is \
        one typo or one word from a known one, or if no handler in the project has it.",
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
    if !is_complete && !is_missing_in_any_play(session, name, span, known) {
        return None;
    }
    let diagnostic = Diagnostic::new(severity(is_complete), format!("no handler is named `{name}` or listens for it"));
    let diagnostic = diagnostic.at(span).help("add the handler to the play or to one of its roles");
    Some(RULE.finding(diagnostic).suggest(name, known).caused_by(name))
}

/// Whether it is no help that the play may have more handlers than the `known` ones.
fn is_missing_in_any_play(session: &Session, name: &str, span: Option<Span>, known: &[String]) -> bool {
    if one_typo_from(name, known.iter().map(String::as_str)).is_some() {
        return true;
    }
    let (handlers, bare) = (session.handlers(), Task::bare_handler_name(name));
    if handlers.has(bare) {
        return false;
    }
    if one_typo_from(bare, handlers.known.iter().map(String::as_str)).is_some() {
        return true;
    }
    let file = span.map(Span::path);
    // What is out of sight hardly has a handler that is named so much like one of these.
    let is_named_after = |role: &str| role.split(['-', '.', '_']).any(|word| words::has_word(name, word));
    let is_like_known =
        known.iter().any(|other| differ_by_one_word(name, other)) && !session.may_lack_role_where(file, is_named_after);
    let may_be_elsewhere = session.may_lack_role(file) || handlers.has_pattern_for(bare);
    !known.is_empty()
        && (is_like_known || !may_be_elsewhere)
        && session.loader.config().run.error_on_missing_handler
        && !is_documented(&session.mentions, bare)
}

fn differ_by_one_word(one: &str, two: &str) -> bool {
    const VERBS: [&str; 5] = ["reload", "restart", "start", "stop", "update"];
    let [one, two] = [one, two].map(|name| BTreeSet::from_iter(words::split(name).map(str::to_lowercase)));
    one.intersection(&two).any(|word| !VERBS.contains(&word.as_str()))
        && one.difference(&two).count().max(two.difference(&one).count()) <= 1
}

fn is_documented(mentions: &Mentions, name: &str) -> bool {
    mentions.texts().any(|(path, text)| FileKind::of(path) == Some(FileKind::Manual) && text.contains(name))
}
