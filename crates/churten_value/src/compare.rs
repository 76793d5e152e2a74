//! Python's equality, hashing and ordering.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};

use crate::Value;

impl Value {
    /// Python's ordering, or `None` where Python refuses to order the two or one is not a number (NaN).
    pub fn compare(&self, other: &Value) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(b)),
            (Self::Str(a), Self::Str(b)) => Some(a.cmp(b)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(b),
            (Self::Date(a), Self::Date(b)) => Some(a.cmp(b)),
            (Self::DateTime(a), Self::DateTime(b)) => {
                (a.offset.is_some() == b.offset.is_some()).then(|| a.since_epoch().cmp(&b.since_epoch()))
            }
            (Self::List(a), Self::List(b)) => match a.iter().zip(b).find(|(a, b)| a != b) {
                Some((a, b)) => a.compare(b),
                None => Some(a.len().cmp(&b.len())),
            },
            (Self::Float(a), whole) => compare_with_float(&whole.to_bigint()?, *a).map(Ordering::reverse),
            (whole, Self::Float(b)) => compare_with_float(&whole.to_bigint()?, *b),
            (a, b) if a.is_number() && b.is_number() => Some(a.to_bigint()?.cmp(&b.to_bigint()?)),
            _ => None,
        }
    }

    /// Whether this is an integer, a float or a boolean, which Python counts as an integer.
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Bool(_) | Self::Int(_) | Self::BigInt(_) | Self::Float(_))
    }

    /// An integer of any size, or a boolean as 0 or 1.
    pub fn to_bigint(&self) -> Option<BigInt> {
        match self {
            Self::Bool(flag) => Some(u8::from(*flag).into()),
            Self::Int(number) => Some((*number).into()),
            Self::BigInt(number) => Some((**number).clone()),
            _ => None,
        }
    }

    /// Any number as the nearest float.
    pub fn to_f64(&self) -> Option<f64> {
        match self {
            Self::Bool(flag) => Some(u8::from(*flag).into()),
            Self::Int(number) => Some(*number as f64),
            Self::BigInt(number) => number.to_f64(),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }
}

/// Exact, where converting the integer to a float would round it.
fn compare_with_float(whole: &BigInt, float: f64) -> Option<Ordering> {
    match BigInt::from_f64(float.trunc()) {
        Some(truncated) => Some(whole.cmp(&truncated).then(0.0.partial_cmp(&float.fract())?)),
        None => 0.0.partial_cmp(&float),
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::None, Self::None) => true,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            (Self::Vault(a), Self::Vault(b)) => a.ciphertext() == b.ciphertext(),
            _ => self.compare(other) == Some(Ordering::Equal),
        }
    }
}

impl Eq for Value {}

impl PartialEq<str> for Value {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == Some(other)
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            // The same as a bare `str`, so that a map can be searched with one.
            Self::Str(text) => text.hash(state),
            Self::None => 0u8.hash(state),
            Self::Date(date) => date.hash(state),
            Self::DateTime(time) => time.since_epoch().hash(state),
            Self::List(list) => list.iter().for_each(|item| item.hash(state)),
            // A sum, since equal maps may differ in order.
            Self::Map(map) => {
                let hashes = map.iter().map(|entry| foldhash::quality::FixedState::default().hash_one(entry));
                hashes.fold(0, u64::wrapping_add).hash(state);
            }
            Self::Vault(encrypted) => encrypted.ciphertext().hash(state),
            // Equal numbers of any type are the same float; adding zero turns -0.0 into 0.0.
            number => number.to_f64().map(|float| (float + 0.0).to_bits()).hash(state),
        }
    }
}
