//! Opening a project, as every command that needs an inventory does.

use std::path::PathBuf;
use std::sync::Arc;

use churten_config::{Config, DuplicateKey};
use churten_engine::{Project, ProjectOptions};
use churten_events::Reporter;
use churten_inventory::{HostId, is_localhost};
use churten_loader::{Loader, PlaybookFile, paths};
use churten_python::{CommandLine, Python};
use churten_source::{Diagnostic, Result, notices};
use churten_value::map;
use churten_vault::Keyring;
use churten_yaml::DuplicateKeys;

use crate::flags::{InventoryFlags, VaultFlags};
use crate::{extra_vars, screen};

/// A project whose variables and inventory are not read yet. Playbooks are named first, since the plugins beside
/// them may be needed for that.
pub struct Setup {
    loader: Arc<Loader>,
    /// As the command line names them.
    playbooks: Vec<String>,
    is_plan: bool,
}

impl Setup {
    pub fn new(config: Config) -> Result<Self> {
        churten_yaml::set_duplicate_keys(match config.variables.duplicate_key {
            DuplicateKey::Error => DuplicateKeys::Error,
            DuplicateKey::Warn => DuplicateKeys::Warn,
            DuplicateKey::Ignore => DuplicateKeys::Ignore,
        });
        let config = Arc::new(config);
        let loader = Loader::new(config.clone(), move || churten_python::site(&config))?;
        Ok(Self { loader: Arc::new(loader), playbooks: Vec::new(), is_plan: false })
    }

    pub fn for_plan(self) -> Self {
        Self { is_plan: true, ..self }
    }

    pub fn loader(&self) -> &Arc<Loader> {
        &self.loader
    }

    pub fn config(&self) -> &Config {
        self.loader.config()
    }

    /// The playbook that an argument names.
    pub fn add_playbook(&mut self, name: &str) -> Result<PlaybookFile> {
        let file = self.loader.find_playbook(name, self.config().working_directory())?;
        if !file.path.exists() {
            return Err(Diagnostic::error(format!("there is no playbook {name}")));
        } else if file.path.is_dir() {
            return Err(Diagnostic::error(format!("the playbook {name} is not a file")));
        }
        if file.collection.is_none() {
            self.loader.add_playbook_dir(paths::parent(&file.path));
        }
        self.playbooks.push(name.to_owned());
        Ok(file)
    }

    /// Gets the vault's passwords, then reads the extra variables and the inventory.
    pub fn open(
        self,
        flags: &InventoryFlags,
        vault: &VaultFlags,
        check_mode: bool,
        reporter: Arc<dyn Reporter>,
    ) -> Result<Project> {
        let base_dir = self.base_dir();
        screen::flush();
        Keyring::load(&vault.options(self.config()))?.install();
        let options = ProjectOptions {
            inventory_sources: flags.sources(self.config()),
            limit: flags.limit.clone(),
            extra_vars: extra_vars::load(&flags.extra_vars, &self.loader)?,
            check_mode,
            is_plan: self.is_plan,
            base_dir,
        };
        let arguments = map! {
            "args" => self.playbooks, "inventory" => options.inventory_sources.clone(), "subset" => flags.limit.clone(),
            "extra_vars" => flags.extra_vars.clone(), "flush_cache" => flags.flush_cache,
        };
        let command_line = CommandLine { arguments, extra_vars: options.extra_vars.clone() };
        let python = Arc::new(Python::new(self.loader.clone(), command_line, screen::relay));
        let project = Project::new(self.loader, python, reporter, options)?;
        project.load_inventory(!flags.flush_cache)?;
        if flags.flush_cache {
            let hosts = project.variables().inventory().hosts().to_vec();
            let mut names = hosts.into_iter().map(|host| project.host_name(host)).chain(["localhost".into()]);
            names.try_for_each(|name| project.variables().clear_facts(&name))?;
        }
        Ok(project)
    }

    fn base_dir(&self) -> PathBuf {
        let directory = self.config().paths.playbook_dir.clone().filter(|_| self.playbooks.is_empty());
        directory.iter().for_each(|directory| self.loader.add_playbook_dir(directory));
        directory.unwrap_or_else(|| self.config().working_directory().to_owned())
    }
}

/// The hosts that `pattern` selects within the limit, or `None` if it leaves none of those that are listed.
pub fn targets(project: &Project, pattern: &str) -> Result<Option<Vec<HostId>>> {
    let inventory = project.variables().inventory();
    let is_empty = inventory.hosts().is_empty();
    if is_empty && project.config().inventory.localhost_warning && !is_localhost(pattern) {
        notices::warn(Diagnostic::warning(
            "the inventory has no hosts, so only the implicit localhost can be used, and `all` does not include it",
        ));
    }
    Ok(Some(inventory.select(&[pattern])?).filter(|hosts| is_empty || !hosts.is_empty() || is_localhost(pattern)))
}

pub fn no_targets() -> Diagnostic {
    Diagnostic::error("no host is left to run on: check the inventory, the host pattern and --limit")
}
