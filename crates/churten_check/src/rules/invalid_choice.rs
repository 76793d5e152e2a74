use churten_params::{Problem, ProblemKind};
use churten_source::{Diagnostic, Span};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::inferred::Inferred;

pub(super) const RULE: Rule = Rule {
    name: "invalid-choice",
    summary: "An argument that is not among the choices of its parameter.",
    details: "The choices are those of the module, or of the role's argument spec.",
    mistake: "- file: {path: /srv/app, state: dir}",
    fixed: "- file: {path: /srv/app, state: directory}",
};

pub(crate) fn check(problem: &Problem, value: &Inferred, span: Option<Span>, is_certain: bool) -> Option<Finding> {
    let mut diagnostic = value.explain(Diagnostic::new(severity(is_certain), &problem.message).at(span));
    diagnostic.help = problem.suggestion.as_ref().map(|meant| format!("did you mean `{meant}`?"));
    (problem.kind == ProblemKind::WrongChoice).then(|| RULE.finding(diagnostic))
}
