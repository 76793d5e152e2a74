//! Arithmetic and comparisons, which are tried with the evaluator's own operators.

use churten_template::Val;
use churten_template::syntax::{Comparison, Expr, ExprKind, Operator};
use churten_value::{Type, Value};

use super::{Form, Infer, Inferred, Operand, Reach, guard, types};
use crate::Finding;
use crate::rules::{never_equal, operand_types};

/// Longer lists are known only by their type, so that doubling one again and again stays cheap.
const LONGEST_LIST: usize = 500;

impl Infer<'_> {
    pub(super) fn binary(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Inferred {
        let (one, two) = (self.strict(left), self.strict(right));
        let (first, second) = (self.firm_type(&one), self.firm_type(&two));
        match (operator, &first, &second) {
            (Operator::Modulo, Type::Str, _) => return Type::Str.into(),
            // The keys of a dictionary count as a list here, and can be subtracted.
            (Operator::Subtract, Type::List(_), _) | (Operator::Subtract, _, Type::List(_)) => {
                return Inferred::unknown();
            }
            _ => {}
        }
        let (left, right) = (self.operand(&one, left), self.operand(&two, right));
        let results = outcomes(&first, &second, |a, b| a.binary(operator, b).ok()?.to_value().ok());
        match &results {
            Some(results) if results.is_empty() => {
                self.report(operand_types::arithmetic(operator, &left, &right));
                return Inferred::unknown();
            }
            _ if operator == Operator::Multiply => self.report(operand_types::repetition(&left, &right)),
            _ => {}
        }
        if let Some(known) = self.computed(operator, &one, &two) {
            return known.assumed_if(one.is_assumed || two.is_assumed);
        }
        match (results, operator) {
            (Some(_), Operator::Add) if matches!(first, Type::List(_)) => one.or(&two),
            (Some(results), _) => results.iter().map(types::of).reduce(types::join).unwrap_or_default().into(),
            (None, Operator::Add) => sum_with_unknown(if first == Type::Any { &second } else { &first }).into(),
            (None, _) => Inferred::unknown(),
        }
    }

    fn computed(&mut self, operator: Operator, one: &Inferred, two: &Inferred) -> Option<Inferred> {
        let is_small = |value: &&Value| {
            value.is_number() || (operator == Operator::Add && value.as_str().is_some_and(|text| text.len() < 4096))
        };
        if let (Some(a), Some(b)) = (one.as_known().filter(is_small), two.as_known().filter(is_small)) {
            let result =
                (operator != Operator::Power).then(|| Val::from(a.clone()).binary(operator, &b.clone().into()))?;
            return Some(Inferred::known(
                result.ok()?.to_value().ok().filter(|value| !matches!(value, Value::BigInt(_)))?,
            ));
        }
        let (items, _) = self.forgiving(|this| Some([this.items(one)?, this.items(two)?].concat()));
        items.filter(|items| operator == Operator::Add && items.len() <= LONGEST_LIST).map(Inferred::list)
    }

    pub(super) fn signed(&mut self, operand: &Expr, whole: &Expr) -> Inferred {
        let value = self.strict(operand);
        match (&whole.kind, value.as_known().and_then(Value::as_int).and_then(i64::checked_neg)) {
            (ExprKind::Negative(_), Some(negated)) => Inferred::known(negated).assumed_if(value.is_assumed),
            _ if types::is_number(&value.outer_type()) => value.widened(),
            _ if types::may_fit(&self.firm_type(&value), &Type::number()) => Inferred::unknown(),
            _ => {
                self.report(operand_types::not_a_number("a sign needs a number", &self.operand(&value, operand)));
                Inferred::unknown()
            }
        }
    }

    pub(super) fn comparisons(&mut self, first: &Expr, rest: &[(Comparison, Expr)]) -> Inferred {
        let mut left = (self.strict(first), first);
        let mut result = Inferred::from(Type::Bool);
        for (comparison, expr) in rest {
            let is_search = matches!(comparison, Comparison::In | Comparison::NotIn);
            let was_searched = std::mem::replace(&mut self.frame.is_searched, is_search);
            let right = (self.strict(expr), expr);
            self.frame.is_searched = was_searched;
            let outcome = self.comparison(*comparison, &left, &right);
            result = outcome.filter(|_| rest.len() == 1).unwrap_or(result);
            left = right;
        }
        result
    }

    pub(super) fn comparison(
        &self,
        comparison: Comparison,
        left: &(Inferred, &Expr),
        right: &(Inferred, &Expr),
    ) -> Option<Inferred> {
        let (one, two) = (&left.0, &right.0);
        let (first, second) = (self.firm_type(one), self.firm_type(two));
        let (left, right) = (self.operand(one, left.1), self.operand(two, right.1));
        if outcomes(&first, &second, |a, b| a.compare(comparison, b).ok()).is_some_and(|results| results.is_empty()) {
            let finding =
                if guard::is_ordering(comparison) { operand_types::ordering } else { operand_types::membership };
            self.report(finding(&left, &right));
            return None;
        }
        if first != Type::Any && second != Type::Any {
            self.report(pointless(comparison, &left, &right));
        }
        let is_assumed = one.has_assumed() || two.has_assumed();
        if is_assumed && self.guard.reach == Reach::Speculative {
            return None;
        }
        let truth = Val::from(one.to_value()?).compare(comparison, &two.to_value()?.into()).ok()?;
        Some(Inferred::known(truth).assumed_if(is_assumed))
    }
}

/// A comparison that works, but cannot mean what it says.
fn pointless(comparison: Comparison, left: &Operand, right: &Operand) -> Option<Finding> {
    match (comparison, &right.value.form) {
        (Comparison::Equal | Comparison::NotEqual, _) => never_equal::check(left, right),
        (Comparison::In | Comparison::NotIn, Form::Items(items)) => {
            let with_each = items.iter().map(|value| never_equal::check(left, &Operand { value, ..*right }));
            with_each.collect::<Option<Vec<_>>>()?.into_iter().next()
        }
        (Comparison::In | Comparison::NotIn, _) => never_equal::among_keys(left, right),
        _ => operand_types::digits_as_text(left, right),
    }
}

/// What `attempt` gives for each pair of alternatives that it succeeds on; `None` if a type says too little.
fn outcomes<T>(first: &Type, second: &Type, attempt: impl Fn(&Val, &Val) -> Option<T>) -> Option<Vec<T>> {
    let (firsts, seconds) = (types::samples(first)?, types::samples(second)?);
    Some(firsts.iter().flat_map(|a| seconds.iter().map(move |b| (a, b))).filter_map(|(a, b)| attempt(a, b)).collect())
}

fn sum_with_unknown(known: &Type) -> Type {
    match known {
        Type::Str => Type::Str,
        Type::List(_) => Type::list(Type::Any),
        number if types::is_number(number) => Type::number(),
        _ => Type::Any,
    }
}
