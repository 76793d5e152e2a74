//! `ansible.posix.sysctl`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use churten_params::{Params, Returned};

use super::{is_literal, read_text, require, require_plain_lines};
use crate::files::{EditLock, write_atomically};
use crate::{CheckMode, Context, Failure, Module, Presence, Program, Reach, Success};

/// Keep a kernel setting in a file of settings, and in the running kernel.
#[derive(Params)]
#[params(required_if(state = "present", value))]
pub struct Sysctl {
    /// The setting, such as `vm.swappiness`.
    #[param(alias = "key")]
    name: String,
    /// Its value. Words such as `yes` and `false` become 1 and 0.
    #[param(alias = "val")]
    value: Option<String>,
    /// Whether the file should have the setting.
    #[param(default = "present")]
    state: Presence,
    /// Load the file if it has changed, or if the kernel has another value.
    #[param(default = true)]
    reload: bool,
    /// Set the kernel's value directly.
    sysctl_set: bool,
    /// Pass over settings that the kernel does not have.
    ignoreerrors: bool,
    /// The file.
    #[param(default = "/etc/sysctl.conf")]
    sysctl_file: PathBuf,
}

impl Module for Sysctl {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = &[];

    fn run(self, context: &Context) -> Result<Success, Failure> {
        require_plain_lines(self.value.iter().chain([&self.name]))?;
        let name = self.name.trim();
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_-./".contains(letter);
        let is_usual = name.starts_with(char::is_alphabetic) && name.chars().all(is_in_name) && !name.contains("..");
        require(is_usual, "the name is an unusual one")?;
        require(context.find_executable("sysctl").is_some(), "there is no `sysctl`")?;
        let wanted = self.wanted()?;

        let _lock = EditLock::acquire(context, &self.sysctl_file)?;
        let text = read_text(context, &self.sysctl_file)?.unwrap_or_default();
        let stored = text.lines().filter_map(setting).rfind(|(key, _)| *key == name).map(|(_, value)| value);
        require(stored != Some(""), "the file has the setting without a value")?;
        let needs_edit = stored != wanted;

        let (mut needs_reload, mut needs_setting) = (self.reload && needs_edit, false);
        if let Some(wanted) = wanted.filter(|_| self.reload || self.sysctl_set) {
            let running = running_value(context, name)?;
            let agrees = running.as_ref().is_some_and(|value| value.split_whitespace().eq(wanted.split_whitespace()));
            require(running.is_some() || !self.sysctl_set, "the kernel's value cannot be read")?;
            needs_reload |= self.reload && !agrees;
            needs_setting = self.sysctl_set && !agrees;
        }

        if let Some(wanted) = wanted.filter(|_| needs_setting) {
            let program = self.program(context)?.arg("-w").arg(format!("{name}={wanted}"));
            apply(context, &program, &format!("setting {name} failed"))?;
            context.foresee_state(&subject(name), wanted);
        }
        let text = if needs_edit { edited(&text, name, wanted) } else { text };
        if needs_edit && let Some(change) = context.change()? {
            write_atomically(change, &self.sysctl_file, text.as_bytes())?;
        }
        if needs_reload {
            let program = self.program(context)?.arg("-p").arg(&self.sysctl_file);
            // Roles match on these words to forgive a container.
            apply(context, &program, "Failed to reload sysctl")?;
            for (name, value) in text.lines().filter_map(setting) {
                context.foresee_state(&subject(name), value);
            }
        }
        Ok(Success::unchanged())
    }
}

impl Sysctl {
    /// `None` if the setting should be absent.
    fn wanted(&self) -> Result<Option<&str>, Failure> {
        let Some(value) = self.value.as_deref().filter(|_| self.state == Presence::Present) else {
            require(self.state == Presence::Absent, "there is no value")?;
            return Ok(None);
        };
        let value = match value.to_lowercase().as_str() {
            "y" | "yes" | "on" | "t" | "true" => "1",
            "n" | "no" | "off" | "f" | "false" => "0",
            _ => value.trim(),
        };
        require(!value.is_empty(), "the value is blank")?;
        require(!self.sysctl_set || is_literal(value) && !value.contains(['"', '\\']), "the value needs quoting")?;
        Ok(Some(value))
    }

    fn program<'a>(&self, context: &'a Context) -> Result<Program<'a>, Failure> {
        Ok(context.tool("sysctl")?.untranslated().flag("-e", self.ignoreerrors))
    }
}

fn setting(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once('=').filter(|_| !line.trim_start().starts_with(['#', ';']))?;
    Some((key.trim(), value.trim()))
}

/// The whole file is tidied: it loses its spaces, and of each setting all lines but the first.
fn edited(text: &str, name: &str, wanted: Option<&str>) -> String {
    let own_line = wanted.map(|value| format!("{name}={value}\n")).unwrap_or_default();
    let mut seen = HashSet::new();
    let mut new = String::new();
    for line in text.lines() {
        match setting(line) {
            None => new.extend([line.trim(), "\n"]),
            Some((key, _)) if !seen.insert(key) => {}
            Some((key, _)) if key == name => new.push_str(&own_line),
            Some((key, value)) => new.extend([key, "=", value, "\n"]),
        }
    }
    if !seen.contains(name) {
        new.push_str(&own_line);
    }
    new
}

/// What a plan's forecast calls the kernel's value.
fn subject(name: &str) -> String {
    format!("sysctl {}", name.replace('/', "."))
}

/// `sysctl` is asked only where the kernel's own file does not tell.
fn running_value(context: &Context, name: &str) -> Result<Option<String>, Failure> {
    if let Some(value) = context.foreseen_state(&subject(name)) {
        return Ok(Some(value));
    }
    if !name.contains('/')
        && let Ok(value) = std::fs::read_to_string(Path::new("/proc/sys").join(name.replace('.', "/")))
    {
        return Ok(Some(value));
    }
    Ok(context.tool("sysctl")?.untranslated().args(["-e", "-n", name]).read())
}

fn apply(context: &Context, program: &Program, failure: &str) -> Result<(), Failure> {
    context.foresee_command(program);
    // A plan knows what the program does.
    let Some(change) = context.change()?.filter(|change| !change.is_foreseen()) else { return Ok(()) };
    let output = program.run(change)?;
    let complaints = output.stderr_text();
    // Some versions exit with zero after these.
    let is_refusal = |line: &str| {
        let reason = line.strip_prefix("sysctl: setting key \"").and_then(|rest| rest.split_once("\": "));
        matches!(reason, Some((_, "Invalid argument" | "Read-only file system")))
    };
    if output.success() && !complaints.lines().any(is_refusal) {
        return Ok(());
    }
    Err(Failure::new(format!("{failure}: {}{complaints}", output.stdout_text())))
}
