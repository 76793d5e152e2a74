//! What `add_host` and `group_by` do to an inventory. Neither takes longer in a large one.

use churten_source::{Diagnostic, Result};
use churten_value::{Map, Text};

use crate::{GroupId, HostId, Inventory};

#[derive(Clone, Debug)]
pub enum Change {
    /// Adds a host, or gives one that is there more variables and groups.
    AddHost { name: Text, groups: Vec<Text>, vars: Map },
    /// Puts a host in a group, and that group in `parents`.
    AddToGroup { host: HostId, group: Text, parents: Vec<Text> },
}

impl Inventory {
    /// Makes a task's change, which also outlives a refresh, and says whether anything is different.
    pub fn apply(&mut self, change: Change) -> Result<bool> {
        let before = self.revision;
        match &change {
            Change::AddHost { name, groups, vars } => self.add_task_host(name, groups, vars)?,
            Change::AddToGroup { host, group, parents } => self.group_host(*host, group, parents)?,
        }
        self.changes.push(change);
        Ok(self.revision != before)
    }

    /// An inventory without hosts or groups, in which a host that comes back gets the id that it has here.
    pub(crate) fn emptied(&self) -> Self {
        let mut empty =
            Self { host_ids: self.host_ids.clone(), limit: self.limit.clone(), ..Self::new(self.config.clone()) };
        empty.hosts.clone_from(&self.hosts);
        empty.revision = self.revision;
        for id in (0..self.hosts.len() as u32).map(HostId) {
            let host = empty.host_mut(id);
            host.is_listed = false;
            host.direct_groups.clear();
        }
        empty
    }

    /// Makes the changes that tasks made to `earlier`, for the hosts that are still there.
    pub(crate) fn replay(&mut self, earlier: &Self) -> Result<()> {
        for change in &earlier.changes {
            if !matches!(change, Change::AddToGroup { host, .. } if !self.host(*host).is_present()) {
                self.apply(change.clone())?;
            }
        }
        Ok(())
    }

    fn add_task_host(&mut self, name: &str, groups: &[Text], vars: &Map) -> Result<()> {
        let is_new = self.listed_host(name).is_none();
        let host = self.add_host(name, None)?;
        if is_new {
            self.add_to_group(GroupId::ALL, host);
        }
        let mut combined = self.host(host).vars.clone();
        self.config.combine(&mut combined, vars);
        if combined != self.host(host).vars {
            self.host_mut(host).vars = combined;
        }
        for group in groups {
            let group = self.add_group(group)?;
            self.settle_group(group)?;
            self.add_to_group(group, host);
        }
        self.settle_host(host);
        Ok(())
    }

    fn group_host(&mut self, host: HostId, group: &str, parents: &[Text]) -> Result<()> {
        if !self.host(host).is_present() {
            return Err(Diagnostic::error(format!("{} cannot be matched in inventory", self.host(host).name())));
        }
        let group = self.add_group(group)?;
        for parent in parents {
            let parent = self.add_group(parent)?;
            self.settle_group(parent)?;
            self.add_child(parent, group)?;
        }
        self.settle_group(group)?;
        if !self.groups_of(host).contains(&group) {
            self.add_to_group(group, host);
            self.settle_host(host);
        }
        Ok(())
    }
}
