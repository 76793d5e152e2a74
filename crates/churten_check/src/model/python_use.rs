//! What is known of the Python on this machine.

use std::cell::OnceCell;

use churten_config::{Config, Setting};
use churten_loader::ResolvedAction;
use churten_playbook::Task;
use churten_vars::HostScope;

/// What a run knows of Python. It is given, so that this crate links no code that runs a task.
#[derive(Clone, Copy)]
pub struct PythonSupport {
    /// Finding out may start a program.
    pub has_library: fn(&Config) -> bool,
    pub is_needed_for: fn(&ResolvedAction) -> bool,
    /// The options of a lookup that needs no Python.
    pub native_lookup: fn(&str) -> Option<&'static [Setting]>,
    /// Names the connection or become plugin through which a task reaches a host.
    pub plugin_on_the_way: fn(&Config, &Task, &HostScope) -> Option<String>,
}

pub(crate) struct PythonUse {
    pub support: PythonSupport,
    has_library: OnceCell<bool>,
}

impl PythonUse {
    pub fn new(support: PythonSupport) -> Self {
        Self { support, has_library: OnceCell::new() }
    }

    pub fn is_there(&self, config: &Config) -> bool {
        *self.has_library.get_or_init(|| (self.support.has_library)(config))
    }

    pub fn is_known_to_be_there(&self) -> bool {
        self.has_library.get() == Some(&true)
    }
}
