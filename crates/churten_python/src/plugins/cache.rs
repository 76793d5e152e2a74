//! Cache plugins, as the store of facts.

use std::sync::Arc;

use churten_source::Result;
use churten_value::{Map, Value, map};
use churten_vars::cache::FactCache;

use crate::Python;
use crate::helper::NoTask;

pub struct PluginCache {
    python: Arc<Python>,
    name: String,
}

impl PluginCache {
    pub fn open(python: &Arc<Python>, name: &str) -> Result<Self> {
        let cache = Self { python: python.clone(), name: name.to_owned() };
        cache.call("open", Map::new())?;
        Ok(cache)
    }

    fn call(&self, operation: &str, arguments: Map) -> Result<Value> {
        self.python.call_main(&NoTask, "cache", arguments.with("name", &self.name).with("operation", operation))
    }
}

impl FactCache for PluginCache {
    fn load(&self, host: &str) -> Result<Option<Map>> {
        Ok(self.call("get", map! { "host" => host })?.as_map().cloned())
    }

    fn save(&self, host: &str, facts: &Map) -> Result<()> {
        self.call("set", map! { "host" => host, "facts" => facts.clone() }).map(drop)
    }

    fn forget(&self, host: &str) -> Result<()> {
        self.call("delete", map! { "host" => host }).map(drop)
    }
}
