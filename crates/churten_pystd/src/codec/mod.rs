//! Python's text encodings.
//!
//! The tables of single-byte code pages, Shift JIS and CP949 come from `encoding_rs`. It follows browsers, which fill the
//! gaps of Windows' pages and read ISO 8859-1 as Windows-1252, so those are put back as Python has them. The system's
//! `iconv` does the rest: the pages that the library lacks, and the other East Asian encodings, for which browsers have
//! one merged table each. `the_library_differs_from_python_where_iconv_is_used`, in `tests/answers.rs`, has an example
//! of each.

mod shift_jis;
pub mod textual;

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Write;
use std::process::{Command, Stdio};

use churten_value::bytes;
use encoding_rs::{EUC_KR, Encoding};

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
    /// Browsers call it EUC-KR.
    Cp949,
    Iconv,
    ShiftJis,
    /// One byte for each character. An ISO page has control characters from 0x80 to 0x9f.
    Page {
        table: &'static Encoding,
        is_iso: bool,
    },
}

impl Codec {
    /// Bytes that are not UTF-8 pass through it unchanged, as with Python's `surrogateescape`.
    pub const UTF8: Codec = Codec { name: Cow::Borrowed("utf-8"), form: Form::Utf8, marked: false };

    pub fn named(name: &str) -> Result<Self, Error> {
        let wide = |width, big_endian| Form::Wide { width, big_endian };
        let bare = name.to_ascii_lowercase().replace(['-', '_', ' '], "");
        if let Some(page) = Self::page(&bare) {
            return Ok(page);
        }
        let (name, form, marked) = match bare.as_str() {
            "utf8" | "u8" | "utf" => return Ok(Codec::UTF8),
            "utf8sig" => ("utf-8-sig", Form::Utf8, true),
            "utf16" => ("utf-16", wide(2, false), true),
            "utf16le" => ("utf-16-le", wide(2, false), false),
            "utf16be" => ("utf-16-be", wide(2, true), false),
            "utf32" => ("utf-32", wide(4, false), true),
            "utf32le" => ("utf-32-le", wide(4, false), false),
            "utf32be" => ("utf-32-be", wide(4, true), false),
            "ascii" | "usascii" | "us" | "646" => ("ascii", Form::Ascii, false),
            "shiftjis" | "sjis" | "csshiftjis" => ("shift_jis", Form::ShiftJis, false),
            "cp949" | "949" | "ms949" | "uhc" => ("cp949", Form::Cp949, false),
            _ => return Codec::from_system(name),
        };
        Ok(Codec { name: name.into(), form, marked })
    }

