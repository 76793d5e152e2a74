//! Places in templates, which are costly to find in their files, and so are found only for a finding.

use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Extent};
use churten_value::Text;

use super::Inferred;

/// A part of a template.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(super) source: Text,
    pub(super) at: Extent,
}

/// Tells one place from another.
pub(crate) type PlaceId = (Option<Span>, u32);

impl Place {
    pub fn id(&self) -> PlaceId {
        (self.source.span(), self.at.start)
    }

    pub fn span(&self) -> Option<Span> {
        syntax::locate(&self.source, self.at)
    }
}

/// A value, and the expression that gave it.
#[derive(Clone)]
pub(crate) struct Operand<'a> {
    pub value: &'a Inferred,
    pub(super) source: &'a Text,
    pub(super) at: Extent,
}

impl Operand<'_> {
    pub fn span(&self) -> Option<Span> {
        syntax::locate(self.source, self.at)
    }

    /// Points at the expression, and says what its value is and where that came from.
    pub fn blame(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.value.blame(diagnostic.at(self.span()))
    }

    pub fn text(&self) -> &str {
        self.source.get(self.at.range()).unwrap_or_default()
    }
}
