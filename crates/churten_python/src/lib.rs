//! Runs other people's Python against ansible-core's own library: modules on hosts, and plugins on the controller.
//!
//! Nothing here starts a process, or even looks for a Python, until a play needs it. The crate knows nothing of
//! strategies: a plugin reaches the engine through a templar, [`ActionTask`] or [`RunView`].

mod helper;
mod installation;
mod memo;
mod module;
mod plugins;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};

use churten_loader::Loader;
use churten_source::Result;
use churten_value::Map;

pub use helper::{PluginProcess, with_deadline};
pub use installation::{Installation, installation, is_plainly_installed, playbook_python, site};
pub use module::{ModuleTask, needs_library, tidy_result};
pub use plugins::{ActionTask, Callbacks, ModuleRequest, PluginCache, RunView, effective_keywords, has_python_action};

use helper::Caller;
use memo::Memo;

/// Python that defines `provide(program)`, without which ansible-core's `ssh` connection cannot give a password.
pub const ASKPASS_SOURCE: &str = include_str!("../python/helper/askpass.py");

/// Shows what a plugin printed, which may hold secrets and need not be whole lines. The flag says it is for stderr.
pub type Printer = dyn Fn(bool, &str) + Send + Sync;

/// What the command line says that plugins can read, beside the configuration's flags.
#[derive(Default)]
pub struct CommandLine {
    /// Under Ansible's names for them.
    pub arguments: Map,
    pub extra_vars: Map,
}

/// One of these serves all threads of a run.
pub struct Python {
    loader: Arc<Loader>,
    printer: Box<Printer>,
    command_line: CommandLine,
    run: OnceLock<Weak<dyn RunView>>,
    /// By the project's `module_utils` directories.
    cores: Memo<Vec<PathBuf>, Arc<module::Tree>>,
    /// By name, file and those directories.
    modules: Memo<(String, PathBuf, Vec<PathBuf>), Arc<module::Tree>>,
    direct: module::Direct,
    processes: helper::Processes,
    filters: plugins::Catalogue,
    tests: plugins::Catalogue,
    vars: plugins::VarsPlugins,
    used_in_templates: parking_lot::Mutex<BTreeSet<String>>,
}

impl Python {
    pub fn new(
        loader: Arc<Loader>,
        command_line: CommandLine,
        printer: impl Fn(bool, &str) + Send + Sync + 'static,
    ) -> Self {
        let (run, cores, modules, direct, processes, filters, tests, vars, used_in_templates) = Default::default();
        let printer = Box::new(printer);
        Self {
            loader,
            printer,
            command_line,
            run,
            cores,
            modules,
            direct,
            processes,
            filters,
            tests,
            vars,
            used_in_templates,
        }
    }

    /// Gives plugins the run to ask about.
    pub fn attach(&self, run: Weak<dyn RunView>) {
        self.run.get_or_init(|| run);
    }

    fn installation(&self) -> Result<&'static Installation> {
        installation(self.loader.config())
    }
}
