//! Going through steps and blocks with a group of hosts.

use churten_events::Event;
use churten_inventory::HostId;
use churten_playbook::{Block, Step};

use super::{Ending, Halt, HostState, PlayRun, resume, step};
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

pub(super) fn walk(play: &PlayRun, steps: &[Step], hosts: &[HostId], around: Surroundings) -> Result<(), Halt> {
    if hosts.is_empty() {
        return Ok(());
    }
    for (index, step) in steps.iter().enumerate() {
        let absent = play.absent(hosts);
        let upcoming = Upcoming { steps: &steps[index + 1..], then: around.upcoming, play };
        let at_step = Surroundings { upcoming: Some(&upcoming), ..around };
        match step {
            Step::Task(task) => step::run(play, task, hosts, at_step)?,
            Step::Block(block) => walk_block(play, block, hosts, at_step)?,
        }
        play.state().missed.add(&absent, step);
        catch_up(play, &absent, Surroundings { upcoming: None, ..around })?;
        if !around.has_rescue && !around.has_always {
            enforce_failure_limit(play);
        }
    }
    Ok(())
}

fn walk_block(play: &PlayRun, block: &Block, hosts: &[HostId], around: Surroundings) -> Result<(), Halt> {
    let entered = play.state().play_hosts.in_state(hosts, HostState::Running);
    let upcoming = Upcoming { steps: &block.always, then: around.upcoming, play };
    let before_always =
        Surroundings { has_always: around.has_always || !block.always.is_empty(), upcoming: Some(&upcoming), ..around };
    let in_body = Surroundings { has_rescue: around.has_rescue || !block.rescue.is_empty(), ..before_always };
    let visit = resume::enter_block(play, block, &entered)?;
    walk(play, &block.block, &entered, in_body)?;
    let mut present = entered.clone();
    leave_absent_behind(play, &mut present, &block.rescue, &block.always);
    if !block.rescue.is_empty() {
        let rescued = play.state().play_hosts.change(&entered, HostState::Failed, HostState::Running);
        visit.iter().try_for_each(|visit| visit.enter(Part::Rescue, &rescued))?;
        walk(play, &block.rescue, &rescued, before_always)?;
        visit.iter().for_each(|visit| visit.note_rescued(&rescued));
        leave_absent_behind(play, &mut present, &[], &block.always);
    }
    if !block.always.is_empty() {
        visit.iter().try_for_each(|visit| visit.enter(Part::Always, &entered))?;
        walk_always(play, &block.always, &present, around)?;
    }
    Ok(visit.map_or(Ok(()), |visit| visit.leave(&entered))?)
}

/// Hosts that have failed take part, and are failed again afterwards.
fn walk_always(play: &PlayRun, steps: &[Step], hosts: &[HostId], around: Surroundings) -> Result<(), Halt> {
    let (failed, pardons) = {
        let play_hosts = &mut play.state().play_hosts;
        (play_hosts.change(hosts, HostState::Failed, HostState::Running), play_hosts.pardons)
    };
    let upcoming = around.upcoming.filter(|_| failed.is_empty());
    walk(play, steps, hosts, Surroundings { has_always: around.has_always || !failed.is_empty(), upcoming, ..around })?;
    let play_hosts = &mut play.state().play_hosts;
    if play_hosts.pardons == pardons {
        play_hosts.change(&failed, HostState::Running, HostState::Failed);
        play_hosts.change(&failed, HostState::LeavingRole, HostState::Failed);
    }
    Ok(())
}

/// Takes the hosts that were lost in a part of a block out of `hosts`.
fn leave_absent_behind(play: &PlayRun, hosts: &mut Vec<HostId>, rescue: &[Step], always: &[Step]) {
    let state = &mut *play.state();
    let absent = state.play_hosts.absent(hosts);
    if absent.is_empty() {
        return;
    }
    for host in absent {
        state.missed.wrap_in_block(host, rescue, always);
    }
    hosts.retain(|&host| !state.play_hosts.state_of(host).is_absent());
}

/// Has those of `hosts` that were pardoned do what they missed.
pub(super) fn catch_up(play: &PlayRun, hosts: &[HostId], around: Surroundings) -> Result<(), Halt> {
    let pardoned = play.state().play_hosts.change(hosts, HostState::Pardoned, HostState::Running);
    for host in pardoned {
        let missed = play.state().missed.take(host);
        walk(play, &missed, &[host], around)?;
    }
    Ok(())
}

pub(super) fn fail(play: &PlayRun, host: HostId, around: Surroundings) {
    let play_hosts = &mut play.state().play_hosts;
    if around.has_rescue {
        play_hosts.change(&[host], HostState::Running, HostState::Failed);
        play.journal().inspect(|journal| journal.note_failure(&play.run.project.host_name(host)));
    } else if play_hosts.state_of(host) != HostState::Out && !play_hosts.state_of(host).is_absent() {
        play_hosts.remove(host, HostState::Failed);
        lock(&play.run.tally).failed.insert(host);
        play.journal().inspect(|journal| journal.close(&play.run.project.host_name(host)));
    }
}

/// Ends the playbook if more of the batch has failed than `max_fail_percentage` allows.
fn enforce_failure_limit(play: &PlayRun) {
    let Some(percentage) = play.prepared.max_fail_percentage.filter(|_| play.is_lockstep()) else { return };
    let mut state = play.state();
    let failed = state.play_hosts.in_state(play.batch, HostState::Failed).len();
    if state.ending == Ending::Playbook || failed as f64 / play.batch.len() as f64 <= percentage / 100.0 {
        return;
    }
    state.ending = Ending::Playbook;
    state.play_hosts.end_all(play.batch);
    drop(state);
    // Ansible says it twice.
    play.run.report(&Event::NoHostsRemaining);
    play.run.report(&Event::NoHostsRemaining);
}
