use churten_params::Spec;
use churten_source::{Diagnostic, Span};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;

pub(super) const RULE: Rule = Rule {
    name: "unknown-parameter",
    summary: "A parameter that the module does not have.",
    details: "For a Python module the parameters are read from its `argument_spec` if that is written out, and from \
        its `DOCUMENTATION`. Where only the documentation is known, this is a warning.",
    mistake: "- copy: {content: Closed, dest: /etc/motd, state: present}",
    fixed: "- copy: {content: Closed, dest: /etc/motd}",
};

pub(crate) fn finding(module: &str, name: &str, spec: &Spec, span: Option<Span>, is_certain: bool) -> Finding {
    let diagnostic = Diagnostic::new(severity(is_certain), format!("`{module}` has no parameter `{name}`")).at(span);
    RULE.finding(diagnostic.help(format!("`churten doc {module}` lists its parameters"))).suggest(name, spec.names())
}
