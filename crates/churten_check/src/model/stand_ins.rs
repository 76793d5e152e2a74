//! The inventory of a check that has none.
//!
//! Whatever hosts a play for `web` has, they get `group_vars/web`. So each group that has variables gets one made-up
//! host, through which the engine's precedence applies. That tells values and types. It cannot tell that a name is
//! undefined, as the real hosts have further groups and variables of their own.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use churten_inventory::{HostId, Inventory, VarsDirectory};
use churten_loader::Loader;
use churten_playbook::Play;
use churten_source::notices;

use super::files::{is_yaml, owner_of};
use super::mentions::Mentions;
use super::{looks, project};

pub(crate) fn inventory(loader: &Arc<Loader>, mentions: &Mentions) -> Inventory {
    let mut inventory = Inventory::new(loader.config().clone());
    let (mut groups, mut bases) = (BTreeSet::from(["all"]), BTreeSet::new());
    for (path, _) in mentions.texts() {
        groups.extend(owner_of("group_vars", path));
        bases.extend(path.ancestors().find(|directory| directory.ends_with("group_vars")).and_then(Path::parent));
    }
    for group in groups {
        // A run warns of a dash in a group's name.
        let (id, _) = notices::capture(|| inventory.add_group(group));
        if let (Ok(id), Ok(host)) = (id, inventory.add_host(&host_name(group), None)) {
            inventory.add_to_group(id, host);
        }
    }
    // Those beside a playbook are read with it. Of several inventories, a run has only one.
    bases.retain(|base| !project::is_test(base));
    if bases.len() > 1 {
        bases.retain(|base| !has_playbook(mentions, base));
    }
    if let [only] = Vec::from_iter(bases)[..] {
        inventory.add_vars_directory(VarsDirectory::new(loader, only));
    }
    inventory
}

/// The host that stands for those of a play. `None` is for the implicit localhost, or an inventory that is real.
pub(crate) fn host_for(inventory: &Inventory, play: &Play) -> Option<HostId> {
    let pattern = play.hosts.as_str().unwrap_or("all");
    if churten_inventory::is_localhost(pattern) {
        return None;
    }
    inventory.listed_host(&host_name(pattern)).or(inventory.listed_host(&host_name("all")))
}

fn host_name(group: &str) -> String {
    format!("any host of {group}")
}

fn has_playbook(mentions: &Mentions, directory: &Path) -> bool {
    mentions
        .texts_below(directory)
        .any(|(path, text)| path.parent() == Some(directory) && is_yaml(path) && looks::like_playbook(path, text))
}
