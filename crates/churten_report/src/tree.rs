//! The `tree` callback: each host's latest result, in a file of the host's name.

use std::fs;
use std::path::PathBuf;

use churten_config::{Config, Overrides};
use churten_events::{Event, Status};
use churten_source::Result;
use churten_value::bytes;

use crate::options::{self, Results};
use crate::{Format, screen::Screen};

pub(crate) struct Tree {
    directory: PathBuf,
}

impl Tree {
    pub fn new(config: &Config, directory: Option<PathBuf>) -> Result<Self> {
        Ok(Self { directory: directory.map_or_else(|| options::Tree::directory(config, &Overrides::NONE), Ok)? })
    }
}

impl Format for Tree {
    fn show(&mut self, event: &Event, screen: &mut Screen) {
        let Event::TaskDone(result) = event else { return };
        if result.status == Status::Skipped {
            return;
        }
        let text = Results::FIXED.write(&result.values, result.detail, None, screen);
        // A host's name may be a path, as with the chroot connection, and must not lead out of the directory.
        let file = self.directory.join(result.host.replace('/', "_"));
        if let Err(error) = fs::create_dir_all(&self.directory).and_then(|()| fs::write(&file, bytes::encode(&text))) {
            screen.warn(format!("Unable to write to '{}': {error}", file.display()));
        }
    }
}
