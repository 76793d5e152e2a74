//! One run: playbooks, their plays, and the batches of each.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use churten_events::{Console, Event};
use churten_inventory::HostId;
use churten_playbook::{Play, Playbook};
use churten_source::{Diagnostic, Result, notices};
use churten_transport::Pool;
use churten_value::Text;

use crate::agents::{Agents, RealAgents};
use crate::forecasts::{Forecasts, PlanningAgents};
use crate::play::{Ending, Halt, PlayRun, PreparedPlay};
use crate::tally::Tally;
use crate::task::EarlyAnswers;
use crate::{Journal, Project, lock};

/// Templates and includes recurse. Only the pages that are used take memory.
pub(crate) const STACK_SIZE: usize = 256 << 20;

const EXIT_FAILED: u8 = 2;
const EXIT_UNREACHABLE: u8 = 4;
const EXIT_INTERRUPTED: u8 = 99;

/// What the command line says about a run. The rest is in the project.
#[derive(Clone, Default)]
pub struct RunOptions {
    pub start_at_task: Option<String>,
    /// Ask before each task.
    pub step: bool,
    /// From `--ask-pass` or its file.
    pub password: Option<String>,
    /// From `--ask-become-pass` or its file.
    pub become_password: Option<String>,
    /// Send the output of commands as it comes.
    pub live: bool,
    /// Where finished results are recorded, and replayed from.
    pub journal: Option<Arc<Journal>>,
    /// The variables whose every change is reported.
    pub explain: Vec<String>,
    /// Leave the variables that each item set out of a loop's summary, unless the playbook can read it. They are most
    /// of the memory of a loop that grows a list, and only some callbacks show them.
    pub brief_loop_summaries: bool,
}

pub struct Run {
    pub(crate) project: Project,
    pub(crate) options: RunOptions,
    pub(crate) pool: Pool,
    pub(crate) agents: Arc<dyn Agents>,
    pub(crate) early_answers: EarlyAnswers,
    /// Only a plan has them.
    pub(crate) forecasts: Option<Arc<Forecasts>>,
    pub(crate) console: Arc<dyn Console>,
    pub(crate) tally: Mutex<Tally>,
    /// Whether `--step` still asks.
    pub(crate) is_stepping: AtomicBool,
    /// Whether the task of `--start-at-task` is still to come.
    pub(crate) is_seeking_start: AtomicBool,
    was_quit: AtomicBool,
    plays_begun: AtomicUsize,
}

impl Run {
    /// [`Pool::interrupt`] stops the run, which then still reports its recap.
    pub fn new(project: Project, pool: Pool, console: Arc<dyn Console>, options: RunOptions) -> Self {
        let run = Self {
            forecasts: project.options().is_plan.then(Arc::default),
            is_stepping: options.step.into(),
            is_seeking_start: options.start_at_task.is_some().into(),
            was_quit: false.into(),
            plays_begun: 0.into(),
            tally: Mutex::default(),
            agents: Arc::new(RealAgents),
            early_answers: EarlyAnswers::default(),
            project,
            options,
            pool,
            console,
        };
        run.with_agents(Arc::new(RealAgents))
    }

    pub fn with_agents(self, agents: Arc<dyn Agents>) -> Self {
        match self.forecasts.clone() {
            Some(forecasts) => Self { agents: Arc::new(PlanningAgents { agents, forecasts }), ..self },
            None => Self { agents, ..self },
        }
    }

