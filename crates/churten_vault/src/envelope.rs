//! The text of a vault: a header line, then hex in lines of 80 that holds the salt, HMAC and ciphertext, each in hex.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use churten_source::{Diagnostic, Result};

use crate::Secret;
use crate::cipher::Sealed;

const MAGIC: &[u8] = b"$ANSIBLE_VAULT";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const CIPHER: &str = "AES256";

pub struct Envelope {
    pub vault_id: Option<String>,
    pub sealed: Sealed,
}

/// Whether `data` starts like a vault. A byte order mark that an editor added does not hide that.
pub fn is_encrypted(data: &[u8]) -> bool {
    let data = data.strip_prefix(BYTE_ORDER_MARK).unwrap_or(data);
    data.starts_with(MAGIC) && data.is_ascii()
}

pub fn is_encrypted_file(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take((BYTE_ORDER_MARK.len() + MAGIC.len()) as u64).read_to_end(&mut start)?;
    Ok(is_encrypted(&start))
}

/// The label in the header of a vault in format 1.2.
pub fn vault_id_of(vault_text: &[u8]) -> Option<String> {
    Envelope::parse(vault_text).ok()?.vault_id
}

/// Makes the text of a vault, labelled with the secret's id unless that is `default`. Without a `salt`, a random one
/// is used.
pub fn encrypt(plaintext: &[u8], secret: &Secret, salt: Option<&[u8]>) -> Result<String> {
    if is_encrypted(plaintext) {
        return Err(Diagnostic::error("input is already encrypted"));
    }
    if secret.id.contains([';', '\n']) || !secret.id.is_ascii() {
        return Err(
            Diagnostic::error(format!("'{}' cannot be a vault id", secret.id)).help("an id is ASCII, and has no `;`")
        );
    }
    let salt = match salt {
        Some([]) => return Err(Diagnostic::error("the salt is empty: give one, or leave it out for a random one")),
        Some(salt) => salt.to_vec(),
        None => random_salt()?,
    };
    let Sealed { salt, mac, ciphertext } = Sealed::seal(plaintext, &secret.password, salt);
    let body = hex::encode([salt, mac, ciphertext].map(hex::encode).join("\n"));
    let mut text = match secret.id.as_str() {
        "" | "default" => format!("$ANSIBLE_VAULT;1.1;{CIPHER}\n"),
        id => format!("$ANSIBLE_VAULT;1.2;{CIPHER};{id}\n"),
    };
    for line in body.as_bytes().chunks(80) {
        text.extend(line.iter().copied().map(char::from).chain(['\n']));
    }
    Ok(text)
}

fn random_salt() -> Result<Vec<u8>> {
    let mut salt = vec![0; 32];
    getrandom::fill(&mut salt).map_err(|error| Diagnostic::error(format!("cannot get a random salt: {error}")))?;
    Ok(salt)
}

impl Envelope {
    pub fn parse(vault_text: &[u8]) -> Result<Self> {
        if !is_encrypted(vault_text) {
            return Err(Diagnostic::error("Input is not vault encrypted data."));
        }
        let text = String::from_utf8_lossy(vault_text);
        let (header, body) = text.split_once(['\r', '\n']).ok_or_else(|| {
            Diagnostic::error("Vault envelope format error: nothing follows the header line.")
                .help("in YAML, write `!vault |` so that the line breaks are kept")
        })?;
        let mut fields = header.split(';').skip(2).map(str::trim);
        match fields.next() {
            Some(CIPHER) => Ok(Self { vault_id: fields.next().map(str::to_owned), sealed: parse_body(body)? }),
            Some(cipher) => Err(Diagnostic::error(format!("the vault's cipher '{cipher:.20}' is not supported"))),
            None => Err(Diagnostic::error("Vault envelope format error: the header names no cipher.")),
        }
    }
}

fn parse_body(body: &str) -> Result<Sealed> {
    let unhex = |digits: &[u8]| {
        hex::decode(digits).map_err(|error| {
            let cause =
                if error == hex::FromHexError::OddLength { "Odd-length string" } else { "Non-hexadecimal digit found" };
            Diagnostic::error(format!("Vault format unhexlify error: {cause}"))
                .help("the vault was cut short or edited; restore it from version control")
        })
    };
    let parts = unhex(body.split_ascii_whitespace().collect::<String>().as_bytes())?;
    match parts.splitn(3, |byte| *byte == b'\n').collect::<Vec<_>>()[..] {
        [salt, mac, ciphertext] => Ok(Sealed { salt: unhex(salt)?, mac: unhex(mac)?, ciphertext: unhex(ciphertext)? }),
        _ => Err(Diagnostic::error("Vault vaulttext format error: a salt, an HMAC and a ciphertext are expected.")),
    }
}
