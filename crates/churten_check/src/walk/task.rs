//! One task: its conditions, its loop, and then its action for each kind of item.

use std::rc::Rc;
use std::sync::Arc;

use churten_loader::PluginKind;
use churten_playbook::{Action, Keyword, Loop, Play, Task};
use churten_value::{Text, Type, Value};
use churten_vars::HostScope;

use super::effects::Effects;
use super::play::{Notification, Run};
use super::{arguments, definitions};
use crate::infer::{Form, Infer, Inferred, Reach};
use crate::modules::Interface;
use crate::rules::{loop_input, unknown_module};

/// A task that many plays share is checked in this many of them, for each kind of host. A handler is checked this
/// often in all, after which the parser no longer gives each play its own copy.
pub(super) const MOST_VISITS: usize = 4;
/// A loop over more items than this is checked for these, and for one that stands for them all.
const MOST_ITEMS: usize = 24;

/// What a task's action is.
pub(super) struct Module {
    /// The short name of a builtin; empty for anything else.
    pub builtin: &'static str,
    pub resolved_name: String,
    pub interface: Rc<Interface>,
}

impl Run<'_, '_> {
    pub(super) fn task(&mut self, task: &Arc<Task>) {
        let is_new_role =
            task.role.as_ref().is_some_and(|scope| !self.walker.roles.contains_key(scope.role.path.as_os_str()));
        if (task.is_implicit && !is_new_role) || self.is_exhausted(task) {
            return;
        }
        let Some(scope) = self.scope(Some(task)) else { return };
        self.check_definitions(task, &scope, is_new_role);
        let module = self.module(task);
        let mut infer = Infer::new(self.session, &scope, &self.state, &task.search_path);
        let is_forgiven = task.keywords.get(Keyword::IgnoreErrors).first().and_then(Value::to_switch) == Some(true);
        infer.is_probe =
            is_forgiven && !task.register.is_empty() && ["assert", "debug", "set_fact"].contains(&module.builtin);
        let mut effects = Effects::default();
        if !self.is_first_host && runs_once(task) {
            infer.guard.reach = Reach::Speculative;
        }
        let before = infer.guard.clone();
        let items = task.looping.as_ref().map(|looping| items(&mut infer, task, looping));
        for item in items.as_ref().map_or(vec![None], |items| items.iter().map(Some).collect()) {
            infer.guard = before.clone();
            if let Some((item, reach)) = item {
                infer.guard.reach = before.reach.max(*reach);
                bind_loop_variables(&mut infer, task, item.clone());
            }
            infer.require(&task.keywords.when, task.span);
            if self.environment_reach.is_none_or(|checked| infer.guard.reach < checked) {
                self.environment_reach = Some(infer.guard.reach);
                self.play.keywords.environment.iter().for_each(|value| drop(infer.needed(value, None)));
            }
            keywords(&mut infer, task, self.play, &mut self.notifications);
            let args = arguments::check(&mut infer, task, &module);
            effects.gather(&mut infer, task, &module, args);
        }
        drop(infer);
        self.apply(task, &module, effects);
    }

    /// A task that has been checked often enough still defines its variables.
    fn is_exhausted(&mut self, task: &Task) -> bool {
        let Some(span) = task.span.filter(|span| span.source.get().is_file() && !task.is_implicit) else {
            return false;
        };
        let visits =
            self.walker.visits.entry((span, self.state.host.clone().filter(|_| !task.is_handler))).or_default();
        *visits += 1;
        if *visits == 1 {
            let mut seen = self.session.seen.borrow_mut();
            seen.tasks.insert(span);
            seen.task_files.insert(span.path());
        }
        let is_exhausted = *visits > MOST_VISITS;
        if is_exhausted {
            self.apply_blindly(task);
        }
        is_exhausted
    }