    /// Runs a playbook and reports the recap. Go on to another only while [`Run::exit_code`] is 0.
    /// An error is one that no host can be blamed for, such as a malformed included file.
    pub fn playbook(&self, playbook: &Playbook) -> Result<()> {
        self.options.journal.iter().try_for_each(|journal| journal.begin_run())?;
        self.report(&Event::PlaybookStart { path: playbook.path.clone() });
        self.tell(2, format!("{} plays in {}", playbook.plays.len(), playbook.path.display()));
        let outcome = std::thread::scope(|threads| {
            let builder = std::thread::Builder::new().stack_size(STACK_SIZE);
            let running = builder.spawn_scoped(threads, || self.plays(&playbook.plays)).map_err(cannot_spawn)?;
            running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        match outcome {
            Err(Halt::Error(error)) => return Err(error),
            Err(Halt::Interrupted) => self.was_quit.store(true, Ordering::Relaxed),
            Ok(()) => {}
        }
        self.write_retry_file(&playbook.path);
        let recap = Arc::new(lock(&self.tally).recap.clone());
        self.report(&Event::Recap(recap));
        Ok(())
    }

    /// Says what is left to say, ends the agents, and gives the exit code.
    pub fn finish(&self) -> u8 {
        self.pool.close();
        if let Some(count) = self.options.journal.as_ref().map(|journal| journal.replayed()).filter(|count| *count > 0)
        {
            self.tell(0, format!("Replayed from the journal, and not done by this run: {count} of the results above."));
        }
        if let Some(name) =
            self.options.start_at_task.as_ref().filter(|_| self.is_seeking_start.load(Ordering::Relaxed))
        {
            let message =
                format!("no task is named \"{name}\"; --start-at-task sees into imports, but not into includes");
            self.report(&Event::Notice(Diagnostic::error(message)));
        }
        if self.exit_code() == EXIT_INTERRUPTED {
            self.report(&Event::Notice(Diagnostic::error("User interrupted execution")));
        }
        self.exit_code()
    }

    pub fn exit_code(&self) -> u8 {
        let tally = lock(&self.tally);
        match () {
            _ if self.was_quit.load(Ordering::Relaxed) || self.pool.is_interrupted() => EXIT_INTERRUPTED,
            _ if !tally.unreachable.is_empty() => EXIT_UNREACHABLE,
            _ if !tally.failed.is_empty() => EXIT_FAILED,
            _ => 0,
        }
    }

    fn plays(&self, plays: &[Arc<Play>]) -> Result<(), Halt> {
        for play in plays {
            let ending = self.play(play);
            self.project.variables().save_facts();
            if ending? == Ending::Playbook {
                break;
            }
        }
        Ok(())
    }

    fn play(&self, play: &Play) -> Result<Ending, Halt> {
        let number = self.plays_begun.fetch_add(1, Ordering::Relaxed) + 1;
        let prepared = PreparedPlay::new(self, play)?;
        let batches = prepared.batches()?;
        if batches.is_empty() {
            self.report(&Event::PlayStart(prepared.info(&self.project, &[])));
            self.report(&Event::NoHostsMatched);
        }
        for batch in batches {
            prepared.update_hosts(&self.project)?;
            let were_all_there = batch.iter().all(|&host| !lock(&self.tally).has_lost(host));
            let ending = PlayRun::new(self, &prepared, number, batch).run();
            self.project.python().disconnect_devices();
            match ending? {
                Ending::Batch if were_all_there && batch.iter().all(|&host| lock(&self.tally).has_lost(host)) => {
                    return Ok(Ending::Playbook);
                }
                Ending::Batch => {}
                further => return Ok(further),
            }
        }
        Ok(Ending::Play)
    }

    fn write_retry_file(&self, playbook: &Path) {
        let settings = &self.project.config().run;
        let lost: Vec<HostId> = {
            let tally = lock(&self.tally);
            tally.failed.union(&tally.unreachable).copied().collect()
        };
        if !settings.retry_files || self.forecasts.is_some() || lost.is_empty() {
            return;
        }
        let mut lines: Vec<String> =
            lost.into_iter().map(|host| format!("{}\n", self.project.host_name(host))).collect();
        lines.sort();
        let directory = settings.retry_files_directory.as_deref().unwrap_or(churten_loader::paths::parent(playbook));
        let path = directory.join(playbook.with_extension("retry").file_name().unwrap_or_default());
        match std::fs::create_dir_all(directory).and_then(|()| std::fs::write(&path, lines.concat())) {
            Ok(()) => self.tell(0, format!("\tto retry, use: --limit @{}\n", path.display())),
            Err(error) => {
                notices::warn(Diagnostic::warning(format!("cannot write the retry file '{}': {error}", path.display())))
            }
        }
    }

    pub(crate) fn report(&self, event: &Event) {
        self.project.reporter().report(event);
    }

    pub(crate) fn flush(&self) {
        self.project.reporter().flush();
    }

    pub(crate) fn tell(&self, verbosity: u8, text: String) {
        self.tell_about(None, verbosity, text);
    }

    pub(crate) fn tell_about(&self, host: Option<Text>, verbosity: u8, text: String) {
        self.report(&Event::Message { verbosity, host, text });
    }

    pub(crate) fn ask(&self, prompt: &str, private: bool) -> Result<Option<String>> {
        self.flush();
        self.console.ask(prompt, private)
    }
}

pub(crate) fn cannot_spawn(error: std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot start a thread: {error}")).help("lower --forks, or raise the limit on processes")
}
