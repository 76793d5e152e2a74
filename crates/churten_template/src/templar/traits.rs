//! What a templar needs from the engine.

use std::path::PathBuf;
use std::rc::Rc;

use churten_source::{Diagnostic, Span};
use churten_value::{Map, Text, Value};

use super::Templar;
use crate::syntax::Extensions;
use crate::{Args, Effect, Function, Result, Val};

/// Variables by name. They must not change while a [`Templar`] has them, since it reuses what it has rendered.
pub trait Scope {
    fn get(&self, name: &str) -> Option<Binding>;

    /// The keys of this scope as a dict, and the candidates for "did you mean". Leave out names whose view leads back
    /// here (`vars` in `vars`), or the dict has no bottom.
    fn names(&self) -> Vec<Text>;

    /// How many [`Scope::names`] there are.
    fn count(&self) -> usize {
        self.names().len()
    }

    /// Whether none of its values can hold a template.
    fn is_plain(&self) -> bool {
        false
    }

    /// What `type_debug` says of this scope as a view, such as `HostVars`.
    fn type_name(&self) -> &'static str {
        "dict"
    }

    /// The message for a name that this scope, as a view, lacks, if the usual one will not do.
    fn missing(&self, _name: &str) -> Option<String> {
        None
    }
}

#[derive(Clone)]
pub enum Binding {
    /// A value as it is written, templates and all, and where it is defined.
    Value(Value, Option<Span>),
    /// A dict of another scope's variables, each rendered in that scope when it is read: `hostvars` is a view of
    /// views.
    View(Rc<dyn Scope>),
    /// A view of the scope that is being rendered in: `vars`.
    OwnScope,
    /// The variable cannot be had. It fails only where it is used.
    Failed(Diagnostic),
}

impl Scope for Map {
    fn get(&self, name: &str) -> Option<Binding> {
        self.get_spanned(name).map(|(value, span)| Binding::Value(value.clone(), span))
    }

    fn names(&self) -> Vec<Text> {
        self.keys().filter_map(Value::as_text).cloned().collect()
    }
}

/// Filters, tests, lookups and template files. Names come as they are written, with or without a collection.
/// `Ok(None)` means that there is no such thing.
pub trait Plugins {
    /// Called once for each use in a render, so it should be quick.
    fn filter(&self, name: &str) -> Result<Option<Callable>, Diagnostic>;

    fn test(&self, name: &str) -> Result<Option<Callable>, Diagnostic>;

    fn lookup(&self, name: &str) -> Result<Option<Rc<dyn Lookup>>, Diagnostic>;

    /// The text, with its span, of a file to include, import or extend. `name` is relative and has no `..`. An empty
    /// `search_path` stands for the playbook's directory.
    fn load_template(&self, name: &str, search_path: &[PathBuf]) -> Result<Option<Text>, Diagnostic>;

    /// Candidates for "did you mean".
    fn filter_names(&self) -> Vec<&'static str> {
        Vec::new()
    }

    fn test_names(&self) -> Vec<&'static str> {
        Vec::new()
    }
}

/// A filter or test that has been found.
#[derive(Clone)]
pub enum Callable {
    Native(&'static Function),
    Dynamic(Rc<dyn DynamicFunction>),
}

/// A filter or test from outside. Undefined arguments reach it.
pub trait DynamicFunction {
    fn call(&self, templar: &Templar, args: Args<'_>) -> Result<Val>;
}

impl Callable {
    /// Calls it from another filter, as `map` and `select` do. The input is the first positional argument.
    pub fn call(&self, templar: &Templar, args: Args<'_>) -> Result<Val> {
        self.call_blaming(templar, args).map_err(crate::Error::unblamed)
    }

    pub(crate) fn call_blaming(&self, templar: &Templar, args: Args<'_>) -> Result<Val> {
        match self {
            Self::Native(function) => function.call(templar, args),
            Self::Dynamic(dynamic) => {
                templar.effects().permit(Effect::Unknown)?;
                dynamic.call(templar, args)?.defined()
            }
        }
    }
}

pub trait Lookup {
    /// The results as a list. Joining them, `wantlist` and `errors` are the templar's business.
    fn run(&self, call: &LookupCall<'_>) -> Result<Vec<Val>>;

    /// `None` if it reads only its arguments and variables.
    fn effect(&self) -> Option<Effect> {
        Some(Effect::Unknown)
    }

    /// Whether undefined terms and keywords reach [`Lookup::run`], instead of being its result.
    fn accepts_undefined(&self) -> bool {
        false
    }
}

pub struct LookupCall<'a> {
    pub templar: &'a Templar,
    /// Lists and dicts among them are lazy; [`Val::to_value`] renders one.
    pub terms: &'a [Val],
    pub keywords: &'a [(Text, Val)],
    /// Whether this is a `with_*` loop.
    pub is_loop: bool,
}

/// The configuration that changes how templates run.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub allow_broken_conditionals: bool,
    pub allow_embedded_templates: bool,
    /// Warn when a variable holds template markup that is not trusted, and so stays as it is.
    pub warns_of_untrusted: bool,
    pub extensions: Extensions,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            allow_broken_conditionals: false,
            allow_embedded_templates: true,
            warns_of_untrusted: false,
            extensions: Extensions::default(),
        }
    }
}
