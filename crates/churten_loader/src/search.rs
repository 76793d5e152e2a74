//! Where a relative file name is looked for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use churten_pystd::path::splitext;
use churten_source::{Diagnostic, Result, Sought, limits};
use churten_value::bytes;

use crate::paths::{self, is_rooted, parent, resolve};

/// The directories in which a task's files are looked for: its roles from the innermost out, the directory of the file
/// that holds the task, and last the playbook's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SearchPath {
    directories: Arc<[PathBuf]>,
    playbook_dir: Arc<Path>,
}

impl SearchPath {
    pub fn new(directories: impl IntoIterator<Item = PathBuf>, playbook_dir: &Path) -> Self {
        let mut distinct = Vec::new();
        for directory in directories.into_iter().chain([playbook_dir.to_owned()]) {
            if !distinct.contains(&directory) {
                distinct.push(directory);
            }
        }
        Self { directories: distinct.into(), playbook_dir: playbook_dir.into() }
    }

    /// The value of `ansible_search_path`.
    pub fn directories(&self) -> &[PathBuf] {
        &self.directories
    }

    pub fn playbook_dir(&self) -> &Path {
        &self.playbook_dir
    }

    /// The first of the [candidates](Self::candidates) that exists. The error is of [`Category::NotFound`].
    pub fn find(&self, subdirectory: &str, name: &str) -> Result<PathBuf> {
        let candidates = self.candidates(subdirectory, name);
        match candidates.iter().find(|candidate| candidate.exists()) {
            Some(found) => Ok(found.clone()),
            None => Err(not_found(name, if is_rooted(name) { &[] } else { &candidates })),
        }
    }

    /// Where `name` may be: in each directory, first below `subdirectory` (such as `files`; may be empty), then beside
    /// it. A final slash is kept, since `copy` gives it a meaning.
    pub fn candidates(&self, subdirectory: &str, name: &str) -> Vec<PathBuf> {
        if is_rooted(name) {
            return vec![resolve(name, &self.playbook_dir)];
        }
        let relative = bytes::to_path(name);
        let names_subdirectory = subdirectory.is_empty() || name.split('/').next() == Some(subdirectory);
        let mut candidates = Vec::new();
        for directory in self.directories.iter() {
            let above = parent(directory);
            if above.ends_with("tasks") && is_role(directory) {
                candidates.extend([parent(above).join(subdirectory).join(&relative), above.join(&relative)]);
            }
            if !names_subdirectory {
                candidates.push(directory.join(subdirectory).join(&relative));
            }
            candidates.push(directory.join(&relative));
        }
        candidates
    }
}

pub(crate) fn not_found(name: &str, searched: &[PathBuf]) -> Diagnostic {
    let places: String = searched.iter().map(|path| format!("\n\t{}", path.display())).collect();
    let places = if places.is_empty() { places } else { format!("\nSearched in:{places}") };
    Diagnostic::error(format!("Could not find or access '{name}'{places} on the Ansible Controller."))
        .not_found(Sought::File(name.to_owned()))
}

/// Whether `directory` is a role, or a directory directly in one.
fn is_role(directory: &Path) -> bool {
    let has_main = |part: PathBuf| ["main.yml", "main.yaml", "main"].iter().any(|main| part.join(main).exists());
    [directory, parent(directory)].iter().any(|role| has_main(role.join("tasks")) || has_main(role.join("meta")))
}

/// Looks for `name` from one directory, which is how task files find each other. `in_role` says that the directory is
/// known to belong to a role. If there is no such file, this is the path beside the playbook, for an error to name.
pub fn find_from(directory: &Path, subdirectory: &Path, name: &str, in_role: bool, playbook_dir: &Path) -> PathBuf {
    if is_rooted(name) {
        return resolve(name, playbook_dir);
    }
    let nearest = directory.join(subdirectory).join(bytes::to_path(name));
    if nearest.exists() {
        return paths::absolute(&nearest);
    }
    let in_role = in_role || is_role(directory);
    let directory = paths::absolute(directory);
    let root = if in_role && directory.ends_with("tasks") { parent(&directory) } else { &directory };
    let role_tasks = in_role.then(|| root.join("tasks"));
    let others = [subdirectory.to_owned(), root.to_owned(), playbook_dir.join(subdirectory)];
    // `..` is resolved as text here, so it may lead back out of a subdirectory that does not exist.
    [directory.join(subdirectory), root.join(subdirectory)]
        .into_iter()
        .chain(role_tasks)
        .chain(others)
        .map(|base| resolve(name, &base))
        .find(|candidate| candidate.exists())
        .unwrap_or_else(|| resolve(name, playbook_dir))
}

/// The files that `name` stands for in `directory`: the first of `name` + extension that exists, or, if that is a
/// directory, the data files below it in order. An empty extension tries the bare name.
pub fn find_vars_files(
    directory: &Path,
    name: &str,
    extensions: &[&str],
    allow_directory: bool,
) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for extension in extensions {
        let dot = if extension.is_empty() || extension.contains('.') { "" } else { "." };
        let path = directory.join(bytes::to_path(&format!("{name}{dot}{extension}")));
        match path.metadata() {
            Ok(found) if !found.is_dir() => files.push(path),
            Ok(_) if allow_directory => collect_data_files(&path, extensions, 0, &mut files)?,
            _ => continue,
        }
        break;
    }
    Ok(files)
}

fn collect_data_files(directory: &Path, extensions: &[&str], depth: usize, files: &mut Vec<PathBuf>) -> Result<()> {
    limits::NESTING.check(depth)?;
    std::fs::read_dir(directory).map_err(|error| crate::data::unreadable(directory, &error))?;
    for name in paths::names_in(directory).iter().filter(|name| !name.starts_with('.') && !name.ends_with('~')) {
        let (path, extension) = (directory.join(bytes::to_path(name)), splitext(name).1);
        if extension.is_empty() && path.is_dir() {
            collect_data_files(&path, extensions, depth + 1, files)?;
        } else if (extension.is_empty() || extensions.contains(&extension)) && path.is_file() {
            files.push(path);
        }
    }
    Ok(())
}
