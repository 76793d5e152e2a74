//! Failures inside a render. Most are made only to be dropped by `default`, so the words come last.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use churten_source::{Category, Diagnostic, Span};
use churten_value::{Encrypted, Text, repr};

use crate::syntax::{Extent, Form, Symbol, locate};
use crate::{Binding, Templar, Val};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How many of the variables that led to a failure are named.
const TRAIL_LENGTH: usize = 5;

pub(crate) const METHOD_HELP: &str = "call the method with `()`, or read a key of the same name with `['name']`";

/// Something undefined, or any other failure. `?` converts it from and to a [`Diagnostic`].
#[derive(Clone)]
pub struct Error(Rc<Failure>);

#[derive(Clone)]
struct Failure {
    cause: Cause,
    place: Option<Place>,
    /// What was being rendered there.
    form: Option<Form>,
    /// Whether the message says for itself what failed, as a plugin's does.
    has_heading: bool,
    /// The argument at fault, until the evaluator has looked it up.
    blamed: Option<usize>,
    /// The value at fault, and the words that introduce it.
    operand: Option<(&'static str, Val)>,
    /// The variable that the operand comes from.
    variable: Option<(Symbol, Templar)>,
    /// The variables whose templates were being rendered, innermost first.
    trail: Vec<(Symbol, Place)>,
}

#[derive(Clone)]
enum Cause {
    NoVariable(Symbol, Templar),
    /// A key that `is_computed` is a value like any other, and is not shown.
    NoMember {
        object: Val,
        key: Val,
        is_computed: bool,
    },
    Undecryptable(Diagnostic, Arc<Encrypted>),
    Other(Diagnostic),
}

/// A part of a template.
#[derive(Clone)]
pub(crate) struct Place {
    pub source: Text,
    pub at: Extent,
}

impl Place {
    pub fn span(&self) -> Option<Span> {
        locate(&self.source, self.at)
    }
}

impl Error {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into()
    }

    /// A failure that `default` and `is defined` take for an undefined value.
    pub fn undefined(message: impl Into<String>) -> Self {
        Diagnostic::error(message).category(Category::Undefined).into()
    }

    /// "expected a list, not a string"
    #[cold]
    pub fn expected(wanted: &str, found: &Val) -> Self {
        match found {
            Val::Fault(error) => error.clone(),
            _ => Self::new(format!("expected {wanted}, not {}", found.kind())),
        }
    }

    fn of(cause: Cause) -> Self {
        Self(Rc::new(Failure {
            cause,
            place: None,
            form: None,
            has_heading: false,
            blamed: None,
            operand: None,
            variable: None,
            trail: Vec::new(),
        }))
    }

    pub(crate) fn no_variable(name: Symbol, templar: &Templar) -> Self {
        Self::of(Cause::NoVariable(name, templar.clone()))
    }

    pub(crate) fn no_member(object: &Val, key: Val) -> Self {
        Self::of(Cause::NoMember { object: object.clone(), key, is_computed: false })
    }

    /// Says that the key which was just found missing is not written in the template.
    pub(crate) fn with_computed_key(self) -> Self {
        if self.is_placed() {
            return self;
        }
        self.changed(|failure| {
            if let Cause::NoMember { is_computed, .. } = &mut failure.cause {
                *is_computed = true;
            }
        })
    }

    pub(crate) fn undecryptable(reason: Diagnostic, encrypted: Arc<Encrypted>) -> Self {
        Self::of(Cause::Undecryptable(reason.context("Attempt to use undecryptable variable"), encrypted))
    }

    pub fn is_undefined(&self) -> bool {
        match &self.0.cause {
            Cause::NoVariable(..) | Cause::NoMember { .. } => true,
            Cause::Undecryptable(..) => false,
            Cause::Other(diagnostic) => diagnostic.is_undefined(),
        }
    }

    pub(crate) fn is_limit(&self) -> bool {
        matches!(&self.0.cause, Cause::Other(diagnostic) if diagnostic.category == Category::Limit)
    }

    /// The name of the variable or member that is missing.
    pub fn undefined_name(&self) -> Option<Text> {
        match &self.0.cause {
            Cause::NoVariable(name, _) => Some(name.as_str().into()),
            Cause::NoMember { key, is_computed: false, .. } => key.to_text().ok(),
            _ => None,
        }
    }

    pub(crate) fn encrypted(&self) -> Option<&Arc<Encrypted>> {
        if let Cause::Undecryptable(_, encrypted) = &self.0.cause { Some(encrypted) } else { None }
    }

    /// Has the evaluator underline one argument and say what it is. A filter's input is argument 0.
    pub fn blame(self, argument: usize) -> Self {
        if self.is_placed() { self } else { self.changed(|failure| failure.blamed = Some(argument)) }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        self.reworded(|diagnostic| diagnostic.help(help))
    }

    /// Puts `context: ` before the message, unless the failure is of another template or an undefined value.
    pub fn context(self, context: impl fmt::Display) -> Self {
        if self.is_placed() || self.is_undefined() { self } else { self.reworded(|found| found.context(context)) }
    }

    /// Says that the message needs no `Error rendering template` before it.
    pub(crate) fn headed(self) -> Self {
        if self.is_placed() { self } else { self.changed(|failure| failure.has_heading = true) }
    }

