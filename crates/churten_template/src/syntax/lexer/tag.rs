//! The tokens between delimiters.

use super::{Lexer, Opening, Token, is_space, literal, with_newlines};
use crate::syntax::SyntaxError;

/// Longer ones first, so that the first match is the right one.
const PUNCTUATION: [&str; 26] = [
    "//", "**", "==", "!=", ">=", "<=", "|", "(", ")", ".", ",", "[", "]", "=", ":", "{", "}", "+", "-", "/", "*", "%",
    "~", ">", "<", ";",
];

fn continues_name(c: char) -> bool {
    let is_combining_mark = ('\u{300}'..='\u{36f}').contains(&c);
    c.is_alphanumeric() || c == '_' || is_combining_mark
}

impl Lexer<'_> {
    /// Reads up to and including the delimiter that closes `opening`, or to the end of the text.
    pub(super) fn inside(&mut self, opening: Opening) -> Result<(), SyntaxError> {
        let mut brackets = Vec::new();
        loop {
            if brackets.is_empty() && self.close(opening) {
                return Ok(());
            }
            let rest = self.rest();
            let Some(first) = rest.chars().next() else { return Ok(()) };
            if is_space(first) {
                self.position = self.source.len() - rest.trim_start_matches(is_space).len();
            } else if first.is_ascii_digit() {
                let is_index = self.source[..self.position].ends_with('.');
                let (number, length) =
                    literal::number(rest, is_index).map_err(|message| self.error(message, self.position + 1))?;
                self.push(Token::Number(number), self.position + length);
            } else if first.is_alphabetic() || first == '_' {
                let length = rest.find(|c| !continues_name(c)).unwrap_or(rest.len());
                self.push(Token::Name(&rest[..length]), self.position + length);
            } else if let Some(length) = literal::quoted_length(rest) {
                self.string(length, opening == Opening::Print && self.syntax.literal_backslashes)?;
            } else {
                self.punctuation(first, &mut brackets)?;
            }
        }
    }

    fn close(&mut self, opening: Opening) -> bool {
        let (token, end) = match opening {
            Opening::Print => (Token::PrintEnd, self.closing(self.position, &self.syntax.variable_end, false)),
            Opening::Tag => (Token::TagEnd, self.closing(self.position, &self.syntax.block_end, true)),
            _ => (Token::TagEnd, self.end_of_line_statement()),
        };
        end.map(|end| self.push(token, end)).is_some()
    }

    fn end_of_line_statement(&self) -> Option<usize> {
        let rest = self.rest();
        let blank = &rest[..rest.len() - rest.trim_start_matches(is_space).len()];
        if blank.len() == rest.len() {
            return Some(self.source.len());
        }
        blank.rfind(['\n', '\r']).map(|newline| self.position + newline + 1)
    }

    fn string(&mut self, length: usize, literal_backslashes: bool) -> Result<(), SyntaxError> {
        let end = self.position + length;
        let mut text = with_newlines(&self.source[self.position + 1..end - 1], self.syntax.newline);
        if !literal_backslashes && text.contains('\\') {
            text = literal::unescape(&text).map_err(|message| self.error(message, end))?;
        }
        self.push(Token::Str(text), end);
        Ok(())
    }

    fn punctuation(&mut self, first: char, brackets: &mut Vec<char>) -> Result<(), SyntaxError> {
        let end = self.position + first.len_utf8();
        let Some(mark) = PUNCTUATION.iter().find(|mark| self.rest().starts_with(**mark)) else {
            let shown = if first == '\'' { "\"'\"".to_owned() } else { format!("'{}'", first.escape_debug()) };
            return Err(self.error(format!("unexpected char {shown} at {}", self.position), end));
        };
        match first {
            '(' => brackets.push(')'),
            '[' => brackets.push(']'),
            '{' => brackets.push('}'),
            ')' | ']' | '}' => match brackets.pop() {
                Some(expected) if expected == first => {}
                Some(expected) => return Err(self.error(format!("unexpected '{first}', expected '{expected}'"), end)),
                None => return Err(self.error(format!("unexpected '{first}'"), end)),
            },
            _ => {}
        }
        self.push(Token::Punctuation(mark), self.position + mark.len());
        Ok(())
    }
}
