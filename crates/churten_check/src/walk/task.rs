//! One task: its conditions, its loop, and then its action for each kind of item.

use std::sync::Arc;

use churten_playbook::{Action, Keyword, Task, builtin_name};
use churten_source::Span;
use churten_value::{Map, Value};
use churten_vars::HostScope;

use super::effects::{Effects, Inclusion};
use super::module::Module;
use super::run::{self, Run};
use super::{arguments, definitions, keywords, loops, outcome};
use crate::infer::evaluator::Infer;
use crate::infer::{conditions, infer_at, python};
use crate::model::guard::Reach;
use crate::model::inferred::Inferred;
use crate::model::session::Session;
use crate::model::{place, project};
use crate::rules::undefined_variable;
use crate::rules::{
    faulty_logic, impossible_outcome, invalid_keyword, literal_argument, misplaced_guard, misplaced_keyword,
    pointless_test, skipped_result, stale_result, unused_setting,
};

/// Checks the task and applies its effects. Gives what it includes, for the caller to follow.
pub(super) fn check(run: &mut Run, task: &Arc<Task>) -> Vec<Inclusion> {
    check_definitions(run, task);
    if task.is_implicit {
        return Vec::new();
    }
    if !run.walker.visits.admit(run.session, task, run.play, &run.state, run.is_first_host) {
        outcome::apply_blindly(run, task);
        return Vec::new();
    }
    let Some(scope) = run.scope(Some(task)) else { return Vec::new() };
    let around = run.state.guard.reach;
    run.state.guard.reach = around.max(run.state.reach_after_exits(task));
    let module = Module::of(run.session, task);
    if is_new_connection(run, task) {
        python::note_connection(run.session, task, &scope);
    }
    let mut effects = evaluate(run, task, &module, &scope);
    run.notifications.append(&mut effects.notifications);
    let inclusions = std::mem::take(&mut effects.inclusions);
    outcome::apply(run, task, &module, effects);
    run.state.guard.reach = around;
    inclusions
}

/// Whether the task may reach its host in another way than the tasks before it.
fn is_new_connection(run: &mut Run, task: &Task) -> bool {
    use Keyword::{Become, BecomeMethod, BecomeUser, Connection};
    let connection = run::Connection {
        role: task.role.as_ref().map(|scope| scope.role.path.clone()),
        keywords: [Connection, Become, BecomeMethod, BecomeUser]
            .map(|keyword| task.keywords.get(keyword).first().cloned()),
    };
    let of_role = task.role.iter().flat_map(|scope| [&scope.role.params, &scope.role.call_vars]);
    let mut names = task.vars.iter().chain(task.include_params.iter()).chain(of_role).flat_map(Map::names);
    if names.any(|name| name.starts_with("ansible_")) {
        return true;
    }
    run.last_connection.replace(connection.clone()) != Some(connection)
}

fn evaluate(run: &Run, task: &Task, module: &Module, scope: &HostScope) -> Effects {
    let mut infer = infer_at(run.session, scope, &run.state, &task.search_path);
    infer.is_probe = is_probe(run, task, module);
    infer.is_in_task = true;
    infer.may_fail = keywords::may_fail(task);
    if !run.is_first_host && keywords::runs_once(task) {
        infer.guard.reach = Reach::Speculative;
    }
    check_whole(&infer, task, module);
    note_own_vars(run.session, task);
    let mut effects = Effects::default();
    let Some(looping) = &task.looping else {
        call(run, &mut infer, task, module, &mut effects);
        check_own_vars(&infer, task);
        return effects;
    };
    // An item sees the result of the one before it, and not what an earlier visit to this task has left.
    for register in &task.register {
        let earlier = run.state.variables.get(&register.name).and_then(|set| set.value.origin.as_ref());
        if earlier.is_some_and(|origin| origin.span == register.name.span()) {
            infer.bind(register.name.clone(), Inferred::unknown());
        }
    }
    let before = infer.guard.clone();
    let items = loops::items(&mut infer, task, looping);
    infer.hidden_item =
        Some(loops::names(task).0).filter(|name| run.state.loop_variables.iter().any(|(outer, _)| outer == name));
    for (item, reach) in items {
        infer.guard = before.clone();
        infer.guard.reach = before.reach.max(reach);
        let is_real = infer.guard.reach == Reach::Certain && !item.has_assumed();
        loops::bind(&mut infer, task, item);
        call(run, &mut infer, task, module, &mut effects);
        effects.has_skipped_item |= is_real && infer.guard.reach == Reach::Speculative;
    }
    loops::check_use(&infer, task, looping, module.builtin);
    check_own_vars(&infer, task);
    effects
}

/// Looks at the names that the task has missed, beside those of its `vars` that it has not read.
fn check_own_vars(infer: &Infer, task: &Task) {
    let Some(vars) = place::own_vars(task).filter(|_| matches!(task.action, Action::Module(_))) else { return };
    let unread = Vec::from_iter(vars.keys().filter_map(Value::as_text).filter(|name| !infer.has_read(name)));
    for (name, place) in &infer.missed {
        infer.report(undefined_variable::beside_own_variable(name, place, &unread, &infer.session.mentions));
    }
}

fn note_own_vars(session: &Session, task: &Task) {
    let is_module = matches!(task.action, Action::Module(_)) && builtin_name(&task.action_name) != "include";
    for name in place::own_vars(task).filter(|_| is_module).into_iter().flat_map(Map::keys) {
        session.names.borrow_mut().of_single_tasks.entry(name.to_text()).or_default().extend(name.span());
    }
}

