use churten_source::Diagnostic;

use super::rule::Rule;
use crate::model::finding::Finding;

pub(super) const RULE: Rule = Rule {
    name: "template-syntax",
    summary: "A template or condition that does not parse.",
    details: "A run finds this only when it comes to use the value.",
    mistake: r#"- debug: {msg: "{{ inventory_hostname | upper }"}"#,
    fixed: r#"- debug: {msg: "{{ inventory_hostname | upper }}"}"#,
};

pub(crate) fn finding(error: Diagnostic) -> Finding {
    RULE.finding(error)
}
