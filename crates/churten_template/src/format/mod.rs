//! Python's two kinds of string formatting.

mod braces;
mod percent;
mod spec;

pub use braces::{braces, with_spec};
pub use percent::percent;

use crate::{Error, Result, Val};

/// The character with this code.
pub(crate) fn character(code: &Val) -> Result<char> {
    let code = code.to_bigint().ok_or_else(|| Error::expected("an integer", code))?;
    u32::try_from(code)
        .ok()
        .and_then(char::from_u32)
        .ok_or_else(|| Error::new("the character code is not in range(0x110000)"))
}

/// A character as Python's `\x`, `\u` or `\U` escape.
pub(crate) fn escape(c: char) -> String {
    match u32::from(c) {
        code @ ..0x100 => format!("\\x{code:02x}"),
        code @ ..0x1_0000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    }
}

/// The conversions `s`, `r` and `a`: Python's `str`, `repr` and `ascii`.
fn convert(val: &Val, conversion: char) -> Result<String> {
    Ok(match conversion {
        's' => val.to_text()?.to_string(),
        'r' => val.repr()?,
        'a' => val.repr()?.chars().map(|c| if c.is_ascii() { c.to_string() } else { escape(c) }).collect(),
        _ => return Err(Error::new(format!("Unknown conversion specifier {conversion}"))),
    })
}

/// Takes the digits at the start of `rest`, if there are any.
fn take_number(rest: &mut &str) -> Option<usize> {
    let digits;
    (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

/// Takes the first character of `rest` if it is one of `wanted`.
fn take_any(rest: &mut &str, wanted: &str) -> Option<char> {
    let first = rest.chars().next().filter(|first| wanted.contains(*first))?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}
