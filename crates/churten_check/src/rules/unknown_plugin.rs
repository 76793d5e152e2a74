use churten_loader::PluginKind;
use churten_source::{Diagnostic, Span};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;

pub(super) const RULE: Rule = Rule {
    name: "unknown-plugin",
    summary: "A filter, test or lookup that is not there.",
    details: "The files of Python filters and tests are read, not run. Where one of them makes up its names as it \
        runs, only a name very near a builtin one is reported.",
    mistake: r#"- debug: {msg: "{{ inventory_hostname | uper }}"}"#,
    fixed: r#"- debug: {msg: "{{ inventory_hostname | upper }}"}"#,
};

pub(crate) fn finding(
    kind: PluginKind,
    name: &str,
    builtins: &[&str],
    span: Option<Span>,
    is_certain: bool,
) -> Finding {
    let message = format!("there is no {} named `{name}`", kind.collection_directory());
    let diagnostic = Diagnostic::new(severity(is_certain), message).at(span);
    let help = format!("put its plugin in `{}/`, or write its collection's name before it", kind.project_directory());
    RULE.finding(diagnostic.help(help)).suggest(churten_playbook::builtin_name(name), builtins)
}
