//! What is known about a value before there is one.

use std::fmt;
use std::sync::Arc;

use crate::{Text, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Type {
    /// Nothing is known.
    #[default]
    Any,
    None,
    Bool,
    Int,
    Float,
    Str,
    Date,
    List(Arc<Type>),
    Map(Arc<Shape>),
    /// One of two or more types, none of them a union or `Any`; [`Type::or`] keeps it so.
    Union(Arc<[Type]>),
}

/// The members of a map.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    pub fields: Vec<(Text, Type)>,
    /// The type of every other member, or `None` if there are no others.
    pub rest: Option<Type>,
}

impl Shape {
    /// The type of the member `name`, or `None` if there can be no such member.
    pub fn member(&self, name: &str) -> Option<&Type> {
        self.fields.iter().find(|(field, _)| field == name).map(|(_, member)| member).or(self.rest.as_ref())
    }
}

impl Type {
    pub fn list(item: Type) -> Self {
        Self::List(Arc::new(item))
    }

    /// A map with any keys.
    pub fn map(member: Type) -> Self {
        Self::Map(Arc::new(Shape { fields: Vec::new(), rest: Some(member) }))
    }

    /// A map with these members and no others.
    pub fn record<N: Into<Text>>(fields: impl IntoIterator<Item = (N, Type)>) -> Self {
        let fields = fields.into_iter().map(|(name, member)| (name.into(), member)).collect();
        Self::Map(Arc::new(Shape { fields, rest: None }))
    }

    pub fn number() -> Self {
        Self::Int.or(Self::Float)
    }

    /// The type of a value. A template's is unknown.
    pub fn of(value: &Value) -> Self {
        match value {
            Value::None => Self::None,
            Value::Bool(_) => Self::Bool,
            Value::Int(_) | Value::BigInt(_) => Self::Int,
            Value::Float(_) => Self::Float,
            Value::Str(text) if text.is_template() => Self::Any,
            Value::Str(_) | Value::Vault(_) => Self::Str,
            Value::Date(_) | Value::DateTime(_) => Self::Date,
            Value::List(list) => Self::list(list.iter().map(Self::of).reduce(Self::or).unwrap_or_default()),
            Value::Map(map) => Self::record(map.iter().map(|(key, member)| (key.to_text(), Self::of(member)))),
        }
    }

    /// The type of a value that is one or the other.
    pub fn or(self, other: Type) -> Self {
        if self == Self::Any || other == Self::Any {
            return Self::Any;
        }
        let added = other.alternatives().iter().filter(|alternative| !self.alternatives().contains(alternative));
        match self.alternatives().iter().chain(added).cloned().collect::<Vec<_>>() {
            only if only.len() == 1 => self,
            several => Self::Union(several.into()),
        }
    }

    /// The members of a union, or else the type alone.
    pub fn alternatives(&self) -> &[Type] {
        if let Self::Union(alternatives) = self { alternatives } else { std::slice::from_ref(self) }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any"),
            Self::None => f.write_str("null"),
            Self::Bool => f.write_str("bool"),
            Self::Int => f.write_str("int"),
            Self::Float => f.write_str("float"),
            Self::Str => f.write_str("str"),
            Self::Date => f.write_str("date"),
            Self::List(item) if **item == Self::Any => f.write_str("list"),
            Self::List(item) => write!(f, "list[{item}]"),
            Self::Map(_) => f.write_str("dict"),
            Self::Union(alternatives) => {
                let mut names: Vec<String> = alternatives.iter().map(Self::to_string).collect();
                names.dedup();
                f.write_str(&names.join(" | "))
            }
        }
    }
}
