use churten_source::Diagnostic;

use super::rule::Rule;
use crate::model::finding::Finding;

pub(super) const RULE: Rule = Rule {
    name: "invalid-playbook",
    summary: "A file, play or task that cannot be loaded.",
    details: "These are the errors that a run stops at before its first task: broken YAML, an unknown keyword, two \
        modules in one task. The check goes on without the faulty part.",
    mistake: "- ping:
  regster: answer",
    fixed: "- ping:
  register: answer",
};

pub(crate) fn finding(error: Diagnostic) -> Finding {
    RULE.finding(error)
}
