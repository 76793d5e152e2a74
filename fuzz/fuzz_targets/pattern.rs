//! Selects hosts by any pattern.
#![no_main]

use std::sync::{Arc, LazyLock};

use churten_config::Config;
use churten_inventory::Inventory;
use churten_source::{Result, notices};

static CONFIG: LazyLock<Arc<Config>> = LazyLock::new(Arc::default);

fn inventory() -> Result<Inventory> {
    let mut inventory = Inventory::new(CONFIG.clone());
    for (group, host) in [("web", "a"), ("web", "b.example.org"), ("db", "a"), ("db", "::1"), ("db", "é")] {
        let (group, host) = (inventory.add_group(group)?, inventory.add_host(host, None)?);
        inventory.add_to_group(group, host);
    }
    inventory.reconcile()?;
    Ok(inventory)
}

libfuzzer_sys::fuzz_target!(|pattern: &str| {
    let _ = notices::capture(|| inventory().expect("a valid inventory").select(&[pattern]));
});
