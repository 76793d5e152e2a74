//! A play's dealings with the journal. Without one, each of these does nothing.

use std::sync::Arc;

use churten_inventory::HostId;
use churten_playbook::{Action, Block, Keyword, Step, Task, all_tasks, builtin_name};
use churten_source::{Result, Span};
use churten_value::{Text, Value, map};

use super::step::GroupTask;
use super::{Ending, Halt, HostState, PlayRun, Surroundings, handlers, step};
use crate::Journal;
use crate::journal::{self, BlockKey, OldBlock, Part, PlayKey, TaskKey, Transcript, digest};
use crate::task::{self, Outcome};

/// Some hosts' way through a block that has a `rescue` or an `always`.
pub(super) struct BlockVisit<'a> {
    play: &'a PlayRun<'a>,
    journal: &'a Journal,
    span: Option<Span>,
}

pub(super) fn task_key(play: &PlayRun, task: &Task, runs_once: bool, is_recorded: bool) -> Option<TaskKey> {
    let journal = play.journal()?;
    let is_of_batch = runs_once && play.prepared.play.serial.is_some();
    let place = map! { "play" => play.number, "batch" => is_of_batch.then(|| names(play, play.batch)) };
    // Version 1 does not say which batch a result is of.
    let may_be_other_batch = is_of_batch && play.run.project.options().limit.is_some();
    Some(TaskKey {
        id: digest(vec![place.into(), as_written(task)]),
        fingerprint: (journal.has_version_1() && !may_be_other_batch).then(|| fingerprint(play, task)),
        play: play_key(play),
        span: task.span,
        runs_once,
        is_recorded,
    })
}

/// The host that does a `run_once` task: the one that did it before, or else the first.
pub(super) fn host_for_all<'h>(play: &PlayRun, current: &GroupTask, hosts: &'h [HostId]) -> &'h [HostId] {
    let index = hosts.iter().position(|&host| has_next(play, host, current.key.as_ref())).unwrap_or(0);
    &hosts[index..=index]
}

/// Whether all of `hosts` have got past this task before, so that `--step` need not ask.
pub(super) fn is_finished(play: &PlayRun, current: &GroupTask, hosts: &[HostId]) -> bool {
    hosts.iter().all(|&host| has_next(play, host, current.key.as_ref()))
}

/// With those whose gathered facts the journal has. A fact cache may have made gathering needless since.
pub(super) fn hosts_to_gather(play: &PlayRun, gathering: &Task, hosts: &[HostId]) -> Result<Vec<HostId>> {
    let lacking = play.prepared.hosts_to_gather(&play.run.project, hosts)?;
    let Some(key) = task_key(play, gathering, false, true) else { return Ok(lacking) };
    let lacking: foldhash::HashSet<HostId> = lacking.into_iter().collect();
    Ok(hosts.iter().copied().filter(|host| lacking.contains(host) || has_next(play, *host, Some(&key))).collect())
}

pub(super) fn begin_task(play: &PlayRun, current: &GroupTask, hosts: &[HostId]) {
    if let Some((journal, key)) = play.journal().zip(current.key.as_ref()) {
        journal.begin_task(&names(play, hosts), key);
    }
}

pub(super) fn run_or_replay<'t>(
    play: &'t PlayRun,
    current: &'t GroupTask,
    host: HostId,
) -> (Outcome, Option<Transcript<'t>>) {
    let Some(mut transcript) = transcript(play, current, host) else {
        return (step::job(play, current, host).run(), None);
    };
    let outcome = match transcript.replay_version_1() {
        Some(Some(recorded)) => step::job(play, current, host).replay(recorded),
        Some(None) => step::job(play, current, host).run(),
        None => step::job(play, current, host).with_transcript(&transcript).run(),
    };
    (outcome, Some(transcript))
}

