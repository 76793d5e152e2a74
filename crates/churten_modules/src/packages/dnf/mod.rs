//! `dnf` and `dnf5`, through the programs of those names.
//!
//! Starting dnf and loading its repositories takes seconds, so rpm's database is asked first (`selection.rs`), and dnf
//! gets only what that leaves open. The program would also do more than Ansible does with the library: it upgrades a
//! package that is asked for and present, and downgrades without being allowed to.

mod forecast;
mod list;
mod program;
mod selection;
mod transaction;

use churten_params::{Choice, Params, Returned, returns};

use self::program::{Generation, Manager};
use self::selection::Selection;
use self::transaction::Transaction;
use super::rpm;
use crate::{CheckMode, Context, Failure, Module, Reach, Success};

/// Install, upgrade or remove rpm packages, with the version of dnf that the host has. `yum` is another name for it.
#[derive(Params)]
pub struct Dnf {
    #[param(flatten)]
    options: Options,
    /// Which version of dnf to use. The default goes by the fact `pkg_mgr`.
    #[param(name = "use_backend", default = "auto")]
    _use_backend: Backend,
}

/// Install, upgrade or remove rpm packages with dnf 5.
#[derive(Params)]
pub struct Dnf5 {
    #[param(flatten)]
    options: Options,
    /// Nothing needs installing for this module to run, so it makes no difference.
    #[param(name = "auto_install_module_deps", default = true)]
    _auto_install_module_deps: bool,
}

#[derive(Params)]
#[params(required_one_of(name, list, update_cache), mutually_exclusive(name, list), mutually_exclusive(best, nobest))]
struct Options {
    /// The packages: names, which may have a version or wildcards, capabilities, paths that a package holds, or the
    /// paths or URLs of `.rpm` files. `*` with `state: latest` upgrades everything.
    #[param(alias = "pkg")]
    name: Option<Vec<String>>,
    /// `latest` also upgrades. The default is `present`, or with `autoremove`, `absent`.
    state: Option<State>,
    /// Change nothing, and list `installed`, `available`, `updates`, `repos`, or the packages of this name.
    list: Option<String>,
    /// Bring the repositories' metadata up to date first.
    #[param(alias = "expire-cache")]
    update_cache: bool,
    /// Upgrade the packages that are installed, and skip the others.
    update_only: bool,
    /// Upgrade only for security advisories.
    security: bool,
    /// Upgrade only for advisories that fix bugs.
    bugfix: bool,
    /// Remove packages that nothing needs any more.
    autoremove: bool,
    /// Allow a lower version to replace a higher one.
    allow_downgrade: bool,
    /// Allow removing packages that are in the way.
    allowerasing: bool,
    /// Fail rather than settle for a version that is not the highest. The default is the host's setting.
    best: Option<bool>,
    /// The opposite of `best`.
    nobest: Option<bool>,
    /// Leave out packages that cannot be installed.
    skip_broken: bool,
    /// Also install what the packages recommend.
    #[param(default = true)]
    install_weak_deps: bool,
    /// Repositories to turn on for this task.
    enablerepo: Option<Vec<String>>,
    /// Repositories to turn off for this task.
    disablerepo: Option<Vec<String>>,
    /// Packages to take no notice of.
    exclude: Option<Vec<String>>,
    /// Whose configured excludes to ignore: `all`, `main`, or a repository's.
    #[param(empty_is_none)]
    disable_excludes: Option<String>,
    /// Plugins to turn on for this task.
    enable_plugin: Option<Vec<String>>,
    /// Plugins to turn off for this task.
    disable_plugin: Option<Vec<String>>,
    /// Accept packages without a trusted signature.
    disable_gpg_check: bool,
    /// Whether to check the certificates of repositories.
    #[param(default = true)]
    sslverify: bool,
    /// Whether to check the certificate of a URL in `name`.
    #[param(default = true)]
    validate_certs: bool,
    /// Only download the packages.
    download_only: bool,
    /// Where `download_only` puts them.
    #[param(empty_is_none)]
    download_dir: Option<String>,
    /// Use only the metadata and packages that are cached.
    cacheonly: bool,
    /// The file to read in place of `/etc/dnf/dnf.conf`.
    #[param(empty_is_none)]
    conf_file: Option<String>,
    /// The value of `$releasever`.
    releasever: Option<String>,
    /// The root of the system to change.
    #[param(default = "/")]
    installroot: String,
    /// As in Ansible, it makes no difference: dnf decides how long to wait for another package manager.
    #[param(name = "lock_timeout", default = 30)]
    _lock_timeout: i64,
}

#[derive(Choice, Clone, Copy, PartialEq)]
enum State {
    Absent,
    Installed,
    Latest,
    Present,
    Removed,
}

