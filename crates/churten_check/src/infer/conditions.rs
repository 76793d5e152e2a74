//! `when`, `that` and their like.

use churten_source::Span;
use churten_template::syntax::{self, Expr, ExprKind, Syntax};
use churten_value::{Text, Type, Value};

use super::evaluator::{Frame, Infer};
use super::fallbacks;
use super::{switches, variables};
use crate::model::finding::Finding;
use crate::model::guard::{self, Narrowing, Reach};
use crate::model::inferred::Inferred;
use crate::model::mentions::Mentions;
use crate::model::{parsed, spelling, types, words};
use crate::rules::faulty_logic::{self, Joint};
use crate::rules::{misplaced_guard, missing_else, non_boolean_condition, yaml_surprise};

/// Checks conditions that must all hold, and goes on as if they did. `span` stands in where one has no place.
pub(crate) fn require(infer: &mut Infer, conditions: &[Value], span: Option<Span>) {
    for (position, later) in conditions.iter().enumerate() {
        let mut earlier = conditions[..position].iter().rev().zip(1..);
        infer.report(earlier.find_map(|(one, distance)| check_pair(one, later, distance, &infer.session.mentions)));
    }
    for condition in conditions {
        infer.report(yaml_surprise::run_on_condition(condition).or_else(|| yaml_surprise::dropped_negation(condition)));
        infer.steps = 0;
        let mut open_parts = vec![condition.clone()];
        match truth_of(infer, condition, span, &mut open_parts) {
            Some(true) => {}
            Some(false) => infer.guard.reach = Reach::Speculative,
            None => {
                infer.guard.reach = infer.guard.reach.max(Reach::Conditional);
                infer.guard.conditions.append(&mut open_parts);
            }
        }
    }
}

/// Two conditions in one list, so many items apart. Those of a block or an import around the task may rule it out on purpose.
fn check_pair(one: &Value, two: &Value, distance: usize, mentions: &Mentions) -> Option<Finding> {
    let (first, second) = (one.span()?, two.span()?);
    if first.source != second.source || !(first.line()..=first.line() + distance).contains(&second.line()) {
        return None;
    }
    parsed::condition(one, |left, _| {
        parsed::condition(two, |right, source| {
            faulty_logic::check(left, Joint::And, right, source)
                .or_else(|| misplaced_guard::of_sides(left, Joint::And, right, source, mentions))
        })
    })
}

/// Checks an expression that is written without `{{ }}`.
pub(crate) fn bare_expression(infer: &mut Infer, text: &Text) -> Inferred {
    let value = parsed_expression(infer, text, |infer, expr| infer.strict(expr));
    infer.report_trips();
    value
}

/// The value of `text` if it starts with a variable, as `result.files` and `names.split()` do.
pub(crate) fn path_value(infer: &mut Infer, text: &Text) -> Option<Inferred> {
    let template = syntax::parse_cached(text, syntax::Form::Expression, &Syntax::FILE).ok()?;
    variables::read_variable(infer, guard::subject(template.as_expression()?)?)?;
    let was_probe = std::mem::replace(&mut infer.is_probe, true);
    let value = bare_expression(infer, text);
    infer.is_probe = was_probe;
    Some(value)
}

/// Takes it that whatever the conditions mention is in order from here on, as after an `assert`.
pub(crate) fn vouch(infer: &mut Infer, conditions: &[Value]) {
    for condition in conditions {
        parsed::condition(condition, |expr, _| {
            infer.guard.narrow(expr, Narrowing::Defined);
            Some(())
        });
    }
}

/// `a and b` is the same as the list of the two, so `open_parts` becomes those of them that may be false.
fn truth_of(infer: &mut Infer, condition: &Value, span: Option<Span>, open_parts: &mut Vec<Value>) -> Option<bool> {
    let result = match condition {
        Value::Str(text) if Syntax::FILE.is_all_template(text.trim()) => infer.needed(condition, None),
        // Before 2.19, a condition was rendered first. What it then says is not known, so it may guard any name in it.
        Value::Str(text) if text.is_template() && !infer.session.target.has_strict_templates() => {
            infer.needed(condition, None);
            let names = words::split(text).filter(|word| !word.is_empty());
            infer.guard.narrowed.extend(names.map(|name| (name.to_owned(), Narrowing::Tested)));
            return None;
        }
        Value::Str(text) if text.is_trusted() && !text.trim().is_empty() => {
            return check_condition(infer, text, open_parts);
        }
        Value::Str(_) | Value::Vault(_) => return None,
        other => Inferred::known(other),
    };
    // A string that a template gives is in turn an expression.
    let is_strict = infer.session.target.has_strict_templates() || condition.as_map().is_some();
    if is_strict && !types::may_fit(&infer.firm_type(&result), &Type::Bool.or(Type::Str).or(Type::None)) {
        let is_certain = !infer.session.allows_broken_conditions();
        infer.report(non_boolean_condition::not_an_expression(condition, &result, span, is_certain));
    }
    result.as_known().and_then(Value::as_bool)
}

