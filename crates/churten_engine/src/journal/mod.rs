//! The run journal: what each host was asked and what it answered, written as it comes, and replayed by `--resume`.
//!
//! A resumed run walks the playbook from its start like any other. It renders every task, and works out conditions,
//! variables and notifications afresh. Only the last step differs: where the next thing in a host's [track](track) is
//! the very [request](Request) that is about to be sent, the recorded answer takes the place of a new one. So nothing
//! is replayed that would not have been sent, whatever it was that changed. What stays on the controller, such as
//! `set_fact`, is not recorded at all, which keeps the journal as small as the work done on hosts.
//!
//! A host that comes to the end of its track simply goes on. One that does something else than its track has next
//! *departs* from it, and then all that lies ahead is dropped, for every host: later work may depend on this in ways
//! that no request shows, through a database or a shared file. The journal is cut only when something else has really
//! been done or is about to be, so a resumed run that merely fails to render a task loses nothing.
//!
//! [`blocks`] deals with work that a `rescue` or an `always` undid, [`owed`] with handlers, and [`identity`] with
//! whether this is the same run at all. The file's format is in `docs/resuming.md`.

mod blocks;
mod encoding;
mod file;
mod identity;
mod opening;
mod owed;
mod seal;
mod tasks;
mod track;
mod version_1;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use churten_source::{Diagnostic, Result, Span, notices};
use churten_value::{Map, Text, Value, map};
use foldhash::HashMap;

pub(crate) use blocks::{BlockKey, OldBlock};
pub(crate) use encoding::digest;
pub(crate) use identity::route;
pub(crate) use owed::PlayKey;
pub(crate) use tasks::{TaskKey, Transcript};
pub(crate) use track::{Part, Request};
pub(crate) use version_1::fingerprint;

use crate::lock;
use file::JournalFile;
use seal::Seal;
use track::{Entry, Place, Track};
use version_1::{OldSequence, Owner};

/// What the command line says about the journal.
pub struct JournalOptions {
    /// Where it is written.
    pub path: PathBuf,
    /// The journal to resume from, which may be the same file.
    pub earlier: Option<PathBuf>,
    pub playbooks: Vec<PathBuf>,
    pub start_at_task: Option<String>,
}

pub struct Journal(Mutex<State>);

struct State {
    log: Log,
    tracks: HashMap<Text, Track>,
    old_run_once: HashMap<Text, OldSequence>,
    /// Whether results of version 1 may be left to replay.
    has_version_1: bool,
    /// Whether a host has departed from its track, so that nothing lies ahead of the task at hand any more.
    has_departed: bool,
    /// The journal is of version 1, which does not say whether its run left out the tasks that this one does.
    may_be_other_selection: bool,
    /// Why the run cannot go on.
    refusal: Option<Diagnostic>,
    /// How many results this run has taken from the journal.
    replayed: usize,
}

/// The file, as records are added to it.
struct Log {
    file: JournalFile,
    seal: Seal,
    /// What is done to the file before the first record is added.
    start: Option<opening::Start>,
    /// The journal that is resumed from, if that is another file. This keeps it locked.
    _earlier: Option<JournalFile>,
}

/// What a host does that its track does not have next.
struct Departure {
    /// Completes "On HOST, ...".
    cause: String,
    span: Option<Span>,
}

impl Journal {
    /// How many results there are to replay.
    pub fn size(&self) -> usize {
        let state = self.state();
        let of_run_once: usize = state.old_run_once.values().map(OldSequence::len).sum();
        state.tracks.values().map(Track::results_ahead).sum::<usize>() + of_run_once
    }

    /// How many results of tasks were replayed so far.
    pub(crate) fn replayed(&self) -> usize {
        self.state().replayed
    }

    /// Takes the file over, now that there is a playbook to run.
    pub(crate) fn begin_run(&self) -> Result<()> {
        self.state().log.begin()
    }

    /// Notes that the whole run has succeeded, so that any other may take the file over.
    pub fn end_run(&self) -> Result<()> {
        let state = &mut *self.state();
        state.warn_of_unpaid_debts();
        state.log.add(map! { "record" => opening::FINISHED }, None)?;
        state.log.file.sync()
    }

    /// Notes that `hosts` have been through a play, so that a task which is added to its end shows as a departure.
    pub(crate) fn end_batch(&self, hosts: &[Text], span: Option<Span>) -> Result<()> {
        let state = &mut *self.state();
        for host in hosts {
            if state.track(host).is_closed {
                continue;
            }
            // What is left of this run's own debts is of failures that were rescued, and of plays that were ended.
            state.strike_out_all(host, |debt| !debt.is_inherited)?;
            if state.track(host).old.ahead().is_empty() {
                let departure = || Departure { cause: "a finished task of this play is now left out".into(), span };
                state.pass(host, Entry::EndOfBatch, departure)?;
            }
        }
        Ok(())
    }

    /// Makes sure that what is recorded survives a loss of power.
    pub(crate) fn sync(&self) -> Result<()> {
        self.state().log.file.sync()
    }

