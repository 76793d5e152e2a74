//! `churten check`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use churten_check::{
    Checked, CoreVersion, Finding, Format, Inputs, Project, RULES, Selection, baseline, fix, inventory,
};
use churten_config::Config;
use churten_inventory::Inventory;
use churten_report::Masked;
use churten_source::{Diagnostic, Result, Severity, notices};
use churten_vault::Keyring;
use clap::{Args, ValueEnum};

use super::{Invocation, Tool};
use crate::flags::{InventoryFlags, ModulePathFlag, VaultFlags};
use crate::project::Setup;
use crate::{builtins, extra_vars, screen, untrusted};

const EXIT_FINDINGS: u8 = 1;
const EXIT_COULD_NOT_RUN: u8 = 2;

/// Find mistakes in playbooks and roles without running them
#[derive(Args)]
pub struct Check {
    /// Playbooks, roles, or directories that hold them
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to write the findings
    #[arg(long, value_enum, default_value_t = FormatName::Text)]
    format: FormatName,
    /// Apply the fixes that are safe, and report the rest
    #[arg(long)]
    fix: bool,
    /// Switch these rules off
    #[arg(long, value_delimiter = ',', value_name = "RULES")]
    ignore: Vec<String>,
    /// Report nothing in the files and directories that fit this wildcard
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// The mildest finding that makes the check fail
    #[arg(long, value_enum, default_value_t = Threshold::Warning)]
    fail_on: Threshold,
    /// Report only the findings that this file does not list
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write all findings to this file, for --baseline
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "fix"])]
    write_baseline: Option<PathBuf>,
    /// The version of ansible-core that the project is written for, such as 2.18
    #[arg(long, value_name = "VERSION")]
    ansible_version: Option<String>,
    /// Run inventory scripts and plugins
    #[arg(long)]
    run_inventory: bool,
    /// List the rules
    #[arg(long)]
    rules: bool,
    /// Show what one rule finds, and why
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    #[command(flatten)]
    modules: ModulePathFlag,
    #[command(flatten)]
    inventory: InventoryFlags,
    #[command(flatten)]
    vault: VaultFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FormatName {
    Text,
    Json,
    Sarif,
    Github,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Threshold {
    Warning,
    Error,
}

impl Tool for Check {
    const ONLY_READS: bool = true;

    fn run(self, config: Config, _: &Invocation) -> Result<u8> {
        let outcome = match &self.rule {
            Some(name) => churten_check::rule_named(name).map(|rule| screen::print(rule.page())).map(|()| 0),
            None if self.rules => {
                RULES.iter().for_each(|rule| screen::print(format!("{:<22} {}", rule.name, rule.summary)));
                Ok(0)
            }
            None => self.check(config),
        };
        Ok(outcome.unwrap_or_else(|error| {
            screen::error(error);
            EXIT_COULD_NOT_RUN
        }))
    }
}

impl Check {
    fn check(&self, mut config: Config) -> Result<u8> {
        let project = Project::discover(&self.paths)?;
        if project.is_empty() {
            notices::warn(Diagnostic::warning("there is no playbook, role or variable file among the paths"));
        }
        let colour = config.output.force_color || (std::io::stdout().is_terminal() && !config.output.no_color);
        self.modules.apply(&mut config);
        project.extend_search_paths(&mut config);
        let known_file = self.baseline.clone().or(config.own.check_baseline.clone());
        let mut selection = configured_selection(&config);
        selection.ignore.extend(self.ignore.iter().cloned());
        selection.exclude.extend(self.exclude.iter().cloned());
        let Checked { mut findings, gaps, tasks } = churten_check::check(&project, &self.inputs(config)?, &selection)?;
        gaps.iter().for_each(|gap| screen::tell(&format!("note: {gap}")));
        if let Some(file) = &self.write_baseline {
            baseline::write(file, &findings)?;
            screen::print(format!("Wrote {} to {}.", counted(findings.len(), "finding"), file.display()));
            return Ok(0);
        }
        let known = known_file.map_or(Ok(0), |file| baseline::subtract(&file, &mut findings))?;

        let fixable = findings.iter().filter(|finding| finding.is_fixable()).count();
        if self.fix {
            fix::apply(&findings)?;
            findings.retain(|finding| !finding.is_fixable());
        }
        let document = match self.format {
            FormatName::Text => Format::Text { colour },
            FormatName::Json => Format::Json,
            FormatName::Sarif => Format::Sarif,
            FormatName::Github => Format::Github,
        }
        .write(&findings);
        if !document.is_empty() {
            screen::relay_masked(false, &Masked::already(document + "\n"));
        }
        let mut summary = self.summary(&findings, tasks, fixable);
        if known > 0 {
            summary += &format!(" The baseline holds {known} more.");
        }
        if !gaps.is_empty() {
            summary += " The notes say what was left out.";
        }
        match self.format {
            FormatName::Text => screen::print(Masked::already(summary)),
            _ => screen::relay_masked(true, &Masked::already(summary + "\n")),
        }
        let fails = findings.iter().any(|finding| self.fail_on == Threshold::Warning || is_error(finding));
        Ok(if fails { EXIT_FINDINGS } else { 0 })
    }

    fn inputs(&self, mut config: Config) -> Result<Inputs> {
        let version = self.ansible_version.as_deref().or(config.own.check_ansible_version.as_deref());
        let target = CoreVersion::parse(version)?;
        if !self.run_inventory {
            inventory::keep_to_static_sources(&mut config);
            if untrusted::drop_python(&mut config) {
                screen::tell("note: the project's `python` is started only if `CHURTEN_PYTHON` names it");
            }
            if untrusted::drop_password_scripts(&mut config) && self.vault.is_empty() {
                screen::tell(
                    "note: the project's script for the vault password is run only if `--vault-password-file` or \
                    `--vault-id` names it",
                );
            }
        }
        let setup = Setup::new(config)?;
        let (loader, builtins) = (setup.loader().clone(), builtins::declaration_or_twin);
        if self.run_inventory {
            let opened = setup.open(&self.inventory, &self.vault, false, screen::report().clone())?;
            let inventory = Some(opened.variables().inventory().clone());
            return Ok(Inputs {
                loader,
                builtins,
                python: builtins::PYTHON,
                inventory,
                extra_vars: opened.options().extra_vars.clone(),
                target,
            });
        }
        match Keyring::load(&self.vault.options(loader.config())) {
            Ok(keyring) => keyring.install(),
            // A project's settings often name a password that CI and new clones lack.
            Err(error) if self.vault.is_empty() => {
                screen::tell(&format!("note: the check goes on without a vault password: {}", error.message));
            }
            Err(error) => return Err(error),
        }
        let extra_vars = extra_vars::load(&self.inventory.extra_vars, &loader)?;
        Ok(Inputs {
            inventory: static_inventory(&setup, &self.inventory)?,
            loader,
            builtins,
            python: builtins::PYTHON,
            extra_vars,
            target,
        })
    }

    fn summary(&self, findings: &[Finding], tasks: usize, fixable: usize) -> String {
        let errors = findings.iter().filter(|finding| is_error(finding)).count();
        let found = match findings.len() {
            0 => "No findings".to_owned(),
            all => format!("{} and {}", counted(errors, "error"), counted(all - errors, "warning")),
        };
        let fixes = match (fixable, self.fix) {
            (0, _) => String::new(),
            (_, true) => format!(" Fixed {fixable}."),
            (_, false) => format!(" `--fix` mends {fixable}."),
        };
        format!("{found} in {}.{fixes}", counted(tasks, "task"))
    }
}

/// The configured inventory is used if it can be; one that `-i` names must be.
pub(super) fn static_inventory(setup: &Setup, flags: &InventoryFlags) -> Result<Option<Inventory>> {
    let (sources, is_asked_for) = (flags.sources(setup.config()), !flags.inventory.is_empty());
    if !is_asked_for && !sources.iter().any(|source| Path::new(source).exists()) {
        return Ok(None);
    }
    let read = || {
        let mut inventory = inventory::read_static(setup.loader(), sources)?;
        flags.limit.iter().try_for_each(|limit| inventory.set_limit(limit))?;
        Ok(inventory)
    };
    let advise = |error: Diagnostic| error.note("scripts and plugins are run only with `--run-inventory`");
    if is_asked_for {
        return read().map(Some).map_err(advise);
    }
    let warn = |error: Diagnostic| notices::warn(advise(Diagnostic::warning(format!("{error}; checking without it"))));
    Ok(notices::capture(read).0.map_err(warn).ok())
}

pub(super) fn configured_selection(config: &Config) -> Selection {
    Selection { ignore: config.own.check_ignore.clone(), exclude: config.own.check_exclude.clone() }
}

fn is_error(finding: &Finding) -> bool {
    finding.diagnostic.severity == Severity::Error
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
