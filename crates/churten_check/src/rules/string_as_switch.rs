use churten_source::Diagnostic;

use super::{Rule, severity};
use crate::Finding;
use crate::infer::Operand;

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
    let text = switch.value.as_str().filter(|_| switch.value.origin.is_some())?;
    let (is_certain, message) = match text.to_lowercase().as_str() {
        word @ ("false" | "no" | "off") => (word == "false", format!("the string \"{text}\" counts as true")),
        "true" => (false, format!("\"{text}\" is a string here, and would count as true if it were \"false\"")),
        _ => return None,
    };
    let diagnostic = Diagnostic::new(severity(is_certain), message).at(switch.span());
    let diagnostic = switch.value.explain(diagnostic.label(format!("this is {}", switch.value.describe())));
    Some(RULE.finding(diagnostic.help(format!("convert it: `{} | bool`", switch.text()))))
}
