//! Whether what a project uses can run on this machine, where that takes ansible-core's library.

use churten_loader::ResolvedAction;
use churten_playbook::Task;
use churten_source::{Diagnostic, Span};
use churten_vars::HostScope;

use crate::model::gaps::Gap;
use crate::model::session::Session;
use crate::rules::missing_python;

fn lack_of_python(session: &Session) -> Option<&Diagnostic> {
    session.python.lack.get_or_init(|| (session.python.support.lack)(session.loader.config())).as_ref()
}

/// `what` is such as "the filter `json_query`".
pub(crate) fn require_python(session: &Session, what: impl FnOnce() -> String, at: impl FnOnce() -> Option<Span>) {
    let Some(cause) = lack_of_python(session) else { return };
    let what = what();
    if session.python.reported.borrow_mut().insert(what.clone()) {
        session.report(missing_python::finding(&what, at(), cause.clone()));
    }
}

pub(crate) fn check_python_of_action(session: &Session, task: &Task, action: &ResolvedAction) {
    if session.python.is_known_to_be_there() || !(session.python.support.is_needed_for)(action) {
        return;
    }
    let name = &task.action_name;
    if action.builtin().is_none() || task.keywords.when.is_empty() {
        require_python(session, || format!("`{name}`"), || name.span().or(task.span));
    } else if lack_of_python(session).is_some() {
        session.note_gap(Gap::Python, name.to_string());
    }
}

pub(crate) fn check_python_of_connection(session: &Session, task: &Task, scope: &HostScope) {
    if !session.python.is_known_to_be_there()
        && let Some(what) = (session.python.support.plugin_on_the_way)(session.loader.config(), task, scope)
    {
        require_python(session, || what, || task.span);
    }
}
