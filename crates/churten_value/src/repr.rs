//! Values as Python prints them.

use std::fmt::{self, Write};

use crate::{DateTime, Value, bytes};

impl Value {
    /// Python's `repr`.
    pub fn repr(&self) -> String {
        format!("{self:?}")
    }

    /// All that a diagnostic says of a value, since any may be a secret: its type, and whether it is empty.
    pub fn describe(&self) -> String {
        let words = match self {
            Self::Vault(_) => "an encrypted string",
            Self::Str(text) if text.is_empty() => "an empty string",
            Self::List(list) if list.is_empty() => "an empty list",
            Self::Map(map) if map.is_empty() => "an empty dictionary",
            other => other.kind(),
        };
        words.to_owned()
    }
}

/// Python's `str`. An encrypted string shows its ciphertext; see [`Value::decrypted`].
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Str(text) => f.write_str(text),
            Self::Vault(encrypted) => f.write_str(encrypted.ciphertext()),
            Self::Date(date) => write!(f, "{date}"),
            Self::DateTime(time) => f.write_str(&time.isoformat(' ')),
            other => write!(f, "{other:?}"),
        }
    }
}

/// Python's `repr`.
impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("None"),
            Self::Bool(flag) => f.write_str(if *flag { "True" } else { "False" }),
            Self::Int(number) => write!(f, "{number}"),
            Self::BigInt(number) => write!(f, "{number}"),
            Self::Float(number) => f.write_str(&float(*number)),
            Self::Str(text) => write_string(f, text),
            Self::Vault(encrypted) => write_string(f, encrypted.ciphertext()),
            Self::Date(date) => write!(f, "datetime.date({}, {}, {})", date.year(), date.month(), date.day()),
            Self::DateTime(time) => write_datetime(f, time),
            Self::List(list) => write!(f, "{list:?}"),
            Self::Map(map) => write!(f, "{map:?}"),
        }
    }
}

/// The shortest text that reads back as the same float, laid out as Python does.
pub fn float(number: f64) -> String {
    if number.is_nan() {
        return "nan".to_owned();
    }
    let shortest = format!("{number:e}");
    let Some((mantissa, exponent)) = shortest.split_once('e') else { return shortest };
    let exponent = exponent.parse::<i32>().unwrap_or(0);
    let decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    // Where two last digits are equally near, Rust's shortest form takes the higher and Python the even one.
    let even = |text: String| (decimals >= 15 && text.parse() == Ok(number)).then_some(text);
    match exponent {
        -4..16 if number.fract() == 0.0 => format!("{number}.0"),
        -4..16 => {
            even(format!("{number:.0$}", (decimals as i32 - exponent) as usize)).unwrap_or_else(|| number.to_string())
        }
        _ => {
            let nearest = even(format!("{number:.decimals$e}"));
            let mantissa = nearest.as_ref().and_then(|text| text.split('e').next()).unwrap_or(mantissa);
            format!("{mantissa}e{exponent:+03}")
        }
    }
}

/// A string in quotes, as Python's `repr` has it.
pub fn string(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    let _ = write_string(&mut quoted, text);
    quoted
}

fn write_string(out: &mut impl Write, text: &str) -> fmt::Result {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    out.write_char(quote)?;
    for character in text.chars() {
        match character {
            '\\' => out.write_str("\\\\")?,
            '\n' => out.write_str("\\n")?,
            '\r' => out.write_str("\\r")?,
            '\t' => out.write_str("\\t")?,
            _ if character == quote => write!(out, "\\{quote}")?,
            _ if is_printable(character) => out.write_char(character)?,
            _ => match (bytes::escaped_byte(character), u32::from(character)) {
                (Some(byte), _) => write!(out, "\\udc{byte:02x}")?,
                (None, code @ ..0x100) => write!(out, "\\x{code:02x}")?,
                (None, code @ ..0x1_0000) => write!(out, "\\u{code:04x}")?,
                (None, code) => write!(out, "\\U{code:08x}")?,
            },
        }
    }
    out.write_char(quote)
}

/// Python's `str.isprintable`, for one character.
pub fn is_printable(character: char) -> bool {
    // Rust's debug escaping has the same table, but also escapes a combining mark that starts a string.
    (' '..='~').contains(&character)
        || !character.is_ascii() && format!("a{character}").escape_debug().nth(1) == Some(character)
}

fn write_datetime(out: &mut impl Write, time: &DateTime) -> fmt::Result {
    let civil = time.civil;
    write!(out, "datetime.datetime({}, {}, {}", civil.year(), civil.month(), civil.day())?;
    write!(out, ", {}, {}", civil.hour(), civil.minute())?;
    match (civil.second(), time.microsecond()) {
        (0, 0) => {}
        (second, 0) => write!(out, ", {second}")?,
        (second, microsecond) => write!(out, ", {second}, {microsecond}")?,
    }
    match time.offset {
        None => {}
        Some(0) => out.write_str(", tzinfo=datetime.timezone.utc")?,
        Some(offset) => {
            let days = if offset < 0 { "days=-1, " } else { "" };
            write!(out, ", tzinfo=datetime.timezone(datetime.timedelta({days}seconds={}))", offset.rem_euclid(86_400))?;
        }
    }
    out.write_char(')')
}
