//! One play, for one kind of host.

use std::cell::Cell;
use std::sync::Arc;

use churten_config::Gathering;
use churten_inventory::HostId;
use churten_playbook::{HandlerGroup, Play, Step, Task};
use churten_source::Span;
use churten_value::{Map, Text, Type, Value};
use churten_vars::{HostScope, Level, PlayVars, Site};

use super::carried::Carried;
use super::handlers::Notification;
use super::hosts::HostKind;
use super::{State, Walker, definitions};
use crate::infer::{Infer, Inferred, Reach};
use crate::rules::missing_file;
use crate::session::Session;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    Playbook,
    /// Some of the playbook could not be loaded.
    Damaged,
    /// The play was made up to check a role.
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
    host: Option<HostId>,
}

impl Walker<'_> {
    /// `carried` is what earlier plays have left, and gains what this one leaves.
    pub(super) fn play(&mut self, play: &Play, carried: &mut Carried, setting: Setting) {
        let session = self.session;
        let vars = PlayVars::new(session.loader.config(), play, &play.roles);
        let site = Site::new(&session.variables, play.playbook_dir()).in_play(vars);
        let mut ends = Vec::new();
        for (position, kind) in self.audience(play, &site, &carried.state, setting).into_iter().enumerate() {
            let mut run = Run {
                walker: self,
                session,
                play,
                site: site.clone(),
                state: opening_state(session, carried, kind.as_ref(), setting),
                handlers: play.handlers.clone(),
                knows_all_handlers: setting == Setting::Playbook,
                notifications: Vec::new(),
                flushed: 0,
                open_includes: Vec::new(),
                is_first_host: position == 0,
                environment_reach: Cell::new(None),
                host: kind.as_ref().map(|kind| kind.first),
            };
            run.run();
            ends.push((run.state, kind.map(|kind| kind.hosts)));
        }
        ends.iter().for_each(|(end, hosts)| carried.absorb(end, hosts));
    }

    /// The kinds of host that the play is walked for. `None` stands for any host.
    fn audience(&mut self, play: &Play, site: &Site, state: &State, setting: Setting) -> Vec<Option<HostKind>> {
        let session = self.session;
        let has_hosts = session.has_inventory && setting != Setting::RoleAlone;
        let scope = has_hosts.then(|| site.scope(None, &|_, name| Ok(name.clone())).ok()).flatten();
        let hosts = scope.and_then(|scope| session.work_out(&scope, state, &play.search_path, &play.hosts).ok());
        let patterns: Vec<String> = hosts.iter().flat_map(Value::as_items).map(Value::to_string).collect();
        let kinds = if patterns.is_empty() { Vec::new() } else { self.kinds_of_host(play, &patterns) };
        if kinds.is_empty() { vec![None] } else { kinds.into_iter().map(Some).collect() }
    }
}

fn opening_state(session: &Session, carried: &Carried, kind: Option<&HostKind>, setting: Setting) -> State {
    let mut state = carried.for_host(kind.map(|kind| kind.first));
    state.sure_from = if kind.is_some() && !state.may_define("") { Level::Connection } else { Level::Play };
    state.host = kind.map(|kind| kind.label.clone());
    if setting == Setting::Damaged || session.has_vars_plugins() {
        state.lose_track(Level::Play);
    }
    state
}

impl Run<'_, '_> {
    fn run(&mut self) {
        self.opening();
        for section in [&self.play.pre_tasks, &self.play.tasks, &self.play.post_tasks] {
            if !section.is_empty() {
                self.flush_handlers();
            }
            self.steps(section);
        }
        self.answer_notifications();
    }

    pub fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Task(task) => self.task(task),
                Step::Block(all) => {
                    let mark = self.state.mark();
                    self.steps(&all.block);
                    if !all.rescue.is_empty() {
                        self.state.doubt_since(mark);
                        self.perhaps(Reach::Conditional, |this| this.steps(&all.rescue));
                    }
                    self.steps(&all.always);
                }
            }
        }
    }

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

    /// The variables at `task`, or outside any task. Whatever cannot be read leaves all variables in doubt.
    pub fn scope(&mut self, task: Option<&Arc<Task>>) -> Option<HostScope> {
        let (session, state, is_whole) = (self.session, &self.state, Cell::new(true));
        let render = |scope: &HostScope, name: &Value| {
            session.work_out(scope, state, &self.play.search_path, name).inspect_err(|_| is_whole.set(false))
        };
        let site = task.map_or_else(|| Ok(self.site.clone()), |task| self.site.at_task(task));
        let scope = site.and_then(|site| {
            // The implicit localhost has what any host of an unknown inventory has: `group_vars/all`.
            site.scope(Some(self.host.unwrap_or(HostId::IMPLICIT_LOCALHOST)), &render).or_else(|fault| {
                session.fault(fault);
                is_whole.set(false);
                site.scope(None, &render)
            })
        });
        if !is_whole.get() {
            self.state.lose_track(Level::Role);
        }
        scope.map_err(|fault| session.fault(fault)).ok()
    }

    /// The play's own keywords and variables.
    fn opening(&mut self) {
        let (play, config) = (self.play, self.session.loader.config());
        self.drop_unreadable_vars_files();
        for name in play.vars_prompt.iter().map(|prompt| prompt.name.to_text()) {
            self.assign(name.clone(), Inferred::from(Type::Str).defined_as(&name, name.span()), Level::VarsFile, true);
        }
        let gathers = play
            .gather_facts
            .as_ref()
            .map_or(config.run.gathering != Gathering::Explicit, |switch| switch.to_switch() != Some(false));
        self.state.has_facts |= gathers || config.fact_cache.plugin != "memory";
        let Some(scope) = self.scope(None) else { return };
        let mut infer = Infer::new(self.session, &scope, &self.state, &play.search_path);
        if self.walker.checked_scopes.insert((play.playbook_dir().to_owned(), self.host, play.vars_files.clone())) {
            definitions::check_scope(&mut infer, &scope);
        }
        definitions::check_all(&mut infer, &play.vars);
        for setting in [&play.name, &play.serial, &play.max_fail_percentage, &play.gather_facts].into_iter().flatten() {
            infer.attempt(setting);
        }
        for name in play.vars_files.iter().filter(|name| name.is_plain() && name.as_str().is_some()) {
            infer.report(missing_file::check(&infer, "vars", &Inferred::known(name), name.span()));
        }
    }

    /// One that is encrypted or broken would keep every task from being checked.
    fn drop_unreadable_vars_files(&mut self) {
        let (session, play) = (self.session, self.play);
        let is_readable = |name: &Value| {
            let found = name.as_str().and_then(|name| play.search_path.find("vars", name).ok());
            found.is_none_or(|file| session.load_vars(&file).is_some())
        };
        let vars_files: Vec<Value> =
            play.vars_files.iter().filter(|item| item.as_items().iter().all(is_readable)).cloned().collect();
        if vars_files.len() < play.vars_files.len() {
            let mut readable = play.clone();
            readable.vars_files = vars_files;
            self.site = self.site.clone().in_play(PlayVars::new(session.loader.config(), &readable, &play.roles));
            self.state.lose_track(Level::Role);
        }
    }
}
