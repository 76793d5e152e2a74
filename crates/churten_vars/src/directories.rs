//! A host's layers from the inventory, and from `group_vars` and `host_vars`.

use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock};

use churten_inventory::{Entity, GroupId, HostId, Inventory, Validity, VarsDirectory};
use churten_source::{Diagnostic, Result, notices};
use churten_value::{List, Map, Text, map};
use foldhash::HashMap;

use crate::layer::Layers;
use crate::{Level, Variables, warn_if_reserved};

/// The directories of a playbook, with the layers that hosts have there.
pub(crate) struct Directories {
    of_playbook: Vec<Arc<VarsDirectory>>,
    hosts: RwLock<HashMap<HostId, Built>>,
}

struct Built {
    /// The host's.
    revision: u64,
    validity: Validity,
    layers: Arc<HostLayers>,
}

pub(crate) struct HostLayers {
    pub name: Text,
    pub address: Text,
    pub layers: Layers,
}

/// What the inventory says of a host, copied so that no file is read while it is locked.
struct Listing {
    name: Text,
    address: Text,
    vars: Map,
    magic: Map,
    all_vars: Map,
    groups: Vec<(Text, Map)>,
    directories: Vec<Arc<VarsDirectory>>,
}

impl Listing {
    fn of(inventory: &Inventory, id: HostId) -> Self {
        let host = inventory.host(id);
        let groups = inventory.groups_of(id).iter().filter(|&&group| group != GroupId::ALL);
        Self {
            address: if host.is_implicit() { host.address().into() } else { host.name().clone() },
            vars: host.vars().clone(),
            magic: magic(host.name(), host.short_name(), inventory.group_names(id)),
            groups: groups
                .map(|&id| inventory.group(id))
                .map(|group| (group.name().clone(), group.vars().clone()))
                .collect(),
            ..Self::unlisted(inventory, host.name(), Map::new())
        }
    }

    fn unlisted(inventory: &Inventory, name: &Text, magic: Map) -> Self {
        Self {
            name: name.clone(),
            address: name.clone(),
            vars: Map::new(),
            magic,
            all_vars: inventory.group(GroupId::ALL).vars().clone(),
            groups: Vec::new(),
            directories: inventory.vars_directories().to_vec(),
        }
    }
}

fn magic(name: &Text, short_name: &str, group_names: List) -> Map {
    map! { "inventory_hostname" => name, "inventory_hostname_short" => short_name, "group_names" => group_names }
}

impl Directories {
    pub fn new(variables: &Variables, paths: &[PathBuf]) -> Self {
        let directory =
            |path| VarsDirectory::new(&variables.loader, path).with_plugins(variables.outside.plugins.clone());
        let of_playbook = paths.iter().map(directory).map(Arc::new).collect();
        Self { of_playbook, hosts: RwLock::default() }
    }

    pub fn forget_hosts(&self) {
        self.hosts.write().unwrap_or_else(PoisonError::into_inner).clear();
    }

    pub fn host(&self, variables: &Variables, id: HostId, validity: Validity) -> Result<Arc<HostLayers>> {
        // What a vars plugin says may be different each time.
        let may_reuse = !variables.outside.plugins.has_vars_plugins("task");
        let (revision, listing) = {
            let inventory = variables.inventory();
            let revision = inventory.host(id).revision();
            match self.hosts.read().unwrap_or_else(PoisonError::into_inner).get(&id) {
                Some(built) if may_reuse && built.revision == revision && built.validity >= validity => {
                    return Ok(built.layers.clone());
                }
                _ => (revision, Listing::of(&inventory, id)),
            }
        };
        let layers = self.stack(variables, listing, validity)?;
        self.hosts
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(id, Built { revision, validity, layers: layers.clone() });
        Ok(layers)
    }

    /// The layers of a delegate that the inventory does not have.
    pub fn unlisted(&self, variables: &Variables, name: &Text) -> Result<Arc<HostLayers>> {
        let magic = magic(name, name.split('.').next().unwrap_or_default(), List::new());
        let listing = Listing::unlisted(&variables.inventory(), name, magic);
        self.stack(variables, listing, variables.until_files_change())
    }

    fn stack(&self, variables: &Variables, host: Listing, validity: Validity) -> Result<Arc<HostLayers>> {
        let mut stack = Stack { layers: Layers::default(), validity };
        let all = [Entity::Group("all")];
        let groups: Vec<Entity> = host.groups.iter().map(|(name, _)| Entity::Group(name)).collect();
        for source in &variables.config().variables.precedence {
            match source.as_str() {
                "all_inventory" => stack.push(Level::Group, &host.all_vars),
                "groups_inventory" => host.groups.iter().for_each(|(_, vars)| stack.push(Level::Group, vars)),
                "all_plugins_inventory" => stack.read(Level::Group, &host.directories, &all)?,
                "all_plugins_play" => stack.read(Level::Group, &self.of_playbook, &all)?,
                "groups_plugins_inventory" => stack.read(Level::Group, &host.directories, &groups)?,
                "groups_plugins_play" => stack.read(Level::Group, &self.of_playbook, &groups)?,
                "plugins_by_group" => {
                    let directories = [&host.directories[..], &self.of_playbook].concat();
                    groups.iter().try_for_each(|group| stack.read(Level::Group, &directories, &[*group]))?;
                }
                other => notices::warn(Diagnostic::warning(format!(
                    "{other} is not a layer of variables, and is left out of `precedence`"
                ))),
            }
        }
        stack.push(Level::Host, &host.vars);
        stack.layers.push(Level::Magic, &host.magic);
        stack.read(Level::Host, &host.directories, &[Entity::Host(&host.name)])?;
        stack.read(Level::Host, &self.of_playbook, &[Entity::Host(&host.name)])?;
        Ok(Arc::new(HostLayers { name: host.name, address: host.address, layers: stack.layers }))
    }
}

struct Stack {
    layers: Layers,
    validity: Validity,
}

impl Stack {
    fn push(&mut self, level: Level, vars: &Map) {
        warn_if_reserved(vars);
        self.layers.push(level, vars);
    }

    fn read(&mut self, level: Level, directories: &[Arc<VarsDirectory>], entities: &[Entity]) -> Result<()> {
        for directory in directories {
            directory.layers(entities, self.validity, &mut |vars| self.push(level, vars))?;
        }
        Ok(())
    }
}
