//! System V init scripts, and their links in the runlevel directories.

use std::path::{Path, PathBuf};

use churten_pystd::glob::{escape, glob};

use crate::{Context, Failure, Output, Program};

pub fn path(name: &str) -> PathBuf {
    Path::new("/etc/init.d").join(name)
}

/// `service` runs the script in a clean environment, and knows when systemd has taken it over.
pub fn through_service<'a>(context: &'a Context, name: &str) -> Program<'a> {
    context.tool("service").map_or_else(|_| context.program(path(name)), |service| service.arg(name))
}

/// Whether a start link exists in the runlevel, or with `?` in any.
pub fn is_enabled(name: &str, runlevel: &str) -> bool {
    has_link('S', name, runlevel)
}

pub fn has_link(kind: char, name: &str, runlevel: &str) -> bool {
    let parent = if Path::new("/etc/rc0.d").is_dir() { "/etc" } else { "/etc/init.d" };
    !glob(format!("{parent}/rc{runlevel}.d/{kind}??{}", escape(name))).is_empty()
}

/// Whether the command line of any process holds `pattern`.
pub fn has_process(context: &Context, pattern: &str) -> Result<bool, Failure> {
    let listing = context.tool("ps")?.arg("auxww").query_checked()?;
    Ok(listing.stdout_text().lines().any(|line| line.contains(pattern) && !line.contains("pattern=")))
}

/// What a script's answer to `status` means, if it can be told. Many ignore the exit statuses that the LSB sets.
pub fn is_running(name: &str, status: &Output) -> Option<bool> {
    if matches!(status.rc, 1..=4 | 69) {
        return Some(false);
    }
    let text = status.stdout_text();
    let words = text.to_lowercase().replace(&name.to_lowercase(), "");
    let says =
        |phrases: &[&str]| text.matches('\n').count() <= 1 && phrases.iter().any(|phrase| words.contains(phrase));
    if says(&["stop", "is dead", "dead but", "could not access pid file"]) {
        Some(false)
    } else if says(&["run"]) {
        Some(!says(&["not "]))
    } else {
        (status.success() || (says(&["start"]) && !says(&["not "])) || (name == "iptables" && text.contains("ACCEPT")))
            .then_some(true)
    }
}