    /// Makes an undefined value a failure that `default` does not replace, where Python refuses it for its type.
    pub(crate) fn refused(self, why: impl fmt::Display) -> Self {
        if !self.is_undefined() {
            return self;
        }
        let cause = Cause::Other(self.cause_diagnostic().category(Category::General).context(why));
        self.changed(|failure| failure.cause = cause)
    }

    fn reworded(self, reword: impl FnOnce(Diagnostic) -> Diagnostic) -> Self {
        let Cause::Other(diagnostic) = &self.0.cause else { return self };
        let cause = Cause::Other(reword(diagnostic.clone()));
        self.changed(|failure| failure.cause = cause)
    }

    fn changed(mut self, change: impl FnOnce(&mut Failure)) -> Self {
        change(Rc::make_mut(&mut self.0));
        self
    }

    pub(crate) fn is_placed(&self) -> bool {
        self.0.place.is_some()
    }

    pub(crate) fn blamed(&self) -> Option<usize> {
        self.0.blamed
    }

    /// Forgets the blamed argument, which means nothing to the caller's caller.
    pub(crate) fn unblamed(self) -> Self {
        if self.0.blamed.is_some() { self.changed(|failure| failure.blamed = None) } else { self }
    }

    /// The first place that an error is given is the most exact, and stays.
    pub(crate) fn at(self, source: &Text, at: Extent) -> Self {
        if self.is_placed() {
            return self;
        }
        self.changed(|failure| failure.place = Some(Place { source: source.clone(), at }))
    }

    /// Like [`Error::at`], in a template or expression that is being rendered.
    pub(crate) fn rendering(self, form: Form, source: &Text, at: Extent) -> Self {
        if self.is_placed() { self } else { self.at(source, at).changed(|failure| failure.form = Some(form)) }
    }

    pub(crate) fn about(self, words: &'static str, operand: &Val, variable: Option<(Symbol, Templar)>) -> Self {
        self.changed(|failure| (failure.operand, failure.variable) = (Some((words, operand.clone())), variable))
    }

    pub(crate) fn through(self, variable: Symbol, source: &Text, at: Extent) -> Self {
        if self.0.trail.len() >= TRAIL_LENGTH {
            return self;
        }
        self.changed(|failure| failure.trail.push((variable, Place { source: source.clone(), at })))
    }

    pub(crate) fn source(&self) -> Option<&Text> {
        self.0.place.as_ref().map(|place| &place.source)
    }

    /// The cause in one sentence.
    pub fn message(&self) -> String {
        match &self.0.cause {
            Cause::NoVariable(name, _) => format!("{} is undefined", repr::string(name)),
            Cause::NoMember { object, key: Val::Int(0), .. } => {
                format!("{} object has no element 0", object.type_name())
            }
            Cause::NoMember { object, key, is_computed: true } => {
                format!(
                    "object of type '{}' has no attribute for the computed key, which is {}",
                    object.type_name(),
                    key.describe()
                )
            }
            Cause::NoMember { object, key, .. } => {
                let key = key.repr().unwrap_or_default();
                format!("object of type '{}' has no attribute {key}", object.type_name())
            }
            Cause::Undecryptable(..) | Cause::Other(_) => self.cause_diagnostic().to_string(),
        }
    }

    fn needs_heading(&self) -> bool {
        !(self.0.has_heading || self.is_undefined() || self.is_limit())
    }

    fn cause_diagnostic(&self) -> Diagnostic {
        let undefined = || {
            let mut diagnostic = Diagnostic::error(self.message()).category(Category::Undefined);
            diagnostic.missing_name = self.undefined_name().map(|name| name.to_string());
            diagnostic
        };
        match &self.0.cause {
            Cause::NoVariable(name, templar) => undefined().suggest(name, templar.scope().names()),
            Cause::NoMember { object, key: Val::Str(name), is_computed: false } => {
                undefined().suggest(name, object.member_names())
            }
            Cause::NoMember { is_computed: true, .. } => {
                undefined().help("`churten explain` shows the value of an expression")
            }
            Cause::NoMember { .. } => undefined(),
            Cause::Other(diagnostic) if let Some(form) = self.0.form.filter(|_| self.needs_heading()) => {
                diagnostic.clone().context(format_args!("Error rendering {}", form.noun()))
            }
            Cause::Undecryptable(diagnostic, _) | Cause::Other(diagnostic) => diagnostic.clone(),
        }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::of(Cause::Other(diagnostic))
    }
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        let (failure, mut diagnostic) = (&*error.0, error.cause_diagnostic());
        let span = failure.place.as_ref().and_then(Place::span);
        if diagnostic.span.is_some() {
            if span.is_some() && span != diagnostic.span {
                diagnostic = diagnostic.note_at("reached from the template", span);
            }
        } else if let Some((words, operand)) = &failure.operand {
            diagnostic = diagnostic.at(span).label(format!("{words} {}", operand.describe()));
            if operand.type_name() == "method" {
                diagnostic = diagnostic.help(METHOD_HELP);
            }
        } else {
            diagnostic = diagnostic.at(span);
        }
        if let Some((name, templar)) = &failure.variable
            && let Some(Binding::Value(value, definition)) = templar.scope().get(name)
            && let Some(definition) = definition.or(value.span())
        {
            diagnostic = diagnostic.note_at(format!("`{name}` is set"), definition);
        }
        for (name, place) in &failure.trail {
            diagnostic = diagnostic.note_at(format!("needed for `{name}`, which is used"), place.span());
        }
        diagnostic
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message())
    }
}
