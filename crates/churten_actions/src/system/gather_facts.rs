use std::time::Duration;

use churten_config::{Overrides, base};
use churten_events::Detail;
use churten_params::Params;
use churten_source::{Diagnostic, notices};
use churten_value::{Map, Value, map};

use super::known_fact;
use crate::{Action, Failure, Task};

pub const ACTION: Action = Action::new("gather_facts", run).taking::<GatherFacts>();

/// Run the modules of the setting `facts_modules`, usually just `setup`, which get the other arguments.
#[derive(Params)]
#[expect(dead_code, reason = "the modules validate the arguments")]
struct GatherFacts {
    /// Whether to run the modules at the same time. That is the default when there are several.
    parallel: Option<bool>,
    /// The network system, which picks the module for `smart`. The default is `ansible_network_os`.
    network_os: Option<String>,
}

const SETUP: [&str; 3] = ["setup", "ansible.builtin.setup", "ansible.legacy.setup"];

/// The module that `smart` stands for on each network system, unless the configuration has its own table.
const NETWORK_MODULES: [(&str, &str); 11] = [
    ("cisco.asa", "asa"),
    ("arista.eos", "eos"),
    ("frr.frr", "frr"),
    ("cisco.ios", "ios"),
    ("cisco.iosxr", "iosxr"),
    ("junipernetworks.junos", "junos"),
    ("cisco.nxos", "nxos"),
    ("vyos.vyos", "vyos"),
    ("extreme.exos", "exos"),
    ("extreme.slxos", "slxos"),
    ("extreme.voss", "voss"),
];

/// A module in the background that has no `gather_timeout` to bound it gets this long.
const UNBOUNDED_SECONDS: u64 = 24 * 60 * 60;
const POLL_PAUSE: Duration = Duration::from_millis(50);

fn run(task: &dyn Task) -> Result<Map, Failure> {
    let mut args = task.call().args.clone();
    let modules = modules(task, args.remove("network_os"))?;
    let asked =
        task.templar().variable("ansible_facts_parallel")?.or(args.remove("parallel")).filter(|value| !value.is_none());
    let not_a_switch = |value: &Value| Failure::new(format!("`parallel` must be a boolean, not {}", value.describe()));
    let parallel = asked.map(|value| value.to_switch().ok_or_else(|| not_a_switch(&value))).transpose()?;
    let seconds =
        args.get("gather_timeout").and_then(|seconds| seconds.to_string().parse().ok()).filter(|seconds| *seconds > 0);
    let in_background = parallel.unwrap_or(modules.len() > 1) && !task.call().check_mode;
    let mut results = Vec::new();
    for module in &modules {
        let args = args_for(task, module, &args)?;
        let bound = seconds.filter(|_| !args.contains_key("gather_timeout"));
        results.push(task.run_module_within(
            module,
            args,
            in_background.then(|| bound.unwrap_or(UNBOUNDED_SECONDS)),
        )?);
    }
    let results = results.into_iter().map(|result| if in_background { finish(task, result) } else { Ok(result) });
    task.set_detail(Detail::Never);
    Ok(combine(&modules, results.collect::<Result<_, _>>()?))
}

fn modules(task: &dyn Task, network_os: Option<Value>) -> Result<Vec<String>, Failure> {
    let variable = |name: &str| task.templar().variable(name);
    let mut modules = base::Run::facts_modules(task.config(), &Overrides::variables(&variable))?;
    let Some(smart) = modules.iter().position(|name| name == "smart") else { return Ok(modules) };
    modules.remove(smart);
    let has_setup = modules.iter().any(|name| SETUP.contains(&name.as_str()));
    let named = network_os.or(variable("ansible_network_os")?).filter(Value::is_truthy).map(|name| name.to_string());
    let Some(system) = named.or(known_fact(task, "network_os")?) else {
        modules.extend((!has_setup).then(|| "ansible.legacy.setup".to_owned()));
        return Ok(modules);
    };
    modules.extend(network_module(task, &system));
    if modules.is_empty() {
        // Upstream's `gathering_facts` target matches on "No fact modules available".
        return Err(Failure::new(format!(
            "No fact modules available for the network OS {system}: name one in `FACTS_MODULES`"
        )));
    }
    if has_setup {
        // Upstream's `gathering_facts` target matches on "Detected 'setup' module and a network OS is set".
        notices::warn(Diagnostic::warning(
            "Detected 'setup' module and a network OS is set: over a network connection, its facts describe the \
             controller, not the device",
        ));
    }
    Ok(modules)
}

