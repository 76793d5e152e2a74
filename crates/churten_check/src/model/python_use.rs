//! What is known of the Python on this machine.

use std::cell::{OnceCell, RefCell};

use churten_config::{Config, Setting};
use churten_loader::ResolvedAction;
use churten_playbook::Task;
use churten_source::Diagnostic;
use churten_vars::HostScope;
use foldhash::HashSet;

/// What a run knows of Python. It is given, so that this crate links no code that runs a task.
#[derive(Clone, Copy)]
pub struct PythonSupport {
    /// Why there is no library, if there is none. Finding out may start a program.
    pub lack: fn(&Config) -> Option<Diagnostic>,
    pub is_needed_for: fn(&ResolvedAction) -> bool,
    /// The options of a lookup that needs no Python.
    pub native_lookup: fn(&str) -> Option<&'static [Setting]>,
    /// Names the connection or become plugin through which a task reaches a host.
    pub plugin_on_the_way: fn(&Config, &Task, &HostScope) -> Option<String>,
}

pub(crate) struct PythonUse {
    pub support: PythonSupport,
    pub lack: OnceCell<Option<Diagnostic>>,
    pub reported: RefCell<HashSet<String>>,
}

impl PythonUse {
    pub fn new(support: PythonSupport) -> Self {
        Self { support, lack: OnceCell::new(), reported: RefCell::default() }
    }

    pub fn is_known_to_be_there(&self) -> bool {
        matches!(self.lack.get(), Some(None))
    }
}
