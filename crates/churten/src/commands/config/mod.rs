//! `churten config`. The base settings are ours; what Python plugins declare is asked of ansible-core.

mod declared;
mod dump;
mod init;
mod validate;

use churten_config::{Config, ConfigFile, Environment};
use churten_source::{Diagnostic, Result};
use churten_value::{Value, json};
use churten_yaml::DumpOptions;
use clap::{Args, Subcommand, ValueEnum};

use super::{Invocation, Tool};
use crate::flags::misuse;
use crate::{handover, screen, version};

/// Show and check settings
#[derive(Args)]
pub struct ConfigCommand {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Describe every setting
    List {
        #[command(flatten)]
        scope: Scope,
        #[arg(short, long, default_value = "yaml", value_parser = ["json", "yaml"])]
        format: String,
    },
    /// Show each setting's value, and where it was set
    Dump {
        #[command(flatten)]
        scope: Scope,
        /// Leave out the settings that are at their defaults
        #[arg(long, visible_alias = "changed-only")]
        only_changed: bool,
        #[arg(short, long, default_value = "display", value_parser = ["json", "yaml", "display"])]
        format: String,
    },
    /// Show the configuration file
    View {
        #[command(flatten)]
        scope: Scope,
    },
    /// Write every setting at its default, to start a configuration from
    Init {
        #[command(flatten)]
        scope: Scope,
        #[arg(short, long, value_enum, default_value_t)]
        format: Place,
        /// Make each setting a comment
        #[arg(long)]
        disabled: bool,
    },
    /// Look for unknown keys in the configuration file, or unknown ANSIBLE_* variables
    Validate {
        #[command(flatten)]
        scope: Scope,
        #[arg(short, long, default_value = "ini", value_parser = ["ini", "env"])]
        format: String,
    },
}

#[derive(Args)]
struct Scope {
    /// The configuration file to use instead of the first that is found
    #[arg(short, long, value_name = "FILE")]
    config: Option<String>,
    /// Only the base settings, or one kind of plugin's. Defaults to 'all'
    #[arg(short = 't', long = "type", default_value = "all", hide_default_value = true, value_parser = [
        "all", "base", "become", "cache", "callback", "cliconf", "connection", "httpapi", "inventory", "lookup",
        "netconf", "shell", "vars",
    ])]
    kind: String,
    /// Only these plugins of that kind
    plugins: Vec<String>,
}

/// Where a setting can be written.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Place {
    #[default]
    Ini,
    Env,
    Vars,
}

impl Tool for ConfigCommand {
    fn run(self, config: Config, invocation: &Invocation) -> Result<u8> {
        let (Action::List { scope, .. }
        | Action::Dump { scope, .. }
        | Action::View { scope }
        | Action::Init { scope, .. }
        | Action::Validate { scope, .. }) = &self.action;
        if !matches!(scope.kind.as_str(), "all" | "base") {
            return handover::become_command(&config, "config", &invocation.arguments);
        }
        version::announce(&config, invocation);
        let config = &scope.config.as_ref().map_or(Ok(config.clone()), |file| with_file(&config, file))?;
        let with_plugins = scope.kind == "all" && churten_python::installation(config).is_ok();
        let declared = || declared::all(config, with_plugins);
        let text = match &self.action {
            Action::List { format, .. } => serialize(&declared()?.into(), format)?,
            Action::Dump { only_changed, format, .. } => dump::render(config, with_plugins, *only_changed, format)?,
            Action::View { .. } => view(config)?,
            Action::Init { format, disabled, .. } => init::render(&declared()?, *format, *disabled),
            Action::Validate { format, .. } => return Ok(validate::run(config, &declared()?, format == "env")),
        };
        screen::page(&text, config);
        Ok(0)
    }
}

fn with_file(config: &Config, name: &str) -> Result<Config> {
    let path = config.expand_path(name);
    if !path.is_file() {
        // Upstream's `ansible` target matches on these words.
        let message = format!("The provided configuration file is missing or not accessible: {}", path.display());
        return Err(misuse(message));
    }
    Config::new(Environment::of_process(), Some(ConfigFile::read(&path)?))
}

fn view(config: &Config) -> Result<String> {
    let path = config
        .file()
        .ok_or_else(|| Diagnostic::error("there is no configuration file: name one with -c or ANSIBLE_CONFIG"))?
        .path();
    std::fs::read_to_string(path).map_err(|cause| Diagnostic::error(format!("cannot read {}: {cause}", path.display())))
}

fn serialize(value: &Value, format: &str) -> Result<String> {
    match format {
        "json" => Ok(json::to_string(value, &json::Style::READABLE)),
        _ => churten_yaml::dump(value, &DumpOptions::block(2)),
    }
}
