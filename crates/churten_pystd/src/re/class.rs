//! Single characters in a pattern: literals, backslash escapes and `[sets]`.

use super::syntax::{Cursor, TextShape};
use super::{Flags, Result};

pub(super) enum Escape {
    Char(char),
    /// A bracketed set, already translated.
    Set(String),
}

/// A character in a form that means only itself, inside a set or outside.
pub(super) fn literal(c: char) -> String {
    if c.is_alphanumeric() { c.to_string() } else { format!(r"\x{{{:x}}}", u32::from(c)) }
}

/// After a backslash: the group that one or two digits name. Three octal digits are a character instead.
pub(super) fn group_reference(cursor: &mut Cursor<'_>) -> Option<usize> {
    if matches!(cursor.rest().as_bytes(), [b'0', ..] | [b'0'..=b'7', b'0'..=b'7', b'0'..=b'7', ..]) {
        return None;
    }
    cursor.digits(10, 2).parse().ok()
}

/// After a backslash: a control character's letter, or octal digits.
pub(super) fn control_or_octal(cursor: &mut Cursor<'_>) -> Result<Option<char>> {
    let start = cursor.offset - 1;
    let octal = cursor.digits(8, 3);
    if !octal.is_empty() {
        let message = || cursor.error(format_args!("octal escape value \\{octal} outside of range 0-0o377"), start);
        return u8::from_str_radix(octal, 8).map(|byte| Some(char::from(byte))).map_err(|_| message());
    }
    let control = match cursor.peek() {
        Some('a') => '\x07',
        Some('b') => '\x08',
        Some('f') => '\x0c',
        Some('n') => '\n',
        Some('r') => '\r',
        Some('t') => '\t',
        Some('v') => '\x0b',
        _ => return Ok(None),
    };
    cursor.take();
    Ok(Some(control))
}

/// After a backslash: one character, or a class such as `\d`.
pub(super) fn escape(cursor: &mut Cursor<'_>, flags: Flags, shape: TextShape) -> Result<Escape> {
    let start = cursor.offset - 1;
    if let Some(c) = control_or_octal(cursor)? {
        return Ok(Escape::Char(c));
    }
    match cursor.take() {
        None => Err(cursor.error("bad escape (end of pattern)", start)),
        Some(c @ ('d' | 's' | 'w' | 'D' | 'S' | 'W')) => Ok(Escape::Set(named_class(c, flags, shape))),
        Some('x') => code_point(cursor, 2, start),
        Some('u') => code_point(cursor, 4, start),
        Some('U') => code_point(cursor, 8, start),
        Some('N') => Err(cursor.error(r"named characters are not supported; write \uXXXX in place of \N", start)),
        Some(c) if c.is_ascii_alphanumeric() => Err(cursor.error(format_args!("bad escape \\{c}"), start)),
        Some(c) => Ok(Escape::Char(c)),
    }
}

fn code_point(cursor: &mut Cursor<'_>, length: usize, start: usize) -> Result<Escape> {
    let digits = cursor.digits(16, length);
    if digits.len() < length {
        return Err(cursor.error(format_args!("incomplete escape {}", cursor.since(start)), start));
    }
    let c = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
    c.map(Escape::Char).ok_or_else(|| cursor.error(format_args!("bad escape {}", cursor.since(start)), start))
}

fn named_class(letter: char, flags: Flags, shape: TextShape) -> String {
    let ascii_flag = flags.contains(Flags::ASCII);
    let members = match (letter.to_ascii_lowercase(), ascii_flag || shape.ascii) {
        ('d', true) => "0-9",
        ('d', false) => r"\p{Nd}",
        ('w', true) => "0-9A-Z_a-z",
        ('w', false) => r"\p{L}\p{N}_",
        _ if ascii_flag => r"\x09-\x0d\x20",
        (_, true) => r"\x09-\x0d\x1c-\x20",
        (_, false) => r"\s\x1c-\x1f",
    };
    format!("[{}{members}]", if letter.is_ascii_uppercase() { "^" } else { "" })
}

/// After `[`: the whole set.
pub(super) fn set(cursor: &mut Cursor<'_>, flags: Flags, shape: TextShape) -> Result<String> {
    let opening = cursor.offset - 1;
    let member = |cursor: &mut Cursor<'_>| match cursor.take() {
        None => Err(cursor.error("unterminated character set", opening)),
        Some('\\') => escape(cursor, flags, shape),
        Some(c) => Ok(Escape::Char(c)),
    };
    let mut output = String::from(if cursor.eat("^") { "[^" } else { "[" });
    loop {
        let start = cursor.offset;
        let first = member(cursor)?;
        let last = if !cursor.rest().starts_with("-]") && cursor.eat("-") { Some(member(cursor)?) } else { None };
        output += &match (first, last) {
            (Escape::Char(c), None) => literal(c),
            (Escape::Set(set), None) => set,
            (Escape::Char(low), Some(Escape::Char(high))) if low <= high => {
                format!("{}-{}", literal(low), literal(high))
            }
            _ => return Err(cursor.error(format_args!("bad character range {}", cursor.since(start)), start)),
        };
        if cursor.eat("]") {
            return Ok(output + "]");
        }
    }
}