fn transcript<'t>(play: &'t PlayRun, current: &'t GroupTask, host: HostId) -> Option<Transcript<'t>> {
    let (journal, key) = play.journal().zip(current.key.as_ref())?;
    let name = play.run.project.host_name(host);
    // Facts that the first run found in a cache may have expired there. Gathering them changes nothing.
    let is_gathering = play.prepared.gathering.as_ref().is_some_and(|task| Arc::ptr_eq(task, current.task));
    if is_gathering && !journal.is_next(&name, key) && journal.has_more(&name) {
        return None;
    }
    Some(journal.transcript(name, key))
}

pub(super) fn record(
    play: &PlayRun,
    current: &GroupTask,
    host: HostId,
    outcome: &Outcome,
    transcript: Transcript,
) -> Result<()> {
    let is_new_for_all = current.runs_once && transcript.has_sent();
    if transcript.finish(outcome, current.around.has_rescue)? {
        handlers::notify(play, current, host, &Outcome { changed: true, ..outcome.clone() })?;
    }
    match play.journal().filter(|_| is_new_for_all) {
        Some(journal) => {
            let running = play.state().play_hosts.in_state(play.batch, HostState::Running);
            journal.note_sent_for(&names(play, &running), current.task.span)
        }
        None => Ok(()),
    }
}

/// Tells the journal that a flush has run whatever `hosts` had notified, unless it was skipped or a handler failed.
pub(super) fn note_flushed(play: &PlayRun, hosts: &[HostId]) -> Result<()> {
    let Some(journal) = play.journal() else { return Ok(()) };
    let state = play.state();
    let mut flushed = state.play_hosts.in_state(hosts, HostState::Running);
    flushed.retain(|&host| !state.handlers.is_awaited_by(host));
    drop(state);
    journal.note_flushed(&names(play, &flushed), &play_key(play))
}

/// Runs the handlers that earlier runs notified in this play, and that no task has notified again.
pub(super) fn run_owed_handlers(play: &PlayRun, hosts: &[HostId]) -> Result<(), Halt> {
    let Some(journal) = play.journal() else { return Ok(()) };
    let (running, key) = (play.state().play_hosts.in_state(hosts, HostState::Running), play_key(play));
    let mut owed = Vec::new();
    for host in running {
        let is_known = |name: &Text| handlers::has_handler(play, name);
        let names = journal.take_debts(&play.run.project.host_name(host), &key, is_known)?;
        if !names.is_empty() {
            handlers::notify_now(play, host, names)?;
            owed.push(host);
        }
    }
    if !owed.is_empty() {
        handlers::run(play, &owed, Surroundings::default())?;
    }
    Ok(note_flushed(play, &owed)?)
}

pub(super) fn end_batch(play: &PlayRun) -> Result<()> {
    // Where too many hosts have failed, the others have not come to the end.
    let Some(journal) = play.journal().filter(|_| play.state().ending != Ending::Playbook) else { return Ok(()) };
    journal.end_batch(&names(play, play.batch), play.prepared.play.span)
}

pub(super) fn enter_block<'a>(
    play: &'a PlayRun<'a>,
    block: &Block,
    hosts: &[HostId],
) -> Result<Option<BlockVisit<'a>>> {
    // `force_handlers` puts a block around each section, whose `always` undoes nothing.
    let mut cleanup = all_tasks(&block.rescue).chain(all_tasks(&block.always));
    let Some(journal) = play.journal().filter(|_| !hosts.is_empty() && cleanup.any(|task| !task.is_implicit)) else {
        return Ok(None);
    };
    let span = all_tasks(&block.block).next().and_then(|task| task.span);
    let body = all_tasks(&block.block).filter(|task| may_reach_host(task));
    let key = BlockKey {
        tasks: digest(body.map(|task| as_written(task)).collect::<Value>()),
        has_rescue: !block.rescue.is_empty(),
        old: journal.has_version_1().then(|| old_block(play, block)).flatten(),
        span,
    };
    journal.enter_block(&names(play, hosts), &key)?;
    Ok(Some(BlockVisit { play, journal, span }))
}

