//! What lasts for a whole check.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use churten_loader::{Loader, PluginKind};
use churten_source::{Severity, SourceId, Span};
use churten_template::Function;
use churten_template::syntax::{Extensions, Syntax};
use churten_value::{Map, Text, Value};
use churten_vars::{Outside, Variables};
use foldhash::{HashMap, HashSet};

use super::files::Listings;
use super::finding::Finding;
use super::focus::Focus;
use super::gaps::{Gap, Gaps};
use super::handlers::Handlers;
use super::inferred::Inferred;
use super::inputs::{CoreVersion, Inputs};
use super::inventory::Inert;
use super::mentions::Mentions;
use super::modules::catalog::Modules;
use super::names::Names;
use super::python_use::PythonUse;
use super::trials::Trials;
use super::typos::is_plain_slip;
use super::vocabulary::Vocabulary;
use super::{project, requirements, setup, stand_ins};

/// There is one finding for each place and rule. One without a place is told apart by its message.
type Identity = (Option<Span>, &'static str, String);

pub(crate) struct Session {
    pub loader: Arc<Loader>,
    pub variables: Arc<Variables>,
    pub has_inventory: bool,
    /// Whether the project may be run with `hash_behaviour = merge`.
    pub merges_dictionaries: bool,
    pub inline_syntax: Syntax,
    pub file_syntax: Syntax,
    pub modules: Rc<Modules>,
    pub mentions: Rc<Mentions>,
    /// The version of ansible-core that the project is written for.
    pub target: CoreVersion,
    pub focus: Option<Focus>,
    /// By kind, name and the loader's generation.
    pub functions: RefCell<HashMap<(PluginKind, String, usize), Found>>,
    pub python: PythonUse,
    pub trials: Trials,
    pub listings: Listings,
    pub names: RefCell<Names>,
    pub seen: RefCell<Seen>,
    pub values_elsewhere: RefCell<HashMap<&'static str, Option<Inferred>>>,
    required_roles: OnceCell<HashSet<String>>,
    may_cache_facts: OnceCell<bool>,
    vocabulary: OnceCell<Vocabulary>,
    handlers: OnceCell<Handlers>,
    group_variables: OnceCell<Vec<(String, Vec<Text>)>>,
    pub gaps: RefCell<Gaps>,
    findings: RefCell<BTreeMap<Identity, Finding>>,
}

/// What has been checked so far.
#[derive(Default)]
pub(crate) struct Seen {
    pub tasks: HashSet<Span>,
    pub task_files: HashSet<&'static Path>,
    pub playbooks: HashSet<SourceId>,
    /// The values of variables, and the texts of template files.
    pub values: HashSet<Span>,
    /// The arguments and keywords of tasks, as they are written.
    pub arguments: HashSet<Span>,
    /// How often each value that takes long has been evaluated, by host.
    pub costly_values: HashMap<(Span, Option<Text>), usize>,
    /// Whole maps of variables.
    pub definitions: HashSet<Span>,
    pub templates: HashMap<PathBuf, Option<Text>>,
    /// The template files whose output has been tried.
    pub outputs: HashSet<Span>,
    /// The names of files that only a run works out. What fits them is the same each time.
    pub unknown_files: HashSet<Span>,
    /// What is left of each template file that does not parse.
    pub mended_templates: HashMap<Span, Option<Text>>,
    /// The files that had to be mended, and the text that was taken out of them.
    pub damaged_files: HashSet<PathBuf>,
    pub removed_text: String,
    /// The names of the project's files that some task writes.
    pub written_files: HashSet<String>,
}

impl Session {
    pub fn new(inputs: &Inputs, modules: Rc<Modules>, mentions: Rc<Mentions>, focus: Option<Focus>) -> Self {
        let loader = inputs.loader.clone();
        let outside = Outside {
            extra_vars: inputs.extra_vars.clone(),
            options: Map::new(),
            playbook_python: Box::new(Value::default),
            fact_cache: None,
            plugins: Arc::new(Inert),
        };
        let variables = Arc::new(Variables::new(loader.clone(), outside));
        variables
            .replace_inventory(inputs.inventory.clone().unwrap_or_else(|| stand_ins::inventory(&loader, &mentions)));
        let mut names = Names::default();
        for (fact, _) in &modules.facts().fields {
            names.note_defined(&format!("ansible_{fact}").into(), None);
        }
        let enabled = loader.config().variables.jinja_extensions.iter().map(String::as_str);
        let extensions =
            Extensions::from_names(enabled.chain(setup::jinja_extensions(&mentions))).unwrap_or(Extensions::ALL);
        Self {
            has_inventory: inputs.inventory.is_some(),
            merges_dictionaries: setup::merges_dictionaries(&mentions),
            inline_syntax: Syntax { extensions, ..Syntax::INLINE },
            file_syntax: Syntax { extensions, ..Syntax::FILE },
            target: inputs.target,
            functions: RefCell::default(),
            python: PythonUse::new(inputs.python),
            trials: Trials::default(),
            listings: Listings::default(),
            names: RefCell::new(names),
            seen: RefCell::default(),
            values_elsewhere: RefCell::default(),
            required_roles: OnceCell::new(),
            may_cache_facts: OnceCell::new(),
            vocabulary: OnceCell::new(),
            handlers: OnceCell::new(),
            group_variables: OnceCell::new(),
            findings: RefCell::default(),
            gaps: RefCell::default(),
            loader,
            variables,
            modules,
            mentions,
            focus,
        }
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

    pub fn note_gap(&self, gap: Gap, subject: impl Into<Option<String>>) {
        self.gaps.borrow_mut().note(gap, subject.into());
    }

    /// Whether variables may come from somewhere that cannot be read at all.
    pub fn has_hidden_variables(&self) -> bool {
        self.gaps.borrow().has(Gap::VarsPlugin) || !self.loader.locked_files().is_empty()
    }

    pub fn note_missing_role(&self, role: String, is_of_test: bool) {
        self.names.borrow_mut().roles_missing_outside_tests.extend((!is_of_test).then(|| role.clone()));
        self.note_gap(Gap::Role, role);
    }

    /// Whether `file` may run beside a role that is not installed.
    pub fn may_lack_role(&self, file: Option<&Path>) -> bool {
        self.may_lack_role_where(file, |_| true)
    }

    /// That, of the roles whose name passes the `test`. What only tests use has no bearing on the rest.
    pub fn may_lack_role_where(&self, file: Option<&Path>, test: impl Fn(&str) -> bool) -> bool {
        self.names.borrow().roles_missing_outside_tests.iter().any(|role| test(role))
            || (self.gaps.borrow().subjects(Gap::Role).any(test) && file.is_some_and(project::is_test))
    }

    /// For each file in a `group_vars`, the group and the names of the variables.
    pub fn group_variables(&self) -> &[(String, Vec<Text>)] {
        self.group_variables.get_or_init(|| self.mentions.group_variables())
    }

    /// The roles that the project has Galaxy install.
    pub fn required_roles(&self) -> &HashSet<String> {
        self.required_roles.get_or_init(|| requirements::required_roles(&self.mentions))
    }

    pub fn handlers(&self) -> &Handlers {
        self.handlers.get_or_init(|| Handlers::of_project(&self.mentions))
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        self.vocabulary.get_or_init(|| Vocabulary::of(&self.mentions))
    }

    /// Whether `name` stands in one place only, and looks like a slip for `meant` rather than a name of its own.
    pub fn is_lone_slip(&self, name: &str, meant: &str) -> bool {
        self.mentions.of(name).count() == 1 && is_plain_slip(name, meant) && !self.vocabulary().tells_apart(name, meant)
    }

    /// Whether the word stood in a part of a file that had to be left out.
    pub fn was_removed(&self, word: &str) -> bool {
        self.seen.borrow().removed_text.contains(word)
    }

    /// Whether findings at this place are asked for.
    pub fn is_in_focus(&self, span: Option<Span>) -> bool {
        self.focus.as_ref().is_none_or(|focus| focus.holds(span))
    }

    /// These are not run, so any variable may come from one.
    pub fn has_vars_plugins(&self) -> bool {
        let enabled = &self.loader.config().variables.plugins_enabled;
        enabled.iter().any(|name| !name.ends_with("host_group_vars"))
            || !self.loader.plugin_files(PluginKind::Vars).is_empty()
    }

    /// Whether a play may have facts that no task of its playbook has gathered.
    pub fn may_cache_facts(&self) -> bool {
        *self
            .may_cache_facts
            .get_or_init(|| self.loader.config().fact_cache.plugin != "memory" || setup::caches_facts(&self.mentions))
    }

    pub fn allows_broken_conditions(&self) -> bool {
        self.loader.config().variables.allow_broken_conditionals
    }

    /// The text of a template file, unless it cannot be read.
    pub fn template_text(&self, path: &Path) -> Option<Text> {
        let path = churten_loader::paths::absolute(path);
        let read = |path: &PathBuf| {
            let is_open = self.focus.as_ref().is_some_and(|focus| focus.file == *path);
            let source = (is_open || path.is_file()).then(|| self.loader.load_text(path).ok())??;
            let text = source.get().text();
            Some(Text::from(text).trusted().at(source.span(0..text.len())))
        };
        self.seen.borrow_mut().templates.entry(path).or_insert_with_key(read).clone()
    }

    /// In the order of files and lines.
    pub fn take_findings(&self) -> Vec<Finding> {
        let mut findings: Vec<Finding> = self.findings.take().into_values().collect();
        findings.sort_by_key(|finding| finding.diagnostic.span.map(|span| (span.path(), span.start)));
        findings
    }
}

/// What the name of a filter or test means.
#[derive(Clone, Copy)]
pub(crate) enum Found {
    Builtin(&'static Function),
    Plugin,
    /// It may be a plugin that this machine lacks, or one that makes up its names.
    Unknown,
    Nothing {
        is_certain: bool,
    },
}