    /// Fails once the run cannot go on.
    pub(crate) fn check(&self) -> Result<()> {
        self.state().refusal.clone().map_or(Ok(()), Err)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }
}

impl State {
    fn track(&mut self, host: &Text) -> &mut Track {
        self.tracks.entry(host.clone()).or_default()
    }

    /// Takes `host` past an entry that holds no result: the next of its track, or else a new one.
    fn pass(&mut self, host: &Text, entry: Entry, departure: impl FnOnce() -> Departure) -> Result<()> {
        let track = self.track(host);
        if track.is_closed {
            return Ok(());
        }
        if track.ahead().first().is_some_and(|next| next.is_like(&entry)) {
            track.place.entry += 1;
            return Ok(());
        }
        if track.has_more() {
            self.depart(host, departure())?;
        }
        self.append(host, entry)
    }

    /// Adds to the end of a host's track.
    fn append(&mut self, host: &Text, entry: Entry) -> Result<()> {
        self.refusal.clone().map_or(Ok(()), Err)?;
        let place = &mut self.track(host).place;
        let index = place.entry;
        place.entry += 1;
        let (kind, contents) = entry.encode();
        self.log.add(map! { "record" => kind, "host" => host, "index" => index }, contents)
    }

    /// Drops all that lies ahead, because `host` does something else than its track has next. The other hosts keep
    /// only the task that they are at.
    fn depart(&mut self, host: &Text, Departure { cause, span }: Departure) -> Result<()> {
        self.refusal.clone().map_or(Ok(()), Err)?;
        if self.may_be_other_selection && self.tracks.values().any(|track| !track.old.ahead().is_empty()) {
            let error = Diagnostic::error("cannot resume: this run does not follow the journal").at(span);
            let help = "give --check, --tags, --skip-tags and --start-at-task as the first run had them";
            return Err(self.refuse(error.help(help)));
        }
        let is_first = !std::mem::replace(&mut self.has_departed, true);
        let affected: Vec<Text> = if is_first { self.tracks.keys().cloned().collect() } else { vec![host.clone()] };
        let mut has_replayed_undone_work = false;
        for name in affected {
            let track = self.track(&name);
            if !track.has_more() {
                continue;
            }
            let place = match track.start_of_undone_block() {
                Some(start) if start.requests < track.place.requests => {
                    has_replayed_undone_work |= !track.is_closed;
                    start
                }
                None if name != *host => track.after_current_task(),
                _ => track.place,
            };
            self.cut(&name, place)?;
        }
        self.cut_old_run_once(|_| true)?;
        self.log.file.sync()?;
        let message = format!("On {host}, {cause}");
        if has_replayed_undone_work {
            let error = Diagnostic::error(message).at(span).note(
                "the tasks before it in its block were replayed, but the block's `rescue` or `always` has undone \
                 them since",
            );
            return Err(self.refuse(error.help("resume once more: the journal now leads to the start of that block")));
        }
        if is_first {
            notices::warn(
                Diagnostic::warning(format!("{message}. From here on, every host runs its tasks again.")).at(span),
            );
        }
        Ok(())
    }

    /// Drops a host's entries from `place` on.
    fn cut(&mut self, host: &Text, place: Place) -> Result<()> {
        let track = self.track(host);
        track.entries.truncate(place.entry);
        track.place.entry = track.place.entry.min(place.entry);
        if place.old_entry < track.old.len() {
            let notified = track.old.cut(place.old_entry);
            track.place.old_entry = track.place.old_entry.min(place.old_entry);
            track.old.reached = track.place.old_entry;
            self.owe_from_version_1(host, notified)?;
            self.log.add_old(Owner::Host(host.clone()).cut(place.old_entry))?;
        }
        self.log.add(map! { "record" => "cut", "host" => host, "index" => place.entry }, None)
    }

    /// Drops what lies ahead in the chosen sequences of version 1's `run_once` tasks.
    fn cut_old_run_once(&mut self, is_chosen: impl Fn(&Text) -> bool) -> Result<()> {
        for (fingerprint, sequence) in &mut self.old_run_once {
            if is_chosen(fingerprint) && !sequence.ahead().is_empty() {
                sequence.cut(sequence.reached);
                self.log.add_old(Owner::RunOnce(fingerprint.clone()).cut(sequence.reached))?;
            }
        }
        Ok(())
    }

    /// Ends the run, on whichever thread it is asked for more.
    fn refuse(&mut self, error: Diagnostic) -> Diagnostic {
        self.refusal.get_or_insert(error).clone()
    }
}

impl Log {
    /// Adds a record whose `contents` are sealed.
    fn add(&mut self, mut record: Map, contents: Option<Value>) -> Result<()> {
        self.begin()?;
        if let Some(contents) = contents {
            record.insert("sealed", self.seal.seal(contents)?);
        }
        self.file.append(record)
    }

    fn add_old(&mut self, line: Map) -> Result<()> {
        self.add(opening::wrap_version_1(line), None)
    }
}
