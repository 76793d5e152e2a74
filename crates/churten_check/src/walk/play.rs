//! One play, for one kind of host.

use std::cell::Cell;
use std::sync::Arc;

use churten_config::Gathering;
use churten_inventory::HostId;
use churten_playbook::{HandlerGroup, Play, Step, Task};
use churten_source::Span;
use churten_value::{Map, Type, Value};
use churten_vars::{HostScope, Level, PlayVars, Site};

use foldhash::HashSet;

use super::{State, Walker, definitions};
use crate::infer::{Infer, Inferred, Reach};
use crate::rules::{missing_file, missing_handler};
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
    /// The dynamic includes that lead here, with their arguments.
    pub open_includes: Vec<(Option<Span>, Map)>,
    /// Whether the host is the one that runs the tasks with `run_once`.
    pub is_first_host: bool,
    /// The surest reach at which the play's own `environment` has been checked.
    pub environment_reach: Option<Reach>,
    host: Option<HostId>,
}

pub(super) struct Notification {
    pub name: String,
    pub span: Option<Span>,
    /// Whether the task is known to be part of this play.
    pub is_sure: bool,
}

impl Walker<'_> {
    /// `carried` is what earlier plays have left, and gains what this one leaves.
    pub(super) fn play(&mut self, play: &Play, carried: &mut State, setting: Setting) {
        let session = self.session;
        let vars = PlayVars::new(session.loader.config(), play, &play.roles);
        let site = Site::new(&session.variables, play.playbook_dir()).in_play(vars);
        let patterns = site
            .scope(None, &|_, name| Ok(name.clone()))
            .and_then(|scope| session.work_out(&scope, carried, &play.search_path, &play.hosts));
        let patterns: Vec<String> = patterns.unwrap_or_default().as_items().iter().map(Value::to_string).collect();
        let has_hosts = session.has_inventory && setting != Setting::RoleAlone && !patterns.is_empty();
        let mut kinds: Vec<_> =
            has_hosts.then(|| self.kinds_of_host(play, &patterns)).into_iter().flatten().map(Some).collect();
        if kinds.is_empty() {
            kinds.push(None);
        }
        let before = carried.clone();
        for (position, kind) in kinds.into_iter().enumerate() {
            let mut state = before.clone();
            state.sure_from = if kind.is_some() && !state.may_define("") { Level::Connection } else { Level::Play };
            state.host = kind.as_ref().map(|kind| kind.label.clone());
            if setting == Setting::Damaged || session.has_vars_plugins() {
                state.lose_track(Level::Play);
            }
            let mut run = Run {
                walker: self,
                session,
                play,
                site: site.clone(),
                state,
                handlers: play.handlers.clone(),
                knows_all_handlers: setting == Setting::Playbook,
                notifications: Vec::new(),
                open_includes: Vec::new(),
                is_first_host: position == 0,
                environment_reach: None,
                host: kind.map(|kind| kind.first),
            };
            run.run();
            carried.absorb(&run.state);
        }
    }
}

impl Run<'_, '_> {
    fn run(&mut self) {
        self.opening();
        for section in [&self.play.pre_tasks, &self.play.tasks, &self.play.post_tasks] {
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
            self.session.names.borrow_mut().note_defined(&name, name.span());
            self.state.assign(
                name.clone(),
                Inferred::from(Type::Str).defined_as(&name, name.span()),
                Level::VarsFile,
                true,
            );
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

    /// Checks the handlers, and that each notification has one.
    fn answer_notifications(&mut self) {
        let handlers: Vec<Arc<Task>> = self.handlers.iter().flatten().cloned().collect();
        let (mut known, mut patterns) = (Vec::new(), Vec::new());
        let notified: HashSet<String> =
            self.notifications.iter().map(|notification| notification.name.clone()).collect();
        let mut listed = HashSet::default();
        // A role that is imported several times brings its handlers each time.
        for handler in handlers.iter().filter(|handler| listed.insert(handler.span)) {
            let first = known.len();
            known.extend(handler.listen.iter().map(ToString::to_string));
            match &handler.name {
                Some(name) if name.is_plain() => known.push(name.to_string()),
                Some(name) => patterns.push(super::includes::fixed_ends(&name.to_text())),
                None => {}
            }
            let is_notified = known[first..].iter().any(|name| notified.contains(name));
            self.perhaps(if is_notified { Reach::Conditional } else { Reach::Speculative }, |this| this.task(handler));
        }
        let is_strict = self.knows_all_handlers && self.session.loader.config().run.error_on_missing_handler;
        for Notification { name, span, is_sure } in &self.notifications {
            let bare = name.split_once(" : ").map_or(name.as_str(), |(_, bare)| bare);
            let is_named = |handler: &Arc<Task>| {
                handler.name.as_ref().and_then(Value::as_str).is_some_and(|own| handler.is_named(own, name))
            };
            if !known.contains(name)
                && !handlers.iter().any(is_named)
                && !patterns.iter().any(|(start, end)| bare.starts_with(start) && bare.ends_with(end))
            {
                self.session.report(missing_handler::check(name, *span, &known, is_strict && *is_sure));
            }
        }
    }
}
