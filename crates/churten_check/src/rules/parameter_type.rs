use churten_params::{Kind, Param, Problem, ProblemKind};
use churten_source::{Diagnostic, Span};
use churten_value::Type;

use super::{Rule, severity};
use crate::Finding;
use crate::infer::Inferred;

pub(super) const RULE: Rule = Rule {
    name: "parameter-type",
    summary: "An argument whose type does not fit its parameter.",
    details: "A list or dictionary given to a string parameter does not fail: the module gets text such as `['one', \
        'two']`. Other mismatches, such as a word for an integer, fail the task.",
    mistake: r#"- lineinfile: {path: /etc/team, line: "{{ team }}"}
  vars: {team: [build, release]}"#,
    fixed: r#"- lineinfile: {path: /etc/team, line: "{{ team | join(',') }}"}
  vars: {team: [build, release]}"#,
};

/// An argument of which the type `of` is known.
pub(crate) fn check(
    param: &Param,
    value: &Inferred,
    of: &Type,
    span: Option<Span>,
    is_certain: bool,
) -> Option<Finding> {
    let (name, given) = (&param.name, value.kind());
    let (message, help) = match (&param.kind, of) {
        (Kind::Str | Kind::Path, Type::List(_)) => (
            format!("`{name}` takes a string, so this list is turned into text"),
            "join it, as in `… | join(',')`, or loop over it",
        ),
        (Kind::Str | Kind::Path, Type::Map(_)) => (
            format!("`{name}` takes a string, so this dictionary is turned into text"),
            "pick one member, or write it out with `to_json`",
        ),
        (Kind::Bool | Kind::Int | Kind::Float, Type::List(_) | Type::Map(_))
        | (Kind::Dict(_), Type::List(_) | Type::Int | Type::Float | Type::Bool)
        | (Kind::List(_), Type::Map(_)) => {
            (format!("`{name}` is of type {}, and cannot take {given}", param.kind.name()), "give a value of that type")
        }
        _ => return None,
    };
    let diagnostic = Diagnostic::new(severity(is_certain), message).at(span).label(format!("this is {given}"));
    Some(RULE.finding(value.explain(diagnostic).help(help)))
}

/// A known argument that validation refuses.
pub(crate) fn refused(problem: &Problem, value: &Inferred, span: Option<Span>, is_certain: bool) -> Option<Finding> {
    let diagnostic =
        Diagnostic::new(severity(is_certain), &problem.message).at(span).label(format!("this is {}", value.describe()));
    (problem.kind == ProblemKind::WrongType).then(|| RULE.finding(value.explain(diagnostic)))
}
