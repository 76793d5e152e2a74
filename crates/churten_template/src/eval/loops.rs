//! `for`, and the `loop` variable.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use super::statement::Flow;
use super::{Frame, Output};
use crate::syntax::{For, IMPLICIT};
use crate::{Args, Error, Iter, Object, Result, Templar, Val};

/// Items are fetched as late as they can be, since the body may change the list or what the condition reads.
struct Loop {
    definition: Arc<For>,
    outer: Rc<Frame>,
    depth: usize,
    items: RefCell<Iter>,
    /// Items that `loop.last` or `loop.length` made it fetch early.
    ahead: RefCell<VecDeque<Val>>,
    passes: Cell<usize>,
    /// The previous item and the current one.
    recent: RefCell<[Option<Val>; 2]>,
    last_changed: RefCell<Option<Val>>,
}

impl Frame {
    pub fn for_loop(self: &Rc<Self>, definition: &Arc<For>, out: &mut Output) -> Result<Flow> {
        let val = self.eval(&definition.items)?;
        let items = val.iter().map_err(|error| self.about(error, &definition.items, &val))?;
        let state = Loop::new(definition, self, items, 0);
        let flow = match definition.recursive {
            true => state.captured().and_then(|captured| out.push(captured)).map(|()| Flow::Next),
            false => state.run(out),
        };
        flow.map_err(|error| self.place(error, definition.items.at))
    }
}

impl Loop {
    fn new(definition: &Arc<For>, outer: &Rc<Frame>, items: Iter, depth: usize) -> Rc<Self> {
        Rc::new(Self {
            definition: definition.clone(),
            outer: outer.clone(),
            depth,
            items: RefCell::new(items),
            ahead: RefCell::default(),
            passes: Cell::new(0),
            recent: RefCell::default(),
            last_changed: RefCell::default(),
        })
    }

    fn run(self: Rc<Self>, out: &mut Output) -> Result<Flow> {
        let (definition, frame) = (&*self.definition, self.outer.inner());
        let mut finished_a_pass = false;
        while let Some(item) = self.next()? {
            frame.locals.clear();
            if definition.uses_loop {
                self.passes.update(|passes| passes + 1);
                self.recent.replace_with(|[_, current]| [current.take(), Some(item.clone())]);
                frame.locals.set(IMPLICIT.r#loop, Val::Object(self.clone()));
            }
            frame.assign(&definition.target, item)?;
            match frame.run(&definition.body, out)? {
                Flow::Break => break,
                Flow::Continue => {}
                Flow::Next => finished_a_pass = true,
            }
        }
        if finished_a_pass || definition.otherwise.is_empty() {
            return Ok(Flow::Next);
        }
        self.outer.inner().run(&definition.otherwise, out)
    }

    fn captured(self: Rc<Self>) -> Result<Val> {
        let (mut out, templar) = (Output::default(), self.outer.templar().clone());
        templar.session().nested(|| self.run(&mut out))?;
        Ok(out.finish(&templar))
    }

    fn next(&self) -> Result<Option<Val>> {
        let early = self.ahead.borrow_mut().pop_front();
        if early.is_some() { Ok(early) } else { self.fetch() }
    }

    fn fetch(&self) -> Result<Option<Val>> {
        loop {
            let Some(item) = self.items.borrow_mut().next() else { return Ok(None) };
            self.outer.templar().session().step()?;
            let Some(condition) = &self.definition.condition else { return Ok(Some(item)) };
            let frame = self.outer.inner();
            frame.assign(&self.definition.target, item.clone())?;
            if frame.is_true(condition)? {
                return Ok(Some(item));
            }
        }
    }

    /// Fetches until `count` items are waiting or there are no more, and tells how many are.
    fn look_ahead(&self, count: usize) -> Result<usize> {
        while self.ahead.borrow().len() < count
            && let Some(item) = self.fetch()?
        {
            self.ahead.borrow_mut().push_back(item);
        }
        Ok(self.ahead.borrow().len())
    }

    fn property(self: Rc<Self>, name: &str) -> Result<Option<Val>> {
        let passes = self.passes.get();
        let or_undefined = |item: Option<Val>, which| {
            item.unwrap_or_else(|| Error::undefined(format!("there is no {which} item")).into())
        };
        Ok(Some(match name {
            "index" => passes.into(),
            "index0" => (passes - 1).into(),
            "first" => (passes == 1).into(),
            "last" => (self.look_ahead(1)? == 0).into(),
            "length" => (passes + self.look_ahead(usize::MAX)?).into(),
            "revindex" => (self.look_ahead(usize::MAX)? + 1).into(),
            "revindex0" => self.look_ahead(usize::MAX)?.into(),
            "depth" => (self.depth + 1).into(),
            "depth0" => self.depth.into(),
            "previtem" => or_undefined(self.recent.borrow()[0].clone(), "previous"),
            "nextitem" => or_undefined(self.look_ahead(1).map(|_| self.ahead.borrow().front().cloned())?, "next"),
            "cycle" => super::objects::method(self, Self::cycle),
            "changed" => super::objects::method(self, Self::changed),
            _ => return Ok(None),
        }))
    }

    fn cycle(&self, args: Args<'_>) -> Result<Val> {
        let index = (self.passes.get() - 1).checked_rem(args.positional.len());
        index.map(|index| args.positional[index].clone()).ok_or_else(|| Error::new("no items for cycling given"))
    }

    fn changed(&self, args: Args<'_>) -> Result<Val> {
        let now = Val::tuple(args.positional.to_vec());
        let before = self.last_changed.replace(Some(now.clone()));
        Ok(Val::Bool(!before.map_or(Ok(false), |before| before.equals(&now))?))
    }
}

impl Object for Loop {
    fn type_name(&self) -> &'static str {
        "LoopContext"
    }

    fn attribute(self: Rc<Self>, name: &str) -> Option<Val> {
        self.property(name).unwrap_or_else(|error| Some(error.into()))
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, _: &Templar, args: Args<'_>) -> Result<Val> {
        match args.positional {
            _ if !self.definition.recursive => {
                Err(Error::new("The loop must have the 'recursive' marker to be called recursively."))
            }
            [items] => {
                Self::new(&self.definition, &self.outer, items.iter().map_err(|error| error.blame(0))?, self.depth + 1)
                    .captured()
            }
            _ => Err(Error::new("loop() takes one argument, the items")),
        }
    }

    fn repr(&self) -> Result<String> {
        Ok(format!("<LoopContext {}/{}>", self.passes.get(), self.passes.get() + self.look_ahead(usize::MAX)?))
    }
}
