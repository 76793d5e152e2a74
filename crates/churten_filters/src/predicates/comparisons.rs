//! How a value stands to another.

use std::cmp::Ordering;

use churten_template::{Comparison, Error, Function, Operator, Result, Stringified, Val};
use churten_value::{Text, Value};
use foldhash::HashSet;

use crate::types;
use crate::version::Scheme;

pub fn family() -> Vec<Function> {
    let compare =
        |declaration, doc, comparison| Function::new(declaration, doc, move |a: Val, b: Val| a.compare(comparison, &b));
    vec![
        compare("eq(a, b)", "It equals the other.", Comparison::Equal).alias(&["==", "equalto"]),
        compare("ne(a, b)", "It differs from the other.", Comparison::NotEqual).alias(&["!="]),
        compare("lt(a, b)", "It is less than the other.", Comparison::Less).alias(&["<", "lessthan"]),
        compare("le(a, b)", "It is at most the other.", Comparison::LessOrEqual).alias(&["<="]),
        compare("gt(a, b)", "It is greater than the other.", Comparison::Greater).alias(&[">", "greaterthan"]),
        compare("ge(a, b)", "It is at least the other.", Comparison::GreaterOrEqual).alias(&[">="]),
        compare("in(value, seq)", "It is an item, a key or a part of the other.", Comparison::In),
        Function::new(
            "contains(seq, value)",
            "The other is an item, a key or a part of it.",
            |items: Val, wanted: Val| items.contains(&wanted).map_err(|error| error.blame(0)),
        )
        .input(types::iterable),
        Function::new("sameas(value, other)", "It is the very same thing as the other.", is_same),
        Function::new("odd(value)", "It is an odd number.", |number: Val| leaves(&number, &2.into(), 1))
            .input(types::numeric),
        Function::new("even(value)", "It is an even number.", |number: Val| leaves(&number, &2.into(), 0))
            .input(types::numeric),
        Function::new("divisibleby(value, num)", "It is a multiple of the number.", |number: Val, by: Val| {
            leaves(&number, &by, 0)
        })
        .input(types::numeric),
        Function::new("subset(a, b)", "The other list has all its items.", is_subset).alias(&["issubset"]),
        Function::new("superset(a, b)", "It has all items of the other list.", |a: Vec<Val>, b: Vec<Val>| {
            is_subset(b, a)
        })
        .alias(&["issuperset"]),
        Function::new("any(iterable)", "Some item is true.", |items: Val| has_item(&items, true))
            .input(types::iterable),
        Function::new("all(iterable)", "Every item is true.", |items: Val| has_item(&items, false).map(|has| !has))
            .input(types::iterable),
        Function::new(
            "version(value, version, operator='eq', strict, version_type)",
            "It stands so to another version. `version_type` is `loose`, `strict`, `semver` or `pep440`.",
            version,
        )
        .alias(&["version_compare"]),
    ]
}

/// Equal scalars count as the same, which in Python depends on how they were made.
fn is_same(a: Val, b: Val) -> Result<bool> {
    Ok(match (&a, &b) {
        (Val::List(a), Val::List(b)) => a.is(b),
        (Val::Dict(a), Val::Dict(b)) => a.is(b),
        _ => a.type_name() == b.type_name() && a.equals(&b)?,
    })
}

fn leaves(number: &Val, divisor: &Val, remainder: i64) -> Result<bool> {
    number.binary(Operator::Modulo, divisor)?.equals(&remainder.into())
}

fn is_subset(part: Vec<Val>, whole: Vec<Val>) -> Result<bool> {
    let set = |items: Vec<Val>| items.iter().map(Val::to_key).collect::<Result<HashSet<Value>>>();
    Ok(set(part)?.is_subset(&set(whole)?))
}

fn has_item(items: &Val, truth: bool) -> Result<bool> {
    for item in items.iter().map_err(|error| error.blame(0))? {
        if item.is_truthy()? == truth {
            return Ok(true);
        }
    }
    Ok(false)
}

fn version(ours: Val, theirs: Val, operator: Stringified, strict: Option<bool>, kind: Option<Text>) -> Result<bool> {
    let scheme = match (strict, kind.as_deref()) {
        (Some(_), Some(_)) => {
            return Err(Error::new("`strict` and `version_type` exclude each other: keep `version_type`"));
        }
        (Some(true), _) | (_, Some("strict")) => Scheme::Strict,
        (_, None | Some("" | "loose")) => Scheme::Loose,
        (_, Some("semver" | "semantic")) => Scheme::Semantic,
        (_, Some("pep440")) => Scheme::Pep440,
        (_, Some(other)) => {
            return Err(Error::new(format!(
                "`version_type` takes loose, strict, semver, semantic or pep440, not {other}"
            )));
        }
    };
    if !ours.is_truthy()? {
        return Err(Error::new("Input version value cannot be empty").blame(0));
    }
    if !theirs.is_truthy()? {
        // Upstream's `test_core` target matches on "to compare against cannot be empty".
        return Err(Error::new("the version to compare against cannot be empty").blame(1));
    }
    let holds = match &*operator {
        "==" | "=" | "eq" => Ordering::is_eq,
        "!=" | "<>" | "ne" => Ordering::is_ne,
        "<" | "lt" => Ordering::is_lt,
        "<=" | "le" => Ordering::is_le,
        ">" | "gt" => Ordering::is_gt,
        ">=" | "ge" => Ordering::is_ge,
        other => {
            return Err(Error::new(format!("{other} is no operator: use ==, !=, <, <=, > or >=")));
        }
    };
    let order = scheme.compare(&ours.to_text()?, &theirs.to_text()?);
    order.map(holds).map_err(|why| Error::new(format!("Version comparison failed: {why}")))
}
