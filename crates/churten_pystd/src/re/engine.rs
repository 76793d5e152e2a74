//! Runs a pattern on `fancy-regex`, in the cheapest form that is exact for the text at hand.
//!
//! Unicode classes take milliseconds to compile, and Python's `$` needs a look-ahead, which forces backtracking.
//! Most texts are one line of ASCII and need neither, so each form is compiled when a text first calls for it.

use std::ops::Range;
use std::sync::OnceLock;

use churten_source::limits::Limit;
use fancy_regex::{CompileError, RegexBuilder, RegexInput, RuntimeError};

use super::syntax::{self, Groups, TextShape, Translation};
use super::{Error, Flags, Result};

/// About a second of work.
static BACKTRACKS: Limit = Limit::new("steps back in one search", "CHURTEN_MAX_BACKTRACKS", 20_000_000);

/// A sound pattern also backtracks at each place where it fails, so a text longer than this is allowed more steps.
const LONG_TEXT: usize = 64 << 10;
const LONG_TEXT_FACTOR: usize = 5;

/// Where a match must lie, seen from the starting position.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Goal {
    Anywhere,
    Here,
    HereNotEmpty,
    ToTheEnd,
}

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
    /// By goal, then by the three properties of the text.
    forms: [[OnceLock<Box<Form>>; 8]; 3],
}

impl Pattern {
    pub fn new(source: &str, given_flags: Flags) -> Result<Self> {
        let Translation { groups, flags, .. } =
            syntax::translate(source, given_flags, TextShape { ascii: true, one_line: true })?;
        Ok(Pattern { source: source.to_owned(), given_flags, flags, groups, forms: Default::default() })
    }

    pub fn is_found(&self, subject: &Subject<'_>) -> Result<bool> {
        let Some(form) = self.form(subject, Goal::Anywhere)? else { return Ok(false) };
        form.is_match(subject.text).map_err(|error| self.explain(&error))
    }

    /// The span of each group in the first match.
    pub fn spans(&self, subject: &Subject<'_>, start: usize, goal: Goal) -> Result<Option<Vec<Option<Range<usize>>>>> {
        let Some(form) = self.form(subject, goal)? else { return Ok(None) };
        let input = RegexInput::new(subject.text).from_pos(start).anchored(goal != Goal::Anywhere);
        let spans = if self.groups.count == 0 {
            form.find_input(input).map(|found| found.map(|found| vec![Some(found.range())]))
        } else {
            let all = |found: fancy_regex::Captures<'_, str>| found.iter().map(|group| Some(group?.range())).collect();
            form.captures_input(input).map(|found| found.map(all))
        };
        spans.map_err(|error| self.explain(&error))
    }

    fn form(&self, subject: &Subject<'_>, goal: Goal) -> Result<Option<&fancy_regex::Regex>> {
        let shape = TextShape { one_line: subject.shape.one_line || !self.source.contains('$'), ..subject.shape };
        let is_long = subject.text.len() > LONG_TEXT;
        let by_goal = match goal {
            Goal::Anywhere | Goal::Here => &self.forms[0],
            Goal::HereNotEmpty => &self.forms[1],
            Goal::ToTheEnd => &self.forms[2],
        };
        let slot = &by_goal[usize::from(shape.ascii) + 2 * usize::from(shape.one_line) + 4 * usize::from(is_long)];
        match &**slot.get_or_init(|| Box::new(self.build(shape, goal, is_long))) {
            Ok(form) => Ok(form.as_ref()),
            Err(error) => Err(error.clone()),
        }
    }

    fn build(&self, shape: TextShape, goal: Goal, is_long: bool) -> Form {
        let mut translated = syntax::translate(&self.source, self.given_flags, shape)?.text;
        if goal == Goal::ToTheEnd {
            translated = format!(r"(?:{translated})\z");
        }
        let built = RegexBuilder::new(&translated)
            .backtrack_limit(BACKTRACKS.get().saturating_mul(if is_long { LONG_TEXT_FACTOR } else { 1 }))
            .find_not_empty(goal == Goal::HereNotEmpty)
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
        Error(match error {
            fancy_regex::Error::RuntimeError(RuntimeError::BacktrackLimitExceeded) => format!(
                "the regular expression `{source}` backtracks too much on this text; make it more specific, or raise \
                 CHURTEN_MAX_BACKTRACKS"
            ),
            fancy_regex::Error::RuntimeError(RuntimeError::StackOverflow) => {
                format!("the regular expression `{source}` backtracks too much on this text; make it more specific")
            }
            other => format!("cannot use the regular expression `{source}`: {other}"),
        })
    }
}
