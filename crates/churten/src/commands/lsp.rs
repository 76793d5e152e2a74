//! `churten lsp`.

use std::path::PathBuf;

use churten_check::{CoreVersion, Inputs, Project, Workspace, inventory};
use churten_config::Config;
use churten_lsp::Page;
use churten_source::Result;
use churten_value::Map;

use super::{Invocation, Tool, check, doc};
use crate::flags::InventoryFlags;
use crate::project::Setup;
use crate::{builtins, untrusted};

/// Serve an editor over the Language Server Protocol, on standard input and output
#[derive(clap::Args)]
pub struct Lsp {
    /// Changes nothing; some editors pass it
    #[arg(long)]
    stdio: bool,
    /// Be the process that the server starts to read the project in the working directory
    #[arg(long, hide = true)]
    worker: bool,
}

impl Tool for Lsp {
    const ONLY_READS: bool = true;

    fn run(self, config: Config, _: &Invocation) -> Result<u8> {
        if self.worker {
            churten_lsp::work(open(config), manual()).map(|()| 0)
        } else {
            churten_lsp::serve(&["lsp", "--worker"])
        }
    }
}

/// No vault password is loaded, so what is encrypted stays so.
fn open(mut config: Config) -> Result<Workspace> {
    let project = Project::discover(&[PathBuf::from(".")])?;
    project.extend_search_paths(&mut config);
    inventory::keep_to_static_sources(&mut config);
    untrusted::drop_python(&mut config);
    let selection = check::configured_selection(&config);
    let target = CoreVersion::parse(config.own.check_ansible_version.as_deref())?;
    let setup = Setup::new(config)?;
    let inputs = Inputs {
        loader: setup.loader().clone(),
        builtins: builtins::declaration_or_twin,
        python: builtins::PYTHON,
        inventory: check::static_inventory(&setup, &InventoryFlags::default())?,
        extra_vars: Map::new(),
        target,
    };
    Workspace::new(project, inputs, selection)
}

fn manual() -> Vec<Page> {
    let mut pages = Vec::new();
    for kind in ["module", "filter", "test", "lookup"] {
        for page in doc::page::all(kind) {
            let entry = |name| Page { kind, name, summary: page.summary(), text: page.text() };
            pages.extend(page.aliases.iter().copied().chain([page.name]).map(entry));
        }
    }
    pages
}
