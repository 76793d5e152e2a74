//! What an outcome does to the counts, the host's state and its variables.

use churten_actions::Storage;
use churten_events::{Event, Status, TaskKind};
use churten_inventory::HostId;
use churten_source::Result;
use churten_value::{Map, Text, Value, map};

use super::step::GroupTask;
use super::{Halt, HostState, PlayRun, debugger, handlers, resume, step, walk};
use crate::journal::Transcript;
use crate::lock;
use crate::task::{self, Outcome};

/// Reports an outcome, lets the debugger replace it, and counts the one that stands.
pub(super) fn conclude(
    play: &PlayRun,
    current: &GroupTask,
    host: HostId,
    mut outcome: Outcome,
    mut transcript: Option<Transcript>,
) -> Result<Outcome, Halt> {
    let mut edits = Default::default();
    loop {
        handlers::notify(play, current, host, &outcome)?;
        step::job(play, current, host).report_done(&outcome);
        match debugger::open_if_wanted(play, current, host, &outcome, &mut edits)? {
            Some(again) => outcome = again,
            None => break,
        }
        transcript.iter_mut().for_each(Transcript::discard);
    }
    if let Some(transcript) = transcript {
        resume::record(play, current, host, &outcome, transcript)?;
    }
    count(play, current, host, &outcome);
    Ok(outcome)
}

pub(super) fn count(play: &PlayRun, current: &GroupTask, host: HostId, outcome: &Outcome) {
    let (name, status) = (play.run.project.host_name(host), outcome.status());
    let mut tally = lock(&play.run.tally);
    let counts = tally.counts(&name);
    match (status, outcome.is_ignored()) {
        // It is counted when its file has been loaded.
        (Status::Ok, _) if current.info.kind == TaskKind::Include => {}
        (Status::Ok, _) | (_, true) => {
            counts.ok += 1;
            counts.ignored += u64::from(status != Status::Ok);
            counts.changed += u64::from(outcome.changed && status != Status::Unreachable);
        }
        (Status::Skipped, _) => counts.skipped += 1,
        (Status::Failed, _) if current.around.has_rescue => counts.rescued += 1,
        (Status::Failed, _) => counts.failed += 1,
        (Status::Unreachable, _) => {
            counts.unreachable += 1;
            tally.unreachable.insert(host);
        }
    }
    drop(tally);
    match status {
        Status::Failed if !outcome.is_ignored() => walk::fail(play, host, current.around),
        Status::Unreachable if !outcome.is_ignored() => play.state().play_hosts.remove(host, HostState::Unreachable),
        _ => {}
    }
    if let (Some(scope), Status::Ok | Status::Failed) = (&current.task.role, status) {
        play.state().roles.note_begun(&scope.role.key, host);
    }
}

/// Keeps the variables of an outcome. This waits until the whole group is done with the task, so that what a host
/// sees of the others does not depend on who was quicker.
pub(super) fn keep(play: &PlayRun, current: &GroupTask, host: HostId, outcome: &Outcome) -> Result<()> {
    let hosts = step::names_behind(play, current, host);
    for part in outcome.items.iter().flatten().chain([outcome]).filter(|_| outcome.status() == Status::Ok) {
        let delegate = part.delegate.as_ref().filter(|_| part.delegates_facts).map(|it| std::slice::from_ref(&it.name));
        for (storage, variables) in &part.stored {
            let owners = delegate.filter(|_| *storage != Storage::Registered).unwrap_or(&hosts);
            store(play, current, owners, *storage, variables)?;
        }
        if let Some(Value::Map(stats)) = part.values.get("ansible_stats") {
            lock(&play.run.tally).add_custom(stats, &hosts);
        }
    }
    store(play, current, &hosts, Storage::Registered, &outcome.registered)?;
    keep_failure(play, current, &hosts, outcome)
}

/// Gives a `rescue` the task that failed, and its result.
pub(super) fn keep_failure(play: &PlayRun, current: &GroupTask, hosts: &[Text], outcome: &Outcome) -> Result<()> {
    if outcome.status() != Status::Failed || outcome.is_ignored() || !current.around.has_rescue {
        return Ok(());
    }
    let project = &play.run.project;
    let host = hosts.first().and_then(|name| project.variables().inventory().find_host(name));
    let templar = project.templar_at(&current.site, host)?;
    let failure = map! {
        "ansible_failed_task" => outcome.failed_task(project, current.task, &current.info, &templar),
        "ansible_failed_result" => outcome.to_registered(),
    };
    store(play, current, hosts, Storage::Registered, &failure)
}

fn store(play: &PlayRun, current: &GroupTask, hosts: &[Text], storage: Storage, variables: &Map) -> Result<()> {
    let all = play.run.project.variables();
    for host in hosts.iter().filter(|_| !variables.is_empty()) {
        match storage {
            Storage::Facts => {
                all.add_facts(host, variables)?;
                // A row of these is saved once; see `Job::save_earlier_facts`.
                if !task::is_set_fact(&current.info) {
                    all.save_facts();
                }
            }
            Storage::IncludedVars => all.add_included(host, variables)?,
            Storage::SetFact | Storage::Registered => all.set(host, variables)?,
        }
        for name in &play.run.options.explain {
            let Some((value, origin)) = variables.get_spanned(name) else { continue };
            let value = if current.info.no_log { "(hidden by no_log)".into() } else { value.clone() };
            let (host, name, task) = (host.clone(), name.into(), current.info.clone());
            play.run.report(&Event::VariableChanged { host, name, value, task, origin });
        }
    }
    Ok(())
}
