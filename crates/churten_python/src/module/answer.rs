//! From what a module printed to its result.

use churten_protocol::Output;
use churten_source::{Diagnostic, notices, secrets};
use churten_value::{Map, Text, Value, bytes, json, map};

const NO_TRACEBACK: &str = "(traceback unavailable)";

/// The result has plain values only: `warnings` are strings, `deprecations` maps, and `exception` a traceback.
pub fn read(output: &Output, interpreter: &str, demands_utf8: bool) -> Map {
    let (stdout, stderr) = (Text::from_bytes(&output.stdout), Text::from_bytes(&output.stderr));
    match parse(&stdout, demands_utf8) {
        Ok(result) => tidy(result).with("ansible_parsed", true),
        Err(cause) => {
            let is_missing = ["No such file or directory", "not found", "command not found"]
                .iter()
                .map(|phrase| format!("{interpreter}: {phrase}"))
                .any(|complaint| stderr.contains(&complaint) || stdout.contains(&complaint));
            let message = match is_missing {
                true => format!("The module interpreter '{interpreter}' was not found."),
                false => format!("Module result deserialization failed: {cause}"),
            };
            map! {
                "failed" => true, "msg" => message, "rc" => output.code, "module_stdout" => stdout,
                "module_stderr" => stderr, "exception" => NO_TRACEBACK, "ansible_parsed" => false,
            }
        }
    }
}

/// Shells and libraries print things of their own, so the JSON is looked for between other lines.
fn parse(stdout: &str, demands_utf8: bool) -> Result<Map, String> {
    let lines: Vec<_> = stdout.lines().skip_while(|line| !line.trim_start().starts_with('{')).collect();
    if lines.is_empty() {
        return Err("the module printed no JSON object".into());
    }
    let last = lines
        .iter()
        .rposition(|line| line.trim_end().ends_with('}'))
        .ok_or("the module's JSON object is never closed")?;
    let (text, junk) = (lines[..=last].join("\n"), lines[last + 1..].join("\n"));
    let Value::Map(result) = json::parse(&text).map_err(|error| error.message.clone())? else {
        return Err("the JSON is not an object".into());
    };
    for secret in result.get("_ansible_new_secrets").map_or(&[][..], Value::as_items) {
        secrets::register(&secret.to_string());
    }
    if !junk.trim().is_empty() {
        // Upstream's `async_extra_data` target matches on these words.
        notices::warn(Diagnostic::warning(format!("Module invocation had junk after the JSON data: {junk}")));
    }
    let may_be_invalid = demands_utf8 && (text.contains("\\udc") || !text.is_ascii());
    match may_be_invalid.then(|| result.values().find_map(invalid_text)).flatten() {
        // Upstream's `expect` target matches on these words.
        Some(_) => Err("Refusing to deserialize an invalid UTF8 string value".into()),
        None => Ok(result),
    }
}

fn invalid_text(value: &Value) -> Option<&Value> {
    match value {
        Value::Str(text) => text.chars().any(|character| bytes::escaped_byte(character).is_some()).then_some(value),
        Value::List(items) => items.iter().find_map(invalid_text),
        Value::Map(members) => members.keys().chain(members.values()).find_map(invalid_text),
        _ => None,
    }
}

/// Also for a result that was read back from an async job's file.
pub fn tidy(result: Map) -> Map {
    let mut tidied = Map::with_capacity(result.len());
    for (key, value) in result.iter() {
        match key.as_str().unwrap_or_default() {
            "_ansible_new_secrets" => value.as_items().iter().for_each(|it| secrets::register(&it.to_string())),
            "_ansible_suppress_tmpdir_delete" => {}
            name if name.starts_with("_ansible_") => {
                notices::warn(Diagnostic::warning(format!("Removed reserved key '{name}' from module result.")));
            }
            _ => _ = tidied.insert(key, plain(value)),
        }
    }
    // Playbooks know this name from when `results` was kept for loops alone.
    let results = tidied.get("results").filter(|results| results.as_list().is_none()).cloned();
    tidied.extend(results.map(|results| ("ansible_module_results", results)));
    // A module that raised has only this to say why.
    if let Some(event) = result.get("exception").and_then(|exception| exception.get("event")) {
        tidied.set_default("msg", message(event));
    }
    if let Some(Value::Map(facts)) = tidied.get_mut("ansible_facts") {
        let is_ours = |name: &str| name.trim_start_matches("ansible_").starts_with("discovered_interpreter_");
        facts.retain(|name, _| !name.as_str().is_some_and(is_ours));
    }
    tidied
}

/// Replaces the objects that ansible-core's library serialises with what playbooks see of them.
fn plain(value: &Value) -> Value {
    let Value::Map(members) = value else {
        return value.as_list().map_or_else(|| value.clone(), |items| items.iter().map(plain).collect());
    };
    let event = value.get("event").unwrap_or(&Value::None);
    match members.get_str("__ansible_type") {
        Some("WarningSummary") => message(event).into(),
        Some("DeprecationSummary") => deprecation(members, event).into(),
        Some("ErrorSummary") => traceback(event).into(),
        Some(_) if members.contains_key("value") => members.get("value").map(plain).unwrap_or_default(),
        Some(_) if members.contains_key("iso8601") => members.get("iso8601").cloned().unwrap_or_default(),
        _ => {
            Value::Map(members.iter().filter(|(key, _)| *key != "__ansible_type").map(|(k, v)| (k, plain(v))).collect())
        }
    }
}

/// An event and those that caused it, outermost first.
fn causes(event: &Value) -> impl Iterator<Item = &Value> {
    std::iter::successors(Some(event), |event| {
        event.get("chain").filter(|chain| chain.get("follow").is_none_or(Value::is_truthy))?.get("event")
    })
}

fn message(event: &Value) -> String {
    let parts: Vec<_> = causes(event).filter_map(|event| event.get("msg")?.as_str()).collect();
    parts.into_iter().rev().fold(String::new(), |cause, outer| match outer.ends_with(&cause) {
        true => outer.to_owned(),
        false => format!("{}: {cause}", outer.trim_end_matches(['.', ' '])),
    })
}

fn traceback(event: &Value) -> String {
    let parts: Vec<_> = causes(event).filter_map(|event| event.get("formatted_traceback")?.as_str()).collect();
    if parts.is_empty() { NO_TRACEBACK.into() } else { parts.into_iter().rev().collect::<Vec<_>>().join("\n") }
}

fn deprecation(summary: &Map, event: &Value) -> Map {
    let deprecator = summary.get("deprecator").map(plain).unwrap_or_default();
    let name = deprecator.get("resolved_name").and_then(Value::as_str);
    let collection = name.map(|name| name.split('.').take(2).collect::<Vec<_>>().join("."));
    let deadline = if summary.is_true("date") { "date" } else { "version" };
    map! { "msg" => message(event), "collection_name" => collection, deadline => summary.get(deadline).cloned() }
        .with("deprecator", deprecator)
}
