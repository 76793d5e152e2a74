use churten_source::Diagnostic;

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::finding::Stranger;

pub(crate) const RULE: Rule = Rule {
    name: "unknown-module",
    summary: "A module that is not there.",
    details: "Modules are looked for as a run would. A name in a collection that is not installed is not a finding; \
        the check says which collections it missed. A short name that is near no known one is a warning, since the \
        real run may be told of more libraries.",
    mistake: "- templte: {src: app.conf.j2, dest: /etc/app.conf}",
    fixed: "- ping:",
};

/// `is_stranger` says that the name may be in a library which only the real run is told of.
pub(crate) fn finding(mut error: Diagnostic, name: &str, is_stranger: bool) -> Finding {
    error.severity = severity(!is_stranger);
    // Each typo is a mistake of its own.
    let is_typo = error.help.is_some();
    let finding = RULE.finding(error);
    match (is_stranger, is_typo) {
        (true, _) => finding.caused_by(name).about_stranger(Stranger::Plugin, name),
        (false, true) => finding,
        (false, false) => finding.caused_by(name),
    }
}
