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
use super::step::GroupTask;
use super::{Halt, HostState, PlayRun, State, Surroundings, walk};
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

pub(super) fn notify(play: &PlayRun, current: &GroupTask, host: HostId, outcome: &Outcome) -> Result<()> {
    if outcome.is_unknown() {
        report_possible_handlers(play, current, host, outcome);
    }
    if outcome.status() != Status::Ok || !outcome.changed {
        return Ok(());
    }
    for notification in outcome.parts().iter().flat_map(|part| &part.notify) {
        let (site, mut state) = (play.site(), play.state());
        if state.handlers.pending.get(&host).is_some_and(|pending| pending.contains(notification)) {
            continue;
        }
        let found = state.handlers.table.find(&play.run.project, &site, notification);
        if found.is_empty() {
            miss(play, notification, &state.handlers)?;
        } else if current.around.is_handler {
            drop(state);
            mark_notified(play, host, &found)?;
        } else {
            state.handlers.pending.entry(host).or_default().insert(notification.clone());
            play.run.tell(2, format!("the handler {notification} is notified"));
        }
    }
    Ok(())
}

/// A plan cannot tell whether an unknown task will notify its handlers.
fn report_possible_handlers(play: &PlayRun, current: &GroupTask, host: HostId, outcome: &Outcome) {
    let (project, site) = (&play.run.project, play.site());
    let notifications: IndexSet<&Text> = outcome.parts().iter().flat_map(|part| &part.notify).collect();
    for notification in notifications {
        let found = play.state().handlers.table.find(project, &site, notification);
        for index in found {
            let handler = play.state().handlers.describe(project, index);
            let (host, task) = (project.host_name(host), current.info.clone());
            play.run.report(&Event::PossiblyNotified { handler, host, task });
        }
    }
}

pub(super) fn has_handler(play: &PlayRun, notification: &Text) -> bool {
    let site = play.site();
    !play.state().handlers.table.find(&play.run.project, &site, notification).is_empty()
}

/// Makes the handlers of these names due for `host`.
pub(super) fn notify_now(play: &PlayRun, host: HostId, notifications: Vec<Text>) -> Result<()> {
    play.state().handlers.pending.entry(host).or_default().extend(notifications);
    resolve_notifications(play, host)
}

fn miss(play: &PlayRun, notification: &Text, handlers: &Handlers) -> Result<()> {
    // Upstream's `handlers` target matches on these words.
    let message = format!(
        "The requested handler '{notification}' was not found in either the main handlers list nor in the \
             listening handlers list"
    );
    let is_error = play.run.project.config().run.error_on_missing_handler;
    let notice = if is_error { Diagnostic::error(message) } else { Diagnostic::warning(message) };
    let notice = notice.at(notification.span()).suggest(notification, handlers.table.names());
    if is_error {
        return Err(notice);
    }
    notices::warn(notice);
    Ok(())
}

fn mark_notified(play: &PlayRun, host: HostId, handlers: &[usize]) -> Result<()> {
    for &index in handlers {
        if play.state().handlers.notified.entry(index).or_default().insert(host) {
            let handler = play.state().handlers.describe(&play.run.project, index);
            play.run.report(&Event::Notified { handler, host: play.run.project.host_name(host) });
        }
    }
    Ok(())
}

/// Forks the names that `host` has notified into handlers to run.
pub(super) fn resolve_notifications(play: &PlayRun, host: HostId) -> Result<()> {
    let pending = play.state().handlers.pending.remove(&host).unwrap_or_default();
    for notification in pending {
        let site = play.site();
        let found = play.state().handlers.table.find(&play.run.project, &site, &notification);
        mark_notified(play, host, &found)?;
    }
    Ok(())
}

/// Runs each handler, in the order they are defined, on those of `hosts` that have notified it.
pub(super) fn run(play: &PlayRun, hosts: &[HostId], around: Surroundings) -> Result<(), Halt> {
    let mut left = 0..play.state().handlers.table.len();
    loop {
        let (task, due) = {
            let State { handlers, play_hosts, .. } = &mut *play.state();
            let Some((&index, notified)) = handlers.notified.range_mut(left.clone()).next() else { return Ok(()) };
            let mut due = play_hosts.in_state(hosts, HostState::Running);
            due.retain(|host| notified.remove(host));
            if notified.is_empty() {
                handlers.notified.remove(&index);
            }
            left.start = index + 1;
            (handlers.table.get(index).task.clone(), due)
        };
        walk::walk(
            play,
            &[churten_playbook::Step::Task(task)],
            &due,
            Surroundings { is_handler: true, upcoming: None, ..around },
        )?;
    }
}
