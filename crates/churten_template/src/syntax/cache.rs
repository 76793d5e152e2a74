//! Each text is parsed once, whichever thread meets it first.

use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use churten_value::Text;
use foldhash::HashMap;

use super::parser::parse_expression_template;
use super::{Syntax, SyntaxError, Template, parse_template};

/// Whether text is a template, or an expression without delimiters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Template,
    Expression,
}

impl Form {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Template => "template",
            Self::Expression => "expression",
        }
    }
}

struct Reading {
    form: Form,
    syntax: Syntax,
    template: Arc<Template>,
}

/// Only trusted text is parsed, so this grows no larger than the project.
static PARSED: LazyLock<RwLock<HashMap<Text, Vec<Reading>>>> = LazyLock::new(RwLock::default);

pub fn parse_cached(text: &Text, form: Form, syntax: &Syntax) -> Result<Arc<Template>, SyntaxError> {
    if let Some(readings) = PARSED.read().unwrap_or_else(PoisonError::into_inner).get(text)
        && let Some(reading) = readings.iter().find(|reading| reading.form == form && reading.syntax == *syntax)
    {
        return Ok(reading.template.clone());
    }
    let template = Arc::new(match form {
        Form::Template => parse_template(text, syntax)?,
        Form::Expression => parse_expression_template(text, syntax)?,
    });
    let reading = Reading { form, syntax: syntax.clone(), template: template.clone() };
    PARSED.write().unwrap_or_else(PoisonError::into_inner).entry(text.clone()).or_default().push(reading);
    Ok(template)
}
