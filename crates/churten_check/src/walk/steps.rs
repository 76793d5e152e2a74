//! Going through steps, and into what they include.

use std::path::PathBuf;
use std::sync::Arc;

use churten_playbook::{Step, Task};
use churten_value::{Map, Type};

use super::effects::Inclusion;
use super::includes::{self, Resolved};
use super::run::Run;
use super::{loops, task};
use crate::model::fact_values;
use crate::model::guard::Reach;
use crate::model::place;
use crate::model::project;
use crate::rules::{duplicate_key, wrong_machine};
use churten_playbook::builtin_name;

pub(super) fn walk_steps(run: &mut Run, steps: &[Step]) {
    for finding in duplicate_key::of_places(steps)
        .into_iter()
        .chain(duplicate_key::of_facts(steps))
        .chain(wrong_machine::check(run.play, steps, &run.session.mentions))
    {
        run.session.report(finding);
    }
    for step in steps {
        match step {
            Step::Task(task) => walk_task(run, task),
            Step::Block(all) => walk_block(run, &all.block, &all.rescue, &all.always),
        }
    }
}

fn walk_block(run: &mut Run, block: &[Step], rescue: &[Step], always: &[Step]) {
    let (mark, expected_failure) = (run.state.mark(), run.state.expects_failure);
    let is_of_test =
        |step: &Step| matches!(step, Step::Task(task) if task.span.is_some_and(|span| project::is_test(span.path())));
    // A `fail` that ends the block says that the tasks before it were meant to fail.
    let ends_with_failure = matches!(block, [_, .., Step::Task(last)]
        if builtin_name(&last.action_name) == "fail" && !last.keywords.when.iter().any(|when| place::is_of_task(when.span(), last)));
    run.state.expects_failure |= rescue.iter().any(is_of_test) || (ends_with_failure && !rescue.is_empty());
    let was_caught = run.state.is_failure_caught;
    run.state.is_failure_caught |= !rescue.is_empty() || !always.is_empty();
    walk_steps(run, block);
    run.state.is_failure_caught = was_caught || !always.is_empty();
    run.state.expects_failure = expected_failure;
    if !rescue.is_empty() {
        run.state.doubt_since(mark);
        // That a task has failed is a condition too, under which that task has not been skipped.
        run.state.guard.conditions.push("a task has failed".into());
        run.perhaps(Reach::Conditional, |run| walk_steps(run, rescue));
        run.state.guard.conditions.pop();
    }
    run.state.is_failure_caught = was_caught;
    walk_steps(run, always);
}

pub(super) fn walk_task(run: &mut Run, task: &Arc<Task>) {
    for inclusion in task::check(run, task) {
        walk_inclusion(run, task, &inclusion);
    }
}

fn walk_inclusion(run: &mut Run, task: &Arc<Task>, inclusion: &Inclusion) {
    let (guard, loop_variables) = (run.state.guard.clone(), run.state.loop_variables.len());
    let is_certain =
        inclusion.guard.reach == Reach::Certain || (task.keywords.when.is_empty() && task.looping.is_none());
    if let Some(item) = inclusion.item.clone() {
        let (name, index) = loops::names(task);
        run.state.loop_variables.push((name, item));
        run.state.loop_variables.extend(index.map(|index| (index, Type::Int.into())));
    }
    run.state.guard = inclusion.guard.clone();
    let mark = run.state.mark();
    match includes::resolve(run, task, inclusion) {
        Resolved::Nothing => {}
        Resolved::Known { args, must_exist } => follow(run, task, &args, must_exist),
        Resolved::AnyOf(files) => guess(run, task, files),
    }
    if !is_certain {
        run.state.doubt_since(mark);
        if task.looping.is_none() && guard.reach != Reach::Speculative && !run.state.is_guessing {
            let own = if inclusion.guard.reach == Reach::Speculative { &task.keywords.when[..] } else { &[] };
            run.state.condition_since(mark, &[&inclusion.guard.conditions[..], own].concat());
        }
    }
    run.state.guard = guard;
    run.state.loop_variables.truncate(loop_variables);
}

/// Each file is walked once in a check, so later guesses know only that some tasks have run.
fn guess(run: &mut Run, task: &Arc<Task>, files: Vec<PathBuf>) {
    let was_guessing = std::mem::replace(&mut run.state.is_guessing, true);
    for file in files {
        if !run.session.seen.borrow().task_files.contains(file.as_path()) {
            // One that is named after a system runs there with the values at hand.
            let is_for_system = file.file_stem().is_some_and(|name| fact_values::names_system(&name.to_string_lossy()));
            let reach = if is_for_system { Reach::Conditional } else { Reach::Speculative };
            run.perhaps(reach, |run| follow(run, task, &Map::new().with("file", file), false));
        }
    }
    run.state.is_guessing = was_guessing;
    run.knows_all_handlers = false;
    run.state.lose_track_of_tasks();
}

fn follow(run: &mut Run, task: &Arc<Task>, args: &Map, must_exist: bool) {
    let key = (task.span, args.clone());
    if run.open_includes.contains(&key) {
        return;
    }
    let Some(steps) = includes::load(run, task, args, must_exist) else { return };
    run.open_includes.push(key);
    let caller = std::mem::replace(&mut run.state.caller, task.span);
    walk_steps(run, &steps);
    run.state.caller = caller;
    run.open_includes.pop();
}
