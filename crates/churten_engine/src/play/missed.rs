//! The steps that an unreachable host has missed.
//!
//! In Ansible such a host keeps its place in the play, and `meta: clear_host_errors` lets it go on from there. So each
//! step that its group finishes without it is noted, and once it is pardoned it walks them alone before it rejoins.

use std::sync::Arc;

use churten_inventory::HostId;
use churten_playbook::{Block, Step};
use foldhash::HashMap;

#[derive(Default)]
pub(super) struct MissedSteps(HashMap<HostId, Vec<Step>>);

impl MissedSteps {
    pub fn add(&mut self, hosts: &[HostId], step: &Step) {
        for &host in hosts {
            self.0.entry(host).or_default().push(step.clone());
        }
    }

    /// What `host` has missed in a part of a block still leads to `rescue` and `always`.
    pub fn wrap_in_block(&mut self, host: HostId, rescue: &[Step], always: &[Step]) {
        let rest = Block { block: self.take(host), rescue: rescue.to_vec(), always: always.to_vec() };
        self.0.insert(host, vec![Step::Block(Arc::new(rest))]);
    }

    pub fn take(&mut self, host: HostId) -> Vec<Step> {
        self.0.remove(&host).unwrap_or_default()
    }
}
