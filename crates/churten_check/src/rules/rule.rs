//! What every rule has.

use churten_pystd::textwrap::Wrapper;
use churten_source::{Diagnostic, Severity};

use crate::model::finding::Finding;

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub name: &'static str,
    /// One sentence on what it finds.
    pub summary: &'static str,
    /// Why that matters, and where the rule stops.
    pub details: &'static str,
    /// Tasks that break it.
    pub mistake: &'static str,
    /// The same tasks, mended.
    pub fixed: &'static str,
}

impl Rule {
    /// The rule's page of the manual, in Markdown.
    pub fn page(&self) -> String {
        let Self { name, summary, details, mistake, fixed } = self;
        let details = Wrapper { width: 120, break_long_words: false, break_on_hyphens: false }.wrap(details).join("\n");
        format!(
            "# {name}\n\n{summary}\n\n{details}\n\n## Mistake\n\n```yaml\n{mistake}\n```\n\n## Fixed\n\n```yaml\n{fixed}\n```\n"
        )
    }

    pub(super) fn finding(&self, mut diagnostic: Diagnostic) -> Finding {
        diagnostic.rule = Some(self.name);
        Finding { diagnostic, fix: None, guess: None, cause: None, awaited_file: None, stranger: None }
    }
}

pub(super) fn severity(is_certain: bool) -> Severity {
    if is_certain { Severity::Error } else { Severity::Warning }
}
