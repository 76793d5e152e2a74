//! Listing and reading the project's files.

use std::cell::RefCell;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;

/// Remembers what is in each directory, and in the files that many tasks lead to.
#[derive(Default)]
pub(crate) struct Listings {
    directories: RefCell<HashMap<PathBuf, Rc<[PathBuf]>>>,
    texts: RefCell<HashMap<PathBuf, Rc<str>>>,
}

impl Listings {
    /// Every visible file below a directory, sorted. Links to directories are not followed.
    pub fn below(&self, directory: &Path) -> Rc<[PathBuf]> {
        self.directories
            .borrow_mut()
            .entry(directory.to_owned())
            .or_insert_with(|| files_below(directory).into())
            .clone()
    }

    pub fn text(&self, file: &Path) -> Rc<str> {
        self.texts.borrow_mut().entry(file.to_owned()).or_insert_with(|| text_of(file).into()).clone()
    }

    /// The YAML files in these directories of a role.
    pub fn data_files(&self, role: &Path, parts: &[&str]) -> Vec<PathBuf> {
        let files = parts.iter().flat_map(|part| self.below(&role.join(part)).to_vec());
        files.filter(|file| is_yaml(file)).collect()
    }
}

/// Empty if the file cannot be read.
pub(crate) fn text_of(path: &Path) -> String {
    let contents = path.is_file().then(|| churten_loader::read(path).ok()).flatten();
    contents.map(|contents| String::from_utf8_lossy(&contents.bytes).into_owned()).unwrap_or_default()
}

/// The visible entries of a directory, sorted. The type of a link is that of the link itself.
pub(crate) fn entries(directory: &Path) -> Vec<(PathBuf, FileType)> {
    let listed = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut entries: Vec<_> = listed
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .filter_map(|entry| Some((entry.path(), entry.file_type().ok()?)))
        .collect();
    entries.sort_by(|(one, _), (two, _)| one.as_os_str().cmp(two.as_os_str()));
    entries
}

pub(crate) fn names_in(directory: &Path) -> Vec<String> {
    let listed = fs::read_dir(directory).into_iter().flatten().flatten();
    listed.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

fn files_below(directory: &Path) -> Vec<PathBuf> {
    let expand = |(path, kind): (PathBuf, FileType)| match kind.is_dir() {
        true => files_below(&path),
        false => Vec::from_iter((kind.is_file() || path.is_file()).then_some(path)),
    };
    entries(directory).into_iter().flat_map(expand).collect()
}

pub(crate) fn is_yaml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "yml" || extension == "yaml")
}

/// Whether one of `extensions` follows a dot in the file's name, as `json` does in `app.json.j2`.
pub(crate) fn has_any_extension(path: &Path, extensions: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split('.').skip(1).any(|part| extensions.contains(&part))
}

/// Whether a directory holds another tool's packages.
pub(crate) fn is_foreign(directory: &Path) -> bool {
    directory.ends_with("node_modules") || directory.join("pyvenv.cfg").exists()
}

/// The group or host whose variables are in `file`, which lies below a directory named `group_vars` or `host_vars`.
pub(crate) fn owner_of<'a>(directory: &str, file: &'a Path) -> Option<&'a str> {
    let name = file.iter().skip_while(|part| *part != directory).nth(1)?.to_str()?;
    // The vars plugin of SOPS reads those with its own ending.
    Some(
        [".sops.yml", ".sops.yaml", ".yml", ".yaml", ".json"]
            .iter()
            .find_map(|extension| name.strip_suffix(extension))
            .unwrap_or(name),
    )
}

/// From the working directory, if it is below that.
pub(crate) fn shown(path: &Path) -> String {
    path.strip_prefix(churten_loader::paths::absolute(Path::new("."))).unwrap_or(path).display().to_string()
}
