//! What the paths on the command line hold: playbooks, roles and variable files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use churten_config::Config;
use churten_loader::Loader;
use churten_loader::paths::{absolute, parent};
use churten_source::{Diagnostic, Result, notices};

use super::files::{self, entries, is_yaml, text_of};
use super::finding::Finding;
use super::{absent, looks};

const ROLE_PARTS: [&str; 7] = ["tasks", "handlers", "defaults", "vars", "meta", "templates", "files"];
const VARS_DIRECTORIES: [&str; 2] = ["group_vars", "host_vars"];
const COLLECTIONS: &str = "ansible_collections";

#[derive(Debug, Default)]
pub struct Project {
    pub(crate) playbooks: Vec<PathBuf>,
    pub(crate) roles: Vec<PathBuf>,
    pub(crate) vars_files: Vec<PathBuf>,
    /// Those that are in no role.
    pub(crate) task_files: Vec<PathBuf>,
    pub(crate) templates: Vec<PathBuf>,
    /// Those that are in no role and were not asked for by name, and so may be another tool's.
    pub(crate) unnamed_templates: Vec<PathBuf>,
    /// Other YAML files that hold a dictionary with templates. They may be variables for `-e`, or another tool's.
    pub(crate) unnamed_vars_files: Vec<PathBuf>,
    /// The roles and collections from Galaxy that have been passed over.
    pub(crate) installed: Vec<PathBuf>,
    /// The directories that hold all of the project, also what is not to be checked.
    pub(crate) roots: Vec<PathBuf>,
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
            match role_holding(&path) {
                None if kind.is_dir() => project.scan(&path),
                _ => project.add_file(&path, &if is_yaml(&path) { text_of(&path) } else { String::new() }),
            }
            project.roots.push(root_of(&path).to_owned());
            project.given.push(path);
        }
        let Self { playbooks, roles, vars_files, task_files, templates, roots, .. } = &mut project;
        for found in [playbooks, roles, vars_files, task_files, templates, roots] {
            found.sort();
            found.dedup();
        }
        // A link to a playbook of the project is for a tool that runs the real one, from where that is.
        let real: Vec<PathBuf> =
            project.playbooks.iter().filter(|path| !path.is_symlink()).flat_map(fs::canonicalize).collect();
        project
            .playbooks
            .retain(|path| !(path.is_symlink() && path.canonicalize().is_ok_and(|target| real.contains(&target))));
        project.roots.dedup_by(|inner, outer| inner.starts_with(outer));
        Ok(project)
    }

    /// One file, whose text need not be saved.
    pub(crate) fn of_file(path: &Path, text: &str) -> Self {
        let mut project = Self { given: vec![path.to_owned()], ..Self::default() };
        project.add_file(path, text);
        // A role lists only the files that are on disk.
        if !path.exists() && !project.roles.is_empty() {
            if is_template(path) {
                project.templates.push(path.to_owned());
            } else if looks::like_tasks(path, text) {
                project.task_files.push(path.to_owned());
            }
        }
        project
    }

    fn add_file(&mut self, path: &Path, text: &str) {
        let is_yaml = is_yaml(path);
        let found = match role_holding(path) {
            _ if is_yaml && looks::like_playbook(path, text) => &mut self.playbooks,
            Some(role) if is_yaml && path.starts_with(role.join("files")) && looks::like_tasks(path, text) => {
                &mut self.task_files
            }
            Some(role) => return self.roles.push(role.to_owned()),
            None if is_in_vars_directory(path) => &mut self.vars_files,
            None if is_template(path) => &mut self.templates,
            None if is_yaml && looks::like_tasks(path, text) => &mut self.task_files,
            None if is_yaml && parent(path).ends_with("vars") => &mut self.vars_files,
            None if is_yaml && !parses(path) => &mut self.playbooks,
            None if is_yaml && may_hold_variables(path, text) => &mut self.unnamed_vars_files,
            None => return,
        };
        found.push(path.to_owned());
    }

    /// Whether playbooks were asked for by name, so that the others beside them have no bearing.
    pub(crate) fn is_only_playbooks(&self) -> bool {
        self.given.iter().all(|given| self.playbooks.contains(given))
    }

    /// Tells the loader of the plugins, and of the collections whose clones these are. A playbook may use the plugins
    /// that another playbook or a role of the project brings.
    pub(crate) fn introduce_to(&self, loader: &Loader) {
        let members = self.playbooks.iter().chain(&self.roles).chain(&self.task_files);
        let directories: BTreeSet<&Path> = members.flat_map(|path| path.ancestors().skip(1)).collect();
        for directory in directories {
            if let Some(name) = name_in_galaxy_file(directory) {
                loader.add_collection(&name, directory);
            }
        }
        self.playbooks.iter().for_each(|playbook| loader.add_playbook_dir(parent(playbook)));
        self.roles.iter().for_each(|role| loader.add_playbook_dir(base_of(role)));
        self.roles.iter().filter(|role| collection_of(role).is_none()).for_each(|role| loader.add_plugin_dirs(role));
    }

    pub fn is_empty(&self) -> bool {
        [&self.playbooks, &self.roles, &self.vars_files, &self.unnamed_vars_files, &self.task_files, &self.templates]
            .iter()
            .all(|found| found.is_empty())
    }

    /// Lets roles and collections be found by name where the project keeps them, after the configured places.
    pub fn extend_search_paths(&self, config: &mut Config) {
        let add = |directories: &mut Vec<PathBuf>, directory: &Path| {
            if !directories.iter().any(|known| known == directory) {
                directories.push(directory.to_owned());
            }
        };
        for path in self.playbooks.iter().chain(&self.roles) {
            path.ancestors()
                .filter(|directory| directory.ends_with(COLLECTIONS))
                .for_each(|directory| add(&mut config.paths.collections, directory));
        }
        self.roles.iter().for_each(|role| add(&mut config.paths.roles, parent(role)));
        // A playbook that is checked alone finds what it does in a check of the whole.
        let is_in_project = |directory: &&Path| self.roots.iter().any(|root| directory.starts_with(root));
        let above: BTreeSet<&Path> =
            self.playbooks.iter().flat_map(|playbook| playbook.ancestors().skip(2).take_while(is_in_project)).collect();
        for directory in above.into_iter().rev().map(|above| above.join("roles")).filter(|roles| roles.is_dir()) {
            add(&mut config.paths.roles, &directory);
        }
        // For names such as `group/role`.
        let groups = self.roles.iter().map(|role| parent(parent(role))).filter(|above| above.ends_with("roles"));
        groups.for_each(|directory| add(&mut config.paths.roles, directory));
    }

    /// The mistakes of what is installed are not the project's, unless it was asked for.
    pub(crate) fn answers_for(&self, finding: &Finding) -> bool {
        let Some(path) = finding.diagnostic.span.map(|span| span.path()) else { return true };
        let is_asked_for = |directory: &Path| self.given.iter().any(|given| given.starts_with(directory));
        if let Some(installed) = path.ancestors().skip(1).find(|directory| is_installed(directory)) {
            return is_asked_for(installed);
        }
        collection_of(path).is_none_or(|collection| {
            is_asked_for(collection) || self.given.iter().any(|given| collection.starts_with(given))
        })
    }

    /// Whether the file is a sample, or in a directory of examples, within one that was asked for.
    pub(crate) fn is_example(&self, file: &Path) -> bool {
        const DIRECTORIES: [&str; 6] = ["doc", "docs", "example", "examples", "sample", "samples"];
        let is_for_readers = |inside: &Path| inside.iter().any(|part| DIRECTORIES.iter().any(|name| part == *name));
        let outside_role = role_holding(file).map_or(parent(file), parent);
        let is_skeleton = role_holding(file).is_none()
            && (absent::is_sample(file) || file.file_stem().is_some_and(|stem| stem == "example"));
        (is_skeleton && !self.given.iter().any(|given| given == file))
            || self.given.iter().filter_map(|given| outside_role.strip_prefix(given).ok()).any(is_for_readers)
    }

    fn scan(&mut self, directory: &Path) {
        let entries = entries(directory);
        // A role may have a playbook at its top that runs it, but then it has `defaults` or `meta` too.
        let is_sure = directory.join("tasks/main.yml").is_file()
            && ["defaults", "meta"].iter().any(|part| directory.join(part).is_dir());
        let is_role = is_role(directory)
            && !is_playbook(&directory.join("tasks/main.yml"))
            && !entries.iter().any(|(path, _)| path.ends_with("roles") || (!is_sure && is_playbook(path)));
        if is_role {
            self.roles.push(directory.to_owned());
        }
        for (path, kind) in entries {
            if !kind.is_dir() {
                self.scan_file(path);
            } else if is_installed(&path) {
                self.installed.push(path);
            } else if !(files::is_foreign(&path) || (is_role && ROLE_PARTS.iter().any(|part| path.ends_with(part)))) {
                self.scan(&path);
            }
        }
    }

    /// A template or a list that nobody has named may well be another tool's, so it takes more to count here.
    fn scan_file(&mut self, path: PathBuf) {
        let is_data = is_yaml(&path) || path.extension().is_none_or(|extension| extension == "json");
        if is_in_vars_directory(&path) && (is_data || is_named_as_host(&path)) {
            self.vars_files.extend(path.is_file().then_some(path));
        } else if is_template(&path) {
            self.unnamed_templates.push(path);
        } else if is_yaml(&path) {
            let text = text_of(&path);
            let is_below = |directory: &str, depth: usize| {
                path.ancestors().skip(1).take(depth).any(|part| part.ends_with(directory))
            };
            if looks::like_playbook(&path, &text) {
                self.playbooks.push(path);
            } else if looks::like_tasks(&path, &text) && (is_below("tasks", 2) || looks::like_nothing_but_tasks(&text))
            {
                self.task_files.push(path);
            } else if is_below("vars", 4) && looks::like_variables(&text) && !absent::is_sample(&path) {
                // A task, or Terraform, may render such a file before the variables are read.
                let is_rendered = text.lines().any(|line| line.starts_with("{%") || line.starts_with("%{"));
                if is_rendered { &mut self.unnamed_templates } else { &mut self.vars_files }.push(path);
            } else if may_hold_variables(&path, &text) {
                self.unnamed_vars_files.push(path);
            }
        }
    }
}