/// What does not depend on a loop's items.
fn check_whole(infer: &Infer, task: &Task, module: &Module) {
    let mentions = &infer.session.mentions;
    if !["assert", "debug", "fail"].contains(&module.builtin) {
        infer.report(impossible_outcome::in_conditions(infer.state, &task.keywords.when));
        infer.report(skipped_result::taken_for_undefined(infer.state, &infer.guard, &task.keywords.when));
    }
    infer.report(impossible_outcome::of_task(task, keywords::outcomes(task, module.builtin, infer.state)));
    infer.report(pointless_test::of_existence(&task.keywords.when));
    check_questions_to_results(infer, task);
    infer.report(unused_setting::hidden_by_fact(task, infer.state));
    infer.report(unused_setting::hidden_by_ansible(task, module.builtin));
    infer.report(misplaced_guard::of_task(task));
    infer.report(faulty_logic::spent_condition(task, infer.state));
    if module.builtin != "set_fact" {
        infer.report(stale_result::check(task, infer.state, mentions));
    }
    if infer.state.play.is_some() {
        infer.report(invalid_keyword::idle_become_user(task, mentions));
    }
    if module.interface.refuses_async && keywords::is_async(task) {
        infer.report(invalid_keyword::refused_async(task));
    }
    invalid_keyword::of_task(task, &infer.session.loader).into_iter().for_each(|finding| infer.report(finding));
    let misplaced = misplaced_keyword::check(task, &module.interface, infer.session);
    let environments = task.keywords.environment.iter().filter_map(Value::as_map);
    for finding in misplaced.into_iter().chain(environments.filter_map(literal_argument::in_environment)) {
        infer.report(finding);
    }
}

/// Conditions that ask a whole result what only a member of it can tell.
fn check_questions_to_results(infer: &Infer, task: &Task) {
    let is_earlier = |name: &str| {
        let value = infer.state.variables.get(name).map(|set| &set.value);
        value.is_some_and(|value| value.registration().is_some() && value.keys().contains(&"failed".into()))
    };
    let is_own = |name: &str| task.register.iter().any(|own| own.name == name && own.expression.is_none());
    infer.report(pointless_test::of_failure(&task.keywords.when, &is_earlier));
    infer.report(pointless_test::of_failure(&task.until, &is_own));
    infer.report(pointless_test::of_size(&task.keywords.when, &is_earlier));
    for conditions in [&task.until, &task.failed_when, &task.changed_when] {
        infer.report(pointless_test::of_size(conditions, &is_own));
    }
}

/// Whether the task is there to see if it fails. Tests give wrong arguments on purpose.
fn is_probe(run: &Run, task: &Task, module: &Module) -> bool {
    let ignores_errors = keywords::switch(task, Keyword::IgnoreErrors) == Some(true);
    if module.builtin == "validate_argument_spec" {
        return ignores_errors && run.is_test;
    }
    if task.register.is_empty() {
        return false;
    }
    let Some(file) = task.span.map(Span::path) else { return false };
    let is_of_collection = module.builtin.is_empty() && project::is_test(file);
    match project::is_integration_test(file) {
        true => ignores_errors || !task.failed_when.is_empty(),
        false => ignores_errors && (is_of_collection || ["assert", "debug", "set_fact"].contains(&module.builtin)),
    }
}

fn call(run: &Run, infer: &mut Infer, task: &Task, module: &Module, effects: &mut Effects) {
    conditions::require(infer, &task.keywords.when, task.span);
    effects.notifications.extend(keywords::check(run, infer, task));
    let args = arguments::check(infer, task, module);
    effects.gather(infer, task, module, args);
}

/// The variables that come with the task or its role, which may be new even if the task is not.
fn check_definitions(run: &mut Run, task: &Arc<Task>) {
    let role = task.role.as_ref().map(|scope| &scope.role);
    if let Some(role) = role.filter(|role| !run.is_test && !run.walker.roles_outside_tests.contains(&role.path)) {
        run.walker.roles_outside_tests.insert(role.path.clone());
    }
    let of_role =
        role.into_iter().flat_map(|role| role.defaults.iter().chain(&role.vars).chain([&role.params, &role.call_vars]));
    let is_new = |vars: &&Map| definitions::is_unchecked(run.session, vars);
    let new_maps: Vec<&Map> = task.vars.iter().chain(of_role).filter(is_new).collect();
    let new_role = role.filter(|role| !run.walker.roles.contains_key(role.path.as_os_str()));
    if new_maps.is_empty() && new_role.is_none() {
        return;
    }
    if let Some(role) = role {
        for given in [&role.params, &role.call_vars].into_iter().filter(is_new) {
            unused_setting::of_role(&run.session.mentions, role, given)
                .into_iter()
                .for_each(|finding| run.session.report(finding));
        }
    }
    let Some(scope) = run.scope(Some(task)) else { return };
    let mut infer = infer_at(run.session, &scope, &run.state, &task.search_path);
    // The task's own loop hides the item of one around it.
    if task.looping.is_some() {
        infer.bind(loops::names(task).0, Inferred::unknown());
    }
    new_maps.into_iter().for_each(|vars| definitions::check_all(&mut infer, vars));
    run.walker.roles.extend(new_role.map(|role| (role.path.clone().into(), (task.clone(), scope.clone()))));
}
