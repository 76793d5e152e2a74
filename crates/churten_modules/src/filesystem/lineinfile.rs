//! The `lineinfile` module.

use churten_params::{Params, Returned, returns};
use churten_pystd::re::{Flags, Regex};

use super::document::{Document, Splice};
use super::edit::{Edit, TextFile, pattern};
use crate::{CheckMode, Context, Failure, Module, Presence, Reach, Success};

/// Keep one line in a text file, or keep some lines out of it.
#[derive(Params)]
#[params(
    mutually_exclusive(insertbefore, insertafter),
    mutually_exclusive(regexp, search_string),
    mutually_exclusive(backrefs, search_string)
)]
pub struct LineInFile {
    #[param(flatten)]
    file: TextFile,
    /// Whether the line should be there.
    #[param(default = "present")]
    state: Presence,
    /// The line, without its newline.
    #[param(alias = "value")]
    line: Option<String>,
    /// A pattern for the line to replace, which is the last that matches, or for the lines to remove.
    #[param(alias = "regex")]
    regexp: Option<String>,
    /// Like `regexp`, but plain text.
    search_string: Option<String>,
    /// `line` may name groups of `regexp`. If nothing matches, nothing is added.
    backrefs: bool,
    /// A new line goes after the last match of this pattern, or at `EOF`, which is the default.
    insertafter: Option<String>,
    /// A new line goes before the last match of this pattern, or at `BOF`.
    insertbefore: Option<String>,
    /// Use the first match of a pattern, not the last.
    firstmatch: bool,
    /// Make the file if it is missing.
    create: bool,
}

/// How the lines to replace or remove are recognised.
enum Selector<'a> {
    Pattern(Regex),
    Text(&'a str),
}

impl Selector<'_> {
    fn selects(&self, line: &str) -> Result<bool, Failure> {
        match self {
            Selector::Pattern(regex) => Ok(regex.is_found(line)?),
            Selector::Text(text) => Ok(line.contains(text)),
        }
    }
}

/// Where the line belongs.
enum Place {
    Over(usize),
    Before(usize),
    End,
}

impl Module for LineInFile {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = returns! {
        /// Where the old file was kept, or an empty string.
        backup: str,
        /// How many lines were removed.
        found: int,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        self.warn_of_empty_selector(context);
        let _lock = self.file.lock(context)?;
        let old = self.file.read(context)?;
        let selector = match (&self.regexp, &self.search_string) {
            (Some(regexp), _) => Some(Selector::Pattern(pattern("regexp", regexp, Flags::NONE)?)),
            (None, text) => text.as_deref().map(Selector::Text),
        };
        let text = old.as_deref().unwrap_or_default();
        let document = Document::new(text);
        let (edit, found) = match (self.state, &self.line) {
            (Presence::Present, _) if self.backrefs && self.regexp.is_none() => {
                return Err(Failure::new("`backrefs` needs a `regexp` to take its groups from"));
            }
            (Presence::Present, None) => return Err(Failure::new("`state: present` needs `line`")),
            (Presence::Present, _) if old.is_none() && !self.create => return Err(self.file.missing("Destination")),
            (Presence::Present, Some(line)) => (self.add(&document, line, selector.as_ref())?, None),
            (Presence::Absent, None) if selector.is_none() => {
                return Err(Failure::new(
                    "`state: absent` needs `line`, `regexp` or `search_string`, to tell which lines go",
                ));
            }
            (Presence::Absent, _) if old.is_none() => return Ok(Success::unchanged().with("msg", "file not present")),
            (Presence::Absent, _) => {
                let (edit, count) = self.remove(&document, selector.as_ref())?;
                (edit, Some(count))
            }
        };
        // A line that is written with its CR differs from the LF text, but not from the file.
        let edit = edit.filter(|edit| old.as_ref() != Some(&edit.text));

        let saved = self.file.save(context, edit.as_ref())?;
        let diff = saved.diff(context, &self.file.path, text, edit.as_ref());
        let outcome = saved.outcome().with("backup", saved.backup.unwrap_or_default()).with("diff", diff);
        Ok(found.into_iter().fold(outcome, |outcome, found| outcome.with("found", found)))
    }
}

