//! Calls of filters, tests, methods, functions and macros.

use std::rc::Rc;

use churten_source::{Category, notices};
use churten_value::Text;

use super::Frame;
use super::globals::Global;
use crate::syntax::{Application, Arguments, Expr, ExprKind, Extent, IMPLICIT, locate};
use crate::{Args, Argument, Callable, Error, Keywords, Result, Val, methods};

/// The evaluated arguments of a call.
struct Given<'a> {
    /// The expression of the input or receiver, which is the first positional argument.
    subject: Option<&'a Expr>,
    written: &'a Arguments,
    positional: Vec<Val>,
    keywords: Vec<(Text, Val)>,
}

impl Given<'_> {
    fn args(&self) -> Args<'_> {
        Args { positional: &self.positional, keywords: &self.keywords }
    }

    /// Each value beside its expression, if they still line up.
    fn operands(&self) -> Vec<(&Expr, &Val)> {
        let exprs: Vec<_> = self.subject.into_iter().chain(self.written.iter()).collect();
        let values = self.positional.iter().chain(self.keywords.iter().map(|(_, value)| value));
        let lines_up = self.written.spread.is_none() && exprs.len() == values.clone().count();
        exprs.into_iter().zip(values).filter(|_| lines_up).collect()
    }
}

/// The result of a filter or method, which is never a range.
fn returned(result: Val) -> Result<Val> {
    match result.defined()? {
        range @ Val::Range(_) => range.to_vec().map(Val::list),
        other => Ok(other.handed_over()),
    }
}

