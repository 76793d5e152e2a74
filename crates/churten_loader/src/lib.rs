//! Finds and reads what a project is made of: data files, roles, collections and plugins.
//!
//! One [`Loader`] serves all threads of a run. It touches the disk only when asked, and remembers what it found. It
//! runs nothing, and a builtin name resolves without Python.

mod actions;
mod builtin;
mod collections;
mod data;
mod directories;
mod kind;
mod memo;
pub mod paths;
mod plugins;
mod rejected;
mod requirement;
mod roles;
mod routing;
mod search;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use churten_config::Config;
use churten_source::{Result, SourceId};

pub use actions::ResolvedAction;
pub use churten_config::ANSIBLE_VERSION;
pub use collections::{Collection, FullName};
pub use data::{Contents, parse, read};
pub use kind::PluginKind;
pub use plugins::{Plugin, Provider};
pub use roles::{PlaybookFile, RoleDirectory};
pub use routing::{Retirement, Route};
pub use search::{SearchPath, find_from, find_vars_files};

use memo::Memo;

/// Where the controller's Python keeps things.
#[derive(Clone, Debug, Default)]
pub struct PythonSite {
    /// The directory of ansible-core's `ansible` package.
    pub core_dir: Option<PathBuf>,
    /// Python's `sys.path`.
    pub import_path: Vec<PathBuf>,
}

pub struct Loader {
    config: Arc<Config>,
    locate_site: Arc<dyn Fn() -> PythonSite + Send + Sync>,
    site: OnceLock<PythonSite>,
    rejected_modules: Vec<String>,
    project: RwLock<directories::ProjectDirectories>,
    data: Memo<PathBuf, data::Loaded>,
    texts: Memo<PathBuf, SourceId>,
    stand_ins: RwLock<data::StandIns>,
    /// The directories of collections that are not installed, by name.
    clones: Memo<String, PathBuf>,
    configured_directories: Memo<PluginKind, Vec<PathBuf>>,
    listings: Memo<PathBuf, Arc<[String]>>,
    collections: Memo<String, Result<Option<Arc<Collection>>>>,
    resolutions: Memo<plugins::Query, Arc<plugins::Resolution>>,
}

impl Loader {
    /// `locate_site` is called at most once, when a name is found neither among the builtins nor in the project.
    pub fn new(config: Arc<Config>, locate_site: impl Fn() -> PythonSite + Send + Sync + 'static) -> Result<Self> {
        Ok(Self {
            rejected_modules: rejected::read(config.modules.reject_list_file.as_deref())?,
            config,
            locate_site: Arc::new(locate_site),
            site: OnceLock::new(),
            project: RwLock::default(),
            data: Memo::default(),
            texts: Memo::default(),
            stand_ins: RwLock::default(),
            clones: Memo::default(),
            configured_directories: Memo::default(),
            listings: Memo::default(),
            collections: Memo::default(),
            resolutions: Memo::default(),
        })
    }

    /// A copy for reading ahead. This one then remembers no file that an earlier task may yet write.
    pub fn scratch_copy(&self) -> Self {
        Self {
            config: self.config.clone(),
            locate_site: self.locate_site.clone(),
            site: self.site.clone(),
            rejected_modules: self.rejected_modules.clone(),
            project: RwLock::new(self.project.read().unwrap_or_else(PoisonError::into_inner).clone()),
            data: self.data.clone(),
            texts: self.texts.clone(),
            stand_ins: RwLock::new(self.stand_ins.read().unwrap_or_else(PoisonError::into_inner).clone()),
            clones: self.clones.clone(),
            configured_directories: self.configured_directories.clone(),
            listings: self.listings.clone(),
            collections: self.collections.clone(),
            resolutions: self.resolutions.clone(),
        }
    }

    pub fn config(&self) -> &Arc<Config> {
        &self.config
    }

    fn site(&self) -> &PythonSite {
        self.site.get_or_init(&*self.locate_site)
    }
}
