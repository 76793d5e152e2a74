//! `churten plan`.

use churten_config::Config;
use churten_engine::RunOptions;
use churten_loader::PlaybookFile;
use churten_report::{Outputs, PlanFormat, PlanOutput};
use churten_source::Result;

use super::{Invocation, Tool};
use crate::flags::{RunFlags, TagFlags, misuse};
use crate::project::{self, Setup};
use crate::runner::Runner;
use crate::{passwords, screen};

const EXIT_NO_PLAN: u8 = 2;

/// Show what playbooks would change, and change nothing
///
/// Exits with 0 if no change is foreseen, 1 if one is, and 2 if a task would fail, a host is unreachable or the plan
/// could not be made.
#[derive(clap::Args)]
pub struct Plan {
    /// Files, or the full names of playbooks in collections
    #[arg(required = true, value_name = "PLAYBOOK")]
    playbooks: Vec<String>,
    /// How to show the plan
    #[arg(long, value_enum, default_value = "text")]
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
    Markdown,
    Json,
}

impl Tool for Plan {
    const EXIT_ON_ERROR: Option<u8> = Some(EXIT_NO_PLAN);

    fn run(self, mut config: Config, _: &Invocation) -> Result<u8> {
        screen::report().reserve_stdout();
        if self.run.list_hosts {
            return Err(misuse("a plan does not list hosts").help("use `churten playbook --list-hosts`"));
        }
        config.run.diff = true;
        config.run.force_handlers |= self.force_handlers;
        self.tags.apply(&mut config);
        let flags = RunFlags { check: true, ..self.run };
        flags.apply(&mut config);
        passwords::register_listed_secrets(&config)?;

        let mut setup = Setup::new(config)?.for_plan();
        let files: Vec<PlaybookFile> =
            self.playbooks.iter().map(|name| setup.add_playbook(name)).collect::<Result<_>>()?;
        let runner = Runner::new(setup.config())?;
        let project = setup.open(&flags.inventory, &flags.vault, true, runner.audience.clone())?;
        project::targets(&project, "all")?.ok_or_else(project::no_targets)?;

        let plan = PlanOutput::new(match self.format {
            Format::Text => PlanFormat::Text,
            Format::Markdown => PlanFormat::Markdown,
            Format::Json => PlanFormat::Json,
        });
        let outputs = Outputs { plan: Some(plan.clone()), watching: flags.watch.watching(), ..Outputs::default() };
        let options = RunOptions { start_at_task: self.start_at_task, live: flags.watch.live, ..RunOptions::default() };
        let code = runner.run(&project, files.iter().map(|file| project.load_playbook(file)), outputs, options)?;
        Ok(if code == 0 { plan.exit_code() } else { EXIT_NO_PLAN })
    }
}
