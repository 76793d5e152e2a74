//! `meta` tasks, which act on the run rather than on a host.

use std::sync::Arc;

use churten_events::{Event, PlanNotes};
use churten_inventory::HostId;
use churten_playbook::{Meta, Task};
use churten_source::{Diagnostic, Result, notices};

use super::step::Turn;
use super::{Ending, Halt, Named, PlayRun, Standing, Surroundings};
use crate::keyword::all_hold;
use crate::lock;
use crate::task::{Outcome, describe_as};

impl PlayRun<'_> {
    pub(super) fn meta(
        &self,
        meta: Meta,
        task: &Arc<Task>,
        hosts: &[HostId],
        around: Surroundings,
    ) -> Result<(), Halt> {
        if meta == Meta::RoleComplete {
            self.complete_role(task, hosts);
            return Ok(());
        }
        let mut hosts = self.hosts_due(task, hosts);
        let Some(&first) = hosts.first() else { return Ok(()) };
        if task.is_implicit {
            let project = &self.run.project;
            project.reporter().implicit_task(&describe_as(project, task, "".into()));
            hosts.iter().try_for_each(|&host| self.resolve_notifications(host))?;
            return self.run_handlers(&hosts, around);
        }
        let turn = self.turn(task, first, around)?;
        let is_for_each_host =
            matches!(meta, Meta::Noop | Meta::ResetConnection | Meta::EndHost | Meta::FlushHandlers | Meta::EndRole);
        hosts.truncate(if is_for_each_host { usize::MAX } else { 1 });
        let mut affected = Vec::new();
        for host in hosts {
            self.run.report(&Event::TaskStart(turn.info.clone()));
            let name = self.run.project.host_name(host);
            if self.applies(meta, &turn, host)? {
                self.run.tell(2, format!("META: {}", self.perform(meta, &turn, host, &name)?));
                affected.push(host);
            } else {
                let reason = format!("{} conditional evaluated to False, {}", meta.name(), instead(meta, task, &name));
                self.run.tell(2, format!("META: {reason}"));
                self.job(&turn, host).report_done(&Outcome::skipped(&reason).with("msg", meta.name()));
            }
        }
        if meta == Meta::FlushHandlers { self.run_handlers(&affected, around) } else { Ok(()) }
    }

    fn applies(&self, meta: Meta, turn: &Turn, host: HostId) -> Result<bool> {
        let conditions = &turn.task.keywords.when;
        if conditions.is_empty() {
            return Ok(true);
        }
        if matches!(meta, Meta::Noop | Meta::RefreshInventory | Meta::ResetConnection) {
            notices::warn(Diagnostic::warning(format!("`when` has no effect on `meta: {}`", meta.name())));
            return Ok(true);
        }
        let templar = self.run.project.templar_at(&turn.site, Some(host))?;
        match all_hold(&templar, conditions) {
            Err(error) if error.is_unforeseen() => {
                let plan = PlanNotes { unknown: Some(error.message.clone()), ..PlanNotes::default() };
                self.job(turn, host).report_done(&Outcome { plan, ..Outcome::default() });
                Ok(false)
            }
            verdict => verdict,
        }
    }

    /// Does it, and says what was done.
    fn perform(&self, meta: Meta, turn: &Turn, host: HostId, name: &str) -> Result<String> {
        let project = &self.run.project;
        Ok(match meta {
            Meta::Noop | Meta::RoleComplete => "noop".into(),
            Meta::FlushHandlers if turn.around.is_handler => {
                // Upstream's `handlers` target matches on these words.
                return Err(Diagnostic::error("flush_handlers cannot be used as a handler").at(turn.task.span));
            }
            Meta::FlushHandlers => {
                self.resolve_notifications(host)?;
                format!("triggered running handlers for {name}")
            }
            Meta::RefreshInventory => {
                self.refresh_inventory()?;
                "inventory successfully refreshed".into()
            }
            Meta::ClearFacts => {
                self.batch.iter().try_for_each(|&host| project.variables().clear_facts(&project.host_name(host)))?;
                "facts cleared".into()
            }
            Meta::ClearHostErrors => {
                self.clear_host_errors();
                "cleared host errors".into()
            }
            Meta::EndBatch | Meta::EndPlay => {
                let mut state = self.state();
                state.roster.end_all(self.batch);
                state.ending = if meta == Meta::EndPlay { Ending::Play } else { state.ending };
                format!("ending {}", meta.name().trim_start_matches("end_"))
            }
            Meta::EndHost => {
                self.state().roster.remove(host, Standing::Out);
                format!("ending play for {name}")
            }
            Meta::EndRole => {
                self.state().roster.change(&[host], Standing::Running, Standing::LeavingRole);
                format!("ending role {} for {name}", role_name(turn.task))
            }
            Meta::ResetConnection => {
                self.job(turn, host).reset_connection()?;
                "reset connection".into()
            }
        })
    }

    fn complete_role(&self, task: &Task, hosts: &[HostId]) {
        let state = &mut *self.state();
        let Some(scope) = &task.role else { return };
        state.roster.change(hosts, Standing::LeavingRole, Standing::Running);
        if let Some(progress) = state.roles.get_mut(&scope.role.key) {
            let finished = state.roster.with_standing(hosts, Standing::Running);
            progress.completed.extend(finished.iter().filter(|host| progress.begun.contains(host)));
        }
    }

    fn refresh_inventory(&self) -> Result<()> {
        self.run.project.refresh_inventory()?;
        let selected = self.run.project.variables().inventory().select(&self.prepared.outline.patterns)?;
        let still_there: foldhash::HashSet<HostId> = selected.iter().copied().collect();
        let (all, roster) = (Named::new(&self.run.project, &selected), &mut self.state().roster);
        self.batch
            .iter()
            .filter(|host| !still_there.contains(host))
            .for_each(|&host| roster.remove(host, Standing::Out));
        lock(&self.prepared.named).clone_from(&all);
        roster.set_all(all);
        Ok(())
    }

    /// As in Ansible, a failed host takes part again from the next play, and an unreachable one goes on where it was.
    fn clear_host_errors(&self) {
        let roster = &mut self.state().roster;
        roster.change(self.batch, Standing::Failed, Standing::Out);
        roster.change(self.batch, Standing::Unreachable, Standing::Pardoned);
        roster.pardons += 1;
        let mut tally = lock(&self.run.tally);
        for host in self.batch {
            tally.failed.remove(host);
            tally.unreachable.remove(host);
        }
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
