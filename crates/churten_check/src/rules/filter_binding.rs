use churten_source::Diagnostic;
use churten_template::syntax::{self, Expr, ExprKind, Operator};
use churten_value::{Text, Value};

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::spelling;

pub(super) const RULE: Rule = Rule {
    name: "filter-binding",
    summary: "A filter that is meant for a whole expression, and takes only its last part.",
    details: "A filter binds more tightly than any operator. So `one + [two] | unique` leaves `one` as it is, `size / \
        2 | int` is a float, and `a and b | ternary(…)` gives false where `a` is false. This is reported where the \
        filter makes no sense for the last part alone.",
    mistake: r#"- debug:
    msg: "{{ groups.all + [inventory_hostname] | unique }}""#,
    fixed: r#"- debug:
    msg: "{{ (groups.all + [inventory_hostname]) | unique }}""#,
};

/// The `right` side of an arithmetic `operator` in `source`.
pub(crate) fn in_arithmetic(operator: Operator, right: &Expr, source: &Text) -> Option<Finding> {
    let ExprKind::Filter { input, filter } = &right.kind else { return None };
    let name = spelling::filter_name(filter);
    let is_senseless = match &input.kind {
        ExprKind::Literal(Value::Float(_)) => ["int", "round"].contains(&name),
        ExprKind::Literal(Value::Int(_)) => {
            (operator == Operator::Divide && ["int", "round"].contains(&name))
                || (operator == Operator::Multiply && name == "string")
        }
        ExprKind::Literal(Value::Str(_)) => {
            ["b64encode", "basename", "checksum", "dirname", "hash", "realpath"].contains(&name)
        }
        ExprKind::List(items) => items.len() == 1 && ["sort", "unique"].contains(&name),
        _ => false,
    };
    is_senseless.then(|| finding(name, right, source))
}

/// The `right` side of `and` or `or` in `source`. Its `ternary` is meant for the whole if it gives two words or
/// numbers.
pub(crate) fn in_logic(left: &Expr, right: &Expr, source: &Text) -> Option<Finding> {
    let ExprKind::Filter { filter, .. } = &right.kind else { return None };
    let is_constant = |branch: &Expr| matches!(&branch.kind, ExprKind::Literal(value) if value.as_bool().is_none());
    let is_switch = match &left.kind {
        ExprKind::Compare { .. } | ExprKind::Not(_) | ExprKind::Test { .. } => true,
        ExprKind::Filter { filter, .. } => spelling::filter_name(filter) == "bool",
        _ => false,
    };
    (is_switch && spelling::filter_name(filter) == "ternary" && filter.arguments.iter().any(is_constant))
        .then(|| finding("ternary", right, source))
}

/// The `right` side of a comparison in `source`. `is_search` says that it is `in` or `not in`.
pub(crate) fn in_comparison(right: &Expr, is_search: bool, source: &Text) -> Option<Finding> {
    let ExprKind::Filter { input, filter } = &right.kind else { return None };
    let is_constant = |expr: &Expr| matches!(expr.kind, ExprKind::Literal(_));
    (spelling::filter_name(filter) == "ternary"
        && (is_constant(input) || (is_search && filter.arguments.iter().all(is_constant))))
    .then(|| finding("ternary", right, source))
}

fn finding(filter: &str, right: &Expr, source: &Text) -> Finding {
    let diagnostic = Diagnostic::warning(format!("`{filter}` applies to this last part alone"));
    RULE.finding(diagnostic.at(syntax::locate(source, right.at)).help("put all that it is meant for in parentheses"))
}
