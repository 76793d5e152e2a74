//! A project that is open in an editor: it is read once, and then checked one file at a time.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use churten_loader::Loader;
use churten_params::Spec;
use churten_source::{Result, Span};

use crate::analysis;
use crate::model::files::{is_yaml, shown};
use crate::model::finding::Finding;
use crate::model::focus::{Focus, Observation};
use crate::model::inputs::Inputs;
use crate::model::mentions::Mentions;
use crate::model::modules::catalog::Modules;
use crate::model::project::Project;
use crate::model::session::Session;
use crate::model::usage::{FileKind, Usage};
use crate::model::{implied, recovery};
use crate::output::selection::Selection;

pub struct Workspace {
    inputs: Inputs,
    selection: Selection,
    modules: Rc<Modules>,
    mentions: Rc<Mentions>,
    /// The YAML files that have been edited since the last check.
    edited: RefCell<BTreeSet<PathBuf>>,
}

/// What is known of one file.
pub struct Analysis {
    pub findings: Vec<Finding>,
    /// For each variable that is read, and each part of one.
    pub observations: BTreeMap<Span, Observation>,
}

/// A place where a name stands.
pub struct Occurrence<'a> {
    pub path: &'a Path,
    /// The whole file.
    pub text: &'a str,
    pub offset: usize,
    pub is_definition: bool,
}

impl Analysis {
    /// What is known of the variable, or the part of one, whose text ends at `offset`.
    pub fn ending_at(&self, offset: usize) -> Option<&Observation> {
        self.observations.iter().find(|(span, _)| span.range().end == offset).map(|(_, observation)| observation)
    }
}

impl Occurrence<'_> {
    /// `path:line`, from the working directory.
    pub fn place(&self) -> String {
        format!("{}:{}", shown(self.path), self.text[..self.offset].matches('\n').count() + 1)
    }
}

impl Workspace {
    pub fn new(project: Project, inputs: Inputs, selection: Selection) -> Result<Self> {
        selection.validate()?;
        project.introduce_to(&inputs.loader);
        inputs.loader.pass_over_locked_files();
        let modules = Rc::new(Modules::new(inputs.loader.clone(), inputs.builtins));
        let mentions = Rc::new(Mentions::below(&project.roots));
        Ok(Self { inputs, selection, modules, mentions, edited: RefCell::default() })
    }

    pub fn set_text(&mut self, path: &Path, text: &str) {
        self.inputs.loader.set_unsaved(path, text);
        Rc::make_mut(&mut self.mentions).set_text(path, text);
        self.edited.get_mut().extend(is_yaml(path).then(|| path.to_owned()));
    }

    /// Checks the file as if it held `text`: with its role if it has one, and against the names of the whole project.
    pub fn analyse(&self, path: &Path, text: &str) -> Analysis {
        // Another half-typed file counts without its broken parts, or every task would try to load it again.
        for other in self.edited.take().iter().filter(|other| *other != path) {
            recovery::mend(&self.inputs.loader, other, false);
        }
        self.inputs.loader.set_unsaved(path, text);
        let part = Project::of_file(path, text);
        let focus = Focus { file: path.to_owned(), observations: RefCell::default() };
        let mut session = Session::new(&self.inputs, self.modules.clone(), self.mentions.clone(), Some(focus));
        let findings = analysis::findings_of(&mut session, &part, &self.selection);
        Analysis { findings, observations: session.focus.map(|focus| focus.observations.take()).unwrap_or_default() }
    }

    /// Where a variable is defined or read.
    pub fn occurrences(&self, name: &str) -> Vec<Occurrence<'_>> {
        let mut found = Vec::new();
        for (path, text) in self.mentions.texts().filter(|(_, text)| text.contains(name)) {
            let Some(kind) = FileKind::of(path) else { continue };
            kind.scan(text, &mut |word, offset, usage| {
                let is_definition = Usage::DEFINING.contains(&usage) || usage == Usage::LoopVariable;
                if word == name && (is_definition || matches!(usage, Usage::Read | Usage::Tested)) {
                    found.push(Occurrence { path, text, offset, is_definition });
                }
            });
        }
        found
    }

    /// Those that the project defines anywhere, and Ansible's most usual ones.
    pub fn variables(&self) -> BTreeSet<String> {
        let facts = self.modules.facts().fields.iter().map(|(fact, _)| format!("ansible_{fact}"));
        self.mentions.variables().chain(implied::MAGIC).map(str::to_owned).chain(facts).collect()
    }

    /// The project's files with their texts, apart from those that are encrypted.
    pub fn texts(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.mentions.texts()
    }

    pub fn loader(&self) -> &Loader {
        &self.inputs.loader
    }

    /// The parameters of a module. One that is written in Python is read, not run.
    pub fn parameters(&self, module: &str) -> Option<Spec> {
        let action = self.inputs.loader.find_action_quietly(module, &[]).ok()??;
        self.modules.interface(&action).spec.clone()
    }
}
