//! ansible-core's side of a comparison.

use std::ffi::OsString;
use std::io::{Read, Seek, Write};
use std::process::{Command, Stdio};

use churten_config::Config;
use churten_source::{Diagnostic, Result, secrets};
use churten_value::{Text, Value, bytes, json, map};
use churten_vault::Keyring;

use super::recording::Recording;
use crate::passwords::Passwords;

/// The exit codes with which a run has come to its recap: success, failed hosts, unreachable hosts.
const ENDINGS: [i32; 3] = [0, 2, 4];
const LAST_LINES: usize = 20;

/// Runs `ansible-playbook --check --diff` with `arguments`. From then on its secrets are masked.
pub fn run(config: &Config, arguments: &[OsString], passwords: &Passwords) -> Result<Recording> {
    let failure =
        |cause: std::io::Error| Diagnostic::error(format!("cannot run ansible-core's ansible-playbook: {cause}"));
    let vault =
        Keyring::installed().secrets().iter().map(|it| vec![Text::from(&it.id), Text::from_bytes(&it.password)]);
    let given = map! {
        "callback" => include_str!("../../../python/callback_plugins/churten_events.py"),
        "password" => passwords.login.clone(),
        "become_password" => passwords.privilege.clone(),
        "vault" => vault.collect::<Value>(),
    };
    // A file, since a program that a task leaves running could hold a pipe open.
    let mut printed = tempfile::tempfile().map_err(failure)?;
    let mut command = Command::new(&churten_python::installation(config)?.interpreter);
    // `-P` keeps the working directory's files from being imported.
    command.args(["-P", "-c", include_str!("../../../python/compare.py")]).args(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(printed.try_clone().map_err(failure)?);
    let mut child = command.spawn().map_err(failure)?;
    if let Some(mut input) = child.stdin.take() {
        // If it has ended already, its exit code says more than a broken pipe would.
        _ = input.write_all(json::to_string(&given.into(), &json::Style::default()).as_bytes());
    }
    let output = child.wait_with_output().map_err(failure)?;

    let mut recording = Recording::default();
    for event in bytes::decode(&output.stdout).lines().filter_map(|line| json::parse(line).ok()) {
        event
            .get("secrets")
            .into_iter()
            .flat_map(Value::as_items)
            .filter_map(Value::as_str)
            .for_each(secrets::register);
        recording.add(&event);
    }
    let mut text = Vec::new();
    printed.rewind().and_then(|()| printed.read_to_end(&mut text)).map_err(failure)?;
    if output.status.code().is_some_and(|code| ENDINGS.contains(&code)) && recording.is_whole {
        return Ok(recording);
    }
    let text = secrets::mask(&bytes::decode(&text)).into_owned();
    let lines: Vec<&str> = text.trim().lines().collect();
    let last_lines = lines[lines.len().saturating_sub(LAST_LINES)..].join("\n");
    Err(Diagnostic::error(format!("ansible-core could not run the playbook ({}):\n{last_lines}", output.status)))
}
