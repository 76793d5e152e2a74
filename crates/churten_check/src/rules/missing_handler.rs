use churten_source::{Diagnostic, Span};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::typos::one_typo_from;

pub(super) const RULE: Rule = Rule {
    name: "missing-handler",
    summary: "A `notify` that no handler answers.",
    details: "The run fails only once the task changes something, which may be long after the mistake was made. Where \
        a play may have more handlers than can be seen, as when a role is checked alone, only a name very near a \
        known one is reported.",
    mistake: "- command: /usr/local/bin/renew
  notify: Reload proxy",
    fixed: "- command: /usr/local/bin/renew",
};

/// `known` are the names and topics of the play's handlers, and `is_complete` says whether that is all of them.
pub(crate) fn check(name: &str, span: Option<Span>, known: &[String], is_complete: bool) -> Option<Finding> {
    let is_near = || one_typo_from(name, known.iter().map(String::as_str)).is_some();
    if known.iter().any(|handler| handler == name) || !(is_complete || is_near()) {
        return None;
    }
    let diagnostic = Diagnostic::new(severity(is_complete), format!("no handler is named `{name}` or listens for it"));
    Some(
        RULE.finding(
            diagnostic.at(span).help("add the handler to the play or to one of its roles").suggest(name, known),
        )
        .caused_by(name),
    )
}
