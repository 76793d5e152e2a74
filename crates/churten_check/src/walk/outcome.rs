//! Applying a task's effects to the state of the walk.

use std::sync::Arc;

use churten_playbook::{Action, Keyword, Meta, Register, Task, builtin_name};
use churten_template::syntax::{Comparison, Expr};
use churten_value::{Text, Value};
use churten_vars::Level;

use super::effects::Effects;
use super::keywords;
use super::module::Module;
use super::run::Run;
use crate::model::guard::{Guard, Reach};
use crate::model::inferred::Inferred;
use crate::model::modules::interface::opened;
use crate::model::origin::Registration;
use crate::model::state::Unseen;
use crate::model::usage::Usage;
use crate::model::{definedness, guard, implied, parsed, words};
use crate::rules::skipped_result;

/// Applies all but the inclusions.
pub(super) fn apply(run: &mut Run, task: &Task, module: &Module, mut effects: Effects) {
    let guard = effects.guard.take().unwrap_or_default();
    let is_skipped = run.state.guard.reach == Reach::Certain
        && run.state.is_closed()
        && !run.session.has_hidden_variables()
        && !keywords::runs_once(task)
        && if task.looping.is_some() { effects.has_skipped_item } else { guard.reach == Reach::Speculative };
    set_variables(run, task, &guard, effects.assignments, is_skipped && task.looping.is_none());
    // The first host runs such a task for all, under its own conditions.
    let is_shared = keywords::runs_once(task) && !run.is_first_host;
    let outcomes = keywords::outcomes(task, module.builtin, &run.state);
    for register in &task.register {
        let item = effects.item.as_ref().map(opened).unwrap_or_default();
        // `when: result is undefined` runs the task unless `-e` gives the result.
        let may_skip = |when: &&Value| {
            !is_shared
                && (is_asked_if_skipped(register) || may_well_fail(run, when))
                && !words::has_word(&when.to_text(), &register.name)
        };
        let conditions: Vec<Value> = guard.conditions.iter().filter(may_skip).cloned().collect();
        let earlier = run.state.variables.get(&register.name).map(|earlier| &earlier.value);
        let replaces = earlier.and_then(|earlier| skipped_result::replaced(earlier, &register.name, &conditions));
        let registration = Registration { conditions, is_skipped, replaces, outcomes, ..module.registration(task) };
        let result = module.registered(task, register, item, registration);
        run.assign(register.name.clone(), result, Level::SetFact, true);
    }
    run.session.names.borrow_mut().vouched.extend(effects.vouched.iter().cloned());
    run.state.vouched.extend(effects.vouched);
    effects.written_files.iter().for_each(|path| run.state.note_written(path));
    let own_files = effects.own_files.iter().filter_map(|path| path.rsplit('/').next());
    run.session.seen.borrow_mut().written_files.extend(own_files.map(str::to_owned));
    for names in effects.computed {
        let known = &mut run.session.names.borrow_mut().computed;
        if !known.contains(&names) {
            known.push(names.clone());
        }
        run.state.lose_track(Unseen::Fitting(names), Level::SetFact);
    }
    if let Some(grouping) = effects.grouping {
        grouping.apply(run);
    }
    if matches!(task.action, Action::Meta(Meta::FlushHandlers)) {
        flush_handlers(run);
    }
    note_exit(run, task, guard.reach);
    note_unseen(run, task, module);
}

fn set_variables(
    run: &mut Run,
    task: &Task,
    guard: &Guard,
    assignments: Vec<(Text, Inferred, Level)>,
    is_skipped: bool,
) {
    let around = &run.state.guard;
    let is_certain = guard.reach == around.reach
        && guard.conditions.len() == around.conditions.len()
        && task.looping.is_none()
        && (around.reach != Reach::Speculative || task.keywords.when.is_empty());
    let mut conditions = match guard.reach {
        _ if keywords::runs_once(task) => Vec::new(),
        // A list that is gathered from the items that meet a condition is undefined if none does.
        Reach::Conditional if task.looping.is_some() && is_gathering(task) => guard.conditions.clone(),
        _ if task.looping.is_some() => Vec::new(),
        Reach::Speculative if around.reach != Reach::Speculative => {
            [&around.conditions[..], &task.keywords.when].concat()
        }
        Reach::Speculative => Vec::new(),
        _ => guard.conditions.clone(),
    };
    conditions.retain(|condition| !holds_nearly_everywhere(condition));
    for (name, value, level) in assignments {
        let asks_for_it = |when: &&Value| definedness::of_condition(when) == Some((name.to_string(), false));
        // A later condition may be the task's own, so that the block goes on without the name.
        let spent = task.keywords.when.last().filter(asks_for_it).and_then(Value::span);
        run.state
            .spent_conditions
            .extend(spent.zip(task.span).filter(|_| task.looping.is_none() && !run.state.is_failure_caught));
        if is_skipped && run.state.loop_variables.is_empty() {
            run.session.names.borrow_mut().note_assigned(&name);
            continue;
        }
        // `when: port is undefined` sets a variable just where it is missing.
        let is_fallback = conditions.iter().any(|when| when.to_text().contains(name.as_str()));
        let is_first = !run.state.variables.contains_key(&name) && level == Level::SetFact && !is_fallback;
        run.assign(name.clone(), value, level, is_certain);
        if let Some(set) = run.state.variables.get_mut(&name).filter(|_| is_first) {
            set.conditions = conditions.clone();
        }
    }
}

