//! Texts with fields, which are tried with stand-ins for their values.

use churten_template::syntax::{Arguments, Expr, ExprKind};
use churten_template::{Args, Val, format};
use churten_value::{Text, Type, Value};

use super::evaluator::Infer;
use crate::model::inferred::{Form, Inferred};
use crate::model::operand::Operand;
use crate::model::types;
use crate::rules::invalid_call;

/// A value that any field of `%` takes which may take `value`.
pub(super) fn stand_in(infer: &Infer, value: &Inferred) -> Value {
    if infer.firm_type(value) == Type::Str { "a".into() } else { 1.into() }
}

/// `text % values`, of which `expr` is the right side.
pub(super) fn check_percent(infer: &Infer, text: &Operand, values: &Inferred, expr: &Expr) {
    let Some(template) = text.value.as_str() else { return };
    let of = infer.firm_type(values);
    let stand_ins = match (&expr.kind, &values.form) {
        (ExprKind::Tuple(_), Form::Items(items)) => {
            Val::tuple(items.iter().map(|item| stand_in(infer, item).into()).collect())
        }
        _ if of == Type::Str || types::is_number(&of) => stand_in(infer, values).into(),
        _ => return,
    };
    if let Err(error) = format::percent(template, &stand_ins) {
        infer.report(invalid_call::failing_format(text, &error.message()));
    }
}

/// `text.format(arguments)`
pub(super) fn check_braces(infer: &Infer, text: &Operand, arguments: &Arguments) {
    let Some(template) = text.value.as_str() else { return };
    let mut fields = template.split('{').skip(1).filter_map(|rest| rest.split('}').next());
    // Whether a member or a way of writing suits a value, no stand-in can tell.
    if fields.any(|field| field.contains(['.', '[', ':'])) {
        return;
    }
    let positional: Vec<Val> = arguments.positional.iter().map(|_| 1.into()).collect();
    let keywords: Vec<(Text, Val)> = arguments.keywords.iter().map(|(name, _)| (name.clone(), 1.into())).collect();
    match format::braces(template, Args { positional: &positional, keywords: &keywords }) {
        Err(error) => infer.report(invalid_call::failing_format(text, &error.message())),
        Ok(_) if !template.contains('{') && !positional.is_empty() && text.value.origin.is_none() => {
            infer.report(invalid_call::format_without_fields(text));
        }
        Ok(_) => {}
    }
}
