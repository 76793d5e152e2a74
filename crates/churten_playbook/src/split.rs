//! Ansible's `key=value` dialect, which tasks, `-e` and `-a` share.

use churten_config::unquote;
use churten_source::{Diagnostic, Result};
use churten_value::{Map, Text};

use crate::{RAW_PARAMS, builtin_name};

/// The only pairs that are taken out of a command line; all others are part of the command.
const COMMAND_OPTIONS: [&str; 8] =
    ["creates", "removes", "chdir", "executable", "warn", "stdin", "stdin_add_newline", "strip_empty_ends"];

/// Whether the action's string is a command line.
pub fn is_free_form(action: &str) -> bool {
    let short = action.strip_prefix("ansible.windows.").unwrap_or(builtin_name(action));
    matches!(short, "command" | "shell" | "raw" | "script" | "win_command" | "win_shell")
}

/// The pairs in `text`, with what is left under [`RAW_PARAMS`]. Each value is a string with the trust of `text`.
pub fn key_values(text: &Text, is_free_form: bool) -> Result<Map> {
    let mut pairs = Map::new().at(text.span());
    let mut rest = String::new();
    let mut pieces = Pieces { whole: text, searched: 0 };
    for word in words(text).map_err(|error| error.at(text.span()))? {
        let decoded = decode_escapes(&word);
        let leftover = match split_pair(&decoded) {
            Some((key, value)) if !is_free_form || COMMAND_OPTIONS.contains(&key) => {
                refuse_named_character(&word).map_err(|error| error.at(text.span()))?;
                pairs.insert(pieces.next(key.trim()), pieces.next(unquote(value.trim())));
                continue;
            }
            None if decoded.contains('=') => decoded.replace("\\=", "="),
            _ => word,
        };
        if !rest.is_empty() && !rest.ends_with('\n') {
            rest.push(' ');
        }
        rest.push_str(&leftover);
    }
    if !rest.is_empty() {
        pairs.insert(RAW_PARAMS, if rest == **text { text.clone() } else { text.derive(rest) });
    }
    Ok(pairs)
}

/// Gives each piece of a string its own place in the source, where it is written there letter for letter.
struct Pieces<'a> {
    whole: &'a Text,
    searched: usize,
}

impl Pieces<'_> {
    fn next(&mut self, piece: &str) -> Text {
        let derived = self.whole.derive(piece);
        let Some(span) = self.whole.span() else { return derived };
        let Some(start) = span.text()[self.searched..].find(piece).map(|offset| self.searched + offset) else {
            return derived;
        };
        self.searched = start + piece.len();
        derived.at(span.slice(start..self.searched))
    }
}

/// Splits at spaces and line ends that are outside quotes and template markup. A word keeps any further spaces and
/// the line end after it, so that a script can be put together again; a lone backslash joins its line to the next.
pub fn words(text: &str) -> Result<Vec<String>> {
    let mut words: Vec<String> = Vec::new();
    let mut open = Open::default();
    let mut lines = text.split('\n').peekable();
    while let Some(line) = lines.next() {
        let mut is_continued = false;
        for (index, piece) in line.split(' ').enumerate() {
            if piece == "\\" && open.quote.is_none() {
                is_continued = true;
                continue;
            }
            if piece.is_empty() || open.is_any() {
                extend_last(&mut words, if index > 0 { " " } else { "" });
                extend_last(&mut words, piece);
            } else {
                words.push(piece.to_owned());
            }
            open.read(piece);
        }
        if lines.peek().is_some() && !is_continued {
            extend_last(&mut words, "\n");
        }
    }
    if open.is_any() {
        let message = "cannot split the arguments: a quote or a template's bracket is never closed";
        return Err(Diagnostic::parse_error(message).help("close it, or give the arguments as a map"));
    }
    Ok(words)
}

fn extend_last(words: &mut Vec<String>, more: &str) {
    match words.last_mut() {
        Some(last) => last.push_str(more),
        None if more.is_empty() => {}
        None => words.push(more.to_owned()),
    }
}

/// What has been opened and not yet closed.
#[derive(Default)]
struct Open {
    quote: Option<char>,
    markup: [usize; 3],
}

impl Open {
    fn is_any(&self) -> bool {
        self.quote.is_some() || self.markup != [0; 3]
    }

    fn read(&mut self, piece: &str) {
        for (offset, mark) in piece.char_indices().filter(|(_, c)| matches!(c, '"' | '\'')) {
            match self.quote {
                _ if piece[..offset].ends_with('\\') => {}
                None => self.quote = Some(mark),
                Some(quote) if quote == mark => self.quote = None,
                Some(_) => {}
            }
        }
        if piece.contains(['{', '}']) {
            for (depth, (open, close)) in self.markup.iter_mut().zip([("{{", "}}"), ("{%", "%}"), ("{#", "#}")]) {
                *depth = (*depth + piece.matches(open).count()).saturating_sub(piece.matches(close).count());
            }
        }
    }
}

fn split_pair(word: &str) -> Option<(&str, &str)> {
    let (at, _) = word.match_indices('=').find(|(at, _)| *at > 0 && !word[..*at].ends_with('\\'))?;
    Some((&word[..at], &word[at + 1..]))
}

/// Python's escapes, other than octal ones. A backslash that starts none stays.
fn decode_escapes(word: &str) -> String {
    let mut decoded = String::with_capacity(word.len());
    let mut rest = word;
    while let Some((before, after)) = rest.split_once('\\') {
        let (character, length) = escape(after).unwrap_or(('\\', 0));
        decoded.push_str(before);
        decoded.push(character);
        rest = &after[length..];
    }
    decoded + rest
}

/// The character that the text after a backslash stands for, and how much of the text that takes.
fn escape(text: &str) -> Option<(char, usize)> {
    let hex = |count: usize| {
        let digits = text.get(1..=count).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
        Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, count + 1))
    };
    match text.chars().next()? {
        'x' => hex(2),
        'u' => hex(4),
        'U' => hex(8),
        letter => Some(("\\'\"\x07\x08\x0c\n\r\t\x0b".chars().nth("\\'\"abfnrtv".find(letter)?)?, 1)),
    }
}

fn refuse_named_character(word: &str) -> Result<()> {
    match word.replace("\\\\", "").split_once("\\N{") {
        Some((_, name)) if !name.starts_with('{') && name.contains('}') => {
            Err(Diagnostic::parse_error("a `\\N{name}` escape cannot be used in key=value arguments")
                .help("write the character itself, or its number as `\\u00e9`"))
        }
        _ => Ok(()),
    }
}