    fn check_definitions(&mut self, task: &Arc<Task>, scope: &HostScope, is_new_role: bool) {
        let mut infer = Infer::new(self.session, scope, &self.state, &task.search_path);
        task.vars.iter().for_each(|vars| definitions::check_all(&mut infer, vars));
        if let Some(own) = &task.role {
            if is_new_role {
                self.walker.roles.insert(own.role.path.clone().into(), (task.clone(), scope.clone()));
            }
            let role = &own.role;
            let maps = role.defaults.iter().chain(&role.vars).chain([&role.params, &role.call_vars]);
            maps.for_each(|vars| definitions::check_all(&mut infer, vars));
        }
    }

    fn module(&self, task: &Task) -> Module {
        let (session, name) = (self.session, &task.action_name);
        let found = match task.action {
            Action::Module(_) if !name.is_template() => session.loader.find_action(name, &task.collections),
            _ => return Module { builtin: "", resolved_name: String::new(), interface: Rc::new(Interface::unknown()) },
        };
        let may_be_elsewhere = || {
            let in_listed = task
                .collections
                .iter()
                .filter(|_| !name.contains('.'))
                .map(|collection| format!("{collection}.{name}"));
            in_listed.chain([name.to_string()]).any(|name| session.is_in_missing_collection(PluginKind::Module, &name))
        };
        match found {
            Ok(Some(action)) => {
                let interface = session.modules.interface(&action);
                return Module {
                    builtin: action.builtin().unwrap_or_default(),
                    resolved_name: action.name().to_owned(),
                    interface,
                };
            }
            Ok(None) if may_be_elsewhere() => {}
            Ok(None) => {
                let error = session.loader.unknown_action(name).at(name.span());
                let is_certain = name.contains('.') || error.help.is_some() || session.knows_moved_names();
                session.report(unknown_module::finding(error, is_certain));
            }
            Err(removed) => session.report(unknown_module::finding(removed.at(name.span()), true)),
        }
        Module { builtin: "", resolved_name: String::new(), interface: Rc::new(Interface::unknown()) }
    }
}

pub(super) fn runs_once(task: &Task) -> bool {
    task.keywords.get(Keyword::RunOnce).first().is_some_and(|switch| switch.to_switch() != Some(false))
}

/// The names of a loop's item and index.
pub(super) fn loop_names(task: &Task) -> (Text, Option<Text>) {
    let control = &task.loop_control;
    (control.loop_var.as_ref().map_or("item".into(), Value::to_text), control.index_var.as_ref().map(Value::to_text))
}

fn bind_loop_variables(infer: &mut Infer, task: &Task, item: Inferred) {
    let (name, index) = loop_names(task);
    for name in index.iter().chain([&name]) {
        infer.session.names.borrow_mut().note_defined(name, name.span().or(task.span));
    }
    index.into_iter().for_each(|index| infer.bind(index, Type::Int.into()));
    let span = task.looping.as_ref().and_then(|looping| looping.items.span());
    infer.bind(name.clone(), item.defined_as(&name, span));
}

/// The items to check the task with, each with how sure it is that the loop has such an item.
fn items(infer: &mut Infer, task: &Task, looping: &Loop) -> Vec<(Inferred, Reach)> {
    // A loop's value may be undefined where the task's conditions are false, so those come first.
    let before = infer.guard.clone();
    bind_loop_variables(infer, task, Inferred::unknown());
    infer.require(&task.keywords.when, task.span);
    if infer.guard.reach == Reach::Conditional
        && infer.guard.conditions.iter().all(|when| when.to_string().contains(loop_names(task).0.as_str()))
    {
        infer.guard.reach = before.reach;
    }
    infer.unbind(&loop_names(task).0);
    let list = loop_list(infer, looping);
    let any = infer.any_item(&list);
    let all = infer.items(&list);
    infer.guard = before;
    match all {
        Some(all) if all.is_empty() => vec![(any, Reach::Speculative)],
        Some(all) if matches!(task.action, Action::Module(_)) || all.len() <= MOST_VISITS => {
            let rest = (all.len() > MOST_ITEMS).then_some((any, Reach::Conditional));
            all.into_iter().take(MOST_ITEMS).map(|item| (item, Reach::Certain)).chain(rest).collect()
        }
        _ => vec![(any, Reach::Certain)],
    }
}