    /// `name` is in lower case, without separators.
    fn page(name: &str) -> Option<Self> {
        const LATIN: [u8; 10] = [1, 2, 3, 4, 9, 10, 13, 14, 15, 16];
        let number =
            |prefixes: &[&str]| prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)?.parse::<usize>().ok());
        let latin = number(&["latin", "l"]).and_then(|count| Some(usize::from(*LATIN.get(count.checked_sub(1)?)?)));
        let iso = number(&["iso8859"]).or(latin).or(match name {
            "latin" | "cp819" | "8859" => Some(1),
            "cyrillic" => Some(5),
            "arabic" => Some(6),
            "greek" => Some(7),
            "hebrew" => Some(8),
            _ => None,
        });
        let (label, name) = match (iso, number(&["cp", "windows", ""]), name) {
            (Some(1), ..) => ("latin1".to_owned(), "latin-1".to_owned()),
            (Some(part), ..) => (format!("iso-8859-{part}"), format!("iso8859-{part}")),
            (_, Some(page @ (874 | 1250..=1258)), _) => (format!("windows-{page}"), format!("cp{page}")),
            (.., "cp866") => ("ibm866".to_owned(), name.to_owned()),
            (.., "koi8r") => ("koi8-r".to_owned(), "koi8-r".to_owned()),
            (.., "macroman" | "macintosh") => ("macintosh".to_owned(), "mac-roman".to_owned()),
            (.., "maccyrillic") => ("x-mac-cyrillic".to_owned(), "mac-cyrillic".to_owned()),
            _ => return None,
        };
        let form = Form::Page { table: Encoding::for_label(label.as_bytes())?, is_iso: iso.is_some() };
        Some(Codec { name: name.into(), form, marked: false })
    }

    fn from_system(name: &str) -> Result<Self, Error> {
        let spellings = [name.to_owned(), name.replace('_', "-"), name.replace(['_', '-'], "")];
        let known = spellings.into_iter().find(|name| !name.is_empty() && iconv(name, "UTF-8", b"").is_some());
        let name = known.ok_or_else(|| Error(format!("unknown encoding: {name}")))?;
        Ok(Codec { name: name.into(), form: Form::Iconv, marked: false })
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u8>, Error> {
        let characters = self.marked.then_some(BYTE_ORDER_MARK).into_iter().chain(text.chars());
        match self.form {
            Form::Utf8 if self.marked => Ok(bytes::encode(&characters.collect::<String>()).into_owned()),
            Form::Utf8 => Ok(bytes::encode(text).into_owned()),
            Form::ShiftJis => shift_jis::encode(text).map_err(|at| self.cannot_encode(at)),
            Form::Cp949 => match EUC_KR.encode(text) {
                (encoded, _, false) => Ok(encoded.into_owned()),
                _ => Err(Error(format!("'{}' codec can't encode the text", self.name))),
            },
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
                let table: HashMap<char, u8> =
                    (0x80..=0xff).filter_map(|byte| Some((self.character(byte)?, byte))).collect();
                let byte = |c: char| match u8::try_from(c) {
                    Ok(byte) if byte.is_ascii() => Some(byte),
                    _ => bytes::escaped_byte(c).or_else(|| table.get(&c).copied()),
                };
                characters.enumerate().map(|(at, c)| byte(c).ok_or_else(|| self.cannot_encode(at))).collect()
            }
        }
    }

    fn cannot_encode(&self, position: usize) -> Error {
        Error(format!("'{}' codec can't encode character in position {position}", self.name))
    }

    pub fn decode(&self, data: &[u8]) -> Result<String, Error> {
        let text = match self.form {
            Form::Utf8 => Some(bytes::decode(data).into_owned()),
            Form::ShiftJis => shift_jis::decode(data),
            Form::Cp949 => EUC_KR.decode_without_bom_handling_and_without_replacement(data).map(Cow::into_owned),
            Form::Iconv => iconv(&self.name, "UTF-8", data).and_then(|text| String::from_utf8(text).ok()),
            Form::Wide { width, big_endian } => {
                let marked_big = self.marked && data.get(width - 2..width) == Some(&[0xfe, 0xff]);
                decode_wide(data, width, big_endian || marked_big)
            }
            Form::Ascii | Form::Page { .. } => {
                let characters: Vec<_> = (0..=u8::MAX).map(|byte| self.character(byte)).collect();
                data.iter().map(|&byte| characters[usize::from(byte)]).collect()
            }
        };
        let mut text = text.ok_or_else(|| Error(format!("'{}' codec can't decode the data", self.name)))?;
        if self.marked && text.starts_with(BYTE_ORDER_MARK) {
            text.remove(0);
        }
        Ok(text)
    }

    /// What a byte means in a single-byte encoding.
    fn character(&self, byte: u8) -> Option<char> {
        match self.form {
            _ if byte.is_ascii() => Some(char::from(byte)),
            Form::Page { is_iso: true, .. } if byte < 0xa0 => Some(char::from(byte)),
            // Browsers have given this gap a character.
            Form::Page { table, .. } if table == encoding_rs::WINDOWS_1255 && byte == 0xca => None,
            Form::Page { table, .. } => {
                let character = table.decode_without_bom_handling_and_without_replacement(&[byte])?.chars().next();
                character.filter(|character| !character.is_control())
            }
            _ => None,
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
