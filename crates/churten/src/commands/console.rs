//! `churten console`.

use std::ffi::OsString;

use churten_config::Config;
use churten_source::Result;

use super::{Invocation, Tool};
use crate::handover;

/// Run modules from a prompt, with ansible-core's own ansible-console
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct ConsoleCommand {
    /// What to pass to ansible-console, such as `-i hosts web` or `--help`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

impl Tool for ConsoleCommand {
    fn run(self, config: Config, invocation: &Invocation) -> Result<u8> {
        handover::become_command(&config, "console", &invocation.arguments)
    }
}
