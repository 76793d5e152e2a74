//! Methods of bytes, and the way between them and strings.
//!
//! Most are those of strings, except that only ASCII has letters, digits and white space. So they run the string's
//! method on text in which every other byte is a private-use character, and turn the result back.

use std::rc::Rc;

use churten_pystd::codec::Codec;
use churten_pystd::codec::textual::TextualCodec;
use churten_value::{Text, bytes};

use crate::{Args, Argument, Error, Function, Keywords, Rest, Result, Templar, Val};

/// The private-use character that stands for the byte 0.
const FIRST_STAND_IN: u32 = 0xf_0000;

/// The methods whose first argument may also be one byte's number.
const SEARCHES: [&str; 5] = ["count", "find", "index", "rfind", "rindex"];

macro_rules! like_strings {
    ($($name:literal)*) => {
        [$(Function::new(
            concat!($name, "(self, *arguments, **keywords)"),
            "Like the method of strings.",
            |templar: &Templar, bytes: Bytes, arguments: Rest, keywords: Keywords| {
                like_string(templar, $name, &bytes.0, &arguments, &keywords)
            },
        )),*]
    };
}

pub(super) struct Bytes(pub Rc<[u8]>);

impl Argument for Bytes {
    fn from_val(val: &Val) -> Result<Self> {
        if let Val::Bytes(bytes) = val { Ok(Self(bytes.clone())) } else { Err(Error::expected("a byte string", val)) }
    }
}

pub(super) fn methods() -> Vec<Function> {
    let mut methods = vec![
        Function::new("decode(self, encoding='utf-8', errors='strict')", "As a string.", decode),
        Function::new("hex(self, sep='', bytes_per_sep=1)", "As hexadecimal digits.", hex),
        Function::new("fromhex(self, text)", "Read hexadecimal digits.", from_hex),
        Function::new("isascii(self)", "Whether all bytes are ASCII.", |bytes: Bytes| bytes.0.is_ascii()),
        Function::new("maketrans(self, from, to)", "A table for `translate`.", make_table),
        Function::new("translate(self, table, delete)", "With bytes replaced by a table.", translate),
    ];
    methods.extend(like_strings! {
            "capitalize" "center" "count" "endswith" "expandtabs" "find" "index" "isalnum" "isalpha" "isdigit" "islower"
            "isspace" "istitle" "isupper" "join" "ljust" "lower" "lstrip" "partition" "removeprefix" "removesuffix"
            "replace" "rfind" "rindex" "rjust" "rpartition" "rsplit" "rstrip" "split" "splitlines" "startswith" "strip"
            "swapcase" "title" "upper" "zfill"
});
    methods
}

fn like_string(
    templar: &Templar,
    name: &str,
    receiver: &[u8],
    arguments: &[Val],
    keywords: &[(Text, Val)],
) -> Result<Val> {
    // These are white space or ends of lines to a string alone.
    let stands_for_itself = |byte: u8| match byte {
        0x0b | 0x0c => name != "splitlines",
        0x1c..=0x1f => false,
        _ => byte.is_ascii(),
    };
    let spell = |bytes: &[u8]| {
        let code = |byte: u8| u32::from(byte) + if stands_for_itself(byte) { 0 } else { FIRST_STAND_IN };
        Val::from(bytes.iter().filter_map(|byte| char::from_u32(code(*byte))).collect::<String>())
    };
    let convert = |val: &Val| {
        map_leaves(val, &|leaf| match leaf {
            Val::Bytes(bytes) => Ok(spell(bytes)),
            Val::Str(_) => {
                Err(Error::expected("a byte string", leaf).help("turn the string into bytes with `.encode()`"))
            }
            other => Ok(other.clone()),
        })
    };
    let receiver = spell(receiver);
    let method = super::find(&receiver, name).ok_or_else(|| Error::new(format!("bytes have no method `{name}`")))?;
    let mut positional = vec![receiver];
    for (index, argument) in arguments.iter().enumerate() {
        positional.push(match argument.as_int().filter(|_| index == 0 && SEARCHES.contains(&name)) {
            Some(number) => spell(&[u8::try_from(number).map_err(|_| Error::new("a byte is from 0 to 255"))?]),
            None => convert(argument)?,
        });
    }
    let keywords = keywords.iter().map(|(name, val)| Ok((name.clone(), convert(val)?))).collect::<Result<Vec<_>>>()?;
    let result = method.call(templar, Args { positional: &positional, keywords: &keywords })?;
    map_leaves(&result, &|leaf| match leaf {
        // The lowest byte of a stand-in's code is the byte that it stands for.
        Val::Str(text) => Ok(Val::Bytes(text.chars().map(|character| character as u8).collect())),
        other => Ok(other.clone()),
    })
}

