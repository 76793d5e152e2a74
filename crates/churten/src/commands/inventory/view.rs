//! The variables that `churten inventory` shows: as they are written, and without the magic ones.

use std::sync::Arc;

use churten_engine::Project;
use churten_inventory::{GroupId, HostId, Inventory, VarsDirectory};
use churten_source::Result;
use churten_template::Scope;
use churten_value::{Map, Text, Value};
use churten_vars::{Level, Site};

pub struct View<'a> {
    pub inventory: &'a Inventory,
    project: &'a Project,
    site: Site,
    directories: Vec<Arc<VarsDirectory>>,
}

impl<'a> View<'a> {
    pub fn new(project: &'a Project, inventory: &'a Inventory) -> Self {
        let of_playbook = project.config().paths.playbook_dir.iter();
        let of_playbook =
            of_playbook.map(|base| VarsDirectory::new(project.loader(), base).with_plugins(project.python().clone()));
        let directories = inventory.vars_directories().iter().cloned().chain(of_playbook.map(Arc::new)).collect();
        Self { inventory, project, site: project.site(&project.options().base_dir), directories }
    }

    /// All that a host has, or for an export only what is its own.
    pub fn host_vars(&self, id: HostId) -> Result<Map> {
        let host = self.inventory.host(id);
        let mut vars = match self.project.config().inventory.export {
            true => self.with_files(host.vars(), |directory| directory.host(host.name()))?,
            false => self.all_vars(id)?,
        };
        vars.retain(|name, _| !matches!(name.as_str(), Some("inventory_file" | "inventory_dir" | "ansible_facts")));
        if let Some(python) = vars.get_mut("ansible_python_interpreter")
            && host.is_implicit()
            && host.vars().get("ansible_python_interpreter") == Some(python)
        {
            *python = churten_python::playbook_python(self.project.config()).into();
        }
        Ok(vars)
    }

    pub fn group_vars(&self, id: GroupId) -> Result<Map> {
        let group = self.inventory.group(id);
        let mut vars = self.with_files(group.vars(), |directory| directory.group(group.name()))?;
        vars.extend((group.priority() != 1).then_some(("ansible_group_priority", group.priority())));
        Ok(vars)
    }

    /// A group's variables if this is an export. Otherwise they are shown on its hosts.
    pub fn exported_vars(&self, id: GroupId) -> Result<Map> {
        if self.project.config().inventory.export { self.group_vars(id) } else { Ok(Map::new()) }
    }

    fn all_vars(&self, id: HostId) -> Result<Map> {
        let scope = self.project.scope(&self.site, Some(id))?;
        let written = |name: Text| -> Option<(Text, Value)> {
            let definition = scope.definition(&name).filter(|definition| definition.level != Level::Magic)?;
            Some((name, definition.value))
        };
        Ok(scope.names().into_iter().filter_map(written).collect())
    }

    fn with_files(&self, own: &Map, read: impl Fn(&VarsDirectory) -> Result<Map>) -> Result<Map> {
        let mut vars = own.clone();
        for directory in &self.directories {
            self.project.config().combine(&mut vars, &read(directory)?);
        }
        Ok(vars)
    }
}
