//! The state of the walk through one play, for one kind of host.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::sync::Arc;

use churten_inventory::HostId;
use churten_playbook::{HandlerGroup, Play, Task};
use churten_source::Span;
use churten_value::{Map, Text, Value};
use churten_vars::{HostScope, Level, Site};

use super::loading;
use super::walker::Walker;
use crate::model::guard::{Guard, Reach};
use crate::model::inferred::Inferred;
use crate::model::session::Session;
use crate::model::state::{State, Unseen};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    Playbook,
    /// Some of the playbook could not be loaded.
    Damaged,
    /// The play was made up to check a role or a file of tasks.
    RoleAlone,
}

pub(super) struct Run<'a, 'w> {
    pub walker: &'a mut Walker<'w>,
    pub session: &'w Session,
    pub play: &'a Play,
    pub site: Site,
    pub state: State,
    pub handlers: Vec<HandlerGroup>,
    /// Whether the play has no other handlers than those.
    pub knows_all_handlers: bool,
    pub notifications: Vec<Notification>,
    /// How many of those were sent before handlers last ran.
    pub flushed: usize,
    /// The dynamic includes that lead here, with their arguments.
    pub open_includes: Vec<(Option<Span>, Map)>,
    /// Whether the host is the one that runs the tasks with `run_once`.
    pub is_first_host: bool,
    /// The surest reach at which the play's own `environment` has been checked.
    pub environment_reach: Cell<Option<Reach>>,
    pub host: Option<HostId>,
    /// Whether the play is a test's.
    pub is_test: bool,
    pub last_connection: Option<Connection>,
}

/// What decides, within one play, how a task reaches its host.
#[derive(Clone, PartialEq)]
pub(super) struct Connection {
    pub role: Option<PathBuf>,
    pub keywords: [Option<Value>; 4],
}

impl Run<'_, '_> {
    /// Walks tasks that may not run.
    pub fn perhaps(&mut self, reach: Reach, walk: impl FnOnce(&mut Self)) {
        let (mark, before) = (self.state.mark(), self.state.guard.reach);
        self.state.guard.reach = before.max(reach);
        walk(self);
        self.state.guard.reach = before;
        self.state.doubt_since(mark);
    }

    /// `is_certain` is false if the task may not have run.
    pub fn assign(&mut self, name: Text, value: Inferred, level: Level, is_certain: bool) {
        self.session.names.borrow_mut().note_assigned(&name);
        self.state.assign(name, value, level, is_certain);
    }

    /// The variables at `task`, or outside any task. What cannot be read leaves its variables in doubt.
    pub fn scope(&mut self, task: Option<&Arc<Task>>) -> Option<HostScope> {
        let (session, state, unseen) = (self.session, &self.state, RefCell::new(Vec::new()));
        let render = |scope: &HostScope, name: &Value| {
            let known = loading::work_out(session, scope, state, &self.play.search_path, name);
            known.inspect_err(|_| unseen.borrow_mut().push(Unseen::in_file_named(&name.to_text())))
        };
        let site = task.map_or_else(|| Ok(self.site.clone()), |task| self.site.at_task(task));
        let scope = site.and_then(|site| {
            // The implicit localhost has what any host of an unknown inventory has: `group_vars/all`.
            site.scope(Some(self.host.unwrap_or(HostId::IMPLICIT_LOCALHOST)), &render).or_else(|fault| {
                loading::report_fault(session, fault);
                unseen.borrow_mut().push(Unseen::Anything);
                site.scope(None, &render)
            })
        });
        for names in unseen.take() {
            self.state.lose_track(names, Level::Role);
        }
        scope.map_err(|fault| loading::report_fault(session, fault)).ok()
    }
}

pub(super) struct Notification {
    pub name: String,
    pub span: Option<Span>,
    /// Whether the task is known to be part of this play.
    pub is_sure: bool,
    /// What holds where it is sent.
    pub guard: Guard,
}
