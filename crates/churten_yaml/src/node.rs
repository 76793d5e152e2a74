//! What is to be written: a tree that, unlike a stored value, can have bytes and shared parts.

use std::borrow::Cow;
use std::cmp::Ordering;

use churten_value::Value;

pub enum Node {
    /// Null, a boolean, a number, a string, a date, or a vault value, which stays encrypted.
    Scalar(Value),
    Binary(Vec<u8>),
    Sequence(Collection<Node>),
    Mapping(Collection<(Node, Node)>),
}

pub struct Collection<T> {
    pub members: Vec<T>,
    /// Collections that have the same identity are written once, and then as aliases.
    pub identity: Option<usize>,
}

impl From<&Value> for Node {
    fn from(value: &Value) -> Self {
        match value {
            Value::List(list) => {
                Self::Sequence(Collection { members: list.iter().map(Self::from).collect(), identity: None })
            }
            Value::Map(map) => {
                let members = map.iter().map(|(key, member)| (key.into(), member.into())).collect();
                Self::Mapping(Collection { members, identity: None })
            }
            scalar => Self::Scalar(scalar.clone()),
        }
    }
}

impl Node {
    pub(crate) fn identity(&self) -> Option<usize> {
        match self {
            Self::Scalar(_) | Self::Binary(_) => None,
            Self::Sequence(items) => items.identity,
            Self::Mapping(entries) => entries.identity,
        }
    }

    /// The nodes directly inside this one, as they are written: a key and then its value.
    pub(crate) fn children(&self, sort_keys: bool) -> Vec<&Node> {
        match self {
            Self::Scalar(_) | Self::Binary(_) => Vec::new(),
            Self::Sequence(items) => items.members.iter().collect(),
            Self::Mapping(entries) => {
                let mut entries: Vec<_> = entries.members.iter().collect();
                // Keys that cannot be compared keep their order.
                if sort_keys && entries.windows(2).all(|pair| pair[0].0.compare(&pair[1].0).is_some()) {
                    entries.sort_by(|left, right| left.0.compare(&right.0).unwrap_or(Ordering::Equal));
                }
                entries.into_iter().flat_map(|(key, member)| [key, member]).collect()
            }
        }
    }

    fn compare(&self, other: &Node) -> Option<Ordering> {
        match (self, other) {
            (Self::Scalar(left), Self::Scalar(right)) => left.compare(right),
            _ => None,
        }
    }
}

/// A scalar's text, before any quoting.
pub(crate) fn spelling(scalar: &Value) -> Cow<'_, str> {
    match scalar {
        Value::None => "null".into(),
        Value::Bool(flag) => if *flag { "true" } else { "false" }.into(),
        Value::Str(text) => text.as_str().into(),
        Value::Vault(encrypted) => encrypted.ciphertext().as_str().into(),
        Value::Float(number) => match churten_value::repr::float(*number) {
            text if !number.is_finite() => text.replace("inf", ".inf").replace("nan", ".nan").into(),
            text if !text.contains('.') => text.replace('e', ".0e").into(),
            text => text.into(),
        },
        other => other.to_string().into(),
    }
}
