use churten_source::{Diagnostic, Span};
use churten_value::Value;

use super::rule::{Rule, severity};
use crate::model::finding::Finding;

pub(super) const RULE: Rule = Rule {
    name: "decimal-mode",
    summary: "A file mode that lacks its leading zero.",
    details: "YAML reads `644` as a decimal number, which as permissions is `1204`: sticky, and unreadable for its \
        owner. A decimal number that is a sensible mode, such as `420`, is left alone. `--fix` writes the mode as a \
        string, where it is known to be used as one.",
    mistake: "- file: {path: /etc/app.conf, mode: 644}",
    fixed: r#"- file: {path: /etc/app.conf, mode: "0644"}"#,
};

/// `is_used_as_mode` is false where only a key's name suggests it.
pub(crate) fn check(value: &Value, span: Option<Span>, is_used_as_mode: bool) -> Option<Finding> {
    let number = value.as_int()?;
    let span = span.filter(|span| !span.text().starts_with('0') || span.text() == number.to_string())?;
    let intended = churten_params::intended_octal_mode(number)?;
    let message = format!("the mode {number} is decimal, and sets the permissions {number:04o}");
    let quoted = format!("\"{intended:04o}\"");
    let diagnostic = Diagnostic::new(severity(is_used_as_mode), message).at(span).help(format!("write `{quoted}`"));
    let finding = RULE.finding(diagnostic);
    Some(if is_used_as_mode { finding.fixed_by(span, &number.to_string(), quoted) } else { finding })
}
