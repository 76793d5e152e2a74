//! The constant in `name | default(constant)`.
//!
//! Where nothing is known of the variable, nothing is known of the whole either. But the constant is what comes out
//! for whoever leaves the variable unset, so each use of the whole is tried on the constant alone.

use std::path::Path;

use churten_template::syntax::{Arguments, Expr, ExprKind};
use churten_template::{Function, Val};
use churten_value::{List, Map, Type, Value};

use super::evaluator::{Frame, Infer};
use crate::model::guard::{self, Reach};
use crate::model::inferred::{Form, Inferred};
use crate::model::trials::Trial;
use crate::model::usage::{FileKind, Usage};
use crate::model::{parsed, project, spelling, types};
use crate::rules::{filter_input, unfit_default};

/// `input | function(arguments)`
pub(super) fn check_filter(infer: &mut Infer, function: &Function, input: &Expr, arguments: &Arguments) {
    let Some(fallback) = guard::fallback(input) else { return };
    let name = function.name();
    if guard::root(fallback) == Some("omit") && !function.accepts_undefined() {
        if may_be_taken(infer, input) {
            infer.report(unfit_default::filtered_omit(name, infer.locate(fallback.at)));
        }
        return;
    }
    if filter_input::goes_through_items(name)
        && constant(fallback).is_some_and(|value| value.as_str().is_some_and(|text| text.len() > 1))
    {
        return infer.report(unfit_default::taken_apart(name, infer.locate(fallback.at)));
    }
    let trials = &infer.session.trials;
    check(infer, input, name, |value| {
        let accepted = function.signature().parameters.first().map_or(&Type::Any, |first| &first.accepts);
        let is_alone = arguments.is_empty();
        !types::may_fit(&Type::of(value), accepted)
            || (is_alone && matches!(trials.run(function, vec![value.clone()], Vec::new()), Trial::Failed(_)))
    });
}

/// One side of an operator, whose other side has the type `other`. `works` is given the two in that order.
pub(super) fn check_operand(
    infer: &mut Infer,
    side: &Expr,
    other: &Type,
    symbol: &str,
    works: impl Fn(&Val, &Val) -> bool,
) {
    check(infer, side, symbol, |value| {
        types::samples(other).is_some_and(|samples| samples.iter().all(|other| !works(&value.clone().into(), other)))
    });
}

/// `(receiver).method(…)`
pub(super) fn check_receiver(infer: &mut Infer, receiver: &Expr, method: &str) {
    check(infer, receiver, method, |value| types::method(&Type::of(value), method).is_none());
}

/// Reports the constant that `whole` ends with, if `user` fails on it.
fn check(infer: &mut Infer, whole: &Expr, user: &str, fails_on: impl FnOnce(&Value) -> bool) {
    let Some(fallback) = guard::fallback(whole) else { return };
    if let Some(value) = constant(fallback).filter(fails_on)
        && may_be_taken(infer, whole)
    {
        infer.report(unfit_default::refused(user, &value, infer.locate(fallback.at)));
    }
}

fn constant(expr: &Expr) -> Option<Value> {
    match &expr.kind {
        ExprKind::Literal(value) => Some(value.clone()),
        ExprKind::List(items) if items.is_empty() => Some(List::new().into()),
        ExprKind::Dict(pairs) if pairs.is_empty() => Some(Map::new().into()),
        _ => None,
    }
}

/// Whether the input of the `default` that `whole` ends with may be undefined here, and may also not be.
fn may_be_taken(infer: &mut Infer, whole: &Expr) -> bool {
    let ExprKind::Filter { input, .. } = &whole.kind else { return false };
    let Some(path) = guard::path(input) else { return false };
    if infer.guard.reach == Reach::Speculative
        || infer.guard.narrowing(&path).is_some()
        || infer.state.vouched.contains(&path)
    {
        return false;
    }
    if infer.state.variables.get(path.as_str()).is_some_and(|set| !set.is_certain) {
        return true;
    }
    let (value, _) = infer.forgiving(|infer| infer.expr(input));
    match value.form {
        // What a task has set, or a definition that the check cannot work out, is there.
        Form::Typed(Type::Any) => !matches!(input.kind, ExprKind::Name(_)),
        Form::Undefined(_) => true,
        _ => false,
    }
}

/// Reports a `value` that is empty until a user gives another, and that `user` has failed on as it is. Null is also how
/// a role asks for an input, so there the place has to show that it can do without one.
pub(super) fn check_unset(infer: &Infer, value: &Inferred, expr: &Expr, user: &str) {
    let variable = spelling::filtered_by(expr, "default").unwrap_or(expr);
    let Some(name) = guard::root(variable).filter(|_| is_unset_by_default(infer, value, variable)) else { return };
    let is_optional = user == "length"
        || infer.session.mentions.of(name).has(Usage::Tested)
        || matches!(value.outer_type(), Type::List(_) | Type::Map(_));
    if is_optional {
        infer.report(unfit_default::unset(user, &infer.operand(value, expr)));
    }
}

/// Whether `expr` gives a role's empty default here for whoever sets nothing, and no condition has asked about that.
pub(super) fn is_unset_by_default(infer: &Infer, value: &Inferred, expr: &Expr) -> bool {
    let Some((name, path)) = guard::root(expr).zip(guard::path(expr)) else { return false };
    value.is_placeholder()
        && !infer.has_firm_type(value)
        && value.origin.as_ref().is_some_and(|origin| origin.name == name)
        && infer.session.mentions.files_defining(name).into_iter().all(is_default_or_test)
        && infer.guard.reach != Reach::Speculative
        && infer.guard.narrowing(&path).is_none()
        && !infer.state.vouched.contains(&path)
        && !infer.session.names.borrow().vouched.contains(&path)
}

fn is_default_or_test(file: &Path) -> bool {
    FileKind::of(file) == Some(FileKind::Yaml(Usage::RoleDefault))
        || file.ends_with("argument_specs.yml")
        || project::is_test(file)
}

/// The `value` of a task's `loop`, as it is `written`.
pub(crate) fn check_loop(infer: &mut Infer, value: &Inferred, written: &Value) {
    if matches!(value.outer_type(), Type::None | Type::Bool | Type::Str) {
        parsed::expression(written, |expr, source| {
            let frame = Frame { source: source.clone(), ..Frame::default() };
            Some(infer.within(frame, |infer| {
                check_unset(infer, value, expr, "loop");
                Inferred::unknown()
            }))
        });
    }
}
