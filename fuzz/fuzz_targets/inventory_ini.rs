//! Reads any bytes as an INI inventory.
#![no_main]

use std::sync::{Arc, LazyLock};

use churten_config::Config;
use churten_events::{Event, Reporter};
use churten_inventory::{ForeignPlugins, Inventory, Sources, Templating};
use churten_loader::{Loader, Plugin, PythonSite};
use churten_source::{Result, notices};
use churten_value::{Map, Text, Value};

static DIRECTORY: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a scratch directory"));

static CONFIG: LazyLock<Arc<Config>> = LazyLock::new(|| {
    let mut config = Config::default();
    config.inventory.plugins = vec!["ini".to_owned()];
    Arc::new(config)
});

/// An INI file needs none of these services.
struct Unused;

impl Reporter for Unused {
    fn report(&self, _: &Event) {}
}

impl ForeignPlugins for Unused {
    fn parse(&self, _: &Plugin, _: &str, _: &[String], _: bool, _: &mut Inventory) -> Result<bool> {
        Ok(false)
    }
}

impl Templating for Unused {
    fn expression(&self, _: &Text, _: &Map) -> Result<Value> {
        unreachable!()
    }

    fn condition(&self, _: &Value, _: &Map) -> Result<bool> {
        unreachable!()
    }

    fn render(&self, _: &Value, _: &Map) -> Result<Option<Value>> {
        unreachable!()
    }

    fn cached_facts(&self, _: &str) -> Option<Map> {
        None
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let path = DIRECTORY.path().join("hosts");
    std::fs::write(&path, data).expect("a writable scratch directory");
    let sources = Sources {
        loader: Arc::new(Loader::new(CONFIG.clone(), PythonSite::default).expect("a loader")),
        names: vec![path.display().to_string()],
        extra_vars: Map::new(),
        templating: Arc::new(Unused),
        foreign: Arc::new(Unused),
        reporter: Arc::new(Unused),
    };
    let (inventory, warnings) = notices::capture(|| sources.load(false));
    for diagnostic in warnings.into_iter().chain(inventory.err()) {
        diagnostic.render(false);
    }
});
