use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Expr, ExprKind};
use churten_value::{Text, Type, Value};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::inferred::Inferred;
use crate::model::operand::Operand;
use crate::model::origin::{Maker, Origin};

pub(super) const RULE: Rule = Rule {
    name: "non-boolean-condition",
    summary: "A condition whose result is not a boolean.",
    details: "`when`, `until`, `changed_when`, `failed_when` and `assert` refuse a string, a number or a list. The \
        left side of `and` is the result when it is false, and that of `or` when it is true; where that depends on \
        the run, and with `ALLOW_BROKEN_CONDITIONALS` on, this is a warning. Both sides of a `default` have to be \
        booleans. A variable of unknown type counts as none if the task also uses it as a path, a name or a list. \
        `ipaddr`, `ipv4` and `ipv6` give an address.",
    mistake: r#"- debug: {msg: "through {{ proxy }}"}
  when: proxy
  vars: {proxy: gateway}"#,
    fixed: r#"- debug: {msg: "through {{ proxy }}"}
  when: proxy | length > 0
  vars: {proxy: gateway}"#,
};

pub(crate) fn check(result: &Operand, is_certain: bool) -> Finding {
    blamed(result, result.text(), is_certain)
}

/// One `side` of the `default` that is the `whole` condition.
pub(crate) fn around_default(side: &Operand, whole: &str) -> Finding {
    blamed(side, whole, false).caused_by(whole)
}

/// `text` is the expression that the help builds on.
fn blamed(result: &Operand, text: &str, is_certain: bool) -> Finding {
    let value = result.value;
    let meant = match value.outer_type() {
        Type::Str if value.as_known().is_some_and(|known| known.to_switch().is_some()) => format!("{text} | bool"),
        Type::Str | Type::List(_) | Type::Map(_) => format!("{text} | length > 0"),
        Type::Int | Type::Float => format!("{text} != 0"),
        _ => format!("{text} is truthy"),
    };
    let diagnostic =
        Diagnostic::new(severity(is_certain), format!("a condition must give a boolean, not {}", value.kind()));
    let finding = RULE.finding(result.blame(diagnostic).help(format!("say what is meant, such as `{meant}`")));
    // A switch that is defined as a string is one mistake, however many conditions use it.
    match value.origin.as_deref() {
        Some(Origin { name, span: Some(span), maker: Maker::Definition }) if result.is_whole_variable() => {
            finding.caused_by(format!("{name} {}", span.masked()))
        }
        _ => finding,
    }
}

/// A condition that YAML reads as `value`, or that is a template which gives `value`.
pub(crate) fn not_an_expression(condition: &Value, value: &Inferred, span: Option<Span>, is_certain: bool) -> Finding {
    let message = format!("a condition must be an expression or a boolean, not {}", value.kind());
    let diagnostic = value.explain(Diagnostic::new(severity(is_certain), message).at(condition.span().or(span)));
    let is_template = condition.as_str().is_some();
    let help = if is_template { "drop the braces, and say what is meant" } else { "put the whole condition in quotes" };
    RULE.finding(diagnostic.help(help))
}

/// The condition is the variable at `path`, which the task also uses in its `keyword` or parameter.
pub(crate) fn of_data(path: &str, keyword: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("a condition must give a boolean, but `{path}` seems to be data"))
        .at(span)
        .note(format!("the task uses it in `{keyword}`"));
    RULE.finding(diagnostic.help(format!("say what is meant, such as `{path} is truthy`"))).caused_by(path)
}

/// `address | ansible.utils.ipv4`, which gives the address where it is one.
pub(crate) fn of_address_filter(condition: &Expr, source: &Text) -> Option<Finding> {
    let ExprKind::Filter { filter, .. } = &condition.kind else { return None };
    let name = filter.name.as_str().trim_start_matches("ansible.utils.").trim_start_matches("ansible.netcommon.");
    (["ipaddr", "ipv4", "ipv6"].contains(&name) && filter.arguments.is_empty()).then(|| {
        let diagnostic =
            Diagnostic::warning(format!("a condition must give a boolean, and `{name}` gives the address"));
        RULE.finding(diagnostic.at(syntax::locate(source, filter.name_at)).help("add `is truthy`"))
    })
}
