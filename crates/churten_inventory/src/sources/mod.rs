//! Reading sources. Each is offered to the enabled plugins in turn, until one reads it.

mod constructed;
mod generator;
mod host_list;
mod ini;
mod reading;
mod script;
mod toml;
mod yaml;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use churten_events::{Event, Reporter};
use churten_loader::{Loader, Plugin, PluginKind};
use churten_pystd::re;
use churten_source::limits::NESTING;
use churten_source::{Diagnostic, Result, Severity, notices};
use churten_value::{Map, Text, Value};

use crate::edit::source_vars;
use crate::vars_directory::Stage;
use crate::{Inventory, VarsDirectory};
use reading::Reading;

/// Evaluates the templates of `constructed` and `generator` sources.
pub trait Templating: Send + Sync {
    /// Evaluates an expression that is written without `{{ }}`.
    fn expression(&self, expression: &Text, vars: &Map) -> Result<Value>;

    /// Evaluates a condition, as `when` does.
    fn condition(&self, condition: &Value, vars: &Map) -> Result<bool>;

    /// Renders the templates in a value. `None` is `omit`.
    fn render(&self, value: &Value, vars: &Map) -> Result<Option<Value>>;

    /// What the fact cache holds for a host, under the names that it is stored by.
    fn cached_facts(&self, host: &str) -> Option<Map>;
}

/// What a vars plugin is asked about.
#[derive(Clone, Copy)]
pub enum Entity<'a> {
    Group(&'a str),
    Host(&'a str),
}

/// Runs inventory plugins and vars plugins that are not built in.
pub trait ForeignPlugins: Send + Sync {
    /// Adds what `plugin` reads from `source`; `false` means that it declines the source.
    /// `earlier` are the sources that have been read so far.
    fn parse(
        &self,
        plugin: &Plugin,
        source: &str,
        earlier: &[String],
        use_cache: bool,
        inventory: &mut Inventory,
    ) -> Result<bool>;

    /// Whether any vars plugin may run at the `inventory` or `task` stage.
    fn has_vars_plugins(&self, _stage: &str) -> bool {
        false
    }

    /// What they give: those that the files in `directory` override, and those that override the files.
    fn vars(&self, _directory: &Path, _entities: &[Entity], _stage: &str) -> Result<[Map; 2]> {
        Ok(Default::default())
    }

    /// Gives vars plugins the inventory that they are about to be asked about, or with `None` takes it away.
    fn show_unfinished(&self, _inventory: Option<&Inventory>) {}
}

/// Where an inventory comes from.
#[derive(Clone)]
pub struct Sources {
    pub loader: Arc<Loader>,
    /// Absolute paths, and host lists with commas: `ansible_inventory_sources`.
    pub names: Vec<String>,
    pub extra_vars: Map,
    pub templating: Arc<dyn Templating>,
    pub foreign: Arc<dyn ForeignPlugins>,
    /// Is told which plugin read what, for `-vvv`.
    pub reporter: Arc<dyn Reporter>,
}

const DEFAULT_SOURCE: &str = "/etc/ansible/hosts";

impl Sources {
    /// Reads every source. `use_cache` lets plugins answer from their caches.
    pub fn load(&self, use_cache: bool) -> Result<Inventory> {
        self.fill(Inventory::new(self.loader.config().clone()), use_cache)
    }

    /// Reads every source again. Host ids, the limit and what tasks added carry over from `earlier`.
    pub fn refresh(&self, earlier: &Inventory) -> Result<Inventory> {
        let mut inventory = self.fill(earlier.emptied(), false)?;
        inventory.replay(earlier)?;
        Ok(inventory)
    }

    fn fill(&self, inventory: Inventory, use_cache: bool) -> Result<Inventory> {
        let mut walk =
            Walk { sources: self, plugins: self.enabled_plugins()?, use_cache, parsed: Vec::new(), inventory };
        for name in self.names.iter().filter(|name| !name.is_empty()) {
            walk.visit(name, 0)?;
        }
        let Walk { mut inventory, parsed, .. } = walk;
        let settings = &self.loader.config().inventory;
        if parsed.is_empty() && settings.unparsed_is_failed {
            // Upstream's `inventory_script` target matches on "No inventory was parsed".
            return Err(Diagnostic::error(
                "No inventory was parsed, and `unparsed_is_failed` makes that an error: check -i",
            ));
        } else if parsed.is_empty() && settings.unparsed_warning {
            // Upstream's `cache-plugins` target matches on these words.
            notices::warn(Diagnostic::warning("No inventory was parsed, only implicit localhost is available"));
        } else if !parsed.is_empty() {
            inventory.reconcile()?;
        }
        inventory.source_vars = source_vars(None);
        self.foreign.show_unfinished(Some(&inventory));
        let directories = self.directories(&self.names, Stage::Inventory);
        let absorbed = directories.iter().try_for_each(|directory| absorb(&mut inventory, directory));
        self.foreign.show_unfinished(None);
        absorbed?;
        inventory.vars_directories = self.directories(&self.names, Stage::Task);
        Ok(inventory)
    }

    fn enabled_plugins(&self) -> Result<Vec<Arc<Plugin>>> {
        let mut plugins = Vec::new();
        for name in &self.loader.config().inventory.plugins {
            match self.loader.find_plugin(PluginKind::Inventory, name, &[])? {
                Some(plugin) => plugins.push(plugin),
                None => notices::warn(Diagnostic::warning(format!(
                    "the inventory plugin {name} cannot be loaded, and is left out"
                ))),
            }
        }
        if plugins.is_empty() {
            return Err(Diagnostic::error("no inventory plugin is enabled: check `enable_plugins`")
                .help("name at least one in `enable_plugins`, under [inventory]"));
        }
        Ok(plugins)
    }

    fn directories(&self, names: &[String], stage: Stage) -> Vec<Arc<VarsDirectory>> {
        let base = |name: &String| match Text::from(name).to_path() {
            path if name.contains(',') && !path.exists() => None,
            path if path.is_dir() => Some(path),
            path => path.parent().map(PathBuf::from),
        };
        let directory =
            |base| Arc::new(VarsDirectory::for_stage(&self.loader, base, stage).with_plugins(self.foreign.clone()));
        names.iter().filter_map(base).map(directory).collect()
    }

    fn say(&self, verbosity: u8, text: impl FnOnce() -> String) {
        if usize::from(verbosity) <= self.loader.config().output.verbosity {
            self.reporter.report(&Event::Message { verbosity, host: None, text: text() });
        }
    }
}

/// Makes a directory's files part of the inventory itself.
fn absorb(inventory: &mut Inventory, directory: &VarsDirectory) -> Result<()> {
    let config = inventory.config.clone();
    for group in &mut inventory.groups {
        config.combine(&mut group.vars, &directory.group(&group.name)?);
    }
    for host in inventory.hosts.iter_mut().filter(|host| host.is_listed) {
        let vars = directory.host(host.name())?;
        config.combine(&mut host.vars, &vars);
    }
    Ok(())
}

/// One pass over the sources.
struct Walk<'a> {
    sources: &'a Sources,
    plugins: Vec<Arc<Plugin>>,
    use_cache: bool,
    parsed: Vec<String>,
    inventory: Inventory,
}

