//! Which hosts have been through which roles, so that a role runs once for each.

use churten_inventory::HostId;
use churten_playbook::{RoleKey, Task};
use foldhash::{HashMap, HashSet};

#[derive(Default)]
pub(super) struct RoleProgress {
    /// The hosts on which one of the role's tasks was not skipped.
    begun: HashMap<RoleKey, HashSet<HostId>>,
    completed: HashMap<RoleKey, HashSet<HostId>>,
}

impl RoleProgress {
    pub fn note_begun(&mut self, role: &RoleKey, host: HostId) {
        self.begun.entry(role.clone()).or_default().insert(host);
    }

    /// `hosts` have come to the role's end. That counts only for those on which it did something.
    pub fn note_end(&mut self, role: &RoleKey, hosts: &[HostId]) {
        let Some(begun) = self.begun.get(role) else { return };
        self.completed.entry(role.clone()).or_default().extend(hosts.iter().filter(|host| begun.contains(host)));
    }

    /// Those of `hosts` that have not been through the task's role before.
    pub fn due(&self, task: &Task, mut hosts: Vec<HostId>) -> Vec<HostId> {
        let role =
            task.role.as_ref().map(|scope| &scope.role).filter(|role| !role.allow_duplicates && !task.is_handler);
        if let Some(completed) = role.and_then(|role| self.completed.get(&role.key)) {
            hosts.retain(|host| !completed.contains(host));
        }
        hosts
    }
}