impl Frame {
    fn given<'a>(
        self: &Rc<Self>,
        first: Option<Val>,
        subject: Option<&'a Expr>,
        written: &'a Arguments,
    ) -> Result<Given<'a>> {
        let mut positional = Vec::with_capacity(usize::from(first.is_some()) + written.positional.len());
        positional.extend(first);
        for expr in &written.positional {
            positional.push(self.eval(expr)?.handed_over());
        }
        if let Some(spread) = &written.spread {
            positional.extend(self.eval(spread)?.iter()?.map(Val::handed_over));
        }
        let keywords = written.keywords.iter().map(|(name, expr)| Ok((name.clone(), self.eval(expr)?.handed_over())));
        let mut keywords: Vec<_> = keywords.collect::<Result<_>>()?;
        if let Some(spread) = &written.spread_keywords {
            let added = Keywords::from_val(&self.eval(spread)?.handed_over())?.0;
            if let Some((name, _)) = keywords.iter().find(|(name, _)| added.iter().any(|(other, _)| name == other)) {
                return Err(Error::new(format!("got multiple values for keyword argument '{name}'")));
            }
            keywords.extend(added);
        }
        Ok(Given { subject, written, positional, keywords })
    }

    /// Holds a failure back as a value. Only a limit cannot wait: the result might be dropped unseen.
    fn defer(&self, error: Error, at: Extent, given: &Given<'_>) -> Result<Val> {
        let error = match given.subject.zip(given.positional.first()) {
            _ if error.is_placed() => error,
            Some((expr, val)) if error.blamed().is_none() => {
                self.place(error.about("applied to", val, self.variable_of(expr)), at)
            }
            _ => self.blame(error, at, &given.operands()),
        };
        if error.is_limit() { Err(error) } else { Ok(error.into()) }
    }

    pub fn filter(self: &Rc<Self>, filter: &Application, input: &Expr) -> Result<Val> {
        let callable = self.find_filter(filter)?;
        self.apply("filter", &callable, filter, self.eval(input)?, Some(input))
    }

    /// The filters of a `filter` or `set` block.
    pub fn filter_block(self: &Rc<Self>, filters: &[Application], input: Val) -> Result<Val> {
        filters
            .iter()
            .try_fold(input, |input, filter| self.apply("filter", &self.find_filter(filter)?, filter, input, None))
    }

    fn find_filter(&self, filter: &Application) -> Result<Callable> {
        let found = self.unit.render.filters.get_or_try_set(filter.name, || self.templar().filter(&filter.name));
        found.map_err(|error| self.unknown(error, filter))
    }

    fn unknown(&self, error: Error, applied: &Application) -> Error {
        let error = error.context(format_args!("Syntax error in {}", self.unit.render.form.noun()));
        self.place(error.headed(), applied.name_at)
    }

    pub fn test(self: &Rc<Self>, test: &Application, input: &Expr) -> Result<Val> {
        let found = self.unit.render.tests.get_or_try_set(test.name, || self.templar().test(&test.name));
        let callable = found.map_err(|error| self.unknown(error, test))?;
        match self.apply("test", &callable, test, self.eval(input)?, Some(input))? {
            fault @ Val::Fault(_) => Ok(fault),
            result => result.is_truthy().map(Val::Bool),
        }
    }

    fn apply(
        self: &Rc<Self>,
        kind: &str,
        callable: &Callable,
        applied: &Application,
        input: Val,
        subject: Option<&Expr>,
    ) -> Result<Val> {
        let given = self.given(Some(input.handed_over()), subject, &applied.arguments)?;
        let call = || callable.call_blaming(self.templar(), given.args());
        let is_plugin = matches!(callable, Callable::Dynamic(_));
        match if is_plugin { self.placing_notices(applied.name_at, call) } else { call() }.and_then(returned) {
            Ok(result) => Ok(result),
            Err(error) if is_plugin => self.defer(error.headed(), applied.name_at, &given),
            Err(error) => {
                let collection = if applied.name.contains('.') { "" } else { "ansible.builtin." };
                let error = error.context(format_args!("The {kind} plugin '{collection}{}' failed", applied.name));
                self.defer(error.headed(), applied.name_at, &given)
            }
        }
    }

    /// `caller` is the body of a call block.
    pub fn call(self: &Rc<Self>, at: Extent, callee: &Expr, arguments: &Arguments, caller: Option<Val>) -> Result<Val> {
        let function = match &callee.kind {
            ExprKind::Attribute { object, name } if caller.is_none() => {
                let receiver = self.eval(object)?;
                if let Some(method) = methods::find(&receiver, name) {
                    let given = self.given(Some(receiver), Some(object), arguments)?;
                    return method
                        .call(self.templar(), given.args())
                        .and_then(returned)
                        .or_else(|error| self.defer(error, at, &given));
                }
                self.member(object, &receiver, |receiver| Ok(receiver.attribute(name)))?
            }
            _ => self.eval(callee)?,
        };
        let mut given = self.given(None, None, arguments)?;
        given.keywords.extend(caller.map(|caller| (IMPLICIT.caller.as_str().into(), caller)));
        let is_lookup = function.downcast::<Global>().is_some_and(Global::is_lookup);
        if is_lookup && self.may_embed() {
            for (term, written) in given.positional.iter_mut().zip(&arguments.positional).skip(1) {
                *term = self.with_embedded_rendered(term, written.at, 0)?;
            }
        }
        let result = match &function {
            Val::Object(object) if is_lookup => {
                self.placing_notices(at, || object.call(self.templar(), given.args())).map_err(Error::headed)
            }
            Val::Object(object) => object.call(self.templar(), given.args()),
            Val::Fault(error) => Err(error.clone()),
            other => {
                Err(self.about(Error::new(format!("'{}' object is not callable", other.type_name())), callee, other))
            }
        };
        result.and_then(Val::defined).map(Val::handed_over).or_else(|error| self.defer(error, at, &given))
    }

    /// A plugin does not know where it was called, so its warnings about an argument get their place here.
    fn placing_notices<T>(&self, at: Extent, call: impl FnOnce() -> T) -> T {
        let (result, raised) = notices::capture(call);
        for notice in raised {
            notices::warn(match notice.category {
                Category::Argument => notice.at(locate(self.source(), at)).label("about a value in this call"),
                _ => notice,
            });
        }
        result
    }

    fn may_embed(&self) -> bool {
        !self.template().embedded.is_empty() && self.templar().settings().allow_embedded_templates
    }

    /// A lookup's term, with the templates in this template's own string literals rendered.
    fn with_embedded_rendered(&self, term: &Val, at: Extent, depth: usize) -> Result<Val> {
        churten_source::limits::NESTING.check(depth)?;
        let within = |member: Val| self.with_embedded_rendered(&member, at, depth + 1);
        let is_literal = |text: &Text| self.template().embedded.iter().any(|literal| literal.as_ptr() == text.as_ptr());
        match term {
            Val::Str(text) if is_literal(text) => Ok(self.render_embedded(text, at)),
            Val::List(list) if !list.is_stored() => list.iter().map(within).collect(),
            Val::Dict(dict) if !dict.is_stored() => {
                Val::dict(dict.iter().map(|(key, value)| Ok((key, within(value)?))).collect::<Result<Vec<_>>>()?)
            }
            other => Ok(other.clone()),
        }
    }
}
