//! The way in: stored values to stored values.

mod cast;
mod condition;
mod expand;
mod plugins;
mod possible_effects;
mod session;
mod traits;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use churten_source::{Diagnostic, Result};
use churten_value::{Map, Text, Value};
use foldhash::{HashMap, HashSet};

pub use possible_effects::PossibleEffects;
pub(crate) use session::Session;
use session::Tolerance;
pub use traits::{Binding, Callable, DynamicFunction, Lookup, LookupCall, Plugins, Scope, Settings};

use crate::val::Storing;
use crate::{DictRef, Error, Recorder, Syntax, Val};

/// Renders templates against one set of variables, on one thread. It is cheap to make and to clone.
///
/// Where a result is an `Option`, `None` stands for `omit`. An error's `is_undefined` tells whether something
/// undefined was used.
#[derive(Clone)]
pub struct Templar(Rc<Inner>);

struct Inner {
    scope: Rc<dyn Scope>,
    session: Rc<Session>,
    search_path: Option<Rc<[PathBuf]>>,
    /// Results that will be the same next time, by the address of their template, which is kept alive here.
    settled: RefCell<HashMap<usize, (Text, Value)>>,
}

impl Templar {
    pub fn new(scope: Rc<dyn Scope>, plugins: Rc<dyn Plugins>, settings: Settings) -> Self {
        Self::recording(scope, plugins, settings, Rc::default())
    }

    /// A templar whose effects go to a recorder that others share.
    pub fn recording(
        scope: Rc<dyn Scope>,
        plugins: Rc<dyn Plugins>,
        settings: Settings,
        effects: Rc<Recorder>,
    ) -> Self {
        let session = Rc::new(Session::new(plugins, settings, effects));
        Self(Rc::new(Inner { scope, session, search_path: None, settled: RefCell::default() }))
    }

    fn child(&self, scope: Rc<dyn Scope>, search_path: Option<Rc<[PathBuf]>>) -> Self {
        Self(Rc::new(Inner { scope, session: self.0.session.clone(), search_path, settled: RefCell::default() }))
    }

    /// The same plugins and settings, for other variables.
    pub fn with_scope(&self, scope: Rc<dyn Scope>) -> Self {
        self.child(scope, self.0.search_path.clone())
    }

    /// With more variables, which win over the others and are seen by their templates too.
    pub fn with_variables(&self, variables: Map) -> Self {
        self.with_scope_above(Rc::new(variables))
    }

    pub fn with_scope_above(&self, above: Rc<dyn Scope>) -> Self {
        self.with_scope(Rc::new(Overlay { above, below: self.0.scope.clone() }))
    }

    /// With the directories in which `include`, `import` and `extends` look.
    pub fn with_search_path(&self, search_path: Vec<PathBuf>) -> Self {
        self.child(self.0.scope.clone(), Some(search_path.into()))
    }

    pub fn scope(&self) -> &Rc<dyn Scope> {
        &self.0.scope
    }

    pub fn plugins(&self) -> &Rc<dyn Plugins> {
        &self.0.session.plugins
    }

    pub fn settings(&self) -> Settings {
        self.0.session.settings
    }

    pub fn effects(&self) -> &Rc<Recorder> {
        &self.0.session.effects
    }

    pub(crate) fn session(&self) -> &Session {
        &self.0.session
    }

    /// Renders every template in `value`, and drops `omit` from its lists and maps.
    pub fn template(&self, value: &Value) -> Result<Option<Value>> {
        match value {
            _ if value.is_plain() => Ok(Some(value.clone())),
            Value::Str(text) => self.store(&self.expand_afresh(text), value),
            _ => self.store(&self.lazy(value), value),
        }
    }

    /// Like [`Templar::template`], where `omit` is an error.
    pub fn template_required(&self, value: &Value) -> Result<Value> {
        let omitted =
            || Diagnostic::error("the template gave `omit`, but there is nothing here to leave out").at(value.span());
        self.template(value)?.ok_or_else(omitted)
    }

