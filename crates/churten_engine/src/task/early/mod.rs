//! Fewer round trips than tasks.
//!
//! Most tasks of most runs change nothing. So when a task goes to a distant host, the steps of the tasks that follow go
//! with it, marked as early. An early step may only read the host: the agent stops at the first that would do more, or
//! that fails. Its answer waits here.
//!
//! Nothing rests on that [guess](guess) being right. When a task's turn comes it is rendered as always, and takes a
//! waiting answer only if that is for the very same step on the same agent, and if nothing that could change any host
//! has happened anywhere in the run since: another host may share the machine, or be delegated to it. Otherwise the
//! step is sent, as if there had been no guess. Even its entry in the host's log is written only then.

mod guess;

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use churten_inventory::HostId;
use churten_protocol::{Answer, Declined, ModuleCall, Step};
use churten_transport::{AgentKey, Connection, Error};
use foldhash::HashMap;

pub(crate) use guess::{PlayView, Upcoming};

use super::queue::Window;
use super::{Job, possible_effects};
use crate::lock;

/// On a quicker link, rendering a task twice takes longer than waiting for it.
const MIN_ROUND_TRIP: Duration = Duration::from_micros(500);

/// A host also changes by itself, so an answer does not wait for ever.
const MAX_AGE: Duration = Duration::from_secs(5);

const MAX_STEPS: usize = 512;

/// Whether the tasks that follow may go with a request. Only a task's last one takes them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LookAhead {
    Yes,
    No,
}

#[derive(Default)]
pub(crate) struct EarlyAnswers {
    /// How many times a task may have changed anything.
    changes: AtomicU64,
    by_host: Mutex<HashMap<HostId, Waiting>>,
}

#[derive(Default)]
struct Waiting {
    /// Each with its step, as that is sent in its turn.
    answers: VecDeque<(Vec<u8>, Answer)>,
    agent: Option<AgentKey>,
    /// They hold while the count of changes is this.
    changes: u64,
    since: Option<Instant>,
    window: Window,
    sent: usize,
    used: usize,
}

/// The early steps of one batch, and their answers as they come.
pub(super) struct Early {
    calls: Vec<ModuleCall>,
    keys: VecDeque<Vec<u8>>,
    answers: VecDeque<(Vec<u8>, Answer)>,
    changes: u64,
    sent: usize,
}

impl EarlyAnswers {
    /// Makes every waiting answer void.
    pub fn note_change(&self) {
        self.changes.fetch_add(1, Ordering::SeqCst);
    }

    fn changes(&self) -> u64 {
        self.changes.load(Ordering::SeqCst) + churten_template::count_of_unknown_effects()
    }

    pub(super) fn take(&self, host: HostId, connection: &Connection, step: &Step) -> Option<Answer> {
        let mut by_host = lock(&self.by_host);
        let waiting = by_host.get_mut(&host).filter(|waiting| !waiting.answers.is_empty())?;
        if waiting.changes != self.changes() || waiting.since?.elapsed() > MAX_AGE {
            waiting.answers.clear();
            return None;
        }
        let Step::Native(call) = step else { return None };
        let key = key_of(call).filter(|_| waiting.agent == Some(connection.agent_key()))?;
        let index = waiting.answers.iter().position(|(other, _)| *other == key)?;
        waiting.answers.drain(..index);
        waiting.used += 1;
        waiting.answers.pop_front().map(|(_, answer)| answer)
    }

    pub(super) fn keep(&self, host: HostId, connection: &Connection, early: Early) {
        if early.sent == 0 {
            return;
        }
        let mut by_host = lock(&self.by_host);
        let waiting = by_host.entry(host).or_default();
        *waiting = Waiting {
            answers: early.answers,
            agent: Some(connection.agent_key()),
            changes: early.changes,
            since: Some(Instant::now()),
            window: waiting.window,
            sent: early.sent,
            used: 0,
        };
    }

    /// How many steps to send early, going by how many of the last ones were of use.
    fn next_window(&self, host: HostId) -> usize {
        let mut by_host = lock(&self.by_host);
        let waiting = by_host.entry(host).or_default();
        if waiting.sent > 0 {
            // One or two that were sent in vain cost little, and are usual where the next task has work to do.
            waiting.window.adjust(waiting.used + 4, waiting.used + 2 < waiting.sent);
            waiting.sent = 0;
        }
        waiting.window.size().min(MAX_STEPS)
    }
}

impl Early {
    pub fn take_steps(&mut self) -> impl Iterator<Item = Step> {
        std::mem::take(&mut self.calls).into_iter().map(|call| Step::Native(ModuleCall { is_early: true, ..call }))
    }

    /// The batch's own steps run before the early ones, which therefore see their changes.
    pub fn note_own_change(&mut self) {
        self.changes += 1;
    }

    pub fn add_answer(&mut self, answer: Answer) {
        let is_final = match &answer {
            Answer::Native(result) => result.has_only_read,
            Answer::Declined(declined) => matches!(declined, Declined::Exists(_)),
            Answer::Python(_) => false,
        };
        let key = self.keys.pop_front().filter(|_| is_final);
        self.answers.extend(key.map(|key| (key, answer)));
    }
}

/// The steps that can go with `last`, which is the last of the running task.
pub(super) fn steps_after(
    job: &Job,
    connection: &Connection,
    last: Option<&Step>,
    look_ahead: LookAhead,
) -> Result<Early, Error> {
    let early_answers = &job.run.early_answers;
    let mut calls = Vec::new();
    // A step that changes this host most likely changes the others too.
    let is_futile = job.has_company && !matches!(last, Some(Step::Native(call)) if guess::may_only_read(call));
    if let Some(upcoming) = job.upcoming.filter(|_| look_ahead == LookAhead::Yes && !is_futile)
        && possible_effects::fails_only_with_module(job.task)
        && !job.awaits_journal()
        && let Some(round_trip) = job.run.agents.round_trip(connection)?.filter(|time| *time >= MIN_ROUND_TRIP)
    {
        calls = guess::calls(job, upcoming, connection, early_answers.next_window(job.host), round_trip);
    }
    let keys: VecDeque<_> = calls.iter().map_while(key_of).collect();
    calls.truncate(keys.len());
    Ok(Early { sent: calls.len(), calls, keys, answers: VecDeque::new(), changes: early_answers.changes() })
}

fn key_of(call: &ModuleCall) -> Option<Vec<u8>> {
    churten_protocol::encode(call).ok()
}
