//! The kinds of host that a play is checked for.

use std::hash::{BuildHasher, Hash, Hasher};

use churten_inventory::{GroupId, HostId};
use churten_playbook::Play;
use churten_template::Scope;
use churten_value::Text;
use churten_vars::{Level, Site};
use foldhash::HashMap;

use super::Walker;

/// A play is checked for no more kinds of host than this.
const MOST_KINDS: usize = 32;

/// Hosts that are in the same groups, and have the same names and types of variables of their own.
pub(super) struct HostKind {
    pub first: HostId,
    /// What a message calls them.
    pub label: Text,
}

impl Walker<'_> {
    /// Empty if the hosts are not known, or there are none.
    pub(super) fn kinds_of_host(&mut self, play: &Play, patterns: &[String]) -> Vec<HostKind> {
        let selected = self.session.variables.inventory().select(patterns).unwrap_or_default();
        let mut kinds: Vec<(HostId, usize)> = Vec::new();
        let mut positions = HashMap::default();
        for host in selected {
            let groups = self.session.variables.inventory().groups_of(host).clone();
            let position = *positions.entry((groups, self.traits_of(play, host))).or_insert(kinds.len());
            kinds.extend((position == kinds.len()).then_some((host, 0)));
            kinds[position].1 += 1;
        }
        if kinds.len() > MOST_KINDS {
            self.session.note_gap(format!(
                "play '{}' is checked for {MOST_KINDS} of its {} kinds of host",
                play.title(),
                kinds.len()
            ));
        }
        kinds
            .into_iter()
            .take(MOST_KINDS)
            .map(|(first, count)| HostKind { first, label: self.label(first, count) })
            .collect()
    }

    fn traits_of(&mut self, play: &Play, host: HostId) -> u64 {
        let session = self.session;
        *self.host_traits.entry((play.playbook_dir().to_owned(), host)).or_insert_with(|| {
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

    fn label(&self, host: HostId, count: usize) -> Text {
        let inventory = self.session.variables.inventory();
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
}
