//! What sudo reads: `sudo.conf`, its plugin, and sudoers with all that it includes or names.

use std::path::Path;
use std::time::Duration;

use super::accounts::name_services;
use super::inputs::{Inputs, host_name};

/// A limit on a command's time must count for each task, and a rule with dates can lapse between two.
const TIMED_SETTINGS: [&str; 4] = ["command_timeout", "TIMEOUT", "NOTBEFORE", "NOTAFTER"];

/// These have sudo consult something that is not followed here.
const OPEN_ENDED_SETTINGS: [&str; 4] = ["group_plugin", "pam_service", "runchroot", "CHROOT"];

/// These name paths that sudo does not read.
const UNREAD_PATH_SETTINGS: [&str; 2] = ["logfile", "secure_path"];

pub fn watch(inputs: &mut Inputs) {
    for line in inputs.read("/etc/sudo.conf").lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        if words.first() == Some(&"Plugin") && words.get(2..) != Some(&["sudoers.so"]) {
            inputs.note_hidden_settings();
        }
    }
    for plugin in ["/usr/libexec/sudo/sudoers.so", "/usr/lib/sudo/sudoers.so"] {
        inputs.watch_program(plugin);
    }
    // Rules can name hosts and netgroups.
    inputs.watch("/etc/hosts");
    inputs.watch("/etc/netgroup");
    for service in name_services("sudoers") {
        let is_idle = service == "sss" && inputs.read("/etc/sssd/sssd.conf").is_empty();
        if service != "files" && !is_idle {
            inputs.note_hidden_settings();
        }
    }
    if !Path::new("/etc/sudoers").exists() {
        inputs.note_hidden_settings();
    }
    follow(inputs, Path::new("/etc/sudoers"));
}

fn follow(inputs: &mut Inputs, path: &Path) {
    let text = inputs.read(path).replace("\\\n", " ");
    for line in text.lines().map(str::trim) {
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let included = || path.with_file_name("").join(unquoted(rest).replace("%h", &short_host_name()));
        match keyword {
            "@include" | "#include" => follow(inputs, &included()),
            "@includedir" | "#includedir" => {
                for file in inputs.list(included()) {
                    follow(inputs, &file);
                }
            }
            _ if is_comment(line) => {}
            _ => watch_rule(inputs, line),
        }
    }
}

/// A setting counts whoever it is for: it costs only speed to take another user's for our own.
fn watch_rule(inputs: &mut Inputs, line: &str) {
    for word in line.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_') {
        if TIMED_SETTINGS.contains(&word) {
            inputs.limit_age(Duration::ZERO);
        } else if OPEN_ENDED_SETTINGS.contains(&word) {
            inputs.has_unknown = true;
        }
    }
    if !line.starts_with("Defaults") {
        return;
    }
    for (before, value) in line.split(',').filter_map(|setting| setting.split_once('=')) {
        let name = before.split_whitespace().last().unwrap_or_default();
        let value = unquoted(value);
        if value.starts_with('/') && !UNREAD_PATH_SETTINGS.contains(&name) {
            inputs.watch(value);
        }
    }
}

/// `#1000` is a user's id.
fn is_comment(line: &str) -> bool {
    line.strip_prefix('#').is_some_and(|rest| !rest.starts_with(|letter: char| letter.is_ascii_digit()))
}

/// The first word, which may be in quotes or have escaped spaces.
fn unquoted(text: &str) -> String {
    let text = text.trim();
    match text.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next().unwrap_or_default().into(),
        None => text.replace("\\ ", "\0").split_whitespace().next().unwrap_or_default().replace('\0', " "),
    }
}

fn short_host_name() -> String {
    String::from_utf8_lossy(&host_name()).split('.').next().unwrap_or_default().into()
}