impl Walk<'_> {
    fn visit(&mut self, name: &str, depth: usize) -> Result<()> {
        NESTING.check(depth)?;
        let before = self.parsed.len();
        let path = Text::from(name).to_path();
        let failures =
            if path.is_dir() { self.visit_directory(&path, depth).map(|()| Vec::new())? } else { self.offer(name) };
        if self.parsed.len() > before || (name == DEFAULT_SOURCE && !path.exists()) {
            return Ok(());
        }
        for mut failure in failures {
            failure.severity = Severity::Warning;
            notices::warn(failure);
        }
        if self.inventory.config.inventory.any_unparsed_is_failed {
            return Err(Diagnostic::error(format!("Completely failed to parse inventory source {name}")));
        }
        let warning = Diagnostic::warning(format!("Unable to parse {name} as an inventory source"));
        let is_missing = !name.contains(',') && !path.exists();
        notices::warn(if is_missing {
            warning.help("there is no such file; a single host needs a comma after it")
        } else {
            warning
        });
        Ok(())
    }

    fn visit_directory(&mut self, directory: &Path, depth: usize) -> Result<()> {
        let entries = std::fs::read_dir(directory)
            .map_err(|cause| Diagnostic::error(format!("cannot list {}: {cause}", directory.display())))?;
        let mut names: Vec<Text> = entries.flatten().map(|entry| Text::from(Path::new(&entry.file_name()))).collect();
        names.sort_unstable();
        for name in names {
            if !self.is_ignored(&name)? {
                self.visit(&Text::from(directory.join(name.to_path()).as_path()), depth + 1)?;
            }
        }
        Ok(())
    }

    fn is_ignored(&self, name: &str) -> Result<bool> {
        let settings = &self.inventory.config.inventory;
        for pattern in &settings.ignored_patterns {
            let is_found = re::compile(pattern, re::Flags(0)).and_then(|regex| regex.is_found(name));
            if is_found.map_err(|cause| Diagnostic::error(format!("invalid ignore pattern `{pattern}`: {cause}")))? {
                return Ok(true);
            }
        }
        Ok(name.starts_with('.')
            || matches!(name, "host_vars" | "group_vars" | "vars_plugins")
            || settings.ignored_extensions.iter().any(|ending| name.ends_with(ending)))
    }

    /// Offers a source to each plugin, and returns why those that wanted it failed.
    fn offer(&mut self, name: &str) -> Vec<Diagnostic> {
        self.inventory.source_vars = source_vars(Some(name));
        let reading = Reading::new(self.sources, name, &self.parsed, self.use_cache);
        let mut failures = Vec::new();
        for plugin in &self.plugins {
            let label = plugin.builtin().unwrap_or(&plugin.name);
            match reading.read_with(plugin, &mut self.inventory) {
                Ok(true) => {
                    self.sources.say(3, || format!("Parsed {name} inventory source with {label} plugin"));
                    self.parsed.push(name.to_owned());
                    break;
                }
                Ok(false) => self.sources.say(3, || format!("{label} declined parsing {name}")),
                Err(error) => {
                    failures.push(error.context(format_args!("Failed to parse inventory with '{label}' plugin")))
                }
            }
        }
        failures
    }
}
