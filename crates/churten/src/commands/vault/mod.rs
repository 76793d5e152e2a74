//! `churten vault`: its flags, and which passwords each action needs.

mod files;
mod strings;

use std::io::IsTerminal;

use churten_config::Config;
use churten_source::{Diagnostic, Result};
use churten_value::Value;
use churten_vault::{Keyring, Options, Purpose, Secret};
use clap::{Args, Subcommand};

use super::{Invocation, Tool};
use crate::flags::{VaultFlags, misuse};
use crate::screen;
use files::Place;

/// Encrypt, decrypt and edit files and values
#[derive(Args)]
pub struct Vault {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
#[command(infer_long_args = true, args_override_self = true)]
enum Action {
    /// Write a new encrypted file in an editor
    Create {
        file: Vec<String>,
        /// Start the editor even if there is no terminal
        #[arg(long)]
        skip_tty_check: bool,
        #[command(flatten)]
        passwords: Encrypting,
    },
    /// Turn encrypted files into plain ones
    Decrypt {
        #[command(flatten)]
        files: Conversion,
        #[command(flatten)]
        passwords: VaultFlags,
    },
    /// Change encrypted files in an editor
    Edit {
        files: Vec<String>,
        #[command(flatten)]
        passwords: Encrypting,
    },
    /// Show what is in encrypted files
    View {
        files: Vec<String>,
        #[command(flatten)]
        passwords: VaultFlags,
    },
    /// Turn plain files into encrypted ones
    Encrypt {
        #[command(flatten)]
        files: Conversion,
        #[command(flatten)]
        passwords: Encrypting,
    },
    /// Make `!vault` values to put into YAML
    #[command(name = "encrypt_string")]
    EncryptString {
        #[command(flatten)]
        strings: strings::Strings,
        #[command(flatten)]
        passwords: Encrypting,
    },
    /// Give encrypted files another password
    Rekey {
        files: Vec<String>,
        /// A file or script that gives the new password
        #[arg(long, value_name = "FILE", conflicts_with = "new_vault_id")]
        new_vault_password_file: Option<String>,
        /// The new password, as for --vault-id
        #[arg(long, value_name = "[LABEL@]SOURCE")]
        new_vault_id: Option<String>,
        #[command(flatten)]
        passwords: Encrypting,
    },
}

#[derive(Args)]
struct Conversion {
    /// Each is replaced. Without any, standard input goes to standard output
    files: Vec<String>,
    /// Write the result here instead; `-` is standard output
    #[arg(long, value_name = "FILE")]
    output: Option<String>,
}

#[derive(Args)]
struct Encrypting {
    /// The label of the password to encrypt with, if there are several
    #[arg(long, value_name = "LABEL")]
    encrypt_vault_id: Option<String>,
    #[command(flatten)]
    sources: VaultFlags,
}

impl Tool for Vault {
    fn run(self, config: Config, _: &Invocation) -> Result<u8> {
        let config = &config;
        match self.action {
            Action::Create { file, skip_tty_check, passwords } => {
                let [file] = &file[..] else {
                    return Err(misuse("`vault create` makes one file at a time"));
                };
                if !skip_tty_check && !std::io::stdout().is_terminal() {
                    return Err(misuse("an editor needs a terminal, and there is none").help("add --skip-tty-check"));
                }
                files::create(file, &passwords.sealer(config)?, config)?;
            }
            Action::Decrypt { files, passwords } => {
                let (pairs, keyring) =
                    (files.pairs(config, "ciphertext")?, keyring(&passwords, config, Purpose::Decrypt)?);
                files::decrypt(&pairs, &keyring)?;
                tell_person("Decryption successful");
            }
            Action::Edit { files, passwords } => {
                let keyring = keyring(&passwords.sources, config, Purpose::Decrypt)?;
                files.iter().try_for_each(|file| files::edit(file, &keyring, config))?;
            }
            Action::View { files, passwords } => {
                let keyring = keyring(&passwords, config, Purpose::Decrypt)?;
                files.iter().try_for_each(|file| files::view(&Place::new(file), &keyring, config))?;
            }
            Action::Encrypt { files, passwords } => {
                files::encrypt(&files.pairs(config, "plaintext")?, &passwords.sealer(config)?)?;
                tell_person("Encryption successful");
            }
            Action::EncryptString { strings, passwords } => {
                strings.encrypt(|| passwords.sealer(config), config)?;
                tell_person("Encryption successful");
            }
            Action::Rekey { files, new_vault_password_file, new_vault_id, passwords } => {
                let old = keyring(&passwords.sources, config, Purpose::Decrypt)?;
                files::rekey(&files, &old, &passwords.new_sealer(new_vault_id, new_vault_password_file, config)?)?;
                screen::tell("Rekey successful");
            }
        }
        Ok(0)
    }
}

impl Conversion {
    /// Where each text comes from, and where its result goes.
    fn pairs(&self, config: &Config, kind: &str) -> Result<Vec<(Place, Place)>> {
        if self.output.is_some() && self.files.len() > 1 {
            return Err(misuse("--output holds one result: give a single input file, or leave it out"));
        }
        if self.files.is_empty() && std::io::stdin().is_terminal() {
            screen::tell(&format!("Reading {kind} input from stdin"));
        }
        let sources =
            self.files.iter().map(|file| Place::new(file)).chain(self.files.is_empty().then_some(Place::Stream));
        let output = self.output.as_deref().map(|output| Place::expanded(output, config));
        Ok(sources.map(|source| (source.clone(), output.clone().unwrap_or(source))).collect())
    }
}

/// What encrypting takes.
struct Sealer {
    secret: Secret,
    salt: Option<Vec<u8>>,
}

impl Sealer {
    /// With the password that has the label, or else with the first.
    fn choose(keyring: &Keyring, label: Option<&str>) -> Result<Self> {
        let secret = keyring.secrets().iter().find(|secret| label.is_none_or(|label| secret.id == label));
        let secret = secret.cloned().ok_or_else(|| {
            let (label, known) = (label.unwrap_or_default(), Value::from(labels(keyring)));
            // Upstream's `ansible-vault` target matches on these words.
            Diagnostic::error(format!(
                "Did not find a match for --encrypt-vault-id={label} in the known vault-ids {known}"
            ))
        })?;
        Ok(Self { secret, salt: keyring.fixed_salt().map(<[u8]>::to_vec) })
    }

