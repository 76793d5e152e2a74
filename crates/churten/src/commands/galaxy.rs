//! `churten galaxy`.

use std::ffi::OsString;

use churten_config::Config;
use churten_source::Result;

use super::{Invocation, Tool};
use crate::handover;

/// Install, list and build roles and collections, with ansible-core's own ansible-galaxy
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Galaxy {
    /// What to pass to ansible-galaxy, such as `install -r requirements.yml` or `--help`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

impl Tool for Galaxy {
    fn run(self, config: Config, invocation: &Invocation) -> Result<u8> {
        handover::become_command(&config, "galaxy", &invocation.arguments)
    }
}
