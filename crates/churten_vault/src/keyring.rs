//! The passwords of a run, each under its vault id.

use std::sync::OnceLock;

use churten_source::{Diagnostic, Result, notices, secrets};
use churten_value::bytes;

use crate::envelope::Envelope;
use crate::password;

static INSTALLED: OnceLock<Keyring> = OnceLock::new();

/// A password and its label. It has no `Debug`, so that it cannot be printed by accident.
#[derive(Clone)]
pub struct Secret {
    pub id: String,
    pub password: Vec<u8>,
}

/// Where passwords come from, as the command line and the configuration say.
#[derive(Clone, Debug)]
pub struct Options {
    /// `DEFAULT_VAULT_IDENTITY_LIST`, then each `--vault-id`: `label@source` or `source`, which is a file, a
    /// script, or `prompt`.
    pub vault_ids: Vec<String>,
    /// Each `--vault-password-file`, then `DEFAULT_VAULT_PASSWORD_FILE`.
    pub password_files: Vec<String>,
    /// `--ask-vault-pass`
    pub ask: bool,
    /// `DEFAULT_VAULT_IDENTITY`: the label of a password that is given none.
    pub default_id: String,
    /// `DEFAULT_VAULT_ID_MATCH`: try only the passwords that have a vault's own label.
    pub must_match_id: bool,
    /// `VAULT_ENCRYPT_SALT`
    pub fixed_salt: Option<String>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// There may be no vault at all, so nothing is asked for unless an option says so.
    #[default]
    Run,
    /// A password is needed, and is asked for if no option gives one.
    Decrypt,
    /// Like `Decrypt`, and a prompt asks twice.
    Encrypt,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            vault_ids: Vec::new(),
            password_files: Vec::new(),
            ask: false,
            default_id: "default".into(),
            must_match_id: false,
            fixed_salt: None,
            purpose: Purpose::Run,
        }
    }
}

#[derive(Clone, Default)]
pub struct Keyring {
    secrets: Vec<Secret>,
    /// If ids must match, the one that a vault without a label has.
    only_matching: Option<String>,
    fixed_salt: Option<String>,
}

impl From<Secret> for Keyring {
    fn from(secret: Secret) -> Self {
        Self { secrets: vec![secret], ..Self::default() }
    }
}

impl Keyring {
    /// Reads each file, runs each script and shows each prompt. A file or script that fails is only a warning, as
    /// long as some other source gives a password.
    pub fn load(options: &Options) -> Result<Self> {
        let default_id = options.default_id.as_str();
        let mut sources: Vec<(&str, &str)> =
            options.vault_ids.iter().map(|given| given.split_once('@').unwrap_or(("", given))).collect();
        sources.extend(options.password_files.iter().map(|file| (default_id, file.as_str())));
        if options.ask || sources.is_empty() && options.purpose != Purpose::Run {
            sources.push((default_id, password::UNLABELLED_PROMPT));
        }

        let only_matching = options.must_match_id.then(|| default_id.into());
        let mut keyring = Self { secrets: Vec::new(), only_matching, fixed_salt: options.fixed_salt.clone() };
        let mut failures = Vec::new();
        for (label, source) in sources {
            let id = if label.is_empty() { default_id } else { label };
            let password = match source {
                "prompt" => Ok(password::ask(Some(id), options.purpose)?),
                password::UNLABELLED_PROMPT => Ok(password::ask(None, options.purpose)?),
                path => match password::File::find(path) {
                    Ok(file) => file.read(label, &keyring).map_err(|error| ("in vault password file loading", error)),
                    Err(error) => Err(("getting vault password file", error)),
                },
            };
            match password {
                Ok(password) => keyring.add(id, password),
                Err((stage, error)) => failures.push((format!("Error {stage} ({id}): {error}"), error)),
            }
        }
        let fatal = failures.pop_if(|_| keyring.secrets.is_empty());
        failures.into_iter().for_each(|(warning, _)| notices::warn(Diagnostic::warning(warning)));
        fatal.map_or(Ok(keyring), |(_, error)| Err(error))
    }

    fn add(&mut self, id: &str, password: Vec<u8>) {
        secrets::register(&bytes::decode(&password));
        self.secrets.push(Secret { id: id.into(), password });
    }

    /// Makes these the passwords of the process. Only the first call counts.
    pub fn install(self) {
        INSTALLED.get_or_init(|| self);
        churten_value::set_decrypter(|vault_text| crate::decrypt(vault_text.as_bytes()));
    }

    /// The passwords of the process, which are none until some are installed.
    pub fn installed() -> &'static Keyring {
        static EMPTY: Keyring = Keyring { secrets: Vec::new(), only_matching: None, fixed_salt: None };
        INSTALLED.get().unwrap_or(&EMPTY)
    }

    pub fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    /// The salt that the configuration asks for, which makes equal texts give equal vaults.
    pub fn fixed_salt(&self) -> Option<&[u8]> {
        self.fixed_salt.as_ref().map(String::as_bytes).filter(|salt| !salt.is_empty())
    }

    /// The plain text, and the secret that opened it.
    pub fn decrypt(&self, vault_text: &[u8]) -> Result<(Vec<u8>, &Secret)> {
        if self.secrets.is_empty() {
            // Upstream's `ansible-vault` target matches on these words.
            return Err(Diagnostic::error("Attempting to decrypt but no vault secrets found.")
                .help("give the password with --ask-vault-pass, --vault-password-file or --vault-id"));
        }
        secrets::note_use();
        let Envelope { vault_id, sealed } = Envelope::parse(vault_text)?;
        let label = vault_id.as_ref().or(self.only_matching.as_ref());
        // Each try takes milliseconds, so the passwords with the right label go first.
        let (labelled, others): (Vec<_>, Vec<_>) = self.secrets.iter().partition(|secret| Some(&secret.id) == label);
        let mut candidates = labelled.into_iter().chain(others.into_iter().filter(|_| self.only_matching.is_none()));
        candidates.find_map(|secret| Some((sealed.open(&secret.password)?, secret))).ok_or_else(|| {
            let error = Diagnostic::error("Decryption failed (no vault secrets were found that could decrypt).");
            match &vault_id {
                Some(id) => error.help(format!("give this vault's password with `--vault-id {id}@SOURCE`")),
                None => error.help("check that the password is the one that this vault was encrypted with"),
            }
        })
    }
}
