//! Python's `==`.

use std::rc::Rc;

use churten_source::limits::NESTING;
use foldhash::HashMap;

use super::{DictRef, Val};
use crate::Result;
use crate::limits::{WORTH_REMEMBERING, with_stack};

/// One comparison. It remembers equal containers, since one that holds another twice doubles the work at each level.
#[derive(Default)]
pub(super) struct Equality {
    depth: usize,
    steps: usize,
    /// By their addresses, which stay theirs while they are kept here.
    equal: Option<HashMap<[usize; 2], [Val; 2]>>,
}

impl Val {
    /// Python's `==`.
    pub fn equals(&self, other: &Val) -> Result<bool> {
        Equality::default().of(self, other)
    }

    pub(super) fn container_address(&self) -> Option<usize> {
        match self {
            Self::List(list) => Some(list.address()),
            Self::Dict(dict) => Some(dict.address()),
            Self::Tuple(tuple) => Some(Rc::as_ptr(tuple).addr()),
            _ => None,
        }
    }
}

impl Equality {
    fn of(&mut self, left: &Val, right: &Val) -> Result<bool> {
        Ok(match (left, right) {
            (Val::Str(a), Val::Str(b)) => a == b,
            (Val::Int(a), Val::Int(b)) => a == b,
            (Val::Fault(error), _) | (_, Val::Fault(error)) => return Err(error.clone()),
            (Val::List(a), Val::List(b)) => match (a.as_plain(), b.as_plain()) {
                (Some(a), Some(b)) => a == b,
                _ => a.len() == b.len() && self.first_difference(left, right)?.is_none(),
            },
            (Val::Tuple(a), Val::Tuple(b)) => a.len() == b.len() && self.first_difference(left, right)?.is_none(),
            (Val::Dict(a), Val::Dict(b)) => self.of_dicts(a, b)?,
            (Val::Range(a), Val::Range(b)) => a.len() == b.len() && a.get(0) == b.get(0) && a.get(1) == b.get(1),
            (Val::Bytes(a), Val::Bytes(b)) => a == b,
            (Val::Time(a), Val::Time(b)) => a == b,
            (Val::TimeDelta(a), Val::TimeDelta(b)) => a == b,
            (Val::Omit, Val::Omit) | (Val::Blank, Val::Blank) => true,
            (Val::Object(a), Val::Object(b)) if Rc::ptr_eq(a, b) => true,
            (Val::Object(object), other) | (other, Val::Object(object)) => object.equals(other)?,
            _ => left.as_scalar().is_some_and(|scalar| Some(scalar) == right.as_scalar()),
        })
    }

    /// Inside containers Python does not compare a thing with itself.
    pub fn of_members(&mut self, left: &Val, right: &Val) -> Result<bool> {
        self.steps += 1;
        let (Some(a), Some(b)) = (left.container_address(), right.container_address()) else {
            return self.of(left, right);
        };
        if a == b || self.equal.as_ref().is_some_and(|equal| equal.contains_key(&[a, b])) {
            return Ok(true);
        }
        NESTING.check(self.depth)?;
        let steps_before = self.steps;
        self.depth += 1;
        let is_equal = with_stack(|| self.of(left, right))?;
        self.depth -= 1;
        if is_equal && self.steps - steps_before >= WORTH_REMEMBERING {
            self.equal.get_or_insert_default().insert([a, b], [left.clone(), right.clone()]);
        }
        Ok(is_equal)
    }

    pub fn first_difference(&mut self, left: &Val, right: &Val) -> Result<Option<(Val, Val)>> {
        for (a, b) in left.iter()?.zip(right.iter()?) {
            if !self.of_members(&a, &b)? {
                return Ok(Some((a, b)));
            }
        }
        Ok(None)
    }

    fn of_dicts(&mut self, a: &DictRef, b: &DictRef) -> Result<bool> {
        if let (Some(a), Some(b)) = (a.as_plain(), b.as_plain()) {
            return Ok(a == b);
        }
        if a.len() != b.len() {
            return Ok(false);
        }
        for (key, ours) in a.iter() {
            match b.get(&key)? {
                Some(theirs) if self.of_members(&ours, &theirs)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}
