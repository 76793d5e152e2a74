//! Reading JSON.

use std::collections::HashMap;

use churten_source::{Diagnostic, Result, SourceId, Span, limits};
use foldhash::fast::RandomState;
use num_bigint::BigInt;

use crate::{List, Map, Text, Value, bytes};

/// Python refuses longer integers too, since reading them takes quadratic time.
const MAX_DIGITS: usize = 4300;

/// Reads a whole text. Its strings are untrusted.
pub fn parse(text: &str) -> Result<Value> {
    Reader::new(text, None, false).document()
}

/// Reads the value at the start of `text`, and says how many bytes it took.
pub fn parse_prefix(text: &str) -> Result<(Value, usize)> {
    let mut reader = Reader::new(text, None, false);
    Ok((reader.value(0)?, reader.at))
}

/// Reads a registered source, giving each value its origin.
pub fn parse_source(source: SourceId, trusted: bool) -> Result<Value> {
    Reader::new(source.get().text(), Some(source), trusted).document()
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    source: Option<SourceId>,
    trusted: bool,
    /// Records repeat their keys, so each is allocated once.
    keys: HashMap<&'a str, Text, RandomState>,
    /// The entries of the maps that are being read, so that each map is made once, at its full size.
    entries: Vec<(Value, Value, Option<Span>)>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, source: Option<SourceId>, trusted: bool) -> Self {
        Self { text, at: 0, source, trusted, keys: HashMap::default(), entries: Vec::new() }
    }

    fn document(mut self) -> Result<Value> {
        self.eat("\u{feff}");
        let value = self.value(0)?;
        self.skip_space();
        if self.at < self.text.len() { Err(self.error("Extra data")) } else { Ok(value) }
    }

    fn value(&mut self, depth: usize) -> Result<Value> {
        self.skip_space();
        Ok(match self.peek() {
            Some(b'"') => {
                let start = self.at;
                self.string(false)?.trusted_if(self.trusted).at(self.span_from(start)).into()
            }
            Some(b'{') => self.map(depth + 1)?.into(),
            Some(b'[') => self.list(depth + 1)?.into(),
            Some(b'0'..=b'9') => self.number()?,
            _ if self.eat("true") => true.into(),
            _ if self.eat("false") => false.into(),
            _ if self.eat("null") => Value::None,
            _ if self.eat("NaN") => f64::NAN.into(),
            _ if self.eat("Infinity") => f64::INFINITY.into(),
            _ if self.eat("-Infinity") => f64::NEG_INFINITY.into(),
            _ => self.number()?,
        })
    }

    fn list(&mut self, depth: usize) -> Result<List> {
        let (start, mut values, mut spans) = (self.at, Vec::new(), Vec::new());
        self.members(depth, "]", |reader| {
            let item_start = reader.at;
            values.push(reader.value(depth)?);
            spans.extend(reader.span_from(item_start));
            Ok(())
        })?;
        Ok(match self.span_from(start) {
            Some(span) => List::loaded(values, span, spans),
            None => values.into(),
        })
    }

    fn map(&mut self, depth: usize) -> Result<Map> {
        let (start, first) = (self.at, self.entries.len());
        self.members(depth, "}", |reader| {
            let key_start = reader.at;
            if reader.peek() != Some(b'"') {
                return Err(reader.error("Expecting property name enclosed in double quotes"));
            }
            let key = reader.string(true)?.trusted_if(reader.trusted).at(reader.span_from(key_start));
            reader.expect(":")?;
            let value_start = reader.at;
            let value = reader.value(depth)?;
            reader.entries.push((key.into(), value, reader.span_from(value_start)));
            Ok(())
        })?;
        let span = self.span_from(start);
        Ok(Map::loaded(self.entries.drain(first..), span))
    }

    /// Reads from an opening bracket to `close`, calling `member` at the start of each member.
    fn members(&mut self, depth: usize, close: &str, mut member: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        limits::NESTING.check(depth).map_err(|error| error.at(self.span_from(self.at)))?;
        self.at += 1;
        self.skip_space();
        if self.eat(close) {
            return Ok(());
        }
        loop {
            member(self)?;
            self.skip_space();
            if self.eat(close) {
                return Ok(());
            }
            self.expect(",")?;
        }
    }

    fn string(&mut self, is_key: bool) -> Result<Text> {
        let (opening, mut unescaped) = (self.at, String::new());
        self.at += 1;
        loop {
            let rest = &self.text[self.at..];
            let Some(length) = rest.bytes().position(|byte| byte == b'"' || byte == b'\\' || byte < 0x20) else {
                self.at = opening;
                return Err(self.error("Unterminated string starting at"));
            };
            let run = &rest[..length];
            self.at += length;
            if self.eat("\"") {
                return Ok(match unescaped.is_empty() {
                    true if is_key => self.keys.entry(run).or_insert_with(|| run.into()).clone(),
                    true => run.into(),
                    false => (unescaped + run).into(),
                });
            }
            if self.peek() != Some(b'\\') {
                return Err(self.error("Invalid control character at"));
            }
            unescaped.push_str(run);
            unescaped.push(self.escape()?);
        }
    }

    fn escape(&mut self) -> Result<char> {
        let character = match self.text.as_bytes().get(self.at + 1) {
            Some(b'u') => return self.unicode_escape(),
            Some(same @ (b'"' | b'\\' | b'/')) => char::from(*same),
            Some(b'b') => '\x08',
            Some(b'f') => '\x0c',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            _ => return Err(self.error("Invalid \\escape")),
        };
        self.at += 2;
        Ok(character)
    }

    fn unicode_escape(&mut self) -> Result<char> {
        let mut code = self.code_unit().ok_or_else(|| self.error("Invalid \\uXXXX escape"))?;
        self.at += 6;
        if let (0xD800..0xDC00, Some(low @ 0xDC00..0xE000)) = (code, self.code_unit()) {
            code = 0x1_0000 + ((code - 0xD800) << 10) + (low - 0xDC00);
            self.at += 6;
        }
        Ok(match code {
            0xDC80..=0xDCFF => bytes::escape(code as u8),
            _ => char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER),
        })
    }

    fn code_unit(&self) -> Option<u32> {
        let digits = self.text[self.at..].strip_prefix("\\u")?.get(..4)?;
        digits.chars().try_fold(0, |code, digit| Some(code * 16 + digit.to_digit(16)?))
    }

    fn number(&mut self) -> Result<Value> {
        let start = self.at;
        if !(self.eat("0") || self.eat("-0") || self.eat_digits_after(&["", "-"])) {
            return Err(self.error("Expecting value"));
        }
        let has_fraction = self.eat_digits_after(&["."]);
        let has_exponent =
            matches!(self.peek(), Some(b'e' | b'E')) && self.eat_digits_after(&["e", "E", "e+", "E+", "e-", "E-"]);
        let text = &self.text[start..self.at];
        let number = if has_fraction || has_exponent {
            text.parse().ok().map(Value::Float)
        } else if text.len() <= MAX_DIGITS {
            text.parse().ok().map(Value::Int).or_else(|| text.parse::<BigInt>().ok().map(Value::from))
        } else {
            None
        };
        number.ok_or_else(|| self.error(&format!("Exceeds the limit ({MAX_DIGITS} digits) for an integer")))
    }

    /// Takes one of `prefixes` and the digits after it, if there are any.
    fn eat_digits_after(&mut self, prefixes: &[&str]) -> bool {
        let taken = prefixes.iter().find_map(|prefix| {
            let digits = self.text[self.at..].strip_prefix(prefix)?.bytes().take_while(u8::is_ascii_digit).count();
            (digits > 0).then_some(prefix.len() + digits)
        });
        self.at += taken.unwrap_or(0);
        taken.is_some()
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline]
    fn eat(&mut self, token: &str) -> bool {
        let found = self.text.as_bytes()[self.at..].starts_with(token.as_bytes());
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn expect(&mut self, delimiter: &str) -> Result<()> {
        self.skip_space();
        if !self.eat(delimiter) {
            return Err(self.error(&format!("Expecting '{delimiter}' delimiter")));
        }
        self.skip_space();
        Ok(())
    }

    fn skip_space(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t' | b'\n' | b'\r')) {
            self.at += 1;
        }
    }

    fn span_from(&self, start: usize) -> Option<Span> {
        self.source.map(|source| source.span(start..self.at))
    }

    fn error(&self, cause: &str) -> Diagnostic {
        let before = &self.text[..self.at];
        let line = before.matches('\n').count() + 1;
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        Diagnostic::error(format!("{cause}: line {line} column {column} (char {})", before.chars().count()))
            .at(self.span_from(self.at))
    }
}
