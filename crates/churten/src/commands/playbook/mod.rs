//! `churten playbook`.

mod listing;

use std::path::PathBuf;
use std::sync::Arc;

use churten_config::Config;
use churten_engine::{Journal, JournalOptions, Project, RunOptions};
use churten_events::Reporter;
use churten_loader::PlaybookFile;
use churten_report::Outputs;
use churten_source::Result;

use super::{Invocation, Tool};
use crate::flags::{RunFlags, TagFlags};
use crate::project::{self, Setup};
use crate::runner::Runner;
use crate::{own_strategy, passwords, screen, version};
use listing::Listing;

/// Run playbooks
#[derive(clap::Args)]
pub struct PlaybookCommand {
    /// Files, or the full names of playbooks in collections
    #[arg(required = true, value_name = "PLAYBOOK")]
    playbooks: Vec<String>,
    /// Read the playbooks, and run nothing
    #[arg(long)]
    syntax_check: bool,
    /// Show the tasks that would run, and do nothing else
    #[arg(long)]
    list_tasks: bool,
    /// Show the tags that there are, and do nothing else
    #[arg(long)]
    list_tags: bool,
    /// Pass over the tasks before the one with this name
    #[arg(long, allow_hyphen_values = true, value_name = "NAME")]
    start_at_task: Option<String>,
    /// Ask before each task
    #[arg(long)]
    step: bool,
    /// Run notified handlers even on hosts that failed
    #[arg(long)]
    force_handlers: bool,
    /// Record finished results in this file, for --resume
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,
    /// Continue the run that this journal is of, each host where it failed or stopped
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Show every change that a task makes to this variable
    #[arg(long, value_name = "NAME")]
    explain: Vec<String>,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    tags: TagFlags,
}

impl Tool for PlaybookCommand {
    fn run(self, mut config: Config, invocation: &Invocation) -> Result<u8> {
        self.apply(&mut config);
        passwords::register_listed_secrets(&config)?;
        version::announce(&config, invocation);
        let mut setup = Setup::new(config)?;
        let files: Vec<PlaybookFile> =
            self.playbooks.iter().map(|name| setup.add_playbook(name)).collect::<Result<_>>()?;

        let listing = Listing { hosts: self.run.list_hosts, tasks: self.list_tasks, tags: self.list_tags };
        if self.syntax_check || listing.hosts || listing.tasks || listing.tags {
            let project = self.open(setup, screen::report().clone())?;
            let listing = (!self.syntax_check).then_some(&listing);
            self.playbooks
                .iter()
                .zip(&files)
                .try_for_each(|(name, file)| listing::show(&project, name, file, listing))?;
            return Ok(0);
        }
        if let Some(strategy) = own_strategy::find(setup.loader(), &files) {
            return own_strategy::hand_over(setup.loader(), &strategy, "playbook", self.own_flag(), invocation);
        }
        let runner = Runner::new(setup.config())?;
        let project = self.open(setup, runner.audience.clone())?;
        let journal = self.open_journal(&project, &files)?;
        let outputs = Outputs {
            stdout: &project.config().output.stdout_callback,
            with_others: true,
            watching: self.run.watch.watching(),
            ..Outputs::default()
        };
        let options = RunOptions {
            start_at_task: self.start_at_task,
            step: self.step,
            live: self.run.watch.live,
            explain: self.explain,
            journal: journal.clone(),
            ..RunOptions::default()
        };
        let code = runner.run(&project, files.iter().map(|file| load(&project, file)), outputs, options)?;
        if let Some(journal) = journal.filter(|_| code == 0) {
            journal.end_run()?;
        }
        Ok(code)
    }
}

impl PlaybookCommand {
    fn apply(&self, config: &mut Config) {
        self.run.apply(config);
        self.tags.apply(config);
        let settings = &mut config.run;
        settings.force_handlers |= self.force_handlers;
        if self.list_tags && settings.only_tags.is_empty() && settings.skip_tags.is_empty() {
            settings.only_tags = vec!["never".into(), "all".into()];
        }
    }

    /// The first flag that was given and that ansible-playbook does not have.
    fn own_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--journal", self.journal.is_some()),
            ("--resume", self.resume.is_some()),
            ("--explain", !self.explain.is_empty()),
        ];
        flags.into_iter().find(|(_, is_given)| *is_given).map(|(flag, _)| flag).or(self.run.watch.given())
    }

    /// A resumed run goes on writing to the journal that it reads, unless it is given another.
    fn open_journal(&self, project: &Project, files: &[PlaybookFile]) -> Result<Option<Arc<Journal>>> {
        let Some(path) = self.journal.as_ref().or(self.resume.as_ref()) else { return Ok(None) };
        let options = JournalOptions {
            path: path.clone(),
            earlier: self.resume.clone(),
            playbooks: files.iter().map(|file| file.path.clone()).collect(),
            start_at_task: self.start_at_task.clone(),
        };
        let journal = Journal::open(project, &options)?;
        if let Some(earlier) = &self.resume {
            screen::say(0, format!("Resuming from {}, which holds {} results.", earlier.display(), journal.size()));
        }
        Ok(Some(Arc::new(journal)))
    }

    fn open(&self, setup: Setup, reporter: Arc<dyn Reporter>) -> Result<Project> {
        let project = setup.open(&self.run.inventory, &self.run.vault, self.run.check, reporter)?;
        project::targets(&project, "all")?.ok_or_else(project::no_targets)?;
        Ok(project)
    }
}

fn load(project: &Project, file: &PlaybookFile) -> Result<churten_playbook::Playbook> {
    file.collection.iter().for_each(|name| screen::say(1, format!("running playbook inside collection {name}")));
    project.load_playbook(file)
}
