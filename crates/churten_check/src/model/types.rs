//! Operations on types.

use std::sync::Arc;

use churten_template::{Function, Val};
use churten_value::{Map, Shape, Type, Value};

/// Below this depth, members are of any type.
const DEPTH: usize = 4;

/// Unlike `Type::of`, this makes one record of a list's maps, and takes an empty member to say nothing.
pub(crate) fn of(value: &Value) -> Type {
    of_within(value, DEPTH)
}

fn of_within(value: &Value, depth: usize) -> Type {
    let member = |member: &Value| match depth {
        1.. if member.is_truthy() || member.as_int().is_some() => of_within(member, depth - 1),
        _ => Type::Any,
    };
    match value {
        Value::List(items) => Type::list(items.iter().map(member).reduce(join).unwrap_or_default()),
        Value::Map(members) => Type::record(members.iter().map(|(key, value)| (key.to_text(), member(value)))),
        scalar => Type::of(scalar),
    }
}

/// Like `Type::or`, but two lists give one list, and two maps one with the members of both.
pub(crate) fn join(one: Type, two: Type) -> Type {
    match (one, two) {
        (Type::List(one), Type::List(two)) => Type::list(join((*one).clone(), (*two).clone())),
        (Type::Map(one), Type::Map(two)) => Type::Map(Arc::new(join_shapes(Arc::unwrap_or_clone(one), &two))),
        (one, two) if one.alternatives().len() > 4 || two.alternatives().len() > 4 => Type::Any,
        (one, two) => one.or(two),
    }
}

fn join_shapes(mut joined: Shape, other: &Shape) -> Shape {
    const MAX_FIELDS: usize = 200;
    if joined.rest.is_some() || other.rest.is_some() || joined.fields.len() + other.fields.len() > MAX_FIELDS {
        return Shape { fields: Vec::new(), rest: Some(Type::Any) };
    }
    for (name, member) in &other.fields {
        match joined.fields.iter_mut().find(|(known, _)| known == name) {
            Some((_, known)) => *known = join(std::mem::take(known), member.clone()),
            None => joined.fields.push((name.clone(), member.clone())),
        }
    }
    joined
}

/// Whether some value of type `given` would do where `wanted` is asked for. Members are not compared.
pub(crate) fn may_fit(given: &Type, wanted: &Type) -> bool {
    let fits = |given: &Type, wanted: &Type| match (given, wanted) {
        (Type::Any, _) | (_, Type::Any) | (Type::Bool | Type::Int, Type::Int | Type::Float) => true,
        _ => std::mem::discriminant(given) == std::mem::discriminant(wanted),
    };
    given.alternatives().iter().any(|given| wanted.alternatives().iter().any(|wanted| fits(given, wanted)))
}

pub(crate) fn is_number(of: &Type) -> bool {
    of.alternatives().iter().all(|alternative| matches!(alternative, Type::Int | Type::Float))
}

/// One value for each alternative, to try an operator on; `None` if the type says too little.
pub(crate) fn samples(of: &Type) -> Option<Vec<Val>> {
    let sample = |alternative: &Type| {
        Some(Val::from(match alternative {
            Type::None => Value::None,
            Type::Bool => true.into(),
            Type::Int => 1.into(),
            Type::Float => 1.5.into(),
            Type::Str => "a".into(),
            Type::List(_) => Vec::<Value>::new().into(),
            Type::Map(_) => Map::new().into(),
            Type::Any | Type::Date | Type::Union(_) => return None,
        }))
    };
    of.alternatives().iter().map(sample).collect()
}

pub(crate) fn method(of: &Type, name: &str) -> Option<&'static Function> {
    let type_name = match of {
        Type::Str => "str",
        Type::Int | Type::Bool => "int",
        Type::Float => "float",
        Type::List(_) => "list",
        Type::Map(_) => "dict",
        _ => return None,
    };
    churten_template::methods_of(type_name).iter().find(|method| method.name() == name)
}

/// The methods of every type that a variable may have.
pub(crate) fn all_methods() -> impl Iterator<Item = &'static Function> {
    const TYPES: [&str; 10] =
        ["str", "list", "dict", "int", "float", "date", "datetime", "time", "timedelta", "timezone"];
    TYPES.into_iter().flat_map(churten_template::methods_of)
}

pub(crate) fn is_any_method(name: &str) -> bool {
    all_methods().any(|method| method.name() == name)
}

/// The type of what a `for` loop over it gives.
pub(crate) fn item(of: &Type) -> Type {
    match of {
        Type::List(item) => (**item).clone(),
        Type::Str => Type::Str,
        _ => Type::Any,
    }
}

pub(crate) fn describe(of: &Type) -> String {
    let noun = |alternative: &Type| match alternative {
        Type::None => "null",
        Type::Bool => "a boolean",
        Type::Int => "an integer",
        Type::Float => "a float",
        Type::Str => "a string",
        Type::Date => "a date",
        Type::List(_) => "a list",
        Type::Map(_) => "a dictionary",
        Type::Any | Type::Union(_) => "anything",
    };
    if of.alternatives().len() > 1 && is_number(of) {
        return "a number".to_owned();
    }
    let mut nouns: Vec<&str> = of.alternatives().iter().map(noun).collect();
    nouns.dedup();
    nouns.join(" or ")
}
