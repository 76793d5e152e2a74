//! Submodules.

use super::repository::Repository;
use crate::{Change, Failure};

/// Fetches them, and says whether any is missing or at another commit than it should be.
pub fn are_behind(change: Change, repository: &Repository<'_>, track: bool) -> Result<bool, Failure> {
    let listing = repository
        .ask(&["config", "--file", ".gitmodules", "--null", "--get-regexp", r"^submodule\..*\.path$"])
        .unwrap_or_default();
    let entries = listing.split('\0').filter_map(|entry| entry.split_once('\n'));
    let submodules: Vec<(&str, &str)> = entries.map(|(key, path)| (key.trim_end_matches(".path"), path)).collect();
    if submodules.is_empty() {
        return Ok(false);
    }
    if submodules.iter().any(|(_, path)| !repository.directory.join(path).join(".git").exists()) {
        return Ok(true);
    }
    repository.git(["submodule", "foreach", "git", "fetch"]).run_checked(change)?;
    if !track {
        let status = repository.git(["submodule", "status"]).query_checked()?;
        return Ok(status.stdout_text().lines().any(|line| !line.starts_with(' ')));
    }
    for (section, path) in submodules {
        let branch = repository.ask(&["config", "--file", ".gitmodules", &format!("{section}.branch")]);
        let tip = format!("{}/{}", repository.remote, branch.as_deref().unwrap_or("HEAD"));
        let commit = |name: &str| repository.ask(&["-C", path, "rev-parse", name]);
        let unknown = || Failure::new(format!("cannot tell which commit {tip} is in the submodule {path}"));
        if commit("HEAD") != Some(commit(&tip).ok_or_else(unknown)?) {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn update(change: Change, repository: &Repository<'_>, track: bool, force: bool) -> Result<(), Failure> {
    repository.git(["submodule", "sync"]).run_checked(change)?;
    let output = repository
        .git(["submodule", "update", "--init", "--recursive"])
        .flag("--remote", track)
        .flag("--force", force)
        .run(change)?;
    if output.success() {
        return Ok(());
    }
    Err(Failure::new(format!("Failed to init/update submodules: {}{}", output.stdout_text(), output.stderr_text())))
}
