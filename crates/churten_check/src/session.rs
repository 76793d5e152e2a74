//! What lasts for a whole check.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use churten_inventory::Inventory;
use churten_loader::{Loader, PluginKind};
use churten_source::{Severity, SourceId, Span};
use churten_template::syntax::{Extensions, Syntax};
use churten_value::{Map, Text, Value};
use churten_vars::{Outside, Variables};
use foldhash::{HashMap, HashSet};

use crate::files::Listings;
use crate::modules::{Builtin, Modules};
use crate::plugins::FoundFunctions;
use crate::python::{PythonSupport, PythonUse};
use crate::rules::undefined_variable::Names;
use crate::trials::Trials;
use crate::{Finding, Outcome};

/// There is one finding for each place and rule. One without a place is told apart by its message.
type Identity = (Option<Span>, &'static str, String);

pub(crate) struct Session {
    pub loader: Arc<Loader>,
    pub variables: Arc<Variables>,
    pub has_inventory: bool,
    pub inline_syntax: Syntax,
    pub file_syntax: Syntax,
    pub modules: Modules,
    pub functions: FoundFunctions,
    pub python: PythonUse,
    pub trials: Trials,
    pub listings: Listings,
    pub names: RefCell<Names>,
    pub seen: RefCell<Seen>,
    findings: RefCell<BTreeMap<Identity, Finding>>,
    gaps: RefCell<BTreeSet<String>>,
    missing_collections: RefCell<BTreeSet<String>>,
}

/// What has been checked so far.
#[derive(Default)]
pub(crate) struct Seen {
    pub tasks: HashSet<Span>,
    pub task_files: HashSet<&'static Path>,
    pub playbooks: HashSet<SourceId>,
    /// The values of variables.
    pub values: HashSet<Span>,
    /// Whole maps of variables.
    pub definitions: HashSet<Span>,
    pub templates: HashMap<PathBuf, Option<Text>>,
}

impl Session {
    pub fn new(
        loader: Arc<Loader>,
        builtins: fn(&str) -> Option<Builtin>,
        python: PythonSupport,
        inventory: Option<Inventory>,
        extra_vars: Map,
    ) -> Self {
        let playbook_python = Box::new(Value::default);
        let outside = Outside {
            extra_vars,
            options: Map::new(),
            playbook_python,
            fact_cache: None,
            plugins: Arc::new(crate::inventory::Inert),
        };
        let variables = Arc::new(Variables::new(loader.clone(), outside));
        let has_inventory = inventory.map(|inventory| variables.replace_inventory(inventory)).is_some();
        let names = loader.config().variables.jinja_extensions.iter().map(String::as_str);
        let extensions = Extensions::from_names(names).unwrap_or(Extensions::ALL);
        let session = Self {
            inline_syntax: Syntax { extensions, ..Syntax::INLINE },
            file_syntax: Syntax { extensions, ..Syntax::FILE },
            modules: Modules::new(loader.clone(), builtins),
            functions: FoundFunctions::default(),
            python: PythonUse::new(python),
            trials: Trials::default(),
            listings: Listings::default(),
            names: RefCell::default(),
            seen: RefCell::default(),
            findings: RefCell::default(),
            gaps: RefCell::default(),
            missing_collections: RefCell::default(),
            loader,
            variables,
            has_inventory,
        };
        for (fact, _) in &session.modules.facts().fields {
            session.names.borrow_mut().note_defined(&format!("ansible_{fact}").into(), None);
        }
        session
    }

    pub fn report(&self, finding: impl Into<Option<Finding>>) {
        let Some(finding) = finding.into() else { return };
        let span = finding.diagnostic.span;
        let key =
            (span, finding.rule(), if span.is_none() { finding.diagnostic.message.clone() } else { String::new() });
        let mut findings = self.findings.borrow_mut();
        let is_error = finding.diagnostic.severity == Severity::Error;
        if findings.get(&key).is_none_or(|earlier| is_error && earlier.diagnostic.severity != Severity::Error) {
            findings.insert(key, finding);
        }
    }

    pub fn note_gap(&self, gap: String) {
        self.gaps.borrow_mut().insert(gap);
    }

    pub fn note_missing_collection(&self, name: String) {
        self.missing_collections.borrow_mut().insert(name);
    }

    /// These are not run, so any variable may come from one.
    pub fn has_vars_plugins(&self) -> bool {
        let enabled = &self.loader.config().variables.plugins_enabled;
        enabled.iter().any(|name| !name.ends_with("host_group_vars"))
            || !self.loader.plugin_files(PluginKind::Vars).is_empty()
    }

    pub fn allows_broken_conditions(&self) -> bool {
        self.loader.config().variables.allow_broken_conditionals
    }

    /// The text of a template file, unless it cannot be read.
    pub fn template_text(&self, path: &Path) -> Option<Text> {
        let path = churten_loader::paths::absolute(path);
        let read = |path: &PathBuf| {
            let source = path.is_file().then(|| churten_loader::read(path).ok())??.register_code(path);
            let text = source.get().text();
            Some(Text::from(text).trusted().at(source.span(0..text.len())))
        };
        self.seen.borrow_mut().templates.entry(path).or_insert_with_key(read).clone()
    }

    pub fn finish(self) -> Outcome {
        self.names.borrow().findings().into_iter().for_each(|finding| self.report(finding));
        let mut findings: Vec<Finding> = self.findings.into_inner().into_values().collect();
        findings.sort_by_key(|finding| finding.diagnostic.span.map(|span| (span.path(), span.start)));
        let mut gaps = Vec::from_iter(self.gaps.into_inner());
        let missing = Vec::from_iter(self.missing_collections.into_inner());
        if !missing.is_empty() {
            gaps.push(format!(
                "what comes from these collections is not checked, as they are not installed: {}",
                missing.join(", ")
            ));
        }
        Outcome { findings, gaps, tasks: self.seen.into_inner().tasks.len() }
    }
}
