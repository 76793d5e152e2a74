use churten_source::{Diagnostic, Span};
use churten_template::syntax::ExprKind;
use churten_value::{Type, Value};

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::guard::{self, Reach};
use crate::model::inferred::Inferred;
use crate::model::operand::Operand;
use crate::model::{parsed, types};

pub(super) const RULE: Rule = Rule {
    name: "unfit-default",
    summary: "A default that the place which uses it cannot take.",
    details: "The task works for whoever sets the variable, and fails for whoever does not. What `default` gives is \
        held against the filter, operator, method or loop that follows, and so is a role's default of `[]` or `{}`. A \
        filter after `default(omit)` makes an ordinary value of it. A default of `[]` shows that `bool` or `> 0` lacks \
        `length`. The test `version` fails on a default of `''`, and `length` or a loop on one of null, which \
        `default` and `is defined` let through. A default that a condition keeps away is left alone.",
    mistake: r#"- debug: {msg: "{{ app_ports | default([]) | dict2items }}"}"#,
    fixed: r#"- debug: {msg: "{{ app_ports | default({}) | dict2items }}"}"#,
};

#[derive(Clone, Copy)]
pub(crate) enum Needed {
    Dictionary,
    List,
}

/// The `fallback` of a `default`, which stands at `span`, and which `user` fails on.
pub(crate) fn refused(user: &str, fallback: &Value, span: Option<Span>) -> Finding {
    let message = format!("this default is {}, which `{user}` fails on", types::describe(&Type::of(fallback)));
    RULE.finding(Diagnostic::warning(message).at(span).help("give it the type that the variable has when it is set"))
}

/// `routes | default('0.0.0.0/0') | join(',')`
pub(crate) fn taken_apart(filter: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("`{filter}` takes this string apart into its characters"));
    RULE.finding(diagnostic.at(span).help("put it in a list"))
}

/// `text | regex_search('…') | default('unknown')`
pub(crate) fn after_search(span: Option<Span>) -> Finding {
    let diagnostic =
        Diagnostic::warning("without a match, `regex_search` gives none, which `default` does not replace");
    RULE.finding(diagnostic.at(span).help("write `default(…, true)`"))
}

/// `port | default(omit) | int`
pub(crate) fn filtered_omit(filter: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("after `{filter}`, this no longer leaves the argument out"));
    RULE.finding(diagnostic.at(span).help("put `default(omit)` last")).caused_by(filter)
}

/// `loop: "{{ found.files | default({}) }}"`
pub(crate) fn of_loop(written: &Value) -> Option<Finding> {
    let kind = parsed::expression(written, |expr, _| match &guard::fallback(expr)?.kind {
        ExprKind::Dict(_) => Some("a dictionary"),
        ExprKind::Literal(Value::Str(_)) => Some("a string"),
        _ => None,
    })?;
    let diagnostic = Diagnostic::warning(format!("`loop` needs a list, and this default is {kind}")).at(written.span());
    Some(RULE.finding(diagnostic.help("write `default([])`")))
}

/// A variable whose default is empty.
pub(crate) fn of_variable(
    value: &Inferred,
    needed: Needed,
    reach: Reach,
    span: impl FnOnce() -> Option<Span>,
) -> Option<Finding> {
    // One that nothing can override has the wrong type for certain, which other rules report.
    if !value.is_placeholder() || !value.is_assumed || reach != Reach::Certain {
        return None;
    }
    let (message, help) = match (needed, value.outer_type()) {
        (Needed::Dictionary, Type::List(_)) => ("this needs a dictionary, and its default is a list", "make that `{}`"),
        (Needed::List, Type::Map(_)) => ("this needs a list, and its default is a dictionary", "make that `[]`"),
        _ => return None,
    };
    let finding = RULE.finding(value.explain(Diagnostic::warning(message).at(span()).help(help)));
    Some(match value.written {
        Some(default) => finding.caused_by(default.masked()),
        None => finding,
    })
}

/// What `bool` is given, if that is a variable whose default is an empty list or dictionary.
pub(crate) fn as_switch(value: &Inferred, span: impl FnOnce() -> Option<Span>) -> Option<Finding> {
    let is_collection = matches!(value.outer_type(), Type::List(_) | Type::Map(_));
    let default = value.written.filter(|_| is_collection && value.is_placeholder())?;
    let message = format!("by its default this is {}, and `bool` of one is false even with items", value.kind());
    let diagnostic = value.explain(Diagnostic::warning(message).at(span()));
    Some(RULE.finding(diagnostic.help("write `| length > 0`")).caused_by(default.masked()))
}

/// What is ordered against a number, if that is a variable whose default is empty. A condition may keep an empty
/// string away, which stands for a number that is not given.
pub(crate) fn ordered(operand: &Operand, reach: Reach) -> Option<Finding> {
    let is_unfit = match operand.value.outer_type() {
        Type::List(_) | Type::Map(_) => true,
        Type::Str => reach == Reach::Certain,
        _ => false,
    };
    (is_unfit && operand.value.written.is_some()).then(|| {
        let message =
            format!("by its default this is {}, which cannot be ordered against a number", operand.value.kind());
        RULE.finding(
            operand.blame(Diagnostic::warning(message)).help(format!("count it: `{} | length`", operand.text())),
        )
    })
}

/// What the test `version` is given at `span`, if that is a variable whose default is an empty string.
pub(crate) fn as_version(value: &Inferred, reach: Reach, span: impl FnOnce() -> Option<Span>) -> Option<Finding> {
    let default = value.written.filter(|_| value.as_str() == Some("") && reach != Reach::Speculative)?;
    let diagnostic =
        value.explain(Diagnostic::warning("by its default this is empty, which `version` fails on").at(span()));
    Some(RULE.finding(diagnostic.help("ask first whether it has a `length`")).caused_by(default.masked()))
}

/// A variable whose default is null or false, and that `user` fails on then.
pub(crate) fn unset(user: &str, operand: &Operand) -> Option<Finding> {
    let default = operand.value.written.or(operand.value.origin.as_ref()?.span)?;
    let message = format!("by its default this is {}, which `{user}` fails on", operand.value.describe());
    let diagnostic = operand.value.explain(Diagnostic::warning(message).at(operand.span()));
    Some(
        RULE.finding(diagnostic.help("write `default(…, true)`, or give it a default of the right type"))
            .caused_by(default.masked()),
    )
}
