//! What a task's templates could do, where that has to be known before they can be rendered.

use churten_playbook::{Action, Keyword, Task};
use churten_template::syntax::{ExprKind, Form, parse_cached};
use churten_template::{Effect, PossibleEffects, Syntax, Templar};
use churten_value::Value;

/// Whether an item is judged the same however far the host has got with the next ones.
pub(super) fn can_be_judged_late(task: &Task, templar: &Templar) -> bool {
    let effects = templar.possible_effects(|search| add_judgement(task, search));
    effects.has_only(&[Effect::Varies, Effect::ReadsOwnResult])
}

/// Whether anything in the task could read `_task`, by whatever route.
pub(super) fn may_read_own_result(task: &Task, templar: &Templar) -> bool {
    templar.possible_effects(|search| add_item(task, search)).has(Effect::ReadsOwnResult)
}

pub(super) fn is_pure(task: &Task, templar: &Templar) -> bool {
    let effects = templar.possible_effects(|search| {
        add_item(task, search);
        search.add_templates(task.looping.iter().map(|looping| &looping.items));
    });
    let waits = task.loop_control.pause.is_some() || !task.until.is_empty();
    effects.is_empty() && !waits && task.looping.iter().all(|looping| looping.lookup.is_none())
}

/// All that is rendered for an item.
fn add_item(task: &Task, search: &mut PossibleEffects) {
    if let Action::Module(call) = &task.action {
        search.add_templates(call.args.keys().chain(call.args.values()).chain(&call.args_template));
    }
    search.add_conditions(task.keywords.when.iter().chain(&task.loop_control.break_when));
    search.add_templates(task.keywords.environment.iter().chain(&task.retries).chain(&task.delay));
    search.add_templates(Keyword::ALL.iter().flat_map(|(keyword, _)| task.keywords.get(*keyword)));
    add_judgement(task, search);
}

/// All that is rendered for an item after its module has run.
fn add_judgement(task: &Task, search: &mut PossibleEffects) {
    search.add_conditions(task.changed_when.iter().chain(&task.failed_when).chain(&task.until));
    search.add_conditions(task.register.iter().flat_map(|register| &register.expression));
    search.add_templates(&task.loop_control.label);
}

/// Whether an attempt is repeated only if its module has failed, which the host can tell by itself.
pub(super) fn retries_only_failures(task: &Task) -> bool {
    task.failed_when.is_empty()
        && task.changed_when.iter().all(|condition| matches!(condition, Value::Bool(_)))
        && task.until.iter().all(|condition| asks_for_success(task, condition))
}

/// `RESULT is succeeded`, or `RESULT is not failed`.
fn asks_for_success(task: &Task, condition: &Value) -> bool {
    let Value::Str(text) = condition else { return false };
    let Ok(parsed) = parse_cached(text, Form::Expression, &Syntax::FILE) else { return false };
    let Some(expression) = parsed.as_expression() else { return false };
    let (expression, tests): (_, &[&str]) = match &expression.kind {
        ExprKind::Not(negated) => (&**negated, &["failed", "failure"]),
        _ => (expression, &["succeeded", "success", "successful"]),
    };
    let ExprKind::Test { input, test } = &expression.kind else { return false };
    let ExprKind::Name(name) = &input.kind else { return false };
    let is_whole_result = task.register.iter().any(|it| it.name.as_str() == &**name && it.expression.is_none());
    is_whole_result && tests.contains(&&*test.name) && test.arguments.iter().next().is_none()
}

/// Whether the task goes on exactly when its module succeeds, which the host can tell by itself.
pub(super) fn fails_only_with_module(task: &Task) -> bool {
    task.failed_when.iter().all(|condition| *condition == Value::Bool(false))
        && task.until.iter().all(|condition| asks_for_success(task, condition))
}
