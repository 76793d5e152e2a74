//! What a templar shares with all the templars made from it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use churten_source::{Diagnostic, notices};

use super::{Plugins, Settings};
use crate::limits::{RECURSION, STEPS, with_stack};
use crate::{Effect, Error, Recorder, Result};

/// Which failures become a marker in the output instead of ending the render.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tolerance {
    Nothing,
    Undefined,
    Everything,
}

pub(crate) struct Session {
    pub plugins: Rc<dyn Plugins>,
    pub settings: Settings,
    depth: Cell<usize>,
    steps: Cell<usize>,
    /// A limit that was passed. Failures are held back as values, so without this the work would go on around it.
    exhausted: RefCell<Option<Error>>,
    /// The templates being rendered, by the addresses of their templar and text.
    pub(super) active: RefCell<Vec<(usize, usize)>>,
    pub(super) effects: Rc<Recorder>,
    tolerance: Cell<Tolerance>,
    replaced: RefCell<Vec<Error>>,
}

impl Session {
    pub(super) fn new(plugins: Rc<dyn Plugins>, settings: Settings, effects: Rc<Recorder>) -> Self {
        Self {
            plugins,
            settings,
            depth: Cell::new(0),
            steps: Cell::new(0),
            exhausted: RefCell::new(None),
            active: RefCell::default(),
            effects,
            tolerance: Cell::new(Tolerance::Nothing),
            replaced: RefCell::default(),
        }
    }

    /// Runs a template, macro or recursive loop one level further down.
    pub fn nested<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let depth = self.depth.get();
        if depth >= RECURSION.get() {
            return Err(self.exhaust(RECURSION.exceeded().context("Recursive loop detected in template")));
        }
        self.step()?;
        self.depth.set(depth + 1);
        let result = with_stack(work);
        self.depth.set(depth);
        if depth == 0 {
            self.steps.set(0);
            self.exhausted.take();
        }
        result
    }

    /// Counts one pass of a loop.
    pub fn step(&self) -> Result<()> {
        self.steps.update(|steps| steps + 1);
        self.check_limits()?;
        STEPS.check(self.steps.get()).map_err(|limit| self.exhaust(limit))
    }

    /// Fails if a limit has been passed in the render that is under way, even if nothing used that failure.
    pub(super) fn check_limits(&self) -> Result<()> {
        self.exhausted.borrow().clone().map_or(Ok(()), Err)
    }

    /// Counts further steps, which the next [`Session::step`] holds against the limit.
    pub fn spend(&self, more: usize) {
        self.steps.update(|steps| steps + more);
    }

    /// Ends the render that is under way, if there is one.
    pub(super) fn exhaust(&self, limit: Diagnostic) -> Error {
        if self.depth.get() == 0 {
            return limit.into();
        }
        self.exhausted.borrow_mut().get_or_insert(limit.into()).clone()
    }

    pub fn is_tolerant(&self) -> bool {
        self.tolerance.get() != Tolerance::Nothing
    }

    /// The marker that stands for `error` in the output, or the error if it is not tolerated.
    pub fn replace(&self, error: Error) -> Result<String> {
        match self.tolerance.get() {
            Tolerance::Everything => {}
            Tolerance::Undefined if error.is_undefined() => {}
            _ => return Err(error),
        }
        // Markers are numbered, so none may be reused.
        self.effects.record(Effect::Varies);
        let marker = format!("<< error {} - {error} >>", self.replaced.borrow().len() + 1);
        self.replaced.borrow_mut().push(error);
        Ok(marker)
    }

    /// Runs `work`, then warns of what was replaced, once for each template.
    pub(super) fn tolerating<T>(&self, tolerance: Tolerance, work: impl FnOnce() -> T) -> T {
        let outer = (self.tolerance.replace(tolerance), self.replaced.take());
        let result = work();
        self.tolerance.set(outer.0);
        let numbered: Vec<(usize, Error)> = (1..).zip(self.replaced.replace(outer.1)).collect();
        for errors in numbered.chunk_by(|(_, a), (_, b)| a.source() == b.source() || b.source().is_none()) {
            let plural = if errors.len() == 1 { "" } else { "s" };
            let lines: String = errors.iter().map(|(number, error)| format!("\nerror {number} - {error}")).collect();
            let first = Diagnostic::from(errors[0].1.clone());
            let mut warning =
                Diagnostic::warning(format!("Encountered {} template error{plural}.{lines}", errors.len()));
            warning.help.clone_from(&first.help);
            notices::warn(warning.at(first.span));
        }
        result
    }
}
