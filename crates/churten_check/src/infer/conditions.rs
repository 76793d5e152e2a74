//! `when`, `that` and their like.

use churten_source::Span;
use churten_template::syntax::{self, Expr, ExprKind, Syntax};
use churten_value::{Text, Type, Value};

use super::{Frame, Infer, Inferred, Narrowing, Reach};
use crate::rules::non_boolean_condition;

impl Infer<'_> {
    /// Checks conditions that must all hold, and goes on as if they did. `span` stands in where one has no place.
    pub fn require(&mut self, conditions: &[Value], span: Option<Span>) {
        for condition in conditions {
            self.steps = 0;
            let truth = match condition {
                Value::Bool(truth) => Some(*truth),
                Value::Str(text) if Syntax::FILE.is_all_template(text.trim()) => {
                    self.needed(condition, None).as_known().and_then(Value::as_bool)
                }
                Value::Str(text) if text.is_trusted() && !text.trim().is_empty() => self.condition(text),
                Value::Str(_) | Value::Vault(_) => None,
                other => {
                    self.report(non_boolean_condition::not_an_expression(
                        other,
                        span,
                        self.session.allows_broken_conditions(),
                    ));
                    None
                }
            };
            match truth {
                Some(true) => {}
                Some(false) => self.guard.reach = Reach::Speculative,
                None => {
                    self.guard.reach = self.guard.reach.max(Reach::Conditional);
                    self.guard.conditions.push(condition.clone());
                }
            }
        }
    }

    /// Checks an expression that is written without `{{ }}`.
    pub fn bare_expression(&mut self, text: &Text) -> Inferred {
        let value = self.parsed_expression(text, |this, expr| this.strict(expr));
        self.report_trips();
        value
    }

    /// Takes it that whatever the conditions mention is in order from here on, as after an `assert`.
    pub fn vouch(&mut self, conditions: &[Value]) {
        for text in conditions.iter().filter_map(Value::as_text) {
            let template = syntax::parse_cached(text, syntax::Form::Expression, &Syntax::FILE);
            template
                .iter()
                .filter_map(|template| template.as_expression())
                .for_each(|expr| self.guard.narrow(expr, Narrowing::Defined));
        }
    }

    fn condition(&mut self, text: &Text) -> Option<bool> {
        let mut truth = None;
        self.parsed_expression(text, |this, expr| {
            let value = this.boolean(expr);
            this.report_trips();
            truth = this.decide(&value);
            this.guard.assume(expr, truth);
            value
        });
        truth
    }

    fn parsed_expression(&mut self, text: &Text, evaluate: impl FnOnce(&mut Self, &Expr) -> Inferred) -> Inferred {
        let template = self.parse(text, syntax::Form::Expression, &Syntax::FILE);
        let Some(expr) = template.as_ref().and_then(|template| template.as_expression()) else {
            return Inferred::unknown();
        };
        self.within(Frame { source: text.clone(), ..Frame::default() }, |this| evaluate(this, expr))
    }

    /// An expression whose value is the condition's, which after `and` and `or` is true of the right side.
    fn boolean(&mut self, expr: &Expr) -> Inferred {
        if let ExprKind::And(left, right) | ExprKind::Or(left, right) = &expr.kind {
            self.peek_switch(left, None);
            return self.short_circuit(left, matches!(expr.kind, ExprKind::And(..)), &mut |this| this.boolean(right));
        }
        let value = self.strict(expr);
        // An empty default is no boolean either, and overriding it would not make it one.
        let of = if value.as_known().is_some_and(Value::is_none) { self.firm_type(&value) } else { value.outer_type() };
        if !super::types::may_fit(&of, &Type::Bool) {
            self.report(non_boolean_condition::check(
                &self.operand(&value, expr),
                self.session.allows_broken_conditions(),
            ));
        }
        value
    }
}
