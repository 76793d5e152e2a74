mod apt_get;
mod candidates;
mod deb;
mod forecast;
pub mod lists;
mod relations;
mod selection;

use std::path::{Path, PathBuf};

use churten_params::{Choice, Params, Returned, returns};

use crate::{CheckMode, Context, Failure, Module, Program, Reach, Success};

/// Install, upgrade or remove Debian packages.
#[derive(Params)]
#[params(mutually_exclusive(deb, package, upgrade))]
pub struct Apt {
    /// The packages. A name may hold wildcards, and may end in `=version` or `>=version`.
    #[param(alias = "pkg", alias = "name")]
    package: Option<Vec<String>>,
    /// `latest` also upgrades, `build-dep` installs what building the package needs, and `fixed` mends dependencies.
    #[param(default = "present")]
    state: State,
    /// The path or URL of a `.deb` file to install.
    #[param(empty_is_none)]
    deb: Option<PathBuf>,
    /// Upgrade every package. `yes` and `safe` remove nothing; `full` and `dist` may.
    #[param(default = "no")]
    upgrade: Upgrade,
    /// Update the package lists first.
    #[param(alias = "update-cache")]
    update_cache: Option<bool>,
    /// Update the package lists first if they are older than this many seconds.
    #[param(default = 0)]
    cache_valid_time: i64,
    #[param(flatten)]
    retries: lists::Retries,
    /// Prefer this release, as `apt-get -t` does.
    #[param(alias = "default-release", empty_is_none)]
    default_release: Option<String>,
    /// Whether to install recommended packages. The default is the host's setting.
    #[param(alias = "install-recommends")]
    install_recommends: Option<bool>,
    /// Upgrade the packages that are installed, and skip the others.
    only_upgrade: bool,
    /// Also remove configuration files.
    purge: bool,
    /// Remove packages that nothing needs any more.
    autoremove: bool,
    /// Remove downloaded packages that are no longer available.
    autoclean: bool,
    /// Remove all downloaded packages first.
    clean: bool,
    /// Fail rather than remove a package.
    fail_on_autoremove: bool,
    /// Override apt's safety checks.
    force: bool,
    /// Accept packages that cannot be authenticated.
    #[param(alias = "allow-unauthenticated")]
    allow_unauthenticated: bool,
    /// Allow a lower version to replace a higher one.
    #[param(alias = "allow-downgrade", alias = "allow_downgrades", alias = "allow-downgrades")]
    allow_downgrade: bool,
    /// Allow changes to packages that are on hold.
    allow_change_held_packages: bool,
    /// Upgrade with `apt-get` even where `aptitude` is installed.
    force_apt_get: bool,
    /// Options for dpkg, without their dashes and separated by commas.
    #[param(default = "force-confdef,force-confold")]
    dpkg_options: String,
    /// Have `policy-rc.d` exit with this status meanwhile; 101 keeps packages from starting their services.
    policy_rc_d: Option<i64>,
    /// Seconds to wait for another package manager to finish, or -1 for no limit.
    #[param(default = 60)]
    lock_timeout: i64,
    /// Nothing needs installing for this module to run, so it makes no difference.
    #[param(name = "auto_install_module_deps", default = true)]
    _auto_install_module_deps: bool,
}

#[derive(Choice, Clone, Copy, PartialEq)]
enum State {
    Absent,
    #[choice(name = "build-dep")]
    BuildDep,
    Fixed,
    Latest,
    Present,
}

#[derive(Choice, Clone, Copy, PartialEq)]
enum Upgrade {
    Dist,
    Full,
    No,
    Safe,
    Yes,
}

impl Module for Apt {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = returns! {
        /// Whether the package lists were updated.
        cache_updated: bool,
        /// When they were last updated, in seconds since 1970.
        cache_update_time: int,
        stdout: str,
        stderr: str,
        rc: int,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        tool(context, "apt-get").map(drop)?;
        let has_work = !self.packages().is_empty() || self.upgrade != Upgrade::No || self.deb().is_some();
        if self.clean {
            let cleaned = self.clean(context)?;
            if !has_work {
                return Ok(cleaned);
            }
        }
        lists::restore_directory(context, self.lock_timeout)?;
        let wants_update = self.update_cache == Some(true) || self.cache_valid_time != 0;
        let updated = wants_update && self.update_lists(context)?;
        if wants_update && !has_work {
            if updated {
                context.cannot_foresee("only the repositories know whether the package lists are current");
            }
            return Ok(with_lists(Success::new(updated), updated));
        }
        match self.work(context, updated) {
            // With a list that it cannot read, apt has stopped before it changed anything.
            Err(failure) if !failure.is_unsupported() && lists::mend(context, self.lock_timeout)? => {
                self.work(context, updated)
            }
            result => result,
        }
    }
}

/// One of apt's or dpkg's programs, answering in English. Ansible does much of their work through a library, which a
/// task's `PATH` cannot hide.
pub fn tool<'a>(context: &'a Context, name: &str) -> Result<Program<'a>, Failure> {
    lists::discard_overtaken_cache();
    let usual = Path::new("/usr/bin").join(name);
    let program = match context.tool(name) {
        Err(_) if usual.exists() => context.program(usual),
        found => found?,
    };
    Ok(program.untranslated())
}

fn with_lists(outcome: Success, updated: bool) -> Success {
    outcome.with("cache_updated", updated).with("cache_update_time", lists::last_update())
}

impl Apt {
    fn work(&self, context: &Context, updated: bool) -> Result<Success, Failure> {
        let named: Vec<_> = self.packages().iter().filter(|name| *name != "*").map(|name| name.trim()).collect();
        let upgrades_all = self.state == State::Latest && named.len() < self.packages().len();
        match self.deb() {
            _ if self.upgrade != Upgrade::No => self.upgrade_all(context, self.upgrade),
            Some(_) if self.state != State::Present => Err(Failure::new("`deb` works only with `state: present`")),
            Some(files) => self.install_files(context, &files),
            None if upgrades_all && named.is_empty() => self.upgrade_all(context, Upgrade::Yes),
            None if upgrades_all => Err(Failure::new(
                "`name: '*'` upgrades everything, and cannot be given with other packages: use two tasks",
            )),
            None if named.is_empty() && self.autoclean => self.tidy(context, "autoclean", "Del "),
            None if named.is_empty() && self.autoremove => {
                self.tidy(context, "autoremove", "The following packages will be REMOVED")
            }
            None if self.state == State::Absent => self.remove(context, &named),
            None => self.install(context, &named).map(|outcome| with_lists(outcome, updated)).map_err(|failure| {
                failure.with("cache_updated", updated).with("cache_update_time", lists::last_update())
            }),
        }
    }

    fn packages(&self) -> &[String] {
        self.package.as_deref().unwrap_or_default()
    }

    fn deb(&self) -> Option<String> {
        self.deb.as_ref().map(|files| files.display().to_string())
    }

    /// Says whether the lists changed.
    fn update_lists(&self, context: &Context) -> Result<bool, Failure> {
        let before = lists::exact_last_update();
        if self.cache_valid_time > 0
            && before.0.saturating_add(self.cache_valid_time) >= jiff::Timestamp::now().as_second()
        {
            return Ok(false);
        }
        let Some(change) = context.attempt_change()? else { return Ok(true) };
        lists::update(change, &self.retries, self.lock_timeout)?;
        Ok(lists::exact_last_update() != before)
    }
}
