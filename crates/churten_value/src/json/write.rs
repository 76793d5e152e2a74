//! Writing JSON, byte for byte as Python's `json.dumps` does.

use std::cmp::Ordering;
use std::fmt::Write;

use crate::{Map, Value, bytes, repr};

/// The options of `json.dumps`, with its defaults.
#[derive(Clone, Copy, Debug)]
pub struct Style<'a> {
    /// What to put before a member for each level, on a line of its own.
    pub indent: Option<&'a str>,
    /// What goes between members and after keys; `None` chooses by `indent`.
    pub separators: Option<(&'a str, &'a str)>,
    /// Keys that Python could not order among each other are ordered by their text.
    pub sort_keys: bool,
    pub ensure_ascii: bool,
}

impl Default for Style<'_> {
    fn default() -> Self {
        Self { indent: None, separators: None, sort_keys: false, ensure_ascii: true }
    }
}

impl Style<'_> {
    /// Sorted, indented by four spaces, and with all characters as they are.
    pub const READABLE: Style<'static> =
        Style { indent: Some("    "), separators: None, sort_keys: true, ensure_ascii: false };
}

/// Dates become ISO strings, and an encrypted string becomes `{"__ansible_vault": ciphertext}`.
pub fn to_string(value: &Value, style: &Style) -> String {
    to_string_until(value, style, usize::MAX)
}

/// Like [`to_string`], but leaves members out once the text is longer than `enough`, for a caller who refuses that.
pub fn to_string_until(value: &Value, style: &Style, enough: usize) -> String {
    let default_separators = (if style.indent.is_some() { "," } else { ", " }, ": ");
    let (between, after_key) = style.separators.unwrap_or(default_separators);
    let mut writer = Writer { out: String::new(), style, between, after_key, enough };
    writer.value(value, 0);
    writer.out
}

struct Writer<'a> {
    out: String,
    style: &'a Style<'a>,
    between: &'a str,
    after_key: &'a str,
    enough: usize,
}

impl Writer<'_> {
    fn value(&mut self, value: &Value, depth: usize) {
        match value {
            Value::None => self.out.push_str("null"),
            Value::Bool(flag) => self.out.push_str(if *flag { "true" } else { "false" }),
            Value::Int(_) | Value::BigInt(_) => _ = write!(self.out, "{value:?}"),
            Value::Float(number) if number.is_nan() => self.out.push_str("NaN"),
            Value::Float(f64::INFINITY) => self.out.push_str("Infinity"),
            Value::Float(f64::NEG_INFINITY) => self.out.push_str("-Infinity"),
            Value::Float(number) => self.out.push_str(&repr::float(*number)),
            Value::Str(text) => self.string(text),
            Value::Date(date) => self.string(&date.to_string()),
            Value::DateTime(time) => self.string(&time.isoformat('T')),
            Value::List(list) => {
                self.members(['[', ']'], list.iter(), depth, |writer, item| writer.value(item, depth + 1))
            }
            Value::Map(map) => self.map(map, depth),
            Value::Vault(encrypted) => self.map(&crate::map! { "__ansible_vault" => encrypted.ciphertext() }, depth),
        }
    }

    fn map(&mut self, map: &Map, depth: usize) {
        let mut entries: Vec<_> = map.iter().collect();
        if self.style.sort_keys {
            if map.keys().zip(map.keys().skip(1)).all(|(a, b)| a.compare(b).is_some()) {
                entries.sort_by(|a, b| a.0.compare(b.0).unwrap_or(Ordering::Equal));
            } else {
                entries.sort_by_cached_key(|(key, _)| key.to_text());
            }
        }
        self.members(['{', '}'], entries.into_iter(), depth, |writer, (key, value)| {
            match key {
                Value::Str(_) | Value::Date(_) | Value::DateTime(_) => writer.value(key, depth),
                other => writer.string(&to_string(other, &Style::default())),
            }
            writer.out.push_str(writer.after_key);
            writer.value(value, depth + 1);
        });
    }

    fn members<T>(
        &mut self,
        [open, close]: [char; 2],
        members: impl ExactSizeIterator<Item = T>,
        depth: usize,
        mut write: impl FnMut(&mut Self, T),
    ) {
        let is_empty = members.len() == 0;
        self.out.push(open);
        for (index, member) in members.enumerate() {
            if self.out.len() > self.enough {
                return;
            }
            if index > 0 {
                self.out.push_str(self.between);
            }
            self.start_line(depth + 1);
            write(self, member);
        }
        if !is_empty {
            self.start_line(depth);
        }
        self.out.push(close);
    }

    fn start_line(&mut self, depth: usize) {
        if let Some(indent) = self.style.indent {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n(indent, depth));
        }
    }

    fn string(&mut self, text: &str) {
        write_string(&mut self.out, text, self.style.ensure_ascii);
    }
}

/// Appends `text` as a JSON string, in quotes.
pub fn write_string(out: &mut String, text: &str, ensure_ascii: bool) {
    let needs_escape = |byte: u8| byte < 0x20 || byte == b'"' || byte == b'\\' || ensure_ascii && byte > b'~';
    out.push('"');
    let mut rest = text;
    while let Some(length) = rest.bytes().position(needs_escape) {
        out.push_str(&rest[..length]);
        let mut characters = rest[length..].chars();
        if let Some(character) = characters.next() {
            write_escape(out, character);
        }
        rest = characters.as_str();
    }
    out.push_str(rest);
    out.push('"');
}

fn write_escape(out: &mut String, character: char) {
    match character {
        '"' => out.push_str("\\\""),
        '\\' => out.push_str("\\\\"),
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        '\x08' => out.push_str("\\b"),
        '\x0c' => out.push_str("\\f"),
        _ => match bytes::escaped_byte(character) {
            Some(byte) => _ = write!(out, "\\udc{byte:02x}"),
            None => character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(out, "\\u{unit:04x}")),
        },
    }
}
