//! Python's `shlex`: words as a POSIX shell quotes them, with no expansion.

use std::borrow::Cow;
use std::ops::Range;
use std::str::Chars;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Error {
    UnclosedQuote,
    TrailingBackslash,
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Error::UnclosedQuote => "No closing quotation",
            Error::TrailingBackslash => "No escaped character",
        })
    }
}

impl std::error::Error for Error {}

/// `shlex.split(text)`.
pub fn split(text: &str) -> Result<Vec<String>, Error> {
    Ok(words(text, false)?.into_iter().map(|(word, _)| word).collect())
}

/// `shlex.split(text, comments=True)`, and where each word is written. An unquoted `#` ends the line, even inside a word.
pub fn split_with_comments(text: &str) -> Result<Vec<(String, Range<usize>)>, Error> {
    words(text, true)
}

fn words(text: &str, comments: bool) -> Result<Vec<(String, Range<usize>)>, Error> {
    let (mut words, mut word, mut start) = (Vec::new(), None::<String>, 0);
    let mut chars = text.chars();
    loop {
        let at = text.len() - chars.as_str().len();
        if word.is_none() {
            start = at;
        }
        let Some(c) = chars.next() else { break };
        match c {
            ' ' | '\t' | '\r' | '\n' => words.extend(word.take().map(|word| (word, start..at))),
            '#' if comments => {
                words.extend(word.take().map(|word| (word, start..at)));
                chars.find(|&c| c == '\n');
            }
            '\'' | '"' => quoted(&mut chars, c, word.get_or_insert_default())?,
            '\\' => word.get_or_insert_default().push(chars.next().ok_or(Error::TrailingBackslash)?),
            c => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word.map(|word| (word, start..text.len())));
    Ok(words)
}

fn quoted(chars: &mut Chars<'_>, quote: char, word: &mut String) -> Result<(), Error> {
    loop {
        match chars.next().ok_or(Error::UnclosedQuote)? {
            c if c == quote => return Ok(()),
            '\\' if quote == '"' => match chars.next().ok_or(Error::TrailingBackslash)? {
                c @ ('"' | '\\') => word.push(c),
                c => word.extend(['\\', c]),
            },
            c => word.push(c),
        }
    }
}

/// The text as one shell word.
pub fn quote(text: &str) -> Cow<'_, str> {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_@%+=:,./-".contains(&byte);
    if !text.is_empty() && text.bytes().all(plain) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(format!("'{}'", text.replace('\'', r#"'"'"'"#)))
}

/// A command line that splits into these words.
pub fn join(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| quote(word.as_ref()).into_owned()).collect::<Vec<_>>().join(" ")
}
