//! What a reader of many playbooks need not load again, as long as no file changes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

use churten_source::{Result, Span};

use crate::HandlerGroup;

/// A role's directory, such as `tasks`, and the file that is asked for in it.
type Query = (PathBuf, Option<String>);

/// For [`Parser::remembering`](super::Parser::remembering).
pub struct Memory {
    most_loads: usize,
    /// By file and role: how often they have been loaded, and the last copy.
    handlers: RefCell<HashMap<(Span, String), LoadedHandlers>>,
    role_files: RefCell<HashMap<Query, Vec<PathBuf>>>,
}

#[derive(Default)]
struct LoadedHandlers {
    times: usize,
    groups: Vec<HandlerGroup>,
}

impl Memory {
    /// A role's handlers are loaded for `most_loads` plays. Later plays get the last of those copies, of which only
    /// the names and topics hold for them.
    pub fn new(most_loads: usize) -> Self {
        Self { most_loads, handlers: RefCell::default(), role_files: RefCell::default() }
    }

    pub(super) fn spent_handlers(&self, file: Span, role: &str) -> Option<Vec<HandlerGroup>> {
        let handlers = self.handlers.borrow();
        let loaded = handlers.get(&(file, role.to_owned()))?;
        (loaded.times >= self.most_loads).then(|| loaded.groups.clone())
    }

    pub(super) fn note_handlers(&self, file: Span, role: &str, groups: &[HandlerGroup]) {
        let mut handlers = self.handlers.borrow_mut();
        let loaded = handlers.entry((file, role.to_owned())).or_default();
        *loaded = LoadedHandlers { times: loaded.times + 1, groups: groups.to_vec() };
    }

    pub(super) fn role_files(&self, query: Query, find: impl FnOnce() -> Result<Vec<PathBuf>>) -> Result<Vec<PathBuf>> {
        if let Some(files) = self.role_files.borrow().get(&query) {
            return Ok(files.clone());
        }
        find().inspect(|files| drop(self.role_files.borrow_mut().insert(query, files.clone())))
    }
}
