//! A play's handlers, and whether each notification has one.

use std::sync::Arc;

use churten_playbook::{Task, builtin_name};
use churten_source::Span;
use churten_value::Value;
use foldhash::HashSet;

use super::includes::fixed_ends;
use super::play::Run;
use crate::infer::{Infer, Reach};
use crate::rules::missing_handler;

pub(super) struct Notification {
    pub name: String,
    pub span: Option<Span>,
    /// Whether the task is known to be part of this play.
    pub is_sure: bool,
    pub reach: Reach,
}

/// What the handlers answer to.
#[derive(Default)]
struct Names {
    known: Vec<String>,
    /// The fixed ends of the names that cannot be worked out.
    patterns: Vec<(String, String)>,
}

impl Names {
    fn may_answer(&self, handlers: &[Arc<Task>], notification: &str) -> bool {
        let bare = notification.split_once(" : ").map_or(notification, |(_, bare)| bare);
        let is_known = |name: &str| self.known.iter().any(|known| known == name);
        is_known(notification)
            || (is_known(bare)
                && handlers
                    .iter()
                    .any(|handler| handler.handler_names(&bare.into()).iter().any(|name| name == notification)))
            || self.patterns.iter().any(|(start, end)| bare.starts_with(start) && bare.ends_with(end))
    }
}

impl Run<'_, '_> {
    /// Handlers are checked at the end of the play, but what they set may be read before that.
    pub(super) fn flush_handlers(&mut self) {
        if std::mem::replace(&mut self.flushed, self.notifications.len()) == self.notifications.len() {
            return;
        }
        let sets_variables = |handler: &&Arc<Task>| {
            let action = builtin_name(&handler.action_name);
            !handler.register.is_empty() || ["include_tasks", "include_vars", "set_fact"].contains(&action)
        };
        self.state.has_facts |= self.handlers.iter().flatten().any(|handler| handler.action_name.ends_with("setup"));
        for handler in self.handlers.iter().flatten().filter(sets_variables).cloned().collect::<Vec<_>>() {
            self.assign_blindly(&handler);
        }
    }

    pub(super) fn answer_notifications(&mut self) {
        let mut listed = HashSet::default();
        // A role that is included several times brings its handlers each time.
        let is_new = |handler: &&Arc<Task>| listed.insert(handler.span) || !handler.name.iter().all(Value::is_plain);
        let handlers: Vec<Arc<Task>> = self.handlers.iter().flatten().filter(is_new).cloned().collect();
        let mut names = Names::default();
        for handler in &handlers {
            let first = names.known.len();
            self.add_names(handler, &mut names);
            let sent = self.notifications.iter().filter(|sent| names.known[first..].contains(&sent.name));
            let reach = sent.map(|sent| sent.reach).min().unwrap_or(Reach::Speculative);
            self.perhaps(reach, |this| this.task(handler));
        }
        let is_strict = self.knows_all_handlers && self.session.loader.config().run.error_on_missing_handler;
        for Notification { name, span, is_sure, .. } in &self.notifications {
            if !names.may_answer(&handlers, name) {
                self.session.report(missing_handler::check(name, *span, &names.known, is_strict && *is_sure));
            }
        }
    }

    fn add_names(&mut self, handler: &Arc<Task>, names: &mut Names) {
        names.known.extend(handler.listen.iter().map(ToString::to_string));
        let Some(written) = &handler.name else { return };
        let mut worked_out = || {
            let scope = self.scope(Some(handler))?;
            let name = Infer::new(self.session, &scope, &self.state, &handler.search_path).attempt(written);
            name.to_value().filter(|_| !name.is_assumed)
        };
        match written.is_plain().then(|| written.clone()).or_else(&mut worked_out) {
            Some(name) => names.known.push(name.to_string()),
            None => names.patterns.push(fixed_ends(&written.to_text())),
        }
    }
}
