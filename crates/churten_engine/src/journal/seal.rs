//! Keeping secrets out of the journal's clear text.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use churten_config::Config;
use churten_source::{Diagnostic, Result, secrets};
use churten_value::{Map, Value, bytes, json, map};
use churten_vault::{Keyring, Secret};

/// Encrypts results with a key that is made when one is first needed, and is kept apart from any journal.
pub(super) struct Seal {
    key_file: PathBuf,
    key: OnceLock<Result<Secret>>,
}

impl Seal {
    pub fn new(config: &Config) -> Self {
        Self { key_file: config.paths.home.join("churten-journal.key"), key: OnceLock::new() }
    }

    /// Puts `outcome` into `record`, encrypted if it holds a secret or `is_hidden`.
    pub fn put(&self, record: &mut Map, outcome: Value, is_hidden: bool) -> Result<()> {
        let as_json = |value: &Value| json::to_string(value, &json::Style::default());
        let held = if secrets::any() { secrets::found_in(&as_json(&outcome)) } else { Vec::new() };
        if held.is_empty() && !is_hidden {
            record.insert("outcome", outcome);
        } else {
            let contents = as_json(&map! { "outcome" => outcome, "secrets" => held }.into());
            record.insert("sealed", churten_vault::encrypt(contents.as_bytes(), &self.key(true)?, None)?);
        }
        Ok(())
    }

    /// The outcome in `record`, if it has one. Its secrets are masked from then on.
    pub fn take(&self, record: &Map) -> Result<Option<Value>> {
        let Some(sealed) = record.get_str("sealed") else { return Ok(record.get("outcome").cloned()) };
        let wrong_key =
            |_| Diagnostic::error(format!("it was sealed with another key than {}", self.key_file.display()));
        let contents = Keyring::from(self.key(false)?).decrypt(sealed.as_bytes()).map_err(wrong_key)?.0;
        let contents = json::parse(&bytes::decode(&contents))?;
        contents
            .get("secrets")
            .into_iter()
            .flat_map(Value::as_items)
            .filter_map(Value::as_str)
            .for_each(secrets::register);
        Ok(contents.get("outcome").cloned())
    }

    fn key(&self, may_create: bool) -> Result<Secret> {
        let read = || {
            if may_create && !self.key_file.exists() {
                create(&self.key_file)?;
            }
            fs::read(&self.key_file)
        };
        let failure = |error: io::Error| {
            Diagnostic::error(format!("cannot read the journal's key {}: {error}", self.key_file.display()))
                .help("a journal with secrets can be resumed only where that key is")
        };
        self.key
            .get_or_init(|| read().map(|password| Secret { id: "default".into(), password }).map_err(failure))
            .clone()
    }
}

fn create(path: &Path) -> io::Result<()> {
    let (folder, mut random) = (churten_loader::paths::parent(path), [0; 32]);
    getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(hex::encode(random).as_bytes())?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(failed) if failed.error.kind() != io::ErrorKind::AlreadyExists => Err(failed.error),
        _ => Ok(()),
    }
}
