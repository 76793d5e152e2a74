//! The `group_vars` and `host_vars` beside an inventory source or a playbook.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use churten_config::{Config, Overrides, VarsStage, choices, settings};
use churten_loader::{Loader, find_vars_files};
use churten_pystd::path::realpath;
use churten_source::{Diagnostic, Result, notices};
use churten_value::{Map, Text, Value};
use foldhash::{HashMap, HashSet};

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

/// Reads variable files when they are first asked for. Each of the two folders is listed once, so a host or group
/// without a file costs no system call.
pub struct VarsFolder {
    loader: Arc<Loader>,
    base: PathBuf,
    stage: Stage,
    is_enabled: bool,
    plugins: Option<Arc<dyn ForeignPlugins>>,
    groups: Subfolder,
    hosts: Subfolder,
    nothing: Map,
}

#[derive(Default)]
struct Subfolder {
    listing: OnceLock<Listing>,
    loaded: Mutex<HashMap<Text, Map>>,
}

#[derive(Default)]
struct Listing {
    path: PathBuf,
    /// Each name in the folder, also without its extension.
    names: HashSet<String>,
}

impl VarsFolder {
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
            groups: Subfolder::default(),
            hosts: Subfolder::default(),
            nothing: Map::new(),
        }
    }

    /// Has vars plugins asked about the folder too.
    pub fn with_plugins(self, plugins: Arc<dyn ForeignPlugins>) -> Self {
        Self { plugins: Some(plugins), ..self }
    }

    /// The folder that holds `group_vars` and `host_vars`.
    pub fn base(&self) -> &Path {
        &self.base
    }

    pub fn group(&self, name: &str) -> Result<Map> {
        self.among_plugins(Entity::Group(name), self.vars(&self.groups, "group_vars", name)?)
    }

    pub fn host(&self, name: &str) -> Result<Map> {
        self.among_plugins(Entity::Host(name), self.vars(&self.hosts, "host_vars", name)?)
    }

    fn among_plugins(&self, entity: Entity, from_files: Map) -> Result<Map> {
        let stage = if self.stage == Stage::Inventory { "inventory" } else { "task" };
        let found = self.plugins.as_ref().map(|plugins| plugins.vars(&self.base, entity, stage)).transpose()?;
        let Some([mut vars, stronger]) = found.flatten() else { return Ok(from_files) };
        self.loader.config().combine(&mut vars, &from_files);
        self.loader.config().combine(&mut vars, &stronger);
        Ok(vars)
    }

    fn vars(&self, subfolder: &Subfolder, kind: &str, name: &str) -> Result<Map> {
        let listing = subfolder.listing.get_or_init(|| self.list(kind));
        // A name with a slash leads into a folder; one that starts with a slash, such as a chroot's, has no file.
        if !listing.names.contains(name.split('/').next().unwrap_or_default()) {
            return Ok(self.nothing.clone());
        }
        let loaded = || subfolder.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(vars) = loaded().get(name) {
            return Ok(vars.clone());
        }
        let vars = self.read(&listing.path, name)?;
        Ok(loaded().entry(name.into()).or_insert(vars).clone())
    }

    fn list(&self, kind: &str) -> Listing {
        if !self.is_enabled || !self.base.join(kind).exists() {
            return Listing::default();
        }
        let path = realpath(&self.base).join(kind);
        let entries = std::fs::read_dir(&path).inspect_err(|cause| {
            let reason = if path.is_dir() { format!("cannot be read ({cause})") } else { "is not a directory".into() };
            notices::warn(Diagnostic::warning(format!("Found {kind} that {reason}, skipping: {}", path.display())));
        });
        let mut names = HashSet::default();
        for entry in entries.into_iter().flatten().flatten() {
            let name = Text::from(Path::new(&entry.file_name()));
            let endings = self.loader.config().variables.yaml_extensions.iter();
            let stems =
                endings.filter_map(|ending| name.strip_suffix(ending.trim_start_matches('.'))?.strip_suffix('.'));
            names.extend(stems.chain([name.as_str()]).map(String::from));
        }
        Listing { path, names }
    }

    fn read(&self, folder: &Path, name: &str) -> Result<Map> {
        let config = self.loader.config();
        let extensions: Vec<&str> =
            [""].into_iter().chain(config.variables.yaml_extensions.iter().map(|e| &**e)).collect();
        let mut vars = Map::new();
        for file in find_vars_files(folder, name, &extensions, true)? {
            match self.loader.load(&file)? {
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
