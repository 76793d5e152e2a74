//! Python's `re`, translated to `fancy-regex`. Positions are byte offsets.

mod backtracker;
mod class;
mod engine;
mod program;
mod replacement;
mod syntax;

use std::collections::HashMap;
use std::ops::{BitOr, BitOrAssign, Range};
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use churten_source::Diagnostic;
use engine::{Goal, Pattern, Spans, Subject};
pub use replacement::Replacement;

/// How many compiled patterns the process keeps.
const CACHE_SIZE: usize = 1024;

/// A pattern or replacement that is not valid, or a search that was given up.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(String);

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<Diagnostic> for Error {
    fn from(past_limit: Diagnostic) -> Self {
        Error(past_limit.message.to_string())
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// Options of a pattern, with Python's numeric values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u32);

impl Flags {
    pub const NONE: Flags = Flags(0);
    pub const IGNORECASE: Flags = Flags(2);
    pub const MULTILINE: Flags = Flags(8);
    pub const DOTALL: Flags = Flags(16);
    pub const VERBOSE: Flags = Flags(64);
    /// `\w`, `\d`, `\s` and `\b` know only ASCII, as in a pattern over bytes.
    pub const ASCII: Flags = Flags(256);

    /// These flags if `condition` holds, otherwise none.
    pub fn when(self, condition: bool) -> Flags {
        if condition { self } else { Flags::NONE }
    }

    pub fn contains(self, other: Flags) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Flags {
    type Output = Flags;
    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Flags) {
        self.0 |= other.0;
    }
}

/// A compiled pattern. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Regex(Arc<Pattern>);

type Cache = HashMap<String, Vec<Regex>>;
static CACHE: LazyLock<RwLock<Cache>> = LazyLock::new(RwLock::default);

/// `re.compile`. The result is cached, so calling this for every use is cheap.
pub fn compile(pattern: &str, flags: Flags) -> Result<Regex> {
    let cached = |cache: &Cache| cache.get(pattern)?.iter().find(|regex| regex.0.given_flags == flags).cloned();
    if let Some(regex) = cached(&CACHE.read().unwrap_or_else(PoisonError::into_inner)) {
        return Ok(regex);
    }
    let regex = Regex(Arc::new(Pattern::new(pattern, flags)?));
    let mut cache = CACHE.write().unwrap_or_else(PoisonError::into_inner);
    if cache.len() >= CACHE_SIZE {
        cache.clear();
    }
    cache.entry(pattern.to_owned()).or_default().push(regex.clone());
    Ok(regex)
}

/// `re.escape`.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if "()[]{}?*+-|^$\\.&~# \t\n\r\x0b\x0c".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

impl Regex {
    /// The pattern as it was written.
    pub fn pattern(&self) -> &str {
        &self.0.source
    }

    /// Its flags, with those that the pattern itself sets.
    pub fn flags(&self) -> Flags {
        self.0.flags
    }

    /// The number of capturing groups.
    pub fn groups(&self) -> usize {
        self.0.groups.count
    }

    /// The named groups and their numbers, in order.
    pub fn group_names(&self) -> &[(String, usize)] {
        &self.0.groups.names
    }

    /// Whether `search` would find something.
    pub fn is_found(&self, text: &str) -> Result<bool> {
        self.0.is_found(&Subject::new(text))
    }

    /// The first match anywhere.
    pub fn search<'t>(&self, text: &'t str) -> Result<Option<Match<'t>>> {
        self.run(&Subject::new(text), 0, Goal::Anywhere)
    }

    /// Python's `match`: a match at the start.
    pub fn match_start<'t>(&self, text: &'t str) -> Result<Option<Match<'t>>> {
        self.run(&Subject::new(text), 0, Goal::Here)
    }

    /// A match of the whole text.
    pub fn fullmatch<'t>(&self, text: &'t str) -> Result<Option<Match<'t>>> {
        self.run(&Subject::new(text), 0, Goal::ToTheEnd)
    }

    /// Every match that does not overlap an earlier one.
    pub fn finditer<'t>(&self, text: &'t str) -> impl Iterator<Item = Result<Match<'t>>> {
        let subject = Subject::new(text);
        let mut previous: Option<Range<usize>> = None;
        let mut failed = false;
        std::iter::from_fn(move || {
            if failed {
                return None;
            }
            let found = self.next_match(&subject, previous.as_ref()).transpose()?;
            match &found {
                Ok(found) => previous = Some(found.range()),
                Err(_) => failed = true,
            }
            Some(found)
        })
    }

    /// For each match its groups, or the whole match if the pattern has none. A group that took no part is empty.
    /// Python gives a row of one item as that item.
    pub fn findall<'t>(&self, text: &'t str) -> impl Iterator<Item = Result<Vec<&'t str>>> {
        let row = |found: Match<'t>| match self.groups() {
            0 => vec![found.as_str()],
            _ => found.groups().map(Option::unwrap_or_default).collect(),
        };
        self.finditer(text).map(move |found| found.map(row))
    }

    /// The text between matches, with each match's groups in between. A `limit` of 0 means no limit.
    pub fn split<'t>(&self, text: &'t str, limit: usize) -> Result<Vec<Option<&'t str>>> {
        let mut parts = Vec::new();
        let mut rest = 0;
        for found in self.finditer(text).take(at_most(limit)) {
            let found = found?;
            parts.push(Some(&text[rest..found.range().start]));
            parts.extend(found.groups());
            rest = found.range().end;
        }
        parts.push(Some(&text[rest..]));
        Ok(parts)
    }

    /// Replaces the first `limit` matches, or all for 0. `replacement` may hold `\1`, `\g<name>` and `\n`.
    pub fn sub(&self, replacement: &str, text: &str, limit: usize) -> Result<String> {
        Ok(self.subn(replacement, text, limit)?.0)
    }

    /// Like `sub`, and also says how many matches were replaced.
    pub fn subn(&self, replacement: &str, text: &str, limit: usize) -> Result<(String, usize)> {
        let replacement = Replacement::parse(replacement, self)?;
        self.sub_with(text, limit, |found, output| replacement.append(found, output))
    }

    /// Like `subn`, with a function that appends each match's replacement.
    pub fn sub_with(
        &self,
        text: &str,
        limit: usize,
        mut append: impl FnMut(&Match<'_>, &mut String),
    ) -> Result<(String, usize)> {
        let mut output = String::with_capacity(text.len());
        let (mut rest, mut count) = (0, 0);
        for found in self.finditer(text).take(at_most(limit)) {
            let found = found?;
            output.push_str(&text[rest..found.range().start]);
            append(&found, &mut output);
            rest = found.range().end;
            count += 1;
        }
        output.push_str(&text[rest..]);
        Ok((output, count))
    }

    /// An empty match may follow a full one directly, and a full one an empty one, but not an empty one another.
    fn next_match<'t>(&self, subject: &Subject<'t>, previous: Option<&Range<usize>>) -> Result<Option<Match<'t>>> {
        let position = previous.map_or(0, |range| range.end);
        if !previous.is_some_and(Range::is_empty) {
            return self.run(subject, position, Goal::Anywhere);
        }
        let Some(next) = subject.text[position..].chars().next() else { return Ok(None) };
        match self.run(subject, position, Goal::HereNotEmpty)? {
            Some(found) => Ok(Some(found)),
            None => self.run(subject, position + next.len_utf8(), Goal::Anywhere),
        }
    }

    fn run<'t>(&self, subject: &Subject<'t>, position: usize, goal: Goal) -> Result<Option<Match<'t>>> {
        let spans = self.0.spans(subject, position, goal)?;
        Ok(spans.map(|spans| Match { regex: self.clone(), text: subject.text, spans }))
    }

    fn group_number(&self, name: &str) -> Option<usize> {
        self.0.groups.number(name)
    }
}

