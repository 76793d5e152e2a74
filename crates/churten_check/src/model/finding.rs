//! One mistake.

use churten_source::{Diagnostic, Span, did_you_mean};

#[derive(Clone, Debug)]
pub struct Finding {
    /// Its `rule` is always set.
    pub diagnostic: Diagnostic,
    /// An edit that cannot be wrong.
    pub(crate) fix: Option<Fix>,
    /// An edit that is likely to be right, for a person to accept.
    pub(crate) guess: Option<Fix>,
    /// What is at fault, such as a variable's name. Findings of one rule with the same cause are reported as one.
    pub(crate) cause: Option<String>,
    /// The name of a file that is missing. The finding is dropped if some task turns out to write that.
    pub(crate) awaited_file: Option<String>,
    /// What is missing, if it is no slip for a known name, and so may come from outside the project.
    pub(crate) stranger: Option<(Stranger, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stranger {
    File,
    Role,
    /// A module, filter, test or lookup.
    Plugin,
    Variable,
    /// A variable that a vault, a vars plugin or a role that is not installed may define.
    Doubtful,
    /// The default of a role that a play lacks. An inventory may set it too.
    Default,
}

/// An edit of one place.
#[derive(Clone, Debug)]
pub(crate) struct Fix {
    pub span: Span,
    pub replacement: String,
}

impl Finding {
    pub fn rule(&self) -> &'static str {
        self.diagnostic.rule.unwrap_or_default()
    }

    /// The text to replace, and what to put there.
    pub fn edit(&self) -> Option<(Span, &str)> {
        self.fix.as_ref().or(self.guess.as_ref()).map(|fix| (fix.span, fix.replacement.as_str()))
    }

    /// Offers the candidate that is nearest to `name`, if one is near.
    pub(crate) fn suggest<S: AsRef<str>>(self, name: &str, candidates: impl IntoIterator<Item = S>) -> Self {
        match did_you_mean(name, candidates) {
            Some(meant) => self.meaning(name, meant.as_ref()),
            None => self,
        }
    }

    /// Offers `meant` in place of `name`, which stands at the finding's place.
    pub(crate) fn meaning(self, name: &str, meant: &str) -> Self {
        let place_of_name = |span: Span| {
            let start = span.range().start + span.text().rfind(name)?;
            Some(span.source.span(start..start + name.len()))
        };
        let span = self.diagnostic.span.and_then(place_of_name);
        let guess = span.map(|span| Fix { span, replacement: meant.to_owned() });
        Self { diagnostic: self.diagnostic.help(format!("did you mean `{meant}`?")), guess, ..self }
    }

    pub(crate) fn caused_by(self, cause: impl ToString) -> Self {
        Self { cause: Some(cause.to_string()), ..self }
    }

    pub(crate) fn about_stranger(self, kind: Stranger, name: &str) -> Self {
        Self { stranger: Some((kind, name.to_owned())), ..self }
    }

    pub fn is_fixable(&self) -> bool {
        self.fix.is_some()
    }

    /// The fix counts only where `span` is just `expected`, with no tag, anchor or quotes, in a plain file.
    pub(crate) fn fixed_by(self, span: Span, expected: &str, replacement: String) -> Self {
        let source = span.source.get();
        let is_safe = span.text() == expected && source.is_file() && !source.is_secret();
        Self { fix: is_safe.then_some(Fix { span, replacement }), ..self }
    }
}

/// How to write `text` as a string in place of `span`. On a host's line of an INI inventory, the outer quotes only
/// hold the word together, and what is within them is still read as a number.
pub(crate) fn quoted(text: &str, span: Span) -> String {
    let source = span.source.get();
    let before = &source.text()[source.line_range(span.line()).start..span.range().start];
    let is_on_host_line =
        source.is_file() && before.strip_suffix('=').is_some_and(|rest| rest.trim().contains([' ', '\t']));
    if is_on_host_line { format!("\"'{text}'\"") } else { format!("\"{text}\"") }
}
