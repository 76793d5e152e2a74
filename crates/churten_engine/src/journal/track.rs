//! One host's way through a run: what the journal has of it, and how far along that this run is.

use std::collections::BTreeMap;

use churten_value::{Map, Text, Value, map};
use foldhash::HashSet;

use super::owed::Debt;
use super::version_1::OldSequence;

#[derive(Default)]
pub(super) struct Track {
    /// What earlier runs recorded. This run's own entries are only in the file.
    pub entries: Vec<Entry>,
    pub old: OldSequence,
    pub place: Place,
    /// Whether the next entry is of the task that the host is at.
    pub is_at_next_task: bool,
    /// The blocks that the host is in, the outermost first.
    pub blocks: Vec<OpenBlock>,
    /// The failure that a `rescue` has taken up, and not yet made good.
    pub failure: Option<Failure>,
    /// The host is lost. What it still does, in `always` or in forced handlers, is not recorded.
    pub is_closed: bool,
    /// Whether this run has sent a request for the host.
    pub has_sent: bool,
    /// By the task that notified.
    pub debts: BTreeMap<Text, Debt>,
    /// What any task has notified since the last flush.
    pub notified: HashSet<Text>,
}

/// How much of a track lies behind.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub entry: usize,
    pub old_entry: usize,
    /// Those that were sent and those that were replayed.
    pub requests: usize,
}

pub(super) struct OpenBlock {
    pub start: Place,
    pub part: Part,
    pub has_rescue: bool,
    /// Whether it has entries of its own. One that version 1 recorded has none.
    pub is_marked: bool,
    /// Whether an earlier run has done something in its `rescue` or its `always`.
    pub was_undone: bool,
    /// Whether the host was lost when it came to the `always`.
    pub is_cleaning_up: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Body,
    Rescue,
    Always,
}

#[derive(Clone, Copy)]
pub(super) struct Failure {
    /// Before the task that failed, but with that task's requests counted.
    pub place: Place,
    /// Which of the open blocks rescues it.
    pub block: usize,
}

pub(super) enum Entry {
    Task(FinishedTask),
    /// The start of a block with a `rescue` or an `always`, with a digest of its tasks.
    Block(Text),
    Rescue,
    Always,
    EndOfBlock,
    /// Owed handlers that were notified at the end of a play.
    Handlers(Vec<Text>),
    EndOfBatch,
}

pub(super) struct FinishedTask {
    pub id: Text,
    pub runs_once: bool,
    /// Whether it notified its handlers on behalf of an earlier run.
    pub pays_debt: bool,
    /// One for each attempt at each item; none if it was skipped.
    pub exchanges: Vec<Exchange>,
}

pub(super) struct Exchange {
    pub request: Request,
    /// The encoded outcome. It is null for an action that changes the inventory, and so must be done again.
    pub answer: Value,
}

/// Digests of all that decides what one attempt at a task does.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Request {
    /// The machine, and the user on it.
    pub route: Text,
    /// The action, its arguments and its environment.
    pub call: Text,
    /// The code that runs, and the files that it is sent.
    pub files: Text,
}

impl Track {
    pub fn ahead(&self) -> &[Entry] {
        self.entries.get(self.place.entry..).unwrap_or_default()
    }

    pub fn has_more(&self) -> bool {
        !self.ahead().is_empty() || !self.old.ahead().is_empty()
    }

    pub fn results_ahead(&self) -> usize {
        let has_result = |entry: &&Entry| matches!(entry, Entry::Task(task) if !task.exchanges.is_empty());
        self.ahead().iter().filter(has_result).count() + self.old.ahead().len()
    }

    /// The next entry, if it is of the task `id`.
    pub fn next_task(&self, id: &Text) -> Option<&FinishedTask> {
        match self.ahead().first() {
            Some(Entry::Task(task)) if task.id == *id && !self.is_closed && self.old.ahead().is_empty() => Some(task),
            _ => None,
        }
    }

    pub fn after_current_task(&self) -> Place {
        let mut place = self.place;
        if self.is_at_next_task && self.old.ahead().is_empty() {
            place.entry += 1;
        } else if self.is_at_next_task {
            place.old_entry += 1;
        }
        place
    }

    /// The outermost block that the host is in, and whose work so far an earlier run has since undone.
    pub fn start_of_undone_block(&self) -> Option<Place> {
        self.blocks.iter().find(|block| block.was_undone && block.part != Part::Always).map(|block| block.start)
    }
}

impl Entry {
    /// For entries without results. A block stays the same block when its tasks are edited.
    pub fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// The kind of its record, and what is sealed in that.
    pub fn encode(self) -> (&'static str, Option<Value>) {
        match self {
            Self::Task(task) => ("task", Some(task.encode().into())),
            Self::Block(tasks) => ("block", Some(tasks.into())),
            Self::Rescue => ("rescue", None),
            Self::Always => ("always", None),
            Self::EndOfBlock => ("end_of_block", None),
            Self::Handlers(names) => ("handlers", Some(names.into())),
            Self::EndOfBatch => ("end_of_batch", None),
        }
    }

    pub fn decode(kind: &str, contents: &Value) -> Option<Self> {
        Some(match kind {
            "task" => Self::Task(FinishedTask::decode(contents.as_map()?)?),
            "block" => Self::Block(contents.as_text()?.clone()),
            "rescue" => Self::Rescue,
            "always" => Self::Always,
            "end_of_block" => Self::EndOfBlock,
            "handlers" => Self::Handlers(contents.as_list()?.iter().map(Value::to_text).collect()),
            "end_of_batch" => Self::EndOfBatch,
            _ => return None,
        })
    }
}

impl FinishedTask {
    fn encode(self) -> Map {
        let exchange = |Exchange { request, answer }| {
            map! { "route" => request.route, "call" => request.call, "files" => request.files, "answer" => answer }
        };
        let exchanges: Value = self.exchanges.into_iter().map(exchange).collect();
        map! { "id" => self.id, "run_once" => self.runs_once, "pays_debt" => self.pays_debt, "requests" => exchanges }
    }

    fn decode(fields: &Map) -> Option<Self> {
        let exchange = |fields: &Value| {
            let text = |name| fields.get(name)?.as_text().cloned();
            let request = Request { route: text("route")?, call: text("call")?, files: text("files")? };
            Some(Exchange { request, answer: fields.get("answer")?.clone() })
        };
        Some(Self {
            id: fields.get("id")?.as_text()?.clone(),
            runs_once: fields.is_true("run_once"),
            pays_debt: fields.is_true("pays_debt"),
            exchanges: fields.get("requests")?.as_list()?.iter().map(exchange).collect::<Option<_>>()?,
        })
    }
}