/// `change` applied to the items of a list or tuple, or else to the value itself.
fn map_leaves(val: &Val, change: &dyn Fn(&Val) -> Result<Val>) -> Result<Val> {
    match val {
        Val::List(_) => val.to_vec()?.iter().map(change).collect(),
        Val::Tuple(items) => items.iter().map(change).collect::<Result<_>>().map(Val::tuple),
        leaf => change(leaf),
    }
}

/// Groups are counted from the right, or from the left if their size is negative.
fn hex(Bytes(bytes): Bytes, separator: Text, group_size: i64) -> String {
    let size = usize::try_from(group_size.unsigned_abs()).ok().filter(|size| *size > 0).unwrap_or(usize::MAX);
    let groups: Vec<&[u8]> =
        if group_size < 0 { bytes.chunks(size).collect() } else { bytes.rchunks(size).rev().collect() };
    let digits = |group: &[u8]| group.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    groups.into_iter().map(digits).collect::<Vec<_>>().join(&separator)
}

fn from_hex(_: Val, text: Text) -> Result<Val> {
    let byte = |pair: &[u8]| {
        let digit = |index: usize| char::from(*pair.get(index)?).to_digit(16);
        u8::try_from(digit(0)? * 16 + digit(1)?).ok()
    };
    let bytes: Option<Rc<[u8]>> =
        text.split_ascii_whitespace().flat_map(|run| run.as_bytes().chunks(2)).map(byte).collect();
    bytes.map(Val::Bytes).ok_or_else(|| Error::new("the text is not pairs of hexadecimal digits").blame(1))
}

fn make_table(_: Val, Bytes(from): Bytes, Bytes(to): Bytes) -> Result<Val> {
    if from.len() != to.len() {
        return Err(Error::new("maketrans needs two byte strings of one length"));
    }
    let mut table: Vec<u8> = (0..=u8::MAX).collect();
    for (from, to) in from.iter().zip(to.iter()) {
        table[usize::from(*from)] = *to;
    }
    Ok(Val::Bytes(table.into()))
}

fn translate(Bytes(bytes): Bytes, table: Option<Bytes>, deleted: Option<Bytes>) -> Result<Val> {
    if table.as_ref().is_some_and(|table| table.0.len() != 256) {
        return Err(Error::new("the table must have 256 bytes").blame(1));
    }
    let kept = bytes.iter().filter(|byte| deleted.as_ref().is_none_or(|deleted| !deleted.0.contains(byte)));
    Ok(Val::Bytes(kept.map(|&byte| table.as_ref().map_or(byte, |table| table.0[usize::from(byte)])).collect()))
}

fn codec(encoding: &str) -> Result<Codec> {
    Codec::named(encoding).map_err(|error| Error::new(error.to_string()).blame(1))
}

pub(super) fn encode(text: Text, encoding: Text, errors: Text) -> Result<Val> {
    if let Some(codec) = TextualCodec::named(&encoding) {
        return Ok(Val::Bytes(codec.encode(&text).map_err(|error| Error::new(error.to_string()))?.into()));
    }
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
    if let Some(codec) = TextualCodec::named(&encoding) {
        return codec.decode(&encoded).map_err(|error| Error::new(error.to_string()));
    }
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
            let (mut text, mut rest) = (String::new(), &*encoded);
            while !rest.is_empty() {
                // In an East Asian encoding a character has up to four bytes.
                let character =
                    (1..=rest.len().min(4)).find_map(|width| Some((codec.decode(&rest[..width]).ok()?, width)));
                let (piece, width) = character.map_or_else(|| undecodable(&rest[..1]).map(|piece| (piece, 1)), Ok)?;
                text += &piece;
                rest = &rest[width..];
            }
            Ok(text)
        }
        Err(error) => Err(Error::new(error.to_string())),
    }
}