fn at_most(limit: usize) -> usize {
    if limit == 0 { usize::MAX } else { limit }
}

/// One match and its groups.
#[derive(Debug, Clone)]
pub struct Match<'t> {
    regex: Regex,
    text: &'t str,
    spans: Spans,
}

impl<'t> Match<'t> {
    pub fn as_str(&self) -> &'t str {
        &self.text[self.range()]
    }

    pub fn range(&self) -> Range<usize> {
        self.span(0).unwrap_or_default()
    }

    /// Where a group matched. `None` if it took no part or does not exist.
    pub fn span(&self, group: usize) -> Option<Range<usize>> {
        self.spans.get(group)?.clone()
    }

    /// What a group matched; group 0 is the whole match.
    pub fn group(&self, group: usize) -> Option<&'t str> {
        self.text.get(self.span(group)?)
    }

    pub fn named(&self, name: &str) -> Option<&'t str> {
        self.group(self.regex.group_number(name)?)
    }

    /// The groups from 1 on.
    pub fn groups(&self) -> impl Iterator<Item = Option<&'t str>> {
        (1..=self.regex.groups()).map(|group| self.group(group))
    }

    /// Fills in a replacement template, as `sub` does.
    pub fn expand(&self, template: &str) -> Result<String> {
        let mut output = String::new();
        Replacement::parse(template, &self.regex)?.append(self, &mut output);
        Ok(output)
    }
}
