//! One task: its conditions, its loop, and then its action for each kind of item.

use std::sync::Arc;

use churten_playbook::{Keyword, Task};
use churten_value::Map;
use churten_vars::HostScope;

use super::effects::Effects;
use super::module::Module;
use super::play::Run;
use super::{arguments, definitions, keywords, loops};
use crate::infer::{Infer, Reach};

/// In a large project, a task that many plays share is checked this often for each kind of host. A handler is only
/// ever checked in this many plays, after which the parser no longer gives each play its own copy.
pub(super) const MOST_VISITS: usize = 4;
/// That, where the hosts are not known, and so one visit differs little from the next.
const MOST_VISITS_FOR_ANY_HOST: usize = 2;
/// A project counts as large once this many visits have been made.
const FREE_VISITS: usize = 1000;

impl Run<'_, '_> {
    pub(super) fn task(&mut self, task: &Arc<Task>) {
        self.check_definitions(task);
        if task.is_implicit {
            return;
        }
        if !self.admit(task) {
            return self.apply_blindly(task);
        }
        let Some(scope) = self.scope(Some(task)) else { return };
        let around = self.state.guard.reach;
        self.state.guard.reach = around.max(self.state.reach_after_exits(task));
        let module = Module::of(self.session, task);
        self.session.check_python_of_connection(task, &scope);
        let mut effects = self.evaluate(task, &module, &scope);
        self.notifications.append(&mut effects.notifications);
        self.apply(task, &module, effects);
        self.state.guard.reach = around;
    }

    fn evaluate(&self, task: &Task, module: &Module, scope: &HostScope) -> Effects {
        let mut infer = Infer::new(self.session, scope, &self.state, &task.search_path);
        infer.is_probe = keywords::switch(task, Keyword::IgnoreErrors) == Some(true)
            && !task.register.is_empty()
            && ["assert", "debug", "set_fact"].contains(&module.builtin);
        if !self.is_first_host && keywords::runs_once(task) {
            infer.guard.reach = Reach::Speculative;
        }
        let mut effects = Effects::default();
        let Some(looping) = &task.looping else {
            self.call(&mut infer, task, module, &mut effects);
            return effects;
        };
        let before = infer.guard.clone();
        for (item, reach) in loops::items(&mut infer, task, looping) {
            infer.guard = before.clone();
            infer.guard.reach = before.reach.max(reach);
            let is_real = infer.guard.reach == Reach::Certain && !item.has_assumed();
            loops::bind(&mut infer, task, item);
            self.call(&mut infer, task, module, &mut effects);
            effects.has_skipped_item |= is_real && infer.guard.reach == Reach::Speculative;
        }
        effects
    }

    fn call(&self, infer: &mut Infer, task: &Task, module: &Module, effects: &mut Effects) {
        infer.require(&task.keywords.when, task.span);
        effects.notifications.extend(self.keywords(infer, task));
        let args = arguments::check(infer, task, module);
        effects.gather(infer, task, module, args);
    }

    /// Counts a visit, and says whether the task is to be checked at it.
    fn admit(&mut self, task: &Task) -> bool {
        let Some(span) = task.span.filter(|span| span.source.get().is_file()) else { return true };
        let host = self.state.host.clone().filter(|_| !task.is_handler);
        let visits = self.walker.visits.entry((span, host)).or_default();
        *visits += usize::from(!task.is_handler || self.is_first_host || *visits == 0);
        if *visits == 1 {
            let mut seen = self.session.seen.borrow_mut();
            seen.tasks.insert(span);
            seen.task_files.insert(span.path());
        }
        self.walker.all_visits += 1;
        match self.state.host {
            _ if task.is_handler => *visits <= MOST_VISITS,
            _ if self.walker.all_visits <= FREE_VISITS => true,
            Some(_) => *visits <= MOST_VISITS,
            None => *visits <= MOST_VISITS_FOR_ANY_HOST,
        }
    }

    /// The variables that come with the task or its role, which may be new even if the task is not.
    fn check_definitions(&mut self, task: &Arc<Task>) {
        let role = task.role.as_ref().map(|scope| &scope.role);
        let of_role = role
            .into_iter()
            .flat_map(|role| role.defaults.iter().chain(&role.vars).chain([&role.params, &role.call_vars]));
        let is_new = |vars: &&Map| definitions::is_unchecked(self.session, vars);
        let new_maps: Vec<&Map> = task.vars.iter().chain(of_role).filter(is_new).collect();
        let new_role = role.filter(|role| !self.walker.roles.contains_key(role.path.as_os_str()));
        if new_maps.is_empty() && new_role.is_none() {
            return;
        }
        let Some(scope) = self.scope(Some(task)) else { return };
        let mut infer = Infer::new(self.session, &scope, &self.state, &task.search_path);
        new_maps.into_iter().for_each(|vars| definitions::check_all(&mut infer, vars));
        self.walker.roles.extend(new_role.map(|role| (role.path.clone().into(), (task.clone(), scope.clone()))));
    }
}
