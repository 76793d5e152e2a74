//! The `group_vars` and `host_vars` beside an inventory source or a playbook.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use churten_config::{Config, Overrides, VarsStage, choices, settings};
use churten_loader::{Loader, find_vars_files};
use churten_pystd::path::realpath;
use churten_source::{Diagnostic, Result, notices};
use churten_value::{Map, Text, Value};
use foldhash::HashMap;

use crate::{Entity, ForeignPlugins};

settings! {
    /// Options of the `host_group_vars` plugin.
    struct Options {
        /// When the files are read, if not as `run_vars_plugins` says.
        stage: Option<Stage> = "stage", env("ANSIBLE_VARS_PLUGIN_STAGE"), ini("vars_host_group_vars.stage");
    }
}

choices! {
    pub(crate) enum Stage {
        All = "all",
        Task = "task",
        Inventory = "inventory",
    }
}

impl Stage {
    /// Whether the configuration has variable files read at this stage.
    pub(crate) fn reads_files(self, config: &Config) -> bool {
        let is_ours = |name: &String| name.rsplit('.').next() == Some("host_group_vars");
        let chosen = Options::stage(config, &Overrides::NONE).ok().flatten();
        let chosen = chosen.unwrap_or(match config.variables.plugin_stage {
            VarsStage::Demand => Self::Task,
            VarsStage::Start => Self::Inventory,
        });
        config.variables.plugins_enabled.iter().any(is_ours)
            && (chosen == self || chosen == Self::All || self == Self::All)
    }
}

/// How long what is found for a host or group holds, the shortest first. A task may write the files of a host that
/// has had no task yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Validity {
    /// For a look through `hostvars` or at a delegate, until the next task that may write files.
    Revision(u64),
    Run,
}

/// Reads variable files when they are first asked for.
pub struct VarsDirectory {
    loader: Arc<Loader>,
    base: PathBuf,
    stage: Stage,
    is_enabled: bool,
    plugins: Option<Arc<dyn ForeignPlugins>>,
    groups: Subdirectory,
    hosts: Subdirectory,
    nothing: Map,
}

#[derive(Default)]
struct Subdirectory {
    /// `None` if it was not there at the first look. Like Ansible, we do not look again.
    path: OnceLock<Option<PathBuf>>,
    loaded: Mutex<HashMap<Text, (Validity, Map)>>,
}

impl VarsDirectory {
    /// It is empty if the configuration keeps tasks from reading such files.
    pub fn new(loader: &Arc<Loader>, base: impl Into<PathBuf>) -> Self {
        Self::for_stage(loader, base.into(), Stage::Task)
    }

    pub(crate) fn for_stage(loader: &Arc<Loader>, base: PathBuf, stage: Stage) -> Self {
        Self {
            loader: loader.clone(),
            base,
            stage,
            is_enabled: stage.reads_files(loader.config()),
            plugins: None,
            groups: Subdirectory::default(),
            hosts: Subdirectory::default(),
            nothing: Map::new(),
        }
    }

    /// Has vars plugins asked about the directory too.
    pub fn with_plugins(self, plugins: Arc<dyn ForeignPlugins>) -> Self {
        Self { plugins: Some(plugins), ..self }
    }

    /// The directory that holds `group_vars` and `host_vars`.
    pub fn base(&self) -> &Path {
        &self.base
    }

    pub fn group(&self, name: &str) -> Result<Map> {
        self.of(Entity::Group(name), Validity::Run)
    }

    pub fn host(&self, name: &str) -> Result<Map> {
        self.of(Entity::Host(name), Validity::Run)
    }

    fn of(&self, entity: Entity, validity: Validity) -> Result<Map> {
        let mut vars = self.nothing.clone();
        self.layers(&[entity], validity, &mut |layer| self.loader.config().combine(&mut vars, layer))?;
        Ok(vars)
    }

    /// Gives `add` what there is for these hosts or groups, the weakest first. A plugin is asked about all at once.
    pub fn layers(&self, entities: &[Entity], validity: Validity, add: &mut dyn FnMut(&Map)) -> Result<()> {
        let stage = if self.stage == Stage::Inventory { "inventory" } else { "task" };
        let plugins = self.plugins.as_ref().filter(|plugins| !entities.is_empty() && plugins.has_vars_plugins(stage));
        let from_plugins = plugins.map(|plugins| plugins.vars(&self.base, entities, stage)).transpose()?;
        from_plugins.iter().for_each(|[weaker, _]| add(weaker));
        for entity in entities {
            add(&match *entity {
                Entity::Group(name) => self.vars(&self.groups, "group_vars", name, validity)?,
                Entity::Host(name) => self.vars(&self.hosts, "host_vars", name, validity)?,
            });
        }
        from_plugins.iter().for_each(|[_, stronger]| add(stronger));
        Ok(())
    }

    fn vars(&self, subdirectory: &Subdirectory, kind: &str, name: &str, validity: Validity) -> Result<Map> {
        // A name that starts with a slash, such as a chroot's, has no file.
        let Some(path) = subdirectory.path.get_or_init(|| self.find(kind)).as_ref().filter(|_| !name.starts_with('/'))
        else {
            return Ok(self.nothing.clone());
        };
        let loaded = || subdirectory.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let load = match loaded().get(name) {
            Some((holds, vars)) if *holds >= validity => return Ok(vars.clone()),
            Some(_) => Loader::reload,
            None => Loader::load,
        };
        let vars = self.read(path, name, load)?;
        loaded().insert(name.into(), (validity, vars.clone()));
        Ok(vars)
    }

    fn find(&self, kind: &str) -> Option<PathBuf> {
        if !self.is_enabled || !self.base.join(kind).exists() {
            return None;
        }
        let path = realpath(&self.base).join(kind);
        let entries = std::fs::read_dir(&path).inspect_err(|cause| {
            let reason = if path.is_dir() { format!("cannot be read ({cause})") } else { "is not a directory".into() };
            notices::warn(Diagnostic::warning(format!("Found {kind} that {reason}, skipping: {}", path.display())));
        });
        entries.is_ok().then_some(path)
    }

    fn read(&self, directory: &Path, name: &str, load: fn(&Loader, &Path) -> Result<Value>) -> Result<Map> {
        let config = self.loader.config();
        let extensions: Vec<&str> =
            [""].into_iter().chain(config.variables.yaml_extensions.iter().map(|e| &**e)).collect();
        let mut vars = self.nothing.clone();
        for file in find_vars_files(directory, name, &extensions, true)? {
            match load(&self.loader, &file)? {
                Value::Map(more) => config.combine(&mut vars, &more),
                empty if !empty.is_truthy() => {}
                other => {
                    let message = format!("Could not process '{}': it holds {}", file.display(), other.kind());
                    return Err(Diagnostic::parse_error(message).at(other.span()).help("write `name: value` lines"));
                }
            }
        }
        Ok(vars)
    }
}
