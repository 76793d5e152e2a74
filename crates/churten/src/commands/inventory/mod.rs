//! `churten inventory`.

mod formats;
mod view;

use std::path::PathBuf;

use churten_config::Config;
use churten_engine::Project;
use churten_source::{Diagnostic, Result};

use super::{Invocation, Tool};
use crate::flags::{InventoryFlags, PlaybookDirFlag, VaultFlags, misuse};
use crate::project::Setup;
use crate::{screen, version};
use formats::Format;
use view::View;

/// Show the inventory as plays see it
#[derive(clap::Args)]
pub struct InventoryCommand {
    /// The group that --graph starts from
    #[arg(default_value = "all")]
    group: String,
    /// Show all groups, hosts and variables, as an inventory script would
    #[arg(long)]
    list: bool,
    /// Show one host's variables
    #[arg(long)]
    host: Option<String>,
    /// Show the groups and hosts as a tree
    #[arg(long)]
    graph: bool,
    /// Show variables in the tree too
    #[arg(long)]
    vars: bool,
    /// Write YAML instead of JSON
    #[arg(short, long)]
    yaml: bool,
    /// Write TOML instead of JSON
    #[arg(long)]
    toml: bool,
    /// Leave each variable on the group that defines it, instead of on its hosts
    #[arg(long)]
    export: bool,
    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    playbook_dir: PlaybookDirFlag,
    #[command(flatten)]
    inventory: InventoryFlags,
    #[command(flatten)]
    vault: VaultFlags,
}

impl Tool for InventoryCommand {
    fn run(self, mut config: Config, invocation: &Invocation) -> Result<u8> {
        self.check_action()?;
        self.playbook_dir.apply(&mut config);
        config.inventory.export |= self.export;
        version::announce(&config, invocation);
        let project = Setup::new(config)?.open(&self.inventory, &self.vault, false, screen::report().clone())?;
        project.python().leave_vars_stages();
        let text = self.render(&project)?;
        match &self.output {
            None => screen::print(&text),
            Some(path) => std::fs::write(path, text)
                .map_err(|cause| Diagnostic::error(format!("cannot write '{}': {cause}", path.display())))?,
        }
        Ok(0)
    }
}

impl InventoryCommand {
    fn check_action(&self) -> Result<()> {
        match [self.list, self.graph, self.host.is_some()].into_iter().filter(|&given| given).count() {
            // Upstream's `ansible-inventory` target matches on these words.
            0 => Err(misuse("No action selected, at least one of --host, --graph or --list needs to be specified.")),
            1 => Ok(()),
            _ => Err(misuse("--host, --graph and --list exclude each other: give only one")),
        }
    }

    fn render(&self, project: &Project) -> Result<String> {
        let inventory = project.variables().inventory().clone();
        let view = View::new(project, &inventory);
        let format = if self.yaml {
            Format::Yaml
        } else if self.toml {
            Format::Toml
        } else {
            Format::Json
        };
        if let Some(pattern) = &self.host {
            let [host] = view.inventory.select_unlimited(&[pattern])?[..] else {
                return Err(misuse("--host takes the name of exactly one host in the inventory"));
            };
            return format.serialize(&view.host_vars(host)?.into());
        }
        if self.graph {
            let top = view.inventory.find_group(&self.group);
            // Upstream's `ansible-inventory` target matches on these words.
            let top = top.ok_or_else(|| misuse("Pattern must be valid group name when using --graph"))?;
            return formats::graph(&view, top, self.vars);
        }
        format.listing(&view)
    }
}