impl LineInFile {
    fn warn_of_empty_selector(&self, context: &Context) {
        let (what, advice) = match (self.regexp.as_deref(), self.search_string.as_deref()) {
            (Some(""), _) => (
                "regular expression",
                // Upstream's `lineinfile` target matches on these words.
                " If this is desired, use '^' to match every line in the file and avoid this warning.",
            ),
            (_, Some("")) => ("search string", ""),
            _ => return,
        };
        // Upstream's `lineinfile` target matches on these words.
        context.warn(format!(
            "The {what} is an empty string, which will match every line in the file. This may have unintended \
             consequences, such as replacing the last line in the file rather than appending.{advice}"
        ));
    }

    fn remove(&self, document: &Document, selector: Option<&Selector<'_>>) -> Result<(Option<Edit>, usize), Failure> {
        let mut splices = Vec::new();
        let mut start = 0;
        for line in document.text.split_inclusive('\n') {
            let is_unwanted = match (selector, &self.line) {
                (Some(selector), _) => selector.selects(line)?,
                (None, unwanted) => unwanted.as_deref().is_some_and(|unwanted| is_same_line(line, unwanted)),
            };
            if is_unwanted {
                splices.push(Splice { range: start..start + line.len(), text: String::new() });
            }
            start += line.len();
        }
        let count = splices.len();
        let edit =
            (count > 0).then(|| Edit { text: document.apply(&splices), message: format!("{count} line(s) removed") });
        Ok((edit, count))
    }

    fn add(&self, document: &Document, line: &str, selector: Option<&Selector<'_>>) -> Result<Option<Edit>, Failure> {
        let lines: &[&str] = &document.text.split_inclusive('\n').collect::<Vec<_>>();
        let mut line = line.to_owned();
        let selected = selector.map(|selector| self.select(lines, selector)).transpose()?.flatten();
        if let (Some(index), Some(Selector::Pattern(regex)), true) = (selected, selector, self.backrefs)
            && let Some(found) = regex.search(lines[index])?
        {
            line = found.expand(&line)?;
        }
        let place = match selected {
            Some(index) => Place::Over(index),
            None => self.place(lines, &line)?,
        };
        let (replaced, message) = match place {
            Place::Over(index) => {
                line.truncate(line.strip_suffix('\n').map_or(line.len(), str::len));
                (index..index + 1, "line replaced")
            }
            _ if self.backrefs => return Ok(None),
            Place::Before(index) => (index..index, "line added"),
            Place::End => (lines.len()..lines.len(), "line added"),
        };
        let offset_of = |index: usize| lines[..index].iter().map(|line| line.len()).sum::<usize>();
        let range = offset_of(replaced.start)..offset_of(replaced.end);
        let separator = if range.start == 0 || document.text[..range.start].ends_with('\n') { "" } else { "\n" };
        let text = document.apply(&[Splice { range, text: format!("{separator}{line}\n") }]);
        Ok(Some(Edit { text, message: message.into() }))
    }

    fn select(&self, lines: &[&str], selector: &Selector<'_>) -> Result<Option<usize>, Failure> {
        for step in 0..lines.len() {
            let index = if self.firstmatch { step } else { lines.len() - 1 - step };
            if selector.selects(lines[index])? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// The place of a line that no selector found: where it already is, or where it is to go.
    fn place(&self, lines: &[&str], line: &str) -> Result<Place, Failure> {
        let (anchor, offset) = match (self.insertafter.as_deref(), self.insertbefore.as_deref()) {
            (Some(after), _) if !matches!(after, "" | "BOF" | "EOF") => {
                (Some(pattern("insertafter", after, Flags::NONE)?), 1)
            }
            (_, Some(before)) if !matches!(before, "" | "BOF") => {
                (Some(pattern("insertbefore", before, Flags::NONE)?), 0)
            }
            _ => (None, 0),
        };
        let anchored = anchor.map(|anchor| self.select(lines, &Selector::Pattern(anchor))).transpose()?.flatten();
        // With `firstmatch`, the line counts as present only up to the place where it would go.
        let horizon =
            anchored.filter(|_| self.firstmatch).map_or(lines.len(), |index| lines.len().min(index + 1 + offset));
        let at_start = [&self.insertafter, &self.insertbefore].iter().any(|place| place.as_deref() == Some("BOF"));
        Ok(match (lines[..horizon].iter().rposition(|other| is_same_line(other, line)), anchored) {
            (Some(index), _) => Place::Over(index),
            (None, Some(index)) => Place::Before(index + offset),
            (None, None) if at_start => Place::Before(0),
            (None, None) => Place::End,
        })
    }
}

/// `wanted` may end in the CR of a CRLF.
fn is_same_line(line: &str, wanted: &str) -> bool {
    line.trim_end_matches('\n') == wanted.strip_suffix('\r').unwrap_or(wanted)
}
