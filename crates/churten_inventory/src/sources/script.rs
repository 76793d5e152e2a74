//! Programs that print an inventory as JSON.

use std::io;
use std::process::{self, Command, Stdio};

use churten_config::{Overrides, settings};
use churten_source::{Diagnostic, Result, Source, notices, read_as_file};
use churten_value::{Map, Text, Value};
use foldhash::HashSet;

use super::Reading;
use super::reading::host_vars;
use crate::{HostId, Inventory};

settings! {
    /// Options of the `script` plugin.
    struct Options {
        /// Whether a script's standard error is shown even when it succeeds.
        always_show_stderr: bool = "always_show_stderr", default("true"), env("ANSIBLE_INVENTORY_PLUGIN_SCRIPT_STDERR"),
            ini("inventory_plugin_script.always_show_stderr");
    }
}

// Upstream's `inventory_script` target matches on these words.
const NO_DECODER: &str = "Unable to get JSON decoder for inventory script result";

struct Output {
    stdout: String,
    stderr: String,
}

pub(super) fn read(reading: &Reading, inventory: &mut Inventory) -> Result<()> {
    let output = Output::of(reading, &["--list"])?;
    let listing = output.listing(reading).map_err(|error| output.explain(error))?;
    if !output.stderr.is_empty() && Options::always_show_stderr(reading.config(), &Overrides::NONE)? {
        notices::warn(Diagnostic::error(output.stderr.trim_end()));
    }
    let (mut hosts, mut known_vars) = (Vec::new(), None);
    for (name, body) in listing.iter() {
        match name.to_text().as_str() {
            "_meta" => known_vars = Some(member(body, "_meta", "hostvars", "dict")?),
            name => group(name, body, inventory, &mut hosts)?,
        }
    }
    if known_vars.is_none() {
        let message = "the inventory script gives no `_meta.hostvars`, so it runs again for each host";
        notices::warn(Diagnostic::deprecation(message).note(reading.name));
    }
    let mut seen = HashSet::default();
    for host in hosts.into_iter().filter(|&host| seen.insert(host)) {
        let name = inventory.host(host).name();
        let vars = match known_vars {
            Some(known) => known.get(name).cloned(),
            None => ask_for_host(reading, name)?,
        };
        if let Some(vars) = vars {
            inventory.set_host_variables(host, host_vars(&vars)?);
        }
    }
    Ok(())
}

fn group(name: &str, body: &Value, inventory: &mut Inventory, hosts: &mut Vec<HostId>) -> Result<()> {
    let id = inventory.add_group(name)?;
    let body = &normalized(name, body).into();
    let given = |key, wanted| Value::get(body, key).map(|_| member(body, name, key, wanted)).transpose();
    for host in given("hosts", "list")?.map_or(&[][..], Value::as_items) {
        let not_text = || Diagnostic::error(format!("a host's name is a string, not {}", host.describe()));
        let host = inventory.add_host(host.as_str().ok_or_else(not_text)?, None)?;
        inventory.add_to_group(id, host);
        hosts.push(host);
    }
    if let Some(Value::Map(vars)) = given("vars", "dict")? {
        inventory.set_group_variables(id, vars);
    }
    let children = match body.get("children") {
        Some(Value::Map(children)) => children.keys().cloned().collect(),
        children => children.map_or(Vec::new(), |children| children.as_items().to_vec()),
    };
    for child in children {
        let child = inventory.add_group(&child.to_text())?;
        inventory.add_child(id, child)?;
    }
    Ok(())
}

/// A group's body in its full form. There are two older, shorter ones.
fn normalized(name: &str, body: &Value) -> Map {
    match body {
        Value::Map(full) if ["hosts", "vars", "children"].iter().any(|key| full.contains_key(key)) => full.clone(),
        Value::Map(_) => {
            // Upstream's `inventory_script` target matches on "Treating malformed group".
            let message = format!("Treating malformed group '{name}' as one host of that name");
            notices::warn(Diagnostic::deprecation(message).help("give it `hosts`, `vars` or `children`"));
            Map::new().with("hosts", vec![name]).with("vars", body.map_text(&|text| text.clone().untrusted()))
        }
        hosts => {
            let message = format!("Group '{name}' was converted to 'dict' from '{}'.", hosts.type_name());
            notices::warn(Diagnostic::deprecation(message).help("put its hosts under `hosts`"));
            Map::new().with("hosts", hosts)
        }
    }
}