fn check_condition(infer: &mut Infer, text: &Text, open_parts: &mut Vec<Value>) -> Option<bool> {
    let mut truth = None;
    parsed_expression(infer, text, |infer, expr| {
        infer.frame.renders_strings = true;
        switches::check_lone_test(infer, expr, |name| is_used_nearby(text, name));
        infer.frame.open_parts = guard::conjuncts(expr).iter().map(|part| part.at).collect();
        let value = boolean(infer, expr);
        *open_parts = switches::open_parts(infer, expr);
        infer.report_trips();
        truth = infer.decide(&value);
        infer.guard.assume(expr, truth);
        value
    });
    truth
}

/// Whether the lines around a condition have another use for the name.
fn is_used_nearby(condition: &Text, name: &str) -> bool {
    const LINES: usize = 12;
    let Some(span) = condition.span() else { return true };
    let around = span.source.get().text().lines().skip(span.line().saturating_sub(LINES)).take(2 * LINES);
    around.flat_map(|line| words::split(line.split(" is defined").last().unwrap_or(line))).any(|word| word == name)
}

fn parsed_expression(infer: &mut Infer, text: &Text, evaluate: impl FnOnce(&mut Infer, &Expr) -> Inferred) -> Inferred {
    let template = infer.parse(text, syntax::Form::Expression, &Syntax::FILE);
    let Some(expr) = template.as_ref().and_then(|template| template.as_expression()) else {
        return Inferred::unknown();
    };
    infer.within(Frame { source: text.clone(), tree: template.clone(), ..Frame::default() }, |infer| {
        evaluate(infer, expr)
    })
}

/// An expression whose value is the condition's, which after `and` and `or` is true of the right side.
fn boolean(infer: &mut Infer, expr: &Expr) -> Inferred {
    if let ExprKind::And(left, right) | ExprKind::Or(left, right) = &expr.kind {
        let first = switches::evaluate_switch(infer, left, None);
        check_left_side(infer, &first, left, matches!(expr.kind, ExprKind::Or(..)));
        return switches::short_circuit(infer, expr, left, first, &mut |infer| boolean(infer, right));
    }
    if !infer.session.target.has_strict_templates() {
        return switches::evaluate_switch(infer, expr, None);
    }
    let value = infer.strict(expr);
    infer.report(non_boolean_condition::of_address_filter(expr, &infer.frame.source));
    if let ExprKind::Name(name) = expr.kind
        && let Some(definition) = infer.definition_of(name.as_str())
    {
        infer.report(missing_else::check(&definition, &infer.guard, &|_| None));
    }
    // An empty default is no boolean either, and overriding it would not make it one.
    let of = if value.as_known().is_some_and(Value::is_none) { infer.firm_type(&value) } else { value.outer_type() };
    if !types::may_fit(&of, &Type::Bool) {
        let is_certain = !infer.session.allows_broken_conditions();
        infer.report(non_boolean_condition::check(&infer.operand(&value, expr), is_certain));
    } else if let Some(other) = value.candidates().iter().find(|other| other.as_str().is_some())
        && of == Type::Any
        && guard::root(expr).is_some()
    {
        let other = Inferred { origin: value.origin.clone(), ..Inferred::known(other) };
        infer.report(non_boolean_condition::check(&infer.operand(&other, expr), false));
    } else if value.outer_type() == Type::None && fallbacks::is_unset_by_default(infer, &value, expr) {
        infer.report(non_boolean_condition::check(&infer.operand(&value, expr), false));
    } else if of != Type::Bool {
        check_around_default(infer, expr);
    }
    value
}

/// `name | default(false)` is no boolean whenever `name` is a string, and `name | default([])` whenever it is
/// undefined.
fn check_around_default(infer: &mut Infer, expr: &Expr) {
    let ExprKind::Filter { input, filter } = &expr.kind else { return };
    if spelling::filter_name(filter) != "default" {
        return;
    }
    for side in [&**input].into_iter().chain(filter.arguments.positional.first()) {
        let (value, _) = infer.forgiving(|infer| infer.expr(side));
        let of = if guard::root(side).is_some() { infer.firm_type(&value) } else { value.outer_type() };
        if !types::may_fit(&of, &Type::Bool) {
            return infer.report(non_boolean_condition::around_default(
                &infer.operand(&value, side),
                infer.operand(&value, expr).text(),
            ));
        }
    }
}

/// The left side of `and` or `or` is the result itself when its truth is `ends_if`.
fn check_left_side(infer: &Infer, value: &Inferred, expr: &Expr, ends_if: bool) {
    if !infer.session.target.has_strict_templates() {
        return;
    }
    if !ends_if && value.outer_type() != Type::Bool && fallbacks::is_unset_by_default(infer, value, expr) {
        return infer.report(non_boolean_condition::check(&infer.operand(value, expr), false));
    }
    let is_sure = value.truth() == Some(ends_if) && !value.is_assumed;
    // A result or a dictionary of facts is there or not, but never empty.
    let is_never_false =
        (value.is_fact() || value.registration().is_some()) && matches!(value.outer_type(), Type::Map(_));
    if (ends_if || !is_never_false)
        && (is_sure || value.truth().is_none())
        && !types::may_fit(&infer.firm_type(value), &Type::Bool)
    {
        let is_certain = is_sure && !infer.session.allows_broken_conditions();
        infer.report(non_boolean_condition::check(&infer.operand(value, expr), is_certain));
    }
}
