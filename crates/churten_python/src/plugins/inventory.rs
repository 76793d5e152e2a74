//! Inventory plugins and vars plugins.

use churten_inventory::{Entity, ForeignPlugins, GroupId, Inventory};
use churten_loader::{Plugin, PluginKind};
use churten_source::Result;
use churten_value::{Map, Text, Value, map};
use parking_lot::Mutex;
use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Python;
use crate::helper::NoTask;
use crate::memo::Memo;

/// What is known of the vars plugins, by the loader's generation. What they say is never kept: as in Ansible, they
/// are asked again for each task.
#[derive(Default)]
pub struct VarsPlugins {
    are_there_any: Memo<usize, bool>,
    /// The stages at which none of them runs.
    idle_stages: Mutex<HashSet<(usize, String)>>,
    is_outside_stages: AtomicBool,
    /// The inventory that they are being asked about, while that is not yet the run's.
    pub(super) unfinished: Mutex<Option<Inventory>>,
}

impl Python {
    /// From now on, vars plugins are asked whatever `run_vars_plugins` says, as for a listing of the inventory.
    pub fn leave_vars_stages(&self) {
        self.vars.is_outside_stages.store(true, Ordering::Relaxed);
    }

    fn vars_stage<'a>(&self, stage: &'a str) -> &'a str {
        if self.vars.is_outside_stages.load(Ordering::Relaxed) { "all" } else { stage }
    }
}

impl ForeignPlugins for Python {
    fn parse(
        &self,
        plugin: &Plugin,
        source: &str,
        earlier: &[String],
        use_cache: bool,
        inventory: &mut Inventory,
    ) -> Result<bool> {
        let known = describe(inventory).with("sources", earlier.to_vec());
        let arguments = map! { "name" => &plugin.name, "source" => source, "known" => known, "use_cache" => use_cache };
        let outcome = self.call_main(&NoTask, "inventory", arguments)?;
        let (Some(Value::Map(hosts)), Some(Value::Map(groups))) = (outcome.get("hosts"), outcome.get("groups")) else {
            return Ok(false);
        };
        adopt_hosts(inventory, hosts)?;
        groups.iter().try_for_each(|(name, group)| adopt_group(inventory, &name.to_text(), group))?;
        Ok(true)
    }

    fn has_vars_plugins(&self, stage: &str) -> bool {
        let generation = self.loader.generation();
        let are_there_any = self.vars.are_there_any.get_or_try(generation, || {
            let enabled = &self.loader.config().variables.plugins_enabled;
            Ok(enabled.iter().any(|name| !name.is_empty() && !name.ends_with("host_group_vars"))
                || !self.loader.plugin_files(PluginKind::Vars).is_empty())
        });
        are_there_any == Ok(true)
            && !self.vars.idle_stages.lock().contains(&(generation, self.vars_stage(stage).into()))
    }

    fn vars(&self, directory: &Path, entities: &[Entity], stage: &str) -> Result<[Map; 2]> {
        let (generation, stage) = (self.loader.generation(), self.vars_stage(stage));
        let describe = |entity: &Entity| match *entity {
            Entity::Group(name) => vec![Value::from(name), true.into()],
            Entity::Host(name) => vec![Value::from(name), false.into()],
        };
        let entities: Value = entities.iter().map(describe).collect();
        let arguments = map! { "directory" => Text::from(directory), "entities" => entities, "stage" => stage };
        let layers = self.call_main(&NoTask, "vars", arguments)?;
        if layers.is_none() {
            self.vars.idle_stages.lock().insert((generation, stage.into()));
        }
        Ok([0, 1].map(|index| layers.as_items().get(index).and_then(Value::as_map).cloned().unwrap_or_default()))
    }

    fn show_unfinished(&self, inventory: Option<&Inventory>) {
        *self.vars.unfinished.lock() = inventory.filter(|_| self.has_vars_plugins("inventory")).cloned();
    }
}

/// Plugins may read and change what earlier sources gave.
pub(super) fn describe(inventory: &Inventory) -> Map {
    let hosts = inventory.hosts().iter().map(|id| inventory.host(*id)).map(|host| (host.name(), host.vars().clone()));
    let group = |id: GroupId| {
        let group = inventory.group(id);
        let hosts: Value = inventory.own_hosts(id).map(|host| inventory.host(host).name()).collect();
        let children: Value = group.children().iter().map(|child| inventory.group(*child).name()).collect();
        (
            group.name(),
            map! { "vars" => group.vars().clone(), "hosts" => hosts, "children" => children, "priority" => group.priority() },
        )
    };
    map! { "hosts" => Map::from_iter(hosts), "groups" => Map::from_iter(inventory.groups().map(group)) }
}

fn adopt_hosts(inventory: &mut Inventory, hosts: &Map) -> Result<()> {
    let is_gone = |id: &_| !hosts.contains_key(inventory.host(*id).name());
    let removed: Vec<_> = inventory.hosts().iter().copied().filter(is_gone).collect();
    removed.into_iter().for_each(|host| inventory.remove_host(host));
    for (name, variables) in hosts.iter() {
        let host = inventory.add_host(&name.to_text(), None)?;
        inventory.set_host_variables(host, variables.as_map().unwrap_or(&Map::new()));
    }
    Ok(())
}

fn adopt_group(inventory: &mut Inventory, name: &str, described: &Value) -> Result<()> {
    let names = |key| described.get(key).map_or(&[][..], Value::as_items).iter().map(Value::to_text);
    let group = inventory.add_group(name)?;
    inventory.set_group_variables(group, described.get("vars").and_then(Value::as_map).unwrap_or(&Map::new()));
    for name in names("hosts") {
        let host = inventory.add_host(&name, None)?;
        inventory.add_to_group(group, host);
    }
    for name in names("children") {
        let child = inventory.add_group(&name)?;
        inventory.add_child(group, child)?;
    }
    Ok(())
}
