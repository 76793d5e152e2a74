//! One task for one host: its loop, conditions, arguments, attempts and registered result.
//!
//! A [`Job`] reads shared state but does not change it, the inventory aside. All that the task leaves behind is in its
//! [`Outcome`]. Each item takes one path:
//!
//! 1. `prepare` renders it.
//! 2. `backend` chooses what carries it out, and takes that as far as its request.
//! 3. `module` makes the request a step for the host, `queue` sends that, and `module` reads the answer.
//! 4. `evaluate` judges the result, and may try again.

mod arguments;
mod audit;
mod backend;
mod batch;
mod context;
mod describe;
mod early;
mod environment;
mod evaluate;
mod looping;
mod module;
mod outcome;
mod planned;
mod polling;
mod possible_effects;
mod prepare;
mod python;
mod queue;
mod register;
mod replay;
mod scope;
mod target;
mod twin;
mod warm_up;

use std::sync::Arc;
use std::time::{Duration, Instant};

use churten_actions::Failure;
use churten_events::{Event, Status, TaskInfo, TaskResult};
use churten_inventory::HostId;
use churten_playbook::{Keyword, Task};
use churten_source::{Diagnostic, Result, notices};
use churten_template::Templar;
use churten_value::{Map, Text};
use churten_vars::Site;

pub(crate) use describe::{as_map, describe, describe_as};
pub(crate) use early::{EarlyAnswers, PlayView, Upcoming};
pub(crate) use outcome::{Item, Outcome};
pub(crate) use replay::is_recorded;
pub(crate) use warm_up::WarmUp;

use crate::Run;
use crate::journal::Transcript;
use crate::keyword::{KeywordType, inherited};
use outcome::Fault;
use scope::TaskScope;
use target::Target;

pub(crate) struct Job<'a> {
    run: &'a Run,
    task: &'a Arc<Task>,
    info: &'a Arc<TaskInfo>,
    site: &'a Site,
    host: HostId,
    host_name: Text,
    /// What the debugger has set, or what earlier tasks are going to.
    variables: Option<Map>,
    /// Whether a `rescue` would be given its result.
    has_rescue: bool,
    has_always: bool,
    /// Where its requests are recorded, and replayed from.
    transcript: Option<&'a Transcript<'a>>,
    /// The tasks that may go to the host with this one.
    upcoming: Option<&'a Upcoming<'a>>,
    /// Whether other hosts do the same task.
    has_company: bool,
}

impl<'a> Job<'a> {
    /// `site` is at the task.
    pub fn new(run: &'a Run, task: &'a Arc<Task>, info: &'a Arc<TaskInfo>, site: &'a Site, host: HostId) -> Self {
        Self {
            run,
            task,
            info,
            site,
            host,
            host_name: run.project.host_name(host),
            variables: None,
            has_rescue: false,
            has_always: false,
            transcript: None,
            upcoming: None,
            has_company: false,
        }
    }

    pub fn with_variables(self, variables: Map) -> Self {
        Self { variables: Some(variables), ..self }
    }

    pub fn with_rescue(self, has_rescue: bool) -> Self {
        Self { has_rescue, ..self }
    }

    pub fn with_always(self, has_always: bool) -> Self {
        Self { has_always, ..self }
    }

    pub fn with_transcript(self, transcript: &'a Transcript<'a>) -> Self {
        Self { transcript: Some(transcript), ..self }
    }

    pub fn followed_by(self, upcoming: Option<&'a Upcoming<'a>>, has_company: bool) -> Self {
        Self { upcoming, has_company, ..self }
    }

    pub fn run(&self) -> Outcome {
        self.run.report(&Event::HostStart { host: self.host_name.clone(), task: self.info.clone() });
        let started = Instant::now();
        let (mut outcome, raised) = notices::capture(|| match self.scope() {
            Ok(mut scope) => {
                self.save_earlier_facts(&scope);
                let mut outcome = looping::run_items(self, &mut scope);
                register::fill(self, &mut scope, &mut outcome);
                outcome
            }
            Err(error) => Outcome { no_log: self.info.no_log, ..Outcome::of_fault(error.into(), self.task) },
        });
        outcome.notices.extend(raised);
        outcome.duration = started.elapsed();
        outcome
    }

    /// A fact cache rewrites all of a host's facts each time, so a row of cacheable `set_fact` tasks would cost its
    /// square. What they set is saved before the first task that could tell, or else at the end of the play.
    fn save_earlier_facts(&self, scope: &TaskScope) {
        let variables = self.run.project.variables();
        if !variables.has_unsaved_facts() {
            return;
        }
        let only_computes = is_set_fact(self.info) && possible_effects::is_pure(self.task, scope.templar());
        if !only_computes {
            variables.save_facts();
        }
    }

    fn scope(&self) -> Result<TaskScope> {
        let mut host = self.run.project.scope(self.site, Some(self.host))?;
        self.variables.iter().for_each(|variables| host.add_locals(variables));
        Ok(TaskScope::new(&self.run.project, self.task, host))
    }

    fn keyword<T: KeywordType>(&self, templar: &Templar, keyword: Keyword) -> Result<Option<T>> {
        inherited(templar, &self.task.keywords, keyword)
    }

    /// Whether each request must wait for its turn, to be compared with the journal before it is sent.
    fn awaits_journal(&self) -> bool {
        self.transcript.is_some_and(|transcript| !transcript.has_sent())
    }

    pub fn reset_connection(&self) -> Result<()> {
        let mut scope = self.scope()?;
        prepare::delegate(self, &mut scope)?;
        self.run.early_answers.note_change();
        let settings = Target::new(self, &scope).settings()?;
        self.run.project.python().reset_devices(self.host)?;
        self.run.pool.reset(&settings).map_err(|error| Diagnostic::error(error.to_string()).at(self.task.span))
    }

    /// Reports the items of an outcome that comes from a journal of version 1, as running it would have.
    pub fn replay(&self, outcome: Outcome) -> Outcome {
        self.run.report(&Event::HostStart { host: self.host_name.clone(), task: self.info.clone() });
        outcome.items.iter().flatten().for_each(|item| self.report_result(Event::ItemDone, item));
        outcome
    }

    pub fn report_done(&self, outcome: &Outcome) {
        self.report_result(Event::TaskDone, outcome);
    }

    /// Reports a result, after its diff if it has one.
    fn report_result(&self, event: fn(Arc<TaskResult>) -> Event, outcome: &Outcome) {
        let result = self.result(outcome);
        if outcome.shows_diff && outcome.status() == Status::Ok && result.values.is_true("diff") {
            self.run.report(&Event::Diff(result.clone()));
        }
        self.run.report(&event(result));
    }

    fn result(&self, outcome: &Outcome) -> Arc<TaskResult> {
        Arc::new(TaskResult { has_rescue: self.has_rescue, ..outcome.to_result(&self.host_name, self.info) })
    }

    /// Waits, unless the run is interrupted or `deadline` passes first.
    fn sleep(&self, duration: Duration, deadline: Option<Instant>) -> Result<(), Failure> {
        self.run.flush();
        // Whoever waits expects something to change.
        self.run.early_answers.note_change();
        Ok(self.run.pool.sleep(duration, deadline)?)
    }

    fn pause(&self, seconds: f64) -> Result<(), Fault> {
        Ok(self.sleep(Duration::try_from_secs_f64(seconds).unwrap_or_default(), None)?)
    }
}

pub(crate) fn is_set_fact(task: &TaskInfo) -> bool {
    task.resolved_action.as_deref() == Some("ansible.builtin.set_fact")
}
