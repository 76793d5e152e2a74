//! What a journal of version 1 holds.
//!
//! It has the outcome of each whole task, under a hash of the task as it is written. It knows neither its run nor what
//! was sent, so its outcomes are replayed on that hash alone. A host goes through them before it comes to its entries
//! of version 2. `run_once` tasks belong to no host: each has a sequence of its own, under its hash.

use churten_playbook::{Action, Play, Task};
use churten_source::Result;
use churten_value::{Map, Text, Value, map};
use sha2::{Digest, Sha256};

use super::encoding;
use super::file::damaged;
use super::seal::Seal;
use crate::task::Outcome;

#[derive(Default)]
pub(super) struct OldSequence {
    entries: Vec<OldEntry>,
    /// How many of them this run has come past.
    pub reached: usize,
}

pub(super) struct OldEntry {
    pub fingerprint: Text,
    /// `None` for a task that is done again.
    pub outcome: Option<Outcome>,
}

/// Whose sequence it is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Host(Text),
    RunOnce(Text),
}

impl Owner {
    pub fn of_record(record: &Map) -> Result<Self> {
        let text = |name| record.get(name).and_then(Value::as_text).cloned();
        text("host").map(Self::Host).or_else(|| text("task").map(Self::RunOnce)).ok_or_else(damaged)
    }

    /// The record that cuts the sequence down to `length`.
    pub fn cut(&self, length: usize) -> Map {
        match self {
            Self::Host(host) => map! { "host" => host, "index" => length },
            Self::RunOnce(task) => map! { "task" => task, "index" => length, "is_cut" => true },
        }
    }
}

impl OldSequence {
    pub fn read(&mut self, record: &Map, seal: &Seal) -> Result<()> {
        let encoded = match record.get_str("sealed") {
            Some(sealed) => Some(seal.open_vault(sealed).ok_or_else(|| seal.wrong_key())?),
            None => record.get("outcome").cloned(),
        };
        let outcome = encoded.map(|encoded| encoding::decode(&encoded).ok_or_else(damaged)).transpose()?;
        let index = record.get("index").and_then(Value::as_int).and_then(|index| usize::try_from(index).ok());
        self.entries.truncate(index.filter(|index| *index <= self.entries.len()).ok_or_else(damaged)?);
        if let Some(fingerprint) = record.get("task").filter(|_| !record.is_true("is_cut")) {
            self.entries.push(OldEntry { fingerprint: fingerprint.to_text(), outcome });
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Those that this run has not come past.
    pub fn ahead(&self) -> &[OldEntry] {
        self.entries.get(self.reached..).unwrap_or_default()
    }

    /// Drops the entries from `length` on, and gives the handlers that they notified. Whether those ran is not known.
    pub fn cut(&mut self, length: usize) -> Vec<Text> {
        let outcomes = self.entries.drain(length..).filter_map(|entry| entry.outcome);
        outcomes.flat_map(|outcome| super::owed::notified_by(&outcome)).collect()
    }
}

/// The hash of all that is written in a task or handed down to it. It must stay what version 1 made it.
pub(crate) fn fingerprint(play: &Play, task: &Task, check_mode: bool) -> Text {
    let arguments = match &task.action {
        Action::Module(call) => format!("{call:?}"),
        Action::IncludeTasks(include) | Action::IncludeRole(include) => format!("{:?}", include.args),
        Action::Meta(meta) => meta.name().to_owned(),
    };
    let role = task.role.as_ref().map(|scope| (&scope.role.full_name, &scope.params));
    let place = (play.title(), role, &task.name, check_mode);
    let work = (&task.action_name, arguments, &task.keywords, &task.vars, &task.include_params);
    let repetition = (&task.looping, &task.loop_control, &task.until, &task.retries, &task.async_limit, &task.poll);
    let verdict = (&task.register, &task.changed_when, &task.failed_when);
    hex::encode(&Sha256::digest(format!("{place:?}{work:?}{repetition:?}{verdict:?}"))[..16]).into()
}
