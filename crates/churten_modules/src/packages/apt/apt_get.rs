//! Carrying out a plan with `apt-get`. In check mode it simulates.

use std::fs;
use std::path::Path;

use churten_pystd::shlex;
use churten_value::{Map, Value};

use super::selection::{self, Wanted};
use super::{Apt, State, Upgrade, forecast};
use crate::config_file::{self, unless_missing};
use crate::packages::dpkg::Database;
use crate::{Change, Context, Diff, Failure, OrFail, Output, Program, Success};

const NOTHING_TO_DO: &str = "upgraded, 0 newly installed, 0 to remove";

impl Apt {
    pub(super) fn install(&self, context: &Context, names: &[&str]) -> Result<Success, Failure> {
        let status = Database::status()?;
        let mut wanted = selection::expand(context, names, &status)?;
        wanted.retain(|package| forecast::is_installed(context, &package.name) != Some(true));
        let builds = self.state == State::BuildDep;
        let arguments = if builds {
            wanted.iter().map(Wanted::to_string).collect()
        } else {
            self.to_install(context, &wanted, &status)?
        };
        let mut outcome = Success::unchanged();
        if !arguments.is_empty() {
            let program = self
                .installer(context)?
                .flag("--only-upgrade", self.only_upgrade)
                .flag("--fix-broken", self.state == State::Fixed)
                .flag("--auto-remove", self.autoremove && !builds)
                .args([if builds { "build-dep" } else { "install" }, "--"])
                .args(arguments);
            let output = self.execute(context, &program, &shlex::join(program.words()))?;
            outcome = report(context, &output, !(builds && did_nothing(&output)));
        }
        if !builds {
            mark_manual(context, &wanted, &status)?;
        }
        Ok(outcome)
    }

    pub(super) fn remove(&self, context: &Context, names: &[&str]) -> Result<Success, Failure> {
        let status = Database::status()?;
        let wanted = selection::expand(context, names, &status)?;
        if wanted.iter().any(|package| forecast::is_installed(context, &package.name) == Some(true)) {
            context.cannot_foresee("an earlier task would install one of the packages");
        }
        let mut arguments = self.to_remove(&wanted, &status);
        arguments.retain(|name| forecast::is_installed(context, name) != Some(false));
        if arguments.is_empty() {
            return Ok(Success::unchanged());
        }
        let program = self
            .apt_get(context)?
            .flag("--purge", self.purge)
            .flag("--auto-remove", self.autoremove)
            .flag("--allow-change-held-packages", self.allow_change_held_packages)
            .args(["-q", "remove", "--"])
            .args(&arguments);
        let quoted: Vec<_> = arguments.iter().map(|name| format!("'{name}'")).collect();
        Ok(report(context, &self.execute(context, &program, &format!("apt-get remove {}", quoted.join(" ")))?, true))
    }

    /// `sign` is the text by which the output shows that something was done.
    pub(super) fn tidy(&self, context: &Context, verb: &str, sign: &str) -> Result<Success, Failure> {
        let program = self.apt_get(context)?.flag("--purge", self.purge).arg(verb);
        let output = self.execute(context, &program, &format!("apt-get {verb}"))?;
        Ok(report(context, &output, output.stdout_text().contains(sign)))
    }

    pub(super) fn clean(&self, context: &Context) -> Result<Success, Failure> {
        let program = quiet(context, "apt-get")?.arg("clean");
        context.foresee_command(&program);
        // Beside other work, cleaning does not count as a change.
        let output = context.attempt_change()?.map(|change| program.run(change)).transpose()?.unwrap_or_default();
        if !output.success() || !output.stderr.is_empty() {
            return Err(output.failure(format!("apt-get clean failed: {}", output.stderr_text())));
        }
        Ok(report(context, &output, true).with("msg", output.stdout_text()))
    }

    pub(super) fn upgrade_all(&self, context: &Context, kind: Upgrade) -> Result<Success, Failure> {
        let uses_aptitude =
            kind != Upgrade::Dist && !self.force_apt_get && context.find_executable("aptitude").is_some();
        let (program, verb) = match (uses_aptitude, kind) {
            (true, Upgrade::Full) => (self.aptitude(context)?, "full-upgrade"),
            (true, _) => (self.aptitude(context)?, "safe-upgrade"),
            (false, Upgrade::Dist | Upgrade::Full) => (self.upgrader(context)?, "dist-upgrade"),
            (false, _) => (self.upgrader(context)?, "upgrade --with-new-pkgs"),
        };
        let program = program.flag("--auto-remove", self.autoremove && !uses_aptitude).args(verb.split(' '));
        let output = self.execute(context, &program, &format!("{} {verb}", program.words()[0]))?;
        Ok(report(context, &output, !did_nothing(&output)).with("msg", output.stdout_text()))
    }

