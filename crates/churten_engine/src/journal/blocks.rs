//! Work that a `rescue` or an `always` has undone.
//!
//! What those sections do is not known, only that they are there to put things back: a node is drained, the upgrade
//! fails, and `always` returns the node to service. Replaying the drain would then upgrade a live node. So once either
//! has sent a request, the block's body stands only as a whole. If a host is lost there, its track is cut back to the
//! start of the block, before the first such request goes out. If the block was finished but is now done differently,
//! see [`State::depart`].

use churten_source::{Result, Span};
use churten_value::Text;
use foldhash::HashSet;

use super::track::{Entry, Failure, OpenBlock, Part, Place, Track};
use super::{Departure, Journal, State};

/// A block that has a `rescue` or an `always`.
pub(crate) struct BlockKey {
    /// A digest of the tasks of its body, as they are written.
    pub tasks: Text,
    pub has_rescue: bool,
    pub span: Option<Span>,
    /// For a journal of version 1, and a block whose `rescue` or `always` can change a host.
    pub old: Option<OldBlock>,
}

/// Fingerprints of a block's tasks, by which to tell where in it a host of version 1 stopped.
pub(crate) struct OldBlock {
    pub body: HashSet<Text>,
    /// A host that has finished any of these has come through the block.
    pub last: HashSet<Text>,
}

/// What a track has of the block that it is at.
#[derive(Default)]
struct Recorded {
    is_finished: bool,
    was_undone: bool,
    has_run_once: bool,
    is_edited: bool,
}

impl Journal {
    pub(crate) fn has_version_1(&self) -> bool {
        self.state().has_version_1
    }

    pub(crate) fn enter_block(&self, hosts: &[Text], block: &BlockKey) -> Result<()> {
        let state = &mut *self.state();
        if let Some(old) = &block.old {
            hosts.iter().try_for_each(|host| state.cut_unfinished_old_block(host, old))?;
        }
        state.depart_unless_block_stands(hosts, block)?;
        for host in hosts {
            let track = state.track(host);
            let is_marked = track.old.ahead().is_empty();
            let was_undone = if is_marked { recorded(track, block).was_undone } else { block.old.is_some() };
            let (start, has_rescue) = (track.place, block.has_rescue);
            if is_marked {
                let departure = || Departure { cause: "the journal does not have this block".into(), span: block.span };
                state.pass(host, Entry::Block(block.tasks.clone()), departure)?;
            }
            let open = OpenBlock { start, part: Part::Body, has_rescue, is_marked, was_undone, is_cleaning_up: false };
            state.track(host).blocks.push(open);
        }
        Ok(())
    }

    /// Takes `hosts` on to the `rescue` or the `always` of their innermost block.
    pub(crate) fn enter_part(&self, hosts: &[Text], part: Part, span: Option<Span>) -> Result<()> {
        let state = &mut *self.state();
        for host in hosts {
            state.pass_mark(host, if part == Part::Rescue { Entry::Rescue } else { Entry::Always }, span)?;
            let track = state.track(host);
            if let Some(block) = track.blocks.last_mut() {
                block.part = part;
                block.is_cleaning_up = track.is_closed;
            }
        }
        Ok(())
    }

    /// Notes that the `rescue` of their innermost block has saved `hosts`.
    pub(crate) fn note_rescued(&self, hosts: &[Text]) {
        let state = &mut *self.state();
        for host in hosts {
            let track = state.track(host);
            track.failure = track.failure.filter(|failure| failure.block + 1 < track.blocks.len());
        }
    }

    pub(crate) fn leave_block(&self, hosts: &[Text], span: Option<Span>) -> Result<()> {
        let state = &mut *self.state();
        for host in hosts {
            state.pass_mark(host, Entry::EndOfBlock, span)?;
            state.track(host).blocks.pop();
        }
        Ok(())
    }

    /// Notes that `host` is on its way to a `rescue`, for its own failure or another host's.
    pub(crate) fn note_failure(&self, host: &Text) {
        let state = &mut *self.state();
        let track = state.track(host);
        track.note_failure(track.place);
    }

