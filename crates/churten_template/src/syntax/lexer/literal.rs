//! Number and string literals.

use std::str::Chars;

use churten_value::Value;
use num_bigint::BigInt;

use crate::limits::INTEGER_DIGITS;

/// The number at the start of `text`, and its length. After a dot (`list.0.1`) it is never a float.
pub(super) fn number(text: &str, is_index: bool) -> Result<(Value, usize), String> {
    let bytes = text.as_bytes();
    if let Some(length) = float_length(bytes).filter(|_| !is_index) {
        let float: f64 = text[..length].replace('_', "").parse().map_err(|_| "invalid number")?;
        return Ok((Value::from(float), length));
    }
    let radix = match bytes {
        [b'0', b'b' | b'B', ..] => 2,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'x' | b'X', ..] => 16,
        _ => 10,
    };
    let prefixed = digits_end(bytes, 2, |digit| char::from(digit).is_digit(radix));
    let (radix, digits) = match bytes {
        _ if radix != 10 && prefixed > 2 => (radix, 2..prefixed),
        [b'0', ..] => (10, 0..digits_end(bytes, 0, |digit| digit == b'0')),
        _ => (10, 0..digits_end(bytes, 0, |digit| digit.is_ascii_digit())),
    };
    if digits.len() > INTEGER_DIGITS {
        return Err(format!("an integer may have at most {INTEGER_DIGITS} digits"));
    }
    let integer = BigInt::parse_bytes(text[digits.clone()].replace('_', "").as_bytes(), radix);
    Ok((Value::from(integer.ok_or("invalid number")?), digits.end))
}

/// The end of a run of digits, each of which may have one underscore before it.
fn digits_end(bytes: &[u8], mut at: usize, is_digit: impl Fn(u8) -> bool) -> usize {
    loop {
        let digit = at + usize::from(bytes.get(at) == Some(&b'_'));
        match bytes.get(digit) {
            Some(&byte) if is_digit(byte) => at = digit + 1,
            _ => return at,
        }
    }
}

fn float_length(bytes: &[u8]) -> Option<usize> {
    let decimals = |at: usize| {
        let starts = bytes.get(at).is_some_and(u8::is_ascii_digit);
        starts.then(|| digits_end(bytes, at, |digit| digit.is_ascii_digit()))
    };
    let whole = decimals(0)?;
    let fraction = if bytes.get(whole) == Some(&b'.') { decimals(whole + 1) } else { None };
    let mantissa = fraction.unwrap_or(whole);
    let exponent = match bytes[mantissa..] {
        [b'e' | b'E', b'+' | b'-', ..] => decimals(mantissa + 2),
        [b'e' | b'E', ..] => decimals(mantissa + 1),
        _ => None,
    };
    exponent.or(fraction)
}

/// The length, with its quotes, of the string literal at the start of `text`.
pub(super) fn quoted_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let quote = *bytes.first().filter(|first| matches!(first, b'\'' | b'"'))?;
    let mut at = 1;
    while *bytes.get(at)? != quote {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// Reads Python's escape sequences. Unknown ones, such as `\d`, stay as they are.
pub(super) fn unescape(text: &str) -> Result<String, String> {
    let mut result = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            result.push(c);
            continue;
        }
        match chars.next() {
            None => return Err(r"\ at end of string".into()),
            Some('\n') => {}
            Some(same @ ('\\' | '\'' | '"')) => result.push(same),
            Some('a') => result.push('\x07'),
            Some('b') => result.push('\x08'),
            Some('f') => result.push('\x0c'),
            Some('n') => result.push('\n'),
            Some('r') => result.push('\r'),
            Some('t') => result.push('\t'),
            Some('v') => result.push('\x0b'),
            Some(first @ '0'..='7') => result.extend(octal(first, &mut chars)),
            Some('x') => result.push(hexadecimal(&mut chars, 2, r"\xXX")?),
            Some('u') => result.push(hexadecimal(&mut chars, 4, r"\uXXXX")?),
            Some('U') => result.push(hexadecimal(&mut chars, 8, r"\UXXXXXXXX")?),
            Some('N') => return Err(r"\N{…} escapes are not supported; write the character itself".into()),
            Some(other) => result.extend(['\\', other]),
        }
    }
    Ok(result)
}

fn octal(first: char, chars: &mut Chars<'_>) -> Option<char> {
    let mut code = first.to_digit(8)?;
    for _ in 0..2 {
        let Some(digit) = chars.clone().next().and_then(|c| c.to_digit(8)) else { break };
        code = code * 8 + digit;
        chars.next();
    }
    char::from_u32(code)
}

fn hexadecimal(chars: &mut Chars<'_>, digits: usize, form: &str) -> Result<char, String> {
    let code = (0..digits).try_fold(0, |code, _| Some(code * 16 + chars.next()?.to_digit(16)?));
    let code = code.ok_or_else(|| format!("truncated {form} escape"))?;
    char::from_u32(code).ok_or_else(|| "illegal Unicode character".into())
}
