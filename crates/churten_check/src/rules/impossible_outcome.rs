use churten_playbook::{Keyword, Task};
use churten_source::Diagnostic;
use churten_template::syntax::{self, Comparison, Expr, ExprKind};
use churten_value::{Text, Value};

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::inferred::Inferred;
use crate::model::origin::Outcomes;
use crate::model::spelling::Question;
use crate::model::state::State;
use crate::model::{parsed, place, spelling};

pub(super) const RULE: Rule = Rule {
    name: "impossible-outcome",
    summary: "A task or a handler that waits for an outcome which another task cannot have.",
    details: "A command that exits with another status than 0 ends the play, so no later task sees that status, unless \
        the command has `failed_when` or `ignore_errors`, or a `rescue` or an `always` follows. With `failed_when: \
        false` a task has never failed, and with `changed_when: false` it never notifies. Its result is never \
        undefined. A task that only reports the outcome is left alone.",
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

#[derive(Clone, Copy)]
enum Awaited {
    BadStatus,
    Failure,
    Change,
    Absence,
}

/// The `when` of a task.
pub(crate) fn in_conditions(state: &State, conditions: &[Value]) -> Option<Finding> {
    parsed::any_part(conditions, |part, source| in_condition(state, part, source))
}

fn in_condition(state: &State, condition: &Expr, source: &Text) -> Option<Finding> {
    let (name, awaited) = awaited(condition)?;
    let set = state.variables.get(name)?;
    let result = &set.value;
    let outcomes = result.registration().filter(|task| !task.has_loop)?.outcomes;
    let (why, help) = match awaited {
        Awaited::BadStatus | Awaited::Failure if outcomes.ends_play_on_failure => {
            ("if that task fails, the play has ended", "give it a `failed_when`, or `ignore_errors: true`")
        }
        Awaited::Failure if outcomes.never_fails => {
            ("that task has `failed_when: false`", "ask for its `rc`, or give it `ignore_errors: true` instead")
        }
        Awaited::Change if outcomes.never_changes => {
            ("that task never reports a change", "ask for a member of its result, or mend its `changed_when`")
        }
        Awaited::Absence if set.is_certain && is_set_just_before(name, result, source) => {
            ("a task registers a result whatever comes of it", "ask for a member, such as `rc` or `stdout`")
        }
        _ => return None,
    };
    let diagnostic = Diagnostic::warning(format!("this is never true of `{name}`: {why}"));
    let finding = RULE.finding(result.explain(diagnostic.at(syntax::locate(source, condition.at))).help(help));
    Some(finding.caused_by(result.origin.as_ref()?.span?.masked()))
}

/// Whether no condition can skip the task, and it stands above `condition` in one file. Elsewhere, the condition may be
/// for runs that lack the task.
fn is_set_just_before(name: &str, result: &Inferred, condition: &Text) -> bool {
    let places = result
        .origin
        .as_ref()
        .filter(|origin| origin.name == name)
        .and_then(|origin| origin.span)
        .zip(condition.span());
    places.is_some_and(|(set, asked)| set.source == asked.source && set.start < asked.start)
        && result.registration().is_some_and(|task| task.conditions.is_empty())
}

/// The result that `condition` is about, and what it needs of that to be true.
fn awaited(condition: &Expr) -> Option<(&'static str, Awaited)> {
    let (subject, word) = match (spelling::question(condition), &condition.kind) {
        (Some(Question { subject, test: "defined", is_positive: false }), _) => (subject, "undefined"),
        (Some(Question { subject, test: "succeeded", is_positive: false }), _) => (subject, "failed"),
        (Some(Question { subject, test, is_positive: true }), _) => (subject, test),
        (_, ExprKind::Compare { first, rest }) => {
            let [(comparison, Expr { kind: ExprKind::Literal(status), .. })] = &rest[..] else { return None };
            let is_bad = matches!(
                (comparison, status.as_int()?),
                (Comparison::NotEqual, 0) | (Comparison::Greater, 0..) | (Comparison::Equal, 1..)
            );
            (spelling::holder_of(first, "rc").filter(|_| is_bad)?, "rc")
        }
        _ => spelling::member(condition)?,
    };
    let awaited = match word {
        "rc" => Awaited::BadStatus,
        "failed" => Awaited::Failure,
        "changed" => Awaited::Change,
        "undefined" => Awaited::Absence,
        _ => return None,
    };
    Some((spelling::name(subject)?, awaited))
}

/// A task's own `notify` and `until`.
pub(crate) fn of_task(task: &Task, outcomes: Outcomes) -> Option<Finding> {
    let is_own_line = |value: &&Value| place::is_of_task(value.span(), task);
    if let Some(handlers) =
        task.keywords.get(Keyword::Notify).first().filter(is_own_line).filter(|_| outcomes.never_changes)
    {
        let diagnostic = Diagnostic::warning("this task never reports a change, so it notifies nothing");
        return Some(RULE.finding(diagnostic.at(handlers.span()).help("give it a `changed_when` that can be true")));
    }
    let [condition] = &task.until[..] else { return None };
    let asked = parsed::condition(condition, |expr, _| spelling::question(expr).map(|it| (it.test, it.is_positive)));
    (outcomes.never_fails && matches!(asked, Some(("succeeded", true) | ("failed", false)))).then(|| {
        let diagnostic = Diagnostic::warning("with `failed_when: false` the first attempt always succeeds");
        RULE.finding(diagnostic.at(condition.span()).help("write `ignore_errors: true` in its place"))
    })
}
