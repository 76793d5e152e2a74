//! What an expression asks to be defined, and what it needs to be.

use churten_template::syntax::{Expr, ExprKind};

use super::guard;

/// The path that `expr` asks about, and whether `expr` is true if that is defined.
pub(crate) fn definedness(expr: &Expr) -> Option<(String, bool)> {
    match &expr.kind {
        ExprKind::Not(inner) => definedness(inner).map(|(path, is_defined)| (path, !is_defined)),
        ExprKind::Test { input, test } if is_about_definition(test.name.as_str()) => {
            Some((guard::path(input)?, test.name.as_str() == "defined"))
        }
        _ => None,
    }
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
            !["d", "default", "mandatory", "type_debug"].contains(&churten_playbook::builtin_name(filter.name.as_str()))
                && needs(input, path)
        }
        ExprKind::Test { input, test } => !is_about_definition(test.name.as_str()) && needs(input, path),
        ExprKind::Compare { first, rest } => needs(first, path) || rest.iter().any(|(_, other)| needs(other, path)),
        _ => false,
    }
}
