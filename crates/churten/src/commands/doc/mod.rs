//! `churten doc`. What is native is described from its declaration; the rest is ansible-core's to describe.

pub(super) mod page;
mod undeclared;

use churten_config::Config;
use churten_playbook::builtin_name;
use churten_source::{Diagnostic, Result};
use churten_value::{Map, json};

use super::{Invocation, Tool};
use crate::flags::{ModulePathFlag, PlaybookDirFlag};
use crate::{handover, screen};
use page::Page;

/// Describe modules, filters, tests, lookups and other plugins
#[derive(clap::Args)]
pub struct Doc {
    /// What to describe, or with --list the collections to list
    names: Vec<String>,
    /// The kind of plugin
    #[arg(short = 't', long = "type", default_value = "module", value_parser = [
        "become", "cache", "callback", "cliconf", "connection", "filter", "httpapi", "inventory", "keyword", "lookup",
        "module", "netconf", "role", "shell", "strategy", "test", "vars",
    ])]
    kind: String,
    /// Write JSON
    #[arg(short, long)]
    json: bool,
    /// List the names, each with a summary
    #[arg(short, long, group = "view")]
    list: bool,
    /// Show a task to start from
    #[arg(short, long, group = "view")]
    snippet: bool,
    /// List the names, each with its file
    #[arg(short = 'F', long = "list_files", group = "view")]
    list_files: bool,
    /// The entry point of a role to describe
    #[arg(short, long, group = "view", value_name = "NAME")]
    entry_point: Option<String>,
    /// Look for roles in these directories, parted by colons
    #[arg(short, long, value_name = "DIRECTORIES")]
    roles_path: Vec<String>,
    /// Write all that is known of every plugin, as JSON
    #[arg(long, group = "view")]
    metadata_dump: bool,
    /// With --metadata-dump, go on after a plugin that cannot be read
    #[arg(long)]
    no_fail_on_errors: bool,
    #[command(flatten)]
    modules: ModulePathFlag,
    #[command(flatten)]
    playbook_dir: PlaybookDirFlag,
}

impl Tool for Doc {
    fn run(self, config: Config, invocation: &Invocation) -> Result<u8> {
        // Tools that call `ansible-doc` parse ansible-core's layout, and want its examples too.
        let prefers_theirs = invocation.is_through_link || self.names.iter().any(|name| is_not_native(name));
        let is_theirs = prefers_theirs && churten_python::installation(&config).is_ok();
        let Some(pages) = self.native_pages().filter(|_| !is_theirs) else {
            return handover::become_command(&config, "doc", &invocation.arguments)
                .map_err(|error| self.explain(error));
        };
        screen::page(&self.render(&pages), &config);
        Ok(0)
    }
}

impl Doc {
    /// The pages that are asked for, if they are all ours.
    fn native_pages(&self) -> Option<Vec<Page>> {
        let all = page::all(&self.kind);
        if all.is_empty() || self.list_files || self.metadata_dump {
            return None;
        } else if self.list || self.names.is_empty() {
            return self.names.is_empty().then_some(all);
        }
        let find = |name: &String| {
            let name = if builtin_name(name) == "yum" { "dnf" } else { builtin_name(name) };
            all.iter().find(|page| page.is_called(name)).cloned()
        };
        self.names.iter().map(find).collect()
    }

    fn render(&self, pages: &[Page]) -> String {
        let is_list = self.names.is_empty();
        if self.json {
            let entry = |page: &Page| (page.full_name(), if is_list { page.summary().into() } else { page.to_value() });
            return json::to_string(&pages.iter().map(entry).collect::<Map>().into(), &json::Style::READABLE);
        }
        let width = pages.iter().map(|page| page.full_name().len()).max().unwrap_or(0);
        let text = |page: &Page| match self.snippet {
            _ if is_list => format!("{:width$} {}", page.full_name(), page.summary()),
            true => page.snippet(),
            false => page.text(),
        };
        pages.iter().map(text).collect::<Vec<_>>().join("\n")
    }

    fn explain(&self, error: Diagnostic) -> Diagnostic {
        let error = error.note(format!("only what `churten doc -t {} --list` shows is described natively", self.kind));
        let known: Vec<_> = page::all(&self.kind).into_iter().map(|page| page.name).collect();
        self.names.iter().fold(error, |error, name| error.suggest(builtin_name(name), &known))
    }
}

fn is_not_native(name: &str) -> bool {
    undeclared::NOT_NATIVE.iter().any(|(theirs, _)| *theirs == builtin_name(name))
}
