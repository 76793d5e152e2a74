//! What earlier plays have left for later ones.

use std::rc::Rc;

use churten_inventory::HostId;
use churten_value::Text;
use foldhash::{HashMap, HashSet};

use crate::model::audience::Audience;
use crate::model::state::State;

/// Some hosts of the inventory, or with `None` any host.
pub(super) type Hosts = Option<Rc<HashSet<HostId>>>;

#[derive(Default)]
pub(super) struct Carried {
    pub state: State,
    /// The hosts for which each variable has been set.
    holders: HashMap<Text, Vec<(Hosts, Audience)>>,
}

impl Carried {
    pub fn for_host(&self, host: Option<HostId>, audience: Audience) -> State {
        let may_include_host = |(hosts, theirs): &(Hosts, Audience)| match (hosts, host) {
            (Some(hosts), Some(host)) => hosts.contains(&host),
            _ => !(*theirs == Audience::Localhost && audience == Audience::Others),
        };
        let mut state = self.state.clone();
        state.variables.retain(|name, _| self.holders.get(name).is_some_and(|all| all.iter().any(may_include_host)));
        state
    }

    /// `end` is the state in which a play has left `hosts`.
    pub fn absorb(&mut self, end: &State, hosts: &Hosts, audience: Audience) {
        for name in end.assigned_names() {
            let earlier = self.state.variables.get(name);
            let merged = end.variables.get(name).map(|set| (name.clone(), set.clone().or(earlier)));
            self.state.variables.extend(merged);
            self.holders.entry(name.clone()).or_default().push((hosts.clone(), audience));
        }
        self.state.has_facts |= end.has_facts;
        self.state.has_run_program |= end.has_run_program;
        end.unseen.iter().for_each(|(names, level)| self.state.lose_track(names.clone(), *level));
        for group in end.changed_groups.iter().flatten() {
            let known = self.state.changed_groups.get_or_insert_default();
            if !known.contains(group) {
                known.push(group.clone());
            }
        }
        self.state.written_files.extend(end.written_files.iter().cloned());
        self.state.vouched.extend(end.vouched.iter().cloned());
    }
}
