use churten_source::Diagnostic;

use super::rule::{Rule, severity};
use crate::model::finding::Finding;

pub(super) const RULE: Rule = Rule {
    name: "template-syntax",
    summary: "A template or condition that does not parse.",
    details: "A run finds this only when it comes to use the value. In a template that no task is known to use, it is \
        a warning.",
    mistake: r#"- debug: {msg: "{{ inventory_hostname | upper }"}"#,
    fixed: r#"- debug: {msg: "{{ inventory_hostname | upper }}"}"#,
};

pub(crate) fn finding(mut error: Diagnostic, is_certain: bool) -> Finding {
    error.severity = severity(is_certain);
    RULE.finding(error)
}
