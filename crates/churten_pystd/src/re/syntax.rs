//! Reads Python's pattern syntax and writes `fancy-regex`'s.

use churten_source::limits::Limit;

use super::class::{self, Escape};
use super::{Error, Flags, Result};

/// The default leaves room for the few levels that a translation adds.
static DEPTH: Limit = Limit::new("levels of groups in a regular expression", "CHURTEN_MAX_REGEX_DEPTH", 56);

/// Where `fancy-regex` stops, whatever the setting is.
const DEEPEST: usize = 63;

/// What is known of the text that a translation will search.
#[derive(Debug, Clone, Copy)]
pub(super) struct TextShape {
    pub ascii: bool,
    /// It holds no newline, except perhaps as its last character.
    pub one_line: bool,
}

#[derive(Debug, Default)]
pub(super) struct Groups {
    pub count: usize,
    pub names: Vec<(String, usize)>,
}

impl Groups {
    pub fn number(&self, name: &str) -> Option<usize> {
        self.names.iter().find(|(known, _)| known == name).map(|(_, number)| *number)
    }
}

/// A position in a pattern or a replacement.
pub(super) struct Cursor<'p> {
    source: &'p str,
    pub offset: usize,
}

impl<'p> Cursor<'p> {
    pub fn new(source: &'p str) -> Self {
        Cursor { source, offset: 0 }
    }

    pub fn rest(&self) -> &'p str {
        &self.source[self.offset..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn take(&mut self) -> Option<char> {
        let c = self.peek()?;
        self.offset += c.len_utf8();
        Some(c)
    }

    pub fn eat(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected);
        if found {
            self.offset += expected.len();
        }
        found
    }

    /// At most `most` digits of the given base.
    pub fn digits(&mut self, radix: u32, most: usize) -> &'p str {
        let rest = self.rest();
        let length = rest.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        self.offset += length;
        &rest[..length]
    }

    /// A group's name, up to and including `end`.
    pub fn name(&mut self, end: char) -> Result<&'p str> {
        match self.rest().split_once(end) {
            Some(("", _)) => Err(self.error("missing group name", self.offset)),
            Some((name, _)) => {
                self.offset += name.len() + 1;
                Ok(name)
            }
            None => Err(self.error(format_args!("missing {end}, unterminated name"), self.offset)),
        }
    }

    pub fn since(&self, start: usize) -> &'p str {
        &self.source[start..self.offset]
    }

    pub fn error(&self, message: impl std::fmt::Display, offset: usize) -> Error {
        Error(format!("{message} at position {}", self.source[..offset].chars().count()))
    }
}

pub(super) struct Translation {
    pub text: String,
    pub groups: Groups,
    /// With those that the pattern itself sets.
    pub flags: Flags,
    /// Whether it has a `\b` or `\B` that knows more than ASCII.
    pub has_word_boundary: bool,
}

pub(super) fn translate(pattern: &str, flags: Flags, shape: TextShape) -> Result<Translation> {
    let mut translator = Translator {
        cursor: Cursor::new(pattern),
        flags,
        shape,
        groups: Groups::default(),
        depth: 0,
        has_word_boundary: false,
    };
    let body = translator.alternatives()?;
    if translator.cursor.peek().is_some() {
        return Err(translator.cursor.error("unbalanced parenthesis", translator.cursor.offset));
    }
    let prefix = if translator.flags.contains(Flags::IGNORECASE) { "(?i)" } else { "" };
    Ok(Translation {
        text: format!("{prefix}{body}"),
        groups: translator.groups,
        flags: translator.flags,
        has_word_boundary: translator.has_word_boundary,
    })
}

pub(super) fn too_deep() -> Error {
    Error(format!(
        "a regular expression nests more than {DEEPEST} levels, the most that CHURTEN_MAX_REGEX_DEPTH can allow"
    ))
}

/// The last item of a sequence, which decides whether a quantifier may follow.
#[derive(Clone, Copy, PartialEq)]
enum Item {
    Anchor,
    Repeat,
    /// An empty group or a look-around: Python lets these repeat, and `fancy-regex` does not.
    ZeroWidth,
    Other,
}

struct Quantifier {
    text: String,
    optional: bool,
}

struct Translator<'p> {
    cursor: Cursor<'p>,
    flags: Flags,
    shape: TextShape,
    groups: Groups,
    depth: usize,
    has_word_boundary: bool,
}

