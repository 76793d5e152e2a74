//! What a rule is told about one side of an operation.

use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Expr};
use churten_value::{Text, Type};

use super::inferred::Inferred;
use super::{guard, spelling};

/// A value, and the expression that gave it.
#[derive(Clone)]
pub(crate) struct Operand<'a> {
    pub value: &'a Inferred,
    pub source: &'a Text,
    pub expr: &'a Expr,
}

impl Operand<'_> {
    pub fn span(&self) -> Option<Span> {
        syntax::locate(self.source, self.expr.at)
    }

    /// Points at the expression, and says what its value is and where that came from.
    pub fn blame(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.value.blame(diagnostic.at(self.span()))
    }

    /// Whether the expression is all of the variable that the value comes from.
    pub fn is_whole_variable(&self) -> bool {
        self.value.origin.as_ref().is_some_and(|origin| guard::is_name(self.expr, &origin.name))
    }

    /// Whether the expression is a string in quotes.
    pub fn is_quoted(&self) -> bool {
        spelling::string(self.expr).is_some()
    }

    pub fn is_member(&self, name: &str) -> bool {
        spelling::holder_of(self.expr, name).is_some()
    }

    /// Whether it is the `stdout` of a result.
    pub fn is_output(&self) -> bool {
        self.is_member("stdout") && self.value.registration().is_some() && self.value.outer_type() == Type::Str
    }

    pub fn text(&self) -> &str {
        self.source.get(self.expr.at.range()).unwrap_or_default()
    }
}
