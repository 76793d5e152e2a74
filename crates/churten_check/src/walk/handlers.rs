//! A play's handlers, and whether each notification has one.

use std::sync::Arc;

use churten_playbook::Task;
use churten_value::Value;
use foldhash::HashSet;

use super::run::{Notification, Run};
use super::steps;
use crate::infer::infer_at;
use crate::model::guard::{Guard, Reach};
use crate::model::handlers::Handlers;
use crate::model::wildcard::Wildcard;
use crate::rules::{duplicate_key, missing_handler};

/// `names` are those of the play's `handlers`. A notification may have the name of a handler's role in front.
fn is_answered(names: &Handlers, handlers: &[Arc<Task>], notification: &str) -> bool {
    let bare = Task::bare_handler_name(notification);
    let has_full_name =
        |handler: &Arc<Task>| handler.handler_names(&bare.into()).iter().any(|name| name == notification);
    names.has(notification) || (names.has(bare) && handlers.iter().any(has_full_name)) || names.has_pattern_for(bare)
}

pub(super) fn answer_notifications(run: &mut Run) {
    let mut listed = HashSet::default();
    // A role that is included several times brings its handlers each time.
    let is_new = |handler: &&Arc<Task>| listed.insert(handler.span) || !handler.name.iter().all(Value::is_plain);
    let handlers: Vec<Arc<Task>> = run.handlers.iter().flatten().filter(is_new).cloned().collect();
    duplicate_key::of_handlers(&handlers).into_iter().for_each(|finding| run.session.report(finding));
    let mut names = Handlers::default();
    for handler in &handlers {
        let first = names.known.len();
        add_names(run, handler, &mut names);
        let sent = run.notifications.iter().filter(|sent| names.known[first..].contains(&sent.name));
        // A handler runs only after a task that has met its conditions.
        let met = sent.map(|sent| sent.guard.clone()).reduce(Guard::shared_with);
        let Guard { reach, narrowed, conditions } =
            met.unwrap_or(Guard { reach: Reach::Speculative, ..Guard::default() });
        let around = run.state.guard.clone();
        run.state.guard.conditions = conditions;
        run.state.guard.narrowed.extend(narrowed);
        run.perhaps(reach, |run| steps::walk_task(run, handler));
        run.state.guard = around;
    }
    let is_strict = run.knows_all_handlers && run.session.loader.config().run.error_on_missing_handler;
    for Notification { name, span, is_sure, guard } in &run.notifications {
        if !is_answered(&names, &handlers, name) && !run.session.was_removed(name) {
            // A play that switches a task off can do without the role that has its handler.
            let is_unneeded = guard.reach == Reach::Speculative && run.session.handlers().has(name);
            let is_complete = is_strict && *is_sure && !is_unneeded;
            run.session.report(missing_handler::check(run.session, name, *span, &names.known, is_complete));
        }
    }
}

fn add_names(run: &mut Run, handler: &Arc<Task>, names: &mut Handlers) {
    names.known.extend(handler.listen.iter().map(ToString::to_string));
    let Some(written) = &handler.name else { return };
    let mut worked_out = || {
        let scope = run.scope(Some(handler))?;
        let name = infer_at(run.session, &scope, &run.state, &handler.search_path).attempt(written);
        name.to_value().filter(|_| !name.is_assumed)
    };
    match written.is_plain().then(|| written.clone()).or_else(&mut worked_out) {
        Some(name) => names.known.push(name.to_string()),
        None => names.patterns.push(Wildcard::of(&written.to_text())),
    }
}
