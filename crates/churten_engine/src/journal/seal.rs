//! Encrypting what the journal holds.
//!
//! Any result may hold a secret that nobody declared, or something worked out from one: its Base64, or the checksum of
//! a file that holds it, against which a weak password can be guessed. So every result and every digest is sealed,
//! with a random key that is kept apart from the journal. The cipher is the vault's (AES-256 in counter mode, then
//! HMAC-SHA256), without its slow key derivation, which a random key does not need.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use aes::cipher::{KeyIvInit, StreamCipher};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use churten_config::Config;
use churten_source::{Diagnostic, Draft, Result, secrets};
use churten_value::{Value, bytes, json, map};
use churten_vault::{Keyring, Secret};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256, Sha512};

const COUNTER_BYTES: usize = 16;
const MAC_BYTES: usize = 32;

pub(super) struct Seal {
    key_file: PathBuf,
    key: Vec<u8>,
    cipher_key: [u8; 32],
    mac_key: [u8; 64],
}

impl Seal {
    /// Reads the key. If there is none, it is made, unless `must_exist`.
    pub fn load(config: &Config, must_exist: bool) -> Result<Self> {
        let key_file = config.paths.home.join("churten-journal.key");
        let failure = |verb: &str, error: io::Error| {
            Diagnostic::error(format!("cannot {verb} the journal's key {}: {error}", key_file.display()))
        };
        if !must_exist && !key_file.exists() {
            create_key(&key_file)
                .map_err(|error| failure("make", error).help("set ANSIBLE_HOME to a directory that can be written"))?;
        }
        let key = fs::read(&key_file)
            .map_err(|error| failure("read", error).help("copy it from where the journal was written"))?;
        if key.len() < 32 {
            return Err(failure("use", io::Error::other("it is too short")).help("remove it, and a new one is made"));
        }
        let cipher_key = Sha256::new().chain_update("cipher").chain_update(&key).finalize().into();
        let mac_key = Sha512::new().chain_update("mac").chain_update(&key).finalize().into();
        Ok(Self { key_file, key, cipher_key, mac_key })
    }

    /// `contents` with the secrets that it holds, encrypted.
    pub fn seal(&self, contents: Value) -> Result<String> {
        let as_json = |value: &Value| json::to_string(value, &json::Style::default());
        let held = if secrets::any() { secrets::found_in(&as_json(&contents)) } else { Vec::new() };
        let text = as_json(&map! { "contents" => contents, "secrets" => held }.into());
        let mut counter = [0; COUNTER_BYTES];
        getrandom::fill(&mut counter).map_err(|error| Diagnostic::error(format!("cannot seal a record: {error}")))?;
        let mut sealed = [&counter[..], &bytes::encode(&text)[..]].concat();
        self.apply_cipher(counter, &mut sealed[COUNTER_BYTES..]);
        let mac = self.mac_of(&sealed).finalize().into_bytes();
        sealed.extend_from_slice(&mac);
        Ok(BASE64_STANDARD.encode(sealed))
    }

    /// What [`Seal::seal`] was given, unless the key is another or the text was altered. Its secrets are masked from
    /// then on.
    pub fn open(&self, sealed: &str) -> Option<Value> {
        let sealed = BASE64_STANDARD.decode(sealed).ok()?;
        let (signed, mac) = sealed.split_at_checked(sealed.len().checked_sub(MAC_BYTES)?)?;
        self.mac_of(signed).verify_slice(mac).ok()?;
        let (counter, ciphertext) = signed.split_first_chunk::<COUNTER_BYTES>()?;
        let mut plaintext = ciphertext.to_vec();
        self.apply_cipher(*counter, &mut plaintext);
        unpack(&plaintext, "contents")
    }

    /// A sealed result of version 1, which is a vault whose password is the key.
    pub fn open_vault(&self, sealed: &str) -> Option<Value> {
        let keyring = Keyring::from(Secret { id: "default".into(), password: self.key.clone() });
        unpack(&keyring.decrypt(sealed.as_bytes()).ok()?.0, "outcome")
    }

    pub fn wrong_key(&self) -> Diagnostic {
        Diagnostic::error(format!("it was sealed with another key than {}", self.key_file.display()))
            .help("copy the key from where the journal was written")
    }

    fn apply_cipher(&self, counter: [u8; COUNTER_BYTES], data: &mut [u8]) {
        ctr::Ctr128BE::<aes::Aes256>::new(&self.cipher_key.into(), &counter.into()).apply_keystream(data);
    }

    fn mac_of(&self, data: &[u8]) -> Hmac<Sha256> {
        Hmac::<Sha256>::new(&self.mac_key.into()).chain_update(data)
    }
}

fn unpack(plaintext: &[u8], member: &str) -> Option<Value> {
    let packed = json::parse(&bytes::decode(plaintext)).ok()?;
    for secret in packed.get("secrets")?.as_items() {
        secrets::register(secret.as_str()?);
    }
    packed.get(member).cloned()
}

fn create_key(path: &Path) -> io::Result<()> {
    let directory = churten_loader::paths::parent(path);
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
    fs::create_dir_all(directory)?;
    let mut draft = Draft::private(path)?;
    draft.file().write_all(hex::encode(random).as_bytes())?;
    draft.create_unless_present()
}
