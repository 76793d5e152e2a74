//! Evaluating templates to what can be known of their values, and applying the rules on the way.

mod access;
mod calls;
mod collections;
mod conditions;
mod expressions;
mod files;
mod filters;
mod for_loop;
mod guard;
mod hostvars;
mod inferred;
mod missing;
mod operators;
mod origin;
mod output;
mod place;
mod selections;
mod statements;
pub(crate) mod types;
mod variables;

use churten_loader::SearchPath;
use churten_source::Span;
use churten_template::syntax::{self, Expr, Extent, Syntax};
use churten_value::{Cast, Text, Type, Value};
use churten_vars::HostScope;
use foldhash::HashMap;

pub(crate) use collections::MOST_ITEMS;
pub(crate) use guard::{Guard, Narrowing, Reach};
pub(crate) use inferred::{Form, Inferred};
use missing::{Fault, Missing};
pub(crate) use origin::{Maker, Origin, Registration};
pub(crate) use place::{Operand, Place, PlaceId};

use crate::Finding;
use crate::rules::{float_version, template_syntax, yaml_surprise};
use crate::session::Session;
use crate::walk::State;

/// Past either of these, a value is unknown. They keep a circular or explosive definition from hanging the check.
const MOST_DEPTH: usize = 48;
const MOST_STEPS: usize = 100_000;

/// Evaluates at one task, for one host.
pub(crate) struct Infer<'a> {
    pub session: &'a Session,
    pub state: &'a State,
    pub guard: Guard,
    pub search_path: &'a SearchPath,
    /// Whether the task is there to see if its expressions fail.
    pub is_probe: bool,
    scope: &'a HostScope,
    /// What the task itself defines, such as `item`.
    bound: Vec<(Text, Inferred)>,
    frame: Frame,
    /// The variables that have been read, with what they tripped over: first at a reach that is not speculative.
    variables: [HashMap<Text, (Inferred, Vec<Missing>)>; 2],
    /// The variables whose definitions are being evaluated.
    open_variables: Vec<Text>,
    /// The undefined values that something has needed, and that no `default` has caught yet.
    tripped: Vec<Missing>,
    /// How many `if`s of templates are open whose outcome is unknown.
    open_branches: usize,
    depth: usize,
    steps: usize,
}

/// The template that is being evaluated.
#[derive(Default)]
struct Frame {
    source: Text,
    locals: Vec<(&'static str, Inferred)>,
    /// Whether whatever it prints becomes text.
    is_text: bool,
    /// Whether this is a macro's body, which sees its variables as they are when it is called.
    is_macro: bool,
    /// Whether it is an argument that is read as words, in which a list makes no sense.
    is_words: bool,
    /// Whether the right side of `in` is at hand, where a list may well be searched as text.
    is_searched: bool,
}

impl<'a> Infer<'a> {
    pub fn new(session: &'a Session, scope: &'a HostScope, state: &'a State, search_path: &'a SearchPath) -> Self {
        Self {
            session,
            state,
            guard: state.guard.clone(),
            search_path,
            is_probe: false,
            scope,
            bound: state.loop_variables.clone(),
            frame: Frame::default(),
            variables: Default::default(),
            open_variables: Vec::new(),
            tripped: Vec::new(),
            open_branches: 0,
            depth: 0,
            steps: 0,
        }
    }

    pub fn bind(&mut self, name: Text, value: Inferred) {
        self.bound.retain(|(other, _)| *other != name);
        self.bound.push((name, value));
        self.variables.iter_mut().for_each(HashMap::clear);
    }

    /// Gives `name` back the value that it had around the task, if any.
    pub fn unbind(&mut self, name: &Text) {
        self.bound.retain(|(other, _)| other != name);
        self.bound.extend(self.state.loop_variables.iter().filter(|(other, _)| other == name).cloned());
        self.variables.iter_mut().for_each(HashMap::clear);
    }

    pub fn report(&self, finding: impl Into<Option<Finding>>) {
        if !self.is_probe {
            self.session.report(finding);
        }
    }

    /// Looks at a value that becomes text, which shows if YAML has read it as a number or a boolean.
    pub fn check_as_text(&self, value: &Inferred) {
        self.report(float_version::as_text(value).or_else(|| yaml_surprise::as_text(value)));
    }

    /// A value that a task needs whole.
    pub fn needed(&mut self, value: &Value, span: Option<Span>) -> Inferred {
        self.steps = 0;
        let value = self.value(value, span);
        self.whole(&value)
    }

    /// Like `needed`, for a command line, a path or the like.
    pub fn needed_as_words(&mut self, value: &Value, span: Option<Span>) -> Inferred {
        let Some(text) = value.as_text().filter(|text| text.is_template()) else { return self.needed(value, span) };
        self.steps = 0;
        let value = self.inline(text, true);
        self.whole(&value)
    }

    fn whole(&mut self, value: &Inferred) -> Inferred {
        let value = self.settle(value);
        self.report_trips();
        value
    }

    /// A value of which the task may need only parts.
    pub fn outline(&mut self, value: &Value, span: Option<Span>) -> Inferred {
        self.steps = 0;
        let value = self.value(value, span);
        let value = self.used(value);
        self.report_trips();
        self.settled(&value)
    }

    /// The value with its templates evaluated, any of which may be undefined without harm.
    pub fn settled(&mut self, value: &Inferred) -> Inferred {
        self.forgiving(|this| this.settle(value)).0
    }

