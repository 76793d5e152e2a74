//! The `diff` of a result, as a unified diff.

use std::ops::Range;
use std::time::{Duration, Instant};

use churten_pystd::text::splitlines;
use churten_value::Value;
use similar::{Algorithm, DiffOp, DiffTag};

use crate::log::Level;
use crate::masked_format;
use crate::masking::{Masked, masked};
use crate::options::Results;
use crate::palette::Hue;
use crate::screen::Screen;

/// Finding the fewest changes can take quadratic time, while all other output waits. After this, more lines are shown.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub(crate) struct Diff(Vec<(Masked, Option<Hue>)>);

impl Diff {
    /// `diffs` is one map or a list of them; `context` is the number of unchanged lines around a change.
    pub fn new(diffs: &Value, results: &Results, context: usize, screen: &Screen) -> Self {
        let mut shown = Self::default();
        for diff in masked(diffs).as_items() {
            shown.add_omissions(diff);
            if let (Some(before), Some(after)) = (diff.get("before"), diff.get("after")) {
                let lines = |side: &Value| match side {
                    Value::None => Vec::new(),
                    Value::Map(_) | Value::List(_) => lines_of(&results.write_state(side, screen)),
                    text => lines_of(&text.to_text()),
                };
                shown.add_comparison(diff, &lines(before), &lines(after), context);
            }
            if let Some(prepared) = diff.get("prepared").filter(|prepared| prepared.is_truthy()) {
                shown.0.push((prepared.into(), None));
            }
        }
        shown
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Line by line, without line ends.
    pub fn lines(&self) -> impl Iterator<Item = (&str, Option<Hue>)> {
        self.0.iter().flat_map(|(part, hue)| part.split_terminator('\n').map(|line| (line, *hue)))
    }

    pub fn show(&self, screen: &mut Screen) {
        screen.parts(&self.0);
        if screen.is_logging() {
            screen.log(Level::Info, &self.0.iter().map(|(part, _)| part.clone()).collect());
        }
    }

    fn add_omissions(&mut self, diff: &Value) {
        let sides = [("dst", "destination"), ("src", "source")];
        for (_, side) in sides.iter().filter(|(key, _)| diff.get(&format!("{key}_binary")).is_some()) {
            self.0.push((masked_format!("diff skipped: {side} file appears to be binary\n"), None));
        }
        for (key, side) in sides {
            if let Some(limit) = diff.get(&format!("{key}_larger")) {
                self.0.push((masked_format!("diff skipped: {side} file size is greater than {limit}\n"), None));
            }
        }
    }

    fn add_comparison(&mut self, diff: &Value, before: &[String], after: &[String], context: usize) {
        if before == after {
            return;
        }
        for (mark, side, hue) in [("---", "before", Hue::DiffRemove), ("+++", "after", Hue::DiffAdd)] {
            let header = diff.get(&format!("{side}_header")).map(|header| format!(": {header}")).unwrap_or_default();
            self.0.push((masked_format!("{mark} {side}{header}\n"), Some(hue)));
        }
        let edits = similar::capture_diff_slices_deadline(
            Algorithm::Myers,
            before,
            after,
            Some(Instant::now() + SEARCH_TIMEOUT),
        );
        for hunk in similar::group_diff_ops(edits, context) {
            self.add_hunk(&hunk, before, after);
        }
        self.0.push((Masked::already("\n"), None));
    }

    fn add_hunk(&mut self, hunk: &[DiffOp], before: &[String], after: &[String]) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { return };
        let old = range(first.old_range().start..last.old_range().end);
        let new = range(first.new_range().start..last.new_range().end);
        self.0.push((masked_format!("@@ -{old} +{new} @@\n"), Some(Hue::DiffLines)));
        let mut add = |mark: char, lines: &[String], hue| {
            self.0.extend(lines.iter().map(|line| (masked_format!("{mark}{}", line), hue)))
        };
        for (tag, old, new) in hunk.iter().map(DiffOp::as_tag_tuple) {
            if tag == DiffTag::Equal {
                add(' ', &before[old], None);
            } else {
                add('-', &before[old], Some(Hue::DiffRemove));
                add('+', &after[new], Some(Hue::DiffAdd));
            }
        }
    }
}

fn lines_of(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = splitlines(text, true).map(str::to_owned).collect();
    if let Some(last) = lines.last_mut().filter(|last| !last.ends_with('\n')) {
        last.push_str("\n\\ No newline at end of file\n");
    }
    lines
}

fn range(lines: Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => (lines.start + 1).to_string(),
        count => format!("{},{count}", lines.start + 1),
    }
}