impl Translator<'_> {
    fn alternatives(&mut self) -> Result<String> {
        let mut output = self.sequence(self.depth == 0)?;
        while self.cursor.eat("|") {
            output.push('|');
            output += &self.sequence(false)?;
        }
        Ok(output)
    }

    fn sequence(&mut self, opens_pattern: bool) -> Result<String> {
        let mut output = String::new();
        let (mut last, mut last_start) = (Item::Anchor, 0);
        loop {
            self.skip_layout();
            let start = self.cursor.offset;
            if matches!(self.cursor.peek(), None | Some('|' | ')')) {
                return Ok(output);
            }
            if let Some(quantifier) = self.quantifier()? {
                match last {
                    Item::Anchor => return Err(self.cursor.error("nothing to repeat", start)),
                    Item::Repeat => return Err(self.cursor.error("multiple repeat", start)),
                    Item::ZeroWidth if quantifier.optional => {
                        output.insert_str(last_start, "(?:");
                        output += "|)";
                    }
                    Item::ZeroWidth => {}
                    Item::Other => output += &quantifier.text,
                }
                last = Item::Repeat;
            } else if let Some((text, item)) = self.item(opens_pattern && output.is_empty())? {
                (last, last_start) = (item, output.len());
                output += &text;
            }
        }
    }

    fn skip_layout(&mut self) {
        while self.flags.contains(Flags::VERBOSE) {
            match self.cursor.peek() {
                Some(' ' | '\t'..='\r') => self.cursor.offset += 1,
                Some('#') => while self.cursor.take().is_some_and(|c| c != '\n') {},
                _ => return,
            }
        }
    }

    fn quantifier(&mut self) -> Result<Option<Quantifier>> {
        let start = self.cursor.offset;
        let quantifier = match self.cursor.take() {
            Some(c @ ('*' | '+' | '?')) => Some(Quantifier { text: c.to_string(), optional: c != '+' }),
            Some('{') => self.counted()?,
            _ => None,
        };
        let Some(mut quantifier) = quantifier else {
            self.cursor.offset = start;
            return Ok(None);
        };
        quantifier.text.extend(["?", "+"].into_iter().find(|manner| self.cursor.eat(manner)));
        Ok(Some(quantifier))
    }

    /// The rest of `{2}`, `{2,}`, `{,5}` or `{2,5}`. Any other brace is an ordinary character.
    fn counted(&mut self) -> Result<Option<Quantifier>> {
        let start = self.cursor.offset;
        let low = self.cursor.digits(10, usize::MAX);
        let high = if self.cursor.eat(",") { self.cursor.digits(10, usize::MAX) } else { low };
        if self.cursor.offset == start || !self.cursor.eat("}") {
            return Ok(None);
        }
        let count = |digits: &str, default: u32| match digits {
            "" => Ok(default),
            _ => digits.parse().map_err(|_| Error("the repetition number is too large".into())),
        };
        let least = count(low, 0)?;
        if least > count(high, u32::MAX)? {
            return Err(self.cursor.error("min repeat greater than max repeat", start));
        }
        Ok(Some(Quantifier { text: format!("{{{least},{high}}}"), optional: least == 0 }))
    }

    /// One item, or `None` for a comment or for flags.
    fn item(&mut self, opens_pattern: bool) -> Result<Option<(String, Item)>> {
        let multiline = self.flags.contains(Flags::MULTILINE);
        let Some(c) = self.cursor.take() else { return Ok(None) };
        Ok(Some(match c {
            '(' => return self.group(opens_pattern),
            '\\' => self.escape()?,
            '[' => (class::set(&mut self.cursor, self.flags, self.shape)?, Item::Other),
            '.' if self.flags.contains(Flags::DOTALL) => ("(?s:.)".into(), Item::Other),
            '.' => (".".into(), Item::Other),
            '^' if multiline => ("(?m:^)".into(), Item::Anchor),
            '^' => (r"\A".into(), Item::Anchor),
            '$' if multiline || self.shape.one_line => ("(?m:$)".into(), Item::Anchor),
            '$' => (r"(?=\n?\z)".into(), Item::Anchor),
            c => (class::literal(c), Item::Other),
        }))
    }

    fn escape(&mut self) -> Result<(String, Item)> {
        let start = self.cursor.offset;
        if let Some(anchor) = self.cursor.peek().and_then(|c| self.anchor(c)) {
            let letter = self.cursor.take();
            self.has_word_boundary |= matches!(letter, Some('b' | 'B')) && !self.flags.contains(Flags::ASCII);
            return Ok((anchor.replace('W', "[0-9A-Z_a-z]"), Item::Anchor));
        }
        if let Some(group) = class::group_reference(&mut self.cursor) {
            return Ok((self.back_reference(group, start)?, Item::Other));
        }
        let text = match class::escape(&mut self.cursor, self.flags, self.shape)? {
            Escape::Char(c) => class::literal(c),
            Escape::Set(set) => set,
        };
        Ok((text, Item::Other))
    }

    /// `W` stands for an ASCII word character.
    fn anchor(&self, letter: char) -> Option<&'static str> {
        let ascii_words = self.flags.contains(Flags::ASCII) && !self.shape.ascii;
        Some(match letter {
            'A' => r"\A",
            'Z' | 'z' => r"\z",
            'b' if ascii_words => "(?:(?<=W)(?!W)|(?<!W)(?=W))",
            'B' if ascii_words => "(?:(?<=W)(?=W)|(?<!W)(?!W))",
            'b' => r"\b",
            'B' => r"\B",
            _ => return None,
        })
    }

    fn back_reference(&self, group: usize, start: usize) -> Result<String> {
        if group > self.groups.count {
            return Err(self.cursor.error(format_args!("invalid group reference {group}"), start));
        }
        Ok(format!(r"(?:\{group})"))
    }

    fn group(&mut self, opens_pattern: bool) -> Result<Option<(String, Item)>> {
        let start = self.cursor.offset - 1;
        if !self.cursor.eat("?") {
            self.groups.count += 1;
            return self.body("(", start).map(Some);
        }
        if let Some(kind) = [":", ">", "=", "!", "<=", "<!"].into_iter().find(|kind| self.cursor.eat(kind)) {
            let (text, item) = self.body(&format!("(?{kind}"), start)?;
            return Ok(Some((text, if matches!(kind, ":" | ">") { item } else { Item::ZeroWidth })));
        }
        let name_start = self.cursor.offset + 2;
        if self.cursor.eat("P<") {
            self.name_group()?;
            self.body("(", start).map(Some)
        } else if self.cursor.eat("P=") {
            let group = self.known_group()?;
            Ok(Some((self.back_reference(group, name_start)?, Item::Other)))
        } else if self.cursor.eat("(") {
            let group = self.known_group()?;
            self.body(&format!("(?({group})"), start).map(Some)
        } else if self.cursor.eat("#") {
            let length = self.cursor.rest().find(')');
            self.cursor.offset +=
                1 + length.ok_or_else(|| self.cursor.error("missing ), unterminated comment", start))?;
            Ok(None)
        } else {
            self.flag_group(start, opens_pattern)
        }
    }

    fn name_group(&mut self) -> Result<()> {
        let start = self.cursor.offset;
        let name = self.cursor.name('>')?;
        if name.starts_with(char::is_numeric) || !name.chars().all(|c| c == '_' || c.is_alphanumeric()) {
            return Err(self.cursor.error(format_args!("bad character in group name '{name}'"), start));
        }
        self.groups.count += 1;
        let number = self.groups.count;
        if let Some(earlier) = self.groups.number(name) {
            let message = format!("redefinition of group name '{name}' as group {number}; was group {earlier}");
            return Err(self.cursor.error(message, start));
        }
        self.groups.names.push((name.to_owned(), number));
        Ok(())
    }

    fn known_group(&mut self) -> Result<usize> {
        let start = self.cursor.offset;
        let name = self.cursor.name(')')?;
        let number = self.groups.number(name).or_else(|| name.parse().ok());
        number.ok_or_else(|| self.cursor.error(format_args!("unknown group name '{name}'"), start))
    }

    /// `(?i)` for the whole pattern, or `(?i-s:…)` for a part.
    fn flag_group(&mut self, start: usize, opens_pattern: bool) -> Result<Option<(String, Item)>> {
        let outer = self.flags;
        let on = self.flag_letters();
        if self.cursor.offset > start + 2 && self.cursor.eat(")") {
            if !opens_pattern {
                return Err(self.cursor.error("global flags not at the start of the expression", start));
            }
            self.flags |= on;
            return Ok(None);
        }
        let off = if self.cursor.eat("-") { self.flag_letters() } else { Flags::NONE };
        if !self.cursor.eat(":") {
            if matches!(self.cursor.take(), Some('<' | 'P')) {
                self.cursor.take();
            }
            return Err(self
                .cursor
                .error(format_args!("unknown extension {}", self.cursor.since(start + 1)), start + 1));
        }
        self.flags = Flags((outer | on).0 & !off.0);
        let body = self.body(if self.flags.contains(Flags::IGNORECASE) { "(?i:" } else { "(?-i:" }, start);
        self.flags = outer;
        body.map(Some)
    }

    fn flag_letters(&mut self) -> Flags {
        let mut flags = Flags::NONE;
        loop {
            flags |= match self.cursor.peek() {
                Some('i') => Flags::IGNORECASE,
                Some('m') => Flags::MULTILINE,
                Some('s') => Flags::DOTALL,
                Some('x') => Flags::VERBOSE,
                Some('a') => Flags::ASCII,
                Some('u') => Flags::NONE,
                _ => return flags,
            };
            self.cursor.take();
        }
    }

    fn body(&mut self, opening: &str, start: usize) -> Result<(String, Item)> {
        self.depth += 1;
        DEPTH.check(self.depth)?;
        if self.depth > DEEPEST {
            return Err(too_deep());
        }
        let inner = self.alternatives()?;
        self.depth -= 1;
        if !self.cursor.eat(")") {
            return Err(self.cursor.error("missing ), unterminated subpattern", start));
        }
        let zero_width = matches!(inner.as_str(), "" | r"\A" | r"\z" | r"\b" | "(?m:^)" | "(?m:$)" | r"(?=\n?\z)");
        Ok((format!("{opening}{inner})"), if zero_width { Item::ZeroWidth } else { Item::Other }))
    }
}
