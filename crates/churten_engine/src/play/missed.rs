//! The steps that an unreachable host has missed.
//!
//! In Ansible such a host keeps its place in the play, and `meta: clear_host_errors` lets it go on from there. So each
//! step that its group finishes without it is noted, and once it is pardoned it walks them alone before it rejoins.

use std::sync::Arc;

use churten_inventory::HostId;
use churten_playbook::{Block, Step};

use super::{Halt, PlayRun, Standing, Surroundings};

impl PlayRun<'_> {
    /// Those of `hosts` that are unreachable, or have yet to catch up.
    pub(super) fn absent(&self, hosts: &[HostId]) -> Vec<HostId> {
        let roster = &self.state().roster;
        if !roster.has_had_unreachable {
            return Vec::new();
        }
        hosts.iter().copied().filter(|&host| roster.standing(host).is_absent()).collect()
    }

    pub(super) fn note_missed(&self, hosts: &[HostId], step: &Step) {
        for &host in hosts {
            self.state().missed.entry(host).or_default().push(step.clone());
        }
    }

    /// Takes the hosts that were lost in a part of a block out of `hosts`. What they missed there still leads to
    /// `rescue` and `always`.
    pub(super) fn leave_absent_behind(&self, hosts: &mut Vec<HostId>, rescue: &[Step], always: &[Step]) {
        let absent = self.absent(hosts);
        if absent.is_empty() {
            return;
        }
        let state = &mut *self.state();
        for host in absent {
            let block = state.missed.remove(&host).unwrap_or_default();
            let rest = Block { block, rescue: rescue.to_vec(), always: always.to_vec() };
            state.missed.insert(host, vec![Step::Block(Arc::new(rest))]);
        }
        hosts.retain(|&host| !state.roster.standing(host).is_absent());
    }

    /// Has those of `hosts` that were pardoned do what they missed.
    pub(super) fn catch_up(&self, hosts: &[HostId], around: Surroundings) -> Result<(), Halt> {
        let pardoned = self.state().roster.change(hosts, Standing::Pardoned, Standing::Running);
        for host in pardoned {
            let steps = self.state().missed.remove(&host).unwrap_or_default();
            self.walk(&steps, &[host], around)?;
        }
        Ok(())
    }
}
