//! Expressions.

use std::rc::Rc;

use churten_source::{Diagnostic, notices};
use churten_value::Text;

use super::templates::TemplateReference;
use super::{Embedded, Frame, globals};
use crate::limits::with_stack;
use crate::syntax::{Comparison, Expr, ExprKind, Extent, Symbol, locate};
use crate::{DictRef, Error, ListRef, Result, Val};

impl Frame {
    pub fn eval(self: &Rc<Self>, expr: &Expr) -> Result<Val> {
        match &expr.kind {
            ExprKind::Literal(value) => Ok(value.into()),
            ExprKind::Name(name) => Ok(self.name(*name, expr.at)),
            _ => with_stack(|| self.compound(expr)).map_err(|error| self.place(error, expr.at)),
        }
    }

    pub fn is_true(self: &Rc<Self>, expr: &Expr) -> Result<bool> {
        self.eval(expr)?.is_truthy()
    }

    fn compound(self: &Rc<Self>, expr: &Expr) -> Result<Val> {
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Name(_) => self.eval(expr),
            ExprKind::EmbeddedTemplate(text) => Ok(self.embedded(text, expr.at)),
            ExprKind::List(items) => Ok(ListRef::literal(self.eval_all(items)?).into()),
            ExprKind::Tuple(items) => self.eval_all(items).map(Val::tuple),
            ExprKind::Dict(pairs) => self.dict(pairs),
            ExprKind::Attribute { object, name } => {
                self.member(object, &self.eval(object)?, |val| Ok(val.attribute(name)))
            }
            ExprKind::Item { object, index } => self.item(object, index),
            ExprKind::Slice { object, bounds } => self.slice(expr.at, object, bounds),
            ExprKind::Call { callee, arguments } => self.call(expr.at, callee, arguments, None),
            ExprKind::Filter { input, filter } => self.filter(filter, input),
            ExprKind::Test { input, test } => self.test(test, input),
            ExprKind::Not(operand) => Ok(Val::Bool(!self.is_true(operand)?)),
            ExprKind::Negative(operand) => self.unary(operand, Val::negative),
            ExprKind::Positive(operand) => self.unary(operand, Val::positive),
            ExprKind::Binary { operator, left, right } => {
                let (a, b) = (self.eval(left)?, self.eval(right)?);
                a.binary(*operator, &b).map_err(|error| self.blame(error, expr.at, &[(left, &a), (right, &b)]))
            }
            ExprKind::And(left, right) => self.short_circuit(left, right, false),
            ExprKind::Or(left, right) => self.short_circuit(left, right, true),
            ExprKind::Concat(parts) => self.concatenate(parts),
            ExprKind::Compare { first, rest } => self.compare(first, rest).map(Val::Bool),
            ExprKind::Conditional { condition, then, otherwise } => match self.is_true(condition)? {
                true => self.eval(then),
                false => otherwise.as_ref().map_or(Ok(Val::Blank), |otherwise| self.eval(otherwise)),
            },
        }
    }

    pub fn eval_all(self: &Rc<Self>, exprs: &[Expr]) -> Result<Vec<Val>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    pub fn name(self: &Rc<Self>, name: Symbol, at: Extent) -> Val {
        if let Some(local) = self.local(name) {
            return local;
        }
        match self.variable(name) {
            Some(Val::Fault(error)) if error.is_placed() => error.through(name, self.source(), at).into(),
            Some(Val::Fault(error)) => self.place(error, at).into(),
            Some(variable) => variable,
            None if name.as_str() == "self" => Val::object(TemplateReference(self.nearest_top().capture())),
            None => {
                globals::find(&name).unwrap_or_else(|| self.place(Error::no_variable(name, self.templar()), at).into())
            }
        }
    }

    fn embedded(&self, text: &Text, at: Extent) -> Val {
        match self.unit.render.embedded {
            Embedded::Render if self.templar().settings().allow_embedded_templates => self.render_embedded(text, at),
            _ => text.into(),
        }
    }

    pub fn render_embedded(&self, text: &Text, at: Extent) -> Val {
        let span = locate(self.source(), at);
        let warning = Diagnostic::warning("this string is already inside a template, and holds another");
        notices::warn(warning.at(span).help("use the variable itself: `a_var`, not `'{{ a_var }}'`"));
        self.templar().lazy(&text.clone().trusted().at(span).into())
    }

    fn dict(self: &Rc<Self>, pairs: &[(Expr, Expr)]) -> Result<Val> {
        let dict = DictRef::literal();
        for (key, value) in pairs {
            let name = self.eval(key)?;
            dict.insert(&name, self.eval(value)?).map_err(|error| self.about(error, key, &name))?;
        }
        Ok(dict.into())
    }

    /// Reads a member, and says whose it is if it is missing.
    pub fn member(&self, object: &Expr, val: &Val, read: impl FnOnce(&Val) -> Result<Val>) -> Result<Val> {
        match read(val)? {
            Val::Fault(error) if matches!(val, Val::Blank) => Err(error),
            Val::Fault(error) => Ok(self.about(error, object, val).into()),
            member => Ok(member),
        }
    }

    fn item(self: &Rc<Self>, object: &Expr, index: &Expr) -> Result<Val> {
        let (val, key) = (self.eval(object)?, self.eval(index)?);
        self.member(object, &val, |val| match val {
            Val::Fault(_) => Ok(val.clone()),
            _ if matches!(index.kind, ExprKind::Literal(_)) => Ok(val.item(&key)),
            _ => Ok(val.computed_item(key.check()?)),
        })
    }

    fn slice(self: &Rc<Self>, at: Extent, object: &Expr, bounds: &[Option<Expr>; 3]) -> Result<Val> {
        let val = self.eval(object)?;
        let bound = |index: usize| bounds[index].as_ref().map_or(Ok(Val::None), |bound| self.eval(bound));
        let values = [bound(0)?, bound(1)?, bound(2)?];
        val.slice(&values[0], &values[1], &values[2]).map_err(|error| {
            let written = bounds.iter().map(|bound| bound.as_ref().unwrap_or(object));
            self.blame(error, at, &[(object, &val)].into_iter().chain(written.zip(&values)).collect::<Vec<_>>())
        })
    }

    fn unary(self: &Rc<Self>, operand: &Expr, apply: fn(&Val) -> Result<Val>) -> Result<Val> {
        let val = self.eval(operand)?;
        apply(&val).map_err(|error| self.about(error, operand, &val))
    }

    fn short_circuit(self: &Rc<Self>, left: &Expr, right: &Expr, stops_on: bool) -> Result<Val> {
        let first = self.eval(left)?;
        if first.is_truthy()? == stops_on { Ok(first) } else { self.eval(right) }
    }

    fn concatenate(self: &Rc<Self>, parts: &[Expr]) -> Result<Val> {
        let mut joined = String::new();
        self.eval_all(parts)?.iter().try_for_each(|part| part.write_text(&mut joined))?;
        Ok(joined.into())
    }

    fn compare(self: &Rc<Self>, first: &Expr, rest: &[(Comparison, Expr)]) -> Result<bool> {
        let (mut left, mut a) = (first, self.eval(first)?);
        for (comparison, right) in rest {
            let is_search = matches!((comparison, &a, rest), (Comparison::In | Comparison::NotIn, Val::Str(_), [_]));
            let b = match is_search.then(|| self.owner_of_keys(right)).flatten() {
                Some(dict) => dict,
                None => self.eval(right)?,
            };
            let blame = |error| self.blame(error, left.at.to(right.at), &[(left, &a), (right, &b)]);
            if !a.compare(*comparison, &b).map_err(blame)? {
                return Ok(false);
            }
            (left, a) = (right, b);
        }
        Ok(true)
    }

    /// The dict in `a.b.keys()`, in which a key is found without a list of them all.
    fn owner_of_keys(self: &Rc<Self>, expr: &Expr) -> Option<Val> {
        let ExprKind::Call { callee, arguments } = &expr.kind else { return None };
        let ExprKind::Attribute { object, name } = &callee.kind else { return None };
        let fits = name.as_str() == "keys" && arguments.is_empty() && is_path(object);
        // A view may answer to more names than it lists.
        fits.then(|| self.eval(object).ok())?.filter(|val| val.as_dict().is_some_and(|dict| dict.viewed().is_none()))
    }
}

/// Whether `expr` calls nothing, so that it may be evaluated twice.
fn is_path(mut expr: &Expr) -> bool {
    while let ExprKind::Attribute { object, .. } = &expr.kind {
        expr = object;
    }
    matches!(expr.kind, ExprKind::Name(_))
}
