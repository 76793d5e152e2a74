//! Runs other people's Python against ansible-core's own library: modules on hosts, and plugins on the controller.
//!
//! Nothing here starts a process, or even looks for a Python, until a play needs it. The crate knows nothing of
//! strategies: a plugin reaches the engine through a templar, or through [`ActionTask`].

mod helper;
mod installation;
mod memo;
mod module;
mod plugins;

use std::path::PathBuf;
use std::sync::Arc;

use churten_loader::Loader;
use churten_source::Result;

pub use helper::with_deadline;
pub use installation::{Installation, installation, playbook_python, site};
pub use module::{ModuleTask, tidy_result};
pub use plugins::{ActionTask, Callbacks, ModuleRequest, PluginCache};

use helper::Caller;
use memo::Memo;

/// Shows what a plugin printed, which may hold secrets and need not be whole lines. The flag says it is for stderr.
pub type Printer = dyn Fn(bool, &str) + Send + Sync;

/// One of these serves all threads of a run.
pub struct Python {
    loader: Arc<Loader>,
    printer: Box<Printer>,
    /// By the project's `module_utils` folders.
    cores: Memo<Vec<PathBuf>, Arc<module::Tree>>,
    /// By name, file and those folders.
    modules: Memo<(String, Option<PathBuf>, Vec<PathBuf>), Arc<module::Code>>,
    direct: module::Direct,
    pool: helper::Pool,
    filters: plugins::Catalogue,
    tests: plugins::Catalogue,
    vars: plugins::KnownVars,
}

impl Python {
    pub fn new(loader: Arc<Loader>, printer: impl Fn(bool, &str) + Send + Sync + 'static) -> Self {
        let (cores, modules, direct, pool, filters, tests, vars) = Default::default();
        Self { loader, printer: Box::new(printer), cores, modules, direct, pool, filters, tests, vars }
    }

    fn installation(&self) -> Result<&'static Installation> {
        installation(self.loader.config())
    }
}
