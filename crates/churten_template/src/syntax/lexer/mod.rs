//! Splits a template into text and tags, and applies whitespace control.

mod literal;
mod tag;

use churten_pystd::text::is_space;
use churten_value::Value;

use super::{Extent, Newline, Syntax, SyntaxError};

#[derive(Debug, PartialEq)]
pub(super) enum Token<'a> {
    Text(String),
    PrintStart,
    PrintEnd,
    TagStart,
    TagEnd,
    Name(&'a str),
    Str(String),
    Number(Value),
    Punctuation(&'static str),
    End,
}

pub(super) type Tokens<'a> = Vec<(Token<'a>, Extent)>;

#[derive(Clone, Copy, PartialEq)]
enum Opening {
    Print,
    Tag,
    Comment,
    LineStatement,
    LineComment,
}

struct Lexer<'a> {
    source: &'a str,
    syntax: &'a Syntax,
    position: usize,
    tokens: Tokens<'a>,
}

/// The tokens of the template that begins at `start`. The last one is [`Token::End`].
pub(super) fn template<'a>(source: &'a str, start: usize, syntax: &'a Syntax) -> Result<Tokens<'a>, SyntaxError> {
    let final_newline = ["\r\n", "\n", "\r"].iter().find_map(|end| source[start..].strip_suffix(end));
    let source = match final_newline {
        Some(body) if !syntax.keep_trailing_newline => &source[..start + body.len()],
        _ => source,
    };
    let mut lexer = Lexer { source, syntax, position: start, tokens: Vec::new() };
    while let Some((at, opening, end)) = lexer.next_opening() {
        lexer.open(at, opening, end)?;
    }
    lexer.text(source.len());
    Ok(lexer.finish())
}

/// The tokens of an expression without delimiters.
pub(super) fn expression<'a>(source: &'a str, syntax: &'a Syntax) -> Result<Tokens<'a>, SyntaxError> {
    let mut lexer = Lexer { source, syntax, position: 0, tokens: Vec::new() };
    lexer.inside(Opening::Print)?;
    if !lexer.rest().is_empty() {
        return Err(lexer.error("chunk after expression", source.len()));
    }
    Ok(lexer.finish())
}

