//! Going through lists and maps.

use churten_template::syntax::{Expr, ExprKind};
use churten_value::{Type, Value};

use super::evaluator::Infer;
use crate::model::inferred::{Form, Inferred};
use crate::model::{spelling, types};
use crate::rules::unfit_default::{self, Needed};

/// The items of a longer list are not looked at one by one.
pub(crate) const MAX_ITEMS: usize = 24;

/// What a `for` loop over it gives, if that is known: a list's items or a map's keys.
pub(super) fn iteration(infer: &mut Infer, iterated: &Inferred) -> Option<Vec<Inferred>> {
    match &iterated.form {
        Form::Known(Value::Map(_)) | Form::Lazy(Value::Map(_)) | Form::Members(_) => {
            Some(iterated.keys().into_iter().map(|key| Inferred::known(key).part_of(iterated)).collect())
        }
        _ => infer.forgiving(|infer| infer.items(iterated)).0,
    }
}

/// What stands for any item of something that is looped over.
pub(crate) fn any_item(infer: &mut Infer, iterated: &Inferred) -> Inferred {
    // The keys of what a host or Ansible gives are strings.
    let is_given = iterated.is_fact() || iterated.registration().is_some();
    if is_given && matches!(iterated.form, Form::Typed(Type::Map(_))) {
        return Inferred::from(Type::Str).part_of(iterated);
    }
    if let Some(item) = &iterated.item {
        return Inferred::from(item.clone()).part_of(iterated);
    }
    if let Form::Typed(of) = &iterated.form {
        return Inferred::from(types::item(of)).part_of(iterated);
    }
    let any = iteration(infer, iterated).and_then(|items| items.into_iter().reduce(|all, item| all.or(&item)));
    any.filter(|any| !any.is_undefined()).unwrap_or_default()
}

/// A list with what `entry` makes of each key and value of a map whose keys are known.
pub(super) fn map_entries(
    infer: &mut Infer,
    map: &Inferred,
    entry: fn(Inferred, Inferred) -> Inferred,
) -> Option<Inferred> {
    let members = infer.forgiving(|infer| infer.members(map)).0?.into_iter();
    let entries = members.map(|(key, value)| entry(Inferred::known(key).assumed_if(map.is_assumed), value));
    Some(Inferred::list(entries.collect()).assumed_if(map.is_assumed))
}

/// What `dict2items` gives.
pub(crate) fn to_pairs(infer: &mut Infer, map: &Inferred) -> Inferred {
    let pair = |key, value| Form::Members([("key".into(), key), ("value".into(), value)].into()).into();
    let of = Type::list(Type::record([("key", any_key()), ("value", Type::Any)]));
    map_entries(infer, map, pair).map_or_else(|| of.clone().into(), |pairs| pairs.made_as(&of))
}

/// Reports a default of `expr`, whose value is `value`, that is an empty list.
pub(super) fn check_as_dictionary(infer: &Infer, value: &Inferred, expr: &Expr) {
    infer.report(unfit_default::of_variable(value, Needed::Dictionary, infer.guard.reach, || infer.locate(expr.at)));
}

/// The type of a dictionary's key.
fn any_key() -> Type {
    Type::Str.or(Type::Int).or(Type::Float).or(Type::Bool)
}

/// That of `any_item`, unless `iterated` shows no items and the `expr` that gives it shows them to be pairs.
pub(crate) fn any_item_of(infer: &mut Infer, iterated: &Inferred, expr: &Expr) -> Inferred {
    any_pair(expr).filter(|_| iterated.truth() != Some(true)).unwrap_or_else(|| any_item(infer, iterated))
}

/// What stands for any item of what `expr` gives, if that is a pair of which more is known than that it is a list.
fn any_pair(expr: &Expr) -> Option<Inferred> {
    let first = match &expr.kind {
        ExprKind::Call { callee, .. } if spelling::holder_of(callee, "items").is_some() => any_key(),
        ExprKind::Filter { input, filter } => match spelling::filter_name(filter) {
            "list" | "sort" => return any_pair(input),
            "dictsort" | "items" => any_key(),
            "subelements" => Type::Any,
            "product" | "zip"
                if filter.arguments.positional.len() == 1
                    && filter.arguments.keywords.is_empty()
                    && !filter.arguments.has_spread() =>
            {
                Type::Any
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(Inferred::list(vec![first.into(), Inferred::unknown()]))
}
