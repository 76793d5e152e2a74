//! What a package file would break. `dpkg -i` does not look at the packages that depend on the one that it replaces.

use std::fmt;

use crate::Failure;
use crate::packages::dpkg::{Database, Record, compare_versions};

/// One alternative of a field such as `Depends`, as `deb-control(5)` has it: `name:any (>= 1.0)`.
pub struct Relation<'a> {
    pub name: &'a str,
    /// The operator and the version.
    bound: Option<(&'a str, &'a str)>,
}

impl<'a> Relation<'a> {
    fn parse(text: &'a str) -> Self {
        let (name, bound) = text.split_once('(').map_or((text, None), |(name, bound)| (name, Some(bound)));
        let bound = bound.map(|bound| {
            let bound = bound.trim().trim_end_matches(')');
            let (operator, version) = bound.split_at(bound.find(|sign| !"<=>".contains(sign)).unwrap_or(bound.len()));
            (operator, version.trim())
        });
        Relation { name: name.split(':').next().unwrap_or_default().trim(), bound }
    }

    /// Whether it is about this package, in this version.
    fn matches(&self, package: Record) -> bool {
        self.name == package.name() && self.admits(package.field("Version").unwrap_or_default())
    }

    pub fn admits(&self, version: &str) -> bool {
        let Some((operator, limit)) = self.bound else { return true };
        let order = compare_versions(version, limit);
        match operator {
            "<<" => order.is_lt(),
            "<=" | "<" => order.is_le(),
            ">>" => order.is_gt(),
            ">=" | ">" => order.is_ge(),
            _ => order.is_eq(),
        }
    }
}

impl fmt::Display for Relation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.bound {
            Some((operator, version)) => write!(f, "{} ({operator} {version})", self.name),
            None => f.write_str(self.name),
        }
    }
}

/// The entries of a field, each as its text.
pub fn entries<'a>(package: Record<'a>, field: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    package.field(field).unwrap_or_default().split(',').map(str::trim).filter(|entry| !entry.is_empty())
}

pub fn alternatives(entry: &str) -> impl Iterator<Item = Relation<'_>> {
    entry.split('|').map(Relation::parse)
}

/// Fails if `package` cannot stand beside what is installed. `arriving` are all the packages of the task.
pub fn check_fits(package: Record, arriving: &[Record], status: &Database) -> Result<(), Failure> {
    let architecture = |record: Record| match record.field("Architecture") {
        Some("all") | None => status.native_architecture().to_owned(),
        Some(name) => name.to_owned(),
    };
    let own_architecture = architecture(package);
    let is_replaced = |record: Record| arriving.iter().any(|new| new.name() == record.name());
    let staying: Vec<_> = status.records().filter(|record| record.is_installed() && !is_replaced(*record)).collect();
    let names = |record: Record, field: &str, other: Record| {
        entries(record, field).flat_map(alternatives).any(|relation| relation.matches(other))
    };
    for &other in &staying {
        // Playbooks match on the first words of these messages.
        let conflicts = names(package, "Conflicts", other) || names(other, "Conflicts", package);
        if conflicts && !names(package, "Replaces", other) {
            return Err(Failure::new(format!("Conflicts with the installed package '{}'", other.name())));
        }
        for entry in entries(other, "Pre-Depends").chain(entries(other, "Depends")) {
            let Some(relation) = alternatives(entry).find(|relation| relation.name == package.name()) else { continue };
            let mut afterwards = arriving.iter().chain(&staying);
            let is_met = afterwards.any(|record| alternatives(entry).any(|choice| choice.matches(*record)));
            if !is_met && architecture(other) == own_architecture {
                return Err(Failure::new(format!("Breaks existing package '{}' dependency {relation}", other.name())));
            }
        }
    }
    Ok(())
}
