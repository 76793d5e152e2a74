//! Finds what a Python file imports, without running or fully parsing it.

/// One imported name.
#[derive(Debug, PartialEq)]
pub struct Import {
    /// The number of leading dots in `from ..module import member`.
    pub level: usize,
    /// The parts of the dotted name. After `from`, the last may name a module or something in one.
    pub parts: Vec<String>,
    /// Whether it stands inside a block, such as `try` or a function, so that the file may do without it.
    pub is_nested: bool,
}

/// What a file needs beside it.
#[derive(Debug, Default)]
pub struct Needs {
    pub imports: Vec<Import>,
    /// The package and the file of each `EmbedManager.embed` call.
    pub embeds: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Literal(&'a str),
    Mark(u8),
}

pub fn scan(source: &str) -> Needs {
    let mut needs = Needs::default();
    let mut lexer = Lexer { source: source.trim_start_matches('\u{feff}'), at: 0 };
    let mut tokens = Vec::new();
    while let Some(is_indented) = lexer.logical_line(&mut tokens) {
        let mut is_nested = is_indented;
        for statement in tokens.split_inclusive(|token| matches!(token, Token::Mark(b';' | b':'))) {
            read_statement(statement, is_nested, &mut needs);
            is_nested |= statement.last() == Some(&Token::Mark(b':'));
        }
    }
    needs
}

fn read_statement(tokens: &[Token], is_nested: bool, needs: &mut Needs) {
    use Token::{Mark, Word};
    let (from, names) = match tokens {
        [Word("import"), names @ ..] => (&[][..], names),
        [Word("from"), rest @ ..] => match rest.iter().position(|token| *token == Word("import")) {
            Some(at) => (&rest[..at], &rest[at + 1..]),
            None => return,
        },
        [Word(_), Mark(b'='), value @ ..] if !is_nested => return needs.embeds.extend(embedded(value)),
        _ => return,
    };
    let level = from.iter().take_while(|token| **token == Mark(b'.')).count();
    for name in names.split(|token| *token == Mark(b',')) {
        let name = name.split(|token| *token == Word("as")).next().unwrap_or_default();
        if name.iter().any(|token| matches!(token, Word(_) | Mark(b'*'))) {
            let words = from.iter().chain(name).filter_map(|token| match token {
                Word(word) => Some(word.to_string()),
                _ => None,
            });
            needs.imports.push(Import { level, parts: words.collect(), is_nested });
        }
    }
}

/// The package and the file of an expression that ends in `.embed("package", "file")`.
fn embedded(value: &[Token]) -> Option<(String, String)> {
    use Token::{Literal, Mark, Word};
    let call = value.strip_suffix(&[Mark(b')')])?;
    match call.strip_suffix(&[Mark(b',')]).unwrap_or(call) {
        [.., Mark(b'.'), Word("embed"), Mark(b'('), Literal(package), Mark(b','), Literal(file)] => {
            Some((package.to_string(), file.to_string()))
        }
        _ => None,
    }
}

struct Lexer<'a> {
    source: &'a str,
    at: usize,
}

impl<'a> Lexer<'a> {
    /// Puts the tokens of the next line, with its continuations, into `tokens`, and tells whether it is indented.
    fn logical_line(&mut self, tokens: &mut Vec<Token<'a>>) -> Option<bool> {
        let bytes = self.source.as_bytes();
        let is_indented = matches!(bytes.get(self.at)?, b' ' | b'\t');
        let mut depth = 0usize;
        tokens.clear();
        while let Some(&byte) = bytes.get(self.at) {
            let start = self.at;
            self.at += 1;
            match byte {
                b'\n' if depth == 0 => break,
                b'\n' | b'\r' | b' ' | b'\t' | b'\x0c' => {}
                b'\\' => self.at += if bytes.get(self.at) == Some(&b'\r') { 2 } else { 1 },
                b'#' => self.skip_while(|byte| byte != b'\n'),
                b'"' | b'\'' => tokens.push(Token::Literal(self.string(byte))),
                _ if is_in_word(byte) => {
                    self.skip_while(is_in_word);
                    tokens.extend(self.source.get(start..self.at).map(Token::Word));
                }
                _ => {
                    depth = depth.saturating_sub(b")]}".contains(&byte).into()) + usize::from(b"([{".contains(&byte));
                    tokens.push(Token::Mark(byte));
                }
            }
        }
        Some(is_indented)
    }

    fn skip_while(&mut self, accept: impl Fn(u8) -> bool) {
        self.at += self.source.as_bytes()[self.at..].iter().take_while(|byte| accept(**byte)).count();
    }

    /// The content of the string whose first quote has just been read.
    fn string(&mut self, quote: u8) -> &'a str {
        let bytes = self.source.as_bytes();
        let quotes = [quote; 3];
        let closing = if bytes[self.at..].starts_with(&quotes[..2]) { &quotes[..] } else { &quotes[..1] };
        self.at += closing.len() - 1;
        let start = self.at;
        while let Some(&byte) = bytes.get(self.at) {
            if byte == quote && bytes[self.at..].starts_with(closing) {
                self.at += closing.len();
                return &self.source[start..self.at - closing.len()];
            }
            match byte {
                b'\n' if closing.len() == 1 => break,
                b'\\' => self.at += if bytes[self.at + 1..].starts_with(b"\r\n") { 3 } else { 2 },
                _ => self.at += 1,
            }
        }
        ""
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

#[cfg(test)]
mod tests {
    use super::scan;

    /// Each import as `name`, with `?` after it if it is nested.
    fn imports(source: &str) -> String {
        let spelled = scan(source).imports.into_iter().map(|import| {
            format!("{}{}{}", ".".repeat(import.level), import.parts.join("."), if import.is_nested { "?" } else { "" })
        });
        spelled.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn finds_imports_however_they_are_written() {
        for (source, expected) in [
            ("import a.b as c, d", "a.b d"),
            ("from a import (\n  b as c,  # x, y\n  d,\n)\n", "a.b a.d"),
            ("from ..a import *\nfrom . import b", "..a .b"),
            ("\u{feff}from a \\\r\n  import b\r\nimport c\r\n", "a.b c"),
            ("try: import a\nexcept E:\n\timport b\nimport c; import d", "a? b? c d"),
            ("'''\nimport a\n'''\nx = 'import b \\' '\n# import c\nimport d", "d"),
            ("x = \"\"\nraise E from e\nyield from é\nimport a", "a"),
            ("x = 'unclosed\nimport a\n'''\\", "a"),
        ] {
            assert_eq!(imports(source), expected, "{source:?}");
        }
    }

    #[test]
    fn any_prefix_of_a_file_is_scanned_without_panic() {
        let source = "from .é import (a, # ü\n b)\nx = f'''{é}\\é''' \\é\ny = E.embed('..p', \"f\")\n";
        for (end, _) in source.char_indices() {
            assert!(scan(&source[..end]).imports.len() <= 2);
        }
        assert_eq!(scan(source).embeds, [("..p".to_owned(), "f".to_owned())]);
    }
}
