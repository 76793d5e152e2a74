//! Places in templates, which are costly to find in their files, and so are found only for a finding.

use churten_playbook::Task;
use churten_source::Span;
use churten_template::syntax::{self, Extent};
use churten_value::{Map, Text};

use super::words;

/// A part of a template.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub source: Text,
    pub at: Extent,
}

/// Tells one place from another.
pub(crate) type PlaceId = (Option<Span>, u32);

impl Place {
    pub fn id(&self) -> PlaceId {
        (self.source.span(), self.at.start)
    }

    /// Whether the word stands on the same line, or in the same short template.
    pub fn names(&self, word: &str) -> bool {
        let has_word = |text: &str| words::has_word(text, word);
        (self.source.len() < 500 && has_word(&self.source)) || self.span().map(line_of).is_some_and(has_word)
    }

    /// What follows it in its template.
    pub fn after(&self) -> &str {
        self.source.get(self.at.range().end..).unwrap_or_default()
    }

    /// Whether it is in the value of `key`, which starts on that line, or below it if that has no other.
    pub fn is_in_value_of(&self, key: Span) -> bool {
        let below = usize::from(line_of(key).trim_end().ends_with([':', '>', '|', '-']));
        self.source.span().is_some_and(|value| {
            value.source == key.source && (key.line()..=key.line() + below).contains(&value.line())
        })
    }

    /// Whether the template reads from `name` what a task's result has.
    pub fn reads_as_result(&self, name: &str) -> bool {
        const OF_RESULTS: [&str; 12] = [
            ".changed",
            ".rc",
            ".results",
            ".stat",
            ".stderr",
            ".stdout",
            ".stdout_lines",
            ".user_input",
            " is changed",
            " is failed",
            " is succeeded",
            " is success",
        ];
        let is_of_result = |after: &str| {
            let mut rests = OF_RESULTS.iter().filter_map(|usage| after.strip_prefix(usage));
            rests.any(|rest| !rest.starts_with(words::is_word_character))
        };
        self.source.match_indices(name).any(|(start, _)| {
            !self.source[..start].ends_with(words::is_word_character)
                && is_of_result(&self.source[start + name.len()..])
        })
    }

    pub fn span(&self) -> Option<Span> {
        syntax::locate(&self.source, self.at)
    }
}

/// The line on which `span` starts.
pub(crate) fn line_of(span: Span) -> &'static str {
    let source = span.source.get();
    &source.text()[source.line_range(span.line())]
}

/// Whether `span` stands within `task`, and so is not that of a block or a play around it.
pub(crate) fn is_of_task(span: Option<Span>, task: &Task) -> bool {
    span.zip(task.span)
        .is_some_and(|(span, task)| span.source == task.source && span.start > task.start && span.end <= task.end)
}

/// The `vars` that are written on the task itself.
pub(crate) fn own_vars(task: &Task) -> Option<&Map> {
    task.vars.last().filter(|vars| is_of_task(vars.span(), task))
}
