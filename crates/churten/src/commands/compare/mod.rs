//! `churten compare`: would churten do what ansible-core does?
//!
//! Both engines run the playbooks in check mode, one after the other. Each run becomes a [`Recording`], whose results
//! lose what differs between any two runs ([`steady`]) before they are matched by host and task ([`comparison`]).
//! Nothing is shown until both have ended, since a secret that only one of them knows is masked in the results of both.

mod ansible;
mod churten;
mod comparison;
mod recording;
mod show;
mod steady;

use std::path::Path;
use std::sync::Arc;

use churten_config::Config;
use churten_engine::RunOptions;
use churten_loader::PlaybookFile;
use churten_report::Masked;
use churten_source::Result;

use super::{Invocation, Tool};
use crate::console::Terminal;
use crate::flags::{RunFlags, TagFlags, misuse};
use crate::passwords::{self, Passwords};
use crate::project::{self, Setup};
use crate::screen;
use comparison::{Comparison, Verdict};
use recording::{Listener, Recording};

const EXIT_COULD_NOT_RUN: u8 = 2;

/// The flags of other commands that run tasks, which mean nothing here.
const HIDDEN_FLAGS: [&str; 5] = ["live", "changes_only", "profile", "events", "list_hosts"];

/// Run playbooks in check mode with both churten and ansible-core, and show where they differ
#[derive(clap::Args)]
#[command(mut_args = |flag| if HIDDEN_FLAGS.contains(&flag.get_id().as_str()) { flag.hide(true) } else { flag })]
pub struct Compare {
    /// Files, or the full names of playbooks in collections
    #[arg(required_unless_present = "recorded", value_name = "PLAYBOOK")]
    playbooks: Vec<String>,
    /// Run nothing, and compare two files of events: ansible-core's, then churten's
    #[arg(long, num_args = 2, value_names = ["ANSIBLE", "CHURTEN"], conflicts_with = "playbooks")]
    recorded: Vec<String>,
    /// Leave this key out of results and arguments, at any depth
    #[arg(long, value_name = "KEY")]
    ignore: Vec<String>,
    /// How to print the comparison
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Pass over the tasks before the one with this name
    #[arg(long, allow_hyphen_values = true, value_name = "NAME")]
    start_at_task: Option<String>,
    /// Run notified handlers even on hosts that failed
    #[arg(long)]
    force_handlers: bool,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    tags: TagFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

/// Both engines' runs, and the plugins that churten needed Python for in templates.
struct Runs {
    ansible: Recording,
    churten: Recording,
    python_plugins: Vec<String>,
}

impl Tool for Compare {
    fn run(self, config: Config, invocation: &Invocation) -> Result<u8> {
        let runs = match &self.recorded[..] {
            [.., ansible, churten] => read_both(ansible, churten),
            _ => self.run_both(config, invocation),
        };
        let runs = match runs {
            Ok(runs) => runs,
            Err(error) => {
                screen::error(error);
                return Ok(EXIT_COULD_NOT_RUN);
            }
        };
        let comparison = Comparison::of(&runs.ansible, &runs.churten, &self.ignore);
        screen::print(Masked::already(match self.format {
            Format::Text => show::as_text(&comparison, &runs.python_plugins),
            Format::Json => show::as_json(&comparison, &runs.python_plugins),
        }));
        Ok(match comparison.verdict() {
            Verdict::Agree => 0,
            Verdict::Differ => 1,
            Verdict::Incomplete => EXIT_COULD_NOT_RUN,
        })
    }
}

impl Compare {
    fn run_both(&self, mut config: Config, invocation: &Invocation) -> Result<Runs> {
        let watching = self.run.watch.watching();
        let is_watched = self.run.watch.live || watching.changes_only || watching.profile || watching.events.is_some();
        if is_watched || self.run.list_hosts {
            return Err(misuse("compare shows no run, so --list-hosts and the flags for watching one do not apply"));
        }
        let flags = RunFlags { check: true, diff: true, ..self.run.clone() };
        flags.apply(&mut config);
        self.tags.apply(&mut config);
        config.run.force_handlers |= self.force_handlers;
        config.run.retry_files = false;
        passwords::register_listed_secrets(&config)?;
        let mut setup = Setup::new(config)?;
        let files: Vec<PlaybookFile> =
            self.playbooks.iter().map(|name| setup.add_playbook(name)).collect::<Result<_>>()?;
        let passwords = Passwords::obtain(setup.config(), &Terminal::default())?;
        let listener = Arc::new(Listener::default());
        let project = setup.open(&flags.inventory, &flags.vault, true, listener.clone())?;
        project::targets(&project, "all")?.ok_or_else(project::no_targets)?;

        let ansible = ansible::run(project.config(), &invocation.arguments, &passwords)?;
        let options = RunOptions {
            start_at_task: self.start_at_task.clone(),
            password: passwords.login,
            become_password: passwords.privilege,
            ..RunOptions::default()
        };
        churten::run(&project, &files, options)?;
        Ok(Runs { ansible, churten: listener.take(), python_plugins: project.python().used_in_templates() })
    }
}

fn read_both(ansible: &str, churten: &str) -> Result<Runs> {
    let (ansible, churten) = (Recording::read(Path::new(ansible))?, Recording::read(Path::new(churten))?);
    Ok(Runs { ansible, churten, python_plugins: Vec::new() })
}
