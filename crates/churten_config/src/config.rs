//! The configuration of one command.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};

use churten_source::{Diagnostic, Result, notices};
use churten_value::{Map, Text};
use foldhash::HashMap;

use crate::base::{
    Colors, Connection, FactCache, Inventory, Modules, Output, Own, Paths, Privilege, Run, Unsupported, Variables,
    Vault,
};
use crate::{ConfigFile, HashBehaviour, Overrides, Resolved};

/// The base settings, and the sources from which plugins' options are resolved.
///
/// The command line overwrites fields such as `run.forks` before it shares the `Config`. A setting that a variable
/// can change is read for a host with its function, such as [`Modules::interpreter_python`].
#[derive(Clone, Debug)]
pub struct Config {
    pub run: Run,
    pub modules: Modules,
    pub connection: Connection,
    pub privilege: Privilege,
    pub variables: Variables,
    pub fact_cache: FactCache,
    pub inventory: Inventory,
    pub vault: Vault,
    pub output: Output,
    pub colors: Colors,
    pub paths: Paths,
    pub own: Own,
    /// The command's flags under Ansible's names for them (`timeout`, `ssh_common_args`, `remote_user`, …).
    pub flags: Map,
    environment: Environment,
    file: Option<ConfigFile>,
    /// What settings are when nothing overrides them, by the address of their declaration.
    pub(crate) configured: Arc<RwLock<HashMap<usize, Resolved>>>,
}

/// Environment variables and the working directory.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    variables: HashMap<Text, Text>,
    working_directory: PathBuf,
}

impl Environment {
    pub fn of_process() -> Self {
        let text = |text: std::ffi::OsString| Text::from_bytes(text.as_bytes());
        let variables = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
        Self::new(variables, std::env::current_dir().unwrap_or_else(|_| "/".into()))
    }

    pub fn new<T: Into<Text>>(variables: impl IntoIterator<Item = (T, T)>, working_directory: PathBuf) -> Self {
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into().trusted())).collect();
        Self { variables, working_directory }
    }
}

impl Config {
    /// Reads the process's environment and the first configuration file that is found.
    pub fn load() -> Result<Self> {
        Self::discover(Environment::of_process())
    }

    /// Like [`Config::load`], in a given environment.
    pub fn discover(environment: Environment) -> Result<Self> {
        let unresolved = Self::unresolved(environment, None);
        let file = unresolved.find_file().map(|path| ConfigFile::read(&path)).transpose()?;
        Self::new(unresolved.environment, file)
    }

    pub fn new(environment: Environment, file: Option<ConfigFile>) -> Result<Self> {
        let mut config = Self::unresolved(environment, file);
        config.resolve_base()?;
        config.warn_of_unsupported();
        Ok(config)
    }

    /// The configuration file in use.
    pub fn file(&self) -> Option<&ConfigFile> {
        self.file.as_ref()
    }

    /// An environment variable, as it was when the configuration was read.
    pub fn env(&self, name: &str) -> Option<&Text> {
        self.environment.variables.get(name)
    }

    pub fn working_directory(&self) -> &Path {
        &self.environment.working_directory
    }

    /// Lays `stronger` over `variables`, as `hash_behaviour` says.
    pub fn combine(&self, variables: &mut Map, stronger: &Map) {
        match self.variables.hash_behaviour {
            _ if variables.is_empty() => *variables = stronger.clone(),
            HashBehaviour::Replace => variables.update(stronger),
            HashBehaviour::Merge => variables.merge(stronger),
        }
    }

    fn unresolved(environment: Environment, file: Option<ConfigFile>) -> Self {
        Self {
            run: Run::default(),
            modules: Modules::default(),
            connection: Connection::default(),
            privilege: Privilege::default(),
            variables: Variables::default(),
            fact_cache: FactCache::default(),
            inventory: Inventory::default(),
            vault: Vault::default(),
            output: Output::default(),
            colors: Colors::default(),
            paths: Paths::default(),
            own: Own::default(),
            flags: Map::new(),
            environment,
            file,
            configured: Arc::default(),
        }
    }

    fn resolve_base(&mut self) -> Result<()> {
        let none = &Overrides::NONE;
        // The defaults of other paths lie under this one.
        self.paths.home = Paths::home(self, none)?;
        self.paths = Paths::resolve(self, none)?;
        self.run = Run::resolve(self, none)?;
        self.modules = Modules::resolve(self, none)?;
        self.connection = Connection::resolve(self, none)?;
        self.privilege = Privilege::resolve(self, none)?;
        self.variables = Variables::resolve(self, none)?;
        self.fact_cache = FactCache::resolve(self, none)?;
        self.inventory = Inventory::resolve(self, none)?;
        self.vault = Vault::resolve(self, none)?;
        self.output = Output::resolve(self, none)?;
        self.colors = Colors::resolve(self, none)?;
        self.own = Own::resolve(self, none)?;
        Ok(())
    }

    fn warn_of_unsupported(&self) {
        for setting in Unsupported::DECLARED {
            if let Ok(given) = self.resolve(setting, &Overrides::NONE)
                && given.value != self.default_of(setting).value
            {
                let message = format!("{} (from {}) has no effect. {}", setting.name, given.origin, setting.about());
                notices::warn(Diagnostic::warning(message));
            }
        }
    }

    fn find_file(&self) -> Option<PathBuf> {
        let is_readable = |path: &PathBuf| std::fs::File::open(path).is_ok();
        let named = self.env("ANSIBLE_CONFIG").map(|path| self.expand_path(path));
        let named = named.map(|path| if path.is_dir() { path.join("ansible.cfg") } else { path });
        (named.filter(is_readable)).or_else(|| self.file_in_working_directory().filter(is_readable)).or_else(|| {
            [self.expand_path("~/.ansible.cfg"), "/etc/ansible/ansible.cfg".into()].into_iter().find(is_readable)
        })
    }

    /// Anyone could have put a file in a directory that everyone can write to, and settings can name programs to run.
    fn file_in_working_directory(&self) -> Option<PathBuf> {
        let directory = self.working_directory();
        let path = Some(directory.join("ansible.cfg")).filter(|path| path.exists())?;
        if directory.metadata().ok()?.permissions().mode() & 0o002 == 0 {
            return Some(path);
        }
        let message = format!("anyone can write to {}, so its ansible.cfg is not read", directory.display());
        notices::warn(Diagnostic::warning(message).help("run `chmod o-w .`, or name the file in ANSIBLE_CONFIG"));
        None
    }
}

/// Every setting at its default, with no file and an empty environment.
impl Default for Config {
    fn default() -> Self {
        let working_directory = std::env::current_dir().unwrap_or_default();
        let mut config = Self::unresolved(Environment { working_directory, ..Environment::default() }, None);
        let defaults_are_valid = config.resolve_base().is_ok();
        debug_assert!(defaults_are_valid);
        config
    }
}
