//! Handlers that a host is owed.
//!
//! A replayed task notifies as it did before. But one that runs again finds its work done, reports no change, and so
//! notifies nobody, though the service that it configured was never restarted. So a task that may notify is put down
//! as a debt before its first request is sent. The debt is struck out if the task changes nothing, or once the
//! handlers have run; no cut of a track touches it. A resumed run notifies when it comes to that task, or, if it never
//! does, at the end of the play.

use churten_source::{Diagnostic, Result, notices};
use churten_value::{Text, Value, map};

use super::track::Entry;
use super::{Journal, State};
use crate::task::Outcome;

/// The key of the debts of version 1, whose tasks and plays are not known.
const UNKNOWN_TASK: &str = "version 1";

/// Either part is enough to know a play by, since it may be renamed or have another put before it.
#[derive(Clone)]
pub(crate) struct PlayKey {
    /// From 1, through all playbooks.
    pub number: usize,
    pub title: Text,
}

pub(super) struct Debt {
    play: Option<PlayKey>,
    handlers: Vec<Text>,
    /// Whether an earlier run left it.
    pub is_inherited: bool,
    /// Whether this run has notified them, so that its next flush pays the debt.
    pub is_notified: bool,
}

impl Journal {
    /// At the end of a play: the names that `host` must still notify, of those that `is_known` there.
    pub(crate) fn take_debts(
        &self,
        host: &Text,
        play: &PlayKey,
        is_known: impl Fn(&Text) -> bool,
    ) -> Result<Vec<Text>> {
        let (due, recorded) = {
            let state = &mut *self.state();
            let track = state.track(host);
            let recorded = match track.ahead().first() {
                _ if track.is_closed => return Ok(Vec::new()),
                Some(Entry::Handlers(names)) => Some(names.clone()),
                _ if track.has_more() => return Ok(Vec::new()),
                _ => None,
            };
            let due = track.debts.iter().filter(|(_, debt)| debt.is_open() && debt.is_of(play));
            (due.map(|(task, debt)| (task.clone(), debt.handlers.clone())).collect::<Vec<_>>(), recorded)
        };
        let is_recorded = recorded.is_some();
        let mut names = recorded.unwrap_or_else(|| due.iter().flat_map(|(_, names)| names.clone()).collect());
        names.retain(is_known);

        let state = &mut *self.state();
        if is_recorded {
            state.track(host).place.entry += 1;
        } else if !names.is_empty() {
            state.append(host, Entry::Handlers(names.clone()))?;
        }
        for (task, handlers) in due {
            if let Some(debt) = state.track(host).debts.get_mut(&task) {
                debt.is_notified = handlers.iter().all(|name| names.contains(name));
            }
        }
        Ok(names)
    }

    /// Notes that all that `hosts` have notified has run. A flush that was only replayed pays nothing: the debt may be
    /// of a later time that the task ran.
    pub(crate) fn note_flushed(&self, hosts: &[Text], play: &PlayKey) -> Result<()> {
        let state = &mut *self.state();
        for host in hosts {
            let track = state.track(host);
            let notified = std::mem::take(&mut track.notified);
            if track.has_sent {
                let has_run =
                    |debt: &Debt| debt.is_of(play) && debt.handlers.iter().all(|name| notified.contains(name));
                state.strike_out_all(host, |debt| debt.is_notified || has_run(debt))?;
            } else {
                track.debts.values_mut().for_each(|debt| debt.is_notified = false);
            }
        }
        Ok(())
    }
}

impl State {
    /// Adds to what the task owes.
    pub(super) fn owe(&mut self, host: &Text, task: &Text, play: Option<&PlayKey>, handlers: &[Text]) -> Result<()> {
        if handlers.is_empty() {
            return Ok(());
        }
        let new =
            || Debt { play: play.cloned(), handlers: Vec::new(), is_inherited: play.is_none(), is_notified: false };
        let debt = self.track(host).debts.entry(task.clone()).or_insert_with(new);
        let mut known: foldhash::HashSet<Text> = debt.handlers.iter().cloned().collect();
        let count = known.len();
        debt.handlers.extend(handlers.iter().filter(|&name| known.insert(name.clone())).cloned());
        if debt.handlers.len() == count {
            return Ok(());
        }
        let contents = map! {
            "task" => task,
            "play_number" => play.map(|play| play.number),
            "play_title" => play.map(|play| &play.title),
            "handlers" => debt.handlers.clone(),
        };
        self.log.add(map! { "record" => "owed", "host" => host }, Some(contents.into()))
    }

    pub(super) fn owe_from_version_1(&mut self, host: &Text, handlers: Vec<Text>) -> Result<()> {
        handlers
            .into_iter()
            .try_for_each(|name| self.owe(host, &format!("{UNKNOWN_TASK}: {name}").into(), None, &[name]))
    }

    pub(super) fn strike_out(&mut self, host: &Text, task: &Text) -> Result<()> {
        match self.track(host).debts.remove(task) {
            Some(_) => self.log.add(map! { "record" => "owed", "host" => host }, Some(map! { "task" => task }.into())),
            None => Ok(()),
        }
    }

    pub(super) fn strike_out_all(&mut self, host: &Text, is_chosen: impl Fn(&Debt) -> bool) -> Result<()> {
        let chosen = self.track(host).debts.iter().filter(|(_, debt)| is_chosen(debt));
        let tasks: Vec<Text> = chosen.map(|(task, _)| task.clone()).collect();
        tasks.iter().try_for_each(|task| self.strike_out(host, task))
    }

    /// Reads what [`State::owe`] or [`State::strike_out`] wrote.
    pub(super) fn read_debt(&mut self, host: &Text, contents: &Value) -> Option<()> {
        let (debts, task) = (&mut self.track(host).debts, contents.get("task")?.to_text());
        let Some(handlers) = contents.get("handlers") else {
            debts.remove(&task);
            return Some(());
        };
        let number = contents.get("play_number")?.as_int().and_then(|number| usize::try_from(number).ok());
        let title = contents.get("play_title")?.to_text();
        let handlers = handlers.as_items().iter().map(Value::to_text).collect();
        debts.insert(
            task,
            Debt {
                play: number.map(|number| PlayKey { number, title }),
                handlers,
                is_inherited: true,
                is_notified: false,
            },
        );
        Some(())
    }

    pub(super) fn warn_of_unpaid_debts(&self) {
        for (host, track) in &self.tracks {
            for name in track.debts.values().filter(|debt| debt.is_open()).flat_map(|debt| &debt.handlers) {
                let message = format!("An earlier run notified the handler '{name}' on {host}, and it has not run.");
                notices::warn(Diagnostic::warning(message).note("its play no longer has that handler, or that host"));
            }
        }
    }
}

impl Debt {
    /// Whether an earlier run left it, and this one has done nothing about it.
    pub fn is_open(&self) -> bool {
        self.is_inherited && !self.is_notified
    }

    fn is_of(&self, play: &PlayKey) -> bool {
        self.play.as_ref().is_none_or(|own| own.number == play.number || own.title == play.title)
    }
}

/// The handlers that the changes of an outcome call for, even if it then failed.
pub(super) fn notified_by(outcome: &Outcome) -> Vec<Text> {
    if !outcome.parts().iter().any(|part| part.changed && !part.skipped) {
        return Vec::new();
    }
    outcome.parts().iter().flat_map(|part| part.notify.clone()).collect()
}
