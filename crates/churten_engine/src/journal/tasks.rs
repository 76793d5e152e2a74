//! Replaying and recording one task of one host.

use std::cell::{Cell, RefCell};

use churten_events::Status;
use churten_source::{Result, Span};
use churten_value::{Text, Value};

use super::owed::{Debt, PlayKey, notified_by};
use super::track::{Entry, Exchange, FinishedTask, Request, Track};
use super::version_1::OldSequence;
use super::{Departure, Journal, State, encoding};
use crate::task::Outcome;

/// What the journal knows a task by.
pub(crate) struct TaskKey {
    /// A digest of the task as it is written, and of its place among the plays and batches.
    pub id: Text,
    /// What version 1 knows it by, while there are such entries left.
    pub fingerprint: Option<Text>,
    pub play: PlayKey,
    pub runs_once: bool,
    /// Whether it may reach a host or ask a person. Any other task is simply done again.
    pub is_recorded: bool,
    pub span: Option<Span>,
}

/// The requests of one task for one host, as they are made.
pub(crate) struct Transcript<'a> {
    journal: &'a Journal,
    host: Text,
    task: &'a TaskKey,
    exchanges: RefCell<Vec<Exchange>>,
    /// Whether a request was sent. None is replayed after that.
    has_sent: Cell<bool>,
    /// Whether the task's debt is only there in case it changes something.
    has_provisional_debt: Cell<bool>,
    is_of_version_1: bool,
}

impl Journal {
    /// Whether the track of `host` has this task next.
    pub(crate) fn is_next(&self, host: &Text, task: &TaskKey) -> bool {
        self.state().track(host).is_at(task)
    }

    /// Whether an earlier run got further with `host` than this one has.
    pub(crate) fn has_more(&self, host: &Text) -> bool {
        self.state().track(host).has_more()
    }

    /// Comes before any of `hosts` starts on the task.
    pub(crate) fn begin_task(&self, hosts: &[Text], task: &TaskKey) {
        let state = &mut *self.state();
        for host in hosts {
            let track = state.track(host);
            track.is_at_next_task = track.is_at(task);
        }
    }

    /// A `run_once` task is done for all `hosts`, so if it is new, what any of them has ahead was done without it.
    pub(crate) fn note_sent_for(&self, hosts: &[Text], span: Option<Span>) -> Result<()> {
        let state = &mut *self.state();
        match hosts.iter().find(|host| state.track(host).has_more()) {
            Some(host) => {
                state.depart(host, Departure { cause: "the journal lacks this `run_once` task".into(), span })
            }
            None => Ok(()),
        }
    }

    pub(crate) fn transcript<'a>(&'a self, host: Text, task: &'a TaskKey) -> Transcript<'a> {
        let (exchanges, has_sent, has_provisional_debt) = Default::default();
        Transcript { journal: self, host, task, exchanges, has_sent, has_provisional_debt, is_of_version_1: false }
    }
}

impl Track {
    fn is_at(&self, task: &TaskKey) -> bool {
        self.next_task(&task.id).is_some() || (!self.is_closed && is_next_in(&self.old, task))
    }
}

fn is_next_in(sequence: &OldSequence, task: &TaskKey) -> bool {
    sequence.ahead().first().is_some_and(|next| Some(&next.fingerprint) == task.fingerprint.as_ref())
}

impl State {
    /// The sequence of version 1 that has the task next.
    fn old_sequence(&mut self, host: &Text, task: &TaskKey) -> Option<&mut OldSequence> {
        let fingerprint = task.fingerprint.as_ref().filter(|_| !self.track(host).is_closed)?;
        let sequence = if task.runs_once { self.old_run_once.get_mut(fingerprint)? } else { &mut self.track(host).old };
        is_next_in(sequence, task).then_some(sequence)
    }
}