/// The list that a loop runs over.
fn loop_list(infer: &mut Infer, looping: &Loop) -> Inferred {
    let keyword = looping.lookup.as_ref().map_or("loop".to_owned(), |lookup| format!("with_{lookup}"));
    let (written, lookup) = (&looping.items, looping.lookup.as_deref().map(churten_playbook::builtin_name));
    definitions::check_spelling(infer.session, "", written, written.span());
    if let Some(name) = written.as_text().filter(|_| written.is_plain())
        && let Some(finding) =
            infer.variable(name).and_then(|variable| loop_input::bare_name(&keyword, name, &variable))
    {
        infer.report(finding);
        return Inferred::unknown();
    }
    let value = if lookup == Some("first_found") { infer.attempt(written) } else { infer.outline(written, None) };
    if matches!(lookup, None | Some("dict")) {
        infer.report(loop_input::of_task(&keyword, &value, &infer.firm_type(&value), written.span()));
    }
    match (lookup, value.outer_type()) {
        (None | Some("list"), Type::List(_)) => value,
        (Some("items"), Type::List(_)) => flattened(infer, &value),
        (Some("dict"), _) => pairs(infer, &value),
        (Some("fileglob" | "first_found" | "lines" | "sequence"), _) => Type::list(Type::Str).into(),
        _ => Inferred::unknown(),
    }
}

fn flattened(infer: &mut Infer, list: &Inferred) -> Inferred {
    let is_scalar_or_map = |of: &Type| of.alternatives().iter().all(|of| !matches!(of, Type::Any | Type::List(_)));
    let Some(items) = infer.items(list) else {
        return if is_scalar_or_map(&infer.any_item(list).outer_type()) { list.clone() } else { Inferred::unknown() };
    };
    let spread = |item: Inferred| match infer.items(&item) {
        Some(inner) => inner,
        None if is_scalar_or_map(&item.outer_type()) => vec![item],
        None => vec![Inferred::unknown()],
    };
    Inferred::list(items.into_iter().flat_map(spread).collect()).assumed_if(list.is_assumed)
}

fn pairs(infer: &mut Infer, map: &Inferred) -> Inferred {
    let pair = |(key, value): (Value, Inferred)| {
        let key = Inferred::known(key).assumed_if(map.is_assumed);
        Inferred::from(Form::Members([("key".into(), key), ("value".into(), value)].into()))
    };
    match infer.members(map) {
        Some(members) => Inferred::list(members.into_iter().map(pair).collect()),
        None => Type::list(Type::record([("key", Type::Any), ("value", Type::Any)])).into(),
    }
}

/// The keywords that are templated before the action runs.
fn keywords(infer: &mut Infer, task: &Task, play: &Play, notifications: &mut Vec<Notification>) {
    task.name.iter().for_each(|name| drop(infer.attempt(name)));
    let inherited = Keyword::ALL.iter().filter(|(keyword, _)| *keyword != Keyword::Notify);
    let own =
        [&task.retries, &task.delay, &task.async_limit, &task.poll, &task.loop_control.label].into_iter().flatten();
    for value in inherited
        .filter_map(|(keyword, _)| task.keywords.get(*keyword).first())
        .chain(own)
        .chain(task.keywords.environment.iter().filter(|value| !play.keywords.environment.contains(value)))
    {
        if !value.is_plain() {
            infer.needed(value, None);
        }
    }
    let Some(notify) = task.keywords.get(Keyword::Notify).first() else { return };
    for written in notify.as_items() {
        let names = infer.needed(written, None);
        let is_sure = !infer.state.is_guessing && !names.has_assumed();
        let notify = |name: &Value| Notification { name: name.to_string(), span: written.span(), is_sure };
        notifications.extend(names.to_value().iter().flat_map(Value::as_items).map(notify));
    }
}
