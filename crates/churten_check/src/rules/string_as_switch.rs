use churten_source::Diagnostic;
use churten_source::Span;
use churten_template::syntax::Expr;
use churten_value::Value;

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::operand::Operand;
use crate::model::{place, spelling};

pub(super) const RULE: Rule = Rule {
    name: "string-as-switch",
    summary: "A string such as `\"false\"` used as a switch.",
    details: "Every string that is not empty is true. Such strings come from quotes, from `-e name=false`, and from \
        the `[group:vars]` of an INI inventory. A test that guards printing the same value is taken to ask \
        whether there is one, and is left alone.",
    mistake: r#"- debug: {msg: "{{ 'open' if allow_guests else 'closed' }}"}
  vars: {allow_guests: "false"}"#,
    fixed: r#"- debug: {msg: "{{ 'open' if allow_guests | bool else 'closed' }}"}
  vars: {allow_guests: "false"}"#,
};

pub(crate) fn check(switch: &Operand) -> Option<Finding> {
    let is_off = |text: &&str| ["false", "no", "off", "0"].iter().any(|word| word.eq_ignore_ascii_case(text));
    let known = switch.value.as_str().filter(|_| switch.value.origin.is_some());
    let candidate = switch.value.candidates().iter().filter_map(Value::as_str).find(is_off);
    let (is_certain, message) = match (known, candidate) {
        (Some(text), _) if is_off(&text) => {
            (text.eq_ignore_ascii_case("false"), format!("the string \"{text}\" counts as true"))
        }
        (Some(text), _) if text.eq_ignore_ascii_case("true") => {
            (false, format!("\"{text}\" is a string here, and would count as true if it were \"false\""))
        }
        (_, Some(text)) => (false, format!("this may be the string \"{text}\", which counts as true")),
        _ => return None,
    };
    let diagnostic = switch.blame(Diagnostic::new(severity(is_certain), message));
    Some(RULE.finding(diagnostic.help(format!("convert it: `{} | bool`", switch.text()))).caused_by(format!(
        "{} {:?}",
        switch.text(),
        switch.value.written.map(Span::masked)
    )))
}

/// `not "a in b"`. A word in quotes may stand for a value, but a sentence is meant to be evaluated.
pub(crate) fn quoted_condition(switch: &Operand, expr: &Expr) -> Option<Finding> {
    let diagnostic = || switch.blame(Diagnostic::warning("this is text in quotes, so it always counts as true"));
    spelling::is_sentence(expr).then(|| {
        RULE.finding(diagnostic().help("remove the quotes around the condition"))
            .caused_by(switch.span().map_or("", place::line_of))
    })
}
