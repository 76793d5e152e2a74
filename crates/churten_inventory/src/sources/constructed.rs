//! The `constructed` plugin: variables and groups computed from what earlier sources say of each host.

use std::sync::Arc;

use churten_config::{Overrides, settings};
use churten_source::{Diagnostic, Result};
use churten_value::{Map, Text, Value};

use super::Reading;
use crate::group::safe_name;
use crate::vars_directory::Stage;
use crate::{HostId, Inventory, VarsDirectory};

settings! {
    struct Options {
        /// Expressions, by the variable that each sets.
        compose: Map = "compose";
        /// Conditions, by the group that a host which meets one is put in.
        groups: Map = "groups";
        /// Expressions whose values name groups.
        keyed_groups: Vec<Value> = "keyed_groups";
        /// Whether an expression that fails is an error rather than skipped.
        strict: bool = "strict", default("false");
        /// Whether a keyed group without a prefix starts with its separator.
        leading_separator: bool = "leading_separator", default("true");
        /// Whether expressions see the `group_vars` and `host_vars` of earlier sources.
        use_vars_plugins: bool = "use_vars_plugins", default("false");
        /// Whether expressions see extra variables.
        use_extra_vars: bool = "use_extra_vars", default("false"), env("ANSIBLE_INVENTORY_USE_EXTRA_VARS"),
            ini("inventory_plugins.use_extra_vars");
    }
}

settings! {
    /// An entry of `keyed_groups`.
    struct Keyed {
        /// The expression.
        key: Value = "key";
        /// What each group's name starts with.
        prefix: String = "prefix";
        /// What joins the parts of a name.
        separator: String = "separator", default("_");
        /// A template for a group to put the new groups in.
        parent_group: Value = "parent_group";
        /// What stands for an empty value.
        default_value: Option<String> = "default_value";
        /// Whether a dictionary's key with an empty value keeps the separator after it.
        trailing_separator: Option<bool> = "trailing_separator";
    }
}

struct Construction<'a> {
    reading: &'a Reading<'a>,
    options: Options,
    directories: Vec<Arc<VarsDirectory>>,
}

pub(super) fn read(reading: &Reading, inventory: &mut Inventory) -> Result<()> {
    let options = Options::resolve(reading.config(), &Overrides::direct(&reading.options_for("constructed")?))?;
    let keyed: Vec<Keyed> =
        options.keyed_groups.iter().map(|entry| Keyed::parse(entry, reading)).collect::<Result<_>>()?;
    let directories =
        reading.sources.directories(if options.use_vars_plugins { reading.earlier } else { &[] }, Stage::All);
    let construction = Construction { reading, options, directories };
    for host in inventory.hosts().to_vec() {
        construction.compose(host, inventory)?;
        let vars = construction.vars(host, inventory)?;
        construction.join_groups(host, &vars, inventory)?;
        let vars = construction.with_extra_vars(vars);
        keyed.iter().try_for_each(|entry| construction.join_keyed_groups(entry, host, &vars, inventory))?;
    }
    Ok(())
}

