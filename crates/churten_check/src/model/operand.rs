//! What a rule is told about one side of an operation.

use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Extent};
use churten_value::Text;

use super::inferred::Inferred;

/// A value, and the expression that gave it.
#[derive(Clone)]
pub(crate) struct Operand<'a> {
    pub value: &'a Inferred,
    pub source: &'a Text,
    pub at: Extent,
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
