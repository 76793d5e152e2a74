//! What the statements of a template have in them, at any depth.

use std::collections::BTreeSet;

use churten_template::syntax::{Expr, ExprKind, Statement, Target};

/// In the order of the text.
pub(crate) fn flattened(body: &[Statement]) -> Vec<&Statement> {
    let mut all = Vec::new();
    for statement in body {
        all.push(statement);
        all.extend(statement.bodies().into_iter().flat_map(flattened));
    }
    all
}

pub(crate) fn names_read(body: &[Statement]) -> BTreeSet<&'static str> {
    let mut names = BTreeSet::new();
    flattened(body).into_iter().flat_map(Statement::expressions).for_each(|expr| add_names(expr, &mut names));
    names
}

fn add_names(expr: &Expr, names: &mut BTreeSet<&'static str>) {
    if let ExprKind::Name(name) = &expr.kind {
        names.insert(name.as_str());
    }
    expr.for_each_child(|child| add_names(child, names));
}

/// The name and the value of a `set`.
pub(crate) fn assignment(statement: &Statement) -> Option<(&'static str, &Expr)> {
    match statement {
        Statement::Set { target: Target::Name(name), value } => Some((name.as_str(), value)),
        _ => None,
    }
}
