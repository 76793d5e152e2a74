//! What a task's names leave for dnf to do.
//!
//! dnf takes a name for a package's if any package has it, installed or not, and only otherwise for a capability. So
//! rpm's database settles a name that an installed package has, or that nothing installed provides. The rest takes a
//! look at the repositories, as does a version that may be lower than the installed one.

use std::cell::OnceCell;

use churten_pystd::fnmatch::has_magic;
use churten_pystd::path::basename;
use churten_value::bytes;

use super::program::{Generation, Job, Manager, Verb, no_package};
use super::{State, forecast, members};
use crate::Failure;
use crate::network::download;
use crate::packages::rpm::{self, Package, Provision};

#[derive(Default)]
pub struct Selection {
    upgrades_all: bool,
    upgrade: Vec<String>,
    install: Vec<String>,
    remove: Vec<String>,
    autoremoves: bool,
    /// Lines for `results`.
    pub remarks: Vec<String>,
}

struct Chooser<'a, 'task> {
    manager: &'a Manager<'task>,
    installed: Vec<&'a Package>,
    names: &'a [&'a str],
    provisions: OnceCell<Result<Vec<Provision>, Failure>>,
    available: OnceCell<Result<Vec<Package>, Failure>>,
}

pub fn is_file(name: &str) -> bool {
    name.contains("://") || name.ends_with(".rpm")
}

impl Selection {
    pub fn of(manager: &Manager, installed: &[Package], names: &[&str]) -> Result<Self, Failure> {
        let options = manager.options;
        let mut selection = Selection { autoremoves: options.autoremove, ..Selection::default() };
        if names == ["*"] && options.state == Some(State::Latest) {
            selection.upgrades_all = true;
            return Ok(selection);
        }
        let excluded = members(options.exclude.as_ref());
        let honours_exclude = !matches!(options.disable_excludes.as_deref(), Some("all" | "main"));
        let is_hidden = |package: &Package| honours_exclude && excluded.iter().any(|name| package.is_named_by(name));
        let installed = installed.iter().filter(|package| !is_hidden(package)).collect();
        let chooser = Chooser { manager, installed, names, provisions: OnceCell::new(), available: OnceCell::new() };
        for name in names {
            if forecast::settles(manager.context, options, name) {
                continue;
            }
            if options.removes() {
                chooser.choose_removal(name, &mut selection)?;
            } else if name.starts_with('-') {
                // dnf would take it for an option.
                return Err(Failure::new(no_package(name)).with("failures", vec![no_package(name)]));
            } else if manager.generation == Generation::Dnf4 && is_file(name) {
                chooser.choose_file(name, &mut selection)?;
            } else {
                chooser.choose(name, &mut selection)?;
            }
        }
        Ok(selection)
    }

    pub fn jobs(&self) -> Vec<Job> {
        let candidates = [
            (Verb::Upgrade, &self.upgrade, self.upgrades_all),
            (Verb::Install, &self.install, false),
            (Verb::Remove, &self.remove, false),
            (Verb::Autoremove, &Vec::new(), self.autoremoves),
        ];
        let needed = candidates.into_iter().filter(|(_, packages, needs_none)| *needs_none || !packages.is_empty());
        needed.map(|(verb, packages, _)| Job { verb, packages: packages.clone() }).collect()
    }
}

impl Chooser<'_, '_> {
    fn is_dnf4(&self) -> bool {
        self.manager.generation == Generation::Dnf4
    }

    fn choose(&self, name: &str, selection: &mut Selection) -> Result<(), Failure> {
        let options = self.manager.options;
        // For dnf 4, Ansible upgrades under `update_only` whatever the state is, and asks nothing about versions.
        let only_upgrades = options.update_only && self.is_dnf4();
        let upgrades = options.state == Some(State::Latest) || only_upgrades;
        let is_installed = !self.matches(name, self.is_dnf4())?.is_empty();
        let is_pattern = has_magic(name) && !only_upgrades;
        if is_installed && upgrades {
            selection.upgrade.push(name.to_owned());
        }
        if is_pattern {
            selection.install.extend((!options.update_only).then(|| name.to_owned()));
        } else if is_installed {
            return Ok(());
        } else if !only_upgrades && self.is_surpassed(name)? {
            selection.install.extend(options.allow_downgrade.then(|| name.to_owned()));
        } else if options.update_only {
            selection.remarks.push(format!("Skipped: {name} is not installed, and `update_only` is set"));
        } else {
            selection.install.push(name.to_owned());
        }
        Ok(())
    }

