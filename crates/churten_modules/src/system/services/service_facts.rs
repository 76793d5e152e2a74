use std::collections::BTreeMap;

use churten_params::{Params, Returned, returns};
use churten_value::{Map, map};

use super::openrc;
use crate::facts::managers::runs_systemd;
use crate::{CheckMode, Context, Failure, Module, Program, Reach, Success, probe};

type Lister = fn(&Context) -> Result<Vec<Map>, Failure>;

/// A unit in one of these states shows that as its status.
const TROUBLES: [&str; 3] = ["not-found", "masked", "failed"];

/// List the host's services in the fact `services`.
#[derive(Params)]
pub struct ServiceFacts {}

impl Module for ServiceFacts {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = returns! {
        ansible_facts: { services: (map { name: str, source: str, state: str, status: str, runlevels: [str] }) },
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        if context.forecast().is_some_and(|foreseen| !foreseen.packages.is_empty()) {
            context.cannot_foresee("an earlier task would install or remove packages");
        }
        if context.find_executable("initctl").is_some() {
            return Err(Failure::unsupported("services on this host are managed with Upstart"));
        }
        let sources: [Lister; 2] = [init_scripts, units];
        let mut services = Map::new();
        for found in probe::in_parallel(&sources, |list| list(context)) {
            services.extend(found?.into_iter().map(|service| (service.get("name").cloned(), service)));
        }
        if services.is_empty() {
            return Ok(Success::skipped(
                "no services were found: the host may have no known init system, or the task may need `become`",
            ));
        }
        Ok(Success::facts(map! { "services" => services }))
    }
}

fn state(is_running: bool) -> &'static str {
    if is_running { "running" } else { "stopped" }
}

fn init_scripts(context: &Context) -> Result<Vec<Map>, Failure> {
    if context.find_executable("rc-status").is_some() && context.find_executable("chkconfig").is_none() {
        return openrc_services(context);
    }
    let Ok(service) = context.tool("service").map(Program::untranslated) else { return Ok(Vec::new()) };
    if let Ok(chkconfig) = context.tool("chkconfig") {
        let describe = |line: &str| {
            let name = line.split_whitespace().next().filter(|_| line.contains("6:o"))?;
            let status = if line.contains("3:on") { "enabled" } else { "disabled" };
            let is_running = service.clone().args([name, "status"]).read().is_some();
            Some(map! { "name" => name, "state" => state(is_running), "status" => status, "source" => "sysv" })
        };
        return Ok(chkconfig
            .untranslated()
            .arg("--list")
            .query()?
            .stdout_text()
            .lines()
            .filter_map(describe)
            .collect());
    }
    let describe = |line: &str| {
        let (mark, name) = line.trim().strip_prefix("[ ")?.split_once(" ]").filter(|(mark, _)| *mark != "?")?;
        Some(map! { "name" => name.trim(), "state" => state(mark == "+"), "source" => "sysv" })
    };
    Ok(service.arg("--status-all").query()?.stdout_text().lines().filter_map(describe).collect())
}

fn openrc_services(context: &Context) -> Result<Vec<Map>, Failure> {
    let runlevels = openrc::runlevels(context)?;
    let describe = |(name, state): (String, String)| {
        let levels = Some(runlevels.get(&name)?.clone()).filter(|levels| !levels.is_empty());
        Some(map! { "name" => name, "runlevels" => levels, "state" => state, "source" => "openrc" })
    };
    Ok(openrc::states(context)?.into_iter().filter_map(describe).collect())
}

fn units(context: &Context) -> Result<Vec<Map>, Failure> {
    if !runs_systemd(context) {
        return Ok(Vec::new());
    }
    let systemctl = context.tool("systemctl")?.untranslated();
    let list = |verb| {
        let options = [verb, "--no-pager", "--no-legend", "--plain", "--all", "--type=service"];
        let output = systemctl.clone().args(options).query()?;
        if !output.success() && !output.stderr.is_empty() {
            context.warn(format!("`systemctl {verb}` failed: {}", output.stderr_text().trim_end()));
        }
        Ok::<_, Failure>(output.stdout_text().into_owned())
    };
    let (loaded, files) = (list("list-units")?, list("list-unit-files")?);
    // For each unit, its state and its status.
    let mut units = BTreeMap::new();
    for line in loaded.lines() {
        if let [name, load, active, detail, ..] = line.split_whitespace().collect::<Vec<_>>()[..] {
            units.insert(
                name,
                (state(detail == "running").to_owned(), if TROUBLES.contains(&load) { load } else { active }),
            );
        }
    }
    let files: Vec<_> =
        probe::pairs(&files, ' ').filter_map(|(name, rest)| Some((name, rest.split(' ').next()?))).collect();
    // A template has no state, and asking for it would end the one call that asks for all the others.
    let unloaded: Vec<_> =
        files.iter().map(|(name, _)| *name).filter(|name| !units.contains_key(name) && !name.contains("@.")).collect();
    let states = systemctl.args(["show", "--property=ActiveState", "--"]).args(&unloaded).read().unwrap_or_default();
    units.extend(
        unloaded.iter().zip(probe::pairs(&states, '=')).map(|(name, (_, state))| (*name, (state.to_owned(), ""))),
    );
    for (name, enablement) in files {
        let (_, status) = units.entry(name).or_insert_with(|| ("unknown".to_owned(), ""));
        if !TROUBLES.contains(status) {
            *status = enablement;
        }
    }
    Ok(units.into_iter().map(|(name, (state, status))| map! { "name" => name, "state" => state, "status" => status, "source" => "systemd" }).collect())
}
