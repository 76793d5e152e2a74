//! What `--version` says.

use churten_config::{ANSIBLE_VERSION, Config};
use churten_value::Value;

use crate::commands::Invocation;
use crate::screen;

/// Through a link, the first line and the names of the others are those that tools parse.
pub fn describe(config: &Config, invocation: &Invocation) -> String {
    let own = env!("CARGO_PKG_VERSION");
    let mut lines = match invocation.is_through_link {
        true => vec![format!("{} [core {ANSIBLE_VERSION}]", invocation.program), format!("churten version = {own}")],
        false => vec![format!("churten {own}"), format!("follows ansible-core = {ANSIBLE_VERSION}")],
    };
    let collections: Vec<_> = config.paths.collections.iter().map(|directory| directory.to_string_lossy()).collect();
    let python = churten_python::installation(config).ok();
    lines.extend([
        format!("config file = {}", Value::from(config.file().map(|file| file.path().to_owned()))),
        format!("configured module search path = {}", Value::from(config.paths.modules.clone())),
        format!("ansible python module location = {}", Value::from(python.map(|python| &python.core_dir))),
        format!("ansible collection location = {}", collections.join(":")),
        format!("executable location = {}", Value::from(std::env::current_exe().ok())),
        match python {
            Some(python) => format!("python = {} (ansible-core {})", python.interpreter.display(), python.version),
            None => "python = None (only third-party modules and plugins need one)".to_owned(),
        },
    ]);
    lines.join("\n  ")
}

/// What `-v` and `-vv` show before a command starts its work.
pub fn announce(config: &Config, invocation: &Invocation) {
    if config.output.verbosity.max(config.output.log_verbosity.unwrap_or(0)) >= 2 {
        screen::say(2, describe(config, invocation));
    }
    let file = config.file().map(|file| format!("Using {} as config file", file.path().display()));
    screen::say(1, file.unwrap_or_else(|| "No config file found; using defaults".into()));
}
