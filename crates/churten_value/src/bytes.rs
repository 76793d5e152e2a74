//! Bytes as text and back, without loss.
//!
//! Python keeps a byte that is not UTF-8 as a lone surrogate, which a `str` cannot hold. Here it becomes one of the
//! last 128 private-use characters; a real character of that range is kept as its four bytes.

use std::borrow::Cow;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

const ESCAPE_BASE: u32 = 0x10_FF00;
/// Every escape begins with this byte, which is rare enough to search for first.
const ESCAPE_LEAD: u8 = 0xF4;

/// The character that stands for a stray byte (0x80 and up).
pub fn escape(byte: u8) -> char {
    char::from_u32(ESCAPE_BASE + u32::from(byte)).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// The stray byte that `character` stands for, if it does.
pub fn escaped_byte(character: char) -> Option<u8> {
    u32::from(character).checked_sub(ESCAPE_BASE).map(|byte| byte as u8).filter(|byte| !byte.is_ascii())
}

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes)
        && !bytes.contains(&ESCAPE_LEAD)
    {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match escaped_byte(character) {
                Some(_) => text.extend(character.encode_utf8(&mut [0; 4]).bytes().map(escape)),
                None => text.push(character),
            }
        }
        text.extend(chunk.invalid().iter().copied().map(escape));
    }
    Cow::Owned(text)
}

pub fn encode(text: &str) -> Cow<'_, [u8]> {
    if !text.as_bytes().contains(&ESCAPE_LEAD) {
        return Cow::Borrowed(text.as_bytes());
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match escaped_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    Cow::Owned(bytes)
}

pub fn from_path(path: &Path) -> Cow<'_, str> {
    decode(path.as_os_str().as_bytes())
}

pub fn to_path(text: &str) -> PathBuf {
    OsString::from_vec(encode(text).into_owned()).into()
}
