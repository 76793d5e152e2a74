//! Which of the packages that a task names need work. While dpkg's database settles that, no program runs.

use std::collections::BTreeSet;
use std::fmt;

use churten_pystd::fnmatch::{Pattern, fnmatch, has_magic};

use super::candidates::{self, Offer, Offers};
use super::{Apt, State};
use crate::packages::dpkg::{Database, compare_versions};
use crate::{Context, Failure};

const NAMED_PRIORITY: i32 = 1001;
/// `apt_preferences(5)`: a lower one never replaces a higher version.
const DOWNGRADE_PRIORITY: i32 = 1000;

#[derive(Clone)]
pub struct Wanted {
    pub name: String,
    version: Version,
    /// A wildcard found the name, so it need not exist for this architecture.
    is_from_wildcard: bool,
}

#[derive(Clone)]
enum Version {
    Any,
    /// It may hold wildcards.
    Exactly(String),
    AtLeast(String),
}

impl Version {
    fn admits(&self, version: &str) -> bool {
        match self {
            Version::Any => true,
            Version::Exactly(pattern) => fnmatch(version, pattern),
            Version::AtLeast(lowest) => compare_versions(version, lowest).is_ge(),
        }
    }

    /// Without `=`, only the candidate will do. With it, the versions that fit rank as if they were pinned at 1001,
    /// except those that the host has pinned by name, and apt's choice among all versions must be one that fits.
    fn best<'a>(&self, offer: &'a Offer, installed: Option<&str>) -> Option<&'a String> {
        if !matches!(self, Version::Exactly(_)) {
            return offer.candidate.as_ref().filter(|version| self.admits(version));
        }
        let ranked = offer.versions.iter().map(|available| {
            let is_raised = self.admits(&available.version) && !available.is_pinned();
            (if is_raised { NAMED_PRIORITY } else { available.priority }, &available.version)
        });
        let eligible = ranked.filter(|(priority, version)| {
            let is_downgrade = installed.is_some_and(|installed| compare_versions(version, installed).is_lt());
            *priority >= if is_downgrade { DOWNGRADE_PRIORITY } else { 1 }
        });
        // Of equals, this takes the last, which is the highest version.
        let (_, chosen) = eligible.rev().max_by_key(|(priority, _)| *priority)?;
        self.admits(chosen).then_some(chosen)
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.version {
            Version::Any => write!(formatter, "{}", self.name),
            Version::Exactly(version) => write!(formatter, "{}={version}", self.name),
            Version::AtLeast(version) => write!(formatter, "{}>={version}", self.name),
        }
    }
}

/// Parses the names, and replaces each that has wildcards with the packages that fit it.
pub fn expand(context: &Context, names: &[&str], status: &Database) -> Result<Vec<Wanted>, Failure> {
    let mut wanted = Vec::new();
    for text in names {
        let (name, version) = match text.split_once('=') {
            Some((_, version)) if version.contains('=') => {
                return Err(Failure::new(format!("invalid package spec: {text}")));
            }
            Some((name, version)) if name.ends_with('>') => {
                (&name[..name.len() - 1], Version::AtLeast(version.to_owned()))
            }
            Some((name, version)) => (name, Version::Exactly(version.to_owned())),
            None => (*text, Version::Any),
        };
        if has_magic(name) {
            wanted.extend(matching(context, name, status)?.into_iter().map(|name| Wanted {
                name,
                version: Version::Any,
                is_from_wildcard: true,
            }));
        } else {
            wanted.push(Wanted { name: name.to_owned(), version, is_from_wildcard: false });
        }
    }
    Ok(wanted)
}

fn matching(context: &Context, text: &str, status: &Database) -> Result<BTreeSet<String>, Failure> {
    let (bare, architecture) = text.split_at(text.find(':').unwrap_or(text.len()));
    let (pattern, available) = (Pattern::new(bare), candidates::all_names(context)?);
    let known = available.lines().chain(status.records().map(|record| record.name()));
    let names: BTreeSet<_> =
        known.filter(|name| pattern.matches(name)).map(|name| format!("{name}{architecture}")).collect();
    if names.is_empty() {
        return Err(Failure::new(format!("No package(s) matching '{text}' available")));
    }
    Ok(names)
}

impl Apt {
    /// The arguments for `apt-get install`.
    pub(super) fn to_install(
        &self,
        context: &Context,
        wanted: &[Wanted],
        status: &Database,
    ) -> Result<Vec<String>, Failure> {
        let unsettled: Vec<_> = wanted.iter().filter(|package| !self.is_settled(package, status)).collect();
        let names: Vec<_> = unsettled.iter().map(|package| package.name.as_str()).collect();
        let offers = Offers::ask(context, &names, self.default_release.as_deref(), status.native_architecture())?;
        let mut arguments = Vec::new();
        for package in unsettled {
            match offers.get(&package.name) {
                Some(offer) => arguments.extend(self.argument_for(package, offer, status)?),
                None if package.is_from_wildcard => {}
                None => arguments.extend(self.arguments_for_virtual(context, package, status)?),
            }
        }
        Ok(arguments)
    }

    /// Whether the package needs nothing, whatever the repositories offer.
    fn is_settled(&self, package: &Wanted, status: &Database) -> bool {
        let Some(installed) = status.installed_version(&package.name) else { return false };
        let follows_a_range = matches!(&package.version, Version::Exactly(pattern) if has_magic(pattern));
        self.state != State::Latest && !follows_a_range && package.version.admits(installed)
    }

    fn argument_for(&self, package: &Wanted, offer: &Offer, status: &Database) -> Result<Option<String>, Failure> {
        let installed = status.installed_version(&package.name);
        match package.version.best(offer, installed) {
            _ if installed.is_none() && self.only_upgrade => Ok(None),
            Some(best) => Ok((installed != Some(best)).then(|| format!("{}={best}", package.name))),
            None if installed.is_some_and(|version| package.version.admits(version)) => Ok(None),
            None => Err(Failure::new(format!("no available installation candidate for {package}"))),
        }
    }

    /// A virtual package stands for its only provider, if that is installed. Otherwise apt-get chooses.
    fn arguments_for_virtual(
        &self,
        context: &Context,
        package: &Wanted,
        status: &Database,
    ) -> Result<Vec<String>, Failure> {
        let release = self.default_release.as_deref();
        let providers = candidates::providers(context, &package.name, release, status.native_architecture())?;
        match &Vec::from_iter(providers)[..] {
            [] => Err(Failure::new(format!("No package matching '{}' is available", package.name))),
            [only] if status.installed_version(only).is_some() => {
                self.to_install(context, &[Wanted { name: only.clone(), ..package.clone() }], status)
            }
            _ if self.only_upgrade => Ok(Vec::new()),
            _ => Ok(vec![package.to_string().replace(">=", "=")]),
        }
    }

    /// The arguments for `apt-get remove`.
    pub(super) fn to_remove(&self, wanted: &[Wanted], status: &Database) -> Vec<String> {
        let needs_removal = |package: &&Wanted| {
            let has_files = status.find(&package.name).is_some_and(|record| record.state() != "not-installed");
            status.installed_version(&package.name).is_some_and(|version| package.version.admits(version))
                || (has_files && self.purge)
        };
        wanted.iter().filter(needs_removal).map(|package| package.name.clone()).collect()
    }
}
