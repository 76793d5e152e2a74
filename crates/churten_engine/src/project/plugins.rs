//! Where a template's filters, tests, lookups and included files come from.

use std::path::PathBuf;
use std::rc::Rc;

use churten_config::Setting;
use churten_filters::{FILTERS, Registry, TESTS};
use churten_loader::{Loader, PluginKind, SearchPath};
use churten_python::PluginProcess;
use churten_source::environment::Changes;
use churten_source::{Diagnostic, Result};
use churten_template::{Callable, Lookup, Plugins};
use churten_value::Text;
use churten_vars::Site;

use super::Project;

#[derive(Clone)]
pub(super) struct ProjectPlugins {
    project: Project,
    search_path: SearchPath,
    action: Option<Text>,
    process: PluginProcess,
}

impl ProjectPlugins {
    pub fn new(project: Project, site: Option<&Site>, process: PluginProcess) -> Self {
        let search_path = site.map_or_else(|| SearchPath::new([], &project.options().base_dir), Site::search_path);
        Self { project, search_path, action: site.and_then(Site::action_name).cloned(), process }
    }

    /// A project's own Python function comes before ours.
    fn function(&self, kind: PluginKind, natives: &'static Registry, name: &str) -> Result<Option<Callable>> {
        let native = natives.get(name);
        if native.is_none()
            && let Some(target) = self.project.loader().final_name(kind, name).ok().filter(|_| name.contains('.'))
            && let Some(builtin) = natives.get(&target)
        {
            // This warns of a deprecated name on the way.
            self.project.loader().find_plugin(kind, name, &[])?;
            return Ok(Some(Callable::Native(builtin)));
        }
        Ok(self.process.function(kind, name, native.is_some())?.or(native.map(Callable::Native)))
    }

    /// ansible-core's own lookup of this short name.
    fn builtin_python_lookup(&self, name: &str) -> Result<Rc<dyn Lookup>> {
        if self.project.config().own.native_only {
            let error = Diagnostic::error(format!("the lookup `{name}` needs ansible-core's Python here"));
            return Err(error.help("unset CHURTEN_NATIVE_ONLY to allow that"));
        }
        Ok(self.process.lookup(&format!("ansible.builtin.{name}")))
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
        let Some(plugin) = self.project.loader().find_plugin(PluginKind::Lookup, name, &[])? else { return Ok(None) };
        // A project's own lookup can have the short name of a builtin.
        let is_own = plugin.builtin().is_none() && plugin.collection().is_none();
        let native = if is_own { None } else { churten_lookups::find(&plugin.name, Rc::new(self.clone())) };
        match (native, plugin.builtin()) {
            (Some(native), _) => Ok(Some(native)),
            (None, Some(builtin)) => self.builtin_python_lookup(builtin).map(Some),
            (None, None) => Ok(Some(self.process.lookup(name))),
        }
    }

    fn load_template(&self, name: &str, search_path: &[PathBuf]) -> Result<Option<Text>> {
        let beside_playbook = [self.search_path.playbook_dir().to_owned()];
        churten_lookups::load_included(name, if search_path.is_empty() { &beside_playbook } else { search_path })
    }

    fn filter_names(&self) -> Vec<&'static str> {
        FILTERS.names()
    }

    fn test_names(&self) -> Vec<&'static str> {
        TESTS.names()
    }
}

impl churten_lookups::Context for ProjectPlugins {
    fn loader(&self) -> &Loader {
        self.project.loader()
    }

    fn search_path(&self) -> &SearchPath {
        &self.search_path
    }

    fn action(&self) -> &str {
        self.action.as_deref().unwrap_or_default()
    }

    fn hosts_matching(&self, patterns: &[Text]) -> Result<Vec<Text>> {
        let inventory = self.project.variables().inventory();
        Ok(inventory.select_unlimited(patterns)?.into_iter().map(|id| inventory.host(id).name().clone()).collect())
    }

    fn plugin_settings(&self, kind: &str, name: &str) -> Vec<&'static Setting> {
        churten_transport::declared_options(kind, name)
    }

    fn python_lookup(&self, name: &str) -> Result<Rc<dyn Lookup>> {
        self.builtin_python_lookup(name)
    }

    fn is_plan(&self) -> bool {
        self.project.options().is_plan
    }

    fn task_environment(&self) -> Changes {
        self.process.environment()
    }
}
