//! Which hosts are still in a play.

use std::sync::Arc;

use churten_inventory::HostId;
use churten_value::List;
use churten_vars::Site;
use foldhash::{HashMap, HashSet};

use crate::Project;
use crate::tally::Tally;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Running,
    /// It skips tasks until a `rescue` or an `always` takes it in.
    Failed,
    /// It skips what is left of its role.
    LeavingRole,
    /// It is unreachable, was ended by `meta`, or was lost before this play.
    Out,
}

pub(super) struct Roster {
    /// A host that is not listed is running.
    standings: HashMap<HostId, Standing>,
    /// All the play's hosts, in every batch.
    all: Named,
    batch: Named,
    /// The hosts that `ansible_play_hosts` leaves out. One that is doing an `always` after a failure is among them.
    removed: HashSet<HostId>,
    is_published: bool,
    /// How often `clear_host_errors` has run.
    pub pardons: usize,
}

/// Hosts, and their names in the same order.
#[derive(Clone)]
pub(super) struct Named {
    hosts: Arc<[HostId]>,
    names: List,
}

impl Named {
    pub fn new(project: &Project, hosts: &[HostId]) -> Self {
        let inventory = project.variables().inventory();
        Self { hosts: hosts.into(), names: hosts.iter().map(|&host| inventory.host(host).name()).collect() }
    }

    /// The list changes with each batch and each failure, and is seldom read.
    fn names_of(&self, keep: impl Fn(HostId) -> bool) -> List {
        let (names, kept) = (self.names.clone(), (0..self.hosts.len()).filter(|&index| keep(self.hosts[index])));
        let kept: Vec<usize> = kept.collect();
        List::deferred(kept.len(), move || kept.iter().map(|&index| names[index].clone()).collect())
    }
}

impl Roster {
    pub fn new(tally: &Tally, all: Named, batch: Named) -> Self {
        let lost = batch.hosts.iter().filter(|&&host| tally.has_lost(host));
        Self {
            standings: lost.map(|&host| (host, Standing::Out)).collect(),
            all,
            batch,
            removed: tally.failed.union(&tally.unreachable).copied().collect(),
            is_published: false,
            pardons: 0,
        }
    }

    pub fn standing(&self, host: HostId) -> Standing {
        self.standings.get(&host).copied().unwrap_or(Standing::Running)
    }

    pub fn with_standing(&self, hosts: &[HostId], standing: Standing) -> Vec<HostId> {
        hosts.iter().copied().filter(|&host| self.standing(host) == standing).collect()
    }

    /// Gives those of `hosts` that have one standing another, and returns them.
    pub fn change(&mut self, hosts: &[HostId], from: Standing, to: Standing) -> Vec<HostId> {
        let changed = self.with_standing(hosts, from);
        self.standings.extend(changed.iter().map(|&host| (host, to)));
        changed
    }

    /// Takes a host out of the play's lists of hosts, with the given standing.
    pub fn remove(&mut self, host: HostId, standing: Standing) {
        self.standings.insert(host, standing);
        self.is_published &= !self.removed.insert(host);
    }

    /// Ends the play for hosts that have not failed.
    pub fn end_all(&mut self, hosts: &[HostId]) {
        for &host in hosts {
            if self.standing(host) != Standing::Failed {
                self.remove(host, Standing::Out);
            }
        }
    }

    pub fn set_all(&mut self, all: Named) {
        self.all = all;
        self.is_published = false;
    }

    /// Brings `ansible_play_hosts` and its like up to date.
    pub fn publish(&mut self, site: &mut Site) {
        if std::mem::replace(&mut self.is_published, true) {
            return;
        }
        let remaining = |named: &Named| match self.removed.is_empty() {
            true => named.names.clone(),
            false => named.names_of(|host| !self.removed.contains(&host)),
        };
        let failed = self.batch.names_of(|host| self.standing(host) == Standing::Failed);
        if let Some(play) = site.play_mut() {
            play.set_hosts(self.all.names.clone(), remaining(&self.all), remaining(&self.batch), failed);
        }
    }
}
