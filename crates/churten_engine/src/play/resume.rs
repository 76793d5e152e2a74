//! A play's dealings with the journal. Without one, each of these does nothing.

use std::sync::Arc;

use churten_inventory::HostId;
use churten_playbook::{Action, Block, Keyword, Step, Task, all_tasks, builtin_name};
use churten_source::{Result, Span};
use churten_value::{Text, Value, map};

use super::step::Turn;
use super::{Ending, Halt, PlayRun, Standing, Surroundings};
use crate::Journal;
use crate::journal::{self, BlockKey, OldBlock, Part, PlayKey, TaskKey, Transcript, digest};
use crate::task::{self, Outcome};

/// Some hosts' way through a block that has a `rescue` or an `always`.
pub(super) struct BlockVisit<'a> {
    play: &'a PlayRun<'a>,
    journal: &'a Journal,
    span: Option<Span>,
}

impl<'a> PlayRun<'a> {
    pub(super) fn journal(&self) -> Option<&'a Journal> {
        self.run.options.journal.as_deref()
    }

    pub(super) fn task_key(&self, task: &Task, runs_once: bool, is_recorded: bool) -> Option<TaskKey> {
        let journal = self.journal()?;
        let is_of_batch = runs_once && self.prepared.play.serial.is_some();
        let place = map! { "play" => self.number, "batch" => is_of_batch.then(|| self.names(self.batch)) };
        // Version 1 does not say which batch a result is of.
        let may_be_other_batch = is_of_batch && self.run.project.options().limit.is_some();
        Some(TaskKey {
            id: digest(vec![place.into(), as_written(task)]),
            fingerprint: (journal.has_version_1() && !may_be_other_batch).then(|| self.fingerprint(task)),
            play: self.play_key(),
            span: task.span,
            runs_once,
            is_recorded,
        })
    }

    /// The host that does a `run_once` task: the one that did it before, or else the first.
    pub(super) fn host_for_all<'h>(&self, turn: &Turn, hosts: &'h [HostId]) -> &'h [HostId] {
        let index = hosts.iter().position(|&host| self.has_next(host, turn.key.as_ref())).unwrap_or(0);
        &hosts[index..=index]
    }

    /// Whether all of `hosts` have got past this task before, so that `--step` need not ask.
    pub(super) fn is_finished(&self, turn: &Turn, hosts: &[HostId]) -> bool {
        hosts.iter().all(|&host| self.has_next(host, turn.key.as_ref()))
    }

    /// With those whose gathered facts the journal has. A fact cache may have made gathering needless since.
    pub(super) fn hosts_to_gather(&self, gathering: &Task, hosts: &[HostId]) -> Result<Vec<HostId>> {
        let lacking = self.prepared.hosts_to_gather(&self.run.project, hosts)?;
        let Some(key) = self.task_key(gathering, false, true) else { return Ok(lacking) };
        let lacking: foldhash::HashSet<HostId> = lacking.into_iter().collect();
        Ok(hosts.iter().copied().filter(|host| lacking.contains(host) || self.has_next(*host, Some(&key))).collect())
    }

    pub(super) fn begin_task(&self, turn: &Turn, hosts: &[HostId]) {
        if let Some((journal, key)) = self.journal().zip(turn.key.as_ref()) {
            journal.begin_task(&self.names(hosts), key);
        }
    }

    pub(super) fn run_or_replay<'t>(&'t self, turn: &'t Turn, host: HostId) -> (Outcome, Option<Transcript<'t>>) {
        let Some(mut transcript) = self.transcript(turn, host) else { return (self.job(turn, host).run(), None) };
        let outcome = match transcript.replay_version_1() {
            Some(Some(recorded)) => self.job(turn, host).replay(recorded),
            Some(None) => self.job(turn, host).run(),
            None => self.job(turn, host).with_transcript(&transcript).run(),
        };
        (outcome, Some(transcript))
    }

    fn transcript<'t>(&'t self, turn: &'t Turn, host: HostId) -> Option<Transcript<'t>> {
        let (journal, key) = self.journal().zip(turn.key.as_ref())?;
        let name = self.run.project.host_name(host);
        // Facts that the first run found in a cache may have expired there. Gathering them changes nothing.
        let is_gathering = self.prepared.gathering.as_ref().is_some_and(|task| Arc::ptr_eq(task, turn.task));
        if is_gathering && !journal.is_next(&name, key) && journal.has_more(&name) {
            return None;
        }
        Some(journal.transcript(name, key))
    }

    pub(super) fn record(&self, turn: &Turn, host: HostId, outcome: &Outcome, transcript: Transcript) -> Result<()> {
        let is_new_for_all = turn.runs_once && transcript.has_sent();
        if transcript.finish(outcome, turn.around.has_rescue)? {
            self.notify(turn, host, &Outcome { changed: true, ..outcome.clone() })?;
        }
        match self.journal().filter(|_| is_new_for_all) {
            Some(journal) => {
                let running = self.state().roster.with_standing(self.batch, Standing::Running);
                journal.note_sent_for(&self.names(&running), turn.task.span)
            }
            None => Ok(()),
        }
    }

    /// Tells the journal that a flush has run whatever `hosts` had notified, unless it was skipped or a handler failed.
    pub(super) fn note_flushed(&self, hosts: &[HostId]) -> Result<()> {
        let Some(journal) = self.journal() else { return Ok(()) };
        let state = self.state();
        let mut flushed = state.roster.with_standing(hosts, Standing::Running);
        flushed.retain(|&host| !state.handlers.is_awaited_by(host));
        drop(state);
        journal.note_flushed(&self.names(&flushed), &self.play_key())
    }

    /// Runs the handlers that earlier runs notified in this play, and that no task has notified again.
    pub(super) fn run_owed_handlers(&self, hosts: &[HostId]) -> Result<(), Halt> {
        let Some(journal) = self.journal() else { return Ok(()) };
        let (running, play) = (self.state().roster.with_standing(hosts, Standing::Running), self.play_key());
        let mut owed = Vec::new();
        for host in running {
            let is_known = |name: &Text| self.has_handler(name);
            let names = journal.take_debts(&self.run.project.host_name(host), &play, is_known)?;
            if !names.is_empty() {
                self.notify_now(host, names)?;
                owed.push(host);
            }
        }
        if !owed.is_empty() {
            self.run_handlers(&owed, Surroundings::default())?;
        }
        Ok(self.note_flushed(&owed)?)
    }

    pub(super) fn end_batch(&self) -> Result<()> {
        // Where too many hosts have failed, the others have not come to the end.
        let Some(journal) = self.journal().filter(|_| self.state().ending != Ending::Playbook) else { return Ok(()) };
        journal.end_batch(&self.names(self.batch), self.prepared.play.span)
    }

    pub(super) fn enter_block(&'a self, block: &Block, hosts: &[HostId]) -> Result<Option<BlockVisit<'a>>> {
        // `force_handlers` puts a block around each section, whose `always` undoes nothing.
        let mut cleanup = all_tasks(&block.rescue).chain(all_tasks(&block.always));
        let Some(journal) = self.journal().filter(|_| !hosts.is_empty() && cleanup.any(|task| !task.is_implicit))
        else {
            return Ok(None);
        };
        let span = all_tasks(&block.block).next().and_then(|task| task.span);
        let body = all_tasks(&block.block).filter(|task| may_reach_host(task));
        let key = BlockKey {
            tasks: digest(body.map(|task| as_written(task)).collect::<Value>()),
            has_rescue: !block.rescue.is_empty(),
            old: journal.has_version_1().then(|| self.old_block(block)).flatten(),
            span,
        };
        journal.enter_block(&self.names(hosts), &key)?;
        Ok(Some(BlockVisit { play: self, journal, span }))
    }

    fn old_block(&self, block: &Block) -> Option<OldBlock> {
        let fingerprints = |steps: &[Step]| -> Vec<Text> {
            let recorded = all_tasks(steps).filter(|task| !matches!(task.action, Action::Meta(_)));
            recorded.map(|task| self.fingerprint(task)).collect()
        };
        if !all_tasks(&block.rescue).chain(all_tasks(&block.always)).any(|task| may_reach_host(task)) {
            return None;
        }
        let (body, mut last) = (fingerprints(&block.block), fingerprints(&block.always));
        if last.is_empty() {
            last.extend(fingerprints(&block.rescue));
            last.extend(self.last_of(&block.block));
        }
        Some(OldBlock { body: body.into_iter().collect(), last: last.into_iter().collect() })
    }

    /// The fingerprints of the tasks that `steps` may end with.
    fn last_of(&self, steps: &[Step]) -> Vec<Text> {
        let is_meta = |step: &&Step| matches!(step, Step::Task(task) if matches!(task.action, Action::Meta(_)));
        match steps.iter().rfind(|step| !is_meta(step)) {
            None => Vec::new(),
            Some(Step::Task(task)) => vec![self.fingerprint(task)],
            Some(Step::Block(inner)) if inner.always.is_empty() => {
                [self.last_of(&inner.block), self.last_of(&inner.rescue)].concat()
            }
            Some(Step::Block(inner)) => self.last_of(&inner.always),
        }
    }

    fn has_next(&self, host: HostId, key: Option<&TaskKey>) -> bool {
        self.journal().zip(key).is_some_and(|(journal, key)| journal.is_next(&self.run.project.host_name(host), key))
    }

    fn fingerprint(&self, task: &Task) -> Text {
        journal::fingerprint(self.prepared.play, task, self.run.project.options().check_mode)
    }

    fn play_key(&self) -> PlayKey {
        PlayKey { number: self.number, title: self.prepared.outline.name.clone() }
    }

    fn names(&self, hosts: &[HostId]) -> Vec<Text> {
        hosts.iter().map(|&host| self.run.project.host_name(host)).collect()
    }
}

impl BlockVisit<'_> {
    pub fn enter(&self, part: Part, hosts: &[HostId]) -> Result<()> {
        self.journal.enter_part(&self.play.names(hosts), part, self.span)
    }

    /// Comes after the `rescue` that `hosts` went through.
    pub fn note_rescued(&self, hosts: &[HostId]) {
        let mut saved = hosts.to_vec();
        saved.retain(|&host| self.play.state().roster.standing(host) != Standing::Failed);
        self.journal.note_rescued(&self.play.names(&saved));
    }

    pub fn leave(self, hosts: &[HostId]) -> Result<()> {
        self.journal.leave_block(&self.play.names(hosts), self.span)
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
