//! One task, for all the hosts of a group.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use churten_actions::Place;
use churten_events::{Event, Status, TaskInfo};
use churten_inventory::{ForeignPlugins, HostId};
use churten_playbook::{Action, Keyword, Meta, Strategy, Task};
use churten_source::{Diagnostic, Result, notices};
use churten_template::Templar;
use churten_value::{Text, Value};
use churten_vars::Site;

use super::{Halt, PlayRun, Surroundings, dispatch, include, meta, record, resume, walk};
use crate::journal::{TaskKey, Transcript};
use crate::keyword::{KeywordType, inherited};
use crate::task::{self, Job, Outcome};

/// A task as a whole group does it. Its first host decides the keywords that hold for all.
pub(super) struct GroupTask<'a> {
    pub task: &'a Arc<Task>,
    pub info: Arc<TaskInfo>,
    pub site: Site,
    pub around: Surroundings<'a>,
    /// Whether one host does it for all.
    pub runs_once: bool,
    /// What the journal knows the task by, if there is a journal.
    pub key: Option<TaskKey>,
    is_fatal: bool,
    throttle: usize,
    is_on_controller: bool,
}

pub(super) fn run(play: &PlayRun, task: &Arc<Task>, hosts: &[HostId], around: Surroundings) -> Result<(), Halt> {
    if play.run.pool.is_interrupted() {
        return Err(Halt::Interrupted);
    }
    if let Action::Meta(meta) = task.action {
        meta::run(play, meta, task, hosts, around)?;
        if meta == Meta::FlushHandlers {
            resume::note_flushed(play, hosts)?;
        }
        return Ok(());
    }
    let hosts = play.hosts_due(task, hosts);
    let Some(&first) = hosts.first() else { return Ok(()) };
    let current = begin(play, task, first, around)?;
    let hosts = if current.runs_once { resume::host_for_all(play, &current, &hosts) } else { &hosts };
    if !is_confirmed(play, &current, hosts)? {
        return Ok(());
    }
    let results = execute(play, &current, hosts)?;
    if !current.is_on_controller {
        play.run.project.variables().note_files_may_have_changed();
    }
    let added = play.run.project.variables().commit_changes();
    if !added.is_empty() {
        play.state().play_hosts.add_to_all(&play.run.project, added);
    }
    for (host, outcome) in &results {
        record::keep(play, &current, *host, outcome)?;
    }
    let included = include::load_all(play, &current, &results)?;
    let is_failure = |outcome: &Outcome| matches!(outcome.status(), Status::Failed | Status::Unreachable);
    let has_failure = included.has_failure || results.iter().any(|(_, it)| is_failure(it) && !it.is_ignored());
    if (current.is_fatal || current.runs_once) && has_failure {
        play.state().was_fatal |= current.is_fatal;
        play.batch.iter().for_each(|&host| walk::fail(play, host, around));
    }
    include::walk_all(play, included, around)
}

pub(super) fn begin<'t>(
    play: &PlayRun,
    task: &'t Arc<Task>,
    first: HostId,
    around: Surroundings<'t>,
) -> Result<GroupTask<'t>> {
    let (project, site) = (&play.run.project, play.site().at_task(task)?);
    let templar = project.templar_at(&site, Some(first))?;
    let info = Arc::new(task::describe(project, task, &templar)?);
    let action = info.resolved_action.as_ref().and_then(|name| name.strip_prefix("ansible.builtin."));
    let action = action.and_then(churten_actions::find);
    let action_runs_once = match (action, &info.resolved_action) {
        (Some(action), _) => action.runs_once,
        (None, name) => name.as_ref().is_some_and(|name| project.python().runs_once(name)),
    };
    let switch = |keyword| inherited::<bool>(&templar, &task.keywords, keyword);
    let mut current = GroupTask {
        runs_once: action_runs_once || switch(Keyword::RunOnce)?.unwrap_or(false),
        is_fatal: switch(Keyword::AnyErrorsFatal)?.unwrap_or(project.config().run.any_errors_fatal),
        throttle: throttle(&templar, task)?,
        key: None,
        is_on_controller: action.map_or(!matches!(task.action, Action::Module(_)), |it| it.place == Place::Controller),
        task,
        info,
        site,
        around,
    };
    if !play.is_lockstep() {
        current.give_up_lockstep(action_runs_once)?;
    }
    let is_recorded = action.map_or(!current.is_on_controller, task::is_recorded) || task.action_name.is_template();
    current.key = resume::task_key(play, task, current.runs_once, is_recorded);
    Ok(current)
}

