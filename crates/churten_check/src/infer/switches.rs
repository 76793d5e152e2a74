//! Expressions that choose: `and`, `or` and `… if … else …`.

use churten_source::Span;
use churten_template::syntax::{Expr, ExprKind};
use churten_value::{Type, Value};
use churten_vars::Level;

use super::evaluator::Infer;
use crate::model::inferred::Inferred;
use crate::model::{guard, project, spelling};
use crate::rules::faulty_logic::{self, Joint};
use crate::rules::{filter_binding, misplaced_guard, pointless_test, string_as_switch};

/// `whole` is an `and`, which evaluates its right side if `first` is true, or an `or`, which does if it is false.
pub(super) fn short_circuit(
    infer: &mut Infer,
    whole: &Expr,
    left: &Expr,
    first: Inferred,
    right: &mut dyn FnMut(&mut Infer) -> Inferred,
) -> Inferred {
    let goes_on_if = matches!(whole.kind, ExprKind::And(..));
    if let ExprKind::And(_, second) | ExprKind::Or(_, second) = &whole.kind {
        let joint = if goes_on_if { Joint::And } else { Joint::Or };
        infer.report(faulty_logic::check(left, joint, second, &infer.frame.source));
        infer.report(faulty_logic::bare_test(left, second, &infer.frame.source, &infer.session.mentions));
        infer.report(filter_binding::in_logic(left, second, &infer.frame.source));
        infer.report(misplaced_guard::of_sides(left, joint, second, &infer.frame.source, &infer.session.mentions));
    }
    let goes_on = infer.decide(&first).map(|truth| truth == goes_on_if);
    let is_exposed = !goes_on_if && goes_on.is_none() && is_false_if_skipped(infer, left);
    let (narrowed, branches) = (infer.guard.narrowed.len(), infer.open_branches);
    let part = match &whole.kind {
        ExprKind::And(_, part) if infer.frame.open_parts.contains(&part.at) => Some(part),
        _ => None,
    };
    if part.is_some() && goes_on == Some(true) {
        infer.frame.open_parts.retain(|other| *other != left.at);
    }
    let conditions = infer.guard.conditions.len();
    let second = infer.under(left, goes_on, |infer| {
        if is_exposed {
            infer.guard.narrowed.truncate(narrowed);
            infer.open_branches = branches;
        } else if part.is_some() && goes_on.is_none() {
            let parts = open_parts(infer, left);
            infer.guard.conditions.extend(parts);
            infer.open_branches = branches;
        }
        let second = right(infer);
        if goes_on == Some(true) { second } else { infer.used(second) }
    });
    infer.guard.conditions.truncate(conditions);
    if let Some(part) = part.filter(|_| infer.decide(&second) == Some(true)) {
        infer.frame.open_parts.retain(|other| *other != part.at);
    }
    match goes_on {
        Some(true) => second.assumed_if(first.is_assumed),
        Some(false) => first,
        None if first.outer_type() == Type::Bool && second.outer_type() == Type::Bool => {
            // `unknown and false` is false, and `unknown or true` is true.
            if infer.decide(&second) == Some(!goes_on_if) { second } else { Type::Bool.into() }
        }
        None => first.or(&second),
    }
}

/// The parts of a task's condition, within `expr`, that may be false.
pub(super) fn open_parts(infer: &Infer, expr: &Expr) -> Vec<Value> {
    let parts = guard::conjuncts(expr).into_iter().filter(|part| infer.frame.open_parts.contains(&part.at));
    parts.map(|part| guard::as_condition(part, &infer.frame.source)).collect()
}

