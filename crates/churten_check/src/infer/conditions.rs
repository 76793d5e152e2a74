//! `when`, `that` and their like.

use churten_source::Span;
use churten_template::syntax::{self, Expr, ExprKind, Syntax};
use churten_value::{Text, Type, Value};

use super::{Frame, Infer, Inferred, Narrowing, Reach, guard, types};
use crate::rules::non_boolean_condition;

impl Infer<'_> {
    /// Checks conditions that must all hold, and goes on as if they did. `span` stands in where one has no place.
    pub fn require(&mut self, conditions: &[Value], span: Option<Span>) {
        for condition in conditions {
            self.steps = 0;
            let truth = self.truth(condition, span);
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

    /// The value of `text` if it is a variable or a part of one, such as `result.files`.
    pub fn path_value(&mut self, text: &Text) -> Option<Inferred> {
        let template = syntax::parse_cached(text, syntax::Form::Expression, &Syntax::FILE).ok()?;
        self.variable(guard::root(template.as_expression()?)?)?;
        let was_probe = std::mem::replace(&mut self.is_probe, true);
        let value = self.bare_expression(text);
        self.is_probe = was_probe;
        Some(value)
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

    fn truth(&mut self, condition: &Value, span: Option<Span>) -> Option<bool> {
        let result = match condition {
            Value::Str(text) if Syntax::FILE.is_all_template(text.trim()) => self.needed(condition, None),
            Value::Str(text) if text.is_trusted() && !text.trim().is_empty() => return self.condition(text),
            Value::Str(_) | Value::Vault(_) => return None,
            other => Inferred::known(other),
        };
        // A string that a template gives is in turn an expression.
        if !types::may_fit(&self.firm_type(&result), &Type::Bool.or(Type::Str).or(Type::None)) {
            let is_certain = !self.session.allows_broken_conditions();
            self.report(non_boolean_condition::not_an_expression(condition, &result, span, is_certain));
        }
        result.as_known().and_then(Value::as_bool)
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
            let first = self.switch(left, None);
            self.check_left_side(&first, left, matches!(expr.kind, ExprKind::Or(..)));
            return self.short_circuit(expr, left, first, &mut |this| this.boolean(right));
        }
        let value = self.strict(expr);
        // An empty default is no boolean either, and overriding it would not make it one.
        let of = if value.as_known().is_some_and(Value::is_none) { self.firm_type(&value) } else { value.outer_type() };
        if !types::may_fit(&of, &Type::Bool) {
            let is_certain = !self.session.allows_broken_conditions();
            self.report(non_boolean_condition::check(&self.operand(&value, expr), is_certain));
        }
        value
    }

    /// The left side of `and` or `or` is the result itself when its truth is `ends_if`.
    fn check_left_side(&self, value: &Inferred, expr: &Expr, ends_if: bool) {
        let is_sure = value.truth() == Some(ends_if) && !value.is_assumed;
        if (is_sure || value.truth().is_none()) && !types::may_fit(&self.firm_type(value), &Type::Bool) {
            let is_certain = is_sure && !self.session.allows_broken_conditions();
            self.report(non_boolean_condition::check(&self.operand(value, expr), is_certain));
        }
    }
}
