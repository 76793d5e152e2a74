//! A place in a playbook, and the scopes that hosts have there.

use std::path::Path;
use std::sync::Arc;

use churten_config::VarsRoot;
use churten_inventory::{HostId, Validity};
use churten_loader::SearchPath;
use churten_playbook::Task;
use churten_source::{Category, Diagnostic, Result, notices};
use churten_value::{Map, Text, Value};

use crate::directories::{Directories, HostLayers};
use crate::{HostScope, Level, PlayVars, Variables, warn_if_reserved};

/// Renders the name of one of `vars_files` with the variables that are known so far.
pub type Render<'a> = dyn Fn(&HostScope, &Value) -> Result<Value> + 'a;

/// Cheap to clone.
#[derive(Clone)]
pub struct Site {
    pub(crate) variables: Arc<Variables>,
    pub(crate) playbook_dir: Text,
    pub(crate) play: Option<Arc<PlayVars>>,
    pub(crate) task: Option<Arc<Task>>,
    pub(crate) directories: Arc<Directories>,
    /// The files of `vars_files` whose names are no templates, so that they are read once for all hosts.
    fixed_files: Arc<[Option<Vec<Map>>]>,
    rereads_files: bool,
}

impl Site {
    /// Outside any play.
    pub fn new(variables: &Arc<Variables>, playbook_dir: &Path) -> Self {
        Self {
            variables: variables.clone(),
            playbook_dir: playbook_dir.into(),
            play: None,
            task: None,
            directories: variables.directories(vec![playbook_dir.to_owned()]),
            fixed_files: Arc::default(),
            rereads_files: true,
        }
    }

    pub fn in_play(self, play: PlayVars) -> Self {
        Self { play: Some(Arc::new(play)), fixed_files: Arc::default(), rereads_files: true, ..self }
    }

    /// For a play whose tasks are not run, and so change none of its `vars_files`. An error is left for its tasks.
    pub fn with_files_read_once(self) -> Self {
        match self.read_fixed_files() {
            Ok(fixed_files) => Self { fixed_files, rereads_files: false, ..self },
            Err(_) => self,
        }
    }

    /// Where relative file names are looked for.
    pub fn search_path(&self) -> SearchPath {
        let known = self.task.as_ref().map(|task| &task.search_path).or(self.play().map(|play| &play.search_path));
        known.cloned().unwrap_or_else(|| SearchPath::new([], &self.playbook_dir.to_path()))
    }

    /// The task's action as it is written, or nothing outside a task.
    pub fn action_name(&self) -> Option<&Text> {
        self.task.as_ref().map(|task| &task.action_name)
    }

    pub fn play(&self) -> Option<&PlayVars> {
        self.play.as_deref()
    }

    pub fn play_mut(&mut self) -> Option<&mut PlayVars> {
        self.play.as_mut().map(Arc::make_mut)
    }

    /// The same place, at `task`. A task may have changed one of `vars_files`, so they are read again.
    pub fn at_task(&self, task: &Arc<Task>) -> Result<Self> {
        task.vars.iter().chain(task.role.iter().flat_map(|role| &role.params)).for_each(warn_if_reserved);
        let searched = task.search_path.directories();
        let directories = match self.variables.config().variables.playbook_vars_root {
            VarsRoot::Top => self.directories.clone(),
            VarsRoot::Bottom => self.variables.directories(searched.iter().take(1).cloned().collect()),
            VarsRoot::All => self.variables.directories(searched.to_vec()),
        };
        let fixed_files = if self.rereads_files { self.read_fixed_files()? } else { self.fixed_files.clone() };
        Ok(Self { task: Some(task.clone()), directories, fixed_files, ..self.clone() })
    }

    fn read_fixed_files(&self) -> Result<Arc<[Option<Vec<Map>>]>> {
        let read = |item: &Value| item.is_plain().then(|| self.read_first(item, &|name| Ok(name.clone()))).transpose();
        self.play.iter().flat_map(|play| &play.files).map(read).collect()
    }

