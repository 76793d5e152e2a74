use churten_source::Diagnostic;
use churten_template::syntax::{self, Comparison, Expr, ExprKind};
use churten_value::Text;

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::state::State;

pub(super) const RULE: Rule = Rule {
    name: "unhandled-failure",
    summary: "A task that waits for the failure of another, which would have ended the play.",
    details: "A command that exits with another status than 0 fails, so no later task sees that status, unless the \
        command has `failed_when` or `ignore_errors`, or a `rescue` or an `always` follows. A task that only reports \
        the failure is left alone.",
    mistake: "- command: id deploy
  register: account
- user: {name: deploy}
  when: account.rc != 0",
    fixed: "- command: id deploy
  register: account
  failed_when: account.rc > 1
- user: {name: deploy}
  when: account.rc != 0",
};

/// The `condition` of a task, which is written as `source`.
pub(crate) fn check(state: &State, condition: &Expr, source: &Text) -> Option<Finding> {
    if let ExprKind::And(left, right) = &condition.kind {
        return check(state, left, source).or_else(|| check(state, right, source));
    }
    let name = awaited_failure(condition)?;
    let result = &state.variables.get(name)?.value;
    result.registration().filter(|task| task.ends_play_on_failure && !task.has_loop)?;
    let diagnostic = Diagnostic::warning(format!("this is never true: if `{name}` is a failure, the play has ended"));
    let help = "give the task that registers it a `failed_when`, or `ignore_errors: true`";
    let finding = RULE.finding(result.explain(diagnostic.at(syntax::locate(source, condition.at))).help(help));
    Some(finding.caused_by(result.origin.as_ref()?.span?.masked()))
}

/// The result that has to be a failure for `condition` to be true.
fn awaited_failure(condition: &Expr) -> Option<&'static str> {
    let name_of = |expr: &Expr| if let ExprKind::Name(name) = expr.kind { Some(name.as_str()) } else { None };
    let owner_of = |expr: &Expr, member: &str| match &expr.kind {
        ExprKind::Attribute { object, name } if name.as_str() == member => name_of(object),
        _ => None,
    };
    match &condition.kind {
        ExprKind::Test { input, test } if ["failed", "failure"].contains(&test.name.as_str()) => name_of(input),
        ExprKind::Compare { first, rest } => {
            let [(comparison, Expr { kind: ExprKind::Literal(status), .. })] = &rest[..] else { return None };
            let is_failure = matches!(
                (comparison, status.as_int()?),
                (Comparison::NotEqual, 0) | (Comparison::Greater, 0..) | (Comparison::Equal, 1..)
            );
            owner_of(first, "rc").filter(|_| is_failure)
        }
        _ => owner_of(condition, "failed"),
    }
}
