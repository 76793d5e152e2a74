//! Python's `fnmatch`: `*`, `?`, `[set]` and `[!set]`, where slashes and leading dots are ordinary characters.

use std::ops::RangeInclusive;

/// Whether the whole of `name` fits `pattern`. Case counts.
pub fn fnmatch(name: &str, pattern: &str) -> bool {
    Pattern::new(pattern).matches(name)
}

/// Whether the text holds a wildcard.
pub fn has_magic(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// A pattern, parsed once for many names.
#[derive(Debug, Clone)]
pub struct Pattern(Vec<Token>);

#[derive(Debug, Clone)]
enum Token {
    Star,
    Any,
    Char(char),
    Set { negated: bool, ranges: Vec<RangeInclusive<char>> },
}

impl Token {
    fn accepts(&self, c: char) -> bool {
        match self {
            Token::Star | Token::Any => true,
            Token::Char(expected) => *expected == c,
            Token::Set { negated, ranges } => ranges.iter().any(|range| range.contains(&c)) != *negated,
        }
    }
}

impl Pattern {
    pub fn new(pattern: &str) -> Self {
        let mut tokens = Vec::new();
        let mut chars = pattern.chars();
        while let Some(c) = chars.next() {
            tokens.push(match c {
                '*' => Token::Star,
                '?' => Token::Any,
                '[' => set(chars.as_str()).map_or(Token::Char('['), |(set, rest)| {
                    chars = rest.chars();
                    set
                }),
                c => Token::Char(c),
            });
        }
        Pattern(tokens)
    }

    pub fn matches(&self, name: &str) -> bool {
        let (mut tokens, mut chars) = (self.0.iter(), name.chars());
        // Only the latest star ever needs to take more, so this is never worse than quadratic.
        let mut after_star = None;
        loop {
            let fits = match tokens.next() {
                Some(Token::Star) => {
                    after_star = Some((tokens.clone(), chars.clone()));
                    true
                }
                Some(token) => chars.next().is_some_and(|c| token.accepts(c)),
                None if chars.as_str().is_empty() => return true,
                None => false,
            };
            if !fits {
                let Some((star_tokens, star_chars)) = &mut after_star else { return false };
                if star_chars.next().is_none() {
                    return false;
                }
                (tokens, chars) = (star_tokens.clone(), star_chars.clone());
            }
        }
    }
}

/// After `[`: the set and what follows it, if it is closed. Its first member may be `]`.
fn set(text: &str) -> Option<(Token, &str)> {
    let (negated, text) = text.strip_prefix('!').map_or((false, text), |rest| (true, rest));
    let (end, _) = text.char_indices().skip(1).find(|&(_, c)| c == ']')?;
    let members: Vec<char> = text[..end].chars().collect();
    let mut ranges = Vec::new();
    let mut rest = members.as_slice();
    while let [low, '-', high, more @ ..] | [low @ high, more @ ..] = rest {
        ranges.push(*low..=*high);
        rest = more;
    }
    Some((Token::Set { negated, ranges }, &text[end + 1..]))
}
