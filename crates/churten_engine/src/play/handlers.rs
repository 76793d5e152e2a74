//! Notifying handlers, and running them.

use std::collections::BTreeMap;
use std::sync::Arc;

use churten_events::{Event, Status};
use churten_inventory::HostId;
use churten_playbook::{HandlerGroup, Task};
use churten_source::{Diagnostic, Result, notices};
use churten_value::{Text, Value};
use churten_vars::Site;
use foldhash::{HashMap, HashSet};

use super::step::Turn;
use super::{Halt, PlayRun, Standing, State, Surroundings};
use crate::Project;
use crate::task::{self, Outcome};

#[derive(Default)]
pub(super) struct Handlers {
    /// In the order they run.
    all: Vec<Handler>,
    /// Those that a notification may lead to, the last group first. Each use of a role brings its handlers again,
    /// which hide the earlier copies.
    findable: Vec<usize>,
    /// The hosts that each handler is due for.
    notified: BTreeMap<usize, HashSet<HostId>>,
    /// Names that hosts have notified. They are resolved at the flush, since a role may add a handler until then.
    pending: HashMap<HostId, Vec<Text>>,
}

struct Handler {
    task: Arc<Task>,
    /// Once it has been rendered.
    name: Option<Text>,
}

impl Handlers {
    pub fn new(groups: &[HandlerGroup]) -> Self {
        let mut handlers = Self::default();
        handlers.push(groups);
        handlers
    }

    pub fn add(&mut self, groups: &[HandlerGroup]) {
        self.findable.retain(|&index| !groups.iter().flatten().any(|task| self.all[index].is_hidden_by(task)));
        self.push(groups);
    }

    fn push(&mut self, groups: &[HandlerGroup]) {
        for tasks in groups {
            let first = self.all.len();
            let handler = |task: &Arc<Task>| {
                let name = task.name.as_ref().filter(|name| name.is_plain()).map(Value::to_text);
                Handler { task: task.clone(), name }
            };
            self.all.extend(tasks.iter().map(handler));
            self.findable.splice(..0, first..self.all.len());
        }
    }

    /// The handler that has this name, and those that listen to it. Of several with one name, the last loaded counts.
    fn find(&mut self, project: &Project, site: &Site, notification: &str) -> Vec<usize> {
        let newest_first = self.findable.iter().copied();
        let named = newest_first.clone().find(|&index| self.all[index].is_named(project, site, notification));
        let mut seen = HashSet::default();
        let listeners = newest_first.filter(|&index| {
            let task = &self.all[index].task;
            task.listen.iter().any(|topic| topic == notification) && task.name.iter().all(|name| seen.insert(name))
        });
        named.into_iter().chain(listeners).collect()
    }

    fn names(&self) -> impl Iterator<Item = &Text> {
        self.all.iter().flat_map(|handler| handler.name.iter().chain(&handler.task.listen))
    }
}

impl Handler {
    /// Whether `later` answers to every name and topic that this does.
    fn is_hidden_by(&self, later: &Task) -> bool {
        let (ours, theirs) = (self.task.role.as_ref(), later.role.as_ref());
        self.task.span == later.span
            && self.task.name.as_ref().is_some_and(|name| name.is_plain() && later.name.as_ref() == Some(name))
            && self.task.listen == later.listen
            && ours.map(|scope| &scope.role.full_name) == theirs.map(|scope| &scope.role.full_name)
    }

    fn is_named(&mut self, project: &Project, site: &Site, notification: &str) -> bool {
        if let (None, Some(written)) = (&self.name, &self.task.name) {
            match site.at_task(&self.task).and_then(|site| project.templar_at(&site, None)?.template_required(written))
            {
                Ok(name) => self.name = Some(name.to_text()),
                Err(_) if !self.task.listen.is_empty() => {}
                Err(error) => notices::warn(Diagnostic::warning(format!(
                    "Handler '{written}' is unusable because it has no listen topics and the name could not be \
                     templated (host-specific variables are not supported in handler names). The error: {error}"
                ))),
            }
        }
        self.name.as_ref().is_some_and(|name| self.task.is_named(name, notification))
    }
}

impl PlayRun<'_> {
    pub(super) fn notify(&self, turn: &Turn, host: HostId, outcome: &Outcome) -> Result<()> {
        if outcome.status() != Status::Ok || !outcome.changed {
            return Ok(());
        }
        for notification in outcome.parts().iter().flat_map(|part| &part.notify) {
            let (site, mut state) = (self.site(), self.state());
            if state.handlers.pending.get(&host).is_some_and(|pending| pending.contains(notification)) {
                continue;
            }
            let found = state.handlers.find(&self.run.project, &site, notification);
            if found.is_empty() {
                self.miss(notification, &state.handlers)?;
            } else if turn.around.is_handler {
                drop(state);
                self.mark_notified(host, &found)?;
            } else {
                state.handlers.pending.entry(host).or_default().push(notification.clone());
                self.run.tell(2, format!("Notification for handler {notification} has been saved."));
            }
        }
        Ok(())
    }

    fn miss(&self, notification: &Text, handlers: &Handlers) -> Result<()> {
        let message = format!(
            "The requested handler '{notification}' was not found in either the main handlers list nor in the \
             listening handlers list"
        );
        let is_error = self.run.project.config().run.error_on_missing_handler;
        let notice = if is_error { Diagnostic::error(message) } else { Diagnostic::warning(message) };
        let notice = notice.at(notification.span()).suggest(notification, handlers.names());
        if is_error {
            return Err(notice);
        }
        notices::warn(notice);
        Ok(())
    }

    fn mark_notified(&self, host: HostId, handlers: &[usize]) -> Result<()> {
        for &index in handlers {
            let (task, name) = {
                let handlers = &mut self.state().handlers;
                if !handlers.notified.entry(index).or_default().insert(host) {
                    continue;
                }
                let handler = &handlers.all[index];
                (handler.task.clone(), handler.name.clone())
            };
            let handler = Arc::new(task::describe_as(&self.run.project, &task, name.unwrap_or_default()));
            self.run.report(&Event::Notified { handler, host: self.run.project.host_name(host) });
        }
        Ok(())
    }

    /// Turns the names that `host` has notified into handlers to run.
    pub(super) fn resolve_notifications(&self, host: HostId) -> Result<()> {
        let pending = self.state().handlers.pending.remove(&host).unwrap_or_default();
        if self.run.project.config().output.debug && !pending.is_empty() {
            self.run.tell(0, format!("META: triggered running handlers for {}", self.run.project.host_name(host)));
        }
        for notification in pending {
            let site = self.site();
            let found = self.state().handlers.find(&self.run.project, &site, &notification);
            self.mark_notified(host, &found)?;
        }
        Ok(())
    }

    /// Runs each handler, in the order they are defined, on those of `hosts` that have notified it.
    pub(super) fn run_handlers(&self, hosts: &[HostId], around: Surroundings) -> Result<(), Halt> {
        let mut left = 0..self.state().handlers.all.len();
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
                (handlers.all[index].task.clone(), due)
            };
            self.walk(&[churten_playbook::Step::Task(task)], &due, Surroundings { is_handler: true, ..around })?;
        }
    }
}