    fn seal(&self, plaintext: &[u8]) -> Result<String> {
        churten_vault::encrypt(plaintext, &self.secret, self.salt.as_deref())
    }
}

impl Encrypting {
    fn label<'a>(&'a self, config: &'a Config) -> Option<&'a str> {
        self.encrypt_vault_id.as_deref().or(config.vault.encrypt_identity.as_deref()).filter(|label| !label.is_empty())
    }

    fn sealer(&self, config: &Config) -> Result<Sealer> {
        let keyring = keyring(&self.sources, config, Purpose::Encrypt)?;
        if keyring.secrets().len() > 1 && self.label(config).is_none() {
            let known = labels(&keyring).join(",");
            return Err(misuse(format!("there are several vault ids ({known}): choose one with --encrypt-vault-id")));
        }
        Sealer::choose(&keyring, self.label(config))
    }

    /// The new password of `rekey`. The configured ones count only where a label can pick among them.
    fn new_sealer(&self, vault_id: Option<String>, file: Option<String>, config: &Config) -> Result<Sealer> {
        let label = self.label(config);
        let configured = config.vault.identity_list.iter().filter(|_| label.is_some()).cloned();
        let options = Options {
            vault_ids: vault_id.into_iter().chain(configured).collect(),
            password_files: file.into_iter().collect(),
            purpose: Purpose::Encrypt,
            ..self.sources.options(config)
        };
        let is_given = !options.vault_ids.is_empty() || !options.password_files.is_empty();
        Sealer::choose(&Keyring::load(&Options { ask: !is_given, ..options })?, label)
    }
}

fn keyring(flags: &VaultFlags, config: &Config, purpose: Purpose) -> Result<Keyring> {
    if let Some(id) = flags.vault_ids.iter().find(|id| id.contains(';')) {
        return Err(misuse(format!(
            "the vault id '{id}' contains `;`, which separates the fields of a vault's header"
        )));
    }
    Keyring::load(&Options { purpose, ..flags.options(config) })
}

fn labels(keyring: &Keyring) -> Vec<&str> {
    keyring.secrets().iter().map(|secret| secret.id.as_str()).collect()
}

/// Scripts get only the result.
fn tell_person(message: &str) {
    if std::io::stdout().is_terminal() {
        screen::tell(message);
    }
}