/// The directory of the collection that `path` lies in.
pub(crate) fn collection_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|directory| parent(parent(directory)).ends_with(COLLECTIONS))
}

fn is_role(directory: &Path) -> bool {
    let has_main = |part: &str| ["main.yml", "main.yaml"].iter().any(|main| directory.join(part).join(main).is_file());
    ["tasks", "defaults", "meta"].into_iter().any(has_main)
        || (parent(directory).ends_with("roles") && ROLE_PARTS.iter().any(|part| directory.join(part).is_dir()))
}

fn is_in_vars_directory(path: &Path) -> bool {
    parent(path).iter().rev().take(3).any(|part| VARS_DIRECTORIES.iter().any(|name| part == *name))
}

/// Such as `host_vars/web1.example.org`, but not a sample or a copy that an editor has left.
fn is_named_as_host(path: &Path) -> bool {
    const OTHER_ENDINGS: [&str; 13] =
        ["bak", "dist", "example", "j2", "license", "md", "old", "orig", "rst", "sample", "template", "tmpl", "txt"];
    parent(path).ends_with("host_vars")
        && !OTHER_ENDINGS.iter().any(|ending| path.extension().is_some_and(|own| own == *ending))
        && looks::like_variables(&text_of(path))
}

fn may_hold_variables(path: &Path, text: &str) -> bool {
    looks::like_variables(text)
        && text.contains("\"{{")
        && !absent::is_sample(path)
        && !path.iter().any(|part| part == "templates")
}

