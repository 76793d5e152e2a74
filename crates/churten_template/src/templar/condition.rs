//! `when`, `until`, `failed_when` and their like.

use churten_source::{Diagnostic, Result, Span, notices};
use churten_value::{Text, Value};

use super::Templar;
use super::expand::require_trust;
use crate::eval::Embedded;
use crate::syntax::Form;
use crate::{Syntax, Val};

const BROKEN_ALLOWED: &str = "this passes only because the ALLOW_BROKEN_CONDITIONALS setting is on";

impl Templar {
    /// Evaluates one condition: a boolean, or a trusted expression that gives a boolean.
    pub fn condition(&self, condition: &Value) -> Result<bool> {
        let span = condition.span();
        let result = self.condition_value(condition, true).map_err(|error| match error.is_undefined() {
            true => error.context("Error while evaluating conditional").at(span),
            false => error.at(span),
        })?;
        match result {
            Value::Bool(flag) => Ok(flag),
            other => self.not_boolean(&other, span),
        }
    }

    /// A condition that is all one template may give the real condition, but only once.
    fn condition_value(&self, condition: &Value, may_be_template: bool) -> Result<Value> {
        match condition {
            Value::Bool(_) => Ok(condition.clone()),
            Value::None => self.empty(None),
            Value::Str(text) if text.trim().is_empty() => self.empty(text.span()),
            Value::Str(text) if may_be_template && Syntax::FILE.is_all_template(text.trim()) => {
                let trimmed = if text.trim().len() == text.len() { text.clone() } else { text.derive(text.trim()) };
                let result = self.template_required(&trimmed.into())?;
                if result.is_none() || result.as_str().is_some() {
                    return self.condition_value(&result, false);
                }
                // Upstream's `ansible_log` target matches on the words before the colon.
                let message = "Conditionals should not be surrounded by templating delimiters: remove them";
                notices::warn(Diagnostic::deprecation(message).at(text.span()));
                Ok(result)
            }
            Value::Str(text) => self.expression_value(text),
            _ if self.settings().allow_broken_conditionals => self.template_required(condition),
            Value::Map(_) => Err(Diagnostic::error("Conditional expressions must be strings.")
                .help("YAML reads `: ` as the start of a dictionary; put the whole condition in quotes")),
            _ => Err(Diagnostic::error("Conditional expressions must be strings.")),
        }
    }

    fn expression_value(&self, expression: &Text) -> Result<Value> {
        require_trust(expression)?;
        match self.run(expression, Form::Expression, &Syntax::FILE, Embedded::Render) {
            Val::Bool(flag) => Ok(flag.into()),
            other => Ok(other.to_value()?),
        }
    }

    fn empty(&self, span: Option<Span>) -> Result<Value> {
        if !self.settings().allow_broken_conditionals {
            return Err(Diagnostic::error("Empty conditional expressions are not allowed."));
        }
        let deprecation = Diagnostic::deprecation("Empty conditional expression was evaluated as True.");
        notices::warn(deprecation.at(span).help(BROKEN_ALLOWED));
        Ok(true.into())
    }

    fn not_boolean(&self, result: &Value, span: Option<Span>) -> Result<bool> {
        let truth = result.is_truthy();
        let origin = result.span().or(span).map_or("<unknown>".to_owned(), |origin| origin.to_string());
        let message = format!(
            "Conditionals must have a boolean result, but this one is {} only by way of a '{}' from {origin}",
            Value::Bool(truth),
            result.type_name(),
        );
        let label = format!("this is {}", result.describe());
        if self.settings().allow_broken_conditionals {
            notices::warn(Diagnostic::deprecation(message).at(span).help(BROKEN_ALLOWED));
            return Ok(truth);
        }
        Err(Diagnostic::error(message).at(span).label(label).help(match result {
            Value::Str(_) if result.to_switch().is_some() => "convert it with `| bool`",
            Value::Str(_) | Value::List(_) | Value::Map(_) => "say what is meant, such as `| length > 0`",
            Value::None => "say what is meant, such as `is not none`",
            _ => "say what is meant, such as `!= 0`",
        }))
    }
}
