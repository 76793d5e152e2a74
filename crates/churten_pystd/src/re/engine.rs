//! Runs a pattern on `fancy-regex`, in the cheapest form that is exact for the text at hand.
//!
//! Unicode classes take milliseconds to compile, and Python's `$` needs a look-ahead, which forces backtracking.
//! Most texts are one line of ASCII and need neither, so each form is compiled when a text first calls for it.
//!
//! The library counts the steps back of a whole search, and a sound pattern takes a few at each place where it fails.
//! So that the limit means the same in a text of any length, a long one is searched a stretch at a time.

use std::ops::Range;
use std::sync::OnceLock;

use churten_source::limits::Limit;
use fancy_regex::{CompileError, ParseError, RegexBuilder, RegexInput, RuntimeError};

use super::syntax::{self, Groups, TextShape, Translation};
use super::{Error, Flags, Result};

/// Half a second of work, and up to three times that with many groups and Unicode classes.
static BACKTRACKS: Limit = Limit::new("steps back in one search", "CHURTEN_MAX_BACKTRACKS", 10_000_000);

static SIZE: Limit = Limit::new("bytes in a compiled regular expression", "CHURTEN_MAX_REGEX_SIZE", 32 << 20);

/// About what a character of a pattern and a Unicode class take while they are compiled. The library checks the size
/// only after it has parsed them all.
const CHARACTER_SIZE: usize = 128;
const CLASS_SIZE: usize = 8 << 10;

/// The places where a match may start that share one allowance of steps.
const STRETCH: usize = 16 << 10;

/// A first try at all of a long text gets the allowance divided by this.
const GLANCE_SHARE: usize = 20;

/// Where a match must lie, seen from the starting position.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Goal {
    Anywhere,
    Here,
    HereNotEmpty,
    ToTheEnd,
}

/// What a form is compiled for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Plain,
    NotEmpty,
    ToTheEnd,
    /// Gives up early. It is all that a pattern needs that never backtracks, or whose match is near.
    Glance,
    /// Finds a match that starts within [`STRETCH`] characters, wherever it ends.
    Stretch,
}

/// The span of each group in a match.
pub(super) type Spans = Vec<Option<Range<usize>>>;

/// A text to search, examined once.
pub(super) struct Subject<'t> {
    pub text: &'t str,
    shape: TextShape,
}

impl<'t> Subject<'t> {
    pub fn new(text: &'t str) -> Self {
        let one_line = !text.strip_suffix('\n').unwrap_or(text).contains('\n');
        Subject { text, shape: TextShape { ascii: text.is_ascii(), one_line } }
    }
}

/// `None` is a form that nothing can match.
type Form = Result<Option<fancy_regex::Regex>>;

#[derive(Debug)]
pub(super) struct Pattern {
    pub source: String,
    pub given_flags: Flags,
    /// With those that the pattern itself sets.
    pub flags: Flags,
    pub groups: Groups,
    /// By purpose, then by the two properties of the text.
    forms: [[OnceLock<Box<Form>>; 4]; 5],
}

impl Pattern {
    pub fn new(source: &str, given_flags: Flags) -> Result<Self> {
        SIZE.check(source.len().saturating_mul(CHARACTER_SIZE))?;
        let Translation { groups, flags, .. } =
            syntax::translate(source, given_flags, TextShape { ascii: true, one_line: true })?;
        Ok(Pattern { source: source.to_owned(), given_flags, flags, groups, forms: Default::default() })
    }

    pub fn is_found(&self, subject: &Subject<'_>) -> Result<bool> {
        if subject.text.len() > STRETCH {
            return Ok(self.spans(subject, 0, Goal::Anywhere)?.is_some());
        }
        let Some(form) = self.form(subject, Purpose::Plain)? else { return Ok(false) };
        form.is_match(subject.text).map_err(|error| self.explain(&error))
    }

    /// The first match.
    pub fn spans(&self, subject: &Subject<'_>, start: usize, goal: Goal) -> Result<Option<Spans>> {
        let purpose = match goal {
            Goal::Anywhere if subject.text.len() > STRETCH => Purpose::Glance,
            Goal::Anywhere | Goal::Here => Purpose::Plain,
            Goal::HereNotEmpty => Purpose::NotEmpty,
            Goal::ToTheEnd => Purpose::ToTheEnd,
        };
        let Some(form) = self.form(subject, purpose)? else { return Ok(None) };
        match self.run(form, RegexInput::new(subject.text).from_pos(start).anchored(goal != Goal::Anywhere)) {
            Err(fancy_regex::Error::RuntimeError(RuntimeError::BacktrackLimitExceeded))
                if purpose == Purpose::Glance =>
            {
                self.by_stretches(subject, start)
            }
            outcome => outcome.map_err(|error| self.explain(&error)),
        }
    }