/// A project that reads a variable on any host is hardly meant for those that fail such a condition.
fn holds_nearly_everywhere(condition: &Value) -> bool {
    let is_usual = |expr: &Expr, _: &Text| {
        let (path, value) = guard::compared(expr, Comparison::Equal)?;
        let fact = path.strip_prefix("ansible_facts.").or(path.strip_prefix("ansible_"))?;
        Some([("service_mgr", "systemd"), ("system", "Linux")].contains(&(fact, value.as_str()?)))
    };
    parsed::condition(condition, is_usual) == Some(true)
}

/// Whether each variable that the task sets is built on its own earlier value.
fn is_gathering(task: &Task) -> bool {
    let Action::Module(call) = &task.action else { return false };
    call.args.iter().all(|(name, value)| value.as_str().is_some_and(|text| words::has_word(text, &name.to_text())))
}

/// `reach` is that of the task itself.
fn note_exit(run: &mut Run, task: &Task, reach: Reach) {
    let ended_role = match task.action {
        Action::Meta(Meta::EndRole) => task.role.as_ref().map(|scope| scope.role.clone()),
        Action::Meta(Meta::EndBatch | Meta::EndHost | Meta::EndPlay) => None,
        _ => return,
    };
    match reach {
        Reach::Certain => run.state.exits.push((ended_role, Reach::Speculative)),
        Reach::Conditional => run.state.exits.push((ended_role, Reach::Conditional)),
        Reach::Speculative => {}
    }
}

/// A condition on an earlier result often only restates what the play has just seen to.
fn may_well_fail(run: &Run, condition: &Value) -> bool {
    let is_result = |word: &str| run.state.variables.get(word).is_some_and(|set| set.level == Level::SetFact);
    let text = condition.to_text();
    !text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == "ansible_check_mode" || is_result(word))
}

/// Whether the task's own file knows that it may be skipped.
fn is_asked_if_skipped(register: &Register) -> bool {
    let text = register.name.span().map_or("", |span| span.source.get().text());
    ["is skipped", "is not skipped"].iter().any(|test| words::has_word(text, &format!("{} {test}", register.name)))
}

/// Notes the facts and files that the task may bring about.
fn note_unseen(run: &mut Run, task: &Task, module: &Module) {
    let is_module = matches!(task.action, Action::Module(_));
    run.state.has_run_program |=
        is_module && ["", "command", "git", "raw", "script", "shell", "unarchive"].contains(&module.builtin);
    run.state.has_facts |= matches!(module.builtin, "setup" | "gather_facts");
    let starts: &[&'static str] = match module.builtin {
        "setup" | "gather_facts" => &["facter", "ohai"],
        "getent" => &["getent_"],
        "mount_facts" => &["mount_points", "aggregate_mounts"],
        "hostname" => &["ansible_"],
        _ => &[],
    };
    let of_later = implied::LATER_FACTS.iter().filter(|(_, own)| *own == module.builtin).map(|(fact, _)| fact);
    for start in starts.iter().chain(of_later) {
        run.state.lose_track(Unseen::StartingWith(start), Level::Connection);
        run.session.names.borrow_mut().facts.insert((*start).to_owned());
    }
    let is_delegating = keywords::switch(task, Keyword::DelegateFacts) != Some(false);
    if (is_module && module.interface.may_set_facts) || is_delegating {
        run.state.lose_track(Unseen::Anything, Level::Connection);
    }
    // By custom, the facts of `docker_facts` start with `docker`.
    let short = task.action_name.rsplit('.').next().unwrap_or_default();
    if let Some((start, _)) = short.split_once('_').filter(|_| module.builtin.is_empty() && short.ends_with("_facts")) {
        // Those of `os_server_facts` start with `openstack`.
        run.session.names.borrow_mut().facts.insert(if start == "os" { "openstack" } else { start }.to_owned());
    }
}

/// The effects of a task that is not evaluated.
pub(super) fn apply_blindly(run: &mut Run, task: &Task) {
    run.knows_all_handlers &= !matches!(task.action, Action::IncludeTasks(_) | Action::IncludeRole(_));
    run.state.lose_track(Unseen::Anything, Level::Connection);
    run.state.has_run_program = true;
    run.state.has_facts = true;
    assign_blindly(run, task);
}

/// Forgets what is known of the variables that a task sets.
pub(super) fn assign_blindly(run: &mut Run, task: &Task) {
    let mut names: Vec<Text> = task.register.iter().map(|register| register.name.clone()).collect();
    match (&task.action, builtin_name(&task.action_name)) {
        (Action::Module(call), "set_fact") => names.extend(call.args.keys().map(Value::to_text)),
        (_, "include_tasks" | "include_role") => run.state.lose_track_of_tasks(),
        (_, "include_vars") => run.state.lose_track(Unseen::UsedAs(Usage::FileVariable), Level::IncludedVars),
        _ => {}
    }
    names.into_iter().for_each(|name| run.assign(name, Inferred::unknown(), Level::SetFact, true));
}

/// Handlers are checked at the end of the play, but what they set may be read before that.
pub(super) fn flush_handlers(run: &mut Run) {
    if std::mem::replace(&mut run.flushed, run.notifications.len()) == run.notifications.len() {
        return;
    }
    let sets_variables = |handler: &&Arc<Task>| {
        let action = builtin_name(&handler.action_name);
        !handler.register.is_empty() || ["include_tasks", "include_vars", "set_fact"].contains(&action)
    };
    run.state.has_facts |= run.handlers.iter().flatten().any(|handler| handler.action_name.ends_with("setup"));
    for handler in run.handlers.iter().flatten().filter(sets_variables).cloned().collect::<Vec<_>>() {
        assign_blindly(run, &handler);
    }
}
