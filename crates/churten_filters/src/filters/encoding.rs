//! Base 64, checksums and name-based UUIDs.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE};
use churten_pystd::codec::Codec;
use churten_pystd::codec::textual::TextualCodec;
use churten_template::{Argument, Error, Function, Result, Stringified, Val};
use churten_value::Text;
use sha2::Digest;

use crate::failure;

type Hasher = fn(&[u8]) -> String;

const HASHES: &[(&str, Hasher)] = &[
    ("blake2b", digest::<blake2::Blake2b512>),
    ("blake2s", digest::<blake2::Blake2s256>),
    ("md5", digest::<md5::Md5>),
    ("sha1", digest::<sha1::Sha1>),
    ("sha224", digest::<sha2::Sha224>),
    ("sha256", digest::<sha2::Sha256>),
    ("sha384", digest::<sha2::Sha384>),
    ("sha512", digest::<sha2::Sha512>),
    ("sha512_224", digest::<sha2::Sha512_224>),
    ("sha512_256", digest::<sha2::Sha512_256>),
    ("sha3_224", digest::<sha3::Sha3_224>),
    ("sha3_256", digest::<sha3::Sha3_256>),
    ("sha3_384", digest::<sha3::Sha3_384>),
    ("sha3_512", digest::<sha3::Sha3_512>),
];

pub fn family() -> Vec<Function> {
    vec![
        Function::new("b64encode(string, encoding='utf-8', urlsafe=false)", "The text in base 64.", b64encode),
        Function::new(
            "b64decode(string, encoding='utf-8', urlsafe=false)",
            "The text that base 64 stands for.",
            b64decode,
        ),
        Function::new(
            "hash(data, hashtype='sha1')",
            "The text's MD5, SHA-1, SHA-2, SHA-3 or BLAKE2 hash, in hex.",
            hash,
        ),
        Function::new("md5(data)", "The text's MD5 hash, in hex.", |data: Data| digest::<md5::Md5>(&data.bytes())),
        Function::new("sha1(data)", "The text's SHA-1 hash, in hex.", |data: Data| digest::<sha1::Sha1>(&data.bytes()))
            .alias(&["checksum"]),
        Function::new(
            "to_uuid(string, namespace='361E6D51-FAEC-444A-9079-341386DA8E2E')",
            "A UUID (version 5) that is the same for the same text.",
            to_uuid,
        ),
    ]
}

/// Bytes as they are, and anything else as its text.
pub(super) struct Data(pub Text);

impl Data {
    pub(super) fn bytes(&self) -> Cow<'_, [u8]> {
        self.0.to_bytes()
    }
}

impl Argument for Data {
    fn from_val(val: &Val) -> Result<Self> {
        Ok(Self(if let Val::Bytes(data) = val { Text::from_bytes(data) } else { val.to_text()? }))
    }
}

fn b64encode(data: Data, encoding: Text, url_safe: bool) -> Result<String> {
    let encoded = match TextualCodec::named(&encoding) {
        Some(codec) => codec.encode(&data.0),
        None => Codec::named(&encoding).and_then(|codec| codec.encode(&data.0)),
    }
    .map_err(failure)?;
    Ok(if url_safe { BASE64_URL_SAFE.encode(encoded) } else { BASE64_STANDARD.encode(encoded) })
}

fn b64decode(data: Data, encoding: Text, url_safe: bool) -> Result<String> {
    let config = GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
    let engine = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        config.with_decode_padding_mode(DecodePaddingMode::RequireNone),
    );
    let decoded = engine.decode(significant_letters(&data.0, url_safe)?).map_err(failure)?;
    match TextualCodec::named(&encoding) {
        Some(codec) => codec.decode(&decoded),
        None => Codec::named(&encoding).and_then(|codec| codec.decode(&decoded)),
    }
    .map_err(failure)
}

/// Python skips whatever is not base 64, stops once a group is filled up with `=`, and insists on that filling.
fn significant_letters(text: &str, url_safe: bool) -> Result<Vec<u8>> {
    let (mut letters, mut padding) = (Vec::with_capacity(text.len()), 0);
    for byte in text.bytes() {
        let letter = match byte {
            b'=' if letters.len() % 4 >= 2 => {
                padding += 1;
                if letters.len() % 4 + padding == 4 {
                    return Ok(letters);
                }
                continue;
            }
            b'-' if url_safe => b'+',
            b'_' if url_safe => b'/',
            _ if byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/' => byte,
            _ => continue,
        };
        letters.push(letter);
        padding = 0;
    }
    if letters.len() % 4 == 0 { Ok(letters) } else { Err(Error::new("Incorrect padding").blame(0)) }
}

fn digest<D: Digest>(data: &[u8]) -> String {
    hex::encode(D::digest(data))
}

fn hash(data: Data, kind: Text) -> Result<String> {
    let name = kind.to_ascii_lowercase().replace("sha-", "sha").replace('-', "_");
    let (_, hasher) = HASHES.iter().find(|(known, _)| *known == name).ok_or_else(|| {
        let known: Vec<&str> = HASHES.iter().map(|(known, _)| *known).collect();
        Error::new(format!("unsupported hash type {kind}")).help(format!("use one of {}", known.join(", ")))
    })?;
    Ok(hasher(&data.bytes()))
}

fn to_uuid(name: Data, namespace: Stringified) -> Result<String> {
    let digits = namespace.replace("urn:", "").replace("uuid:", "").replace(['{', '}', '-'], "");
    let prefix = hex::decode(digits).ok().filter(|bytes| bytes.len() == 16);
    let prefix = prefix.ok_or_else(|| Error::new("Invalid value for 'namespace': expected a UUID"))?;
    let mut uuid = sha1::Sha1::new().chain_update(prefix).chain_update(name.bytes()).finalize();
    uuid[6] = uuid[6] & 0x0f | 0x50;
    uuid[8] = uuid[8] & 0x3f | 0x80;
    Ok([0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex::encode(&uuid[group])).join("-"))
}
