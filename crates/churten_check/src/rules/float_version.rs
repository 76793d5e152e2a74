use churten_source::{Diagnostic, Span};
use churten_value::Value;

use super::rule::{Rule, severity};
use crate::model::finding::{Finding, quoted};
use crate::model::inferred::Inferred;

pub(super) const RULE: Rule = Rule {
    name: "float-version",
    summary: "A version that YAML reads as a float, which drops its last zero.",
    details: "`1.10` is the number 1.1. This is an error where the name says that it is a version, and a warning where \
        such a number ends up in text. `--fix` puts it in quotes, if its name says that it is a version.",
    mistake: r#"- debug: {msg: "agent-{{ agent_version }}.tar.gz"}
  vars: {agent_version: 1.10}"#,
    fixed: r#"- debug: {msg: "agent-{{ agent_version }}.tar.gz"}
  vars: {agent_version: "1.10"}"#,
};

/// A value as it is written under `key`.
pub(crate) fn written(key: &str, value: &Value, span: Option<Span>) -> Option<Finding> {
    let is_version = key.to_lowercase().split(['_', '-']).any(|word| {
        word.contains("version") || ["ver", "release", "releases", "tag", "tags", "branch", "series"].contains(&word)
    });
    let span = span.filter(|_| is_version)?;
    Some(finding(value, span, true)?.fixed_by(span, span.text(), quoted(digits(span), span)))
}

/// A value that is turned into text. A fraction such as `0.50` or a price such as `5.00` is hardly a version.
pub(crate) fn as_text(value: &Inferred) -> Option<Finding> {
    let known = value.as_known().filter(|known| matches!(known, Value::Float(number) if *number >= 1.0))?;
    finding(known, value.written.filter(|span| !digits(*span).ends_with(".00"))?, false)
}

/// On a host's line of an INI inventory, quotes do not keep a word from being a number.
fn digits(span: Span) -> &'static str {
    span.text().trim_matches(['"', '\''])
}

fn finding(value: &Value, span: Span, is_certain: bool) -> Option<Finding> {
    let spelling = digits(span);
    let is_lossy = matches!(value, Value::Float(_))
        && spelling.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
        && spelling.ends_with('0')
        && spelling != value.repr();
    if !is_lossy {
        return None;
    }
    let (message, help) = if span.is_quotable() {
        (format!("`{spelling}` is a float, and becomes `{value}`"), format!("write `{}`", quoted(spelling, span)))
    } else {
        ("this is a float, and loses the zero at its end".to_owned(), format!("write it as `{}`", quoted("…", span)))
    };
    Some(RULE.finding(Diagnostic::new(severity(is_certain), message).at(span).help(help)))
}