fn with_newlines(text: &str, newline: Newline) -> String {
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() };
    if newline == Newline::Lf { text } else { text.replace('\n', newline.as_str()) }
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.position..]
    }

    fn error(&self, message: impl Into<String>, end: usize) -> SyntaxError {
        SyntaxError::new(message, Extent::new(self.position, end))
    }

    fn push(&mut self, token: Token<'a>, end: usize) {
        self.tokens.push((token, Extent::new(self.position, end)));
        self.position = end;
    }

    fn finish(mut self) -> Tokens<'a> {
        self.push(Token::End, self.source.len());
        self.tokens
    }

    fn text(&mut self, end: usize) {
        if end > self.position {
            let text = with_newlines(&self.source[self.position..end], self.syntax.newline);
            self.push(Token::Text(text), end);
        }
    }

    /// The start, kind and end of the next opening delimiter; of two at one place, the longer.
    fn next_opening(&self) -> Option<(usize, Opening, usize)> {
        let syntax = self.syntax;
        let delimiters = [
            (Some(&*syntax.comment_start), Opening::Comment),
            (Some(&*syntax.block_start), Opening::Tag),
            (Some(&*syntax.variable_start), Opening::Print),
            (syntax.line_statement_prefix.as_deref(), Opening::LineStatement),
            (syntax.line_comment_prefix.as_deref(), Opening::LineComment),
        ];
        let first_bytes = delimiters.map(|(delimiter, _)| delimiter.and_then(|d| d.bytes().next()));
        let bytes = self.source.as_bytes();
        let mut candidates = (self.position..bytes.len()).filter(|&at| first_bytes.contains(&Some(bytes[at])));
        candidates.find_map(|at| {
            let matching = delimiters.iter().filter_map(|&(delimiter, opening)| {
                let delimiter = delimiter.filter(|d| bytes[at..].starts_with(d.as_bytes()))?;
                Some((self.opening_start(at, opening)?, opening, at + delimiter.len()))
            });
            matching.max_by_key(|&(.., end)| end)
        })
    }

    /// Line statements and line comments take the blanks before them along.
    fn opening_start(&self, at: usize, opening: Opening) -> Option<usize> {
        if !matches!(opening, Opening::LineStatement | Opening::LineComment) {
            return Some(at);
        }
        let before = self.source[self.position..at].trim_end_matches([' ', '\t', '\x0b']);
        let start = self.position + before.len();
        (opening == Opening::LineComment || self.starts_line(start)).then_some(start)
    }

    fn starts_line(&self, at: usize) -> bool {
        at == 0 || matches!(self.source.as_bytes()[at - 1], b'\n' | b'\r')
    }

    fn open(&mut self, at: usize, opening: Opening, end: usize) -> Result<(), SyntaxError> {
        let end = self.text_before(at, opening, end);
        match opening {
            Opening::Comment => self.comment(end),
            Opening::LineComment => {
                self.position = self.source[end..].find(['\n', '\r']).map_or(self.source.len(), |n| end + n);
                Ok(())
            }
            Opening::Print => {
                self.push(Token::PrintStart, end);
                self.inside(opening)
            }
            Opening::Tag if let Some(body) = self.raw_tag(end, "raw", false) => self.raw(body),
            Opening::Tag | Opening::LineStatement => {
                self.push(Token::TagStart, end);
                self.inside(opening)
            }
        }
    }

    /// Emits the text up to a delimiter, stripped as it asks, and returns the end of its `-` or `+`.
    fn text_before(&mut self, at: usize, opening: Opening, end: usize) -> usize {
        let text = &self.source[self.position..at];
        let sign = self.source.as_bytes().get(end).filter(|sign| matches!(sign, b'-' | b'+'));
        let kept = match sign {
            Some(b'-') => text.trim_end_matches(is_space).len(),
            None if self.syntax.lstrip_blocks && opening != Opening::Print => {
                let line = text.trim_end_matches(|c| is_space(c) && c != '\n' && c != '\r').len();
                if self.starts_line(self.position + line) { line } else { text.len() }
            }
            _ => text.len(),
        };
        self.text(self.position + kept);
        self.position = at;
        end + usize::from(sign.is_some())
    }

    /// If `delimiter` closes at `at`, the place after it and after the white space that it eats.
    fn closing(&self, at: usize, delimiter: &str, is_block: bool) -> Option<usize> {
        let rest = &self.source[at..];
        let after = |sign: &str| rest.strip_prefix(sign)?.strip_prefix(delimiter);
        let rest = if let Some(rest) = after("+").filter(|_| is_block) {
            rest
        } else if let Some(rest) = after("-") {
            rest.trim_start_matches(is_space)
        } else if is_block && self.syntax.trim_blocks {
            let rest = after("")?;
            rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(['\n', '\r'])).unwrap_or(rest)
        } else {
            after("")?
        };
        Some(self.source.len() - rest.len())
    }

    fn comment(&mut self, start: usize) -> Result<(), SyntaxError> {
        let delimiter = &*self.syntax.comment_end;
        let end = self.source[start..].find(delimiter).and_then(|length| {
            let signed = self.source[start..start + length].ends_with(['-', '+']);
            self.closing(start + length - usize::from(signed), delimiter, true)
        });
        self.position = match end {
            Some(end) => end,
            None if start == self.source.len() => start,
            None => return Err(self.error("Missing end of comment tag", start)),
        };
        Ok(())
    }

    /// If the tag whose inside starts at `at` is just `word`, the place after it.
    fn raw_tag(&self, at: usize, word: &str, is_block: bool) -> Option<usize> {
        let rest = self.source[at..].trim_start_matches(is_space).strip_prefix(word)?;
        let at = self.source.len() - rest.trim_start_matches(is_space).len();
        self.closing(at, &self.syntax.block_end, is_block)
    }

    fn raw(&mut self, body: usize) -> Result<(), SyntaxError> {
        let delimiter = &*self.syntax.block_start;
        let mut from = body;
        while let Some(length) = self.source[from..].find(delimiter) {
            let at = from + length;
            let end = at + delimiter.len();
            let signed = self.source[end..].starts_with(['-', '+']);
            if let Some(after) = self.raw_tag(end + usize::from(signed), "endraw", true) {
                self.position = body;
                self.text_before(at, Opening::Tag, end);
                self.position = after;
                return Ok(());
            }
            from = self.source.ceil_char_boundary(at + 1);
        }
        if body < self.source.len() {
            return Err(self.error("Missing end of raw directive", body));
        }
        self.position = body;
        Ok(())
    }
}
