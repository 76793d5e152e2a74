//! Asking and telling systemd.

use std::path::Path;

use churten_params::Choice;
use churten_value::Map;

use crate::{Context, Failure, Output, Program, probe};

const JOURNAL_LINES: &str = "10";

#[derive(Choice, Clone, Copy, PartialEq)]
pub enum Scope {
    System,
    User,
    Global,
}

pub struct Systemctl<'a> {
    context: &'a Context,
    program: Program<'a>,
    scope: Scope,
}

/// The answer of `is-enabled`.
pub struct Enablement {
    pub rc: i32,
    pub word: String,
    /// Enabling has made links for it, or for the units that it stands for.
    pub has_links: bool,
}

impl<'a> Systemctl<'a> {
    pub fn new(context: &'a Context, scope: Scope, flags: &[&str]) -> Result<Self, Failure> {
        let mut program = context.tool("systemctl")?.flag(&format!("--{scope}"), scope != Scope::System).args(flags);
        if context.env("XDG_RUNTIME_DIR").is_none() {
            program = program.env("XDG_RUNTIME_DIR", format!("/run/user/{}", rustix::process::geteuid().as_raw()));
        }
        Ok(Systemctl { context, program, scope })
    }

    pub fn command(&self) -> Program<'a> {
        self.program.clone()
    }

    pub fn ask(&self, verb: &str, unit: &str) -> Result<Output, Failure> {
        self.command().args([verb, "--", unit]).query()
    }

    /// Changes the unit. In check mode there is no output.
    pub fn tell(&self, verb: &str, unit: &str) -> Result<Option<Output>, Failure> {
        self.context.change_with(&self.command().args([verb, "--", unit]))
    }

    /// The unit's properties, or `None` if no systemd answers, as in a chroot.
    pub fn show(&self, unit: &str) -> Result<Option<Map>, Failure> {
        let output = self.ask("show", unit)?;
        let mut properties = parse_properties(&output.stdout_text());
        // Some versions give up halfway, on a property that their own bus library cannot read.
        if output.stderr_text().contains("Failed to parse bus message") {
            properties.insert("ActiveState", self.ask("is-active", unit)?.stdout_text().trim_end());
            properties.set_default("LoadState", "loaded");
            return Ok(Some(properties));
        }
        Ok(Some(properties).filter(|properties| output.success() && !properties.is_empty()))
    }

    pub fn enablement(&self, unit: &str, properties: &Map) -> Result<Enablement, Failure> {
        if self.scope == Scope::System && is_plainly_enabled(properties) {
            return Ok(Enablement { rc: 0, word: "enabled".to_owned(), has_links: true });
        }
        let output = self.command().args(["is-enabled", "--full", "--", unit]).query()?;
        let text = output.stdout_text();
        // The links are indented. The helper for init scripts may have more to say before the word.
        let word = text.lines().rfind(|line| !line.is_empty() && !line.starts_with(' ')).unwrap_or_default();
        let has_links = text.lines().any(|line| line.starts_with(' '));
        Ok(Enablement { rc: output.rc, word: word.to_owned(), has_links })
    }

    /// A failure that ends with the unit's last words, which otherwise take another login to find.
    pub fn failure_with_journal(&self, unit: &str, message: String) -> Failure {
        let selector = if self.scope == Scope::User { "--user-unit" } else { "--unit" };
        let options = ["--quiet", "--no-pager", "--lines", JOURNAL_LINES, selector, unit];
        let journal = self.context.tool("journalctl").ok().and_then(|journalctl| journalctl.args(options).read());
        match journal.filter(|lines| !lines.trim().is_empty()) {
            Some(lines) => {
                Failure::new(format!("{}\nThe last lines of its journal:\n{}", message.trim_end(), lines.trim_end()))
            }
            None => Failure::new(message),
        }
    }
}

/// systemd remembers `UnitFileState` until it is reloaded, so its word counts only if the disk still agrees.
fn is_plainly_enabled(properties: &Map) -> bool {
    let property = |name| properties.get_str(name).unwrap_or_default();
    let (unit, configuration) = (property("Id"), Path::new("/etc/systemd/system"));
    let is_wanted_by = |target| configuration.join(format!("{target}.wants/{unit}")).exists();
    let is_masked = |directory: &Path| probe::link_name(directory.join(unit)).as_deref() == Some("null");
    property("UnitFileState") == "enabled"
        && property("Names") == unit
        && property("WantedBy").split(' ').any(is_wanted_by)
        && ![configuration, Path::new("/run/systemd/system")].into_iter().any(is_masked)
}

/// One `Name=value` to a line, except that the braces of an `Exec` property can span lines.
fn parse_properties(listing: &str) -> Map {
    let mut properties = Map::with_capacity(320);
    let mut lines = listing.lines();
    while let Some(line) = lines.next() {
        let Some((name, value)) = line.split_once('=') else { continue };
        let mut value = value.to_owned();
        while name.starts_with("Exec") && value.starts_with('{') && !value.trim_end().ends_with('}') {
            let Some(more) = lines.next() else { break };
            value.extend(["\n", more]);
        }
        properties.insert(name, value.trim());
    }
    properties
}
