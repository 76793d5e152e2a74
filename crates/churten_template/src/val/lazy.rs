//! Reading stored values a piece at a time.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use churten_value::{Encrypted, Text, Value};
use foldhash::HashMap;

use super::{DictRef, ListRef, Val};
use crate::{Error, Templar};

/// Past this length, a list or dict is worth keeping in its stored form.
pub(super) const LONG: usize = 64;

/// The vault values that have been read, by the address of their plain text, which each keeps alive.
static DECRYPTED: LazyLock<Mutex<HashMap<usize, Arc<Encrypted>>>> = LazyLock::new(Mutex::default);

impl Val {
    /// Templates are rendered by `templar` when they are reached, or left as text if there is none.
    pub(crate) fn load(value: &Value, templar: Option<&Templar>) -> Self {
        match value {
            Value::None => Self::None,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Int(number) => Self::Int(*number),
            Value::BigInt(number) => Self::BigInt(number.clone()),
            Value::Float(number) => Self::Float(*number),
            Value::Str(text) => load_text(text, templar),
            Value::Date(date) => Self::Date(*date),
            Value::DateTime(time) => Self::DateTime(*time),
            Value::List(list) => Self::List(ListRef::over(list, templar.filter(|_| !list.is_plain()))),
            Value::Map(map) => Self::Dict(DictRef::over(map, templar.filter(|_| !map.is_plain()))),
            Value::Vault(encrypted) => match encrypted.decrypt() {
                Ok(text) => {
                    let mut decrypted = DECRYPTED.lock().unwrap_or_else(PoisonError::into_inner);
                    decrypted.entry(text.as_ptr().addr()).or_insert_with(|| encrypted.clone());
                    drop(decrypted);
                    load_text(&text, templar)
                }
                Err(reason) => Error::undecryptable(reason, encrypted.clone()).into(),
            },
        }
    }

    /// The vault value that this is the unchanged plain text of, or that could not be decrypted.
    pub fn encrypted(&self) -> Option<Arc<Encrypted>> {
        match self {
            Self::Str(text) => {
                DECRYPTED.lock().unwrap_or_else(PoisonError::into_inner).get(&text.as_ptr().addr()).cloned()
            }
            Self::Fault(error) => error.encrypted().cloned(),
            _ => None,
        }
    }

    /// The value as it is passed to a call, returned from one, or printed. At those points ansible-core copies a list
    /// or dict that is written in the template, and its members when they are first read.
    pub(crate) fn handed_over(self) -> Self {
        match &self {
            Self::List(list) if list.is_literal() => list.handed_over().into(),
            Self::Dict(dict) if dict.is_literal() => dict.handed_over().into(),
            Self::Tuple(tuple) if tuple.iter().any(Self::is_literal) => {
                Self::tuple(tuple.iter().cloned().map(Self::handed_over).collect())
            }
            _ => self,
        }
    }

    fn is_literal(&self) -> bool {
        match self {
            Self::List(list) => list.is_literal(),
            Self::Dict(dict) => dict.is_literal(),
            _ => false,
        }
    }

    /// Whether a member read from a stored value is still as it was stored.
    fn is_unchanged(&self) -> bool {
        match self {
            Self::List(list) => list.as_plain().is_some(),
            Self::Dict(dict) => dict.as_plain().is_some(),
            _ => true,
        }
    }
}

fn load_text(text: &Text, templar: Option<&Templar>) -> Val {
    match templar {
        Some(templar) if text.is_template() || text.cast().is_some() => templar.expand(text),
        _ => Val::Str(text.clone()),
    }
}

/// Whether reading `value` twice gives the same thing without anyone remembering it.
pub(super) fn is_simple(value: &Value) -> bool {
    !matches!(value, Value::List(_) | Value::Map(_)) && value.is_plain()
}

/// A member of a list or dict that has been built or changed.
#[derive(Clone)]
pub(super) enum Slot {
    Ready(Val),
    Pending(Box<Pending>),
}

#[derive(Clone)]
pub(super) enum Pending {
    Stored(Value, Templar),
    /// To be [handed over](Val::handed_over) when it is first read.
    Literal(Val),
}

impl Slot {
    pub fn new(value: &Value, templar: Option<&Templar>) -> Self {
        match templar {
            Some(templar) if !value.is_plain() => {
                Self::Pending(Box::new(Pending::Stored(value.clone(), templar.clone())))
            }
            _ => Self::Ready(value.into()),
        }
    }

    pub fn handed_over(&self) -> Self {
        match self {
            Self::Ready(val) if val.is_literal() => Self::Pending(Box::new(Pending::Literal(val.clone()))),
            other => other.clone(),
        }
    }

    pub fn resolve(self) -> Val {
        self.unrendered().unwrap_or_else(|(value, templar)| templar.lazy(&value))
    }

    /// The member, or else the stored value that would have to be rendered.
    pub fn unrendered(self) -> Result<Val, (Value, Templar)> {
        match self {
            Self::Ready(val) => Ok(val),
            Self::Pending(pending) => match *pending {
                Pending::Stored(value, templar) => Err((value, templar)),
                Pending::Literal(val) => Ok(val.handed_over()),
            },
        }
    }
}

/// The members of a stored list or map that have been read, by position. They keep their identity, and are rendered
/// only once.
#[derive(Clone)]
pub(super) enum Read {
    Few(Vec<(usize, Val)>),
    Many(Vec<Option<Val>>),
    /// Of so many plain members, which all count as read: whichever copy meets one first reads it for the others.
    Shared(usize, Rc<RefCell<Read>>),
}

impl Read {
    const FEW: usize = 8;

    pub fn new() -> Self {
        Self::Few(Vec::new())
    }

    pub fn share(&mut self, length: usize) {
        if !matches!(self, Self::Shared(..)) {
            *self = Self::Shared(length, Rc::new(std::mem::replace(self, Self::new()).into()));
        }
    }

    pub fn get(&self, index: usize) -> Option<Val> {
        match self {
            Self::Few(few) => few.iter().find(|(at, _)| *at == index).map(|(_, val)| val.clone()),
            Self::Many(many) => many.get(index)?.clone(),
            Self::Shared(_, shared) => shared.borrow().get(index),
        }
    }

    /// `length` is that of the stored list or map.
    pub fn insert(&mut self, index: usize, val: Val, length: usize) {
        match self {
            Self::Few(few) if few.len() < Self::FEW => few.push((index, val)),
            Self::Few(few) => {
                let mut many = vec![None; length];
                for (at, val) in few.drain(..).chain([(index, val)]) {
                    many[at] = Some(val);
                }
                *self = Self::Many(many);
            }
            Self::Many(many) => many[index] = Some(val),
            Self::Shared(_, shared) => shared.borrow_mut().insert(index, val, length),
        }
    }

    pub fn slot(&self, index: usize, stored: &Value, templar: Option<&Templar>) -> Slot {
        if let Self::Shared(length, shared) = self
            && !is_simple(stored)
            && self.get(index).is_none()
        {
            shared.borrow_mut().insert(index, stored.into(), *length);
        }
        self.get(index).map_or_else(|| Slot::new(stored, templar), Slot::Ready)
    }

    pub fn is_unchanged(&self) -> bool {
        match self {
            Self::Few(few) => few.iter().all(|(_, val)| val.is_unchanged()),
            Self::Many(many) => many.iter().flatten().all(Val::is_unchanged),
            Self::Shared(_, shared) => shared.borrow().is_unchanged(),
        }
    }
}
