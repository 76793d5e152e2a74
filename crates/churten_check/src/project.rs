//! What the paths on the command line hold: playbooks, roles and variable files.

use std::fs;
use std::path::{Path, PathBuf};

use churten_config::Config;
use churten_loader::paths::{absolute, parent};
use churten_source::{Diagnostic, Result};

use crate::Finding;
use crate::files::{entries, is_yaml, text_of};

const ROLE_PARTS: [&str; 7] = ["tasks", "handlers", "defaults", "vars", "meta", "templates", "files"];
const VARS_FOLDERS: [&str; 2] = ["group_vars", "host_vars"];
const COLLECTIONS: &str = "ansible_collections";

#[derive(Debug, Default)]
pub struct Project {
    pub(crate) playbooks: Vec<PathBuf>,
    pub(crate) roles: Vec<PathBuf>,
    pub(crate) vars_files: Vec<PathBuf>,
    given: Vec<PathBuf>,
}

impl Project {
    /// A file within a role stands for the role, so that a commit hook can pass whatever has changed.
    pub fn discover(paths: &[PathBuf]) -> Result<Self> {
        let mut project = Self::default();
        for given in paths {
            let path = absolute(given);
            let kind = fs::metadata(&path)
                .map_err(|cause| Diagnostic::error(format!("cannot read '{}': {cause}", given.display())))?;
            match path
                .ancestors()
                .find(|part| ROLE_PARTS.iter().any(|name| part.ends_with(name)) && is_role(parent(part)))
            {
                Some(part) if !is_playbook(&path) => project.roles.push(parent(part).to_owned()),
                _ if kind.is_dir() => project.scan(&path),
                _ if is_in_vars_folder(&path) => project.vars_files.push(path.clone()),
                _ if is_playbook(&path) || (is_yaml(&path) && !parses(&path)) => project.playbooks.push(path.clone()),
                _ => {}
            }
            project.given.push(path);
        }
        for found in [&mut project.playbooks, &mut project.roles, &mut project.vars_files] {
            found.sort();
            found.dedup();
        }
        Ok(project)
    }

    pub fn is_empty(&self) -> bool {
        self.playbooks.is_empty() && self.roles.is_empty() && self.vars_files.is_empty()
    }

    /// Lets roles and collections be found by name where the project keeps them, after the configured places.
    pub fn extend_search_paths(&self, config: &mut Config) {
        let add = |folders: &mut Vec<PathBuf>, folder: &Path| {
            if !folders.iter().any(|known| known == folder) {
                folders.push(folder.to_owned());
            }
        };
        for path in self.playbooks.iter().chain(&self.roles) {
            path.ancestors()
                .filter(|folder| folder.ends_with(COLLECTIONS))
                .for_each(|folder| add(&mut config.paths.collections, folder));
        }
        self.roles.iter().for_each(|role| add(&mut config.paths.roles, parent(role)));
    }

    /// An installed collection's mistakes are not the project's, unless it was asked for.
    pub(crate) fn answers_for(&self, finding: &Finding) -> bool {
        let Some(path) = finding.diagnostic.span.map(|span| span.path()) else { return true };
        collection_of(path).is_none_or(|collection| {
            self.given.iter().any(|given| collection.starts_with(given) || given.starts_with(collection))
        })
    }

    fn scan(&mut self, folder: &Path) {
        let entries = entries(folder);
        let is_role = is_role(folder) && !entries.iter().any(|(path, _)| path.ends_with("roles") || is_playbook(path));
        if is_role {
            self.roles.push(folder.to_owned());
        }
        for (path, kind) in entries {
            let is_own = is_role && ROLE_PARTS.iter().any(|part| path.ends_with(part));
            let is_foreign = || path.ends_with("node_modules") || path.join("pyvenv.cfg").exists();
            match kind.is_dir() {
                true if !is_own && !is_foreign() => self.scan(&path),
                true => {}
                _ if is_in_vars_folder(&path) && (is_yaml(&path) || path.extension().is_none()) && path.is_file() => {
                    self.vars_files.push(path)
                }
                _ if is_playbook(&path) => self.playbooks.push(path),
                _ => {}
            }
        }
    }
}

/// The folder of the collection that `path` lies in.
pub(crate) fn collection_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| parent(parent(folder)).ends_with(COLLECTIONS))
}

fn is_role(folder: &Path) -> bool {
    let has_main = |part: &str| ["main.yml", "main.yaml"].iter().any(|main| folder.join(part).join(main).is_file());
    ["tasks", "defaults", "meta"].into_iter().any(has_main)
        || (parent(folder).ends_with("roles") && ROLE_PARTS.iter().any(|part| folder.join(part).is_dir()))
}

fn is_in_vars_folder(path: &Path) -> bool {
    parent(path).iter().rev().take(3).any(|part| VARS_FOLDERS.iter().any(|name| part == *name))
}

fn parses(path: &Path) -> bool {
    churten_source::notices::capture(|| {
        churten_loader::read(path).and_then(|contents| churten_loader::parse(path, &contents, false))
    })
    .0
    .is_ok()
}

/// Goes by the look of the text, so that a playbook with broken YAML is still one: it is a list, and `hosts` or
/// `import_playbook` is a key of one of its items.
fn is_playbook(path: &Path) -> bool {
    let text = if is_yaml(path) { text_of(path) } else { String::new() };
    let is_content =
        |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with(['#', '%']) && !line.starts_with("---");
    let mut lines = text.trim_start_matches('\u{feff}').lines().filter(is_content).peekable();
    let key_column = |line: &str| line.len() - line.trim_start_matches(['-', ' ']).len();
    let Some(first) = lines.peek().filter(|first| first.trim_start().starts_with(['-', '['])) else { return false };
    let column = key_column(first);
    lines.filter(|line| key_column(line) == column || line.trim() == "-").any(|line| {
        let rest = &line[key_column(line)..];
        let key = churten_playbook::builtin_name(rest.split(':').next().unwrap_or_default());
        matches!(key.trim_matches(['"', '\'', ' ']), "hosts" | "import_playbook")
            || (rest.starts_with(['{', '[']) && rest.contains("hosts"))
    })
}