/// Runs the task on `hosts`, and records each outcome as it arrives.
fn execute(play: &PlayRun, current: &GroupTask, hosts: &[HostId]) -> Result<Vec<(HostId, Outcome)>, Halt> {
    let work = |&host: &HostId| (!play.run.pool.is_interrupted()).then(|| resume::run_or_replay(play, current, host));
    let mut results: Vec<(usize, Outcome)> = Vec::with_capacity(hosts.len());
    let mut halt = Ok(());
    let mut done = |index: usize, ran: Option<(Outcome, Option<Transcript>)>| {
        let Some((outcome, transcript)) = ran.filter(|(outcome, _)| !outcome.was_interrupted) else {
            halt = Err(Halt::Interrupted);
            return;
        };
        match record::conclude(play, current, hosts[index], outcome, transcript) {
            Ok(outcome) => results.push((index, outcome)),
            Err(reason) => halt = Err(reason),
        }
    };
    let threads = current.throttle.min(play.run.project.config().run.forks);
    let announce = || play.run.report(&Event::TaskStart(current.info.clone()));
    resume::begin_task(play, current, hosts);
    if !play.is_lockstep() {
        play.forks.take(current.task.span, current.throttle, || {
            announce();
            done(0, work(&hosts[0]));
        });
    } else {
        announce();
        let spread = if current.is_on_controller { dispatch::in_order_while_quick } else { dispatch::in_parallel };
        spread(hosts, threads, &work, &mut done)?;
    }
    if let Some(journal) = play.journal() {
        journal.sync()?;
        journal.check()?;
    }
    halt?;
    results.sort_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(index, outcome)| (hosts[index], outcome)).collect())
}

pub(super) fn job<'t>(play: &'t PlayRun, current: &'t GroupTask, host: HostId) -> Job<'t> {
    let job = Job::new(play.run, current.task, &current.info, &current.site, host)
        .with_rescue(current.around.has_rescue)
        .with_always(current.around.has_always);
    job.followed_by(current.around.upcoming.filter(|_| may_look_ahead(play)), play.batch.len() > 1)
}

/// Not where the user or a plugin follows each task as it is rendered, nor where hosts go their own ways.
fn may_look_ahead(play: &PlayRun) -> bool {
    let config = play.run.project.config();
    let is_followed = play.run.is_stepping.load(Ordering::Relaxed)
        || config.output.verbosity.max(config.output.log_verbosity.unwrap_or(0)) >= 3
        || play.run.project.python().has_vars_plugins("task");
    play.prepared.strategy == Strategy::Linear && !is_followed
}

/// Asks, if the run has `--step`.
fn is_confirmed(play: &PlayRun, current: &GroupTask, hosts: &[HostId]) -> Result<bool> {
    if !play.run.is_stepping.load(Ordering::Relaxed) || resume::is_finished(play, current, hosts) {
        return Ok(true);
    }
    let (info, host) = (&current.info, hosts[0]);
    let place = if play.is_lockstep() { String::new() } else { format!("on {} ", play.run.project.host_name(host)) };
    let kind = if info.is_handler { "HANDLER" } else { "TASK" };
    let question = format!("Perform task: {kind}: {} {place}(N)o/(y)es/(c)ontinue: ", info.title());
    let answer = play.run.ask(&question, false)?.ok_or_else(|| Diagnostic::error("--step got no answer"))?;
    let answer = answer.trim().to_lowercase();
    play.run.report(&Event::Banner(question));
    play.run.is_stepping.store(!matches!(&*answer, "c" | "continue"), Ordering::Relaxed);
    Ok(matches!(&*answer, "y" | "yes" | "c" | "continue"))
}

/// The hosts that an outcome on `host` stands for.
pub(super) fn names_behind(play: &PlayRun, current: &GroupTask, host: HostId) -> Vec<Text> {
    let hosts = if current.runs_once { play.batch } else { std::slice::from_ref(&host) };
    hosts.iter().map(|&host| play.run.project.host_name(host)).collect()
}

impl GroupTask<'_> {
    /// Drops what needs all hosts to be at the same task.
    fn give_up_lockstep(&mut self, action_runs_once: bool) -> Result<()> {
        if action_runs_once {
            let message = format!(
                "'{}' acts once for all hosts, which the free strategy cannot do: put it in a play with \
                 `strategy: linear`",
                self.task.action_name
            );
            return Err(Diagnostic::error(message).at(self.task.span));
        }
        if std::mem::take(&mut self.runs_once) {
            notices::warn(Diagnostic::warning(
                "`run_once` has no effect under the free strategy: every host runs this task",
            ));
        }
        if std::mem::take(&mut self.is_fatal) {
            notices::warn(Diagnostic::warning(
                "`any_errors_fatal` has no effect under the free strategy, where hosts do not wait for each other",
            ));
        }
        Ok(())
    }
}

fn throttle(templar: &Templar, task: &Task) -> Result<usize> {
    // Upstream's `throttle` target matches on these words.
    let blame = |error: Diagnostic| error.context("Failed to convert the throttle value to an integer");
    let mut written = task.keywords.get(Keyword::Throttle).iter();
    let value = written.find_map(|value| templar.template(value).transpose()).transpose().map_err(blame)?;
    let convert = |value: Value| {
        let invalid = || Diagnostic::error(format!("invalid literal for int(): {}", value.describe())).at(value.span());
        i64::convert(&value).ok_or_else(|| blame(invalid()))
    };
    let limit = value.filter(|value| !value.is_none()).map(convert).transpose()?;
    Ok(limit.filter(|limit| *limit > 0).map_or(usize::MAX, |limit| limit as usize))
}