pub(super) fn choice(infer: &mut Infer, condition: &Expr, then: &Expr, otherwise: Option<&Expr>) -> Inferred {
    infer.report(misplaced_guard::of_choice(condition, then, otherwise, &infer.frame.source));
    let switch = evaluate_condition(infer, condition, &|path| guard::mentions_path(then, path));
    let truth = infer.decide(&switch);
    let mut side = |expr: Option<&Expr>, is_taken: Option<bool>| {
        infer.under(condition, is_taken, |infer| match expr {
            Some(expr) if is_taken == Some(true) => infer.expr(expr),
            Some(expr) => infer.strict(expr),
            None => Inferred::unknown(),
        })
    };
    let (first, second) = (side(Some(then), truth), side(otherwise, truth.map(|truth| !truth)));
    match truth {
        Some(true) => first.assumed_if(switch.is_assumed).or_perhaps(&second),
        Some(false) => second.assumed_if(switch.is_assumed).or_perhaps(&first),
        None => first.either(&second),
    }
}

/// The whole condition of an `if`. `is_shown` is as for `evaluate_switch`.
pub(super) fn evaluate_condition(infer: &mut Infer, condition: &Expr, is_shown: &dyn Fn(&str) -> bool) -> Inferred {
    let switch = evaluate_switch(infer, condition, Some(is_shown));
    if guard::path(condition).is_some_and(|path| !is_shown(&path)) {
        infer.report(pointless_test::of_whole_result(&infer.operand(&switch, condition)));
    }
    switch
}

/// An expression of which only the truth counts. `is_shown` tells whether the code that it guards uses a path,
/// in which case the test is for a value being there, not for a switch being on.
pub(super) fn evaluate_switch(infer: &mut Infer, expr: &Expr, is_shown: Option<&dyn Fn(&str) -> bool>) -> Inferred {
    match &expr.kind {
        ExprKind::And(left, right) | ExprKind::Or(left, right) => {
            let first = evaluate_switch(infer, left, is_shown);
            let check_side = |infer: &Infer, value: &Inferred, side: &Expr| {
                if matches!(expr.kind, ExprKind::Or(..)) {
                    infer.report(pointless_test::of_whole_result(&infer.operand(value, side)));
                }
            };
            check_side(infer, &first, left);
            short_circuit(infer, expr, left, first, &mut |infer| {
                let second = evaluate_switch(infer, right, is_shown);
                check_side(infer, &second, right);
                second
            })
        }
        _ => {
            let value = infer.strict(expr);
            check_switch(infer, &value, expr, is_shown);
            value
        }
    }
}

pub(super) fn check_switch(infer: &Infer, value: &Inferred, expr: &Expr, is_shown: Option<&dyn Fn(&str) -> bool>) {
    let switch = infer.operand(value, expr);
    let finding = string_as_switch::check(&switch).or_else(|| string_as_switch::quoted_condition(&switch, expr));
    let subject = if let ExprKind::Filter { input, .. } = &expr.kind { input } else { expr };
    infer.report(
        finding.filter(|_| !is_shown.zip(guard::path(subject)).is_some_and(|(is_shown, path)| is_shown(&path))),
    );
}

/// Whether `expr` asks for a result's member to be there, so that what follows an `or` sees the skipped result.
fn is_false_if_skipped(infer: &Infer, expr: &Expr) -> bool {
    let Some(member) = spelling::asked_to_be_defined(guard::conjuncts(expr)[0]) else { return false };
    let set = guard::root(member).and_then(|name| infer.state.variables.get(name));
    spelling::name(member).is_none() && set.is_some_and(|set| set.value.registration().is_some())
}

/// A whole condition that only asks whether a variable is defined. `is_shown` is as for `evaluate_switch`.
pub(super) fn check_lone_test(infer: &Infer, condition: &Expr, is_shown: impl Fn(&str) -> bool) {
    let Some(name) = spelling::asked_to_be_defined(condition).and_then(spelling::name) else { return };
    let role_of = |span: Option<Span>| project::role_holding(span?.path());
    let default = infer.scope.definition(name).filter(|found| found.level == Level::RoleDefaults);
    if let Some(default) = default.filter(|default| role_of(default.span) == role_of(infer.frame.source.span())) {
        let is_meant_as_off = if is_shown(name) {
            default.value.is_none() && infer.frame.is_file
        } else {
            default.value.as_bool() == Some(false)
        };
        infer.report(
            is_meant_as_off.then(|| {
                faulty_logic::defined_by_default(name, &default.value, infer.locate(condition.at), default.span)
            }),
        );
    }
}
