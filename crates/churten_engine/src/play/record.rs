//! What an outcome does to the counts, the host's standing and its variables.

use churten_actions::Storage;
use churten_events::{Event, Status, TaskKind};
use churten_inventory::HostId;
use churten_source::Result;
use churten_value::{Map, Text, Value, map};

use super::step::Turn;
use super::{Halt, PlayRun, Standing};
use crate::journal::Transcript;
use crate::lock;
use crate::task::{self, Outcome};

impl PlayRun<'_> {
    /// Reports an outcome, lets the debugger replace it, and counts the one that stands.
    pub(super) fn conclude(
        &self,
        turn: &Turn,
        host: HostId,
        mut outcome: Outcome,
        mut transcript: Option<Transcript>,
    ) -> Result<Outcome, Halt> {
        let mut edits = Default::default();
        loop {
            self.notify(turn, host, &outcome)?;
            self.job(turn, host).report_done(&outcome);
            match self.debug(turn, host, &outcome, &mut edits)? {
                Some(again) => outcome = again,
                None => break,
            }
            transcript.iter_mut().for_each(Transcript::discard);
        }
        if let Some(transcript) = transcript {
            self.record(turn, host, &outcome, transcript)?;
        }
        self.count(turn, host, &outcome);
        Ok(outcome)
    }

    pub(super) fn count(&self, turn: &Turn, host: HostId, outcome: &Outcome) {
        let (name, status) = (self.run.project.host_name(host), outcome.status());
        let mut tally = lock(&self.run.tally);
        let counts = tally.counts(&name);
        match (status, outcome.is_ignored()) {
            // It is counted when its file has been loaded.
            (Status::Ok, _) if turn.info.kind == TaskKind::Include => {}
            (Status::Ok, _) | (_, true) => {
                counts.ok += 1;
                counts.ignored += u64::from(status != Status::Ok);
                counts.changed += u64::from(outcome.changed && status != Status::Unreachable);
            }
            (Status::Skipped, _) => counts.skipped += 1,
            (Status::Failed, _) if turn.around.has_rescue => counts.rescued += 1,
            (Status::Failed, _) => counts.failed += 1,
            (Status::Unreachable, _) => {
                counts.unreachable += 1;
                tally.unreachable.insert(host);
            }
        }
        drop(tally);
        match status {
            Status::Failed if !outcome.is_ignored() => self.fail(host, turn.around),
            Status::Unreachable if !outcome.is_ignored() => self.state().roster.remove(host, Standing::Unreachable),
            _ => {}
        }
        if let (Some(scope), Status::Ok | Status::Failed) = (&turn.task.role, status) {
            self.state().roles.entry(scope.role.key.clone()).or_default().begun.insert(host);
        }
    }

    /// Keeps the variables of an outcome. This waits until the whole group is done with the task, so that what a host
    /// sees of the others does not depend on who was quicker.
    pub(super) fn keep(&self, turn: &Turn, host: HostId, outcome: &Outcome) -> Result<()> {
        let hosts = self.names_behind(turn, host);
        for part in outcome.items.iter().flatten().chain([outcome]).filter(|_| outcome.status() == Status::Ok) {
            let delegate =
                part.delegate.as_ref().filter(|_| part.delegates_facts).map(|it| std::slice::from_ref(&it.name));
            for (storage, variables) in &part.stored {
                let owners = delegate.filter(|_| *storage != Storage::Registered).unwrap_or(&hosts);
                self.store(turn, owners, *storage, variables)?;
            }
            if let Some(Value::Map(stats)) = part.values.get("ansible_stats") {
                lock(&self.run.tally).add_custom(stats, &hosts);
            }
        }
        self.store(turn, &hosts, Storage::Registered, &outcome.registered)?;
        self.keep_failure(turn, &hosts, outcome)
    }

    /// Gives a `rescue` the task that failed, and its result.
    pub(super) fn keep_failure(&self, turn: &Turn, hosts: &[Text], outcome: &Outcome) -> Result<()> {
        if outcome.status() != Status::Failed || outcome.is_ignored() || !turn.around.has_rescue {
            return Ok(());
        }
        let project = &self.run.project;
        let host = hosts.first().and_then(|name| project.variables().inventory().find_host(name));
        let templar = project.templar_at(&turn.site, host)?;
        let failure = map! {
            "ansible_failed_task" => outcome.failed_task(project, turn.task, &turn.info, &templar),
            "ansible_failed_result" => outcome.to_registered(),
        };
        self.store(turn, hosts, Storage::Registered, &failure)
    }

    fn store(&self, turn: &Turn, hosts: &[Text], storage: Storage, variables: &Map) -> Result<()> {
        let all = self.run.project.variables();
        for host in hosts.iter().filter(|_| !variables.is_empty()) {
            match storage {
                Storage::Facts => {
                    all.add_facts(host, variables)?;
                    // A row of these is saved once; see `Job::save_earlier_facts`.
                    if !task::is_set_fact(&turn.info) {
                        all.save_facts();
                    }
                }
                Storage::IncludedVars => all.add_included(host, variables)?,
                Storage::SetFact | Storage::Registered => all.set(host, variables)?,
            }
            for name in &self.run.options.explain {
                let Some((value, origin)) = variables.get_spanned(name) else { continue };
                let value = if turn.info.no_log { "(hidden by no_log)".into() } else { value.clone() };
                let (host, name, task) = (host.clone(), name.into(), turn.info.clone());
                self.run.report(&Event::VariableChanged { host, name, value, task, origin });
            }
        }
        Ok(())
    }
}
