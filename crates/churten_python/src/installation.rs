//! The controller's Python, and the ansible-core that is installed in it.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use churten_config::Config;
use churten_loader::PythonSite;
use churten_source::{Diagnostic, Result};
use churten_value::{Text, bytes};

/// The releases whose private parts the Python side of this crate is written against.
const SUPPORTED: std::ops::RangeInclusive<(u32, u32)> = (2, 19)..=(2, 22);
const REQUIREMENT: &str = "ansible-core>=2.19,<2.23";

/// A Python that has ansible-core.
#[derive(Debug)]
pub struct Installation {
    pub interpreter: PathBuf,
    /// The directory of the package `ansible`.
    pub core_dir: PathBuf,
    /// The directories that packages are imported from, where collections may be installed too.
    pub import_path: Vec<PathBuf>,
    /// ansible-core's version.
    pub version: String,
}

/// Finds it on the first call: `CHURTEN_PYTHON`, else the Python beside this program, else `python3` on `PATH`.
pub fn installation(config: &Config) -> Result<&'static Installation> {
    static FOUND: OnceLock<Result<Installation>> = OnceLock::new();
    FOUND.get_or_init(|| find(config)).as_ref().map_err(Clone::clone)
}

/// Whether there is one, as far as that can be told without starting a program.
pub fn is_plainly_installed(config: &Config) -> bool {
    let is_venv_with_core =
        |python: &PathBuf| virtual_environment_path(python).is_some_and(|path| path.iter().any(|it| has_core(it)));
    candidates(config).first().is_some_and(is_venv_with_core) && installation(config).is_ok()
}

fn has_core(directory: &Path) -> bool {
    directory.join("ansible/release.py").is_file()
}

/// What the loader wants to know of it, which is nothing if there is none.
pub fn site(config: &Config) -> PythonSite {
    let describe = |found: &Installation| PythonSite {
        core_dir: Some(found.core_dir.clone()),
        import_path: found.import_path.clone(),
    };
    installation(config).map(describe).unwrap_or_default()
}

/// The value of `ansible_playbook_python`, which plays also use on localhost where ansible-core is not installed.
/// Working it out starts no program.
pub fn playbook_python(config: &Config) -> Option<PathBuf> {
    candidates(config).into_iter().next()
}

fn candidates(config: &Config) -> Vec<PathBuf> {
    if let Some(chosen) = config.own.python.as_deref().filter(|chosen| !chosen.is_empty()).map(bytes::to_path) {
        let is_bare_name = chosen.components().count() == 1;
        let found = if is_bare_name { on_path(&chosen) } else { std::path::absolute(&chosen).ok() };
        return vec![found.unwrap_or(chosen)];
    }
    let beside = env::current_exe().ok().map(|program| program.with_file_name("python3"));
    beside.filter(|python| python.is_file()).into_iter().chain(on_path(Path::new("python3"))).collect()
}

fn on_path(name: &Path) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|directory| directory.join(name)).find(|path| path.is_file())
}

fn find(config: &Config) -> Result<Installation> {
    let mut problems = Vec::new();
    for python in candidates(config) {
        match examine(&python) {
            Ok(installation) => return Ok(installation),
            Err(problem) => problems.push(format!("{} {problem}", python.display())),
        }
    }
    let error = Diagnostic::error("Python modules and plugins need ansible-core's library, which was not found");
    Err(problems.into_iter().fold(error, Diagnostic::note).help(format!(
        "install it with `python3 -m venv ~/.churten && ~/.churten/bin/pip install '{REQUIREMENT}'`, \
         and set CHURTEN_PYTHON=~/.churten/bin/python"
    )))
}

fn examine(python: &Path) -> Result<Installation, String> {
    let import_path = match virtual_environment_path(python).filter(|path| path.iter().any(|it| has_core(it))) {
        Some(path) => path,
        None => ask_import_path(python)?,
    };
    let core_dir =
        import_path.iter().find(|directory| has_core(directory)).ok_or("has no ansible-core")?.join("ansible");
    let release = fs::read_to_string(core_dir.join("release.py")).unwrap_or_default();
    let version = release
        .lines()
        .find_map(|line| line.strip_prefix("__version__")?.split(['\'', '"']).nth(1))
        .ok_or("has an ansible-core of unknown version")?;
    if !SUPPORTED.contains(&release_of(version)) {
        return Err(format!("has ansible-core {version}, but {REQUIREMENT} is needed"));
    }
    Ok(Installation { interpreter: python.to_owned(), core_dir, import_path, version: version.to_owned() })
}

fn release_of(version: &str) -> (u32, u32) {
    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
}

/// The import path of a self-contained virtual environment, which its layout gives away.
fn virtual_environment_path(python: &Path) -> Option<Vec<PathBuf>> {
    let prefix = python.parent()?.parent().filter(|_| python.is_file())?;
    let settings = fs::read_to_string(prefix.join("pyvenv.cfg")).ok()?;
    if settings.contains("include-system-site-packages = true") {
        return None;
    }
    let libraries: Vec<_> = fs::read_dir(prefix.join("lib")).ok()?.flatten().collect();
    let [library] = libraries.as_slice() else { return None };
    let chosen = env::var_os("PYTHONPATH").unwrap_or_default();
    let chosen = env::split_paths(&chosen).filter_map(|directory| std::path::absolute(directory).ok());
    Some(chosen.chain([library.path().join("site-packages")]).collect())
}

fn ask_import_path(python: &Path) -> Result<Vec<PathBuf>, String> {
    let output = Command::new(python)
        .args(["-c", "import sys; sys.stdout.write('\\0'.join(sys.path))"])
        .stdin(Stdio::null())
        .output()
        .map_err(|error| format!("cannot be started: {error}"))?;
    if !output.status.success() {
        return Err(format!("failed: {}", Text::from_bytes(&output.stderr).trim()));
    }
    Ok(bytes::decode(&output.stdout)
        .split('\0')
        .filter(|directory| !directory.is_empty())
        .map(bytes::to_path)
        .collect())
}
