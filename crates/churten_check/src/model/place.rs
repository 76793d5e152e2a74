//! Places in templates, which are costly to find in their files, and so are found only for a finding.

use churten_source::Span;
use churten_template::syntax::{self, Extent};
use churten_value::Text;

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

    /// Whether the same template has this word.
    pub fn names(&self, word: &str) -> bool {
        self.source.len() < 500 && self.source.split(|c| !words::is_word_character(c)).any(|own| own == word)
    }

    pub fn span(&self) -> Option<Span> {
        syntax::locate(&self.source, self.at)
    }
}
