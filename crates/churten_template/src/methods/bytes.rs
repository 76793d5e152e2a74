//! Between strings and bytes.

use std::rc::Rc;

use churten_pystd::codec::Codec;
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

fn codec(encoding: &str) -> Result<Codec> {
    Codec::named(encoding).map_err(|error| Error::new(error.to_string()).blame(1))
}

pub(super) fn encode(text: Text, encoding: Text, errors: Text) -> Result<Val> {
    let codec = codec(&encoding)?;
    let encoded = codec.encode(&text).or_else(|error| {
        let mended = |c: char| match errors.as_str() {
            _ if codec.encode(&c.to_string()).is_ok() => Some(c.to_string()),
            "ignore" => Some(String::new()),
            "replace" => Some("?".to_owned()),
            "xmlcharrefreplace" => Some(format!("&#{};", u32::from(c))),
            "backslashreplace" => Some(crate::format::escape(c)),
            _ => None,
        };
        codec.encode(&text.chars().map(mended).collect::<Option<String>>().ok_or(error)?)
    });
    Ok(Val::Bytes(encoded.map_err(|error| Error::new(error.to_string()))?.into()))
}

fn decode(Bytes(encoded): Bytes, encoding: Text, errors: Text) -> Result<String> {
    let codec = codec(&encoding)?;
    let undecodable = |bad: &[u8]| match errors.as_str() {
        _ if bad.is_empty() => Ok(String::new()),
        "ignore" => Ok(String::new()),
        "replace" => Ok(char::REPLACEMENT_CHARACTER.to_string()),
        "surrogateescape" => Ok(bad.iter().copied().map(bytes::escape).collect()),
        "backslashreplace" => Ok(bad.escape_ascii().to_string()),
        _ => Err(Error::new(format!("'{encoding}' codec can't decode the data"))),
    };
    if codec == Codec::UTF8 {
        return encoded
            .utf8_chunks()
            .map(|chunk| Ok(chunk.valid().to_owned() + &undecodable(chunk.invalid())?))
            .collect();
    }
    match codec.decode(&encoded) {
        Ok(text) => Ok(text),
        Err(_) if codec.decode(b"a").is_ok() => {
            encoded.chunks(1).map(|byte| codec.decode(byte).or_else(|_| undecodable(byte))).collect()
        }
        Err(error) => Err(Error::new(error.to_string())),
    }
}
