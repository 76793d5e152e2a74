//! What an expression asks to be defined, and what it needs to be.

use churten_template::syntax::{Expr, ExprKind};
use churten_value::Value;

use super::guard::Guard;
use super::{guard, parsed, spelling};

/// The path that `expr` asks about, and whether `expr` is true if that is defined.
pub(crate) fn definedness(expr: &Expr) -> Option<(String, bool)> {
    let asked = spelling::question(expr).filter(|asked| asked.test == "defined")?;
    Some((guard::path(asked.subject)?, asked.is_positive))
}

/// That, for a condition as it is written.
pub(crate) fn of_condition(written: &Value) -> Option<(String, bool)> {
    parsed::condition(written, |expr, _| definedness(expr))
}

fn is_about_definition(test: &str) -> bool {
    test == "defined" || test == "undefined"
}

/// Whether `expr` is sure to need the value at `path`.
pub(crate) fn needs(expr: &Expr, path: &str) -> bool {
    match &expr.kind {
        _ if guard::path(expr).is_some_and(|own| own == path) => true,
        ExprKind::Attribute { object, .. } | ExprKind::Item { object, .. } => needs(object, path),
        ExprKind::Call { callee: first, .. }
        | ExprKind::Not(first)
        | ExprKind::And(first, _)
        | ExprKind::Or(first, _) => needs(first, path),
        ExprKind::Filter { input, filter } => {
            !["default", "mandatory", "type_debug"].contains(&spelling::filter_name(filter)) && needs(input, path)
        }
        ExprKind::Test { input, test } => !is_about_definition(spelling::test_name(test)) && needs(input, path),
        ExprKind::Binary { left, right, .. } => needs(left, path) || needs(right, path),
        ExprKind::Concat(parts) => parts.iter().any(|part| needs(part, path)),
        ExprKind::Compare { first, rest } => needs(first, path) || rest.iter().any(|(_, other)| needs(other, path)),
        _ => false,
    }
}

/// Whether a place with this `guard` may be reached though a task with the `others` as its conditions was skipped.
pub(crate) fn has_fewer_conditions(guard: &Guard, others: &[Value]) -> bool {
    // What a condition here reads has to be defined anyway.
    let is_implied = |other: &Value| match of_condition(other) {
        Some((path, true)) => parsed::count(&guard.conditions, |expr| guard::path(expr).as_ref() == Some(&path)) > 0,
        _ => false,
    };
    guard.conditions.iter().all(|own| others.contains(own) || holds_if_skipped(own))
        && others.iter().any(|other| !guard.conditions.contains(other) && !is_implied(other))
}

/// `result is succeeded` and `result is not failed`, which are also true of a task that has not run.
fn holds_if_skipped(condition: &Value) -> bool {
    let asked =
        parsed::condition(condition, |expr, _| spelling::question(expr).map(|asked| (asked.test, asked.is_positive)));
    matches!(asked, Some(("succeeded", true) | ("failed", false)))
}
