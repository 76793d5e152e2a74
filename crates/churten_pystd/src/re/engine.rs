//! Runs a pattern on `fancy-regex`, in the cheapest form that is exact for the text at hand.
//!
//! Unicode classes take milliseconds to compile, and Python's `$` needs a look-ahead, which forces backtracking.
//! Most texts are one line of ASCII and need neither, so each form is compiled when a text first calls for it.
//!
//! A search that takes the library many steps back, as one in a long text may, is done again by our own
//! [backtracker](super::backtracker), which has the last word on whether it is too much.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::OnceLock;

use churten_source::limits::Limit;
use fancy_regex::{CompileError, Expr, ParseError, RegexBuilder, RegexInput};

use super::program::{Program, is_word_character, repeats_empty_group};
use super::syntax::{self, Groups, TextShape, Translation};
use super::{Error, Flags, Result, backtracker};

/// Less than a second of work.
pub(super) static BACKTRACKS: Limit = Limit::new("steps back in one search", "CHURTEN_MAX_BACKTRACKS", 10_000_000);

static SIZE: Limit = Limit::new("bytes in a compiled regular expression", "CHURTEN_MAX_REGEX_SIZE", 32 << 20);

/// About what a character of a pattern and a Unicode class take while they are compiled. The library checks the size
/// only after it has parsed them all.
const CHARACTER_SIZE: usize = 128;
const CLASS_SIZE: usize = 8 << 10;

/// The library gets the allowance of steps divided by this.
const LIBRARY_SHARE: usize = 20;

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
}

/// The span of each group in a match.
pub(super) type Spans = Vec<Option<Range<usize>>>;

/// A text to search, examined once.
pub(super) struct Subject<'t> {
    pub text: &'t str,
    shape: TextShape,
    has_disputed_letter: OnceCell<bool>,
}

impl<'t> Subject<'t> {
    pub fn new(text: &'t str) -> Self {
        let one_line = !text.strip_suffix('\n').unwrap_or(text).contains('\n');
        Subject { text, shape: TextShape { ascii: text.is_ascii(), one_line }, has_disputed_letter: OnceCell::new() }
    }

    /// Whether Python and the library disagree on where its words end.
    fn has_disputed_letter(&self) -> bool {
        let is_disputed = |c: char| !c.is_ascii() && is_word_character(c) != regex_syntax::is_word_character(c);
        !self.shape.ascii && *self.has_disputed_letter.get_or_init(|| self.text.chars().any(is_disputed))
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
    has_word_boundary: bool,
    repeats_empty_group: bool,
    /// By purpose, then by the two properties of the text.
    forms: [[OnceLock<Box<Form>>; 4]; 3],
    /// For the backtracker, by the two properties of the text.
    programs: [OnceLock<Option<Program>>; 4],
}

impl Pattern {
    pub fn new(source: &str, given_flags: Flags) -> Result<Self> {
        SIZE.check(source.len().saturating_mul(CHARACTER_SIZE))?;
        let Translation { text, groups, flags, has_word_boundary } =
            syntax::translate(source, given_flags, TextShape { ascii: true, one_line: true })?;
        let repeats_empty_group =
            groups.count > 0 && Expr::parse_tree(&text).is_ok_and(|tree| repeats_empty_group(&tree.expr));
        Ok(Pattern {
            has_word_boundary,
            repeats_empty_group,
            source: source.to_owned(),
            given_flags,
            flags,
            groups,
            forms: Default::default(),
            programs: Default::default(),
        })
    }

    pub fn is_found(&self, subject: &Subject<'_>) -> Result<bool> {
        if self.has_word_boundary && subject.has_disputed_letter() {
            return Ok(self.backtrack(subject, 0, Goal::Anywhere)?.is_some());
        }
        let Some(form) = self.form(subject, Purpose::Plain)? else { return Ok(false) };
        form.is_match(subject.text).or_else(|_| Ok(self.backtrack(subject, 0, Goal::Anywhere)?.is_some()))
    }

