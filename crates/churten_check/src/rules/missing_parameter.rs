use churten_source::{Diagnostic, Span};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;

pub(super) const RULE: Rule = Rule {
    name: "missing-parameter",
    summary: "A required parameter that is not given, or parameters that do not go together.",
    details: "Arguments from `module_defaults` count. A task whose arguments come from a template is left alone.",
    mistake: r#"- lineinfile: {line: "PermitRootLogin no"}"#,
    fixed: r#"- lineinfile: {path: /etc/ssh/sshd_config, line: "PermitRootLogin no"}"#,
};

pub(crate) fn finding(owner: &str, parameter: &str, span: Option<Span>, is_certain: bool) -> Finding {
    let diagnostic = Diagnostic::new(severity(is_certain), format!("`{owner}` needs the parameter `{parameter}`"));
    RULE.finding(diagnostic.at(span).help(format!("add `{parameter}`")))
}

pub(crate) fn broken_rule(owner: &str, violation: &str, span: Option<Span>) -> Finding {
    RULE.finding(Diagnostic::error(format!("`{owner}` refuses these arguments: {violation}")).at(span))
}
