use churten_source::Diagnostic;

use super::rule::{Rule, severity};
use crate::model::finding::Finding;

pub(super) const RULE: Rule = Rule {
    name: "unknown-module",
    summary: "A module that is not there.",
    details: "Modules are looked for as a run would. A name in a collection that is not installed is not a finding; \
        the check says which collections it missed.",
    mistake: "- templte: {src: app.conf.j2, dest: /etc/app.conf}",
    fixed: "- ping:",
};

pub(crate) fn finding(mut error: Diagnostic, is_certain: bool) -> Finding {
    error.severity = severity(is_certain);
    RULE.finding(error)
}
