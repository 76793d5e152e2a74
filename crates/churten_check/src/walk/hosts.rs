//! The kinds of host that a play is checked for.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use churten_inventory::{GroupId, HostId};
use churten_playbook::Play;
use churten_template::Scope;
use churten_value::Text;
use churten_vars::{Level, Site};
use foldhash::{HashMap, HashSet};

use super::walker::Walker;
use crate::model::gaps::Gap;

/// A play is checked for no more kinds of host than this.
const MAX_KINDS: usize = 32;
/// With no more hosts than this, each is a kind of its own.
const FEW_HOSTS: usize = 8;

/// Hosts that are in the same groups, and have the same names and types of variables of their own.
pub(super) struct HostKind {
    pub first: HostId,
    pub hosts: Rc<HashSet<HostId>>,
    /// What a message calls them.
    pub label: Text,
}

/// Empty if the hosts are not known, or there are none.
pub(super) fn kinds_of_host(walker: &mut Walker, play: &Play, patterns: &[String]) -> Vec<HostKind> {
    let selected = walker.session.variables.inventory().select(patterns).unwrap_or_default();
    let is_few = selected.len() <= FEW_HOSTS;
    let mut kinds: Vec<Vec<HostId>> = Vec::new();
    let mut positions = HashMap::default();
    for host in selected {
        let groups = walker.session.variables.inventory().groups_of(host).clone();
        let traits = if is_few { host.index() as u64 } else { traits_of(walker, play, host) };
        let position = *positions.entry((groups, traits)).or_insert(kinds.len());
        kinds.resize_with(kinds.len().max(position + 1), Vec::new);
        kinds[position].push(host);
    }
    if kinds.len() > MAX_KINDS {
        walker.session.note_gap(Gap::Hosts, format!("'{}' ({MAX_KINDS} of {})", play.title(), kinds.len()));
    }
    let kind = |hosts: Vec<HostId>| HostKind {
        first: hosts[0],
        label: label(walker, hosts[0], hosts.len()),
        hosts: Rc::new(hosts.into_iter().collect()),
    };
    kinds.into_iter().take(MAX_KINDS).map(kind).collect()
}

fn traits_of(walker: &mut Walker, play: &Play, host: HostId) -> u64 {
    let session = walker.session;
    *walker.host_traits.entry((play.playbook_dir().to_owned(), host)).or_insert_with(|| {
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        let Ok(scope) =
            Site::new(&session.variables, play.playbook_dir()).scope(Some(host), &|_, name| Ok(name.clone()))
        else {
            return 0;
        };
        for name in scope.names() {
            if let Some(own) = scope.definition(&name).filter(|definition| definition.level == Level::Host) {
                let switch = own.value.as_int().is_none().then(|| own.value.to_switch());
                (&name, own.value.type_name(), switch).hash(&mut hasher);
            }
        }
        hasher.finish()
    })
}

fn label(walker: &Walker, host: HostId, count: usize) -> Text {
    let inventory = walker.session.variables.inventory();
    let narrowest = inventory
        .groups_of(host)
        .last()
        .filter(|group| **group != GroupId::ALL)
        .map(|group| inventory.group(*group).name());
    let group =
        narrowest.filter(|name| *name != "ungrouped").map(|name| format!(" of group `{name}`")).unwrap_or_default();
    let others = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
    format!("host `{}`{others}{group}", inventory.host(host).name()).into()
}
