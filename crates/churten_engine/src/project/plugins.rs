//! Where a template's filters, tests, lookups and included files come from.

use std::path::PathBuf;
use std::rc::Rc;

use churten_filters::{FILTERS, Registry, TESTS};
use churten_loader::{PluginKind, SearchPath};
use churten_source::Result;
use churten_template::{Callable, Lookup, Plugins};
use churten_value::Text;

use super::Project;

#[derive(Clone)]
pub(super) struct ProjectPlugins {
    project: Project,
    search_path: SearchPath,
}

impl ProjectPlugins {
    pub fn new(project: Project, search_path: SearchPath) -> Self {
        Self { project, search_path }
    }

    /// A project's own Python function comes before ours.
    fn function(&self, kind: PluginKind, natives: &'static Registry, name: &str) -> Result<Option<Callable>> {
        let native = natives.get(name);
        Ok(self.project.python().function(kind, name, native.is_some())?.or(native.map(Callable::Native)))
    }
}

impl Plugins for ProjectPlugins {
    fn filter(&self, name: &str) -> Result<Option<Callable>> {
        self.function(PluginKind::Filter, &FILTERS, name)
    }

    fn test(&self, name: &str) -> Result<Option<Callable>> {
        self.function(PluginKind::Test, &TESTS, name)
    }

    fn lookup(&self, name: &str) -> Result<Option<Rc<dyn Lookup>>> {
        let Some(_plugin) = self.project.loader().find_plugin(PluginKind::Lookup, name, &[])? else { return Ok(None) };
        Ok(Some(self.project.python().lookup(name)))
    }

    fn load_template(&self, _name: &str, _search_path: &[PathBuf]) -> Result<Option<Text>> {
        Ok(None)
    }

    fn filter_names(&self) -> Vec<&'static str> {
        FILTERS.names()
    }

    fn test_names(&self) -> Vec<&'static str> {
        TESTS.names()
    }
}