fn network_module(task: &dyn Task, system: &str) -> Option<String> {
    if let Some(table) = task.config().run.connection_facts_modules.as_map() {
        return table.get(system).map(Value::to_string);
    }
    let (collection, name) = system.rsplit_once('.').unwrap_or(("ansible.legacy", system));
    let is_known = |(home, known): &(&str, &str)| *known == name && [*home, "ansible.legacy"].contains(&collection);
    NETWORK_MODULES.iter().any(is_known).then(|| format!("{collection}.{name}_facts"))
}

/// Only `setup` is known to take the options of gathering.
fn args_for(task: &dyn Task, module: &str, args: &Map) -> Result<Map, Failure> {
    let mut args = args.clone();
    args.retain(|_, value| !value.is_none());
    let options = [("gather_subset", "subset"), ("gather_timeout", "timeout"), ("filter", "filter")];
    for (option, label) in options.iter().filter(|_| !SETUP.contains(&module)) {
        if args.remove(option).is_some_and(|value| value.as_items() != [Value::from("all")]) {
            notices::warn(Diagnostic::warning(format!("Not passing {label} to {module}")));
        }
    }
    Ok(task.with_defaults(module, &args)?)
}

/// Waits for the job that `started` describes.
fn finish(task: &dyn Task, started: Map) -> Result<Map, Failure> {
    let (Some(job), Some(file)) = (started.get("ansible_job_id"), started.get_str("results_file")) else {
        return Ok(started);
    };
    let ask = |mode: &str| {
        let args = map! { "jid" => job, "mode" => mode, "_async_dir" => churten_pystd::path::dirname(file) };
        task.run_module_within("ansible.legacy.async_status", args, None)
    };
    loop {
        let status = ask("status")?;
        if status.is_true("finished") || status.is_true("failed") {
            ask("cleanup")?;
            return Ok(status);
        }
        task.sleep(POLL_PAUSE)?;
    }
}

fn combine(modules: &[String], results: Vec<Map>) -> Map {
    let (mut combined, mut failed, mut skipped) = (map! { "ansible_facts" => Map::new() }, Map::new(), Map::new());
    for (module, mut result) in modules.iter().zip(results) {
        if result.is_true("failed") {
            failed.insert(module, result);
        } else if result.is_true("skipped") {
            skipped.insert(module, result);
        } else {
            result.retain(|key, _| ["ansible_facts", "warnings", "deprecations"].iter().any(|kept| key == *kept));
            merge(&mut combined, &result);
        }
    }
    let names = |results: &Map| results.names().collect::<Vec<_>>().join(", ");
    if !skipped.is_empty() {
        combined.insert("msg", format!("The following modules were skipped: {}.", names(&skipped)));
        combined.extend((skipped.len() == modules.len()).then_some(("skipped", true)));
        combined.insert("skipped_modules", skipped);
    }
    if !failed.is_empty() {
        // Upstream's `gather_facts-errors` target matches on these words.
        combined.insert("msg", format!("The following modules failed to execute: {}.", names(&failed)));
        combined.insert("failed", true);
        combined.insert("failed_modules", failed);
    }
    merge(&mut combined, &map! { "ansible_facts" => map! { "_ansible_facts_gathered" => true } });
    combined
}

/// Maps merge in depth. Lists are joined, and an item that is in both keeps its later place.
fn merge(into: &mut Map, later: &Map) {
    for (key, value) in later.iter() {
        match (key.as_str().and_then(|key| into.get_mut(key)), value) {
            (Some(Value::Map(earlier)), Value::Map(later)) if !earlier.is_empty() => merge(earlier, later),
            (Some(Value::List(earlier)), Value::List(later)) => {
                *earlier = earlier.iter().filter(|item| !later.contains(item)).chain(later.iter()).collect();
            }
            _ => drop(into.insert(key, value)),
        }
    }
}
