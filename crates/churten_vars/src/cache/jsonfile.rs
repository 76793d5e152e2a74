//! The `jsonfile` cache: a file for each host, which ansible-core reads and writes too.
//!
//! Facts hold a host's environment and whatever `set_fact` made of a vault's values, so only their owner may read the
//! files. A directory that exists already keeps its mode, since it may be a shared one such as `/tmp`.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use churten_config::{Config, Overrides, settings};
use churten_source::{Diagnostic, Draft, Result};
use churten_value::{Map, Text, Value, bytes, json, map};
use sha2::{Digest, Sha256};

use super::{FactCache, payload};

/// Starts the name of a file whose facts are wrapped in a payload, and gives the version of that format.
const SCHEMA_PREFIX: &str = "s1_";
const PAYLOAD_KEY: &str = "__payload__";

settings! {
    /// Options of the `jsonfile` fact cache.
    pub struct JsonFileOptions {
        /// The directory that holds the files.
        directory: Option<PathBuf> = "_uri", env("ANSIBLE_CACHE_PLUGIN_CONNECTION"),
            ini("defaults.fact_caching_connection");
        /// What the files' names start with.
        prefix: Option<String> = "_prefix", env("ANSIBLE_CACHE_PLUGIN_PREFIX"), ini("defaults.fact_caching_prefix");
        /// Seconds after which a file is stale; 0 means never.
        timeout: u64 = "_timeout", default("86400"), env("ANSIBLE_CACHE_PLUGIN_TIMEOUT"),
            ini("defaults.fact_caching_timeout");
        /// Whether files have the format of ansible-core 2.19 and later, which keeps dates, rather than plain JSON.
        persist_metadata: bool = "persist_metadata", default("true"), env("ANSIBLE_CACHE_JSONFILE_PERSIST_METADATA"),
            ini("jsonfile_cache.persist_metadata");
    }
}

pub struct JsonFile {
    directory: PathBuf,
    options: JsonFileOptions,
}

impl JsonFile {
    pub fn open(config: &Config) -> Result<Self> {
        let options = JsonFileOptions::resolve(config, &Overrides::NONE)?;
        let directory = options.directory.clone().ok_or_else(|| {
            Diagnostic::error("the jsonfile fact cache has no directory").help("set `fact_caching_connection` to one")
        })?;
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&directory)
            .map_err(|error| failure("create", &directory, error))?;
        Ok(Self { directory, options })
    }

    fn path_of(&self, host: &str) -> PathBuf {
        let mut key = format!("{}{host}", if self.options.persist_metadata { SCHEMA_PREFIX } else { "" });
        if key.contains(['/', '<', '>', '|']) || key.contains("..") {
            key = hex::encode(Sha256::digest(&key)).chars().take(key.chars().count().max(12)).collect();
        }
        self.directory.join(format!("{}{key}", self.options.prefix.as_deref().unwrap_or_default()))
    }

    fn is_stale(&self, path: &Path) -> bool {
        let age = fs::metadata(path).and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        self.options.timeout > 0 && age.is_some_and(|age| age.as_secs_f64() > self.options.timeout as f64)
    }

    fn decode(&self, text: &str) -> Result<Map> {
        let mut facts = json::parse(text)?;
        if self.options.persist_metadata {
            facts = payload::decode(&json::parse(facts.get(PAYLOAD_KEY).and_then(Value::as_str).unwrap_or_default())?)?;
        }
        facts.as_map().cloned().ok_or_else(|| Diagnostic::error(format!("it holds {}", facts.kind())))
    }

    fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        let mut draft = Draft::private(path)?;
        draft.file().write_all(text.as_bytes())?;
        draft.replace()
    }
}

impl FactCache for JsonFile {
    fn load(&self, host: &str) -> Result<Option<Map>> {
        let path = self.path_of(host);
        let contents = match fs::read(&path) {
            Ok(_) if self.is_stale(&path) => return Ok(None),
            Ok(contents) => contents,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                let help = "a fact cache is private; give each user their own with `fact_caching_connection`";
                return Err(failure("read", &path, error).help(help));
            }
            Err(error) => return Err(failure("read", &path, error)),
        };
        self.decode(&bytes::decode(&contents)).map(Some).or_else(|error| {
            self.forget(host)?;
            Err(error
                .context(format!("The cache file {} was corrupt", path.display()))
                .help("it is removed; run again"))
        })
    }

    fn save(&self, host: &str, facts: &Map) -> Result<()> {
        let (path, mut document) = (self.path_of(host), Value::from(facts.clone()));
        if self.options.persist_metadata {
            let payload = json::to_string(&payload::encode(&document)?, &json::Style::default());
            document = map! { PAYLOAD_KEY => Text::from(payload) }.into();
        }
        self.write(&path, &json::to_string(&document, &json::Style::default()))
            .map_err(|error| failure("write", &path, error))
    }

    fn forget(&self, host: &str) -> Result<()> {
        let path = self.path_of(host);
        match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failure("remove", &path, error)),
            _ => Ok(()),
        }
    }
}

fn failure(verb: &str, path: &Path, error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot {verb} the fact cache at {}: {error}", path.display()))
}
