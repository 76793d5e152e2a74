//! Flags that several commands share. Each group lays itself over the configuration, so that the rest of the program
//! reads only that.

use std::path::PathBuf;

use churten_config::Config;
use churten_report::Watching;
use churten_source::{Category, Diagnostic};
use churten_value::{Text, Value};
use clap::{ArgAction, Args};

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Inventory")]
pub struct InventoryFlags {
    /// An inventory file, script or directory, or a list of hosts with commas
    #[arg(short, long, alias = "inventory-file", value_name = "SOURCE")]
    pub inventory: Vec<String>,
    /// Work only on the hosts that also match this pattern; @FILE names a file of patterns
    #[arg(short, long, value_name = "PATTERN")]
    pub limit: Option<String>,
    /// Forget the hosts' cached facts, and what inventory plugins have cached
    #[arg(long)]
    pub flush_cache: bool,
    /// Set variables: key=value pairs, YAML or JSON, or @FILE
    #[arg(short, long, value_name = "VARS")]
    pub extra_vars: Vec<String>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Vault")]
pub struct VaultFlags {
    /// A vault password: a file, a script or `prompt`, with `LABEL@` before it if it has a label
    #[arg(long = "vault-id", value_name = "[LABEL@]SOURCE")]
    pub vault_ids: Vec<String>,
    /// Ask for the vault password
    #[arg(short = 'J', long, visible_alias = "ask-vault-pass", conflicts_with = "vault_password_files")]
    pub ask_vault_password: bool,
    /// A file or script that gives the vault password
    #[arg(long = "vault-password-file", visible_alias = "vault-pass-file", value_name = "FILE")]
    pub vault_password_files: Vec<String>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Connection")]
pub struct ConnectionFlags {
    /// The kind of connection, such as ssh or local
    #[arg(short, long, value_name = "KIND")]
    pub connection: Option<String>,
    /// Log in as this user
    #[arg(short, long)]
    pub user: Option<String>,
    /// Log in with this key
    #[arg(long, visible_alias = "key-file", value_name = "FILE")]
    pub private_key: Option<String>,
    /// Ask for the login password
    #[arg(short = 'k', long, conflicts_with = "connection_password_file")]
    pub ask_pass: bool,
    /// A file or script that gives the login password; - is standard input
    #[arg(long, visible_alias = "conn-pass-file", value_name = "FILE")]
    pub connection_password_file: Option<String>,
    /// How long to wait for a connection
    #[arg(short = 'T', long, value_name = "SECONDS")]
    pub timeout: Option<u32>,
    /// Arguments for every program of OpenSSH
    #[arg(long, allow_hyphen_values = true, value_name = "ARGS")]
    pub ssh_common_args: Option<String>,
    /// Arguments for ssh alone
    #[arg(long, allow_hyphen_values = true, value_name = "ARGS")]
    pub ssh_extra_args: Option<String>,
    /// Arguments for sftp alone, which only Python connection plugins run
    #[arg(long, allow_hyphen_values = true, value_name = "ARGS")]
    pub sftp_extra_args: Option<String>,
    /// Arguments for scp alone, which only Python connection plugins run
    #[arg(long, allow_hyphen_values = true, value_name = "ARGS")]
    pub scp_extra_args: Option<String>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Becoming another user")]
pub struct BecomeFlags {
    /// Run tasks as another user
    #[arg(short = 'b', long = "become")]
    pub enabled: bool,
    /// How to change user, such as sudo or su
    #[arg(long, value_name = "METHOD")]
    pub become_method: Option<String>,
    /// The user to become
    #[arg(long, value_name = "USER")]
    pub become_user: Option<String>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Becoming another user")]
pub struct BecomePasswordFlags {
    /// Ask for the become password
    #[arg(short = 'K', long, conflicts_with = "become_password_file")]
    pub ask_become_pass: bool,
    /// A file or script that gives the become password; - is standard input
    #[arg(long, visible_alias = "become-pass-file", value_name = "FILE")]
    pub become_password_file: Option<String>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Tags")]
pub struct TagFlags {
    /// Run only the tasks with one of these tags
    #[arg(short, long)]
    pub tags: Vec<String>,
    /// Skip the tasks with one of these tags
    #[arg(long, value_name = "TAGS")]
    pub skip_tags: Vec<String>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = None::<&str>)]
pub struct ModulePathFlag {
    /// Look for modules in these directories first, parted by colons
    #[arg(short = 'M', long, value_name = "DIRECTORIES")]
    pub module_path: Vec<String>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = None::<&str>)]
pub struct PlaybookDirFlag {
    /// The directory that stands for the playbook's, for roles, group_vars and the like
    #[arg(long, value_name = "DIRECTORY")]
    pub playbook_dir: Option<String>,
}

/// The flags of every command that runs tasks.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = None::<&str>)]
pub struct RunFlags {
    /// Change nothing, and say what would change
    #[arg(short = 'C', long)]
    pub check: bool,
    /// Show how files and other things change
    #[arg(short = 'D', long)]
    pub diff: bool,
    /// How many hosts to work on at once
    #[arg(short, long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    pub forks: Option<u32>,
    /// Show the hosts that would be worked on, and do nothing else
    #[arg(long)]
    pub list_hosts: bool,
    #[command(flatten)]
    pub watch: WatchFlags,
    #[command(flatten)]
    pub modules: ModulePathFlag,
    #[command(flatten)]
    pub inventory: InventoryFlags,
    #[command(flatten)]
    pub connection: ConnectionFlags,
    #[command(flatten)]
    pub privilege: BecomeFlags,
    #[command(flatten)]
    pub become_password: BecomePasswordFlags,
    #[command(flatten)]
    pub vault: VaultFlags,
}

/// Every command has `-v`, so that the dispatcher applies it.
pub fn verbose() -> clap::Arg {
    let flag = clap::Arg::new("verbose").short('v').long("verbose").action(ArgAction::Count).global(true);
    flag.help("Say more; each further -v adds to it").help_heading(None::<&str>)
}

impl InventoryFlags {
    /// The sources to read: absolute paths, and lists of hosts.
    pub fn sources(&self, config: &Config) -> Vec<String> {
        let as_name = |path: &PathBuf| Text::from(path.as_path()).to_string();
        let given = |name: &String| if name.contains(',') { name.clone() } else { as_name(&config.expand_path(name)) };
        match self.inventory.is_empty() {
            true => config.inventory.sources.iter().map(as_name).collect(),
            false => self.inventory.iter().map(given).collect(),
        }
    }
}

impl VaultFlags {
    pub fn is_empty(&self) -> bool {
        self.vault_ids.is_empty() && self.vault_password_files.is_empty() && !self.ask_vault_password
    }

