//! The run journal: finished results, written as they come, and replayed by `--resume`.
//!
//! Each host has a sequence of results. A resumed host replays them for as long as each is of the task that it is at,
//! and from the first that is not, it runs. The file's format is in `docs/resuming.md`.

mod encoding;
mod file;
mod fingerprint;
mod seal;

use std::path::Path;
use std::sync::Mutex;

use churten_config::Config;
use churten_events::Status;
use churten_source::Result;
use churten_value::{Map, Text, Value, map};
use foldhash::HashMap;

pub(crate) use fingerprint::fingerprint;

use crate::lock;
use crate::task::Outcome;
use file::JournalFile;
use seal::Seal;

pub struct Journal {
    seal: Seal,
    state: Mutex<State>,
}

struct State {
    file: JournalFile,
    hosts: HashMap<Text, Track>,
    /// Results of `run_once` tasks by fingerprint, in order. Any host may come to replay them.
    shared: HashMap<Text, Track>,
}

#[derive(Default)]
struct Track {
    entries: Vec<Entry>,
    /// How many of them this run has replayed or written.
    reached: usize,
    /// The index of the last failure that a `rescue` took up.
    last_rescued: Option<usize>,
    /// The host has failed. What it still does, in `always` or in forced handlers, it will do again when resumed.
    is_closed: bool,
}

struct Entry {
    task: Text,
    /// `None` for a task that is done again on resuming, since it only reads files or changes the inventory.
    outcome: Option<Outcome>,
}

/// Whose result it is.
#[derive(Clone, Copy)]
pub(crate) struct Key<'a> {
    pub host: &'a Text,
    pub task: &'a Text,
    pub runs_once: bool,
}

impl Journal {
    /// Starts a journal at `path`. With `earlier`, which may be the same file, it carries that one's results on.
    pub fn open(config: &Config, path: &Path, earlier: Option<&Path>) -> Result<Self> {
        let (file, records) = JournalFile::open(path, earlier)?;
        let seal = Seal::new(config);
        let mut state = State { file, hosts: HashMap::default(), shared: HashMap::default() };
        for (index, record) in records.iter().enumerate() {
            let place = format!("{}:{}", earlier.unwrap_or(path).display(), index + 2);
            state.read(record, &seal).map_err(|error| error.context(format_args!("cannot resume from {place}")))?;
        }
        Ok(Self { seal, state: Mutex::new(state) })
    }

    /// How many results there are to replay.
    pub fn size(&self) -> usize {
        let state = lock(&self.state);
        state.hosts.values().chain(state.shared.values()).map(|track| track.entries.len()).sum()
    }

    /// The recorded outcome, if the host has got that far before.
    pub(crate) fn replay(&self, key: Key) -> Option<Outcome> {
        let mut state = lock(&self.state);
        let track = state.track(key);
        let entry = track.entries.get(track.reached).filter(|entry| entry.task == *key.task && !track.is_closed)?;
        Some(Outcome { was_replayed: true, ..entry.outcome.clone()? })
    }

    /// Notes an outcome that stands. `is_rescued` says that a failure leads to a `rescue`.
    pub(crate) fn record(&self, key: Key, outcome: &Outcome, is_rescued: bool) -> Result<()> {
        let is_failure = matches!(outcome.status(), Status::Failed | Status::Unreachable) && !outcome.is_ignored();
        let is_end = is_failure && (!is_rescued || outcome.status() == Status::Unreachable || key.runs_once);
        let mut record = key.to_record();
        if !outcome.was_replayed && !outcome.must_be_redone && !is_end {
            self.seal.put(&mut record, encoding::encode(outcome), outcome.no_log)?;
        }
        let state = &mut *lock(&self.state);
        let track = state.track(key);
        let (index, is_known) =
            (track.reached, track.entries.get(track.reached).is_some_and(|it| it.task == *key.task));
        track.is_closed |= is_end;
        if track.is_closed {
            return Ok(());
        }
        track.reached += 1;
        track.last_rescued = is_failure.then_some(index).or(track.last_rescued);
        if is_known && (outcome.was_replayed || outcome.must_be_redone) {
            return Ok(());
        }
        track.entries.truncate(index);
        state.file.append(record.with("index", index))
    }

    /// Stops recording for a host that has failed, though not by a result of its own.
    pub(crate) fn close(&self, host: &Text) {
        lock(&self.state).hosts.entry(host.clone()).or_default().is_closed = true;
    }

    /// Where the failure is that `host` is about to be rescued from.
    pub(crate) fn last_rescued(&self, host: &Text) -> Option<usize> {
        lock(&self.state).hosts.get(host)?.last_rescued
    }

    /// Forgets a host's results from `index` on, so that it resumes at the task whose rescue did not succeed.
    pub(crate) fn rewind(&self, host: &Text, index: usize) -> Result<()> {
        let state = &mut *lock(&self.state);
        let track = state.hosts.entry(host.clone()).or_default();
        track.entries.truncate(index);
        track.reached = index;
        state.file.append(map! { "host" => host, "index" => index })
    }

    /// Makes sure that what is recorded survives a loss of power.
    pub(crate) fn sync(&self) -> Result<()> {
        lock(&self.state).file.sync()
    }
}

impl Key<'_> {
    fn to_record(self) -> Map {
        map! { "host" => (!self.runs_once).then_some(self.host), "task" => self.task }
    }
}

impl State {
    fn track(&mut self, key: Key) -> &mut Track {
        let (tracks, name) = if key.runs_once { (&mut self.shared, key.task) } else { (&mut self.hosts, key.host) };
        tracks.entry(name.clone()).or_default()
    }

    fn read(&mut self, record: &Map, seal: &Seal) -> Result<()> {
        let text = |name| record.get(name).and_then(Value::as_text);
        let (nobody, task) = (Text::default(), text("task"));
        let key = Key {
            host: text("host").unwrap_or(&nobody),
            task: task.unwrap_or(&nobody),
            runs_once: text("host").is_none(),
        };
        let outcome = seal.take(record)?.as_ref().map(encoding::decode).transpose()?;
        let entries = &mut self.track(key).entries;
        let index = record.get("index").and_then(Value::as_int).and_then(|index| usize::try_from(index).ok());
        entries.truncate(index.filter(|index| *index <= entries.len()).ok_or_else(encoding::damaged)?);
        entries.extend(task.map(|task| Entry { task: task.clone(), outcome }));
        Ok(())
    }
}