    /// A value that may be undefined without harm.
    pub fn attempt(&mut self, value: &Value) -> Inferred {
        self.steps = 0;
        let (value, _) = self.forgiving(|this| {
            let value = this.value(value, None);
            this.settle(&value)
        });
        value
    }

    fn value(&mut self, value: &Value, span: Option<Span>) -> Inferred {
        let form = match value {
            Value::Str(text) if text.is_template() => return self.inline(text, false),
            Value::Vault(_) => Form::Typed(Type::Str),
            _ if value.is_plain() => Form::Known(value.clone()),
            _ => Form::Lazy(value.clone()),
        };
        Inferred { written: span.or(value.span()), ..form.into() }
    }

    fn inline(&mut self, text: &Text, is_words: bool) -> Inferred {
        let syntax = &self.session.inline_syntax;
        let Some(template) = self.parse(text, syntax::Form::Template, syntax) else { return Inferred::unknown() };
        let frame = Frame { source: text.clone(), is_words, ..Frame::default() };
        let value = self.within(frame, |this| this.output_of(&template, false));
        match text.cast() {
            Some(_) if value.is_undefined() => value,
            Some(Cast::Int) => Type::Int.into(),
            Some(Cast::Float) => Type::Float.into(),
            Some(Cast::Bool) => Type::Bool.into(),
            Some(Cast::Str) => Type::Str.into(),
            None if text.ends_with('\n') && value.as_str().is_some() => value.widened(),
            None => value,
        }
    }

    /// Evaluates the templates in a list or map, so that the value no longer depends on any variable.
    fn settle(&mut self, value: &Inferred) -> Inferred {
        if !matches!(value.form, Form::Lazy(_) | Form::Items(_) | Form::Members(_)) {
            return self.used(value.clone());
        }
        self.deeper(|this| {
            let form = match (this.items(value), this.members(value)) {
                (Some(items), _) => {
                    let settled: Vec<_> = items.iter().map(|item| this.settle(item)).collect();
                    Form::Items(settled.into_iter().filter(|item| !matches!(item.form, Form::Omit)).collect())
                }
                (_, Some(members)) => {
                    Form::Members(members.iter().map(|(key, member)| (key.clone(), this.settle(member))).collect())
                }
                _ => Form::default(),
            };
            Inferred { form, ..value.clone() }
        })
    }

    /// Whether a finding may rest on this very value.
    pub fn is_firm(&self, value: &Inferred) -> bool {
        self.has_firm_type(value) && (!value.has_assumed() || self.guard.reach == Reach::Certain)
    }

    /// Whether a finding may rest on this value's type.
    pub fn has_firm_type(&self, value: &Inferred) -> bool {
        !value.is_placeholder() || (!value.is_assumed && self.guard.reach == Reach::Certain)
    }

    /// Its type, or `Any` if no finding may rest on that.
    pub fn firm_type(&self, value: &Inferred) -> Type {
        if self.has_firm_type(value) { value.outer_type() } else { Type::Any }
    }

    fn parse(&self, text: &Text, form: syntax::Form, syntax: &Syntax) -> Option<std::sync::Arc<syntax::Template>> {
        let parsed = syntax::parse_cached(text, form, syntax);
        parsed.map_err(|error| self.report(template_syntax::finding(error.diagnostic(text, form)))).ok()
    }

    fn within(&mut self, frame: Frame, evaluate: impl FnOnce(&mut Self) -> Inferred) -> Inferred {
        let outer = std::mem::replace(&mut self.frame, frame);
        let value = self.deeper(evaluate);
        self.frame = outer;
        value
    }

    fn deeper(&mut self, evaluate: impl FnOnce(&mut Self) -> Inferred) -> Inferred {
        self.steps += 1;
        if self.depth >= MOST_DEPTH || self.steps > MOST_STEPS {
            return Inferred::unknown();
        }
        self.depth += 1;
        let value = evaluate(self);
        self.depth -= 1;
        value
    }

    /// Evaluates what runs only if `condition` has some outcome. `is_taken` says whether it does, if that is known.
    fn under<T>(&mut self, condition: &Expr, is_taken: Option<bool>, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let (reach, narrowed, branches) = (self.guard.reach, self.guard.narrowed.len(), self.open_branches);
        self.guard.assume(condition, is_taken);
        self.open_branches += usize::from(is_taken != Some(true));
        let value = evaluate(self);
        self.guard.narrowed.truncate(narrowed);
        (self.guard.reach, self.open_branches) = (reach, branches);
        value
    }

    /// Evaluates at a reach that is no surer than `reach`.
    pub fn at_most<T>(&mut self, reach: Reach, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.guard.reach;
        self.guard.reach = before.max(reach);
        let value = evaluate(self);
        self.guard.reach = before;
        value
    }

    /// The truth of a value, where a decision may rest on it.
    fn decide(&self, value: &Inferred) -> Option<bool> {
        value.truth().filter(|_| !(value.is_assumed && self.guard.reach == Reach::Speculative))
    }

    fn operand<'o>(&'o self, value: &'o Inferred, expr: &Expr) -> Operand<'o> {
        Operand { value, source: &self.frame.source, at: expr.at }
    }

    fn place(&self, at: Extent) -> Place {
        Place { source: self.frame.source.clone(), at }
    }

    fn locate(&self, at: Extent) -> Option<Span> {
        syntax::locate(&self.frame.source, at)
    }
}