    fn front_end<'a>(&self, context: &'a Context, tool: &str) -> Result<Program<'a>, Failure> {
        let dpkg_options = self.dpkg_flags().flat_map(|flag| ["-o".to_owned(), format!("Dpkg::Options::={flag}")]);
        let lock = format!("DPkg::Lock::Timeout={}", self.lock_timeout);
        Ok(quiet(context, tool)?
            .arg("-y")
            .args(dpkg_options)
            .args(["-o", &lock])
            .flag("--simulate", context.check_mode()))
    }

    pub(super) fn dpkg_flags(&self) -> impl Iterator<Item = String> {
        self.dpkg_options.split(',').filter(|option| !option.is_empty()).map(|option| format!("--{option}"))
    }

    fn apt_get<'a>(&self, context: &'a Context) -> Result<Program<'a>, Failure> {
        Ok(self.front_end(context, "apt-get")?.flag("--force-yes", self.force))
    }

    fn upgrader<'a>(&self, context: &'a Context) -> Result<Program<'a>, Failure> {
        Ok(self
            .apt_get(context)?
            .flag("--no-remove", self.fail_on_autoremove)
            .flag("--allow-unauthenticated", self.allow_unauthenticated)
            .flag("--allow-downgrades", self.allow_downgrade)
            .option("-t", self.default_release.as_deref()))
    }

    pub(super) fn installer<'a>(&self, context: &'a Context) -> Result<Program<'a>, Failure> {
        let recommends = self.install_recommends.map(|wanted| format!("APT::Install-Recommends={wanted}"));
        Ok(self
            .upgrader(context)?
            .option("-o", recommends)
            .flag("--allow-change-held-packages", self.allow_change_held_packages))
    }

    fn aptitude<'a>(&self, context: &'a Context) -> Result<Program<'a>, Failure> {
        let lacking = [
            (self.fail_on_autoremove, "--no-remove", "fail_on_autoremove"),
            (self.allow_downgrade, "--allow-downgrades", "allow_downgrade"),
        ];
        for (_, flag, parameter) in lacking.iter().filter(|(given, ..)| *given) {
            context.warn(format!("APTITUDE does not support '{flag}', ignoring the '{parameter}' parameter."));
        }
        let aptitude = self.front_end(context, "aptitude")?;
        Ok(aptitude
            .flag("--allow-untrusted", self.force || self.allow_unauthenticated)
            .option("-t", self.default_release.as_deref()))
    }

    /// Runs it under the task's `policy_rc_d`. `shown` names the command in the failure.
    pub(super) fn execute(&self, context: &Context, program: &Program, shown: &str) -> Result<Output, Failure> {
        let output = match context.attempt_change()? {
            Some(change) => {
                let _policy = self.policy_rc_d.map(|status| ServicePolicy::impose(change, status)).transpose()?;
                program.clone().live().run(change)?
            }
            None => program.clone().live().query()?,
        };
        if context.is_planning() {
            forecast::note_simulation(context, &output.stdout_text());
        }
        if output.success() {
            Ok(output)
        } else {
            Err(output.failure(format!("'{shown}' failed: {}", output.stderr_text())))
        }
    }
}

/// A tool that asks no questions and answers in English.
pub fn quiet<'a>(context: &'a Context, name: &str) -> Result<Program<'a>, Failure> {
    Ok(super::tool(context, name)?.env("DEBIAN_FRONTEND", "noninteractive").env("DEBIAN_PRIORITY", "critical"))
}

/// A package that a task names must not go with the next `autoremove`.
fn mark_manual(context: &Context, wanted: &[Wanted], status: &Database) -> Result<(), Failure> {
    let states = Database::extended_states();
    let is_automatic = |name: &&str| {
        let records = states.named(name.split(':').next().unwrap_or(name));
        status.find(name).is_some() && records.iter().any(|record| record.field("Auto-Installed") == Some("1"))
    };
    let automatic: Vec<_> = wanted.iter().map(|package| package.name.as_str()).filter(is_automatic).collect();
    if !automatic.is_empty()
        && let Some(change) = context.attempt_change()?
    {
        quiet(context, "apt-mark")?.arg("manual").args(automatic).run_checked(change)?;
    }
    Ok(())
}

fn did_nothing(output: &Output) -> bool {
    let is_summary = |rest: &str| rest.trim_start_matches("packages ").starts_with(NOTHING_TO_DO);
    output.stdout_text().lines().any(|line| line.strip_prefix("0 ").is_some_and(is_summary))
}

pub fn report(context: &Context, output: &Output, changed: bool) -> Success {
    let diff = if context.wants_diff() {
        Diff::prepared(summary(&output.stdout_text())).into()
    } else {
        Value::from(Map::new())
    };
    Success::new(changed).with("stdout", output.stdout_text()).with("stderr", output.stderr_text()).with("diff", diff)
}

/// The part of the output that says what will happen, without the progress before and after it.
fn summary(output: &str) -> String {
    let lines: Vec<_> = output.lines().collect();
    let after = |heading| lines.iter().position(|line| *line == heading).map(|index| index + 1);
    let rest =
        &lines[after("Resolving dependencies...").or_else(|| after("Reading state information...")).unwrap_or(0)..];
    let totals =
        rest.iter().position(|line| line.starts_with(|c: char| c.is_ascii_digit()) && line.contains(" upgraded,"));
    rest[..totals.map_or(rest.len(), |index| index + 1)].join("\n")
}

/// While it lives, `policy-rc.d` gives every package the same answer.
struct ServicePolicy;

#[expect(clippy::disallowed_methods, reason = "it is made with a `Change`")]
impl ServicePolicy {
    const PATH: &str = "/usr/sbin/policy-rc.d";
    const SAVED: &str = "/usr/sbin/policy-rc.d.churten";

    fn impose(change: Change, status: i64) -> Result<Self, Failure> {
        // A saved file that is still there comes from a run that was killed, and is the host's own.
        if !Path::new(Self::SAVED).exists() {
            unless_missing(fs::rename(Self::PATH, Self::SAVED))
                .or_fail(|| format!("Cannot move {} aside", Self::PATH))?;
        }
        let policy = ServicePolicy;
        config_file::write(change, Self::PATH.as_ref(), &format!("#!/bin/sh\nexit {status}\n"), 0o755)?;
        Ok(policy)
    }
}

#[expect(clippy::disallowed_methods, reason = "it is made with a `Change`")]
impl Drop for ServicePolicy {
    fn drop(&mut self) {
        let _ = fs::rename(Self::SAVED, Self::PATH).or_else(|_| fs::remove_file(Self::PATH));
    }
}
