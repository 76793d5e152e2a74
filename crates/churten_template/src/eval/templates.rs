//! Includes, imports and inheritance.

use std::rc::Rc;
use std::sync::Arc;

use churten_value::{Text, repr};

use super::frame::{Loaded, Unit};
use super::{Frame, Output};
use crate::syntax::{Block, Expr, Form, IMPLICIT, Symbol, parse_cached};
use crate::{Args, Argument, Error, Object, Result, Templar, Val};

/// Every version of every block, those of the most derived template first.
pub(super) struct Blocks(Vec<(Arc<Block>, Loaded)>);

impl Blocks {
    /// The blocks of `loaded`, behind those of the templates that extend it.
    pub fn of(loaded: &Loaded, derived: Option<&Rc<Self>>) -> Option<Rc<Self>> {
        let own = loaded.template.blocks.iter().map(|block| (block.clone(), loaded.clone()));
        let all: Vec<_> = derived.into_iter().flat_map(|derived| derived.0.iter().cloned()).chain(own).collect();
        (!all.is_empty()).then(|| Rc::new(Self(all)))
    }
}

impl Frame {
    /// Runs a whole template, and then the one that it extends.
    pub fn run_template(self: &Rc<Self>, out: &mut Output) -> Result<()> {
        let outer = out.extending.take();
        self.run(&self.template().body, out)?;
        if let Some(parent) = out.extending.take() {
            let blocks = Blocks::of(&parent, self.unit.blocks.as_ref());
            let frame = Self::top(self.unit_for(parent, blocks, true), Some(self.clone()));
            self.templar().session().nested(|| frame.run_template(out))?;
        }
        out.extending = outer;
        Ok(())
    }

    fn unit_for(&self, loaded: Loaded, blocks: Option<Rc<Blocks>>, with_context: bool) -> Unit {
        Unit {
            render: self.unit.render.clone(),
            loaded,
            sees_variables: with_context && self.unit.sees_variables,
            blocks,
        }
    }

    /// The top frame of another template, which sees the names in `context` if there is one.
    fn enter(&self, loaded: Loaded, context: Option<Rc<Self>>) -> Rc<Self> {
        let blocks = Blocks::of(&loaded, None);
        Self::top(self.unit_for(loaded, blocks, context.is_some()), context)
    }

    /// The template that `name` gives, or the first that exists of a list of them.
    fn find(self: &Rc<Self>, name: &Expr) -> Result<Result<Loaded>> {
        let val = self.eval(name)?.defined()?;
        let names = match &val {
            Val::Str(name) => Ok(vec![name.clone()]),
            several => several.iter().and_then(|names| {
                names.filter(|name| !name.is_undefined()).map(|name| Text::from_val(&name)).collect()
            }),
        };
        let names = names.map_err(|error| self.about(error, name, &val))?;
        let Some(source) = self.templar().load_template(&names).map_err(|error| self.place(error, name.at))? else {
            return Ok(Err(self.place(self.templar().template_not_found(&names), name.at)));
        };
        let syntax = crate::Syntax { reads_header: false, ..(*self.template().syntax).clone() };
        match parse_cached(&source, Form::Template, &syntax) {
            Ok(template) => Ok(Ok(Loaded { source, template })),
            Err(error) => Err(self.place(Error::from(error.diagnostic(&source, Form::Template)).headed(), name.at)),
        }
    }

    fn run_nested(&self, frame: &Rc<Self>, name: &Expr, out: &mut Output) -> Result<()> {
        self.templar().session().nested(|| frame.run_template(out)).map_err(|error| self.place(error, name.at))
    }

    pub fn extends(self: &Rc<Self>, name: &Expr, out: &mut Output) -> Result<()> {
        match out.extending.replace(self.find(name)??) {
            Some(_) => Err(self.place(Error::new("extended multiple times"), name.at)),
            None => Ok(()),
        }
    }

    pub fn include(
        self: &Rc<Self>,
        name: &Expr,
        ignore_missing: bool,
        with_context: bool,
        out: &mut Output,
    ) -> Result<()> {
        match self.find(name)? {
            Err(_) if ignore_missing => Ok(()),
            found => self.run_nested(&self.enter(found?, with_context.then(|| self.clone())), name, out),
        }
    }

