//! One source, and which plugin takes what.

use std::cell::OnceCell;
use std::path::PathBuf;

use churten_config::{Config, Overrides, settings};
use churten_loader::{Plugin, PluginKind};
use churten_pystd::path::splitext;
use churten_source::{Diagnostic, Result, SourceId};
use churten_value::{Map, Text, Value};
use rustix::fs::{Access, access};

use super::{Sources, constructed, generator, host_list, ini, script, toml, yaml};
use crate::{Address, GroupId, Inventory, range};

settings! {
    /// Options of the `yaml` plugin.
    struct YamlOptions {
        /// Endings of files that may be YAML inventories.
        extensions: Vec<String> = "yaml_extensions", default(".yaml, .yml, .json"),
            env("ANSIBLE_YAML_FILENAME_EXT", "ANSIBLE_INVENTORY_PLUGIN_EXTS"),
            ini("defaults.yaml_valid_extensions", "inventory_plugin_yaml.yaml_valid_extensions");
    }
}

/// A source that is being offered to the plugins. However many try it, it is read and parsed once.
pub(super) struct Reading<'a> {
    pub sources: &'a Sources,
    pub name: &'a str,
    pub path: PathBuf,
    pub earlier: &'a [String],
    use_cache: bool,
    text: OnceCell<Result<SourceId>>,
    data: OnceCell<Result<Value>>,
}

impl<'a> Reading<'a> {
    pub fn new(sources: &'a Sources, name: &'a str, earlier: &'a [String], use_cache: bool) -> Self {
        let path = Text::from(name).to_path();
        Self { sources, name, path, earlier, use_cache, text: OnceCell::new(), data: OnceCell::new() }
    }

    pub fn config(&self) -> &'a Config {
        self.sources.loader.config()
    }

    /// Says whether the plugin took the source.
    pub fn read_with(&self, plugin: &Plugin, inventory: &mut Inventory) -> Result<bool> {
        let Some(builtin) = plugin.builtin() else {
            return self.sources.foreign.parse(plugin, self.name, self.earlier, self.use_cache, inventory);
        };
        let extension = splitext(self.name).1;
        let is_one_of = |endings: &[String]| extension.is_empty() || endings.iter().any(|ending| ending == extension);
        let is_plugin_file = extension == ".config" || is_one_of(&self.config().variables.yaml_extensions);
        let is_list = self.name.contains(',') && !self.path.exists();
        match builtin {
            "host_list" if is_list => host_list::read(self, inventory),
            "advanced_host_list" if is_list => host_list::read_with_ranges(self, inventory),
            _ if access(&self.path, Access::READ_OK).is_err() => return Ok(false),
            "script" if access(&self.path, Access::EXEC_OK).is_ok() => script::read(self, inventory),
            "auto" if matches!(extension, ".yml" | ".yaml") => self.read_with_named_plugin(inventory),
            "yaml" if is_one_of(&YamlOptions::extensions(self.config(), &Overrides::NONE)?) => {
                yaml::read(&self.data()?, inventory)
            }
            "ini" if extension != ".toml" => ini::read(self.text()?, inventory),
            "toml" if extension == ".toml" => toml::read(self.text()?, inventory),
            "constructed" if is_plugin_file => constructed::read(self, inventory),
            "generator" if is_plugin_file => generator::read(self, inventory),
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    /// The file of a plugin that is configured in YAML.
    pub fn options_for(&self, plugin: &str) -> Result<Map> {
        let data = self.data()?;
        let named = data.get("plugin").and_then(Value::as_str);
        match (
            &data,
            named.map(|name| name.trim_start_matches("ansible.builtin.").trim_start_matches("ansible.legacy.")),
        ) {
            (Value::Map(options), Some(name)) if name == plugin => Ok(options.clone()),
            _ if !data.is_truthy() => Err(Diagnostic::parse_error(format!("{} is empty", self.name))),
            _ => Err(Diagnostic::parse_error(format!(
                "the file is for another plugin: {}",
                named.unwrap_or("none found")
            ))),
        }
    }

    fn read_with_named_plugin(&self, inventory: &mut Inventory) -> Result<()> {
        let (data, source) = (self.data()?, self.name);
        let Some(name) = data.get("plugin").and_then(Value::as_text) else {
            let message = format!("'{source}' does not configure an inventory plugin: it has no `plugin` key");
            return Err(Diagnostic::parse_error(message));
        };
        let found = self.sources.loader.find_plugin(PluginKind::Inventory, name, &[])?;
        let Some(plugin) = found.filter(|plugin| plugin.builtin() != Some("auto")) else {
            let message = format!("'{source}' asks for the inventory plugin '{name}', which is not installed");
            return Err(Diagnostic::parse_error(message).at(name.span()));
        };
        self.sources.say(1, || format!("'{source}' is read by the inventory plugin '{name}'"));
        // A plugin compares the file's `plugin` with the name that it was loaded by.
        let plugin = Plugin { name: name.to_string(), ..Plugin::clone(&plugin) };
        if self.read_with(&plugin, inventory)? {
            return Ok(());
        }
        let message =
            format!("the inventory plugin '{name}' does not accept '{source}': check how the file's name must end");
        Err(Diagnostic::parse_error(message).help("many plugins take only files whose names end in their own"))
    }

    fn text(&self) -> Result<SourceId> {
        self.text.get_or_init(|| Ok(churten_loader::read(&self.path)?.register(&self.path))).clone()
    }

    fn data(&self) -> Result<Value> {
        self.data.get_or_init(|| churten_yaml::load(self.text()?, true)).clone()
    }
}

/// Adds the hosts that `pattern` stands for, which may have ranges and a port.
pub(super) fn add_hosts(inventory: &mut Inventory, pattern: &str, group: GroupId, vars: &Map) -> Result<()> {
    let address = Address::lenient(pattern);
    // The hosts that a range brings in are all alike, so they share one map.
    let mut shared: Option<Map> = None;
    for name in range::expand(address.host)? {
        let is_new = inventory.listed_host(&name).is_none();
        let host = inventory.add_host(&name, address.port)?;
        inventory.add_to_group(group, host);
        match shared.as_ref().filter(|_| is_new) {
            Some(shared) => inventory.host_mut(host).vars = shared.clone(),
            None => inventory.set_host_variables(host, vars),
        }
        if is_new && shared.is_none() {
            shared = Some(inventory.host(host).vars.clone());
        }
    }
    Ok(())
}

/// A host's variables, which must be a dictionary.
pub(super) fn host_vars(vars: &Value) -> Result<&Map> {
    vars.as_map().ok_or_else(|| {
        // Upstream's `inventory_script` target matches on these words.
        Diagnostic::parse_error(format!("Invalid data from file, expected dictionary and got {}", vars.kind()))
            .at(vars.span())
    })
}
