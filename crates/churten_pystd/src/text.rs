//! Python's idea of lines and of white space.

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
