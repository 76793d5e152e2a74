//! Python's `ast.literal_eval`. Tuples and sets become lists.

use churten_source::Span;
use churten_source::limits::NESTING;
use churten_value::{BigInt, Map, Text, Value};

/// Python refuses longer integers too, since reading them takes quadratic time.
const MAX_DIGITS: usize = 4300;

/// The literal that all of `text` is. With the `span` of a trusted source, its strings may be templates.
pub fn literal_eval(text: &str, span: Option<Span>) -> Option<Value> {
    let mut parser = Parser { rest: text, span, depth: 0 };
    parser.tuple().filter(|_| parser.peek().is_none())
}

struct Parser<'a> {
    rest: &'a str,
    span: Option<Span>,
    depth: usize,
}

impl Parser<'_> {
    fn text(&self, text: &str) -> Value {
        Text::from(text).trusted_if(self.span.is_some()).at(self.span).into()
    }

    /// The next character after any space. A comment counts as the end.
    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        self.rest.chars().next().filter(|&c| c != '#')
    }

    fn eat(&mut self, wanted: char) -> bool {
        let is_there = self.peek() == Some(wanted);
        self.rest = &self.rest[usize::from(is_there)..];
        is_there
    }

    /// One value, or a list if a comma follows it.
    fn tuple(&mut self) -> Option<Value> {
        let first = self.value()?;
        if self.peek() == Some(',') { self.items_after(first) } else { Some(first) }
    }

    fn items_after(&mut self, first: Value) -> Option<Value> {
        let mut items = vec![first];
        while self.eat(',') && !matches!(self.peek(), None | Some(')' | ']' | '}')) {
            items.push(self.value()?);
        }
        Some(items.into())
    }

    fn value(&mut self) -> Option<Value> {
        match self.peek()? {
            '(' => self.enclosed(')', Value::List(Default::default()), Self::tuple),
            '[' => self.enclosed(']', Value::List(Default::default()), |parser| {
                parser.value().and_then(|first| parser.items_after(first))
            }),
            '{' => self.enclosed('}', Map::new().into(), Self::dict_or_set),
            _ if self.rest.starts_with("set()") => {
                self.rest = &self.rest["set()".len()..];
                Some(Value::List(Default::default()))
            }
            _ if self.opens_string() => self.strings(),
            _ => self.word(),
        }
    }

    fn enclosed(&mut self, close: char, empty: Value, inside: fn(&mut Self) -> Option<Value>) -> Option<Value> {
        self.rest = &self.rest[1..];
        self.depth += 1;
        NESTING.check(self.depth).ok()?;
        let value = if self.peek() == Some(close) { empty } else { inside(self)? };
        self.depth -= 1;
        self.eat(close).then_some(value)
    }

    fn dict_or_set(&mut self) -> Option<Value> {
        let is_scalar = |key: &Value| !matches!(key, Value::List(_) | Value::Map(_));
        let mut key = self.value().filter(is_scalar)?;
        if self.peek() != Some(':') {
            let items = self.items_after(key)?;
            return Some(items.as_items().iter().map(|item| (item, true)).collect::<Map>().keys().collect());
        }
        let mut map = Map::new().at(self.span);
        while self.eat(':') {
            map.insert(key, self.value()?);
            if !self.eat(',') || self.peek() == Some('}') {
                return Some(map.into());
            }
            key = self.value().filter(is_scalar)?;
        }
        None
    }

    fn word(&mut self) -> Option<Value> {
        let is_negative = self.eat('-');
        let is_signed = is_negative || self.eat('+');
        self.peek();
        let (word, rest) =
            self.rest.split_at(self.rest.find([' ', '\t', ',', ':', ')', ']', '}', '#']).unwrap_or(self.rest.len()));
        self.rest = rest;
        match word {
            "True" | "False" if !is_signed => Some((word == "True").into()),
            "None" if !is_signed => Some(Value::None),
            // No value has the type of an ellipsis or of an imaginary number.
            "..." if !is_signed => Some(self.text(word)),
            _ if !is_signed && word.strip_suffix('j').and_then(|real| number(real, false)).is_some() => {
                Some(self.text(word))
            }
            _ => number(word, is_negative),
        }
    }

    fn opens_string(&mut self) -> bool {
        self.peek();
        let prefix = self.rest.bytes().take(3).position(|byte| matches!(byte, b'"' | b'\''));
        prefix.is_some_and(|at| ["", "r", "u", "b", "br", "rb"].contains(&self.rest[..at].to_lowercase().as_str()))
    }

    /// Strings that follow each other are one.
    fn strings(&mut self) -> Option<Value> {
        let mut joined = String::new();
        while self.opens_string() {
            let (prefix, rest) = self.rest.split_at(self.rest.find(['"', '\''])?);
            let quote = &rest[..if rest.starts_with("'''") || rest.starts_with("\"\"\"") { 3 } else { 1 }];
            let mut chars = rest[quote.len()..].chars();
            while !chars.as_str().starts_with(quote) {
                match chars.next()? {
                    '\\' if prefix.contains(['r', 'R']) => joined.extend(['\\', chars.next()?]),
                    '\\' => unescape(&mut chars, &mut joined)?,
                    plain => joined.push(plain),
                }
            }
            self.rest = &chars.as_str()[quote.len()..];
        }
        Some(self.text(&joined))
    }
}

/// Reads what follows a backslash.
fn unescape(chars: &mut std::str::Chars, out: &mut String) -> Option<()> {
    let text = chars.as_str();
    let (digits, radix) = match chars.next()? {
        'x' => (1..3, 16),
        'u' => (1..5, 16),
        'U' => (1..9, 16),
        '0'..='7' => (0..text.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count(), 8),
        'N' => return None,
        letter => {
            match "\\'\"abfnrtv".find(letter) {
                Some(at) => out.push(b"\\'\"\x07\x08\x0c\n\r\t\x0b"[at].into()),
                None => out.extend(['\\', letter]),
            }
            return Some(());
        }
    };
    out.push(char::from_u32(u32::from_str_radix(text.get(digits.clone())?, radix).ok()?)?);
    *chars = text[digits.end..].chars();
    Some(())
}

fn number(word: &str, is_negative: bool) -> Option<Value> {
    if !word.starts_with(|c: char| c.is_ascii_digit() || c == '.') || word.len() > MAX_DIGITS {
        return None;
    }
    let word = word.to_ascii_lowercase();
    let (digits, radix) = match word.split_at_checked(2) {
        Some((prefix @ ("0x" | "0o" | "0b"), digits)) => (
            digits.strip_prefix('_').unwrap_or(digits),
            if prefix == "0x" {
                16
            } else if prefix == "0o" {
                8
            } else {
                2
            },
        ),
        _ => (word.as_str(), 10),
    };
    let is_digit = |c: char| c.is_digit(radix);
    let is_between_digits =
        |(at, _): (usize, &str)| digits[..at].ends_with(is_digit) && digits[at + 1..].starts_with(is_digit);
    if !digits.match_indices('_').all(is_between_digits) {
        return None;
    }
    let digits = digits.replace('_', "");
    if !digits.chars().all(is_digit) {
        let float = digits.parse::<f64>().ok().filter(|_| radix == 10)?;
        return Some(if is_negative { -float } else { float }.into());
    }
    // Python has no decimal with a leading zero, so that `0644` stays text.
    if radix == 10 && digits.starts_with('0') && digits.contains(|c| c != '0') {
        return None;
    }
    let integer = BigInt::parse_bytes(digits.as_bytes(), radix)?;
    Some(if is_negative { -integer } else { integer }.into())
}