    /// Renders only until a list or map is reached, whose members stay as they are written. It is for `assert`'s
    /// `that` and for a task's arguments given as one template.
    pub fn template_to_container(&self, value: &Value) -> Result<Option<Value>> {
        if matches!(value, Value::List(_) | Value::Map(_)) {
            return Ok(Some(value.clone()));
        }
        match self.lazy(value) {
            Val::Omit => Ok(None),
            val => Storing::new(&|_| None)
                .shallow()
                .value(&val)
                .map(Some)
                .map_err(|e| Diagnostic::from(e).at(value.span())),
        }
    }

    /// Like [`Templar::template`], but each failure becomes `<< error 1 - … >>` and a warning. It is for task names.
    pub fn template_best_effort(&self, value: &Value) -> Result<Option<Value>> {
        self.session().tolerating(Tolerance::Everything, || self.template(value))
    }

    /// Evaluates an expression without delimiters, which must be trusted.
    pub fn evaluate(&self, expression: &Text) -> Result<Option<Value>> {
        self.store(&self.evaluate_lazily(expression), &expression.into())
    }

    /// Like [`Templar::evaluate`], but what is undefined becomes `<< error 1 - … >>` and a warning. It is for `debug`.
    pub fn evaluate_best_effort(&self, expression: &Text) -> Result<Option<Value>> {
        self.session().tolerating(Tolerance::Undefined, || self.evaluate(expression))
    }

    /// The rendered value of a variable; `None` if there is no such variable, or it is `omit`.
    pub fn variable(&self, name: &str) -> Result<Option<Value>> {
        self.read(name).map_or(Ok(None), |val| self.store(&val, &Value::None))
    }

    /// Renders a template file to the text that is written out. `source` is trusted whether it says so or not.
    pub fn render_file(&self, source: &Text, syntax: &Syntax) -> Result<Text> {
        match self.store(&self.render_lazily(source, syntax), &source.into())? {
            Some(Value::None) => Ok(Text::default()),
            Some(value) => Ok(value.to_text().untrusted()),
            None => {
                Err(Diagnostic::error("the template gave `omit`, but there is nothing here to leave out")
                    .at(source.span()))
            }
        }
    }

    /// A stored value for use inside a render: its templates are rendered when they are reached.
    pub fn lazy(&self, value: &Value) -> Val {
        Val::load(value, Some(self))
    }

    /// A variable for use inside a render, or `None` if there is no such variable.
    pub fn read(&self, name: &str) -> Option<Val> {
        Some(match self.0.scope.get(name)? {
            Binding::Value(value, _) => {
                if self.settings().warns_of_untrusted {
                    warn_of_untrusted(name, &value);
                }
                self.lazy(&value)
            }
            Binding::View(scope) => DictRef::view(self.child(scope, None)).into(),
            Binding::OwnScope => DictRef::view(self.clone()).into(),
            Binding::Failed(diagnostic) => Error::from(diagnostic).into(),
        })
    }

    /// `written` gives the place for a failure that has none.
    fn store(&self, val: &Val, written: &Value) -> Result<Option<Value>> {
        if let Val::Omit = val {
            return Ok(None);
        }
        let marker = |val: &Val| val.check().err().map(|error| self.session().replace(error).map(Value::from));
        Storing::new(&marker).value(val).map(Some).map_err(|error| Diagnostic::from(error).at(written.span()))
    }
}

fn warn_of_untrusted(name: &str, value: &Value) {
    match value {
        Value::Str(text) if !text.is_trusted() && text.clone().trusted().is_template() => {
            let warning = Diagnostic::warning("Encountered untrusted template or expression.").at(text.span());
            churten_source::notices::warn(warning.note(format!("it is in `{name}`, and is not rendered")));
        }
        Value::List(list) => list.iter().for_each(|item| warn_of_untrusted(name, item)),
        Value::Map(map) => map.values().for_each(|member| warn_of_untrusted(name, member)),
        _ => {}
    }
}

struct Overlay {
    above: Rc<dyn Scope>,
    below: Rc<dyn Scope>,
}

impl Scope for Overlay {
    fn get(&self, name: &str) -> Option<Binding> {
        self.above.get(name).or_else(|| self.below.get(name))
    }

    fn names(&self) -> Vec<Text> {
        let (mut names, above) = (self.below.names(), self.above.names());
        let hidden: HashSet<&Text> = above.iter().collect();
        names.retain(|name| !hidden.contains(name));
        names.extend(above);
        names
    }
}
