//! The packages that come and go.

use std::collections::BTreeSet;

use super::program::Generation;
use crate::packages::rpm::Package;

#[derive(Default)]
pub struct Transaction {
    pub arriving: BTreeSet<Package>,
    /// Also the versions that others replace.
    pub leaving: BTreeSet<Package>,
    /// Installed already, and now marked as wanted for their own sake. Only dnf 5 counts that as a change.
    pub marked: BTreeSet<Package>,
    /// The names of those that leave only because they need another that does. Only dnf 5's are known.
    pub dependents: Vec<String>,
    /// A line for each package that was left out since there is none.
    pub skipped: Vec<String>,
}

impl Transaction {
    /// `output` is what dnf prints before it asks whether to go on.
    pub fn read(generation: Generation, output: &str, installed: &[Package]) -> Self {
        let mut transaction = Transaction::default();
        match generation {
            Generation::Dnf4 => transaction.read_log(output, installed),
            Generation::Dnf5 => transaction.read_table(output),
        }
        transaction
    }

    /// The packages whose reason for being installed changes, which only dnf 5 tells.
    pub fn marked_in(output: &str) -> BTreeSet<Package> {
        let mut transaction = Transaction::default();
        transaction.read_table(output);
        transaction.marked
    }

    /// dnf 4 wraps the rows of its table, and leaves out the versions that go. With `--verbose` it also has lines such
    /// as `---> Package a.noarch 1-1 will be upgraded`.
    fn read_log(&mut self, output: &str, installed: &[Package]) {
        for line in output.lines().filter_map(|line| line.strip_prefix("---> Package ")) {
            let [name, label, .., fate] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
            let package = name.rsplit_once('.').and_then(|(name, arch)| Package::new(name, label, arch));
            // A downgrade has no line for the version that it replaces.
            if let Some(older) = package.as_ref().filter(|_| fate == "downgrade") {
                let replaced = installed.iter().filter(|it| it.name == older.name && it.arch == older.arch);
                self.leaving.extend(replaced.cloned());
            }
            if matches!(fate, "erased" | "upgraded" | "downgraded" | "obsoleted") {
                self.leaving.extend(package);
            } else {
                self.arriving.extend(package);
            }
        }
    }

    fn read_table(&mut self, output: &str) {
        let mut heading = "";
        let mut are_dependents = false;
        for line in output.lines().take_while(|line| !line.starts_with("Transaction Summary")) {
            if !line.starts_with(' ') {
                heading = line.split([' ', ':']).next().unwrap_or_default();
                are_dependents = line.starts_with("Removing dependent");
                continue;
            }
            self.dependents.extend(line.split_whitespace().next().filter(|_| are_dependents).map(str::to_owned));
            match (heading, &line.split_whitespace().collect::<Vec<_>>()[..]) {
                (_, ["replacing", name, arch, label, _, _, _]) | ("Removing", [name, arch, label, ..]) => {
                    self.leaving.extend(Package::new(name, label, arch));
                }
                ("Installing" | "Upgrading" | "Downgrading" | "Reinstalling", [name, arch, label, ..]) => {
                    self.arriving.extend(Package::new(name, label, arch));
                }
                // Under each package is a row with its old and new reasons.
                ("Changing", [name, arch, label, ..]) if !line.contains(" -> ") => {
                    self.marked.extend(Package::new(name, label, arch));
                }
                _ => {}
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.arriving.is_empty() && self.leaving.is_empty() && self.marked.is_empty()
    }

    pub fn merge(&mut self, other: Transaction) {
        self.arriving.extend(other.arriving);
        self.leaving.extend(other.leaving);
        self.marked.extend(other.marked);
        self.skipped.extend(other.skipped);
    }

    /// What has really happened is told by rpm's database.
    pub fn set_difference(&mut self, before: &[Package], after: &[Package]) {
        let [before, after] = [before, after].map(|packages| packages.iter().cloned().collect::<BTreeSet<_>>());
        self.arriving = &after - &before;
        self.leaving = &before - &after;
    }

    /// The lines of `results`.
    pub fn describe(&self, generation: Generation, only_downloads: bool) -> Vec<String> {
        let is_dnf5 = generation == Generation::Dnf5;
        let mut lines = Vec::new();
        for line in self.skipped.iter().filter(|_| !is_dnf5) {
            if !lines.contains(line) {
                lines.push(line.clone());
            }
        }
        for package in &self.arriving {
            let is_downgrade = self.leaving.iter().any(|old| old.name == package.name && old.is_newer_than(package));
            let word = match (only_downloads, is_dnf5 && is_downgrade) {
                (true, _) => "Downloaded",
                (false, true) => "Downgrade",
                (false, false) => "Installed",
            };
            lines.push(format!("{word}: {package}"));
        }
        let word = if only_downloads && is_dnf5 { "Downloaded" } else { "Removed" };
        lines.extend(self.leaving.iter().map(|package| format!("{word}: {package}")));
        lines.extend(self.marked.iter().map(|package| format!("Reason Change: {package}")));
        lines
    }
}
