//! The lookups of `ansible.builtin`, one to a file, for `lookup()`, `query()` and `with_*` loops. Rendering a template
//! file is here too, since the `template` lookup and the `template` action share it.
//!
//! A lookup runs on the controller, and sees of the engine only a [`Context`]. What it reads is never trusted.

mod builtin;
mod call;
mod collections;
mod template_file;

use std::rc::Rc;

use churten_config::Setting;
use churten_loader::{Loader, SearchPath};
use churten_source::Diagnostic;
use churten_source::environment::Changes;
use churten_template::{Effect, Lookup, LookupCall, Result, Val};
use churten_value::{Text, Type};

use call::Call;
pub use template_file::{TemplateFile, load_included};

/// The engine, as a lookup sees it.
pub trait Context {
    fn loader(&self) -> &Loader;

    /// Where the task's files are looked for.
    fn search_path(&self) -> &SearchPath;

    /// The task's action, by which `first_found` picks `templates`, `vars` or `files`. Empty outside a task.
    fn action(&self) -> &str;

    /// The names of the hosts that match any of the patterns, whatever `--limit` says.
    fn hosts_matching(&self, patterns: &[Text]) -> Result<Vec<Text>, Diagnostic>;

    /// The options of a native plugin of a kind such as `connection`. There are none if the plugin is not native.
    fn plugin_settings(&self, kind: &str, name: &str) -> Vec<&'static Setting>;

    /// ansible-core's own lookup of this short name, for the few calls that only Python can answer.
    fn python_lookup(&self, name: &str) -> Result<Rc<dyn Lookup>, Diagnostic>;

    /// Whether this is `churten plan`, in which nothing may change on the controller.
    fn is_plan(&self) -> bool;

    /// What the task's own plugins have done to the environment.
    fn task_environment(&self) -> Changes;
}

/// A native lookup.
pub struct Declaration {
    /// The short name of a builtin, or the full name of a collection's.
    pub name: &'static str,
    pub doc: &'static str,
    pub options: &'static [Setting],
    /// The type of each result.
    pub result: fn() -> Type,
    accepts_undefined: bool,
    effect: Option<Effect>,
    run: fn(&Call) -> Result<Vec<Val>>,
}

impl Declaration {
    const fn new(name: &'static str, doc: &'static str, run: fn(&Call) -> Result<Vec<Val>>) -> Self {
        Self {
            name,
            doc,
            options: &[],
            result: || Type::Any,
            accepts_undefined: false,
            effect: Some(Effect::Unknown),
            run,
        }
    }

    const fn options(self, options: &'static [Setting]) -> Self {
        Self { options, ..self }
    }

    const fn of_strings(self) -> Self {
        Self { result: || Type::Str, ..self }
    }

    const fn of_lists(self) -> Self {
        Self { result: || Type::list(Type::Any), ..self }
    }

    /// It reads only its arguments and variables, and what stays the same throughout a task.
    const fn pure(self) -> Self {
        Self { effect: None, ..self }
    }

    /// It has no effect but this.
    const fn only(self, effect: Effect) -> Self {
        Self { effect: Some(effect), ..self }
    }

    const fn accepting_undefined(self) -> Self {
        Self { accepts_undefined: true, ..self }
    }
}

pub fn all() -> impl Iterator<Item = &'static Declaration> {
    builtin::ALL.iter().chain(collections::ALL)
}

/// By its name, which for a builtin may start with `ansible.builtin.` or `ansible.legacy.`.
pub fn declaration(name: &str) -> Option<&'static Declaration> {
    let name = churten_playbook::builtin_name(name);
    all().find(|declaration| declaration.name == name)
}

/// The native lookup of this name, ready to be given to a templar.
pub fn find(name: &str, context: Rc<dyn Context>) -> Option<Rc<dyn Lookup>> {
    Some(Rc::new(Bound { declaration: declaration(name)?, context }))
}

struct Bound {
    declaration: &'static Declaration,
    context: Rc<dyn Context>,
}

impl Lookup for Bound {
    fn run(&self, given: &LookupCall<'_>) -> Result<Vec<Val>> {
        let call = Call { given, context: &*self.context, declaration: self.declaration };
        call.warn_of_unknown_keywords();
        (self.declaration.run)(&call)
    }

    fn effect(&self) -> Option<Effect> {
        self.declaration.effect
    }

    fn accepts_undefined(&self) -> bool {
        self.declaration.accepts_undefined
    }
}
