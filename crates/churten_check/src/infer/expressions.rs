//! Expressions.

use churten_template::syntax::{Expr, ExprKind};
use churten_value::{Type, Value};

use super::{Form, Infer, Inferred, Narrowing, guard, types};
use crate::rules::{float_version, string_as_switch, yaml_surprise};

impl Infer<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Inferred {
        self.steps += 1;
        let value = self.unguarded(expr);
        match self.guard.narrowing_of(expr) {
            Some(Narrowing::Tested) => Inferred::unknown(),
            Some(Narrowing::Compared) if value.is_assumed => Inferred::unknown(),
            Some(_) if value.is_undefined() => Inferred::unknown(),
            _ => value,
        }
    }

    /// An expression whose value must be defined.
    pub(super) fn strict(&mut self, expr: &Expr) -> Inferred {
        let value = self.expr(expr);
        self.used(value)
    }

    fn unguarded(&mut self, expr: &Expr) -> Inferred {
        match &expr.kind {
            ExprKind::Literal(value) => Inferred::known(value),
            ExprKind::EmbeddedTemplate(_) => Inferred::unknown(),
            ExprKind::Name(name) => self.name(*name, expr),
            ExprKind::List(items) | ExprKind::Tuple(items) => {
                Inferred::list(items.iter().map(|item| self.expr(item)).collect())
            }
            ExprKind::Dict(pairs) => self.dict(pairs),
            ExprKind::Attribute { object, name } => {
                let object = self.expr(object);
                self.access(&object, &name.as_str().into(), expr)
            }
            ExprKind::Item { object, index } => self.item(object, index, expr),
            ExprKind::Slice { object, bounds } => {
                bounds.iter().flatten().for_each(|bound| drop(self.strict(bound)));
                self.strict(object).widened()
            }
            ExprKind::Call { callee, arguments } => self.call(callee, arguments),
            ExprKind::Filter { input, filter } => self.filter(input, filter, expr),
            ExprKind::Test { input, test } => self.test(input, test),
            ExprKind::Not(operand) => {
                let value = self.switch(operand, None);
                self.decide(&value)
                    .map_or(Type::Bool.into(), |truth| Inferred::known(!truth).assumed_if(value.is_assumed))
            }
            ExprKind::Negative(operand) | ExprKind::Positive(operand) => self.signed(operand, expr),
            ExprKind::Binary { operator, left, right } => self.binary(*operator, left, right),
            ExprKind::Compare { first, rest } => self.comparisons(first, rest),
            ExprKind::And(left, right) => self.short_circuit(left, true, &mut |this| this.expr(right)),
            ExprKind::Or(left, right) => self.short_circuit(left, false, &mut |this| this.expr(right)),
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

    fn item(&mut self, object: &Expr, index: &Expr, expr: &Expr) -> Inferred {
        let (object, key) = (self.expr(object), self.strict(index));
        match (key.as_known(), &object.form) {
            (_, Form::Undefined(_)) => object,
            (Some(known), _) if !key.is_assumed => self.access(&object, known, expr),
            (Some(known), _) if self.decide(&key).is_some() => {
                self.member(&object, known).unwrap_or_default().part_of(&object).assumed_if(true)
            }
            (_, Form::Typed(Type::Map(shape))) if shape.fields.is_empty() => {
                shape.rest.clone().unwrap_or_default().into()
            }
            (_, Form::Typed(of @ Type::List(_))) => Inferred::from(types::item(of)).part_of(&object),
            _ => Inferred::unknown(),
        }
    }

    /// `and` evaluates its right side if the left is true, and `or` if it is false.
    pub(super) fn short_circuit(
        &mut self,
        left: &Expr,
        goes_on_if: bool,
        right: &mut dyn FnMut(&mut Self) -> Inferred,
    ) -> Inferred {
        let first = self.strict(left);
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
            Some(true) => first.assumed_if(switch.is_assumed),
            Some(false) => second.assumed_if(switch.is_assumed),
            None => first.or(&second),
        }
    }

    /// An expression of which only the truth counts. `is_shown` tells whether the code that it guards uses a path,
    /// in which case the test is for a value being there, not for a switch being on.
    pub(super) fn switch(&mut self, expr: &Expr, is_shown: Option<&dyn Fn(&str) -> bool>) -> Inferred {
        match &expr.kind {
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                let goes_on_if = matches!(expr.kind, ExprKind::And(..));
                self.peek_switch(left, is_shown);
                self.short_circuit(left, goes_on_if, &mut |this| this.switch(right, is_shown))
            }
            _ => {
                let value = self.strict(expr);
                self.check_switch(&value, expr, is_shown);
                value
            }
        }
    }

    /// Looks at the variables on the left of `and` and `or`, which are cheap to read twice.
    pub(super) fn peek_switch(&mut self, expr: &Expr, is_shown: Option<&dyn Fn(&str) -> bool>) {
        if guard::path(expr).is_some() {
            let (value, _) = self.forgiving(|this| this.expr(expr));
            self.check_switch(&value, expr, is_shown);
        }
    }

    fn check_switch(&self, value: &Inferred, expr: &Expr, is_shown: Option<&dyn Fn(&str) -> bool>) {
        let finding = string_as_switch::check(&self.operand(value, expr));
        let subject = if let ExprKind::Filter { input, .. } = &expr.kind { input } else { expr };
        self.report(
            finding.filter(|_| !is_shown.zip(guard::path(subject)).is_some_and(|(is_shown, path)| is_shown(&path))),
        );
    }

    /// An expression whose value becomes part of a text.
    pub(super) fn as_text(&mut self, expr: &Expr) -> Inferred {
        let value = self.strict(expr);
        self.report(float_version::as_text(&value).or_else(|| yaml_surprise::as_text(&value)));
        value
    }
}

pub(super) fn concatenation(parts: &[Inferred]) -> Inferred {
    const LONGEST: usize = 4096;
    let piece = |part: &Inferred| match part.as_known()? {
        Value::None => None,
        Value::Str(text) if text.len() > LONGEST => None,
        value => Some(value.to_string()),
    };
    let text = parts.iter().map(piece).collect::<Option<String>>();
    text.map_or(Type::Str.into(), |text| Inferred::known(text).assumed_if(parts.iter().any(|part| part.is_assumed)))
}

pub(super) fn mentions(expr: &Expr, path: &str) -> bool {
    let mut is_found = guard::path(expr).is_some_and(|own| own == path);
    expr.for_each_child(|child| is_found = is_found || mentions(child, path));
    is_found
}