/// The member `key` of the object called `owner`, which must be of the Python type `wanted`.
fn member<'a>(object: &'a Value, owner: &str, key: &str, wanted: &str) -> Result<&'a Value> {
    let path = if owner.is_empty() { key.to_owned() } else { format!("{owner}.{key}") };
    object.get(key).filter(|value| value.type_name() == wanted).ok_or_else(|| {
        let found = object.get(key).map_or("NoneType", Value::type_name);
        Diagnostic::error(format!("Value contains '{path}' which is '{found}' instead of '{wanted}'."))
    })
}

fn ask_for_host(reading: &Reading, host: &str) -> Result<Option<Value>> {
    let output = Output::of(reading, &["--host", host])?;
    // Upstream's `inventory_script` target matches on these words.
    let refusal = || format!("Inventory script result for host '{host}' could not be parsed as JSON");
    let vars = (!output.stdout.trim().is_empty()).then(|| output.json(reading));
    vars.transpose().map_err(|error| output.explain(error.context(refusal())))
}

/// A stream that is past the limit is closed, which ends a program that has more to say.
fn finish(command: &mut Command) -> io::Result<process::Output> {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let (stdout, stderr) = std::thread::scope(|scope| {
        let complaints = scope.spawn(|| read_as_file(stderr));
        (read_as_file(stdout), complaints.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    Ok(process::Output { status: child.wait()?, stdout: stdout?, stderr: stderr? })
}

impl Output {
    fn of(reading: &Reading, arguments: &[&str]) -> Result<Self> {
        let finished =
            finish(churten_source::environment::command(&reading.path).args(arguments)).map_err(|cause| {
                // Upstream's `inventory_script` target matches on these words.
                let error = format!("Failed to execute inventory script command '{}': {cause}", reading.name);
                Diagnostic::error(error).help("if the file is no program, take away its permission to execute")
            })?;
        let failed = Self { stdout: String::new(), stderr: String::from_utf8_lossy(&finished.stderr).into_owned() };
        let problem = match (finished.status.code(), String::from_utf8(finished.stdout)) {
            (Some(0), Ok(stdout)) => return Ok(Self { stdout, ..failed }),
            // Upstream's `inventory_script` target matches on these words.
            (Some(0), Err(_)) => "result contained characters that cannot be interpreted as UTF-8".to_owned(),
            (Some(code), _) => format!("returned non-zero exit code {code}"),
            (None, _) => format!("was ended by {}", finished.status),
        };
        Err(failed.explain(Diagnostic::error(format!("Inventory script {problem}."))))
    }

    fn explain(&self, error: Diagnostic) -> Diagnostic {
        match self.stderr.trim() {
            "" => error,
            stderr => error.note(format!("Standard error from inventory script:\n{stderr}")),
        }
    }

    /// The output often holds passwords, so that no diagnostic may quote it: its values point at an empty source.
    fn json(&self, reading: &Reading) -> Result<Value> {
        let name = format!("<inventory script output from '{}'>", reading.name);
        let origin = Source::named(&name, "").register().span(0..0);
        let value = churten_yaml::load_json(Source::named(name, &*self.stdout).of_values().register(), true);
        Ok(value.map_err(|error| Diagnostic::error(&*error.message))?.map_text(&|text: &Text| text.clone().at(origin)))
    }

    fn listing(&self, reading: &Reading) -> Result<Map> {
        let undecodable = |reason: String| Diagnostic::error(format!("{NO_DECODER}: {reason}"));
        // Upstream's `inventory_script` target matches on these words.
        let value =
            self.json(reading).map_err(|cause| undecodable(format!("Value could not be parsed as JSON: {cause}")))?;
        let Value::Map(listing) = &value else {
            return Err(undecodable(format!("Value is '{}' instead of 'dict'.", value.type_name())));
        };
        if ["__ansible_vault", "__ansible_unsafe"].iter().any(|marker| listing.contains_key(marker)) {
            // Upstream's `inventory_script` target matches on these words.
            return Err(Diagnostic::error(
                "Inventory script result could not be parsed as JSON: a marked value is no string",
            ));
        }
        check_profile(&value).map_err(|cause| undecodable(cause.to_string()))?;
        Ok(listing.clone())
    }
}

/// `_meta.profile` names the dialect of JSON, of which there is one.
fn check_profile(listing: &Value) -> Result<()> {
    if listing.get("_meta").is_none() || member(listing, "", "_meta", "dict")?.get("profile").is_none() {
        return Ok(());
    }
    match member(member(listing, "", "_meta", "dict")?, "_meta", "profile", "str")?.to_text().as_str() {
        "inventory_legacy" => Ok(()),
        name if name.starts_with("inventory_") => Err(Diagnostic::error(format!("Unknown profile name '{name}'."))),
        // Upstream's `inventory_script` target matches on these words.
        name => Err(Diagnostic::error(format!("Non-inventory profile '{name}' is not allowed."))),
    }
}
