use churten_source::{Diagnostic, Span};
use churten_value::Value;

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::place;

pub(super) const RULE: Rule = Rule {
    name: "invalid-playbook",
    summary: "A file, play or task that cannot be loaded.",
    details: "These are the errors that a run stops at before its first task: broken YAML, an unknown keyword, two \
        modules in one task. The check goes on without the faulty part.",
    mistake: "- ping:
  regster: answer",
    fixed: "- ping:
  register: answer",
};

pub(crate) fn playbook_among_tasks(span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::error("`import_playbook` stands among plays, not among tasks").at(span);
    RULE.finding(diagnostic.help("indent it as far as a play, or use `import_tasks` for a file of tasks"))
}

/// The `contents` of the file that an `include_vars` names at `span`.
pub(crate) fn not_variables(contents: &Value, span: Option<Span>) -> Option<Finding> {
    (contents.is_truthy() && contents.as_map().is_none()).then(|| {
        let diagnostic = Diagnostic::error("`include_vars` needs a file that holds a dictionary").at(span);
        RULE.finding(diagnostic.help("write each variable there as `name: value`, without a dash"))
    })
}

/// The `errors` of a file of variables, if they show that it is a template, which some tool renders first.
pub(crate) fn template_of_variables(errors: &[Diagnostic]) -> Option<Finding> {
    const FEWEST: usize = 3;
    let is_unquoted = |error: &Diagnostic| error.span.is_some_and(|span| place::line_of(span).contains(": {{"));
    (errors.len() >= FEWEST && errors.iter().all(is_unquoted)).then(|| {
        let diagnostic = Diagnostic::warning("this file is no YAML until it has been rendered").at(errors[0].span);
        RULE.finding(diagnostic.help("if Ansible reads it as it is, put each value that starts with `{{` in quotes"))
    })
}

pub(crate) fn finding(error: Diagnostic) -> Finding {
    RULE.finding(error)
}

/// A form that ansible-core took before 2.`minor`. A project that has one has many.
pub(crate) fn outdated(error: Diagnostic, minor: u32) -> Finding {
    let cause = error.message.clone();
    let note = format!("ansible-core took this before 2.{minor}; `--ansible-version` checks for such a one");
    RULE.finding(error.note(note)).caused_by(cause)
}
