//! What `namespace`, `cycler` and `joiner` make.

use std::cell::Cell;
use std::rc::Rc;

use crate::limits::with_stack;
use crate::{Args, DictRef, Object, Result, Templar, Val};

/// A method of one of our own objects, bound to it.
struct Method<T> {
    receiver: Rc<T>,
    body: fn(&T, Args<'_>) -> Result<Val>,
}

pub(super) fn method<T: Object>(receiver: Rc<T>, body: fn(&T, Args<'_>) -> Result<Val>) -> Val {
    Val::object(Method { receiver, body })
}

impl<T: Object> Object for Method<T> {
    fn type_name(&self) -> &'static str {
        "method"
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, _: &Templar, args: Args<'_>) -> Result<Val> {
        args.check()?;
        (self.body)(&self.receiver, args)
    }
}

pub(crate) struct Namespace(pub DictRef);

impl Object for Namespace {
    fn type_name(&self) -> &'static str {
        "Namespace"
    }

    fn attribute(self: Rc<Self>, name: &str) -> Option<Val> {
        self.0.get_str(name)
    }
}

/// `items` is not empty.
pub(super) struct Cycler {
    pub items: Vec<Val>,
    pub position: Cell<usize>,
}

impl Cycler {
    fn next(&self, _: Args<'_>) -> Result<Val> {
        Ok(self.items[self.position.replace((self.position.get() + 1) % self.items.len())].clone())
    }

    fn reset(&self, _: Args<'_>) -> Result<Val> {
        self.position.set(0);
        Ok(Val::None)
    }
}

impl Object for Cycler {
    fn type_name(&self) -> &'static str {
        "Cycler"
    }

    fn attribute(self: Rc<Self>, name: &str) -> Option<Val> {
        Some(match name {
            "current" => self.items[self.position.get()].clone(),
            "items" => Val::tuple(self.items.clone()),
            "pos" => self.position.get().into(),
            "next" => method(self, Self::next),
            "reset" => method(self, Self::reset),
            _ => return None,
        })
    }
}

/// A loop can nest cyclers to any depth.
impl Drop for Cycler {
    fn drop(&mut self) {
        with_stack(|| self.items.clear());
    }
}

pub(super) struct Joiner {
    pub separator: churten_value::Text,
    pub is_used: Cell<bool>,
}

impl Object for Joiner {
    fn type_name(&self) -> &'static str {
        "Joiner"
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, _: &Templar, _: Args<'_>) -> Result<Val> {
        Ok(if self.is_used.replace(true) { self.separator.clone().into() } else { "".into() })
    }
}
