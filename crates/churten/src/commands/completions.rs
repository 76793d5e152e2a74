//! `churten completions`.

use churten_config::Config;
use churten_source::Result;
use clap_complete::Shell;

use super::{Invocation, Tool};
use crate::screen;

/// Print the script that makes a shell complete churten's commands and flags
#[derive(clap::Args)]
pub struct Completions {
    shell: Shell,
}

impl Tool for Completions {
    fn run(self, _: Config, _: &Invocation) -> Result<u8> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::definition(), "churten", &mut script);
        screen::print(String::from_utf8_lossy(&script).trim_end());
        Ok(0)
    }
}
