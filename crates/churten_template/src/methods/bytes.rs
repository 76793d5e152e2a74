//! Between strings and bytes.

use std::rc::Rc;

use churten_value::{Text, bytes};

use crate::{Argument, Error, Function, Result, Val};

struct Bytes(Rc<[u8]>);

impl Argument for Bytes {
    fn from_val(val: &Val) -> Result<Self> {
        if let Val::Bytes(bytes) = val { Ok(Self(bytes.clone())) } else { Err(Error::expected("a byte string", val)) }
    }
}

pub(super) fn methods() -> Vec<Function> {
    vec![
        Function::new("decode(self, encoding='utf-8', errors='strict')", "As a string.", decode),
        Function::new("hex(self, sep='')", "As hexadecimal digits.", |bytes: Bytes, separator: Text| {
            bytes.0.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(&separator)
        }),
    ]
}

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    /// One byte a character, up to this one.
    Single(u8),
    Utf16 {
        is_big_endian: bool,
        is_marked: bool,
    },
}

impl Encoding {
    fn named(name: &str) -> Result<Self> {
        Ok(match name.to_ascii_lowercase().replace(['-', '_'], "").as_str() {
            "utf8" => Self::Utf8,
            "ascii" | "usascii" => Self::Single(0x7f),
            "latin1" | "latin" | "iso88591" => Self::Single(0xff),
            "utf16" => Self::Utf16 { is_big_endian: false, is_marked: true },
            "utf16le" => Self::Utf16 { is_big_endian: false, is_marked: false },
            "utf16be" => Self::Utf16 { is_big_endian: true, is_marked: false },
            _ => {
                return Err(Error::new(format!("unknown encoding: {name}"))
                    .help("utf-8, utf-16, ascii and latin-1 are supported"));
            }
        })
    }
}

pub(super) fn encode(text: Text, encoding: Text, errors: Text) -> Result<Val> {
    let mut encoded = Vec::with_capacity(text.len());
    match Encoding::named(&encoding)? {
        Encoding::Utf8 => encoded.extend(&*text.to_bytes()),
        Encoding::Utf16 { is_big_endian, is_marked } => {
            let units = is_marked.then_some(0xfeff).into_iter().chain(text.encode_utf16());
            encoded.extend(units.flat_map(if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes }));
        }
        Encoding::Single(highest) => {
            for c in text.chars() {
                match u8::try_from(c) {
                    Ok(byte) if byte <= highest => encoded.push(byte),
                    _ => encoded.extend(unencodable(c, &encoding, &errors)?.bytes()),
                }
            }
        }
    }
    Ok(Val::Bytes(encoded.into()))
}

fn unencodable(c: char, encoding: &str, errors: &str) -> Result<String> {
    Ok(match errors {
        "ignore" => String::new(),
        "replace" => "?".to_owned(),
        "xmlcharrefreplace" => format!("&#{};", u32::from(c)),
        "backslashreplace" => crate::format::escape(c),
        _ => {
            return Err(Error::new(format!("'{encoding}' codec can't encode character '{}'", crate::format::escape(c))));
        }
    })
}

fn decode(Bytes(encoded): Bytes, encoding: Text, errors: Text) -> Result<String> {
    let undecodable = |bad: &[u8]| match errors.as_str() {
        "ignore" => Ok(String::new()),
        "replace" => Ok(char::REPLACEMENT_CHARACTER.to_string()),
        "surrogateescape" => Ok(bad.iter().copied().map(bytes::escape).collect()),
        "backslashreplace" => Ok(bad.escape_ascii().to_string()),
        _ => Err(Error::new(format!("'{encoding}' codec can't decode byte {:#04x}", bad[0]))),
    };
    match Encoding::named(&encoding)? {
        Encoding::Utf8 => {
            let piece = |chunk: std::str::Utf8Chunk<'_>| match chunk.invalid() {
                [] => Ok(chunk.valid().to_owned()),
                bad => Ok(chunk.valid().to_owned() + &undecodable(bad)?),
            };
            encoded.utf8_chunks().map(piece).collect()
        }
        Encoding::Single(highest) => {
            let piece =
                |&byte: &u8| if byte <= highest { Ok(char::from(byte).to_string()) } else { undecodable(&[byte]) };
            encoded.iter().map(piece).collect()
        }
        Encoding::Utf16 { is_big_endian, is_marked } => {
            let (is_big_endian, body) = match &*encoded {
                [0xfe, 0xff, body @ ..] if is_marked => (true, body),
                [0xff, 0xfe, body @ ..] if is_marked => (false, body),
                body => (is_big_endian, body),
            };
            let (pairs, odd) = body.as_chunks();
            let units = pairs.iter().copied().map(if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes });
            let piece = |unit: Result<char, std::char::DecodeUtf16Error>| match unit {
                Ok(c) => Ok(c.to_string()),
                Err(lone) => undecodable(&lone.unpaired_surrogate().to_le_bytes()),
            };
            char::decode_utf16(units).map(piece).chain(odd.chunks(1).map(undecodable)).collect()
        }
    }
}