    /// dnf 5 is given a file like any other name.
    fn choose_file(&self, name: &str, selection: &mut Selection) -> Result<(), Failure> {
        let (context, options) = (self.manager.context, self.manager.options);
        let path = if name.contains("://") {
            context.wait_for_turn()?;
            download(context, name, options.validate_certs)?
        } else {
            context.needs_real(name.as_ref());
            std::path::absolute(name).unwrap_or_else(|_| name.into())
        };
        let path = bytes::from_path(&path).into_owned();
        let offered = rpm::in_file(context, &path)?;
        selection.remarks.push(format!("Installed {}", if name.contains("://") { &path } else { name }));

        let namesakes = self.installed.iter().filter(|it| it.name == offered.name && it.arch == offered.arch);
        let namesakes: Vec<_> = namesakes.collect();
        let is_surpassed = namesakes.iter().any(|package| package.is_newer_than(&offered));
        if namesakes.iter().any(|package| ***package == offered) {
            return Ok(());
        }
        if options.update_only {
            selection.upgrade.extend((!namesakes.is_empty() && !is_surpassed).then_some(path));
        } else if !is_surpassed || options.allow_downgrade {
            selection.install.push(path);
        }
        Ok(())
    }

    /// dnf is told the very packages: it does not load the repositories to remove, and could take a name differently.
    fn choose_removal(&self, name: &str, selection: &mut Selection) -> Result<(), Failure> {
        if is_file(name) && self.is_dnf4() {
            return Err(Failure::new(format!("`{name}` is a file: to remove a package, give its name")));
        }
        let packages = self.matches(name, true)?;
        if packages.is_empty() && self.is_dnf4() {
            selection.remarks.push(format!("No match for argument: {name}"));
        }
        selection.remove.extend(packages.iter().map(Package::to_string));
        Ok(())
    }

    /// The installed packages that `name` stands for.
    fn matches(&self, name: &str, may_be_capability: bool) -> Result<Vec<Package>, Failure> {
        if is_file(name) {
            return Ok(Vec::new());
        }
        if name.starts_with('/') {
            let owners = rpm::owners(self.manager.context, name)?;
            return Ok(owners.into_iter().filter(|owner| self.installed.contains(&owner)).collect());
        }
        let named = best_matches(self.installed.iter().copied(), name);
        if !named.is_empty() || !may_be_capability {
            return Ok(named.into_iter().cloned().collect());
        }
        let providers = self.providers(name)?;
        let is_taken = || Ok::<_, Failure>(self.available()?.iter().any(|package| package.is_named_by(name)));
        if !providers.is_empty() && self.is_dnf4() && could_be_package(name) && is_taken()? {
            return Ok(Vec::new());
        }
        Ok(providers)
    }

    fn providers(&self, name: &str) -> Result<Vec<Package>, Failure> {
        let provisions = self.provisions.get_or_init(|| rpm::provisions(self.manager.context));
        let meeting = provisions.as_ref().map_err(Failure::clone)?.iter().filter(|provision| provision.meets(name));
        let packages = meeting.map(|provision| &provision.package).filter(|package| self.installed.contains(package));
        Ok(packages.cloned().collect())
    }

    /// Whether `name` is a version that the repositories have, of a package that is installed in a higher one.
    fn is_surpassed(&self, name: &str) -> Result<bool, Failure> {
        let name = without_location(name);
        let has_more = |package: &&&Package| name.strip_prefix(&package.name).is_some_and(|rest| rest.starts_with('-'));
        let candidates: Vec<_> = self.installed.iter().filter(has_more).collect();
        if candidates.is_empty() || !could_be_package(name) {
            return Ok(false);
        }
        let offered = best_matches(self.available()?.iter(), name);
        let is_lower = |offered: &&Package| {
            let has_other_arch =
                |it: &Package| it.arch != offered.arch && name.ends_with(&format!(".{}", offered.arch));
            let mut rivals = candidates.iter().filter(|it| it.name == offered.name && !has_other_arch(it));
            // Several versions of a kernel can be installed. For dnf 4, Ansible looks only at the first.
            let looked_at = if self.is_dnf4() { 1 } else { usize::MAX };
            rivals.by_ref().take(looked_at).any(|package| package.is_newer_than(offered))
        };
        Ok(!offered.is_empty() && offered.iter().all(is_lower))
    }

    /// What the repositories have under any of the task's names.
    fn available(&self) -> Result<&[Package], Failure> {
        let ask = || {
            let names = self.names.iter().map(|name| without_location(name)).filter(|name| could_be_package(name));
            let found = self.manager.available(&names.collect::<Vec<_>>())?;
            Ok(found.into_iter().map(|(package, _)| package).collect())
        };
        self.available.get_or_init(ask).as_deref().map_err(Failure::clone)
    }
}

/// dnf tries the whole of a pattern as a name before it takes the end for a version.
pub fn best_matches<'a>(packages: impl Iterator<Item = &'a Package>, pattern: &str) -> Vec<&'a Package> {
    let mut matches: Vec<_> = packages.filter(|package| package.is_named_by(pattern)).collect();
    let has_name = |package: &&Package| churten_pystd::fnmatch::fnmatch(&package.name, pattern);
    if matches.iter().any(has_name) {
        matches.retain(has_name);
    }
    matches
}

fn could_be_package(name: &str) -> bool {
    !name.starts_with('-') && !name.contains(['(', ' ', '/'])
}

fn without_location(name: &str) -> &str {
    if is_file(name) { basename(name).trim_end_matches(".rpm") } else { name }
}
