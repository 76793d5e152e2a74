//! What `check` is told where a function's Rust types say too little. Unknown stays [`Type::Any`].

use churten_value::Type;

pub fn any_list() -> Type {
    Type::list(Type::Any)
}

pub fn any_map() -> Type {
    Type::map(Type::Any)
}

pub fn iterable() -> Type {
    any_list().or(any_map()).or(Type::Str)
}

pub fn list_or_map() -> Type {
    any_list().or(any_map())
}

pub fn numeric() -> Type {
    Type::number().or(Type::Bool)
}

/// The type of the argument at `position`, where the input is 0.
pub fn argument(arguments: &[Type], position: usize) -> Type {
    arguments.get(position).cloned().unwrap_or_default()
}

pub fn same(arguments: &[Type]) -> Type {
    argument(arguments, 0)
}

/// What going through the input gives.
pub fn item(arguments: &[Type]) -> Type {
    let item = |container: &Type| match container {
        Type::List(item) => (**item).clone(),
        Type::Str => Type::Str,
        _ => Type::Any,
    };
    same(arguments).alternatives().iter().map(item).reduce(Type::or).unwrap_or_default()
}

/// A list of some of the input's items.
pub fn items(arguments: &[Type]) -> Type {
    Type::list(item(arguments))
}

/// A list of items of the input and of the first argument.
pub fn items_of_both(arguments: &[Type]) -> Type {
    Type::list(item(arguments).or(item(arguments.get(1..).unwrap_or_default())))
}

pub fn lists_of_any(_: &[Type]) -> Type {
    Type::list(any_list())
}

pub fn string(_: &[Type]) -> Type {
    Type::Str
}

pub fn strings(_: &[Type]) -> Type {
    Type::list(Type::Str)
}
