//! `churten adhoc`: a play of one task, made from the flags.

use std::path::PathBuf;
use std::sync::Arc;

use churten_config::Config;
use churten_engine::{Project, RunOptions};
use churten_playbook::{Playbook, builtin_name, split};
use churten_report::Outputs;
use churten_report::masked_format;
use churten_source::{Diagnostic, Result, notices};
use churten_value::{Map, Value, map};

use super::{Invocation, Tool};
use crate::extra_vars::from_flag;
use crate::flags::{PlaybookDirFlag, RunFlags, misuse};
use crate::project::{self, Setup};
use crate::runner::Runner;
use crate::{own_strategy, passwords, screen, version};

/// Run one module on some hosts
#[derive(clap::Args)]
pub struct Adhoc {
    /// The hosts
    pattern: String,
    /// The module; `command` unless configured otherwise
    #[arg(short, long, value_name = "NAME")]
    module_name: Option<String>,
    /// The module's arguments: key=value pairs, a command, or JSON
    #[arg(short, long, allow_hyphen_values = true)]
    args: Option<String>,
    /// Run in the background, for at most this long
    #[arg(short = 'B', long, default_value_t = 0, hide_default_value = true, value_name = "SECONDS")]
    background: u32,
    /// How often to look at a task in the background; 0 does not wait for it
    #[arg(short = 'P', long, value_name = "SECONDS")]
    poll: Option<u32>,
    /// Fail the task after this long
    #[arg(long, value_name = "SECONDS")]
    task_timeout: Option<u32>,
    /// Show each result on one line
    #[arg(short, long)]
    one_line: bool,
    /// Also write each host's result to a file in this directory
    #[arg(short, long, value_name = "DIRECTORY")]
    tree: Option<String>,
    #[command(flatten)]
    playbook_dir: PlaybookDirFlag,
    #[command(flatten)]
    run: RunFlags,
}

impl Tool for Adhoc {
    fn run(self, mut config: Config, invocation: &Invocation) -> Result<u8> {
        self.run.apply(&mut config);
        self.playbook_dir.apply(&mut config);
        config.run.retry_files = false;
        passwords::register_listed_secrets(&config)?;
        version::announce(&config, invocation);
        let setup = Setup::new(config)?;
        if let Some(strategy) = own_strategy::find(setup.loader(), &[]) {
            return own_strategy::hand_over(setup.loader(), &strategy, "adhoc", self.run.watch.given(), invocation);
        }
        let runner = Runner::new(setup.config())?;
        let project = setup.open(&self.run.inventory, &self.run.vault, self.run.check, runner.audience.clone())?;

        let targets =
            match project::targets(&project, &self.pattern).and_then(|hosts| hosts.ok_or_else(project::no_targets)) {
                Err(_) if self.run.inventory.limit.as_deref().is_none_or(str::is_empty) => {
                    notices::warn(Diagnostic::warning("the pattern selects no host, so nothing runs"));
                    Vec::new()
                }
                targets => targets?,
            };
        if self.run.list_hosts {
            screen::print(masked_format!("  hosts ({}):", targets.len()));
            targets.into_iter().for_each(|host| screen::print(format!("    {}", project.host_name(host))));
            return Ok(0);
        }
        runner.run(
            &project,
            std::iter::once(self.playbook(&project)),
            self.outputs(project.config()),
            RunOptions { live: self.run.watch.live, ..RunOptions::default() },
        )
    }
}

impl Adhoc {
    fn playbook(&self, project: &Project) -> Result<Playbook> {
        let play = map! {
            "name" => "Ansible Ad-Hoc",
            "hosts" => from_flag("pattern", &self.pattern),
            "gather_facts" => false,
            "tasks" => vec![self.task(project.config())?],
        };
        let play = project.parser().play(&play, &project.options().base_dir)?;
        Ok(Playbook { path: PathBuf::from("__adhoc_playbook__"), plays: vec![Arc::new(play)] })
    }

    fn task(&self, config: &Config) -> Result<Map> {
        let module = self.module_name.as_ref().unwrap_or(&config.run.adhoc_module);
        let args = self.args.as_ref().or(config.run.adhoc_args.as_ref()).map_or("", String::as_str);
        if args.is_empty() && split::is_free_form(module) {
            let hint = if self.pattern.ends_with(".yml") { "; a playbook is run with `churten playbook`" } else { "" };
            return Err(misuse(format!("`{module}` needs an argument{hint}")).help("give it with -a"));
        } else if builtin_name(module) == "import_playbook" {
            return Err(misuse(format!("`{module}` works only in a playbook, not in an ad hoc command")));
        }
        let mut task = map! { "action" => from_flag("-m", module), "args" => module_args(module, args)? };
        task.extend(self.task_timeout.map(|seconds| ("timeout", seconds)));
        if self.background > 0 && !matches!(builtin_name(module), "include_role" | "include_tasks") {
            task.extend([
                ("async", u64::from(self.background)),
                ("poll", self.poll.map_or(config.run.poll_interval, u64::from)),
            ]);
        }
        Ok(task)
    }

    fn outputs<'a>(&self, config: &'a Config) -> Outputs<'a> {
        let with_others = config.output.adhoc_callbacks;
        let stdout = match config.output.stdout_callback.as_str() {
            _ if self.one_line => "oneline",
            configured if with_others && configured != "default" => configured,
            _ => "minimal",
        };
        Outputs {
            stdout,
            with_others,
            tree: self.tree.as_ref().map(|tree| config.expand_path(tree)),
            watching: self.run.watch.watching(),
            ..Outputs::default()
        }
    }
}

fn module_args(module: &str, args: &str) -> Result<Map> {
    let text = from_flag("-a", args);
    let json =
        text.span().filter(|_| args.starts_with('{')).and_then(|span| churten_yaml::load_json(span.source, true).ok());
    match json {
        Some(Value::Map(args)) => Ok(args),
        _ => split::key_values(&text, split::is_free_form(module)),
    }
}
