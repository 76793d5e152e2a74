use churten_source::{Diagnostic, Span};
use churten_value::{Type, Value};

use super::{Rule, severity};
use crate::Finding;
use crate::infer::Operand;

pub(super) const RULE: Rule = Rule {
    name: "non-boolean-condition",
    summary: "A condition whose result is not a boolean.",
    details: "`when`, `until`, `changed_when`, `failed_when` and `assert` refuse a string, a number or a list. With \
        `ALLOW_BROKEN_CONDITIONALS` on, this is a warning.",
    mistake: r#"- debug: {msg: "through {{ proxy }}"}
  when: proxy
  vars: {proxy: gateway}"#,
    fixed: r#"- debug: {msg: "through {{ proxy }}"}
  when: proxy | length > 0
  vars: {proxy: gateway}"#,
};

pub(crate) fn check(result: &Operand, is_tolerated: bool) -> Finding {
    let (value, text) = (result.value, result.text());
    let meant = match value.outer_type() {
        Type::Str if value.as_known().is_some_and(|known| known.to_switch().is_some()) => format!("{text} | bool"),
        Type::Str | Type::List(_) | Type::Map(_) => format!("{text} | length > 0"),
        Type::Int | Type::Float => format!("{text} != 0"),
        _ => format!("{text} is truthy"),
    };
    let diagnostic =
        Diagnostic::new(severity(!is_tolerated), format!("a condition must give a boolean, not {}", value.kind()));
    let diagnostic = value.explain(diagnostic.at(result.span()).label(format!("this is {}", value.describe())));
    RULE.finding(diagnostic.help(format!("say what is meant, such as `{meant}`")))
}

pub(crate) fn not_an_expression(condition: &Value, span: Option<Span>, is_tolerated: bool) -> Finding {
    let diagnostic = Diagnostic::new(
        severity(!is_tolerated),
        format!("a condition must be an expression, not {}", condition.kind()),
    );
    RULE.finding(diagnostic.at(condition.span().or(span)).help("put the whole condition in quotes"))
}