    /// The first match.
    pub fn spans(&self, subject: &Subject<'_>, start: usize, goal: Goal) -> Result<Option<Spans>> {
        if self.has_word_boundary && subject.has_disputed_letter() {
            return self.backtrack(subject, start, goal);
        }
        let purpose = match goal {
            Goal::Anywhere | Goal::Here => Purpose::Plain,
            Goal::HereNotEmpty => Purpose::NotEmpty,
            Goal::ToTheEnd => Purpose::ToTheEnd,
        };
        let Some(form) = self.form(subject, purpose)? else { return Ok(None) };
        let input = RegexInput::new(subject.text).from_pos(start).anchored(goal != Goal::Anywhere);
        match self.run(form, input) {
            // The library has found where the match starts, without the risk of backtracking.
            Ok(Some(spans)) if self.repeats_empty_group => {
                let start = spans[0].as_ref().map_or(start, |whole| whole.start);
                Ok(self.backtrack(subject, start, goal).ok().flatten().or(Some(spans)))
            }
            Ok(found) => Ok(found),
            Err(_) => self.backtrack(subject, start, goal),
        }
    }

    /// The first match, without the library.
    pub fn backtrack(&self, subject: &Subject<'_>, start: usize, goal: Goal) -> Result<Option<Spans>> {
        let (shape, index) = self.shape(subject);
        let program = self.programs[index].get_or_init(|| {
            Program::compile(&syntax::translate(&self.source, self.given_flags, shape).ok()?.text, self.groups.count)
        });
        let found =
            program.as_ref().ok_or(&BACKTRACKS).and_then(|it| backtracker::search(it, subject.text, start, goal));
        found.map_err(|limit| {
            let amount = limit.exceeded();
            Error(format!("the regular expression backtracks too much on this text: {amount}; make it more specific"))
        })
    }

    fn run(&self, form: &fancy_regex::Regex, input: RegexInput<'_, str>) -> fancy_regex::Result<Option<Spans>> {
        if self.groups.count == 0 {
            return Ok(form.find_input(input)?.map(|found| vec![Some(found.range())]));
        }
        Ok(form.captures_input(input)?.map(|found| found.iter().map(|group| Some(group?.range())).collect()))
    }

    fn form(&self, subject: &Subject<'_>, purpose: Purpose) -> Result<Option<&fancy_regex::Regex>> {
        let (shape, index) = self.shape(subject);
        match &**self.forms[purpose as usize][index].get_or_init(|| Box::new(self.build(shape, purpose))) {
            Ok(form) => Ok(form.as_ref()),
            Err(error) => Err(error.clone()),
        }
    }

    /// What matters to this pattern about the text, and that as an index.
    fn shape(&self, subject: &Subject<'_>) -> (TextShape, usize) {
        let shape = TextShape { one_line: subject.shape.one_line || !self.source.contains('$'), ..subject.shape };
        (shape, usize::from(shape.ascii) + 2 * usize::from(shape.one_line))
    }

    fn build(&self, shape: TextShape, purpose: Purpose) -> Form {
        let pattern = syntax::translate(&self.source, self.given_flags, shape)?.text;
        SIZE.check(pattern.matches(r"\p{").count().saturating_mul(CLASS_SIZE))?;
        let pattern = match purpose {
            Purpose::ToTheEnd => format!(r"(?:{pattern})\z"),
            Purpose::Plain | Purpose::NotEmpty => pattern,
        };
        let built = RegexBuilder::new(&pattern)
            .backtrack_limit(BACKTRACKS.get() / LIBRARY_SHARE)
            .delegate_size_limit(SIZE.get())
            .find_not_empty(purpose == Purpose::NotEmpty)
            .build();
        match built {
            Ok(regex) => Ok(Some(regex)),
            Err(fancy_regex::Error::CompileError(error)) if matches!(*error, CompileError::PatternCanNeverMatch) => {
                Ok(None)
            }
            Err(error) => Err(explain(&error)),
        }
    }
}

/// A pattern may be made of a secret, so no error repeats it.
fn explain(error: &fancy_regex::Error) -> Error {
    match error {
        fancy_regex::Error::ParseError(_, ParseError::RecursionExceeded) => syntax::too_deep(),
        fancy_regex::Error::CompileError(error) if is_too_large(error) => {
            Error(format!("cannot use the regular expression: {}", SIZE.exceeded()))
        }
        other => Error(format!("cannot use the regular expression: {other}")),
    }
}

fn is_too_large(error: &CompileError) -> bool {
    matches!(error, CompileError::InnerError(inner) if inner.size_limit().is_some())
}
