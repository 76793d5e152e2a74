//! Which hosts are still in a play.

use std::sync::Arc;

use churten_inventory::HostId;
use churten_value::{List, Value};
use churten_vars::Site;
use foldhash::{HashMap, HashSet};

use crate::Project;
use crate::tally::Tally;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HostState {
    Running,
    /// It skips tasks until a `rescue` or an `always` takes it in.
    Failed,
    /// It skips what is left of its role.
    LeavingRole,
    Unreachable,
    /// It was unreachable until `clear_host_errors`, and has yet to do what it missed.
    Pardoned,
    /// It was ended by `meta`, or failed before this play.
    Out,
}

impl HostState {
    pub fn is_absent(self) -> bool {
        matches!(self, Self::Unreachable | Self::Pardoned)
    }
}

pub(super) struct PlayHosts {
    /// A host that is not listed is running.
    states: HashMap<HostId, HostState>,
    /// All the play's hosts, in every batch.
    all: HostList,
    batch: HostList,
    /// The hosts that `ansible_play_hosts` leaves out. One that is doing an `always` after a failure is among them.
    removed: HashSet<HostId>,
    is_published: bool,
    /// How often `clear_host_errors` has run.
    pub pardons: usize,
    has_had_unreachable: bool,
}

/// Hosts, and their names in the same order.
#[derive(Clone)]
pub(super) struct HostList {
    hosts: Arc<[HostId]>,
    names: List,
    /// Those that follow `names`. Adding one does not copy the others.
    added_names: List,
}

impl HostList {
    pub fn new(project: &Project, hosts: &[HostId]) -> Self {
        let inventory = project.variables().inventory();
        let names = hosts.iter().map(|&host| inventory.host(host).name()).collect();
        Self { hosts: hosts.into(), names, added_names: List::new() }
    }

    fn name(&self, index: usize) -> Value {
        self.names.get(index).unwrap_or_else(|| &self.added_names[index - self.names.len()]).clone()
    }

    /// The list changes with each batch and each failure, and is seldom read.
    fn names_of(&self, keep: impl Fn(HostId) -> bool) -> List {
        let (named, kept) = (self.clone(), (0..self.hosts.len()).filter(|&index| keep(self.hosts[index])));
        let kept: Vec<usize> = kept.collect();
        List::deferred(kept.len(), move || kept.iter().map(|&index| named.name(index)).collect())
    }

    fn all_names(&self) -> List {
        if self.added_names.is_empty() {
            return self.names.clone();
        }
        let parts = [self.names.clone(), self.added_names.clone()];
        List::deferred(self.hosts.len(), move || parts.iter().flatten().cloned().collect())
    }
}

impl PlayHosts {
    pub fn new(tally: &Tally, all: HostList, batch: HostList) -> Self {
        let lost = batch.hosts.iter().filter(|&&host| tally.has_lost(host));
        let state_of = |host| if tally.failed.contains(host) { HostState::Out } else { HostState::Unreachable };
        Self {
            states: lost.map(|host| (*host, state_of(host))).collect(),
            has_had_unreachable: !tally.unreachable.is_empty(),
            all,
            batch,
            removed: tally.failed.union(&tally.unreachable).copied().collect(),
            is_published: false,
            pardons: 0,
        }
    }

    pub fn state_of(&self, host: HostId) -> HostState {
        self.states.get(&host).copied().unwrap_or(HostState::Running)
    }

    pub fn in_state(&self, hosts: &[HostId], state: HostState) -> Vec<HostId> {
        hosts.iter().copied().filter(|&host| self.state_of(host) == state).collect()
    }

    /// Those of `hosts` that are unreachable, or have yet to catch up.
    pub fn absent(&self, hosts: &[HostId]) -> Vec<HostId> {
        if !self.has_had_unreachable {
            return Vec::new();
        }
        hosts.iter().copied().filter(|&host| self.state_of(host).is_absent()).collect()
    }

    /// Gives those of `hosts` that have one state another, and returns them.
    pub fn change(&mut self, hosts: &[HostId], from: HostState, to: HostState) -> Vec<HostId> {
        let changed = self.in_state(hosts, from);
        self.states.extend(changed.iter().map(|&host| (host, to)));
        changed
    }

    /// Takes a host out of the play's lists of hosts, with the given state.
    pub fn remove(&mut self, host: HostId, state: HostState) {
        self.states.insert(host, state);
        self.has_had_unreachable |= state == HostState::Unreachable;
        self.is_published &= !self.removed.insert(host);
    }

    /// Ends the play for hosts that have not failed.
    pub fn end_all(&mut self, hosts: &[HostId]) {
        for &host in hosts {
            if self.state_of(host) != HostState::Failed {
                self.remove(host, HostState::Out);
            }
        }
    }

    pub fn set_all(&mut self, all: HostList) {
        self.all = all;
        self.is_published = false;
    }

    /// As in Ansible, what `add_host` adds is listed among the play's hosts, though it runs none of its tasks.
    pub fn add_to_all(&mut self, project: &Project, mut hosts: Vec<HostId>) {
        let mut is_listed = vec![false; project.variables().inventory().host_capacity()];
        self.all.hosts.iter().for_each(|host| is_listed[host.index()] = true);
        hosts.retain(|host| !std::mem::replace(&mut is_listed[host.index()], true));
        self.all.added_names = self.all.added_names.followed_by(&HostList::new(project, &hosts).names);
        self.all.hosts = [&self.all.hosts[..], &hosts].concat().into();
        self.is_published = false;
    }

    /// Brings `ansible_play_hosts` and its like up to date.
    pub fn publish(&mut self, site: &mut Site) {
        if std::mem::replace(&mut self.is_published, true) {
            return;
        }
        let remaining = |named: &HostList| match self.removed.is_empty() {
            true => named.all_names(),
            false => named.names_of(|host| !self.removed.contains(&host)),
        };
        let failed = self.batch.names_of(|host| self.state_of(host) == HostState::Failed);
        if let Some(play) = site.play_mut() {
            play.set_hosts(self.all.all_names(), remaining(&self.all), remaining(&self.batch), failed);
        }
    }
}