fn parses(path: &Path) -> bool {
    let Ok(contents) = churten_loader::read(path) else { return true };
    notices::capture(|| churten_loader::parse(path, &contents, false)).0.is_ok()
}

/// The directory in which a playbook that uses the role would be.
pub(crate) fn base_of(role: &Path) -> &Path {
    role.ancestors().find(|directory| directory.ends_with("roles")).map_or(parent(role), parent)
}

pub(crate) fn is_template(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "j2" || extension == "jinja" || extension == "jinja2")
}

/// The role that `path` is a part of.
pub fn role_holding(path: &Path) -> Option<&Path> {
    let parts = path.ancestors().filter(|part| ROLE_PARTS.iter().any(|name| part.ends_with(name)));
    parts.map(parent).find(|directory| is_role(directory))
}

/// Whether `ansible-galaxy` has put a role or a collection there.
fn is_installed(directory: &Path) -> bool {
    directory.join("meta/.galaxy_install_info").exists()
        || (collection_of(directory) == Some(directory) && directory.join("MANIFEST.json").exists())
}

fn name_in_galaxy_file(directory: &Path) -> Option<String> {
    let contents = churten_yaml::parse(&text_of(&directory.join("galaxy.yml")), false).ok()?;
    Some(format!("{}.{}", contents.get("namespace")?.as_str()?, contents.get("name")?.as_str()?))
}

/// The outermost directory that looks like a project, up to the top of the repository or the working directory.
fn root_of(path: &Path) -> &Path {
    const SIGNS: [&str; 5] = [".git", "ansible.cfg", "galaxy.yml", "group_vars", "roles"];
    let working_directory = absolute(Path::new("."));
    let mut root = role_holding(path).unwrap_or(if path.is_dir() { path } else { parent(path) });
    for directory in root.ancestors() {
        if SIGNS.iter().any(|sign| directory.join(sign).exists()) {
            root = directory;
        }
        if directory == working_directory || directory.join(".git").exists() {
            break;
        }
    }
    root
}

fn is_playbook(path: &Path) -> bool {
    is_yaml(path) && looks::like_playbook(path, &text_of(path))
}

/// Whether the file belongs to the tests of a role or a collection.
pub(crate) fn is_test(path: &Path) -> bool {
    let mut within_project = path.ancestors().take_while(|directory| !directory.join(".git").exists());
    // Most files are told by their path, without a look at the disk.
    path.ancestors().any(is_test_directory) && within_project.any(is_test_directory)
}

pub(crate) fn is_test_directory(directory: &Path) -> bool {
    ["molecule", "test", "test_roles", "tests"].iter().any(|name| directory.ends_with(name))
}

pub(crate) fn is_integration_test(path: &Path) -> bool {
    path.ancestors().any(|directory| directory.ends_with("integration/targets"))
}

/// Whether a test in `file` names something in a directory that is not there at all, as one that its tool clones.
pub(crate) fn is_fetched_for_test(file: &Path, written: &str) -> bool {
    let Some((directory, _)) = written.split_once('/').filter(|_| is_test(file)) else { return false };
    ["common", "shared"].contains(&directory) && !file.with_file_name(directory).exists()
}
