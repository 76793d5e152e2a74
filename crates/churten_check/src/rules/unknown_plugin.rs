use churten_filters::{FILTERS, TESTS};
use churten_loader::PluginKind;
use churten_source::{Diagnostic, Span};

use super::rule::{Rule, severity};
use crate::model::finding::{Finding, Stranger};
use crate::model::typos::one_typo_from;

pub(super) const RULE: Rule = Rule {
    name: "unknown-plugin",
    summary: "A filter, test or lookup that is not there.",
    details: "The files of Python filters and tests are read, not run. Where one of them makes up its names as it \
        runs, only a name very near a builtin one is reported. A short name that is near no known one is a warning, \
        since the real run may be told of more plugins.",
    mistake: r#"- debug: {msg: "{{ inventory_hostname | uper }}"}"#,
    fixed: r#"- debug: {msg: "{{ inventory_hostname | upper }}"}"#,
};

/// What people write as a filter, though it is gone or never was one.
const REMOVED: [&str; 4] = ["len", "omit", "str", "strip"];

pub(crate) fn finding(
    kind: PluginKind,
    name: &str,
    builtins: &[&str],
    span: Option<Span>,
    is_certain: bool,
) -> Finding {
    let short = churten_playbook::builtin_name(name);
    let is_known = short.is_empty()
        || short.contains('.')
        || name.starts_with("ansible.builtin.")
        || FILTERS.get(short).is_some()
        || TESTS.get(short).is_some()
        || REMOVED.contains(&short)
        || one_typo_from(short, builtins.iter().copied()).is_some();
    let message = format!("there is no {} named `{name}`", kind.collection_directory());
    let help = format!("put its plugin in `{}/`, or write its collection's name before it", kind.project_directory());
    let diagnostic = Diagnostic::new(severity(is_certain && is_known), message).at(span).help(help);
    let finding = RULE.finding(diagnostic).suggest(short, builtins);
    if is_known {
        finding
    } else {
        finding.caused_by(format!("{kind:?} {name}")).about_stranger(Stranger::Plugin, short)
    }
}
