//! Rendering one string.

use std::rc::Rc;
use std::sync::Arc;

use churten_source::Diagnostic;
use churten_value::Text;

use super::{Templar, cast};
use crate::eval::{self, Embedded};
use crate::limits::check_extent;
use crate::syntax::{Extent, Form, SyntaxError, Template, parse_cached};
use crate::{Error, Result, Syntax, Val};

impl Templar {
    /// Renders a string from a variable. Variables build on each other many times over, so the result is kept when it
    /// cannot differ.
    pub(crate) fn expand(&self, text: &Text) -> Val {
        let address = text.as_ptr().addr();
        if let Some((_, value)) = self.0.settled.borrow().get(&address).filter(|(kept, _)| kept.cast() == text.cast()) {
            return value.into();
        }
        let (val, effects) = self.effects().watch(|| self.expand_afresh(text));
        if effects.is_empty()
            && let Some(value) = val.as_plain()
        {
            let summary = value.summary();
            if let Err(limit) = check_extent(summary.depth as usize, summary.members) {
                return self.session().exhaust(limit).at(text, Extent::new(0, text.len())).into();
            }
            self.0.settled.borrow_mut().insert(address, (text.clone(), value));
        }
        val
    }

    pub(super) fn expand_afresh(&self, text: &Text) -> Val {
        let (active, key) = (&self.session().active, (Rc::as_ptr(&self.0).addr(), text.as_ptr().addr()));
        let whole = Extent::new(0, text.len());
        if active.borrow().contains(&key) {
            let error = Error::new("Recursive loop detected in template: its value depends on itself");
            return error.help("give one of the variables another name").at(text, whole).into();
        }
        active.borrow_mut().push(key);
        let val = self.render_lazily(text, &Syntax::INLINE);
        active.borrow_mut().pop();
        match text.cast() {
            Some(cast) => cast::apply(cast, val).unwrap_or_else(|error| error.at(text, whole).into()),
            None => val,
        }
    }

    /// Renders `source`, trusted or not, for use inside a render. A failure is a [`Val::Fault`].
    pub fn render_lazily(&self, source: &Text, syntax: &Syntax) -> Val {
        if !syntax.may_be_template(source) {
            return source.into();
        }
        match self.run(source, Form::Template, syntax, Embedded::Keep) {
            Val::Str(text) => {
                let newlines = |text: &str| text.len() - text.trim_end_matches('\n').len();
                let text = match newlines(source).saturating_sub(newlines(&text)) {
                    0 => text,
                    lost => text.derive([text.as_str(), &syntax.newline_in(source).as_str().repeat(lost)].concat()),
                };
                let origin = text.span().or(source.span());
                text.at(origin).into()
            }
            other => other,
        }
    }

    /// Evaluates a trusted expression for use inside a render. A failure is a [`Val::Fault`].
    pub fn evaluate_lazily(&self, expression: &Text) -> Val {
        match require_trust(expression) {
            Ok(()) => self.run(expression, Form::Expression, &Syntax::INLINE, Embedded::Keep),
            Err(error) => error.into(),
        }
    }

    pub(super) fn parse(&self, source: &Text, form: Form, syntax: &Syntax) -> Result<Arc<Template>, SyntaxError> {
        let extensions = self.settings().extensions;
        if syntax.extensions == extensions {
            parse_cached(source, form, syntax)
        } else {
            parse_cached(source, form, &Syntax { extensions, ..syntax.clone() })
        }
    }

    pub(super) fn run(&self, source: &Text, form: Form, syntax: &Syntax, embedded: Embedded) -> Val {
        let rendered = match self.parse(source, form, syntax) {
            Ok(template) => self.session().nested(|| {
                let val = eval::render(self, source, template, form, embedded).defined()?;
                self.session().check_limits().map(|()| val)
            }),
            Err(error) => Err(Error::from(error.diagnostic(source, form)).at(source, error.at)),
        };
        rendered.unwrap_or_else(|error| error.at(source, Extent::new(0, source.len())).into())
    }
}

pub(super) fn require_trust(expression: &Text) -> Result<()> {
    if expression.is_trusted() {
        return Ok(());
    }
    let error = Diagnostic::error("Encountered untrusted template or expression.").at(expression.span());
    Err(error
        .help("only text written in a playbook, role or inventory is evaluated, never text that was computed")
        .into())
}
