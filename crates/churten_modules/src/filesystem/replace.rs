//! The `replace` module.

use churten_params::{Params, Returned, returns};
use churten_pystd::re::Flags;
use churten_pystd::text::universal_newlines;

use super::edit::{Edit, TextFile, pattern};
use crate::{CheckMode, Context, Diff, Failure, Module, OrFail, Outcome};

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
    const RETURNS: &'static [Returned] = returns! {
        rc: int,
        /// Where the old file was kept.
        backup_file: str,
    };

    fn run(self, context: &Context) -> Result<Outcome, Failure> {
        let old = universal_newlines(self.file.read()?.ok_or_else(|| self.file.missing("Path"))?);
        let mut section = 0..old.len();
        if let Some(bounds) = self.section_pattern() {
            let regex = pattern("before/after", &bounds, Flags::DOTALL)?;
            let group =
                regex.group_names().iter().find(|(name, _)| name == "subsection").map_or(0, |(_, group)| *group);
            let Some(found) = regex.search(&old)?.and_then(|found| found.span(group)) else {
                let message = format!("Pattern for before/after params did not match the given file: {bounds}");
                return Ok(Outcome::unchanged().with("rc", 0).with("msg", message));
            };
            section = found;
        }
        let replaced = pattern("regexp", &self.regexp, Flags::MULTILINE)?.subn(&self.replace, &old[section.clone()], 0);
        let (replaced, count) = replaced.or_fail(|| "Unable to process replace due to error")?;
        let text = [&old[..section.start], &replaced, &old[section.end..]].concat();
        let edit = (text != old).then(|| Edit { text, message: format!("{count} replacements made") });

        let saved = self.file.save(context, edit.as_ref())?;
        let mut outcome = saved.outcome().with("rc", 0);
        if let Some(edit) = edit.filter(|_| context.wants_diff()) {
            outcome.set("diff", Diff::new(old, edit.text).headers(&self.file.path, &self.file.path));
        }
        Ok(saved.backup.into_iter().fold(outcome, |outcome, backup| outcome.with("backup_file", backup)))
    }
}

impl Replace {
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
