//! A play's dealings with the journal.

use churten_inventory::HostId;
use churten_playbook::Task;
use churten_source::Result;
use churten_value::Text;

use super::step::Turn;
use super::{Halt, PlayRun, Standing};
use crate::Journal;
use crate::journal::{self, Key};
use crate::task::Outcome;

impl PlayRun<'_> {
    pub(super) fn fingerprint(&self, task: &Task) -> Option<Text> {
        let check_mode = self.run.project.options().check_mode;
        self.run.options.journal.as_ref().map(|_| journal::fingerprint(self.prepared.play, task, check_mode))
    }

    pub(super) fn run_or_replay(&self, turn: &Turn, host: HostId) -> Outcome {
        let job = self.job(turn, host);
        match self.with_journal(turn, host, |journal, key| journal.replay(key)).flatten() {
            Some(recorded) => job.replay(recorded),
            None => job.run(),
        }
    }

    pub(super) fn journal(&self, turn: &Turn, host: HostId, outcome: &Outcome) -> Result<()> {
        self.with_journal(turn, host, |journal, key| journal.record(key, outcome, turn.around.has_rescue))
            .unwrap_or(Ok(()))
    }

    fn with_journal<T>(&self, turn: &Turn, host: HostId, with: impl FnOnce(&Journal, Key) -> T) -> Option<T> {
        let (journal, task) = (self.run.options.journal.as_ref()?, turn.fingerprint.as_ref()?);
        Some(with(journal, Key { host: &self.run.project.host_name(host), task, runs_once: turn.runs_once }))
    }

    /// Runs a `rescue`. A host that it does not save will resume at the task that failed first, which may be mended
    /// by then, and not in a rescue that only cleans up and fails.
    pub(super) fn rescue(&self, hosts: &[HostId], walk: impl FnOnce() -> Result<(), Halt>) -> Result<(), Halt> {
        let Some(journal) = &self.run.options.journal else { return walk() };
        let name = |host| self.run.project.host_name(host);
        let causes: Vec<_> =
            hosts.iter().filter_map(|&host| Some((host, journal.last_rescued(&name(host))?))).collect();
        walk()?;
        for (host, index) in causes {
            if self.state().roster.standing(host) == Standing::Failed && crate::lock(&self.run.tally).has_lost(host) {
                journal.rewind(&name(host), index)?;
            }
        }
        Ok(())
    }
}
