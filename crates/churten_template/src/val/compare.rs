//! Python's ordering, membership and hashing.

use std::cmp::Ordering;

use churten_source::limits::NESTING;
use churten_value::Value;

use super::access::blank_error;
use super::equality::Equality;
use super::{ListRef, Val};
use crate::limits::{ITEMS, weight_at, with_stack};
use crate::{Comparison, Error, Result};

impl Val {
    /// The stored form of none, a boolean, a number, a string or a date.
    pub fn as_scalar(&self) -> Option<Value> {
        Some(match self {
            Self::None => Value::None,
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Int(number) => Value::Int(*number),
            Self::BigInt(number) => Value::BigInt(number.clone()),
            Self::Float(number) => Value::Float(*number),
            Self::Str(text) => Value::Str(text.clone()),
            Self::Date(date) => Value::Date(*date),
            Self::DateTime(time) => Value::DateTime(*time),
            _ => return None,
        })
    }

    /// The value as a key for a hash table, where a list stands for a tuple. Fails where Python cannot hash.
    pub fn to_key(&self) -> Result<Value> {
        self.key_within(0, &mut 0)
    }

    fn scalar_key(&self) -> Result<Value> {
        self.check()?.as_scalar().ok_or_else(|| Error::new(format!("unhashable type: '{}'", self.type_name())))
    }

    fn key_within(&self, depth: usize, members: &mut usize) -> Result<Value> {
        let Self::Tuple(tuple) = self else { return self.scalar_key() };
        *members += tuple.len() * weight_at(depth);
        NESTING.check(depth).and_then(|()| ITEMS.check(*members))?;
        tuple.iter().map(|item| item.key_within(depth + 1, members)).collect()
    }

    /// Whether Python could look for it among keys. Not all such values can be keys here.
    pub(super) fn is_hashable(&self) -> bool {
        let is_simple = |val: &Val| !matches!(val, Self::List(_) | Self::Dict(_) | Self::Tuple(_) | Self::Fault(_));
        if let Self::Tuple(tuple) = self { tuple.iter().all(is_simple) } else { is_simple(self) }
    }

    /// The reverse of [`Val::to_key`].
    pub fn from_key(key: &Value) -> Self {
        if let Value::List(items) = key { Self::tuple(items.iter().map(Self::from_key).collect()) } else { key.into() }
    }

