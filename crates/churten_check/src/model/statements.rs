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

/// The text on each side of something that is printed.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub before: &'a str,
    pub after: &'a str,
}

impl<'a> Surroundings<'a> {
    pub fn of(body: &'a [Statement], index: usize) -> Self {
        let text = |statement: Option<&'a Statement>| {
            if let Some(Statement::Text(text)) = statement { text.as_str() } else { "" }
        };
        Self { before: text(body[..index].last()), after: text(body.get(index + 1)) }
    }
}

/// Whether a template joins what it prints, and cannot give one value as it is.
pub(crate) fn gives_text(body: &[Statement]) -> bool {
    let is_printing = |statement: &Statement| match statement {
        Statement::Text(text) => !text.trim().is_empty(),
        Statement::For(each) => gives_text(&each.body),
        _ => false,
    };
    body.iter().any(is_printing) || body.iter().filter(|statement| matches!(statement, Statement::Print(_))).count() > 1
}
