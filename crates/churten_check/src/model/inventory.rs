//! Reading an inventory without running anything.

use std::sync::Arc;

use churten_config::Config;
use churten_events::{Event, Reporter};
use churten_inventory::{ForeignPlugins, Inventory, Sources, Templating};
use churten_loader::{Loader, Plugin};
use churten_source::{Diagnostic, Result};
use churten_value::{Map, Text, Value};

/// The inventory plugins that only read a file or a list.
const STATIC_PLUGINS: [&str; 5] = ["advanced_host_list", "host_list", "ini", "toml", "yaml"];

/// Switches off the inventory plugins that run scripts, Python or templates. A source that needs one is then an
/// error, since half an inventory would make variables look undefined.
pub fn keep_to_static_sources(config: &mut Config) {
    config.inventory.plugins.retain(|name| STATIC_PLUGINS.contains(&churten_playbook::builtin_name(name)));
    config.inventory.any_unparsed_is_failed = true;
}

pub fn read_static(loader: &Arc<Loader>, names: Vec<String>) -> Result<Inventory> {
    let inert = Arc::new(Inert);
    let (templating, foreign, reporter) = (inert.clone(), inert.clone(), inert);
    Sources { loader: loader.clone(), names, extra_vars: Map::new(), templating, foreign, reporter }.load(true)
}

/// Stands where the engine would run something.
pub(crate) struct Inert;

fn refusal() -> Diagnostic {
    Diagnostic::error("the check evaluates no template of an inventory source")
}

impl Templating for Inert {
    fn expression(&self, _: &Text, _: &Map) -> Result<Value> {
        Err(refusal())
    }

    fn condition(&self, _: &Value, _: &Map) -> Result<bool> {
        Err(refusal())
    }

    fn render(&self, _: &Value, _: &Map) -> Result<Option<Value>> {
        Err(refusal())
    }

    fn cached_facts(&self, _: &str) -> Option<Map> {
        None
    }
}

impl ForeignPlugins for Inert {
    fn parse(&self, _: &Plugin, _: &str, _: &[String], _: bool, _: &mut Inventory) -> Result<bool> {
        Ok(false)
    }
}

impl Reporter for Inert {
    fn report(&self, _: &Event) {}
}
