//! Whether what a project uses can run on this machine, where that takes ansible-core's library.

use std::cell::{OnceCell, RefCell};

use churten_config::Config;
use churten_loader::ResolvedAction;
use churten_playbook::Task;
use churten_source::{Diagnostic, Span};
use churten_vars::HostScope;
use foldhash::HashSet;

use crate::rules::missing_python;
use crate::session::Session;

/// What a run knows of Python. It is given, so that this crate links no code that runs a task.
#[derive(Clone, Copy)]
pub struct PythonSupport {
    /// Why there is no library, if there is none. Finding out may start a program.
    pub lack: fn(&Config) -> Option<Diagnostic>,
    pub is_needed_for: fn(&ResolvedAction) -> bool,
    pub is_native_lookup: fn(&str) -> bool,
    /// Names the connection or become plugin through which a task reaches a host.
    pub plugin_on_the_way: fn(&Config, &Task, &HostScope) -> Option<String>,
}

pub(crate) struct PythonUse {
    pub support: PythonSupport,
    lack: OnceCell<Option<Diagnostic>>,
    reported: RefCell<HashSet<String>>,
}

impl PythonUse {
    pub fn new(support: PythonSupport) -> Self {
        Self { support, lack: OnceCell::new(), reported: RefCell::default() }
    }

    fn is_known_to_be_there(&self) -> bool {
        matches!(self.lack.get(), Some(None))
    }
}

impl Session {
    fn lack_of_python(&self) -> Option<&Diagnostic> {
        self.python.lack.get_or_init(|| (self.python.support.lack)(self.loader.config())).as_ref()
    }

    /// `what` is such as "the filter `json_query`".
    pub fn require_python(&self, what: impl FnOnce() -> String, at: impl FnOnce() -> Option<Span>) {
        let Some(cause) = self.lack_of_python() else { return };
        let what = what();
        if self.python.reported.borrow_mut().insert(what.clone()) {
            self.report(missing_python::finding(&what, at(), cause.clone()));
        }
    }

    pub fn check_python_of_action(&self, task: &Task, action: &ResolvedAction) {
        if self.python.is_known_to_be_there() || !(self.python.support.is_needed_for)(action) {
            return;
        }
        let name = &task.action_name;
        if action.builtin().is_none() || task.keywords.when.is_empty() {
            self.require_python(|| format!("`{name}`"), || name.span().or(task.span));
        } else if self.lack_of_python().is_some() {
            self.note_gap(format!(
                "`{name}` fails on any host that gets to it, as ansible-core's library was not found"
            ));
        }
    }

    pub fn check_python_of_connection(&self, task: &Task, scope: &HostScope) {
        if !self.python.is_known_to_be_there()
            && let Some(what) = (self.python.support.plugin_on_the_way)(self.loader.config(), task, scope)
        {
            self.require_python(|| what, || task.span);
        }
    }
}