impl Transcript<'_> {
    /// If version 1 has the task next: its whole outcome, or `None` for one that is done again unrecorded.
    pub fn replay_version_1(&mut self) -> Option<Option<Outcome>> {
        let state = &mut *self.journal.state();
        let outcome = state.old_sequence(&self.host, self.task)?.ahead().first()?.outcome.clone();
        state.track(&self.host).place.requests += usize::from(outcome.is_some() && self.task.is_recorded);
        self.is_of_version_1 = true;
        Some(outcome)
    }

    pub fn has_sent(&self) -> bool {
        self.has_sent.get()
    }

    /// Whether sending a request would drop results.
    pub fn has_results_at_stake(&self) -> bool {
        !self.has_sent() && self.journal.has_more(&self.host)
    }

    /// If the track has this very request next: its outcome, or `None` for one that is done again.
    pub fn replay(&self, request: &Request) -> Option<Option<Outcome>> {
        let state = &mut *self.journal.state();
        let track = state.track(&self.host);
        let recorded = self.next_exchange(track).filter(|next| next.request == *request)?;
        let answer = recorded.answer.clone();
        let outcome = if answer.is_none() { None } else { Some(encoding::decode(&answer)?) };
        track.place.requests += 1;
        self.exchanges.borrow_mut().push(Exchange { request: request.clone(), answer });
        Some(outcome)
    }

    /// Brings the journal into the state that holds once `request` is under way, whatever then becomes of the run.
    /// An error means that it must not be sent.
    pub fn before_sending(&self, request: &Request, notify: &[Text]) -> Result<()> {
        let state = &mut *self.journal.state();
        self.prepare_to_send(state, request, notify).map_err(|error| state.refuse(error))
    }

    fn prepare_to_send(&self, state: &mut State, request: &Request, notify: &[Text]) -> Result<()> {
        state.refusal.clone().map_or(Ok(()), Err)?;
        let (host, task) = (&self.host, self.task);
        let track = state.track(host);
        if track.is_closed {
            state.cut_what_is_undone(host, task.span)?;
        } else if track.has_more() {
            let cause = match self.next_exchange(track).map(|next| &next.request) {
                None => "the journal does not have this task as it is now",
                Some(then) if then.route != request.route => "this task now runs elsewhere, or as another user",
                Some(then) if then.call != request.call => "this task now has other arguments",
                Some(_) => "this task now sends other files, or runs other code",
            };
            state.depart(host, Departure { cause: cause.into(), span: task.span })?;
        }
        if !notify.is_empty() && !state.track(host).debts.contains_key(&task.id) {
            self.has_provisional_debt.set(true);
            state.owe(host, &task.id, Some(&task.play), notify)?;
        }
        state.track(host).place.requests += 1;
        self.has_sent.set(true);
        Ok(())
    }

    /// Notes the outcome of a request that was sent.
    pub fn add(&self, request: Request, outcome: &Outcome) {
        let answer = if outcome.must_be_redone { Value::None } else { encoding::encode(outcome) };
        self.exchanges.borrow_mut().push(Exchange { request, answer });
    }

    /// For a task that was run again from the debugger, of which nothing may be replayed.
    pub fn discard(&mut self) {
        self.exchanges.get_mut().clear();
        self.has_sent.set(true);
        self.is_of_version_1 = false;
    }

    /// Records the outcome that stands. It says whether the task must notify its handlers on behalf of an earlier run,
    /// even if it has changed nothing now.
    pub fn finish(self, outcome: &Outcome, has_rescue: bool) -> Result<bool> {
        let (journal, host) = (self.journal, self.host.clone());
        let state = &mut *journal.state();
        state.refusal.clone().map_or(Ok(()), Err)?;
        state.replayed += usize::from(outcome.was_replayed);
        let is_failure = matches!(outcome.status(), Status::Failed | Status::Unreachable) && !outcome.is_ignored();
        let is_lost = is_failure && (!has_rescue || outcome.status() == Status::Unreachable);
        let pays_debt = self.settle_debt(state, outcome, is_lost)?;

        let track = state.track(&host);
        track.has_sent |= self.has_sent();
        if is_lost {
            self.note_loss(state, outcome)?;
        } else if !track.is_closed {
            if is_failure {
                track.note_failure(track.place);
            }
            self.advance(state, pays_debt)?;
        }
        state.track(&host).is_at_next_task = false;
        Ok(pays_debt)
    }

    fn note_loss(&self, state: &mut State, outcome: &Outcome) -> Result<()> {
        // The task's conditions no longer accept a recorded result, which would otherwise fail each resumed run.
        let is_stale = outcome.parts().iter().any(|part| part.was_replayed && part.failed);
        if is_stale && state.track(&self.host).has_more() {
            let cause = "the recorded result of this task now counts as a failure".into();
            state.track(&self.host).is_closed = true;
            state.depart(&self.host, Departure { cause, span: self.task.span })?;
        }
        state.track(&self.host).is_closed |= outcome.status() == Status::Unreachable;
        Ok(())
    }

    /// Takes the host past the task: along its track if all was replayed, and otherwise by a new entry.
    fn advance(self, state: &mut State, pays_debt: bool) -> Result<()> {
        let (host, task) = (&self.host, self.task);
        if self.is_of_version_1 {
            if let Some(sequence) = state.old_sequence(host, task) {
                sequence.reached += 1;
            }
            let track = state.track(host);
            track.place.old_entry = track.old.reached;
            return Ok(());
        }
        let (has_sent, exchanges) = (self.has_sent(), self.exchanges.take());
        let track = state.track(host);
        let recorded = track.next_task(&task.id).map(|next| next.exchanges.len());
        if !has_sent && recorded == Some(exchanges.len()) {
            track.place.entry += 1;
            return Ok(());
        }
        // Which host evaluates a `run_once` task may differ from run to run, so only what it sends is recorded.
        let needs_entry = !exchanges.is_empty() || has_sent || (task.is_recorded && !task.runs_once);
        // Version 1 has every other task, so there any of them may be a departure.
        let is_missing = recorded.is_some() || (!task.runs_once && !track.old.ahead().is_empty());
        if track.has_more() && (needs_entry || is_missing) {
            let cause = "this task is skipped, where the journal has something else";
            let cause = if exchanges.is_empty() && task.is_recorded { cause } else { "this task is not as it was" };
            state.depart(host, Departure { cause: cause.into(), span: task.span })?;
        }
        if needs_entry {
            let finished = FinishedTask { id: task.id.clone(), runs_once: task.runs_once, pays_debt, exchanges };
            state.append(host, Entry::Task(finished))?;
        }
        Ok(())
    }

    /// See [`owed`](super::owed), and [`Transcript::finish`] for the result.
    fn settle_debt(&self, state: &mut State, outcome: &Outcome, is_lost: bool) -> Result<bool> {
        let (host, task) = (&self.host, self.task);
        let is_ok = outcome.status() == Status::Ok;
        let notified = if outcome.is_ignored() { Vec::new() } else { notified_by(outcome) };
        let track = state.track(host);
        let is_inherited = track.debts.get(&task.id).is_some_and(Debt::is_open);
        let can_notify = is_ok && outcome.parts().iter().any(|part| !part.notify.is_empty());
        let pays_debt = match self.has_sent() {
            true => can_notify && is_inherited,
            false => can_notify && track.next_task(&task.id).is_some_and(|next| next.pays_debt),
        };
        // A host that answered before and is now gone may have carried the request out.
        let is_unknown = is_lost && outcome.status() == Status::Unreachable && track.has_sent;
        if self.has_provisional_debt.get() && notified.is_empty() && !is_unknown {
            state.strike_out(host, &task.id)?;
        } else if self.has_sent() {
            state.owe(host, &task.id, Some(&task.play), &notified)?;
        }
        let track = state.track(host);
        if let Some(debt) = track.debts.get_mut(&task.id) {
            debt.is_notified |= pays_debt || (is_ok && !notified.is_empty());
        }
        if is_ok {
            track.notified.extend(notified);
        }
        Ok(pays_debt)
    }

    fn next_exchange<'t>(&self, track: &'t Track) -> Option<&'t Exchange> {
        let recorded = track.next_task(&self.task.id).filter(|_| !self.has_sent())?;
        recorded.exchanges.get(self.exchanges.borrow().len())
    }
}
