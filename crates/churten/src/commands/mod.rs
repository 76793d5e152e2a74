//! The table of commands, and choosing one by the first argument or by the name of a link.

mod adhoc;
mod check;
mod compare;
mod completions;
mod config;
mod console;
mod doc;
mod explain;
mod galaxy;
mod inventory;
mod link;
mod lsp;
mod manual;
mod plan;
mod playbook;
mod pull;
mod vault;

use std::ffi::OsString;
use std::path::Path;

use churten_config::Config;
use churten_report::stdio::Stream;
use churten_source::Result;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches};

use crate::{flags, screen, untrusted, version};

/// Each command, and the Ansible command that it stands in for.
pub const COMMANDS: &[Entry] = &[
    Entry::of::<playbook::PlaybookCommand>("playbook", Some("ansible-playbook")),
    Entry::of::<adhoc::Adhoc>("adhoc", Some("ansible")),
    Entry::of::<inventory::InventoryCommand>("inventory", Some("ansible-inventory")),
    Entry::of::<config::ConfigCommand>("config", Some("ansible-config")),
    Entry::of::<doc::Doc>("doc", Some("ansible-doc")),
    Entry::of::<galaxy::Galaxy>("galaxy", Some("ansible-galaxy")),
    Entry::of::<console::ConsoleCommand>("console", Some("ansible-console")),
    Entry::of::<pull::Pull>("pull", Some("ansible-pull")),
    Entry::of::<explain::Explain>("explain", None),
    Entry::of::<vault::Vault>("vault", Some("ansible-vault")),
    Entry::of::<check::Check>("check", None),
    Entry::of::<plan::Plan>("plan", None),
    Entry::of::<lsp::Lsp>("lsp", None),
    Entry::of::<compare::Compare>("compare", None),
    Entry::of::<link::Link>("link", None),
    Entry::of::<completions::Completions>("completions", None),
    Entry::of::<manual::Manual>("manual", None),
];

/// A command: its flags, and what it does with them. The struct's doc comment is its help.
pub trait Tool: clap::Args {
    /// For a command whose exit codes say something else than those of Ansible's errors.
    const EXIT_ON_ERROR: Option<u8> = None;

    /// For a command that people use on a project which they do not trust yet.
    const ONLY_READS: bool = false;

    /// Returns the exit code. `config` has `-v` applied already.
    fn run(self, config: Config, invocation: &Invocation) -> Result<u8>;
}

/// How a command was called.
pub struct Invocation {
    /// Such as `churten playbook` or `ansible-playbook`.
    pub program: String,
    pub is_through_link: bool,
    /// What follows the program.
    pub arguments: Vec<OsString>,
}

pub struct Entry {
    pub name: &'static str,
    pub link: Option<&'static str>,
    exit_on_error: Option<u8>,
    only_reads: bool,
    add_flags: fn(clap::Command) -> clap::Command,
    run: fn(&ArgMatches, Config, &Invocation) -> Result<u8>,
}

impl Entry {
    const fn of<T: Tool>(name: &'static str, link: Option<&'static str>) -> Self {
        let run = |matches: &ArgMatches, config, invocation: &Invocation| {
            T::from_arg_matches(matches).unwrap_or_else(|error| error.exit()).run(config, invocation)
        };
        Self { name, link, exit_on_error: T::EXIT_ON_ERROR, only_reads: T::ONLY_READS, add_flags: T::augment_args, run }
    }

    /// The command's flags, read as Python's `argparse` would: cut short, or given twice.
    pub fn definition(&self, name: &str) -> clap::Command {
        let command = with_version(clap::Command::new(name.to_owned())).arg(flags::verbose());
        (self.add_flags)(command).infer_long_args(true).args_override_self(true)
    }

    fn call(&self, invocation: Invocation) -> Result<u8> {
        match (self.parse_and_run(invocation), self.exit_on_error) {
            (Err(error), Some(code)) => {
                screen::error(error);
                Ok(code)
            }
            (outcome, _) => outcome,
        }
    }

    fn parse_and_run(&self, invocation: Invocation) -> Result<u8> {
        let definition = self.definition(&invocation.program).no_binary_name(true);
        let matches = match definition.try_get_matches_from(&invocation.arguments) {
            Ok(matches) => matches,
            Err(error) => return not_run(&error, &invocation),
        };
        let mut config = Config::load()?;
        config.output.verbosity += usize::from(matches.get_count("verbose"));
        if self.only_reads {
            untrusted::drop_log(&mut config);
        }
        screen::open(&config);
        (self.run)(&matches, config, &invocation)
    }
}

/// `churten` itself, with every command under it.
pub fn definition() -> clap::Command {
    with_version(clap::Command::new("churten"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommands(COMMANDS.iter().map(|entry| entry.definition(entry.name)))
        .subcommand_required(true)
        .arg_required_else_help(true)
}

pub fn dispatch(mut arguments: Vec<OsString>) -> Result<u8> {
    let program = if arguments.is_empty() { OsString::new() } else { arguments.remove(0) };
    let called_as = Path::new(&program).file_name().and_then(|name| name.to_str()).unwrap_or_default();
    if let Some(entry) = COMMANDS.iter().find(|entry| entry.link == Some(called_as)) {
        churten_source::Source::show_whole_paths();
        return entry.call(Invocation { program: called_as.to_owned(), is_through_link: true, arguments });
    }
    if let Some(entry) = COMMANDS.iter().find(|entry| arguments.first().is_some_and(|first| first == entry.name)) {
        arguments.remove(0);
        return entry.call(Invocation {
            program: format!("churten {}", entry.name),
            is_through_link: false,
            arguments,
        });
    }
    let invocation = Invocation { program: "churten".into(), is_through_link: false, arguments };
    let mut definition = definition().no_binary_name(true);
    let error = definition.try_get_matches_from_mut(&invocation.arguments).err();
    not_run(
        &error.unwrap_or_else(|| definition.error(ErrorKind::MissingSubcommand, "the command comes first")),
        &invocation,
    )
}

fn with_version(command: clap::Command) -> clap::Command {
    let flag = Arg::new("version").long("version").action(ArgAction::Version).help("Show versions and paths");
    command.version(env!("CARGO_PKG_VERSION")).disable_version_flag(true).arg(flag)
}

/// Shows the version, the help, or what is wrong with the arguments.
fn not_run(reason: &clap::Error, invocation: &Invocation) -> Result<u8> {
    if reason.kind() != ErrorKind::DisplayVersion {
        let stream = if reason.use_stderr() { Stream::Stderr } else { Stream::Stdout };
        if stream.is_terminal() {
            reason.exit();
        }
        // clap would take no notice of a write that fails.
        stream.send(reason.render().to_string().as_bytes());
        return Ok(u8::try_from(reason.exit_code()).unwrap_or(u8::MAX));
    }
    screen::print(version::describe(&Config::load()?, invocation));
    Ok(0)
}
