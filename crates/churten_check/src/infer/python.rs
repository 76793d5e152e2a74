//! What a project uses that cannot run on this machine, for lack of ansible-core's library.
//!
//! That is a note and no finding: the machine that checks a project is often not the one that runs it.

use churten_loader::ResolvedAction;
use churten_playbook::Task;
use churten_vars::HostScope;

use crate::model::gaps::Gap;
use crate::model::session::Session;

/// `what` is such as "the filter json_query".
pub(crate) fn note_need(session: &Session, what: impl FnOnce() -> String) {
    if !session.python.is_there(session.loader.config()) {
        session.note_gap(Gap::Python, what());
    }
}

pub(crate) fn note_action(session: &Session, task: &Task, action: &ResolvedAction) {
    if !session.python.is_known_to_be_there() && (session.python.support.is_needed_for)(action) {
        note_need(session, || task.action_name.to_string());
    }
}

pub(crate) fn note_connection(session: &Session, task: &Task, scope: &HostScope) {
    if !session.python.is_known_to_be_there()
        && let Some(what) = (session.python.support.plugin_on_the_way)(session.loader.config(), task, scope)
    {
        note_need(session, || what);
    }
}
