use churten_params::{Problem, ProblemKind};
use churten_source::{Diagnostic, Span};
use churten_value::Map;

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::inferred::Inferred;
use crate::model::{typos, words};

pub(super) const RULE: Rule = Rule {
    name: "invalid-choice",
    summary: "An argument that is not among the choices of its parameter.",
    details: "The choices are those of the module, or of the role's argument spec. Where a module declares none for \
        `state`, or is not installed, a word that is one typo from a usual state is a warning.",
    mistake: "- file: {path: /srv/app, state: dir}",
    fixed: "- file: {path: /srv/app, state: directory}",
};

pub(crate) fn check(problem: &Problem, value: &Inferred, span: Option<Span>, is_certain: bool) -> Option<Finding> {
    let mut diagnostic = value.explain(Diagnostic::new(severity(is_certain), &problem.message).at(span));
    diagnostic.help = problem.suggestion.as_ref().map(|meant| format!("did you mean `{meant}`?"));
    (problem.kind == ProblemKind::WrongChoice).then(|| RULE.finding(diagnostic))
}

/// The `state` among the arguments of a module whose choices for that are not known.
pub(crate) fn of_unknown_state(args: &Map) -> Option<Finding> {
    const USUAL: &str = "absent directory disabled enabled installed latest mounted present reloaded removed \
        restarted started stopped unmounted";
    let state = args.get_str("state").filter(|state| !words::is_among(USUAL, state))?;
    let meant = USUAL.split(' ').find(|usual| typos::is_plain_slip(state, usual))?;
    let diagnostic = Diagnostic::warning(format!("`{state}` is no usual state")).at(args.span_of("state"));
    Some(RULE.finding(diagnostic).meaning(state, meant))
}
