//! Expressions.

use churten_template::syntax;
use churten_template::syntax::{Expr, ExprKind};
use churten_value::{Text, Type, Value};

use super::evaluator::Infer;
use super::printed::concatenation;
use super::{access, calls, filters, operators, switches, variables};
use crate::model::inferred::{Form, Inferred};
use crate::rules::{misplaced_braces, pointless_test};

pub(super) fn evaluate(infer: &mut Infer, expr: &Expr) -> Inferred {
    match &expr.kind {
        ExprKind::Literal(value @ Value::Float(_)) => {
            Inferred { written: infer.locate(expr.at), ..Inferred::known(value) }
        }
        ExprKind::Literal(value) => Inferred::known(value),
        ExprKind::EmbeddedTemplate(text) => embedded(infer, text, expr),
        ExprKind::Name(name) => variables::read_name(infer, *name, expr),
        ExprKind::List(items) | ExprKind::Tuple(items) => {
            Inferred::list(items.iter().map(|item| infer.expr(item)).collect())
        }
        ExprKind::Dict(pairs) => dict(infer, pairs),
        ExprKind::Attribute { object, name } => access::attribute_of(infer, object, name.as_str(), expr),
        ExprKind::Item { object, index } => access::item_of(infer, object, index, expr),
        ExprKind::Slice { object, bounds } => {
            bounds.iter().flatten().for_each(|bound| drop(infer.strict(bound)));
            infer.strict(object).widened()
        }
        ExprKind::Call { callee, arguments } => calls::call(infer, callee, arguments),
        ExprKind::Filter { input, filter } => filters::apply_filter(infer, input, filter),
        ExprKind::Test { input, test } => filters::apply_test(infer, input, test),
        ExprKind::Not(operand) => {
            let value = switches::evaluate_switch(infer, operand, None);
            infer.report(pointless_test::of_whole_result(&infer.operand(&value, operand)));
            infer.decide(&value).map_or(Type::Bool.into(), |truth| Inferred::known(!truth).assumed_if(value.is_assumed))
        }
        ExprKind::Negative(operand) | ExprKind::Positive(operand) => operators::signed(infer, operand, expr),
        ExprKind::Binary { operator, left, right } => operators::binary(infer, *operator, left, right),
        ExprKind::Compare { first, rest } => operators::comparisons(infer, first, rest),
        ExprKind::And(left, right) | ExprKind::Or(left, right) => {
            let first = infer.strict(left);
            switches::short_circuit(infer, expr, left, first, &mut |infer| infer.expr(right))
        }
        ExprKind::Concat(parts) => {
            let parts: Vec<Inferred> = parts.iter().map(|part| infer.as_text(part)).collect();
            concatenation(&parts)
        }
        ExprKind::Conditional { condition, then, otherwise } => {
            switches::choice(infer, condition, then, otherwise.as_deref())
        }
    }
}

fn dict(infer: &mut Infer, pairs: &[(Expr, Expr)]) -> Inferred {
    for (key, _) in pairs {
        infer.report(misplaced_braces::quoted_key(key, |name| infer.is_bound(name), &infer.frame.source));
    }
    let pairs: Vec<_> = pairs.iter().map(|(key, member)| (infer.strict(key), infer.expr(member))).collect();
    let members = pairs.into_iter().map(|(key, member)| Some((key.as_known()?.clone(), member)));
    members.collect::<Option<_>>().map_or(Type::map(Type::Any).into(), |members| Form::Members(members).into())
}

/// Only the mistakes within the string count. What it gives depends on the version of ansible-core.
fn embedded(infer: &mut Infer, text: &Text, expr: &Expr) -> Inferred {
    let is_rendered = infer.frame.renders_strings && infer.frame.locals.is_empty();
    if is_rendered && syntax::parse_cached(text, syntax::Form::Template, &infer.session.inline_syntax).is_ok() {
        let value = infer.inline(&text.clone().trusted().at(infer.locate(expr.at)), false);
        infer.used(value);
    }
    Inferred::unknown()
}
