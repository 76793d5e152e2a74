//! Going through steps and blocks with a group of hosts.

use churten_events::Event;
use churten_inventory::HostId;
use churten_playbook::{Block, Step};

use super::{Ending, Halt, PlayRun, Standing};
use crate::journal::Part;
use crate::lock;
use crate::task::Upcoming;

/// What lies around the step that a group is at.
#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings<'a> {
    /// A failure here leads to a `rescue`.
    pub has_rescue: bool,
    /// A failure here leads to an `always`.
    pub has_always: bool,
    pub is_handler: bool,
    pub include_depth: usize,
    /// What comes after the step, as far as that is sure.
    pub upcoming: Option<&'a Upcoming<'a>>,
}

impl PlayRun<'_> {
    pub(super) fn walk(&self, steps: &[Step], hosts: &[HostId], around: Surroundings) -> Result<(), Halt> {
        if hosts.is_empty() {
            return Ok(());
        }
        for (index, step) in steps.iter().enumerate() {
            let absent = self.absent(hosts);
            let upcoming = Upcoming { steps: &steps[index + 1..], then: around.upcoming, play: self };
            let at_step = Surroundings { upcoming: Some(&upcoming), ..around };
            match step {
                Step::Task(task) => self.step(task, hosts, at_step)?,
                Step::Block(block) => self.block(block, hosts, at_step)?,
            }
            self.note_missed(&absent, step);
            self.catch_up(&absent, Surroundings { upcoming: None, ..around })?;
            if !around.has_rescue && !around.has_always {
                self.enforce_failure_limit();
            }
        }
        Ok(())
    }

    fn block(&self, block: &Block, hosts: &[HostId], around: Surroundings) -> Result<(), Halt> {
        let entered = self.state().roster.with_standing(hosts, Standing::Running);
        let upcoming = Upcoming { steps: &block.always, then: around.upcoming, play: self };
        let before_always = Surroundings {
            has_always: around.has_always || !block.always.is_empty(),
            upcoming: Some(&upcoming),
            ..around
        };
        let in_body = Surroundings { has_rescue: around.has_rescue || !block.rescue.is_empty(), ..before_always };
        let visit = self.enter_block(block, &entered)?;
        self.walk(&block.block, &entered, in_body)?;
        let mut present = entered.clone();
        self.leave_absent_behind(&mut present, &block.rescue, &block.always);
        if !block.rescue.is_empty() {
            let rescued = self.state().roster.change(&entered, Standing::Failed, Standing::Running);
            visit.iter().try_for_each(|visit| visit.enter(Part::Rescue, &rescued))?;
            self.walk(&block.rescue, &rescued, before_always)?;
            visit.iter().for_each(|visit| visit.note_rescued(&rescued));
            self.leave_absent_behind(&mut present, &[], &block.always);
        }
        if !block.always.is_empty() {
            visit.iter().try_for_each(|visit| visit.enter(Part::Always, &entered))?;
            self.always(&block.always, &present, around)?;
        }
        Ok(visit.map_or(Ok(()), |visit| visit.leave(&entered))?)
    }

    /// Hosts that have failed take part, and are failed again afterwards.
    fn always(&self, steps: &[Step], hosts: &[HostId], around: Surroundings) -> Result<(), Halt> {
        let (failed, pardons) = {
            let roster = &mut self.state().roster;
            (roster.change(hosts, Standing::Failed, Standing::Running), roster.pardons)
        };
        let upcoming = around.upcoming.filter(|_| failed.is_empty());
        self.walk(
            steps,
            hosts,
            Surroundings { has_always: around.has_always || !failed.is_empty(), upcoming, ..around },
        )?;
        let roster = &mut self.state().roster;
        if roster.pardons == pardons {
            roster.change(&failed, Standing::Running, Standing::Failed);
            roster.change(&failed, Standing::LeavingRole, Standing::Failed);
        }
        Ok(())
    }

    pub(super) fn fail(&self, host: HostId, around: Surroundings) {
        let roster = &mut self.state().roster;
        if around.has_rescue {
            roster.change(&[host], Standing::Running, Standing::Failed);
            self.journal().inspect(|journal| journal.note_failure(&self.run.project.host_name(host)));
        } else if roster.standing(host) != Standing::Out && !roster.standing(host).is_absent() {
            roster.remove(host, Standing::Failed);
            lock(&self.run.tally).failed.insert(host);
            self.journal().inspect(|journal| journal.close(&self.run.project.host_name(host)));
        }
    }

    /// Ends the playbook if more of the batch has failed than `max_fail_percentage` allows.
    fn enforce_failure_limit(&self) {
        let Some(percentage) = self.prepared.max_fail_percentage.filter(|_| self.is_lockstep()) else { return };
        let mut state = self.state();
        let failed = state.roster.with_standing(self.batch, Standing::Failed).len();
        if state.ending == Ending::Playbook || failed as f64 / self.batch.len() as f64 <= percentage / 100.0 {
            return;
        }
        state.ending = Ending::Playbook;
        state.roster.end_all(self.batch);
        drop(state);
        // Ansible says it twice.
        self.run.report(&Event::NoHostsRemaining);
        self.run.report(&Event::NoHostsRemaining);
    }
}
