//! `churten manual`.

use std::path::PathBuf;

use churten_config::Config;
use churten_source::{Diagnostic, Result};

use super::{Invocation, Tool};

/// Write a man page for each command
#[derive(clap::Args)]
pub struct Manual {
    /// Where to write them, such as ~/.local/share/man/man1
    directory: PathBuf,
}

impl Tool for Manual {
    fn run(self, _: Config, _: &Invocation) -> Result<u8> {
        std::fs::create_dir_all(&self.directory)
            .and_then(|()| clap_mangen::generate_to(super::definition(), &self.directory))
            .map_err(|cause| Diagnostic::error(format!("cannot write in {}: {cause}", self.directory.display())))?;
        Ok(0)
    }
}
