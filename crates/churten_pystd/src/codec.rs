//! Python's text encodings. The Unicode ones, ASCII and the Western European code pages are built in; the system's
//! `iconv` does the rest.

use std::borrow::Cow;
use std::io::Write;
use std::process::{Command, Stdio};

use churten_value::bytes;

/// Windows-1252 from 0x80 to 0x9f. NUL marks a byte that has no character.
const WINDOWS_1252: &str = "€\0‚ƒ„…†‡ˆ‰Š‹Œ\0Ž\0\0‘’“”•–—˜™š›œ\0žŸ";
/// ISO 8859-15 from 0xa4 to 0xbe.
const LATIN_9: &str = "€¥Š§š©ª«¬\u{ad}®¯°±²³Žµ¶·ž¹º»ŒœŸ";
const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(String);

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Codec {
    name: Cow<'static, str>,
    form: Form,
    /// A byte order mark is written first, and dropped on reading.
    marked: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    Utf8,
    /// UTF-16 or UTF-32, by the bytes in a unit.
    Wide {
        width: usize,
        big_endian: bool,
    },
    Ascii,
    Iconv,
    /// Latin-1, but for the characters from byte `first` on.
    Page {
        first: u8,
        characters: &'static str,
    },
}

impl Codec {
    /// Bytes that are not UTF-8 pass through it unchanged, as with Python's `surrogateescape`.
    pub const UTF8: Codec = Codec { name: Cow::Borrowed("utf-8"), form: Form::Utf8, marked: false };

    pub fn named(name: &str) -> Result<Self, Error> {
        let wide = |width, big_endian| Form::Wide { width, big_endian };
        let page = |first, characters| Form::Page { first, characters };
        let (name, form, marked) = match name.to_ascii_lowercase().replace(['-', '_', ' '], "").as_str() {
            "utf8" | "u8" | "utf" => return Ok(Codec::UTF8),
            "utf8sig" => ("utf-8-sig", Form::Utf8, true),
            "utf16" => ("utf-16", wide(2, false), true),
            "utf16le" => ("utf-16-le", wide(2, false), false),
            "utf16be" => ("utf-16-be", wide(2, true), false),
            "utf32" => ("utf-32", wide(4, false), true),
            "utf32le" => ("utf-32-le", wide(4, false), false),
            "utf32be" => ("utf-32-be", wide(4, true), false),
            "ascii" | "usascii" => ("ascii", Form::Ascii, false),
            "latin1" | "latin" | "l1" | "iso88591" | "cp819" => ("latin-1", page(0, ""), false),
            "latin9" | "l9" | "iso885915" => ("iso8859-15", page(0xa4, LATIN_9), false),
            "cp1252" | "windows1252" => ("cp1252", page(0x80, WINDOWS_1252), false),
            _ => return Codec::from_system(name),
        };
        Ok(Codec { name: name.into(), form, marked })
    }

    fn from_system(name: &str) -> Result<Self, Error> {
        let spellings = [name.to_owned(), name.replace('_', "-")];
        let known = spellings.into_iter().find(|name| !name.is_empty() && iconv(name, "UTF-8", b"").is_some());
        let name = known.ok_or_else(|| Error(format!("unknown encoding: {name}")))?;
        Ok(Codec { name: name.into(), form: Form::Iconv, marked: false })
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u8>, Error> {
        let characters = self.marked.then_some(BYTE_ORDER_MARK).into_iter().chain(text.chars());
        match self.form {
            Form::Utf8 if self.marked => Ok(bytes::encode(&characters.collect::<String>()).into_owned()),
            Form::Utf8 => Ok(bytes::encode(text).into_owned()),
            Form::Iconv => iconv("UTF-8", &self.name, text.as_bytes())
                .ok_or_else(|| Error(format!("'{}' codec can't encode the text", self.name))),
            Form::Wide { width, big_endian } => {
                let units: Vec<u32> = match width {
                    2 => characters.collect::<String>().encode_utf16().map(u32::from).collect(),
                    _ => characters.map(u32::from).collect(),
                };
                let shift = move |index: usize| 8 * if big_endian { width - 1 - index } else { index };
                Ok(units
                    .into_iter()
                    .flat_map(|unit| (0..width).map(move |index| (unit >> shift(index)) as u8))
                    .collect())
            }
            Form::Ascii | Form::Page { .. } => {
                let byte = |c: char| match u8::try_from(c) {
                    Ok(byte) if self.character(byte) == Some(c) => Some(byte),
                    _ => bytes::escaped_byte(c).or_else(|| (0x80..=0xff).find(|&byte| self.character(byte) == Some(c))),
                };
                let refuse = |at| Error(format!("'{}' codec can't encode character in position {at}", self.name));
                characters.enumerate().map(|(at, c)| byte(c).ok_or_else(|| refuse(at))).collect()
            }
        }
    }

    pub fn decode(&self, data: &[u8]) -> Result<String, Error> {
        let text = match self.form {
            Form::Utf8 => Some(bytes::decode(data).into_owned()),
            Form::Iconv => iconv(&self.name, "UTF-8", data).and_then(|text| String::from_utf8(text).ok()),
            Form::Wide { width, big_endian } => {
                let marked_big = self.marked && data.get(width - 2..width) == Some(&[0xfe, 0xff]);
                decode_wide(data, width, big_endian || marked_big)
            }
            Form::Ascii | Form::Page { .. } => data.iter().map(|&byte| self.character(byte)).collect(),
        };
        let mut text = text.ok_or_else(|| Error(format!("'{}' codec can't decode the data", self.name)))?;
        if self.marked && text.starts_with(BYTE_ORDER_MARK) {
            text.remove(0);
        }
        Ok(text)
    }

    /// What a byte means in a single-byte encoding.
    fn character(&self, byte: u8) -> Option<char> {
        let Form::Page { first, characters } = self.form else { return byte.is_ascii().then_some(char::from(byte)) };
        match byte.checked_sub(first).and_then(|index| characters.chars().nth(index.into())) {
            Some('\0') => None,
            other => other.or(Some(char::from(byte))),
        }
    }
}

fn decode_wide(data: &[u8], width: usize, big_endian: bool) -> Option<String> {
    if !data.len().is_multiple_of(width) {
        return None;
    }
    let append = |unit: u32, byte: &u8| unit << 8 | u32::from(*byte);
    let units = data
        .chunks(width)
        .map(|unit| if big_endian { unit.iter().fold(0, append) } else { unit.iter().rfold(0, append) });
    match width {
        2 => char::decode_utf16(units.map(|unit| unit as u16)).map(Result::ok).collect(),
        _ => units.map(char::from_u32).collect(),
    }
}

fn iconv(from: &str, to: &str, data: &[u8]) -> Option<Vec<u8>> {
    let mut command = Command::new("iconv");
    command.args(["-f", from, "-t", to]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().ok()?;
    let mut input = child.stdin.take()?;
    let output = std::thread::scope(|scope| {
        scope.spawn(move || input.write_all(data));
        child.wait_with_output().ok()
    })?;
    output.status.success().then_some(output.stdout)
}
