//! `meta` tasks, which act on the run rather than on a host.

use std::sync::Arc;

use churten_events::{Event, PlanNotes};
use churten_inventory::HostId;
use churten_playbook::{Meta, Task};
use churten_source::{Diagnostic, Result, notices};

use super::step::GroupTask;
use super::{Ending, Halt, HostList, HostState, PlayRun, Surroundings, handlers, step};
use crate::keyword::all_hold;
use crate::lock;
use crate::task::{Outcome, describe_as};

pub(super) fn run(
    play: &PlayRun,
    meta: Meta,
    task: &Arc<Task>,
    hosts: &[HostId],
    around: Surroundings,
) -> Result<(), Halt> {
    if meta == Meta::RoleComplete {
        complete_role(play, task, hosts);
        return Ok(());
    }
    let mut hosts = play.hosts_due(task, hosts);
    let Some(&first) = hosts.first() else { return Ok(()) };
    if task.is_implicit {
        let project = &play.run.project;
        project.reporter().implicit_task(&describe_as(project, task, "".into()));
        hosts.iter().try_for_each(|&host| handlers::resolve_notifications(play, host))?;
        return handlers::run(play, &hosts, around);
    }
    let current = step::begin(play, task, first, around)?;
    let is_for_each_host =
        matches!(meta, Meta::Noop | Meta::ResetConnection | Meta::EndHost | Meta::FlushHandlers | Meta::EndRole);
    hosts.truncate(if is_for_each_host { usize::MAX } else { 1 });
    let mut affected = Vec::new();
    for host in hosts {
        play.run.report(&Event::TaskStart(current.info.clone()));
        let name = play.run.project.host_name(host);
        if applies(play, meta, &current, host)? {
            play.run.tell(2, format!("META: {}", perform(play, meta, &current, host, &name)?));
            affected.push(host);
        } else {
            let reason = format!("{} conditional evaluated to False, {}", meta.name(), instead(meta, task, &name));
            play.run.tell(2, format!("META: {reason}"));
            step::job(play, &current, host).report_done(&Outcome::skipped(&reason).with("msg", meta.name()));
        }
    }
    if meta == Meta::FlushHandlers { handlers::run(play, &affected, around) } else { Ok(()) }
}

fn applies(play: &PlayRun, meta: Meta, current: &GroupTask, host: HostId) -> Result<bool> {
    let conditions = &current.task.keywords.when;
    if conditions.is_empty() {
        return Ok(true);
    }
    if matches!(meta, Meta::Noop | Meta::RefreshInventory | Meta::ResetConnection) {
        notices::warn(Diagnostic::warning(format!("`when` has no effect on `meta: {}`", meta.name())));
        return Ok(true);
    }
    let templar = play.run.project.templar_at(&current.site, Some(host))?;
    match all_hold(&templar, conditions) {
        Err(error) if error.is_unforeseen() => {
            let plan = PlanNotes { unknown: Some(error.message.clone()), ..PlanNotes::default() };
            step::job(play, current, host).report_done(&Outcome { plan, ..Outcome::default() });
            Ok(false)
        }
        verdict => verdict,
    }
}

/// Does it, and says what was done.
fn perform(play: &PlayRun, meta: Meta, current: &GroupTask, host: HostId, name: &str) -> Result<String> {
    let project = &play.run.project;
    Ok(match meta {
        Meta::Noop | Meta::RoleComplete => "noop".into(),
        Meta::FlushHandlers if current.around.is_handler => {
            // Upstream's `handlers` target matches on these words.
            return Err(Diagnostic::error("flush_handlers cannot be used as a handler").at(current.task.span));
        }
        Meta::FlushHandlers => {
            handlers::resolve_notifications(play, host)?;
            format!("triggered running handlers for {name}")
        }
        Meta::RefreshInventory => {
            refresh_inventory(play)?;
            "inventory successfully refreshed".into()
        }
        Meta::ClearFacts => {
            play.batch.iter().try_for_each(|&host| project.variables().clear_facts(&project.host_name(host)))?;
            "facts cleared".into()
        }
        Meta::ClearHostErrors => {
            clear_host_errors(play);
            "cleared host errors".into()
        }
        Meta::EndBatch | Meta::EndPlay => {
            let mut state = play.state();
            state.play_hosts.end_all(play.batch);
            state.ending = if meta == Meta::EndPlay { Ending::Play } else { state.ending };
            format!("ending {}", meta.name().trim_start_matches("end_"))
        }
        Meta::EndHost => {
            play.state().play_hosts.remove(host, HostState::Out);
            format!("ending play for {name}")
        }
        Meta::EndRole => {
            play.state().play_hosts.change(&[host], HostState::Running, HostState::LeavingRole);
            format!("ending role {} for {name}", role_name(current.task))
        }
        Meta::ResetConnection => {
            step::job(play, current, host).reset_connection()?;
            "reset connection".into()
        }
    })
}

fn complete_role(play: &PlayRun, task: &Task, hosts: &[HostId]) {
    let state = &mut *play.state();
    let Some(scope) = &task.role else { return };
    state.play_hosts.change(hosts, HostState::LeavingRole, HostState::Running);
    state.roles.note_end(&scope.role.key, &state.play_hosts.in_state(hosts, HostState::Running));
}

fn refresh_inventory(play: &PlayRun) -> Result<()> {
    play.run.project.refresh_inventory()?;
    let selected = play.run.project.variables().inventory().select(&play.prepared.outline.patterns)?;
    let still_there: foldhash::HashSet<HostId> = selected.iter().copied().collect();
    let (all, play_hosts) = (HostList::new(&play.run.project, &selected), &mut play.state().play_hosts);
    play.batch
        .iter()
        .filter(|host| !still_there.contains(host))
        .for_each(|&host| play_hosts.remove(host, HostState::Out));
    lock(&play.prepared.named).clone_from(&all);
    play_hosts.set_all(all);
    Ok(())
}

/// As in Ansible, a failed host takes part again from the next play, and an unreachable one goes on where it was.
fn clear_host_errors(play: &PlayRun) {
    let play_hosts = &mut play.state().play_hosts;
    play_hosts.change(play.batch, HostState::Failed, HostState::Out);
    play_hosts.change(play.batch, HostState::Unreachable, HostState::Pardoned);
    play_hosts.pardons += 1;
    let mut tally = lock(&play.run.tally);
    for host in play.batch {
        tally.failed.remove(host);
        tally.unreachable.remove(host);
    }
}

/// What happens when the condition does not hold.
fn instead(meta: Meta, task: &Task, host: &str) -> String {
    match meta {
        Meta::FlushHandlers => format!("not running handlers for {host}"),
        Meta::ClearFacts => format!("not clearing facts and fact cache for {host}"),
        Meta::ClearHostErrors => format!("not clearing host error state for {host}"),
        Meta::EndBatch => "continuing current batch".into(),
        Meta::EndPlay => "continuing play".into(),
        Meta::EndRole => format!("continuing role {} for {host}", role_name(task)),
        _ => format!("continuing execution for {host}"),
    }
}

fn role_name(task: &Task) -> &str {
    task.role.as_ref().map_or("", |scope| &scope.role.full_name)
}