    /// The variables of `host` here, or with none those that all hosts have.
    pub fn scope(&self, host: Option<HostId>, render: &Render) -> Result<HostScope> {
        self.scope_with(host.map(|id| self.directories.host(&self.variables, id, Validity::Run)).transpose()?, render)
    }

    /// The variables of `host` as another host's task sees them.
    pub(crate) fn scope_of_other(&self, host: HostId, render: &Render) -> Result<HostScope> {
        self.scope_with(
            Some(self.directories.host(&self.variables, host, self.variables.until_files_change())?),
            render,
        )
    }

    /// The variables of the host that `delegate_to` names, which need not be in the inventory.
    pub fn delegate_scope(&self, name: &Text, render: &Render) -> Result<HostScope> {
        let listed = self.variables.inventory().find_host(name);
        match listed {
            Some(id) => self.scope_of_other(id, render),
            None => self.scope_with(Some(self.directories.unlisted(&self.variables, name)?), render),
        }
    }

    /// What `hostvars` has for a host: its variables without those of the play and the task.
    pub fn bare_scope_of(&self, name: &Text) -> Result<HostScope> {
        self.bare().delegate_scope(name, &|_, file| Ok(file.clone()))
    }

    /// The same playbook, outside any play.
    pub(crate) fn bare(&self) -> Self {
        Self { play: None, task: None, ..self.clone() }
    }

    fn scope_with(&self, host: Option<Arc<HostLayers>>, render: &Render) -> Result<HostScope> {
        let mut scope = HostScope::new(self.clone(), host)?;
        scope.is_naming_files = true;
        for (index, item) in self.play.iter().flat_map(|play| &play.files).enumerate() {
            let layers = match self.fixed_files.get(index) {
                Some(Some(layers)) => layers.clone(),
                _ => self.read_for(&scope, item, render)?,
            };
            layers.iter().for_each(|vars| scope.vars_files.push(Level::VarsFile, vars));
        }
        scope.is_naming_files = false;
        Ok(scope)
    }

    fn read_for(&self, scope: &HostScope, item: &Value, render: &Render) -> Result<Vec<Map>> {
        match self.read_first(item, &|name| render(scope, name)) {
            // Until facts are gathered, the name may simply not be known yet.
            Err(error) if error.is_undefined() && (self.task.is_none() || !scope.has_fact("module_setup")) => {
                let warning = Diagnostic::warning(
                    "an item of `vars_files` is left out for now, since it uses an undefined variable",
                );
                notices::warn(warning.at(item.span()));
                Ok(Vec::new())
            }
            Err(error) if error.is_undefined() => {
                Err(error.context(format_args!("the name '{item}' in `vars_files` uses an undefined variable")))
            }
            other => other,
        }
    }

    /// The variables of the first file that exists, of one name or a list of them.
    fn read_first(&self, item: &Value, render: &dyn Fn(&Value) -> Result<Value>) -> Result<Vec<Map>> {
        let Some(play) = &self.play else { return Ok(Vec::new()) };
        for written in item.as_items() {
            let name = render(written)?;
            let name = name.as_str().ok_or_else(|| {
                Diagnostic::parse_error(format!(
                    "an item of `vars_files` is a path or a list of paths, not a '{}'",
                    name.type_name()
                ))
                .at(written.span())
                .help("each item of `vars_files` is a path, or a list of paths to try")
            })?;
            match play.search_path.find("vars", name).and_then(|path| self.variables.loader.reload(&path)) {
                Err(error) if error.category == Category::NotFound => {}
                contents => return layers_of(&contents.map_err(|error| error.at(written.span()))?),
            }
        }
        Ok(Vec::new())
    }
}

fn layers_of(contents: &Value) -> Result<Vec<Map>> {
    let layer = |item: &Value| {
        item.as_map().cloned().inspect(warn_if_reserved).ok_or_else(|| {
            Diagnostic::parse_error("Invalid variable file contents.")
                .at(item.span().or(contents.span()))
                .help("a file of variables holds one dictionary, or several in a list")
        })
    };
    contents.as_items().iter().map(layer).collect()
}
