//! Names inside a render.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use churten_value::Text;

use super::Embedded;
use super::templates::Blocks;
use crate::syntax::{Expr, ExprKind, Extent, Form, Symbol, Template};
use crate::{Callable, Error, Result, Templar, Val};

/// A few values by name. A template has so few names that searching beats hashing.
pub(super) struct Table<T>(RefCell<Vec<(Symbol, T)>>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Clone> Table<T> {
    pub fn get(&self, name: Symbol) -> Option<T> {
        self.0.borrow().iter().find(|(known, _)| *known == name).map(|(_, value)| value.clone())
    }

    pub fn get_str(&self, name: &str) -> Option<T> {
        self.0.borrow().iter().find(|(known, _)| known.as_str() == name).map(|(_, value)| value.clone())
    }

    pub fn set(&self, name: Symbol, value: T) {
        let mut entries = self.0.borrow_mut();
        match entries.iter_mut().find(|(known, _)| *known == name) {
            Some(entry) => entry.1 = value,
            None => entries.push((name, value)),
        }
    }

    pub fn get_or_try_set(&self, name: Symbol, make: impl FnOnce() -> Result<T>) -> Result<T> {
        self.get(name).map_or_else(|| make().inspect(|value| self.set(name, value.clone())), Ok)
    }

    pub fn clear(&self) {
        self.0.borrow_mut().clear();
    }
}

/// What a template shares with those that it includes, imports and extends.
pub(super) struct Render {
    pub templar: Templar,
    pub form: Form,
    pub embedded: Embedded,
    /// Each variable is read once, so changes to it are seen until the render ends.
    variables: Table<Option<Val>>,
    pub filters: Table<Callable>,
    pub tests: Table<Callable>,
    /// Frames that a macro refers to, and which may in turn refer to the macro.
    captured: RefCell<Vec<Weak<Frame>>>,
}

#[derive(Clone)]
pub(super) struct Loaded {
    pub source: Text,
    pub template: Arc<Template>,
}

/// One template at work.
pub(super) struct Unit {
    pub render: Rc<Render>,
    pub loaded: Loaded,
    /// False in a template that is imported without context.
    pub sees_variables: bool,
    /// `None` while no template in the chain of inheritance has any.
    pub blocks: Option<Rc<Blocks>>,
}

/// The names that one template, loop, macro or block has set.
pub(super) struct Frame {
    pub unit: Rc<Unit>,
    parent: Option<Rc<Frame>>,
    pub locals: Table<Val>,
    /// Blocks see this frame and those above it.
    is_top: bool,
    is_captured: Cell<bool>,
}

impl Frame {
    pub fn first(templar: &Templar, loaded: Loaded, form: Form, embedded: Embedded) -> Rc<Self> {
        let render = Rc::new(Render {
            templar: templar.clone(),
            form,
            embedded,
            variables: Table::default(),
            filters: Table::default(),
            tests: Table::default(),
            captured: RefCell::default(),
        });
        let blocks = Blocks::of(&loaded, None);
        Self::top(Unit { render, loaded, sees_variables: true, blocks }, None)
    }

    pub fn top(unit: Unit, parent: Option<Rc<Self>>) -> Rc<Self> {
        Rc::new(Self {
            unit: Rc::new(unit),
            parent,
            locals: Table::default(),
            is_top: true,
            is_captured: Cell::new(false),
        })
    }

    pub fn inner(self: &Rc<Self>) -> Rc<Self> {
        let (unit, parent) = (self.unit.clone(), Some(self.clone()));
        Rc::new(Self { unit, parent, locals: Table::default(), is_top: false, is_captured: Cell::new(false) })
    }

    pub fn nearest_top(self: &Rc<Self>) -> &Rc<Self> {
        match &self.parent {
            Some(parent) if !self.is_top => parent.nearest_top(),
            _ => self,
        }
    }

    /// A frame in which the names set so far keep their present values.
    pub fn snapshot(self: &Rc<Self>) -> Rc<Self> {
        let snapshot = self.inner();
        snapshot.locals.0.borrow_mut().extend(self.chain().flat_map(|frame| frame.locals.0.borrow().clone()));
        snapshot
    }

    fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |frame| frame.parent.as_deref())
    }

    pub fn templar(&self) -> &Templar {
        &self.unit.render.templar
    }

    pub fn template(&self) -> &Template {
        &self.unit.loaded.template
    }

    pub fn source(&self) -> &Text {
        &self.unit.loaded.source
    }

    pub fn local(&self, name: Symbol) -> Option<Val> {
        self.chain().find_map(|frame| frame.locals.get(name))
    }

    pub fn variable(&self, name: Symbol) -> Option<Val> {
        if !self.unit.sees_variables {
            return None;
        }
        let render = &self.unit.render;
        render.variables.get_or_try_set(name, || Ok(render.templar.read(&name))).ok()?
    }

    /// This frame for a value that outlives the statement, such as a macro.
    pub fn capture(self: &Rc<Self>) -> Rc<Self> {
        if !self.is_captured.replace(true) {
            self.unit.render.captured.borrow_mut().push(Rc::downgrade(self));
        }
        self.clone()
    }

    /// Ends the render, by breaking the cycles between macros and their frames.
    pub fn release(&self) {
        for captured in self.unit.render.captured.take().iter().filter_map(Weak::upgrade) {
            captured.chain().for_each(|frame| frame.locals.clear());
        }
    }

    pub fn place(&self, error: Error, at: Extent) -> Error {
        error.rendering(self.unit.render.form, self.source(), at)
    }

    /// Places `error` on the operand that it blames, or else on the whole.
    pub fn blame(&self, error: Error, whole: Extent, operands: &[(&Expr, &Val)]) -> Error {
        match error.blamed().and_then(|index| operands.get(index)) {
            Some((expr, val)) => self.about(error, expr, val),
            None => self.place(error, whole),
        }
    }

    /// Places `error` on an operand, with its value and the variable that it comes from.
    pub fn about(&self, error: Error, operand: &Expr, val: &Val) -> Error {
        if error.is_placed() {
            return error;
        }
        self.place(error.about("this is", val, self.variable_of(operand)), operand.at)
    }

    /// The variable that `expr` reads, or reads a member of.
    pub fn variable_of(&self, mut expr: &Expr) -> Option<(Symbol, Templar)> {
        while let ExprKind::Attribute { object, .. } | ExprKind::Item { object, .. } = &expr.kind {
            expr = object;
        }
        match expr.kind {
            ExprKind::Name(name) if self.local(name).is_none() => Some((name, self.templar().clone())),
            _ => None,
        }
    }
}
