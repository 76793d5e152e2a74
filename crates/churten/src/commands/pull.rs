//! `churten pull`: `adhoc` with the repository's module, then `playbook`, each as a process of its own, since the
//! checkout may bring its own `ansible.cfg`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use churten_config::Config;
use churten_protocol::Answer;
use churten_source::{Diagnostic, Result, notices};
use churten_value::{Map, Value, json, map};
use clap::ValueEnum;

use super::{Invocation, Tool};
use crate::flags::{
    BecomePasswordFlags, ConnectionFlags, InventoryFlags, ModulePathFlag, TagFlags, VaultFlags, misuse,
};
use crate::{screen, version};

/// Check out a repository of playbooks, and run one on this machine
#[derive(clap::Args)]
pub struct Pull {
    /// Playbooks in the checkout; without any, the first of FQDN.yml, HOSTNAME.yml and local.yml
    playbooks: Vec<PathBuf>,
    /// The repository
    #[arg(short = 'U', long)]
    url: String,
    /// Where to keep the checkout
    #[arg(short, long, value_name = "DIRECTORY")]
    directory: Option<String>,
    /// The branch, tag or commit
    #[arg(short = 'C', long, value_name = "REVISION")]
    checkout: Option<String>,
    /// The kind of repository
    #[arg(short, long, value_enum, default_value = "git")]
    module_name: Vcs,
    /// Fetch the whole history
    #[arg(long)]
    full: bool,
    /// Throw away changes in the checkout
    #[arg(long)]
    clean: bool,
    /// Trust the repository's host key if it is not known yet
    #[arg(long)]
    accept_host_key: bool,
    /// Stop unless the commit has a good signature
    #[arg(long)]
    verify_commit: bool,
    /// Take the newest commit of each submodule
    #[arg(long)]
    track_subs: bool,
    /// Run the playbook only if the checkout changed
    #[arg(short, long)]
    only_if_changed: bool,
    /// Run the playbook even if the checkout could not be brought up to date
    #[arg(short, long)]
    force: bool,
    /// Remove the checkout afterwards
    #[arg(long)]
    purge: bool,
    /// First wait a random time below this, to spread the load on the repository
    #[arg(short, long, value_name = "SECONDS")]
    sleep: Option<u64>,
    /// Have the playbook change nothing, and say what would change
    #[arg(long)]
    check: bool,
    /// Show how files and other things change
    #[arg(long)]
    diff: bool,
    /// Show the hosts that the playbook would work on, instead of running it
    #[arg(long)]
    list_hosts: bool,
    #[command(flatten)]
    modules: ModulePathFlag,
    #[command(flatten)]
    tags: TagFlags,
    #[command(flatten)]
    inventory: InventoryFlags,
    #[command(flatten)]
    connection: ConnectionFlags,
    #[command(flatten)]
    become_password: BecomePasswordFlags,
    #[command(flatten)]
    vault: VaultFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Vcs {
    Git,
    Subversion,
    Hg,
    Bzr,
}

/// The arguments of another command.
#[derive(Default)]
struct Arguments(Vec<OsString>);

impl Tool for Pull {
    fn run(self, config: Config, invocation: &Invocation) -> Result<u8> {
        version::announce(&config, invocation);
        screen::print(format!("Starting Ansible Pull at {}", churten_pystd::time::now().strftime("%F %T")));
        let names = own_names();
        let directory = match &self.directory {
            Some(directory) => config.expand_path(directory),
            None => config.paths.home.join("pull").join(&names[0]),
        };
        if directory.exists() && !directory.is_dir() {
            return Err(misuse(format!("{} is not a directory that can be read", directory.display())));
        }
        if let Some(most) = self.sleep.filter(|&most| most > 0) {
            let seconds = getrandom::u64().unwrap_or(0) % most;
            screen::print(format!("Sleeping for {seconds} seconds..."));
            screen::flush();
            std::thread::sleep(Duration::from_secs(seconds));
        }
        let limit = format!("localhost,{},127.0.0.1", names.join(","));
        match self.update(&config, &directory, &limit)? {
            (0, false) if self.only_if_changed => {
                screen::print("Repository has not changed, quitting.");
                return Ok(0);
            }
            (0, _) => {}
            (code, _) if !self.force => return Ok(code),
            _ => notices::warn(Diagnostic::warning(
                "the repository could not be updated; --force runs the playbook that is already there",
            )),
        }
        let code = self.play(&config, &directory, &self.choose_playbooks(&directory, &names)?, &limit)?;
        if self.purge
            && let Err(cause) = std::fs::remove_dir_all(&directory)
        {
            screen::error(Diagnostic::error(format!("Failed to remove {}: {cause}", directory.display())));
        }
        Ok(code)
    }
}

impl Pull {
    /// Returns the exit code, and whether the checkout changed.
    fn update(&self, config: &Config, directory: &Path, limit: &str) -> Result<(u8, bool)> {
        let module = self.module_name.to_possible_value().map(|name| name.get_name().to_owned());
        let module_args = json::to_string(&self.module_args(config, directory).into(), &json::Style::default());
        let mut arguments = self.shared_arguments(config, config.working_directory());
        if self.usable_sources(config.working_directory()).next().is_none() {
            arguments.each("inventory", ["localhost,"]);
            arguments.each("extra-vars", [r#"{"ansible_python_interpreter": "{{ ansible_playbook_python }}"}"#]);
        }
        arguments.each("module-name", module).each("args", [module_args]).each("limit", [limit]);
        let mut command = arguments.command("adhoc")?;
        command.arg("all").env("ANSIBLE_LOAD_CALLBACK_PLUGINS", "0").stdin(Stdio::inherit()).stderr(Stdio::inherit());
        let output = command.output().map_err(not_started)?;
        let text = String::from_utf8_lossy(&output.stdout);
        screen::print(text.trim_end());
        Ok((exit_code(output.status), text.contains("| CHANGED =>")))
    }

    fn module_args(&self, config: &Config, directory: &Path) -> Map {
        let key = self.connection.private_key.as_ref().map(|key| config.expand_path(key));
        let mut args = match self.module_name {
            Vcs::Git => map! {
                "repo" => &self.url,
                "version" => self.checkout.clone(),
                "accept_hostkey" => self.accept_host_key,
                "key_file" => key.or(config.connection.private_key_file.clone()),
                "verify_commit" => self.verify_commit,
                "track_submodules" => self.track_subs,
                "depth" => i64::from(!self.full),
            },
            Vcs::Subversion => {
                map! { "repo" => &self.url, "revision" => self.checkout.clone(), "export" => !self.full }
            }
            Vcs::Hg => map! { "repo" => &self.url, "revision" => self.checkout.clone() },
            Vcs::Bzr => map! { "name" => &self.url, "version" => self.checkout.clone() },
        };
        args.extend([("dest", Value::from(directory)), ("force", self.clean.into())]);
        args.retain(|_, value| value.is_truthy());
        args
    }

    fn choose_playbooks(&self, directory: &Path, own_names: &[String]) -> Result<Vec<PathBuf>> {
        let not_found = |path: &Path| {
            misuse("the checkout has no playbook to run").note(format!("{}: File does not exist", path.display()))
        };
        if !self.playbooks.is_empty() {
            let paths = self.playbooks.iter().map(|name| directory.join(name));
            return paths.map(|path| if path.exists() { Ok(path) } else { Err(not_found(&path)) }).collect();
        }
        let fallback = directory.join("local.yml");
        let mut candidates =
            own_names[..2].iter().map(|name| directory.join(format!("{name}.yml"))).chain([fallback.clone()]);
        candidates.find(|path| path.exists()).map(|path| vec![path]).ok_or_else(|| not_found(&fallback))
    }

    fn play(&self, config: &Config, directory: &Path, playbooks: &[PathBuf], limit: &str) -> Result<u8> {
        let absolute = |name: &String| config.expand_path(name);
        let mut arguments = self.shared_arguments(config, directory);
        arguments
            .each("limit", [self.inventory.limit.as_deref().unwrap_or(limit)])
            .each("tags", &self.tags.tags)
            .each("skip-tags", &self.tags.skip_tags)
            .each("module-path", &self.modules.module_path)
            .each("vault-id", &self.vault.vault_ids)
            .each("vault-password-file", self.vault.vault_password_files.iter().map(absolute))
            .each("become-password-file", self.become_password.become_password_file.iter().map(absolute))
            .each("connection-password-file", self.connection.connection_password_file.iter().map(absolute))
            .switch("ask-vault-password", self.vault.ask_vault_password)
            .switch("ask-become-pass", self.become_password.ask_become_pass)
            .switch("flush-cache", self.inventory.flush_cache)
            .switch("list-hosts", self.list_hosts)
            .switch("check", self.check)
            .switch("diff", self.diff);
        arguments
            .command("playbook")?
            .args(playbooks)
            .current_dir(directory)
            .status()
            .map(exit_code)
            .map_err(not_started)
    }

    fn shared_arguments(&self, config: &Config, base: &Path) -> Arguments {
        let anchored = |vars: &String| match vars.strip_prefix('@') {
            Some(file) => format!("@{}", config.expand_path(file).display()),
            None => vars.clone(),
        };
        let mut arguments = Arguments(vec!["-v".into(); config.output.verbosity]);
        arguments.each("connection", ["local"]).each("inventory", self.usable_sources(base));
        arguments.each("extra-vars", self.inventory.extra_vars.iter().map(anchored));
        arguments
    }

    /// An inventory may be a file of the checkout, which is not there before it.
    fn usable_sources(&self, base: &Path) -> impl Iterator<Item = &String> {
        self.inventory.inventory.iter().filter(move |source| source.contains(',') || base.join(source).exists())
    }
}

impl Arguments {
    fn each(&mut self, flag: &str, values: impl IntoIterator<Item = impl Into<OsString>>) -> &mut Self {
        let joined = |value: OsString| [format!("--{flag}=").into(), value].into_iter().collect();
        self.0.extend(values.into_iter().map(|value| joined(value.into())).collect::<Vec<OsString>>());
        self
    }

    fn switch(&mut self, flag: &str, is_on: bool) -> &mut Self {
        self.0.extend(is_on.then(|| format!("--{flag}").into()));
        self
    }

    fn command(&self, name: &str) -> Result<Command> {
        screen::flush();
        let mut command = Command::new(std::env::current_exe().map_err(not_started)?);
        command.arg(name).args(&self.0);
        Ok(command)
    }
}

/// This machine's full name and its first part, then the same for the name that its kernel has.
fn own_names() -> Vec<String> {
    let args = map! { "gather_subset" => vec!["!all", "!min", "platform"] };
    let facts = match churten_modules::run("setup", &args, churten_modules::Request::default()) {
        Answer::Native(result) => result.values.get("ansible_facts").cloned().unwrap_or_default(),
        _ => Value::None,
    };
    let node = rustix::system::uname().nodename().to_string_lossy().into_owned();
    let full = facts.get("ansible_fqdn").map_or(node.clone(), Value::to_string);
    [full, node]
        .into_iter()
        .flat_map(|name| [name.clone(), name.split('.').next().unwrap_or_default().into()])
        .collect()
}

fn exit_code(status: std::process::ExitStatus) -> u8 {
    status.code().map_or(1, |code| code as u8)
}

fn not_started(cause: std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot start churten again: {cause}"))
}
