//! Work that is handed to ansible-core's own commands, because it is all about Python plugins or Galaxy.

use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use churten_config::Config;
use churten_source::{Diagnostic, Result};
use churten_value::{Value, json};

use crate::screen;

/// Becomes `ansible-NAME`. It returns only if that cannot be started.
pub fn become_command(config: &Config, name: &str, arguments: &[impl AsRef<OsStr>]) -> Result<u8> {
    let mut command = command(config, name)?;
    screen::flush();
    Err(not_started(&command.args(arguments).exec(), name))
}

/// The JSON that `ansible-NAME` prints.
pub fn ask(config: &Config, name: &str, arguments: &[&str]) -> Result<Value> {
    let mut command = command(config, name)?;
    command.args(arguments).env("ANSIBLE_VERBOSITY", "0").stdin(Stdio::null());
    command.envs(config.file().map(|file| ("ANSIBLE_CONFIG", file.path())));
    let output = command.output().map_err(|cause| not_started(&cause, name))?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(Diagnostic::error(format!("ansible-{name} failed: {}", stderr.trim())));
    }
    json::parse(&String::from_utf8_lossy(&output.stdout))
}

/// It is run as a module, since the command of that name may be a link to this program.
fn command(config: &Config, name: &str) -> Result<Command> {
    let mut command = Command::new(&churten_python::installation(config)?.interpreter);
    // `-P` keeps the working directory's files from being imported.
    match name {
        "galaxy" => command.args(["-P", "-c", include_str!("../python/galaxy.py")]),
        "playbook" | "adhoc" | "console" => {
            let start = format!("provide('ansible-{name}')\nfrom ansible.cli.{name} import main\nmain()");
            command.args(["-P", "-c", &format!("{}{start}", churten_python::ASKPASS_SOURCE)])
        }
        _ => command.args(["-P", "-m", &format!("ansible.cli.{name}")]),
    };
    Ok(command)
}

fn not_started(cause: &std::io::Error, name: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot start ansible-core's ansible-{name}: {cause}"))
}