    pub fn options(&self, config: &Config) -> churten_vault::Options {
        let settings = &config.vault;
        let given = self.vault_password_files.iter().map(|file| file_or_stdin(file, config));
        let files = given.chain(settings.password_file.clone()).map(|path| Text::from(path.as_path()).to_string());
        churten_vault::Options {
            vault_ids: [&settings.identity_list[..], &self.vault_ids].concat(),
            password_files: files.collect(),
            ask: self.ask_vault_password || settings.ask_password,
            default_id: settings.identity.clone(),
            fixed_salt: config.vault.encrypt_salt.clone(),
            must_match_id: settings.id_match,
            purpose: churten_vault::Purpose::Run,
        }
    }
}

impl ConnectionFlags {
    fn apply(&self, config: &mut Config) {
        let key = self.private_key.as_ref().map(|key| config.expand_path(key));
        let password_file = self.connection_password_file.as_ref().map(|file| file_or_stdin(file, config));
        let settings = &mut config.connection;
        settings.transport = self.connection.clone().unwrap_or(settings.transport.clone());
        settings.remote_user = self.user.clone().or(settings.remote_user.take());
        settings.private_key_file = key.or(settings.private_key_file.take());
        settings.timeout = self.timeout.map_or(settings.timeout, u64::from);
        settings.ask_password |= self.ask_pass;
        settings.password_file = password_file.or(settings.password_file.take());
        config.flags.extend([
            ("connection", Value::from(&settings.transport)),
            ("remote_user", settings.remote_user.clone().into()),
            ("private_key_file", settings.private_key_file.clone().into()),
            ("timeout", self.timeout.map(i64::from).into()),
            ("ssh_common_args", self.ssh_common_args.clone().into()),
            ("ssh_extra_args", self.ssh_extra_args.clone().into()),
            ("sftp_extra_args", self.sftp_extra_args.clone().into()),
            ("scp_extra_args", self.scp_extra_args.clone().into()),
        ]);
    }
}

impl TagFlags {
    pub fn apply(&self, config: &mut Config) {
        let add = |tags: &mut Vec<String>, given: &[String]| {
            for tag in given.iter().flat_map(|list| list.split(',')).map(str::trim) {
                if !tags.iter().any(|known| known == tag) {
                    tags.push(tag.to_owned());
                }
            }
        };
        add(&mut config.run.only_tags, &self.tags);
        add(&mut config.run.skip_tags, &self.skip_tags);
    }
}

impl ModulePathFlag {
    pub fn apply(&self, config: &mut Config) {
        let given =
            self.module_path.iter().rev().flat_map(|list| list.split(':')).filter(|directory| !directory.is_empty());
        let directories: Vec<_> = given.map(|directory| config.expand_path(directory)).collect();
        config.paths.modules.splice(..0, directories);
    }
}

impl PlaybookDirFlag {
    pub fn apply(&self, config: &mut Config) {
        if let Some(directory) = &self.playbook_dir {
            config.paths.playbook_dir = Some(churten_pystd::path::realpath(config.expand_path(directory)));
        }
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Watching")]
pub struct WatchFlags {
    /// Show the output of commands as it comes
    #[arg(long)]
    pub live: bool,
    /// Show only the results that changed or failed
    #[arg(long)]
    changes_only: bool,
    /// End with the slowest tasks and modules, and how much of the time was Python or the network
    #[arg(long)]
    profile: bool,
    /// Write every event to this file, as JSON lines
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
}

impl WatchFlags {
    /// The first of these flags that was given.
    pub fn given(&self) -> Option<&'static str> {
        let flags = [
            ("--live", self.live),
            ("--changes-only", self.changes_only),
            ("--profile", self.profile),
            ("--events", self.events.is_some()),
        ];
        flags.into_iter().find(|(_, is_given)| *is_given).map(|(flag, _)| flag)
    }

    pub fn watching(&self) -> Watching {
        Watching { changes_only: self.changes_only, profile: self.profile, events: self.events.clone() }
    }
}

impl RunFlags {
    pub fn apply(&self, config: &mut Config) {
        self.modules.apply(config);
        self.connection.apply(config);
        config.run.diff |= self.diff;
        config.run.forks = self.forks.map_or(config.run.forks, |forks| forks as usize);

        let password_file = self.become_password.become_password_file.as_ref().map(|file| file_or_stdin(file, config));
        let settings = &mut config.privilege;
        settings.enabled |= self.privilege.enabled;
        settings.method = self.privilege.become_method.clone().unwrap_or(settings.method.clone());
        settings.user = self.privilege.become_user.clone().unwrap_or(settings.user.clone());
        settings.ask_password |= self.become_password.ask_become_pass;
        settings.password_file = password_file.or(settings.password_file.take());
        config.flags.extend([
            ("become", Value::from(settings.enabled)),
            ("become_method", (&settings.method).into()),
            ("become_user", self.privilege.become_user.clone().into()),
            ("check", self.check.into()),
            ("diff", config.run.diff.into()),
            ("forks", config.run.forks.into()),
            ("subset", self.inventory.limit.clone().into()),
            ("verbosity", config.output.verbosity.into()),
        ]);
    }
}

fn file_or_stdin(name: &str, config: &Config) -> PathBuf {
    if name == "-" { name.into() } else { config.expand_path(name) }
}

/// The error for a flag or argument whose value will not do.
pub fn misuse(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).category(Category::Options)
}
