//! Notifying handlers, and running them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::Project;
use churten_events::{Event, Status, TaskInfo};
use churten_inventory::HostId;
use churten_playbook::HandlerGroup;
use churten_source::{Diagnostic, Result, notices};
use churten_value::Text;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::handler_table::HandlerTable;
use super::step::Turn;
use super::{Halt, PlayRun, Standing, State, Surroundings};
use crate::task::{self, Outcome};

#[derive(Default)]
pub(super) struct Handlers {
    table: HandlerTable,
    /// The hosts that each handler is due for.
    notified: BTreeMap<usize, HashSet<HostId>>,
    /// Names that hosts have notified. They are resolved at the flush, since a role may add a handler until then.
    pending: HashMap<HostId, IndexSet<Text>>,
}

impl Handlers {
    pub fn new(groups: &[HandlerGroup]) -> Self {
        let mut handlers = Self::default();
        handlers.add(groups);
        handlers
    }

    pub fn add(&mut self, groups: &[HandlerGroup]) {
        self.table.add(groups);
    }

    fn describe(&self, project: &Project, index: usize) -> Arc<TaskInfo> {
        let handler = self.table.get(index);
        Arc::new(task::describe_as(project, &handler.task, handler.name.clone().unwrap_or_default()))
    }

    /// Whether `host` has notified anything that has not run.
    pub fn is_awaited_by(&self, host: HostId) -> bool {
        self.pending.contains_key(&host) || self.notified.values().any(|hosts| hosts.contains(&host))
    }
}

impl PlayRun<'_> {
    pub(super) fn notify(&self, turn: &Turn, host: HostId, outcome: &Outcome) -> Result<()> {
        if outcome.is_unknown() {
            self.report_possible_handlers(turn, host, outcome);
        }
        if outcome.status() != Status::Ok || !outcome.changed {
            return Ok(());
        }
        for notification in outcome.parts().iter().flat_map(|part| &part.notify) {
            let (site, mut state) = (self.site(), self.state());
            if state.handlers.pending.get(&host).is_some_and(|pending| pending.contains(notification)) {
                continue;
            }
            let found = state.handlers.table.find(&self.run.project, &site, notification);
            if found.is_empty() {
                self.miss(notification, &state.handlers)?;
            } else if turn.around.is_handler {
                drop(state);
                self.mark_notified(host, &found)?;
            } else {
                state.handlers.pending.entry(host).or_default().insert(notification.clone());
                self.run.tell(2, format!("the handler {notification} is notified"));
            }
        }
        Ok(())
    }

    /// A plan cannot tell whether an unknown task will notify its handlers.
    fn report_possible_handlers(&self, turn: &Turn, host: HostId, outcome: &Outcome) {
        let (project, site) = (&self.run.project, self.site());
        let notifications: IndexSet<&Text> = outcome.parts().iter().flat_map(|part| &part.notify).collect();
        for notification in notifications {
            let found = self.state().handlers.table.find(project, &site, notification);
            for index in found {
                let handler = self.state().handlers.describe(project, index);
                let (host, task) = (project.host_name(host), turn.info.clone());
                self.run.report(&Event::PossiblyNotified { handler, host, task });
            }
        }
    }

    pub(super) fn has_handler(&self, notification: &Text) -> bool {
        let site = self.site();
        !self.state().handlers.table.find(&self.run.project, &site, notification).is_empty()
    }

    /// Makes the handlers of these names due for `host`.
    pub(super) fn notify_now(&self, host: HostId, notifications: Vec<Text>) -> Result<()> {
        self.state().handlers.pending.entry(host).or_default().extend(notifications);
        self.resolve_notifications(host)
    }

    fn miss(&self, notification: &Text, handlers: &Handlers) -> Result<()> {
        // Upstream's `handlers` target matches on these words.
        let message = format!(
            "The requested handler '{notification}' was not found in either the main handlers list nor in the \
             listening handlers list"
        );
        let is_error = self.run.project.config().run.error_on_missing_handler;
        let notice = if is_error { Diagnostic::error(message) } else { Diagnostic::warning(message) };
        let notice = notice.at(notification.span()).suggest(notification, handlers.table.names());
        if is_error {
            return Err(notice);
        }
        notices::warn(notice);
        Ok(())
    }

    fn mark_notified(&self, host: HostId, handlers: &[usize]) -> Result<()> {
        for &index in handlers {
            if self.state().handlers.notified.entry(index).or_default().insert(host) {
                let handler = self.state().handlers.describe(&self.run.project, index);
                self.run.report(&Event::Notified { handler, host: self.run.project.host_name(host) });
            }
        }
        Ok(())
    }

    /// Turns the names that `host` has notified into handlers to run.
    pub(super) fn resolve_notifications(&self, host: HostId) -> Result<()> {
        let pending = self.state().handlers.pending.remove(&host).unwrap_or_default();
        for notification in pending {
            let site = self.site();
            let found = self.state().handlers.table.find(&self.run.project, &site, &notification);
            self.mark_notified(host, &found)?;
        }
        Ok(())
    }

    /// Runs each handler, in the order they are defined, on those of `hosts` that have notified it.
    pub(super) fn run_handlers(&self, hosts: &[HostId], around: Surroundings) -> Result<(), Halt> {
        let mut left = 0..self.state().handlers.table.len();
        loop {
            let (task, due) = {
                let State { handlers, roster, .. } = &mut *self.state();
                let Some((&index, notified)) = handlers.notified.range_mut(left.clone()).next() else { return Ok(()) };
                let mut due = roster.with_standing(hosts, Standing::Running);
                due.retain(|host| notified.remove(host));
                if notified.is_empty() {
                    handlers.notified.remove(&index);
                }
                left.start = index + 1;
                (handlers.table.get(index).task.clone(), due)
            };
            self.walk(
                &[churten_playbook::Step::Task(task)],
                &due,
                Surroundings { is_handler: true, upcoming: None, ..around },
            )?;
        }
    }
}
