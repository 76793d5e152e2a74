use churten_source::Diagnostic;
use churten_value::Type;

use super::rule::Rule;
use crate::model::files::has_any_extension;
use crate::model::finding::Finding;
use crate::model::operand::Operand;

pub(super) const RULE: Rule = Rule {
    name: "python-in-json",
    summary: "A boolean, a list or a dictionary that is printed into JSON as Python writes it.",
    details: "A template prints `True` and `['a']`, and JSON takes neither. This is reported for a member's whole \
        value, in a template with `.json` in its name. Where a comma follows, it is also reported in YAML, and in a \
        template that has JSON's own `true` or `false`. So is a boolean in one with `.js` in its name.",
    mistake: r#"- copy:
    dest: /etc/app.json
    content: |
      {
        "debug": {{ app_debug }},
        "port": 80
      }
  vars: {app_debug: false}"#,
    fixed: r#"- copy:
    dest: /etc/app.json
    content: |
      {
        "debug": {{ app_debug | to_json }},
        "port": 80
      }
  vars: {app_debug: false}"#,
};

/// A value that a template prints among other text.
pub(crate) fn check(printed: &Operand) -> Option<Finding> {
    let has_keys = |of: &Type| matches!(of, Type::Map(shape) if !shape.fields.is_empty());
    let is_spelt_otherwise = match printed.value.to_type() {
        Type::Bool => true,
        Type::List(item) => *item == Type::Str || has_keys(&item),
        of => has_keys(&of),
    };
    let span = is_spelt_otherwise.then(|| printed.span())??;
    let (text, line) = (span.source.get().text(), span.source.get().line_range(span.line()));
    let (before, after) = (&text[line.start..span.range().start], text.get(span.range().end..line.end)?);
    let key = before.trim().strip_suffix("{{")?.trim_end();
    let rest = after.trim().strip_prefix("}}")?;
    let has_kind = |kinds: &[&str]| has_any_extension(span.path(), kinds);
    let is_json = match rest {
        "," => {
            has_kind(&["json", "yaml", "yml"])
                || ["\": true,", "\": false,"].iter().any(|it| printed.source.contains(it))
        }
        "" => has_kind(&["json"]),
        _ => false,
    };
    // JavaScript reads Python's lists and dictionaries, and its keys need no quotes.
    let is_script = has_kind(&["js"]) && rest == "," && key.ends_with(':') && printed.value.to_type() == Type::Bool;
    (is_script || (is_json && key.starts_with('"') && key.ends_with("\":"))).then(|| {
        let diagnostic =
            Diagnostic::warning(format!("{} is printed as Python writes it, which is no JSON", printed.value.kind()));
        let help = format!("write `{} | to_json`", printed.text());
        RULE.finding(printed.blame(diagnostic).help(help)).caused_by(span.path().display())
    })
}
