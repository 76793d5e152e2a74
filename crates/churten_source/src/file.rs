//! Loaded text and places in it.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Read};
use std::num::NonZeroU32;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

use crate::Quoting;
use crate::limits::Limit;

static FILE_SIZE: Limit = Limit::new("bytes in one file", "CHURTEN_MAX_FILE_SIZE", 256 << 20);

/// Sources live as long as the process, so that a span is three integers that any value can carry.
static SOURCES: RwLock<Vec<&'static Source>> = RwLock::new(Vec::new());

/// The directory that paths are shown from, if any.
static SHOWN_FROM: OnceLock<Option<PathBuf>> = OnceLock::new();

/// Reads a file, or a pipe, to its end. One that is past the limit is an error of kind `FileTooLarge`.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    read_as_file(std::fs::File::open(path)?)
}

/// Like [`read_file`], for a program's output that stands for a file.
pub fn read_as_file(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    stream.take((FILE_SIZE.get() as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    FILE_SIZE.check(bytes.len()).map_err(|error| io::Error::new(io::ErrorKind::FileTooLarge, &*error.message))?;
    Ok(bytes)
}

/// The text of a file, or of something that stands for one, such as a command-line argument.
#[derive(Debug)]
pub struct Source {
    path: PathBuf,
    text: String,
    is_file: bool,
    is_secret: bool,
    holds_values: AtomicBool,
    /// The start and end of each part of which less may be quoted than of the whole.
    restricted: Mutex<BTreeSet<(u32, u32, Quoting)>>,
    line_starts: OnceLock<Vec<usize>>,
}

/// Names a registered [`Source`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceId(NonZeroU32);

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub source: SourceId,
    pub start: u32,
    pub end: u32,
}

/// A line and a column in characters, both counted from one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Source {
    /// The contents of the file at `path`.
    pub fn file(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            text: text.into(),
            is_file: true,
            is_secret: false,
            holds_values: false.into(),
            restricted: Mutex::default(),
            line_starts: OnceLock::new(),
        }
    }

    /// Text that is in no file. The name says where it came from, such as `<CLI option '-e'>`.
    pub fn named(name: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { is_file: false, ..Self::file(name, text) }
    }

    /// Marks decrypted text, which diagnostics point into but never quote.
    pub fn secret(self) -> Self {
        Self { is_secret: true, ..self }
    }

    /// Marks text that may define variables, whose values diagnostics leave out.
    pub fn of_values(self) -> Self {
        Self { holds_values: true.into(), ..self }
    }

    /// Says that text which was read as values has turned out to be plays or tasks.
    pub fn treat_as_code(&self) {
        self.holds_values.store(false, Ordering::Relaxed);
    }

    /// The parts that overlap `range` and may not be quoted whole.
    pub(crate) fn restrictions(&self, range: Range<usize>) -> Vec<(Range<usize>, Quoting)> {
        if self.is_secret {
            return vec![(range, Quoting::Nothing)];
        }
        let restricted = self.restricted.lock().unwrap_or_else(PoisonError::into_inner);
        let parts = restricted.iter().map(|&(start, end, quoting)| (start as usize..end as usize, quoting));
        let mut found: Vec<_> = parts.filter(|(part, _)| part.start < range.end && range.start < part.end).collect();
        if self.holds_values.load(Ordering::Relaxed) {
            found.push((range, Quoting::WithoutValues));
        }
        found
    }

    /// Keeps the source for the rest of the process. Register each file once.
    pub fn register(self) -> SourceId {
        let mut sources = SOURCES.write().unwrap_or_else(PoisonError::into_inner);
        let id = NonZeroU32::MIN.saturating_add(sources.len() as u32);
        sources.push(Box::leak(Box::new(self)));
        SourceId(id)
    }

    /// The file's path, or the name of text that is in no file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Makes [`Source::short_path`] the whole path, as tools that read Ansible's messages expect. Call it first.
    pub fn show_whole_paths() {
        SHOWN_FROM.get_or_init(|| None);
    }

    /// Whether [`Source::show_whole_paths`] was called.
    pub fn shows_whole_paths() -> bool {
        SHOWN_FROM.get().is_some_and(Option::is_none)
    }

    /// The path as people read it: relative to the working directory if it is below that.
    pub fn short_path(&self) -> &Path {
        let base = SHOWN_FROM.get_or_init(|| std::env::current_dir().ok());
        base.as_ref().and_then(|base| self.path.strip_prefix(base).ok()).unwrap_or(&self.path)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_file(&self) -> bool {
        self.is_file
    }

    pub fn is_secret(&self) -> bool {
        self.is_secret
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts().partition_point(|&start| start <= offset);
        Position { line, column: self.text[self.line_starts()[line - 1]..offset].chars().count() + 1 }
    }

    /// The bytes of a line (counted from one), without its line ending.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start_of = |index: usize| self.line_starts().get(index).copied().unwrap_or(self.text.len());
        let start = start_of(line.saturating_sub(1));
        start..start + self.text[start..start_of(line).max(start)].trim_end_matches(['\r', '\n']).len()
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1)).collect()
        })
    }
}

impl SourceId {
    pub fn get(self) -> &'static Source {
        SOURCES.read().unwrap_or_else(PoisonError::into_inner)[self.0.get() as usize - 1]
    }

    pub fn span(self, range: Range<usize>) -> Span {
        Span { source: self, start: range.start as u32, end: range.end as u32 }
    }
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn path(self) -> &'static Path {
        self.source.get().path()
    }

    /// The text as it is written in the source.
    pub fn text(self) -> &'static str {
        self.source.get().text().get(self.range()).unwrap_or_default()
    }

    pub fn position(self) -> Position {
        self.source.get().position(self.start as usize)
    }

    pub fn line(self) -> usize {
        self.position().line
    }

    /// From now on, diagnostics quote no more of this span than `quoting` allows.
    pub fn restrict(self, quoting: Quoting) {
        // The span of a YAML block reaches up to the next thing that is written.
        let end = self.start + self.text().trim_end().len() as u32;
        let mut restricted = self.source.get().restricted.lock().unwrap_or_else(PoisonError::into_inner);
        restricted.insert((self.start, end, quoting));
    }

    /// Whether a message may repeat the text.
    pub fn is_quotable(self) -> bool {
        self.source.get().restrictions(self.range()).is_empty()
    }

    /// `path:line`, with secrets masked in the path alone.
    pub fn masked(self) -> String {
        let source = self.source.get();
        let path = crate::secrets::mask(&source.short_path().to_string_lossy()).into_owned();
        if source.is_file() { format!("{path}:{}", self.line()) } else { path }
    }

    /// The part of this span at `range`, counted from its start.
    pub fn slice(self, range: Range<usize>) -> Span {
        let start = self.start as usize;
        self.source.span(start + range.start..start + range.end)
    }
}

/// Shows `path:line`.
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let source = self.source.get();
        write!(f, "{}", source.short_path().display())?;
        if source.is_file() { write!(f, ":{}", self.line()) } else { Ok(()) }
    }
}
