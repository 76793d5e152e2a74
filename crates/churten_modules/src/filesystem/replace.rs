//! The `replace` module.

use std::ops::Range;

use churten_params::{Params, Returned, returns};
use churten_pystd::re::{Flags, Regex};

use super::document::{Document, Splice};
use super::edit::{Edit, TextFile, pattern};
use crate::{CheckMode, Context, Diff, Failure, Module, OrFail, Reach, Success};

/// Replace every match of a pattern in a text file.
#[derive(Params)]
pub struct Replace {
    #[param(flatten)]
    file: TextFile,
    /// The pattern, in which `^` and `$` match at every line.
    regexp: String,
    /// The new text, which may name groups as `\1` or `\g<name>`.
    #[param(default = "")]
    replace: String,
    /// Look only after the first match of this pattern.
    after: Option<String>,
    /// Look only before a match of this pattern: the first one after `after`, or else the last.
    before: Option<String>,
}

impl Module for Replace {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = returns! {
        rc: int,
        /// Where the old file was kept.
        backup_file: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let _lock = self.file.lock(context)?;
        let old = self.file.read(context)?.ok_or_else(|| self.file.missing("Path"))?;
        let regex = pattern("regexp", &self.regexp, Flags::MULTILINE)?;
        let document =
            if takes_byte_order_mark(&regex, &old)? { Document::with_visible_mark(&old) } else { Document::new(&old) };
        let mut section = 0..document.text.len();
        if let Some(bounds) = self.section_pattern() {
            let Some(found) = find_section(&bounds, &document.text)? else {
                // Upstream's `replace` target matches on these words.
                let message = format!("Pattern for before/after params did not match the given file: {bounds}");
                return Ok(Success::unchanged().with("rc", 0).with("msg", message));
            };
            section = found;
        }
        let splices = self.splices(&regex, &document.text, section)?;
        let text = document.apply(&splices);
        let edit = (text != old).then(|| Edit { text, message: format!("{} replacements made", splices.len()) });

        let saved = self.file.save(context, edit.as_ref())?;
        let mut outcome = saved.outcome().with("rc", 0);
        if let Some(edit) = edit.filter(|_| context.wants_diff()) {
            outcome.set("diff", Diff::new(old, edit.text).headers(&self.file.path, &self.file.path));
        }
        Ok(saved.backup.into_iter().fold(outcome, |outcome, backup| outcome.with("backup_file", backup)))
    }
}

/// A task may be there to remove the mark, and must then see it.
fn takes_byte_order_mark(regex: &Regex, content: &str) -> Result<bool, Failure> {
    Ok(content.starts_with('\u{feff}') && regex.match_start(content)?.is_some_and(|found| !found.range().is_empty()))
}

fn find_section(bounds: &str, text: &str) -> Result<Option<Range<usize>>, Failure> {
    let regex = pattern("before/after", bounds, Flags::DOTALL)?;
    let group = regex.group_names().iter().find(|(name, _)| name == "subsection").map_or(0, |(_, group)| *group);
    Ok(regex.search(text)?.and_then(|found| found.span(group)))
}

impl Replace {
    /// One for each match in the `section` of `text`.
    fn splices(&self, regex: &Regex, text: &str, section: Range<usize>) -> Result<Vec<Splice>, Failure> {
        let failed = || "Unable to process replace due to error";
        // A faulty replacement is an error even where nothing matches.
        regex.subn(&self.replace, "", 0).or_fail(failed)?;
        let mut splices = Vec::new();
        for found in regex.finditer(&text[section.clone()]) {
            let found = found.or_fail(failed)?;
            let range = section.start + found.range().start..section.start + found.range().end;
            splices.push(Splice { range, text: found.expand(&self.replace).or_fail(failed)? });
        }
        Ok(splices)
    }

    fn section_pattern(&self) -> Option<String> {
        match [&self.after, &self.before].map(|bound| bound.as_deref().unwrap_or_default()) {
            ["", ""] => None,
            [after, before] if after.is_empty() || before.is_empty() => {
                Some(format!("{after}(?P<subsection>.*){before}"))
            }
            [after, before] => Some(format!("{after}(?P<subsection>.*?){before}")),
        }
    }
}
