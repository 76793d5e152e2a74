//! The `blockinfile` module.

use std::ops::Range;

use churten_params::{Params, Returned, returns};
use churten_pystd::re::Flags;
use churten_pystd::text::{splitlines, universal_newlines};

use super::document::{Document, Splice};
use super::edit::{Edit, TextFile, pattern};
use crate::{CheckMode, Context, Failure, Module, Presence, Reach, Success};

/// Keep a block of lines, between two marker lines, in a text file.
#[derive(Params)]
#[params(mutually_exclusive(insertbefore, insertafter))]
pub struct BlockInFile {
    #[param(flatten)]
    file: TextFile,
    /// Whether the block should be there.
    #[param(default = "present")]
    state: Presence,
    /// The text between the markers. If it is empty, the block is removed.
    #[param(alias = "content", default = "")]
    block: String,
    /// The marker line, in which `{mark}` stands for `marker_begin` or `marker_end`.
    #[param(default = "# {mark} ANSIBLE MANAGED BLOCK")]
    marker: String,
    /// The word in the opening marker.
    #[param(default = "BEGIN")]
    marker_begin: String,
    /// The word in the closing marker.
    #[param(default = "END")]
    marker_end: String,
    /// A new block goes after the last match of this pattern, or at `EOF`. With `(?m)` it may span lines.
    insertafter: Option<String>,
    /// A new block goes before the last match of this pattern, or at `BOF`. With `(?m)` it may span lines.
    insertbefore: Option<String>,
    /// Keep a blank line before the block, unless it starts the file.
    prepend_newline: bool,
    /// Keep a blank line after the block, unless it ends the file.
    append_newline: bool,
    /// Make the file if it is missing.
    create: bool,
}

impl Module for BlockInFile {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = returns! {
        /// Where the old file was kept.
        backup_file: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let _lock = self.file.lock(context)?;
        let old = self.file.read(context)?;
        if old.is_none() && !self.create {
            return Err(self.file.missing("Path"));
        }
        if old.is_none() && self.state == Presence::Absent {
            return Ok(Success::unchanged().with("msg", format!("File {} not present", self.file.path.display())));
        }
        let before = old.as_deref().unwrap_or_default();
        let document = Document::new(before);
        let text = document.apply(&[self.splice(&document.text)?]);
        let message = match old {
            None => "File created",
            Some(_) if self.has_block() => "Block inserted",
            Some(_) => "Block removed",
        };
        let edit = (old.as_ref() != Some(&text)).then(|| Edit { text, message: message.into() });

        let saved = self.file.save(context, edit.as_ref())?;
        let outcome = saved.outcome().with("diff", saved.diff(context, &self.file.path, before, edit.as_ref()));
        Ok(saved.backup.into_iter().fold(outcome, |outcome, backup| outcome.with("backup_file", backup)))
    }
}

impl BlockInFile {
    fn has_block(&self) -> bool {
        self.state == Presence::Present && !self.block.is_empty()
    }

    fn splice(&self, text: &str) -> Result<Splice, Failure> {
        let lines: Vec<&str> = splitlines(text, true).collect();
        let [opening, closing] = [&self.marker_begin, &self.marker_end].map(|mark| self.marker.replace("{mark}", mark));
        let block = format!("{opening}\n{}\n{closing}", self.block.strip_suffix('\n').unwrap_or(&self.block));
        // Markers that are alike enclose nothing that can be told from the rest of the file, except this very block.
        let unchanged = if opening == closing && self.has_block() { find_last(&lines, &block) } else { None };
        let Range { start, end } = match (unchanged, find_last(&lines, &opening), find_last(&lines, &closing)) {
            (Some(whole), _, _) => whole,
            (_, Some(first), Some(second)) => first.start.min(second.start)..first.end.max(second.end),
            _ => self.insertion_point(text, &lines).map(|index| index..index)?,
        };

        let is_present = self.state == Presence::Present;
        let mut new = String::new();
        if start > 0 && !lines[start - 1].ends_with('\n') {
            new.push('\n');
        }
        if self.prepend_newline && is_present && start > 0 && lines[start - 1] != "\n" {
            new.push('\n');
        }
        if self.has_block() {
            new += &block;
            new.push('\n');
        }
        if self.append_newline && is_present && lines.get(end).is_some_and(|next| *next != "\n") {
            new.push('\n');
        }
        let offset_of = |index: usize| lines[..index].iter().map(|line| line.len()).sum::<usize>();
        Ok(Splice { range: offset_of(start)..offset_of(end), text: new })
    }

    fn insertion_point(&self, text: &str, lines: &[&str]) -> Result<usize, Failure> {
        let (anchor, is_after) = match (self.insertafter.as_deref(), self.insertbefore.as_deref()) {
            (Some("EOF"), _) | (None, None) => return Ok(lines.len()),
            (None, Some("BOF")) => return Ok(0),
            (Some(after), _) => (pattern("insertafter", after, Flags::NONE)?, true),
            (None, Some(before)) => (pattern("insertbefore", before, Flags::NONE)?, false),
        };
        let mut anchored = None;
        if anchor.flags().contains(Flags::MULTILINE) {
            let offset =
                anchor.search(text)?.map(|found| if is_after { found.range().end } else { found.range().start });
            anchored = offset.map(|offset| text[..offset].matches('\n').count());
        } else {
            for (index, line) in lines.iter().enumerate() {
                anchored = anchor.is_found(line)?.then_some(index).or(anchored);
            }
        }
        Ok(anchored.map_or(lines.len(), |index| lines.len().min(index + usize::from(is_after))))
    }
}

/// The last run of `lines` that spells `text`, which may have several lines itself.
fn find_last(lines: &[&str], text: &str) -> Option<Range<usize>> {
    let text = universal_newlines(format!("{text}\n"));
    let wanted: Vec<&str> = splitlines(&text, true).collect();
    let is_equal = |(line, wanted): (&&str, &&str)| line.trim_end_matches('\n') == wanted.trim_end_matches('\n');
    let start = lines.windows(wanted.len()).rposition(|run| run.iter().zip(&wanted).all(is_equal))?;
    Some(start..start + wanted.len())
}
