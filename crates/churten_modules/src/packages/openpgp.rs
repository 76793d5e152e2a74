//! The ids and fingerprints of public keys in OpenPGP's text form (RFC 9580).

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha1::{Digest, Sha1};
use sha2::Sha256;

const BEGIN: &str = "-----BEGIN PGP PUBLIC KEY BLOCK-----";
const END: &str = "-----END PGP PUBLIC KEY BLOCK-----";

const PUBLIC_KEY: u8 = 6;
const PUBLIC_SUBKEY: u8 = 14;

/// Both are in upper case.
pub struct Key {
    pub id: String,
    pub fingerprint: String,
}

/// The keys of each block in `text`, a primary key before its subkeys. `None` if a block is damaged.
pub fn blocks(text: &str) -> Option<Vec<Vec<Key>>> {
    text.split(BEGIN).skip(1).map(|block| keys(&decode(block.split_once(END)?.0)?)).collect()
}

/// Headers have a colon, and the checksum starts with `=`.
fn decode(block: &str) -> Option<Vec<u8>> {
    let is_checksum = |line: &str| line.starts_with('=') && line.len() == 5;
    let lines = block.lines().map(str::trim).filter(|line| !line.contains(':') && !is_checksum(line));
    STANDARD.decode(lines.collect::<String>()).ok()
}

fn keys(mut packets: &[u8]) -> Option<Vec<Key>> {
    let mut keys = Vec::new();
    while !packets.is_empty() {
        let (kind, length, rest) = header(packets)?;
        let (body, rest) = rest.split_at_checked(length)?;
        if matches!(kind, PUBLIC_KEY | PUBLIC_SUBKEY) {
            keys.push(key(body)?);
        }
        packets = rest;
    }
    Some(keys)
}

/// A packet's kind, the length of its body, and what follows the header.
fn header(packet: &[u8]) -> Option<(u8, usize, &[u8])> {
    let number = |bytes: &[u8]| bytes.iter().fold(0, |sum, byte| sum << 8 | usize::from(*byte));
    let (first, rest) = packet.split_first()?;
    let is_legacy = first & 0x40 == 0;
    if is_legacy {
        let (length, rest) = rest.split_at_checked(1 << (first & 3))?;
        return Some((first >> 2 & 0x0f, number(length), rest));
    }
    let kind = first & 0x3f;
    match rest {
        [length @ 0..192, rest @ ..] => Some((kind, usize::from(*length), rest)),
        [high @ 192..224, low, rest @ ..] => Some((kind, number(&[high - 192, *low]) + 192, rest)),
        [255, a, b, c, d, rest @ ..] => Some((kind, number(&[*a, *b, *c, *d]), rest)),
        _ => None,
    }
}

fn key(body: &[u8]) -> Option<Key> {
    match body.first()? {
        4 => {
            let length = u16::try_from(body.len()).ok()?.to_be_bytes();
            let fingerprint = hex::encode_upper(Sha1::digest([&[0x99], &length[..], body].concat()));
            Some(Key { id: fingerprint[24..].to_owned(), fingerprint })
        }
        6 => {
            let length = u32::try_from(body.len()).ok()?.to_be_bytes();
            let fingerprint = hex::encode_upper(Sha256::digest([&[0x9b], &length[..], body].concat()));
            Some(Key { id: fingerprint[..16].to_owned(), fingerprint })
        }
        _ => None,
    }
}