    pub fn import(self: &Rc<Self>, name: &Expr, with_context: bool) -> Result<Module> {
        let frame = self.enter(self.find(name)??, with_context.then(|| self.snapshot()));
        let mut out = Output::default();
        self.run_nested(&frame, name, &mut out)?;
        Ok(Module { frame: frame.capture(), body: out.finish(self.templar()) })
    }

    pub fn import_names(self: &Rc<Self>, name: &Expr, names: &[(Symbol, Symbol)], with_context: bool) -> Result<()> {
        let module = self.import(name, with_context)?;
        for (exported, alias) in names {
            let missing = || {
                let message = format!("the template does not export the requested name {}", repr::string(exported));
                self.place(Error::undefined(message), name.at).into()
            };
            self.locals.set(*alias, module.frame.locals.get(*exported).unwrap_or_else(missing));
        }
        Ok(())
    }

    pub fn block(self: &Rc<Self>, block: &Block, out: &mut Output) -> Result<()> {
        if block.required && self.block_version(&block.name, 1).is_none() {
            return Err(self.place(Error::new(format!("Required block '{}' not found", block.name)), block.at));
        }
        let context = if block.scoped { self } else { self.nearest_top() };
        let version = BlockVersion { context: context.clone(), name: block.name, age: 0 };
        version.run(out).map_err(|error| self.place(error, block.at))
    }

    /// The version of a block that is `age` steps up the chain of inheritance.
    fn block_version(&self, name: &str, age: usize) -> Option<&(Arc<Block>, Loaded)> {
        self.unit.blocks.as_ref()?.0.iter().filter(|(block, _)| *block.name == *name).nth(age)
    }
}

/// An imported template.
pub(super) struct Module {
    frame: Rc<Frame>,
    pub body: Val,
}

impl Object for Module {
    fn type_name(&self) -> &'static str {
        "TemplateModule"
    }

    fn attribute(self: Rc<Self>, name: &str) -> Option<Val> {
        self.frame.locals.get_str(name).filter(|_| !name.starts_with('_'))
    }

    fn repr(&self) -> Result<String> {
        Ok(if self.body.is_none() { String::new() } else { self.body.to_text()?.to_string() })
    }
}

/// `self`, whose attributes are the blocks.
pub(super) struct TemplateReference(pub Rc<Frame>);

impl Object for TemplateReference {
    fn type_name(&self) -> &'static str {
        "TemplateReference"
    }

    fn attribute(self: Rc<Self>, name: &str) -> Option<Val> {
        let (block, _) = self.0.block_version(name, 0)?;
        Some(Val::object(BlockVersion { context: self.0.clone(), name: block.name, age: 0 }))
    }
}

/// `super` and `self.name`.
struct BlockVersion {
    context: Rc<Frame>,
    name: Symbol,
    age: usize,
}

impl BlockVersion {
    fn run(&self, out: &mut Output) -> Result<()> {
        let context = &self.context;
        let Some((block, loaded)) = context.block_version(&self.name, self.age) else {
            return Err(Error::undefined(format!("there is no parent block called '{}'.", self.name)));
        };
        let unit = context.unit_for(loaded.clone(), context.unit.blocks.clone(), true);
        let frame = Frame::top(unit, Some(context.clone())).inner();
        frame.locals.set(IMPLICIT.parent_block, self.parent());
        context.templar().session().nested(|| frame.run(&block.body, out)).map(drop)
    }

    fn parent(&self) -> Val {
        Val::object(Self { context: self.context.clone(), name: self.name, age: self.age + 1 })
    }
}

impl Object for BlockVersion {
    fn type_name(&self) -> &'static str {
        "BlockReference"
    }

    fn attribute(self: Rc<Self>, name: &str) -> Option<Val> {
        (name == "super").then(|| self.parent())
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, templar: &Templar, _: Args<'_>) -> Result<Val> {
        let mut out = Output::default();
        self.run(&mut out)?;
        Ok(out.finish(templar))
    }
}
