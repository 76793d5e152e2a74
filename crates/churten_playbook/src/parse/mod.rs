//! From YAML values to the tree.

mod action;
mod fields;
mod handlers;
mod import;
mod include;
mod memory;
mod play;
mod playbook;
mod repair;
mod role;
mod role_files;
mod role_tasks;
mod scope;
mod steps;
mod task;

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::sync::Arc;

use churten_loader::{Loader, SearchPath};
use churten_source::limits::Limit;
use churten_source::{Diagnostic, Result, Span};
use churten_value::{Map, Value};

pub use fields::check_variable_name;
use handlers::HandlerList;
pub use include::Included;
pub use memory::Memory;
pub(crate) use scope::Scope;

use crate::{Play, Role, Task};

static IMPORT_DEPTH: Limit = Limit::new("levels of static imports", "CHURTEN_MAX_IMPORT_DEPTH", 100);
static PLAY_SIZE: Limit = Limit::new("tasks and roles in one play", "CHURTEN_MAX_PLAY_SIZE", 100_000);

/// Templates what must be known to load a playbook: the names of imported files and roles.
pub trait StaticTemplar {
    /// `value` with its templates evaluated, for no host in particular. It is called only if there are any.
    fn render(&self, value: &Value, site: &ImportSite) -> Result<Value>;
}

/// The place of a static import, which decides the variables that its name may use.
#[derive(Clone, Copy)]
pub struct ImportSite<'a> {
    pub playbook_dir: &'a Path,
    /// `None` for `import_playbook`. While the play is being loaded, its sections and roles are empty.
    pub play: Option<&'a Play>,
    /// The play's roles so far.
    pub roles: &'a [Arc<Role>],
    /// The `import_tasks` or `import_role` line.
    pub task: Option<&'a Task>,
    /// The `vars` of an `import_playbook` line, which rank below extra vars.
    pub import_vars: Option<&'a Map>,
}

/// Cheap to make: it holds no cache of its own.
#[derive(Clone, Copy)]
pub struct Parser<'a> {
    loader: &'a Loader,
    templar: &'a dyn StaticTemplar,
    faults: Option<&'a RefCell<Vec<Diagnostic>>>,
    memory: Option<&'a Memory>,
}

impl<'a> Parser<'a> {
    pub fn new(loader: &'a Loader, templar: &'a dyn StaticTemplar) -> Self {
        Self { loader, templar, faults: None, memory: None }
    }

    /// Makes the parser note a faulty play, role or task in `faults` and go on without it. Whether
    /// modules exist is then left to the caller.
    pub fn collecting(self, faults: &'a RefCell<Vec<Diagnostic>>) -> Self {
        Self { faults: Some(faults), ..self }
    }

    /// Spares the parser work that it has done before. The plays that it then gives are not fit to be run.
    pub fn remembering(self, memory: &'a Memory) -> Self {
        Self { memory: Some(memory), ..self }
    }

    fn fault_count(&self) -> usize {
        self.faults.map_or(0, |faults| faults.borrow().len())
    }

    fn tolerate(&self, outcome: Result<()>) -> Result<()> {
        match (outcome, self.faults) {
            (Err(fault), Some(faults)) => faults.borrow_mut().push(fault),
            (outcome, _) => outcome?,
        }
        Ok(())
    }

    fn render(&self, value: &Value, site: &ImportSite) -> Result<Value> {
        if value.is_plain() {
            return Ok(value.clone());
        }
        self.templar.render(value, site).map_err(|error| match error.is_undefined() {
            true => error.at(value.span()).context("Error when evaluating variable in import path").note(
                "a static import is loaded before there are hosts, so it sees only vars, vars_files and extra vars",
            ),
            false => error.at(value.span()),
        })
    }
}

/// Loads the tasks of one play, or of one dynamic include in it.
struct Builder<'a> {
    parser: Parser<'a>,
    play: &'a Play,
    roles: Vec<Arc<Role>>,
    imported_handlers: Vec<HandlerList>,
    /// Whether the name of an import has been a template.
    has_rendered: Cell<bool>,
    depth: usize,
    size: usize,
}

impl<'a> Builder<'a> {
    fn new(parser: Parser<'a>, play: &'a Play, roles: Vec<Arc<Role>>) -> Self {
        Self { parser, play, roles, imported_handlers: Vec::new(), has_rendered: Cell::new(false), depth: 0, size: 0 }
    }

    fn render(&self, value: &Value, task: Option<&Task>) -> Result<Value> {
        self.has_rendered.set(self.has_rendered.get() || !value.is_plain());
        let playbook_dir = self.play.playbook_dir();
        let site = ImportSite { playbook_dir, play: Some(self.play), roles: &self.roles, task, import_vars: None };
        self.parser.render(value, &site)
    }

    /// Goes on after a fault if the parser collects them, unless the play has grown past its limit.
    fn tolerate(&self, outcome: Result<()>) -> Result<()> {
        if self.size > PLAY_SIZE.get() { outcome } else { self.parser.tolerate(outcome) }
    }

    fn grow(&mut self) -> Result<()> {
        self.size += 1;
        PLAY_SIZE.check(self.size)
    }

    fn nested<T>(&mut self, load: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        IMPORT_DEPTH.check(self.depth).map_err(|error| error.note("a file or role probably imports itself"))?;
        self.depth += 1;
        let loaded = load(self);
        self.depth -= 1;
        loaded
    }

    fn search_path(&self, scope: &Scope, span: Option<Span>) -> SearchPath {
        let roles = scope.role.iter().flat_map(|scope| scope.chain.iter().rev()).map(|role| role.path.clone());
        SearchPath::new(roles.chain(directory_of(span).map(Path::to_owned)), self.play.playbook_dir())
    }
}

fn directory_of(span: Option<Span>) -> Option<&'static Path> {
    span.filter(|span| span.source.get().is_file())?.path().parent()
}
