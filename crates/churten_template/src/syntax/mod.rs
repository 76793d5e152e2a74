//! Template text to a tree with exact places.

mod cache;
mod lexer;
mod locate;
mod options;
mod parser;
mod symbol;
mod tree;
mod walk;

use churten_source::Diagnostic;
use churten_value::Text;

pub use cache::{Form, parse_cached};
pub use locate::locate;
pub use options::{Extensions, Newline, Syntax};
pub use parser::{parse_expression, parse_template};
pub(crate) use symbol::IMPLICIT;
pub use symbol::Symbol;
pub use tree::{
    Application, Arguments, Block, Comparison, Expr, ExprKind, Extent, For, Macro, Operator, Statement, Target,
    Template,
};

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub message: String,
    pub at: Extent,
    pub help: Option<&'static str>,
}

impl SyntaxError {
    fn new(message: impl Into<String>, at: Extent) -> Self {
        Self { message: message.into(), at, help: None }
    }

    /// The error as people see it, pointing into the file that `source` is written in.
    pub fn diagnostic(&self, source: &Text, form: Form) -> Diagnostic {
        let mut diagnostic = Diagnostic::error(match form {
            Form::Template => format!("Syntax error in template: {}", self.message),
            Form::Expression if Syntax::FILE.may_be_template(source) => {
                format!(
                    "Syntax error in expression. Template delimiters are not supported in expressions: {}",
                    self.message
                )
            }
            Form::Expression => format!("Syntax error in expression: {}", self.message),
        });
        diagnostic.help = self.help.map(str::to_owned);
        diagnostic.at(locate(source, self.at))
    }
}
