//! Keeping facts from one run to the next.

mod jsonfile;
mod payload;

use churten_source::Result;
use churten_value::Map;

pub use jsonfile::{JsonFile, JsonFileOptions};

pub trait FactCache: Send + Sync {
    /// The host's facts, unless there are none or they are stale.
    fn load(&self, host: &str) -> Result<Option<Map>>;
    fn save(&self, host: &str, facts: &Map) -> Result<()>;
    fn forget(&self, host: &str) -> Result<()>;
}

/// A cache that is read, and stays as it is.
pub struct ReadOnly(pub Box<dyn FactCache>);

impl FactCache for ReadOnly {
    fn load(&self, host: &str) -> Result<Option<Map>> {
        self.0.load(host)
    }

    fn save(&self, _host: &str, _facts: &Map) -> Result<()> {
        Ok(())
    }

    fn forget(&self, _host: &str) -> Result<()> {
        Ok(())
    }
}
