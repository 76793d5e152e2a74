//! Python's idea of lines, white space and backslash escapes.

use churten_value::bytes;

/// `str.isspace` for one character.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

/// `str.strip()`.
pub fn strip(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// `str.splitlines(keep_ends)`.
pub fn splitlines(text: &str, keep_ends: bool) -> impl Iterator<Item = &str> {
    lines(text, keep_ends, |c| matches!(c, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}'))
}

/// `bytes.splitlines(keep_ends)`, for which only LF, CR and CRLF end a line.
pub fn splitlines_ascii(text: &str, keep_ends: bool) -> impl Iterator<Item = &str> {
    lines(text, keep_ends, |c| matches!(c, '\n' | '\r'))
}

fn lines(mut rest: &str, keep_ends: bool, is_break: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let (end, next) = match rest.char_indices().find(|&(_, c)| is_break(c)) {
            Some((end, _)) if rest[end..].starts_with("\r\n") => (end, end + 2),
            Some((end, c)) => (end, end + c.len_utf8()),
            None => (rest.len(), rest.len()),
        };
        let line = &rest[..if keep_ends { next } else { end }];
        rest = &rest[next..];
        Some(line)
    })
}

/// What reading a file in text mode does: CRLF and CR become LF.
pub fn universal_newlines(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// `codecs.escape_decode`: the bytes that the text would be inside a bytes literal.
pub fn escape_decode(text: &str) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        decoded.extend_from_slice(&bytes::encode(before));
        let (byte, length) = escaped_byte(after).unwrap_or((Some(b'\\'), 0));
        decoded.extend(byte);
        rest = &after[length..];
    }
    decoded.extend_from_slice(&bytes::encode(rest));
    decoded
}

/// After a backslash: the byte that is meant, and the length of its spelling.
fn escaped_byte(text: &str) -> Option<(Option<u8>, usize)> {
    let byte = match text.bytes().next()? {
        b'\n' => return Some((None, 1)),
        b'x' => return Some((Some(u8::from_str_radix(text.get(1..3)?, 16).ok()?), 3)),
        b'0'..=b'7' => {
            let length = text.chars().take(3).take_while(|c| c.is_digit(8)).count();
            return Some((Some(u16::from_str_radix(&text[..length], 8).ok()? as u8), length));
        }
        byte @ (b'\\' | b'\'' | b'"') => byte,
        letter => 7 + b"abtnvfr".iter().position(|known| *known == letter)? as u8,
    };
    Some((Some(byte), 1))
}
