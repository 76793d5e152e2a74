//! Hosts on the command line, parted by commas.

use churten_source::{Category, Result};

use super::Reading;
use crate::{Address, GroupId, Inventory, range};

pub(super) fn read(reading: &Reading, inventory: &mut Inventory) -> Result<()> {
    entries(reading).try_for_each(|entry| match Address::lenient(entry) {
        address if address.host.contains('[') => add(inventory, entry, None),
        address => add(inventory, address.host, address.port),
    })
}

/// The `advanced_host_list` plugin.
pub(super) fn read_with_ranges(reading: &Reading, inventory: &mut Inventory) -> Result<()> {
    for entry in entries(reading) {
        let address = Address::lenient(entry);
        match range::expand(address.host) {
            Ok(names) => names.iter().try_for_each(|name| add(inventory, name, address.port))?,
            Err(error) if error.category == Category::Parse => return Err(error),
            Err(error) => {
                // Upstream's `inventory_advanced_host_list` target matches on these words.
                reading.sources.say(3, || format!("Unable to parse address from hostname, leaving unchanged: {error}"));
                add(inventory, entry, None)?;
            }
        }
    }
    Ok(())
}

fn entries<'a>(reading: &Reading<'a>) -> impl Iterator<Item = &'a str> {
    reading.name.split(',').map(str::trim).filter(|entry| !entry.is_empty())
}

fn add(inventory: &mut Inventory, name: &str, port: Option<i64>) -> Result<()> {
    if inventory.listed_host(name).is_none() {
        let host = inventory.add_host(name, port)?;
        inventory.add_to_group(GroupId::UNGROUPED, host);
    }
    Ok(())
}
