//! Statements.

use std::rc::Rc;

use super::macros::Closure;
use super::objects::Namespace;
use super::{Frame, Output};
use crate::limits::with_stack;
use crate::syntax::{Expr, Extent, Statement, Target};
use crate::{Error, Result, Val};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Next,
    Break,
    Continue,
}

impl Frame {
    pub fn run(self: &Rc<Self>, body: &[Statement], out: &mut Output) -> Result<Flow> {
        for statement in body {
            match statement {
                Statement::Text(_) | Statement::Print(_) | Statement::Block(_) if out.extending.is_some() => {}
                Statement::Text(text) => out.push_text(text)?,
                Statement::Print(expr) => {
                    out.push(self.eval(expr)?.handed_over()).map_err(|error| self.place(error, expr.at))?
                }
                _ => match with_stack(|| self.tag(statement, out))? {
                    Flow::Next => {}
                    leaving => return Ok(leaving),
                },
            }
        }
        Ok(Flow::Next)
    }

    fn tag(self: &Rc<Self>, statement: &Statement, out: &mut Output) -> Result<Flow> {
        match statement {
            Statement::Text(_) | Statement::Print(_) => return self.run(std::slice::from_ref(statement), out),
            Statement::If { branches, otherwise } => return self.run(self.branch(branches, otherwise)?, out),
            Statement::For(definition) => return self.for_loop(definition, out),
            Statement::With { bindings, body } => return self.with(bindings)?.run(body, out),
            Statement::Break => return Ok(Flow::Break),
            Statement::Continue => return Ok(Flow::Continue),
            Statement::Set { target, value } => self.assign(target, self.eval(value)?)?,
            Statement::SetBlock { target, filters, body } => match self.inner().captured(body)? {
                (captured, Flow::Next) => self.assign(target, self.filter_block(filters, captured)?)?,
                (_, leaving) => return Ok(leaving),
            },
            Statement::FilterBlock { filters, body } => match self.inner().captured(body)? {
                (captured, Flow::Next) => out.push(self.filter_block(filters, captured)?)?,
                (_, leaving) => return Ok(leaving),
            },
            Statement::Do(expr) => drop(self.eval(expr)?),
            Statement::Macro(definition) => self.locals.set(definition.name, Closure::over(self, definition)),
            Statement::CallBlock { callee, arguments, caller } => {
                out.push(self.call(callee.at, callee, arguments, Some(Closure::over(self, caller)))?)?;
            }
            Statement::Block(block) => self.block(block, out)?,
            Statement::Extends(name) => self.extends(name, out)?,
            Statement::Include { name, ignore_missing, with_context } => {
                self.include(name, *ignore_missing, *with_context, out)?
            }
            Statement::Import { name, alias, with_context } => {
                self.locals.set(*alias, Val::object(self.import(name, *with_context)?))
            }
            Statement::FromImport { name, names, with_context } => self.import_names(name, names, *with_context)?,
        }
        Ok(Flow::Next)
    }

    /// What `body` prints, as a value.
    pub fn captured(self: &Rc<Self>, body: &[Statement]) -> Result<(Val, Flow)> {
        let mut out = Output::default();
        let flow = self.run(body, &mut out)?;
        Ok((out.finish(self.templar()), flow))
    }

    fn branch<'a>(
        self: &Rc<Self>,
        branches: &'a [(Expr, Vec<Statement>)],
        otherwise: &'a [Statement],
    ) -> Result<&'a [Statement]> {
        for (condition, body) in branches {
            if self.is_true(condition)? {
                return Ok(body);
            }
        }
        Ok(otherwise)
    }

    fn with(self: &Rc<Self>, bindings: &[(Target, Expr)]) -> Result<Rc<Self>> {
        let inner = self.inner();
        bindings.iter().try_for_each(|(target, value)| inner.assign(target, self.eval(value)?))?;
        Ok(inner)
    }

    pub fn assign(self: &Rc<Self>, target: &Target, val: Val) -> Result<()> {
        match target {
            Target::Name(name) => self.locals.set(*name, val),
            Target::Attribute { namespace, attribute, at } => {
                match self.name(*namespace, *at).downcast::<Namespace>() {
                    Some(namespace) => namespace.0.insert(&attribute.as_str().into(), val)?,
                    None => {
                        let error = Error::new("cannot assign attribute on non-namespace object");
                        return Err(
                            self.place(error.help("change a dictionary with `{% set _ = d.update(key=value) %}`"), *at)
                        );
                    }
                }
            }
            Target::Unpack { targets, at } => self.unpack(targets, &val, *at)?,
        }
        Ok(())
    }

    fn unpack(self: &Rc<Self>, targets: &[Target], val: &Val, at: Extent) -> Result<()> {
        let fail = |message: String| self.place(Error::new(message), at);
        if !val.check()?.is_iterable() {
            return Err(fail(format!("cannot unpack non-iterable {} object", val.type_name())));
        }
        let (expected, found) = (targets.len(), val.length()?);
        if found > expected {
            return Err(fail(format!("too many values to unpack (expected {expected})")));
        }
        if found < expected {
            return Err(fail(format!("not enough values to unpack (expected {expected}, got {found})")));
        }
        targets.iter().zip(val.iter()?).try_for_each(|(target, item)| self.assign(target, item))
    }
}