    /// Python's ordering: an error for types that have none, and `None` beside a NaN.
    pub fn order(&self, other: &Val) -> Result<Option<Ordering>> {
        Ok(Some(match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Str(a), Self::Str(b)) => a.cmp(b),
            (Self::Fault(error), _) | (_, Self::Fault(error)) => return Err(error.clone()),
            (Self::Blank, _) | (_, Self::Blank) => return Err(blank_error()),
            (Self::List(_), Self::List(_)) | (Self::Tuple(_), Self::Tuple(_)) => {
                match Equality::default().first_difference(self, other)? {
                    Some((a, b)) => return with_stack(|| a.order(&b)).map_err(Error::unblamed),
                    None => self.length()?.cmp(&other.length()?),
                }
            }
            (Self::Bytes(a), Self::Bytes(b)) => a.cmp(b),
            (Self::Time(a), Self::Time(b)) => a.cmp(b),
            (Self::TimeDelta(a), Self::TimeDelta(b)) => a.cmp(b),
            _ => match self.as_scalar().zip(other.as_scalar()).and_then(|(a, b)| a.compare(&b)) {
                Some(ordering) => ordering,
                None if self.is_number() && other.is_number() => return Ok(None),
                None if matches!((self, other), (Self::DateTime(_), Self::DateTime(_))) => {
                    return Err(Error::new("can't compare offset-naive and offset-aware datetimes"));
                }
                None => {
                    return Err(Error::mismatch(
                        format!("cannot compare {} with {}", self.kind(), other.kind()),
                        self,
                        other,
                    ));
                }
            },
        }))
    }

    /// Python's `<`.
    pub fn is_less(&self, other: &Val) -> Result<bool> {
        self.compare(Comparison::Less, other)
    }

    pub fn compare(&self, comparison: Comparison, other: &Val) -> Result<bool> {
        let ordered = |accepts: fn(Ordering) -> bool| Ok(self.order(other)?.is_some_and(accepts));
        match comparison {
            Comparison::Equal => self.equals(other),
            Comparison::NotEqual => Ok(!self.equals(other)?),
            Comparison::Less => ordered(Ordering::is_lt),
            Comparison::LessOrEqual => ordered(Ordering::is_le),
            Comparison::Greater => ordered(Ordering::is_gt),
            Comparison::GreaterOrEqual => ordered(Ordering::is_ge),
            Comparison::In => other.contains(self),
            Comparison::NotIn => Ok(!other.contains(self)?),
        }
    }

    /// Python's `wanted in self`.
    pub fn contains(&self, wanted: &Val) -> Result<bool> {
        match (self.check()?, wanted) {
            (Self::Str(text), Self::Str(part)) => Ok(text.contains(part.as_str())),
            (Self::Bytes(bytes), Self::Bytes(part)) => {
                Ok(part.is_empty() || bytes.windows(part.len()).any(|w| *w == **part))
            }
            (Self::Bytes(bytes), _) if let Some(byte) = wanted.as_int() => u8::try_from(byte)
                .map(|byte| bytes.contains(&byte))
                .map_err(|_| Error::new("byte must be in range(0, 256)")),
            (Self::Str(_) | Self::Bytes(_), _) => {
                let message = format!("cannot look for {} in {}", wanted.kind(), self.kind());
                wanted.check().map_err(|error| error.refused(&message))?;
                Err(Error::new(message).blame(0))
            }
            (Self::Dict(dict), _) => dict.contains(wanted).map_err(|error| error.blame(0)),
            (Self::Range(range), Self::Int(number)) => Ok(range.position(*number).is_some()),
            _ if self.is_iterable() => Ok(self.position(wanted, 0..usize::MAX)?.is_some()),
            _ => Err(Error::new(format!("argument of type '{}' is not iterable", self.type_name())).blame(1)),
        }
    }

    /// The first place `within` that has an item equal to `wanted`.
    pub(crate) fn position(&self, wanted: &Val, within: std::ops::Range<usize>) -> Result<Option<usize>> {
        if let Some((wanted, list)) = wanted.as_scalar().zip(self.as_list().and_then(ListRef::as_plain)) {
            if within.start == 0 {
                return Ok(list.position(&wanted).filter(|index| *index < within.end));
            }
            let mut items = list.iter().take(within.end).skip(within.start);
            return Ok(items.position(|item| *item == wanted).map(|index| within.start + index));
        }
        let mut equality = Equality::default();
        for (index, item) in self.iter()?.enumerate().take(within.end).skip(within.start) {
            if equality.of_members(&item, wanted)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
}

/// Python's stable `sorted`, for pairs of a key and an item.
pub fn sort_by_keys<T>(pairs: Vec<(Val, T)>, reverse: bool) -> Result<Vec<T>> {
    let (keys, items): (Vec<Val>, Vec<T>) = pairs.into_iter().unzip();
    let precedes = |a: usize, b: usize| if reverse { keys[b].is_less(&keys[a]) } else { keys[a].is_less(&keys[b]) };
    // The standard sort can neither fail nor put up with a NaN, so this merges by hand.
    let (mut order, mut merged): (Vec<usize>, Vec<usize>) = ((0..keys.len()).collect(), Vec::with_capacity(keys.len()));
    let mut width = 1;
    while width < keys.len() {
        for runs in order.chunks(2 * width) {
            let (mut left, mut right) = runs.split_at(width.min(runs.len()));
            while let (Some(&ours), Some(&theirs)) = (left.first(), right.first()) {
                let taken = if precedes(theirs, ours).map_err(Error::unblamed)? { &mut right } else { &mut left };
                merged.extend(taken.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        std::mem::swap(&mut order, &mut merged);
        merged.clear();
        width *= 2;
    }
    let mut items: Vec<Option<T>> = items.into_iter().map(Some).collect();
    Ok(order.into_iter().filter_map(|index| items[index].take()).collect())
}
