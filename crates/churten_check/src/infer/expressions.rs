//! Expressions.

use churten_template::syntax::{Expr, ExprKind};
use churten_value::{Type, Value};

use super::output::concatenation;
use super::{Form, Infer, Inferred, Narrowing, guard};
use crate::rules::string_as_switch;

impl Infer<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Inferred {
        self.steps += 1;
        let value = self.unguarded(expr);
        match self.guard.narrowing_of(expr) {
            Some(Narrowing::Tested) => Inferred::unknown(),
            Some(Narrowing::Compared) if value.is_assumed => Inferred::unknown(),
            Some(_) if value.is_undefined() => Inferred::unknown(),
            Some(_) => Inferred { candidates: None, ..value },
            None => value,
        }
    }

    /// An expression whose value must be defined.
    pub(super) fn strict(&mut self, expr: &Expr) -> Inferred {
        let value = self.expr(expr);
        self.used(value)
    }

    fn unguarded(&mut self, expr: &Expr) -> Inferred {
        match &expr.kind {
            ExprKind::Literal(value @ Value::Float(_)) => {
                Inferred { written: self.locate(expr.at), ..Inferred::known(value) }
            }
            ExprKind::Literal(value) => Inferred::known(value),
            ExprKind::EmbeddedTemplate(_) => Inferred::unknown(),
            ExprKind::Name(name) => self.name(*name, expr),
            ExprKind::List(items) | ExprKind::Tuple(items) => {
                Inferred::list(items.iter().map(|item| self.expr(item)).collect())
            }
            ExprKind::Dict(pairs) => self.dict(pairs),
            ExprKind::Attribute { object, name } => self.attribute(object, name.as_str(), expr),
            ExprKind::Item { object, index } => self.item(object, index, expr),
            ExprKind::Slice { object, bounds } => {
                bounds.iter().flatten().for_each(|bound| drop(self.strict(bound)));
                self.strict(object).widened()
            }
            ExprKind::Call { callee, arguments } => self.call(callee, arguments),
            ExprKind::Filter { input, filter } => self.filter(input, filter),
            ExprKind::Test { input, test } => self.test(input, test),
            ExprKind::Not(operand) => {
                let value = self.switch(operand, None);
                self.decide(&value)
                    .map_or(Type::Bool.into(), |truth| Inferred::known(!truth).assumed_if(value.is_assumed))
            }
            ExprKind::Negative(operand) | ExprKind::Positive(operand) => self.signed(operand, expr),
            ExprKind::Binary { operator, left, right } => self.binary(*operator, left, right),
            ExprKind::Compare { first, rest } => self.comparisons(first, rest),
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                let first = self.strict(left);
                self.short_circuit(expr, left, first, &mut |this| this.expr(right))
            }
            ExprKind::Concat(parts) => {
                let parts: Vec<Inferred> = parts.iter().map(|part| self.as_text(part)).collect();
                concatenation(&parts)
            }
            ExprKind::Conditional { condition, then, otherwise } => self.choice(condition, then, otherwise.as_deref()),
        }
    }

    fn dict(&mut self, pairs: &[(Expr, Expr)]) -> Inferred {
        let pairs: Vec<_> = pairs.iter().map(|(key, member)| (self.strict(key), self.expr(member))).collect();
        let members = pairs.into_iter().map(|(key, member)| Some((key.as_known()?.clone(), member)));
        members.collect::<Option<_>>().map_or(Type::map(Type::Any).into(), |members| Form::Members(members).into())
    }

    /// `whole` is an `and`, which evaluates its right side if `first` is true, or an `or`, which does if it is false.
    pub(super) fn short_circuit(
        &mut self,
        whole: &Expr,
        left: &Expr,
        first: Inferred,
        right: &mut dyn FnMut(&mut Self) -> Inferred,
    ) -> Inferred {
        let goes_on_if = matches!(whole.kind, ExprKind::And(..));
        let goes_on = self.decide(&first).map(|truth| truth == goes_on_if);
        let second = self.under(left, goes_on, |this| {
            let second = right(this);
            if goes_on == Some(true) { second } else { this.used(second) }
        });
        match goes_on {
            Some(true) => second.assumed_if(first.is_assumed),
            Some(false) => first,
            None if first.outer_type() == Type::Bool && second.outer_type() == Type::Bool => {
                // `unknown and false` is false, and `unknown or true` is true.
                if self.decide(&second) == Some(!goes_on_if) { second } else { Type::Bool.into() }
            }
            None => first.or(&second),
        }
    }

    pub(super) fn choice(&mut self, condition: &Expr, then: &Expr, otherwise: Option<&Expr>) -> Inferred {
        let switch = self.switch(condition, Some(&|path| mentions(then, path)));
        let truth = self.decide(&switch);
        let mut side = |expr: Option<&Expr>, is_taken: Option<bool>| {
            self.under(condition, is_taken, |this| match expr {
                Some(expr) if is_taken == Some(true) => this.expr(expr),
                Some(expr) => this.strict(expr),
                None => Inferred::unknown(),
            })
        };
        let (first, second) = (side(Some(then), truth), side(otherwise, truth.map(|truth| !truth)));
        match truth {
            Some(true) => first.assumed_if(switch.is_assumed).or_perhaps(&second),
            Some(false) => second.assumed_if(switch.is_assumed).or_perhaps(&first),
            None => first.either(&second),
        }
    }

    /// An expression of which only the truth counts. `is_shown` tells whether the code that it guards uses a path,
    /// in which case the test is for a value being there, not for a switch being on.
    pub(super) fn switch(&mut self, expr: &Expr, is_shown: Option<&dyn Fn(&str) -> bool>) -> Inferred {
        match &expr.kind {
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                let first = self.switch(left, is_shown);
                self.short_circuit(expr, left, first, &mut |this| this.switch(right, is_shown))
            }
            _ => {
                let value = self.strict(expr);
                self.check_switch(&value, expr, is_shown);
                value
            }
        }
    }

    pub(super) fn check_switch(&self, value: &Inferred, expr: &Expr, is_shown: Option<&dyn Fn(&str) -> bool>) {
        let finding = string_as_switch::check(&self.operand(value, expr));
        let subject = if let ExprKind::Filter { input, .. } = &expr.kind { input } else { expr };
        self.report(
            finding.filter(|_| !is_shown.zip(guard::path(subject)).is_some_and(|(is_shown, path)| is_shown(&path))),
        );
    }

    /// An expression whose value becomes part of a text.
    pub(super) fn as_text(&mut self, expr: &Expr) -> Inferred {
        let value = self.strict(expr);
        self.check_as_text(&value);
        value
    }
}

pub(super) fn mentions(expr: &Expr, path: &str) -> bool {
    let mut is_found = guard::path(expr).is_some_and(|own| own == path);
    expr.for_each_child(|child| is_found = is_found || mentions(child, path));
    is_found
}