#[derive(Choice)]
enum Backend {
    Auto,
    Dnf,
    Yum,
    Yum4,
    Dnf4,
    Dnf5,
}

const RETURNS: &[Returned] = returns! {
    /// A line for each package that came or went, or with `list` a map for each package or repository.
    results: [any],
    /// What could not be installed.
    failures: [str],
    msg: str,
    rc: int,
};

impl Module for Dnf {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = RETURNS;

    fn run(self, context: &Context) -> Result<Success, Failure> {
        self.options.run(context, Generation::Dnf4)
    }
}

impl Module for Dnf5 {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = RETURNS;

    fn run(self, context: &Context) -> Result<Success, Failure> {
        self.options.run(context, Generation::Dnf5)
    }
}

impl Options {
    fn run(&self, context: &Context, generation: Generation) -> Result<Success, Failure> {
        let names = members(self.name.as_ref());
        self.check(&names, generation)?;
        let manager = Manager::new(context, self, generation)?;
        if self.update_cache {
            manager.update_cache()?;
        }
        if let Some(subject) = self.list.as_deref().filter(|subject| !subject.is_empty()) {
            return list::list(&manager, subject);
        }
        if self.update_cache && names.is_empty() {
            return Ok(outcome("Cache updated", Vec::new()));
        }
        let ensured = self.ensure(&manager, &names);
        forecast::excuse_failure(context, ensured).map_err(|failure| failure.with("rc", 1))
    }

    fn check(&self, names: &[&str], generation: Generation) -> Result<(), Failure> {
        if let Some(name) = names.iter().find(|name| name.contains(' ') && !name.contains(['@', '<', '=', '>'])) {
            return Err(Failure::new(format!("`{name}` has a space in it: give several packages as a list")));
        }
        if self.autoremove && self.state.is_some_and(|state| state != State::Absent) {
            return Err(Failure::new("`autoremove` goes only with `state: absent`, or with no state"));
        }
        let is_group = |name: &&str| {
            name.starts_with('@') || (name.contains('/') && !name.starts_with('/') && !selection::is_file(name))
        };
        if names.iter().any(is_group) {
            return Err(Failure::unsupported("the task names a group of packages or a module stream"));
        }
        if self.installroot != "/" {
            return Err(Failure::unsupported("the task has an `installroot`"));
        }
        let plugins = [&self.enable_plugin, &self.disable_plugin].map(|list| members(list.as_ref()));
        if generation == Generation::Dnf5 && !plugins.concat().is_empty() {
            return Err(Failure::unsupported("the task turns a plugin of dnf 5 on or off"));
        }
        Ok(())
    }

    fn removes(&self) -> bool {
        self.autoremove || matches!(self.state, Some(State::Absent | State::Removed))
    }

    fn ensure(&self, manager: &Manager, names: &[&str]) -> Result<Success, Failure> {
        let context = manager.context;
        let before = rpm::installed(context)?;
        let selection = Selection::of(manager, &before, names)?;
        let (mut jobs, mut results) = (selection.jobs(), selection.remarks);

        // Ansible has one transaction for all of the jobs. So if one of them cannot be done, none is started.
        let mut transaction = Transaction::default();
        if context.check_mode() || self.download_only || jobs.len() > 1 || manager.spares_dependents() {
            for job in std::mem::take(&mut jobs) {
                let part = manager.simulate(&job, &before)?;
                if !part.is_empty() {
                    jobs.push(job);
                }
                transaction.merge(part);
            }
        }
        if !jobs.is_empty()
            && let Some(change) = context.attempt_change()?
        {
            for job in &jobs {
                transaction.merge(manager.perform(change, job)?);
            }
            if !self.download_only {
                transaction.set_difference(&before, &rpm::installed(context)?);
            }
        }
        if context.is_planning() && !self.download_only {
            forecast::note(context, &mut transaction);
        }

        results.extend(transaction.describe(manager.generation, self.download_only));
        let is_changed = !transaction.is_empty();
        let is_quiet = if manager.generation == Generation::Dnf4 { !is_changed } else { results.is_empty() };
        let message = match (is_quiet, context.check_mode()) {
            (true, _) => "Nothing to do",
            (false, true) => "Check mode: nothing was changed",
            (false, false) => "",
        };
        Ok(outcome(message, results).with("changed", is_changed))
    }
}

fn outcome(message: &str, results: Vec<String>) -> Success {
    Success::unchanged().with("msg", message).with("results", results).with("rc", 0)
}

/// An item of these lists may itself be a list with commas.
fn members(list: Option<&Vec<String>>) -> Vec<&str> {
    let items = list.into_iter().flatten().flat_map(|item| item.split(','));
    items.map(str::trim).filter(|member| !member.is_empty()).collect()
}
