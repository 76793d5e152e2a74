//! The parameter `list`.

use churten_value::{Map, map};

use super::program::{Generation, Manager};
use super::selection::best_matches;
use crate::packages::rpm::{self, Package};
use crate::{Failure, Success};

/// dnf's name for the repository of installed packages.
const INSTALLED: &str = "@System";

pub fn list(manager: &Manager, subject: &str) -> Result<Success, Failure> {
    if manager.context.forecast().is_some_and(|foreseen| !foreseen.packages.is_empty()) {
        manager.context.cannot_foresee("an earlier task would install or remove packages");
    }
    let results: Vec<Map> = if matches!(subject, "repos" | "repositories") {
        manager.enabled_repositories()?.iter().map(|id| map! { "repoid" => id, "state" => "enabled" }).collect()
    } else {
        let packages = packages(manager, subject)?;
        packages.iter().map(|(package, repository)| describe(manager.generation, package, repository)).collect()
    };
    let outcome = Success::unchanged().with("msg", "").with("results", results);
    Ok(if manager.generation == Generation::Dnf5 { outcome.with("rc", 0) } else { outcome })
}

fn packages(manager: &Manager, subject: &str) -> Result<Vec<(Package, String)>, Failure> {
    let as_installed = |package: &Package| (package.clone(), INSTALLED.to_owned());
    match subject {
        "installed" => return Ok(rpm::installed(manager.context)?.iter().map(as_installed).collect()),
        "available" => return manager.available(&[]),
        "updates" | "upgrades" => return manager.available(&["--upgrades"]),
        _ if subject.starts_with('-') => return Ok(Vec::new()),
        _ => {}
    }
    let installed = rpm::installed(manager.context)?;
    let mut found: Vec<_> = best_matches(installed.iter(), subject).into_iter().map(as_installed).collect();
    if subject.starts_with('/') {
        found.extend(rpm::owners(manager.context, subject)?.iter().map(as_installed));
    }
    found.extend(manager.available(&[subject])?);
    if found.is_empty() {
        let provisions = rpm::provisions(manager.context)?;
        found.extend(provisions.iter().filter(|it| it.meets(subject)).map(|it| as_installed(&it.package)));
        found.dedup();
        found.extend(manager.available(&[&format!("--whatprovides={subject}")])?);
    }
    Ok(found)
}

fn describe(generation: Generation, package: &Package, repository: &str) -> Map {
    let Package { name, epoch, version, release, arch } = package;
    let whole = match generation {
        Generation::Dnf4 => format!("{epoch}:{name}-{version}-{release}.{arch}"),
        Generation::Dnf5 => package.to_string(),
    };
    map! {
        "name" => name,
        "arch" => arch,
        "epoch" => epoch,
        "release" => release,
        "version" => version,
        "repo" => repository,
        "envra" => &whole,
        "nevra" => &whole,
        "yumstate" => if repository == INSTALLED { "installed" } else { "available" },
    }
}