fn old_block(play: &PlayRun, block: &Block) -> Option<OldBlock> {
    let fingerprints = |steps: &[Step]| -> Vec<Text> {
        let recorded = all_tasks(steps).filter(|task| !matches!(task.action, Action::Meta(_)));
        recorded.map(|task| fingerprint(play, task)).collect()
    };
    if !all_tasks(&block.rescue).chain(all_tasks(&block.always)).any(|task| may_reach_host(task)) {
        return None;
    }
    let (body, mut last) = (fingerprints(&block.block), fingerprints(&block.always));
    if last.is_empty() {
        last.extend(fingerprints(&block.rescue));
        last.extend(last_of(play, &block.block));
    }
    Some(OldBlock { body: body.into_iter().collect(), last: last.into_iter().collect() })
}

/// The fingerprints of the tasks that `steps` may end with.
fn last_of(play: &PlayRun, steps: &[Step]) -> Vec<Text> {
    let is_meta = |step: &&Step| matches!(step, Step::Task(task) if matches!(task.action, Action::Meta(_)));
    match steps.iter().rfind(|step| !is_meta(step)) {
        None => Vec::new(),
        Some(Step::Task(task)) => vec![fingerprint(play, task)],
        Some(Step::Block(inner)) if inner.always.is_empty() => {
            [last_of(play, &inner.block), last_of(play, &inner.rescue)].concat()
        }
        Some(Step::Block(inner)) => last_of(play, &inner.always),
    }
}

fn has_next(play: &PlayRun, host: HostId, key: Option<&TaskKey>) -> bool {
    play.journal().zip(key).is_some_and(|(journal, key)| journal.is_next(&play.run.project.host_name(host), key))
}

fn fingerprint(play: &PlayRun, task: &Task) -> Text {
    journal::fingerprint(play.prepared.play, task, play.run.project.options().check_mode)
}

fn play_key(play: &PlayRun) -> PlayKey {
    PlayKey { number: play.number, title: play.prepared.outline.name.clone() }
}

fn names(play: &PlayRun, hosts: &[HostId]) -> Vec<Text> {
    hosts.iter().map(|&host| play.run.project.host_name(host)).collect()
}

impl BlockVisit<'_> {
    pub fn enter(&self, part: Part, hosts: &[HostId]) -> Result<()> {
        self.journal.enter_part(&names(self.play, hosts), part, self.span)
    }

    /// Comes after the `rescue` that `hosts` went through.
    pub fn note_rescued(&self, hosts: &[HostId]) {
        let mut saved = hosts.to_vec();
        saved.retain(|&host| self.play.state().play_hosts.state_of(host) != HostState::Failed);
        self.journal.note_rescued(&names(self.play, &saved));
    }

    pub fn leave(self, hosts: &[HostId]) -> Result<()> {
        self.journal.leave_block(&names(self.play, hosts), self.span)
    }
}

/// Enough of a task to tell it from its neighbours, and what decides whether a result will do. All else that matters
/// shows in its requests, so a task may be renamed or moved to another file.
fn as_written(task: &Task) -> Value {
    let args = match &task.action {
        Action::Module(call) => call.args.clone(),
        Action::IncludeTasks(include) | Action::IncludeRole(include) => include.args.clone(),
        Action::Meta(_) => Default::default(),
    };
    let written = map! {
        "action" => builtin_name(&task.action_name),
        "args" => args,
        "is_handler" => task.is_handler,
        "failed_when" => task.failed_when.clone(),
        "until" => task.until.clone(),
        "ignore_errors" => task.keywords.get(Keyword::IgnoreErrors).to_vec(),
    };
    written.into()
}

/// As far as can be told from how it is written.
fn may_reach_host(task: &Task) -> bool {
    let action = churten_actions::find(builtin_name(&task.action_name));
    !matches!(task.action, Action::Meta(_)) && action.is_none_or(task::is_recorded)
}
