//! Loading with the engine's parser, whose errors become findings.

use std::cell::RefCell;
use std::path::Path;

use churten_loader::{PluginKind, SearchPath};
use churten_playbook::{ImportSite, Parser, StaticTemplar};
use churten_source::{Category, Diagnostic, Result, Span};
use churten_value::{Map, Value};
use churten_vars::{HostScope, PlayVars, Site};

use super::State;
use crate::infer::Infer;
use crate::rules::{invalid_playbook, missing_file};
use crate::session::Session;

impl Session {
    /// What `load` gives, and whether nothing had to be left out. `at` is the place for an error that has none.
    pub(super) fn parse<T>(&self, at: Option<Span>, load: impl FnOnce(Parser) -> Result<T>) -> (Option<T>, bool) {
        let faults = RefCell::new(Vec::new());
        let loaded = load(Parser::new(&self.loader, self).collecting(&faults));
        let loaded = loaded.map_err(|fault| faults.borrow_mut().push(fault)).ok();
        let is_whole = faults.borrow().is_empty();
        faults.into_inner().into_iter().for_each(|fault| self.fault(fault.at(at)));
        (loaded, is_whole)
    }

    /// The maps of a variable file, or `None` if it cannot be read.
    pub(super) fn load_vars(&self, file: &Path) -> Option<Vec<Map>> {
        let contents = self.loader.load(file).map_err(|fault| self.fault(fault)).ok()?;
        Some(contents.as_items().iter().filter_map(Value::as_map).cloned().collect())
    }

    /// An error that comes of what this machine lacks is a gap in the check, not a mistake in the project.
    pub(super) fn fault(&self, fault: Diagnostic) {
        let written = fault.span.map_or("", |span| span.text().trim_matches(['"', '\'']));
        let lookup = written.strip_prefix("with_");
        let is_lookup = lookup.is_some_and(|lookup| self.may_be_installed_elsewhere(PluginKind::Lookup, lookup));
        if is_lookup || self.is_in_missing_collection(PluginKind::Module, written.trim_start_matches("group/")) {
            return;
        }
        let is_locked = fault.message.contains("no vault secrets");
        match fault.category {
            Category::Undefined => {
                let place = fault.span.map(|span| format!(" at {span}")).unwrap_or_default();
                self.note_gap(format!("the import{place} is not checked, as its name is not known; `-e` may give it"));
            }
            _ if is_locked => self.note_gap("encrypted files are not checked without their vault password".to_owned()),
            Category::NotFound => self.report(missing_file::finding(fault)),
            _ => self.report(invalid_playbook::finding(fault)),
        }
    }

    /// `value` if it can be worked out from the variables in `scope`.
    pub(super) fn work_out(
        &self,
        scope: &HostScope,
        state: &State,
        search_path: &SearchPath,
        value: &Value,
    ) -> Result<Value> {
        let worked_out = Infer::new(self, scope, state, search_path).attempt(value).to_value();
        worked_out.ok_or_else(|| Diagnostic::error("the value is not known").category(Category::Undefined))
    }
}

impl StaticTemplar for Session {
    fn render(&self, value: &Value, at: &ImportSite) -> Result<Value> {
        let mut site = Site::new(&self.variables, at.playbook_dir);
        if let Some(play) = at.play {
            site = site.in_play(PlayVars::new(self.loader.config(), play, at.roles));
        }
        if let Some(task) = at.task {
            site = site.at_task(&task.clone().into())?;
        }
        let (state, search_path) = (State::default(), SearchPath::new([], at.playbook_dir));
        let mut scope = site.scope(None, &|scope, name| self.work_out(scope, &state, &search_path, name))?;
        if let Some(vars) = at.import_vars {
            scope.add_locals(vars);
            scope.add_locals(&self.variables.extra_vars());
        }
        self.work_out(&scope, &state, &search_path, value)
    }
}