    /// Stops recording for a host that has failed for good. If a `rescue` did not save it, it will resume at the task
    /// that failed first, which may be mended by then; or at the start of the block, if the `rescue` did anything.
    pub(crate) fn close(&self, host: &Text) {
        let state = &mut *self.state();
        let track = state.track(host);
        let was_closed = std::mem::replace(&mut track.is_closed, true);
        let Some(failure) = track.failure.take().filter(|_| !was_closed && !track.has_more()) else { return };
        let has_undone = track.place.requests > failure.place.requests;
        let place = track.blocks.get(failure.block).filter(|_| has_undone).map_or(failure.place, |block| block.start);
        if let Err(error) = state.cut(host, place).and_then(|()| state.log.file.sync()) {
            state.refuse(error);
        }
    }
}

impl Track {
    pub(super) fn note_failure(&mut self, place: Place) {
        let Some(block) = self.blocks.iter().rposition(|block| block.has_rescue && block.part == Part::Body) else {
            return;
        };
        let first = self.failure.get_or_insert(Failure { place, block });
        first.block = first.block.min(block);
    }
}

impl State {
    /// Comes before each request of a host that is lost.
    pub(super) fn cut_what_is_undone(&mut self, host: &Text, span: Option<Span>) -> Result<()> {
        let track = self.track(host);
        let Some(start) = track.blocks.iter().find(|block| block.is_cleaning_up).map(|block| block.start) else {
            return Ok(());
        };
        if track.has_more() {
            self.depart(host, Departure { cause: "a block that had been finished has now failed".into(), span })?;
        }
        let place = self.track(host).place;
        if start.entry < place.entry || start.old_entry < place.old_entry {
            self.cut(host, start)?;
            self.log.file.sync()?;
        }
        Ok(())
    }

    /// Departs at the start of a block, where that is simple, if it is plain already that its body cannot be replayed
    /// as a whole.
    fn depart_unless_block_stands(&mut self, hosts: &[Text], block: &BlockKey) -> Result<()> {
        let records: Vec<Recorded> = hosts.iter().map(|host| recorded(self.track(host), block)).collect();
        let has_latecomer = records.iter().any(|it| !it.is_finished);
        for (host, record) in hosts.iter().zip(records).filter(|(_, record)| record.was_undone) {
            let cause = if record.is_edited {
                "this block has been edited"
            } else if record.has_run_once && has_latecomer {
                "this block has done and undone work on behalf of a host that has yet to go through it"
            } else {
                continue;
            };
            return self.depart(host, Departure { cause: cause.into(), span: block.span });
        }
        Ok(())
    }

    /// Version 1 does not say what a host did after it failed, so a block that it stopped in counts as undone.
    fn cut_unfinished_old_block(&mut self, host: &Text, block: &OldBlock) -> Result<()> {
        let has_run_once = block.last.iter().any(|fingerprint| self.old_run_once.contains_key(fingerprint));
        let track = self.track(host);
        let ahead = track.old.ahead();
        let has_begun = ahead.first().is_some_and(|next| block.body.contains(&next.fingerprint));
        if !has_begun || has_run_once || ahead.iter().any(|entry| block.last.contains(&entry.fingerprint)) {
            return Ok(());
        }
        let place = track.place;
        self.cut(host, place)?;
        self.cut_old_run_once(|fingerprint| block.body.contains(fingerprint))
    }

    fn pass_mark(&mut self, host: &Text, mark: Entry, span: Option<Span>) -> Result<()> {
        if !self.track(host).blocks.last().is_some_and(|block| block.is_marked) {
            return Ok(());
        }
        self.pass(host, mark, || Departure { cause: "this block takes another course than before".into(), span })
    }
}

fn recorded(track: &Track, block: &BlockKey) -> Recorded {
    let Some(Entry::Block(tasks)) = track.ahead().first().filter(|_| !track.is_closed) else {
        return Recorded::default();
    };
    let mut record = Recorded { is_edited: *tasks != block.tasks, ..Recorded::default() };
    let (mut depth, mut is_past_body) = (0, false);
    for entry in track.ahead() {
        match entry {
            Entry::Block(_) => depth += 1,
            Entry::EndOfBlock if depth == 1 => return Recorded { is_finished: true, ..record },
            Entry::EndOfBlock => depth -= 1,
            Entry::Rescue | Entry::Always if depth == 1 => is_past_body = true,
            Entry::Task(task) if !task.exchanges.is_empty() => {
                record.was_undone |= is_past_body;
                record.has_run_once |= task.runs_once;
            }
            _ => {}
        }
    }
    // A request may have been under way when the run ended.
    record.was_undone |= is_past_body;
    record
}
