//! `a.b`, `a[b]` and `a[b:c]`.

use churten_value::Text;
use num_traits::Signed;

use super::{Range, Val};
use crate::{Error, Result, methods};

/// An error does not go through more keys: each of many hosts may fail on the same large dict, such as `hostvars`.
pub(super) const MAX_KEYS_READ: usize = 1000;

impl Val {
    /// `value.name`: a method or property if there is one, else the item. Undefined if there is neither.
    pub fn attribute(&self, name: &str) -> Val {
        let item = || self.as_dict()?.get_str(name);
        self.own_attribute(name).or_else(item).unwrap_or_else(|| self.missing(name.into()))
    }

    /// Python's `getattr`, which never gives an item.
    pub fn own_attribute(&self, name: &str) -> Option<Val> {
        match self {
            Self::Object(object) => object.clone().attribute(name),
            _ => methods::attribute(self, name),
        }
    }

    /// Like [`Val::item`], for a key that the template does not spell out, so that an error must not either.
    pub fn computed_item(&self, key: &Val) -> Val {
        match self.item(key) {
            Val::Fault(error) => error.with_computed_key().into(),
            member => member,
        }
    }

    /// `value[key]`: the item if there is one, else the attribute. Undefined if there is neither.
    pub fn item(&self, key: &Val) -> Val {
        let attribute = || self.own_attribute(key.as_str()?);
        self.own_item(key).or_else(attribute).unwrap_or_else(|| self.missing(key.clone()))
    }

    /// Python's `value[key]`, which never gives an attribute.
    pub fn own_item(&self, key: &Val) -> Option<Val> {
        if let Self::Dict(dict) = self {
            return dict.get(key).ok()?;
        }
        let index = key.as_int()?;
        let index = match usize::try_from(index) {
            Ok(index) => index,
            Err(_) => self.length().ok()?.checked_add_signed(index as isize)?,
        };
        match self {
            Self::List(list) => list.get(index),
            Self::Tuple(tuple) => tuple.get(index).cloned(),
            Self::Range(range) => range.get(index).map(Self::Int),
            Self::Str(text) => text.chars().nth(index).map(Self::from),
            Self::Bytes(bytes) => bytes.get(index).map(|byte| i64::from(*byte).into()),
            _ => None,
        }
    }

    fn missing(&self, key: Val) -> Val {
        let own_words = || self.as_dict()?.viewed()?.scope().missing(key.as_str()?);
        match (self, &key) {
            (Self::Fault(_), _) => self.clone(),
            (Self::Blank, _) => blank_error().into(),
            (_, Self::Fault(_)) => key,
            _ => own_words().map_or_else(|| Error::no_member(self, key.clone()), Error::undefined).into(),
        }
    }

    /// The names that could follow a dot, for "did you mean".
    pub(crate) fn member_names(&self) -> Vec<Text> {
        match self {
            Self::Dict(dict) if dict.len() > MAX_KEYS_READ => Vec::new(),
            Self::Dict(dict) => dict.keys().iter().filter_map(Val::as_text).cloned().collect(),
            _ => methods::methods_of(self.type_name()).iter().map(|method| method.name().into()).collect(),
        }
    }

    /// `value[start:stop:step]`, with [`Val::None`] for a bound that is left out.
    pub fn slice(&self, start: &Val, stop: &Val, step: &Val) -> Result<Val> {
        let picked = || slice_indices(self.length()?, start, stop, step);
        Ok(match self {
            Self::Fault(_) => self.clone(),
            Self::List(list) => list.pick(picked()?.indices()).into(),
            Self::Tuple(tuple) => Self::tuple(picked()?.indices().map(|index| tuple[index].clone()).collect()),
            Self::Bytes(bytes) => Self::Bytes(picked()?.indices().map(|index| bytes[index]).collect()),
            Self::Str(text) => slice_text(text, picked()?).into(),
            Self::Range(range) => {
                let picked = picked()?;
                let at = |index: i64| range.start.checked_add(range.step.checked_mul(index)?);
                let sliced = || {
                    Some(Range {
                        start: at(picked.start)?,
                        stop: at(picked.stop)?,
                        step: range.step.checked_mul(picked.step)?,
                    })
                };
                sliced().ok_or_else(|| Error::new("the range is too large to slice"))?.into()
            }
            other => return Err(Error::new(format!("cannot slice {}", other.kind())).blame(0)),
        })
    }
}

pub(super) fn blank_error() -> Error {
    Error::new("the inline if-expression evaluated to false and no else section was defined")
        .help("add `else` and a value, such as `else ''` or `else omit`")
}

fn slice_text(text: &str, picked: Range) -> String {
    if picked.step == 1 {
        return text.chars().skip(picked.start as usize).take(picked.len()).collect();
    }
    let characters: Vec<char> = text.chars().collect();
    picked.indices().map(|index| characters[index]).collect()
}

/// The positions that a slice takes from a sequence of `length` items.
pub(crate) fn slice_indices(length: usize, start: &Val, stop: &Val, step: &Val) -> Result<Range> {
    const WANTED: &str = "slice indices must be integers or None";
    let bound = |bound: &Val, operand: usize| match bound {
        Val::Fault(error) => Err(error.clone().refused(WANTED)),
        Val::None => Ok(None),
        Val::BigInt(huge) => Ok(Some(if huge.is_negative() { -i64::MAX } else { i64::MAX })),
        other => other.as_int().map(Some).ok_or_else(|| Error::new(WANTED).blame(operand)),
    };
    let step = bound(step, 3)?.unwrap_or(1);
    if step == 0 {
        return Err(Error::new("slice step cannot be zero"));
    }
    let length = i64::try_from(length).unwrap_or(i64::MAX);
    let (lowest, highest) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let within = |index: i64| if index < 0 { index + length } else { index }.clamp(lowest, highest);
    let (first, last) = if step > 0 { (lowest, highest) } else { (highest, lowest) };
    Ok(Range { start: bound(start, 1)?.map_or(first, within), stop: bound(stop, 2)?.map_or(last, within), step })
}