    fn by_stretches(&self, subject: &Subject<'_>, start: usize) -> Result<Option<Spans>> {
        let Some(form) = self.form(subject, Purpose::Stretch)? else { return Ok(None) };
        let rest = &subject.text[start..];
        for offset in rest.char_indices().map(|(offset, _)| offset).chain([rest.len()]).step_by(STRETCH) {
            let input = RegexInput::new(subject.text).from_pos(start + offset).anchored(true);
            if let Some(spans) = self.run(form, input).map_err(|error| self.explain(&error))? {
                return Ok(Some(spans));
            }
        }
        Ok(None)
    }

    fn run(&self, form: &fancy_regex::Regex, input: RegexInput<'_, str>) -> fancy_regex::Result<Option<Spans>> {
        if self.groups.count == 0 {
            return Ok(form.find_input(input)?.map(|found| vec![Some(found.range())]));
        }
        Ok(form.captures_input(input)?.map(|found| found.iter().map(|group| Some(group?.range())).collect()))
    }

    fn form(&self, subject: &Subject<'_>, purpose: Purpose) -> Result<Option<&fancy_regex::Regex>> {
        let shape = TextShape { one_line: subject.shape.one_line || !self.source.contains('$'), ..subject.shape };
        let index = usize::from(shape.ascii) + 2 * usize::from(shape.one_line);
        match &**self.forms[purpose as usize][index].get_or_init(|| Box::new(self.build(shape, purpose))) {
            Ok(form) => Ok(form.as_ref()),
            Err(error) => Err(error.clone()),
        }
    }

    fn build(&self, shape: TextShape, purpose: Purpose) -> Form {
        let pattern = syntax::translate(&self.source, self.given_flags, shape)?.text;
        SIZE.check(pattern.matches(r"\p{").count().saturating_mul(CLASS_SIZE))?;
        let pattern = match purpose {
            Purpose::ToTheEnd => format!(r"(?:{pattern})\z"),
            Purpose::Stretch => format!(r"(?s:.){{0,{STRETCH}}}?\K(?:{pattern})"),
            Purpose::Plain | Purpose::NotEmpty | Purpose::Glance => pattern,
        };
        let steps = BACKTRACKS.get() / if purpose == Purpose::Glance { GLANCE_SHARE } else { 1 };
        let built = RegexBuilder::new(&pattern)
            .backtrack_limit(steps)
            .delegate_size_limit(SIZE.get())
            .find_not_empty(purpose == Purpose::NotEmpty)
            // The optimiser would make an automaton of the stretch, with states for each of its characters.
            .optimize(purpose != Purpose::Stretch)
            .build();
        match built {
            Ok(regex) => Ok(Some(regex)),
            Err(fancy_regex::Error::CompileError(error)) if matches!(*error, CompileError::PatternCanNeverMatch) => {
                Ok(None)
            }
            Err(error) => Err(self.explain(&error)),
        }
    }

    fn explain(&self, error: &fancy_regex::Error) -> Error {
        let source = &self.source;
        let too_much = |amount: &str| {
            format!(
                "the regular expression `{source}` backtracks too much on this text: {amount}; make it more specific"
            )
        };
        Error(match error {
            fancy_regex::Error::RuntimeError(RuntimeError::BacktrackLimitExceeded) => {
                too_much(&BACKTRACKS.exceeded().message)
            }
            fancy_regex::Error::RuntimeError(RuntimeError::StackOverflow) => {
                too_much("more than 1000000 places to go back to (CHURTEN_MAX_BACKTRACKS cannot raise this limit)")
            }
            fancy_regex::Error::ParseError(_, ParseError::RecursionExceeded) => return syntax::too_deep(),
            fancy_regex::Error::CompileError(error) if is_too_large(error) => {
                format!("cannot use the regular expression `{source}`: {}", SIZE.exceeded().message)
            }
            other => format!("cannot use the regular expression `{source}`: {other}"),
        })
    }
}

fn is_too_large(error: &CompileError) -> bool {
    matches!(error, CompileError::InnerError(inner) if inner.size_limit().is_some())
}
