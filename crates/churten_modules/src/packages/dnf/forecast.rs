//! What installing and removing packages would do, for the later tasks of a plan. dnf itself sees only the real host.

use std::path::Path;

use churten_protocol::forecast::{Effect, Entry};
use churten_value::bytes::from_path;

use super::transaction::Transaction;
use super::{Options, State};
use crate::packages::rpm::{self, Package};
use crate::{Context, Failure, Success};

const CONFIGURATION: [&str; 3] = ["/etc/yum.repos.d", "/etc/dnf", "/etc/pki/rpm-gpg"];

const EARLIER_TASK: &str = "an earlier task would install or remove packages";

/// Whether an earlier task would have done for `name` what this one asks.
pub fn settles(context: &Context, options: &Options, name: &str) -> bool {
    let Some(foreseen) = context.forecast() else { return false };
    let is_installed = foreseen.packages.get(name).copied();
    // A version, a wildcard or a capability may stand for one of them too.
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_+".contains(letter));
    let may_be_meant = !foreseen.packages.is_empty() && (!is_plain || options.autoremove);
    drop(foreseen);
    let is_settled = is_installed == Some(!options.removes()) && options.state != Some(State::Latest);
    if !is_settled && (is_installed.is_some() || may_be_meant) {
        context.cannot_foresee(EARLIER_TASK);
    }
    is_settled
}

/// dnf's answer holds only if it would then have the same repositories.
pub fn note_use_of_repositories(context: &Context) {
    let Some(foreseen) = context.forecast() else { return };
    let changed = CONFIGURATION.into_iter().find(|directory| foreseen.below(Path::new(directory)).next().is_some());
    drop(foreseen);
    if let Some(directory) = changed {
        context.cannot_foresee(format!("an earlier task would change {directory}"));
    }
}

/// A package that is not to be had now may come from a repository, or as a file, that an earlier task would add.
pub fn excuse_failure(context: &Context, ensured: Result<Success, Failure>) -> Result<Success, Failure> {
    let Err(failure) = &ensured else { return ensured };
    if !context.is_planning() || failure.is_unsupported() {
        return ensured;
    }
    if context.forecast().is_some_and(|foreseen| !foreseen.packages.is_empty()) {
        context.cannot_foresee(EARLIER_TASK);
    }
    if context.notes().plan.unknown.is_none() {
        return ensured;
    }
    context.foresee(Effect::InstallScript { package: "a package".into(), text: None });
    Ok(super::outcome("", Vec::new()).with("changed", true))
}

/// Takes out of `transaction` what earlier tasks would have done, and lets later ones see the rest.
pub fn note(context: &Context, transaction: &mut Transaction) {
    let foreseen = |package: &Package| context.forecast().and_then(|it| it.packages.get(&package.name).copied());
    transaction.arriving.retain(|package| foreseen(package) != Some(true));
    transaction.leaving.retain(|package| foreseen(package).is_none());
    for package in &transaction.leaving {
        if transaction.arriving.iter().all(|arriving| arriving.name != package.name) {
            note_removal(context, package);
        }
    }
    for package in &transaction.arriving {
        context.foresee(Effect::Package(package.name.clone(), true));
    }
    if let Some(package) = transaction.arriving.first() {
        // The packages are not looked into, so they may make anything.
        context.foresee(Effect::InstallScript { package: package.name.clone(), text: None });
    }
}

fn note_removal(context: &Context, package: &Package) {
    context.foresee(Effect::Package(package.name.clone(), false));
    let listing = rpm::tool(context).ok().and_then(|rpm| rpm.args(["--query", "--list", &package.to_string()]).read());
    for path in listing.unwrap_or_default().lines().map(Path::new) {
        if let Some(place) = context.at(path).place().ok().filter(|_| path.is_absolute() && !path.is_dir()) {
            context.foresee(Effect::Path(from_path(&place).into(), Entry::Absent));
        }
    }
}