impl Construction<'_> {
    fn vars(&self, id: HostId, inventory: &Inventory) -> Result<Map> {
        let (host, groups) = (inventory.host(id), inventory.groups_of(id).iter().map(|&group| inventory.group(group)));
        let mut vars = Map::new();
        let mut lay = |stronger: &Map| self.reading.config().combine(&mut vars, stronger);
        groups.clone().for_each(|group| lay(group.vars()));
        for directory in &self.directories {
            groups.clone().try_for_each(|group| directory.group(group.name()).map(|vars| lay(&vars)))?;
        }
        lay(host.vars());
        lay(&Map::new()
            .with("inventory_hostname", host.name())
            .with("inventory_hostname_short", host.short_name())
            .with("group_names", inventory.group_names(id)));
        self.directories.iter().try_for_each(|directory| directory.host(host.name()).map(|vars| lay(&vars)))?;
        self.reading.sources.templating.cached_facts(host.name()).inspect(|facts| lay(facts));
        Ok(vars)
    }

    fn with_extra_vars(&self, mut vars: Map) -> Map {
        if self.options.use_extra_vars {
            self.reading.config().combine(&mut vars, &self.reading.sources.extra_vars);
        }
        vars
    }

    fn evaluate(&self, expression: &Value, vars: &Map) -> Result<Value> {
        let not_text = || Diagnostic::error(format!("an expression is a string, not {}", expression.describe()));
        self.reading.sources.templating.expression(expression.as_text().ok_or_else(not_text)?, vars)
    }

    /// Drops a failure unless `strict` is set.
    fn tolerate<T>(&self, result: Result<T>, failed: impl FnOnce() -> String) -> Result<Option<T>> {
        if self.options.strict { result.map(Some).map_err(|error| error.context(failed())) } else { Ok(result.ok()) }
    }

    fn compose(&self, host: HostId, inventory: &mut Inventory) -> Result<()> {
        if self.options.compose.is_empty() {
            return Ok(());
        }
        let vars = self.with_extra_vars(self.vars(host, inventory)?);
        for (name, expression, span) in self.options.compose.iter_spanned() {
            let failed = || format!("Could not set {name} for host {}", inventory.host(host).name());
            if let Some(value) = self.tolerate(self.evaluate(expression, &vars), failed)? {
                inventory.set_host_variable(host, name, value, span);
            }
        }
        Ok(())
    }

    fn join_groups(&self, host: HostId, vars: &Map, inventory: &mut Inventory) -> Result<()> {
        for (name, condition) in self.options.groups.iter() {
            let name = safe_name(&name.to_text());
            let failed = || format!("cannot put the host {} in the group {name}", inventory.host(host).name());
            if self.tolerate(self.reading.sources.templating.condition(condition, vars), failed)? == Some(true) {
                let group = inventory.add_group(&name)?;
                inventory.add_to_group(group, host);
            }
        }
        Ok(())
    }

    fn join_keyed_groups(&self, entry: &Keyed, host: HostId, vars: &Map, inventory: &mut Inventory) -> Result<()> {
        let failed =
            || format!("cannot name a group for the host {} from the key {}", inventory.host(host).name(), entry.key);
        let Some(key) = self.tolerate(self.evaluate(&entry.key, vars), failed)? else { return Ok(()) };
        let names = entry.bare_names(&key)?;
        if names.is_empty() {
            let is_collection = matches!(key, Value::List(_) | Value::Map(_));
            let empty = Diagnostic::parse_error("the key is missing, or gives nothing").at(entry.key.span());
            return if is_collection { Ok(()) } else { self.tolerate(Err::<(), _>(empty), failed).map(drop) };
        }
        let parent = self.reading.sources.templating.render(&entry.parent_group, vars);
        let Some(parent) = self.tolerate(parent, failed)? else { return Ok(()) };
        let separator = if entry.prefix.is_empty() && !self.options.leading_separator { "" } else { &entry.separator };
        for name in names {
            let group = inventory.add_group(&safe_name(&format!("{}{separator}{name}", entry.prefix)))?;
            inventory.add_to_group(group, host);
            if let Some(parent) = parent.as_ref().filter(|parent| parent.is_truthy()) {
                let parent = inventory.add_group(&safe_name(&parent.to_text()))?;
                inventory.add_child(parent, group)?;
            }
        }
        Ok(())
    }
}

impl Keyed {
    fn parse(entry: &Value, reading: &Reading) -> Result<Self> {
        let refuse = |message: &str| Diagnostic::parse_error(message).at(entry.span());
        let map = entry.as_map().ok_or_else(|| refuse("each entry of `keyed_groups` is a dictionary with a `key`"))?;
        let keyed = Self::resolve(reading.config(), &Overrides::direct(map))?;
        if keyed.default_value.is_some() && keyed.trailing_separator.is_some() {
            return Err(refuse(
                "`default_value` and `trailing_separator` are mutually exclusive in an entry of `keyed_groups`",
            ));
        }
        Ok(keyed)
    }

    /// The groups that the value `key` names, without the prefix.
    fn bare_names(&self, key: &Value) -> Result<Vec<Text>> {
        let is_blank = |value: &Value| value.is_none() || value.as_str() == Some("");
        let or_default = |value: &Value| match &self.default_value {
            Some(default) if is_blank(value) => default.into(),
            _ => value.to_text(),
        };
        let pair = |(name, value): (&Value, &Value)| match self.trailing_separator {
            Some(false) if is_blank(value) => name.to_text(),
            _ => format!("{name}{}{}", self.separator, or_default(value)).into(),
        };
        Ok(match key {
            _ if is_blank(key) && self.default_value.is_some() => vec![or_default(key)],
            _ if !key.is_truthy() => Vec::new(),
            Value::Str(name) => vec![name.clone()],
            Value::List(names) => names.iter().map(or_default).collect(),
            Value::Map(pairs) => pairs.iter().map(pair).collect(),
            other => {
                let message =
                    format!("a group's key has to give a string, a list or a dictionary, not {}", other.describe());
                return Err(Diagnostic::parse_error(message).at(self.key.span()).help("add `| string` to the key"));
            }
        })
    }
}
