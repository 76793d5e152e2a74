//! Reading an inventory.

use std::sync::{Arc, OnceLock};

use churten_config::Config;
use churten_source::Result;
use churten_value::{List, Map, Text};
use foldhash::{HashMap, HashSet};

use crate::{Change, Group, GroupId, Host, HostId, VarsDirectory, is_localhost};

#[derive(Clone)]
pub struct Inventory {
    pub(crate) config: Arc<Config>,
    pub(crate) hosts: Vec<Host>,
    pub(crate) host_ids: HashMap<Text, HostId>,
    pub(crate) listed: Vec<HostId>,
    /// The first listed host with one of the controller's names.
    pub(crate) localhost: Option<HostId>,
    pub(crate) groups: Vec<Group>,
    pub(crate) group_ids: HashMap<Text, GroupId>,
    /// `inventory_file` and `inventory_dir` for the hosts that are being added.
    pub(crate) source_vars: Map,
    pub(crate) vars_directories: Vec<Arc<VarsDirectory>>,
    pub(crate) limit: Vec<String>,
    /// What tasks changed, to be done again after a refresh.
    pub(crate) changes: Vec<Change>,
    pub(crate) revision: u64,
    pub(crate) groups_variable: OnceLock<Map>,
    /// Whether each host is within the limit.
    pub(crate) within_limit: OnceLock<Result<Vec<bool>>>,
}

impl Inventory {
    /// An inventory with only `all`, `ungrouped` and the implicit localhost.
    pub fn new(config: Arc<Config>) -> Self {
        let mut groups = vec![Group::new("all".into()), Group::new("ungrouped".into())];
        groups[GroupId::ALL.index()].children.push(GroupId::UNGROUPED);
        groups[GroupId::UNGROUPED.index()].parents.push(GroupId::ALL);
        groups[GroupId::UNGROUPED.index()].depth = 1;
        Self {
            config,
            hosts: vec![Host::implicit()],
            host_ids: HashMap::default(),
            listed: Vec::new(),
            localhost: None,
            group_ids: groups.iter().zip(0..).map(|(group, id)| (group.name.clone(), GroupId(id))).collect(),
            groups,
            source_vars: crate::edit::source_vars(None),
            vars_directories: Vec::new(),
            limit: Vec::new(),
            changes: Vec::new(),
            revision: 0,
            groups_variable: OnceLock::new(),
            within_limit: OnceLock::new(),
        }
    }

    pub fn host(&self, id: HostId) -> &Host {
        &self.hosts[id.index()]
    }

    pub fn group(&self, id: GroupId) -> &Group {
        &self.groups[id.index()]
    }

    /// The listed hosts, in the order in which they were first met. The implicit localhost is not among them.
    pub fn hosts(&self) -> &[HostId] {
        &self.listed
    }

    pub fn groups(&self) -> impl ExactSizeIterator<Item = GroupId> + use<> {
        (0..self.groups.len() as u32).map(GroupId)
    }

    /// One more than the highest [`HostId::index`].
    pub fn host_capacity(&self) -> usize {
        self.hosts.len()
    }

    /// The listed host of this name.
    pub fn listed_host(&self, name: &str) -> Option<HostId> {
        self.host_ids.get(name).copied().filter(|&id| self.host(id).is_listed)
    }

    /// The host of this name. The controller's names always lead to one, the implicit localhost if need be.
    pub fn find_host(&self, name: &str) -> Option<HostId> {
        let implicit = || {
            self.host(HostId::IMPLICIT_LOCALHOST).name.get_or_init(|| name.into());
            HostId::IMPLICIT_LOCALHOST
        };
        self.listed_host(name).or_else(|| is_localhost(name).then(|| self.localhost.unwrap_or_else(implicit)))
    }

    pub fn find_group(&self, name: &str) -> Option<GroupId> {
        self.group_ids.get(name).copied()
    }

    /// The groups that a host is in, with their ancestors, weakest first: by depth, then priority, then name.
    /// `all` comes first, except that the implicit localhost is in no group until a task puts it in one.
    pub fn groups_of(&self, host: HostId) -> &Arc<[GroupId]> {
        let host = self.host(host);
        host.all_groups.get_or_init(|| {
            let mut groups = self.reachable(&host.direct_groups, Group::parents);
            groups.sort_unstable_by_key(|&id| (self.group(id).depth, self.group(id).priority, self.group(id).name()));
            groups.into()
        })
    }

    /// `group_names`.
    pub fn group_names(&self, host: HostId) -> List {
        let groups = self.groups_of(host).iter().filter(|&&id| id != GroupId::ALL);
        let mut names: Vec<&Text> = groups.map(|&id| self.group(id).name()).collect();
        names.sort_unstable();
        names.into_iter().cloned().collect()
    }

    /// The hosts that a group lists itself.
    pub fn own_hosts(&self, group: GroupId) -> impl Iterator<Item = HostId> {
        let added = self.group(group).added_hosts.iter().copied();
        added.filter(move |&host| self.host(host).direct_groups.contains(&group))
    }

    /// The hosts of a group and of those below it, nearest first.
    pub fn members(&self, group: GroupId) -> &Arc<[HostId]> {
        self.group(group).members.get_or_init(|| {
            let mut seen = HashSet::default();
            if group == GroupId::ALL {
                seen.insert(HostId::IMPLICIT_LOCALHOST);
            }
            let hosts = self.reachable(&[group], Group::children).into_iter().flat_map(|id| self.own_hosts(id));
            hosts.filter(|&host| seen.insert(host)).collect()
        })
    }

    /// `groups`: the names of each group's members.
    pub fn groups_variable(&self) -> &Map {
        let names = |id| self.members(id).iter().map(|&host| self.host(host).name()).collect::<List>();
        let entry = |id| (self.group(id).name.clone(), self.group(id).member_names.get_or_init(|| names(id)).clone());
        self.groups_variable.get_or_init(|| self.groups().map(entry).collect())
    }

    /// The directories of the sources, weakest first, for their `group_vars` and `host_vars`.
    pub fn vars_directories(&self) -> &[Arc<VarsDirectory>] {
        &self.vars_directories
    }

    /// Changes whenever anything does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// `start` and every group that `step` leads to from there, breadth first.
    pub(crate) fn reachable(&self, start: &[GroupId], step: impl Fn(&Group) -> &[GroupId]) -> Vec<GroupId> {
        let mut found = start.to_vec();
        let mut seen: HashSet<GroupId> = start.iter().copied().collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            found.extend(step(self.group(id)).iter().filter(|&&other| seen.insert(other)));
            next += 1;
        }
        found
    }
}
