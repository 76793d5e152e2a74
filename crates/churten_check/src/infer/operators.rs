//! Arithmetic and comparisons, which are tried with the evaluator's own operators.

use churten_template::Val;
use churten_template::syntax::{Comparison, Expr, ExprKind, Operator};
use churten_value::{Type, Value};

use super::evaluator::Infer;
use super::{fallbacks, formats};
use crate::model::finding::Finding;
use crate::model::guard::{self, Reach};
use crate::model::inferred::{Form, Inferred};
use crate::model::operand::Operand;
use crate::model::{spelling, types};
use crate::rules::{
    faulty_logic, filter_binding, filter_input, never_equal, operand_types, pointless_test, unfit_default,
};

/// Longer lists are known only by their type, so that doubling one again and again stays cheap.
const LONGEST_LIST: usize = 500;

pub(super) fn binary(infer: &mut Infer, operator: Operator, left: &Expr, right: &Expr) -> Inferred {
    let (one, two) = (infer.strict(left), infer.strict(right));
    let (first, second) = (infer.firm_type(&one), infer.firm_type(&two));
    infer.report(filter_binding::in_arithmetic(operator, right, &infer.frame.source));
    match (operator, &first, &second) {
        // `"give a port" / 0` is how a template fails on purpose.
        (Operator::Divide, Type::Str, _) if matches!(right.kind, ExprKind::Literal(Value::Int(0))) => {
            return Inferred::unknown();
        }
        (Operator::Modulo, Type::Str, _) => {
            formats::check_percent(infer, &infer.operand(&one, left), &two, right);
            return Type::Str.into();
        }
        // The keys of a dictionary count as a list here, and can be subtracted.
        (Operator::Subtract, Type::List(_), _) | (Operator::Subtract, _, Type::List(_)) => {
            return Inferred::unknown();
        }
        _ => {}
    }
    fallbacks::check_operand(infer, left, &second, operator.symbol(), |a, b| a.binary(operator, b).is_ok());
    fallbacks::check_operand(infer, right, &first, operator.symbol(), |b, a| a.binary(operator, b).is_ok());
    if (one.is_placeholder() || two.is_placeholder())
        && outcomes(&one.outer_type(), &two.outer_type(), |a, b| a.binary(operator, b).ok())
            .is_some_and(|all| all.is_empty())
    {
        fallbacks::check_unset(infer, &one, left, operator.symbol());
        fallbacks::check_unset(infer, &two, right, operator.symbol());
    }
    let (left, right) = (infer.operand(&one, left), infer.operand(&two, right));
    let results = outcomes(&first, &second, |a, b| a.binary(operator, b).ok()?.to_value().ok());
    match &results {
        Some(results) if results.is_empty() => {
            infer.report(operand_types::arithmetic(operator, &left, &right));
            return Inferred::unknown();
        }
        _ if operator == Operator::Multiply => infer.report(operand_types::repetition(&left, &right)),
        _ => {}
    }
    if let Some(known) = computed(infer, operator, &one, &two) {
        return known.assumed_if(one.is_assumed || two.is_assumed);
    }
    match (results, operator) {
        (Some(_), Operator::Add) if matches!(first, Type::List(_)) => one.or(&two),
        (Some(results), _) => results.iter().map(types::of).reduce(types::join).unwrap_or_default().into(),
        (None, Operator::Add) => sum_with_unknown(if first == Type::Any { &second } else { &first }).into(),
        (None, Operator::Subtract | Operator::FloorDivide) if types::is_number(&second) => {
            Type::Int.or(Type::Float).into()
        }
        (None, _) => Inferred::unknown(),
    }
}

fn computed(infer: &mut Infer, operator: Operator, one: &Inferred, two: &Inferred) -> Option<Inferred> {
    let is_small = |value: &&Value| {
        value.is_number() || (operator == Operator::Add && value.as_str().is_some_and(|text| text.len() < 4096))
    };
    if let (Some(a), Some(b)) = (one.as_known().filter(is_small), two.as_known().filter(is_small)) {
        let result = (operator != Operator::Power).then(|| Val::from(a.clone()).binary(operator, &b.clone().into()))?;
        return Some(Inferred::known(result.ok()?.to_value().ok().filter(|value| !matches!(value, Value::BigInt(_)))?));
    }
    let (items, _) = infer.forgiving(|infer| Some([infer.items(one)?, infer.items(two)?].concat()));
    items.filter(|items| operator == Operator::Add && items.len() <= LONGEST_LIST).map(Inferred::list)
}

pub(super) fn signed(infer: &mut Infer, operand: &Expr, whole: &Expr) -> Inferred {
    let value = infer.strict(operand);
    match (&whole.kind, value.as_known().and_then(Value::as_int).and_then(i64::checked_neg)) {
        (ExprKind::Negative(_), Some(negated)) => Inferred::known(negated).assumed_if(value.is_assumed),
        _ if types::is_number(&value.outer_type()) => value.widened(),
        _ if types::may_fit(&infer.firm_type(&value), &Type::number()) => Inferred::unknown(),
        _ => {
            infer.report(operand_types::not_a_number("a sign needs a number", &infer.operand(&value, operand)));
            Inferred::unknown()
        }
    }
}

pub(super) fn comparisons(infer: &mut Infer, first: &Expr, rest: &[(Comparison, Expr)]) -> Inferred {
    let mut left = (infer.strict(first), first);
    let mut result = Inferred::from(Type::Bool);
    for (comparison, expr) in rest {
        let is_search = matches!(comparison, Comparison::In | Comparison::NotIn);
        let was_searched = std::mem::replace(&mut infer.frame.is_searched, is_search);
        let right = (infer.strict(expr), expr);
        infer.frame.is_searched = was_searched;
        if is_search && matches!(expr.kind, ExprKind::List(_) | ExprKind::Tuple(_)) {
            // The search ends at the first item that fits, so a later one may never be needed.
            infer.at_most(Reach::Conditional, |infer| infer.settle(&right.0));
        }
        let (symbol, types) = (comparison.symbol(), [&left.0, &right.0].map(|side| infer.firm_type(side)));
        fallbacks::check_operand(infer, left.1, &types[1], symbol, |a, b| a.compare(*comparison, b).is_ok());
        fallbacks::check_operand(infer, right.1, &types[0], symbol, |b, a| a.compare(*comparison, b).is_ok());
        let outcome = compare(infer, *comparison, &left, &right);
        result = outcome.filter(|_| rest.len() == 1).unwrap_or(result);
        left = right;
    }
    result
}

pub(super) fn compare(
    infer: &Infer,
    comparison: Comparison,
    left: &(Inferred, &Expr),
    right: &(Inferred, &Expr),
) -> Option<Inferred> {
    let (one, two) = (&left.0, &right.0);
    // An empty value that is written here is no default which stands for others.
    // After `is defined`, the comparison is only a habit.
    let is_sure = |value: &Inferred| {
        (value.registration().is_some() || value.is_fact()) && !infer.frame.source.contains(" is defined")
    };
    let is_literal = matches!(&right.1.kind, ExprKind::Literal(constant) if !constant.is_none())
        || matches!(right.1.kind, ExprKind::List(_));
    let (first, second) =
        (infer.firm_type(one), if is_literal && is_sure(one) { two.outer_type() } else { infer.firm_type(two) });
    infer.report(faulty_logic::of_comparison(left.1, comparison, right.1, &infer.frame.source));
    infer.report(pointless_test::of_comparison(left.1, comparison, right.1, &infer.frame.source));
    let is_search = matches!(comparison, Comparison::In | Comparison::NotIn);
    infer.report(filter_binding::in_comparison(right.1, is_search, &infer.frame.source));
    if is_search && matches!(right.1.kind, ExprKind::Filter { .. }) {
        infer.report(never_equal::impossible_word(&infer.operand(two, right.1), left.1));
    }
    if is_search && guard::root(right.1).is_some() {
        infer.note_sought(left.1);
    }
    let is_overwritten = one.is_fact() && !infer.has_standard_values(one, left.1);
    for word in compared_words(comparison, right.1).iter().filter(|_| !is_overwritten) {
        infer.report(never_equal::impossible_word(&infer.operand(one, left.1), word));
        infer.note_sought(word);
        if let (Some(name), ExprKind::Literal(Value::Str(text))) = (spelling::last_name(left.1), &word.kind)
            && !one.is_fact()
            && one.registration().is_none()
        {
            let mut names = infer.session.names.borrow_mut();
            names.compared.entry(name.into()).or_default().insert(text.clone(), infer.place(word.at));
        }
    }
    let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
    infer.report(never_equal::of_output(&infer.operand(one, left.1), right.1).filter(|_| is_equality));
    let (left, right) = (infer.operand(one, left.1), infer.operand(two, right.1));
    if guard::is_ordering(comparison) && types::is_number(&second) && first == Type::Any {
        infer.report(unfit_default::ordered(&left, infer.guard.reach));
    }
    if outcomes(&first, &second, |a, b| a.compare(comparison, b).ok()).is_some_and(|results| results.is_empty()) {
        let finding = if guard::is_ordering(comparison) { operand_types::ordering } else { operand_types::membership };
        infer.report(finding(&left, &right));
        return None;
    }
    // An empty default stands for any type, but `false` beside the word "true" is a switch, and `[]` is no number.
    let keeps_its_type = left.value.is_placeholder()
        && matches!((left.value.outer_type(), &second), (Type::Bool, _) | (Type::List(_), Type::Int));
    if (first != Type::Any || (is_equality && keeps_its_type)) && second != Type::Any {
        infer.report(pointless(comparison, &left, &right));
    } else if guard::is_ordering(comparison) {
        infer.report(operand_types::digits_as_text(&left, &right));
    } else if is_search && matches!(left.expr.kind, ExprKind::Attribute { .. }) {
        infer.report(never_equal::among_keys(&left, &right));
    }
    let is_assumed = one.has_assumed() || two.has_assumed();
    if is_assumed && infer.guard.reach == Reach::Speculative {
        return None;
    }
    let truth = Val::from(one.to_value()?).compare(comparison, &two.to_value()?.into()).ok()?;
    Some(Inferred::known(truth).assumed_if(is_assumed))
}

/// The parts of a comparison's right side that the left side may equal.
fn compared_words(comparison: Comparison, right: &Expr) -> &[Expr] {
    match (comparison, &right.kind) {
        (Comparison::Equal | Comparison::NotEqual, _) => std::slice::from_ref(right),
        (Comparison::In | Comparison::NotIn, ExprKind::List(items) | ExprKind::Tuple(items)) => items,
        _ => &[],
    }
}

/// A comparison that works, but cannot mean what it says.
fn pointless(comparison: Comparison, left: &Operand, right: &Operand) -> Option<Finding> {
    let is_word = |side: &Operand| {
        side.value.as_str().is_some_and(|word| !word.is_empty())
            && side.value.origin.is_none()
            && !side.expr.any(|part| spelling::filtered_by(part, "b64encode").is_some())
    };
    let is_sought = matches!(comparison, Comparison::In | Comparison::NotIn) && !left.source.contains("b64encode");
    for (content, _) in [(left, right), (right, left)].into_iter().filter(|(_, other)| is_sought || is_word(other)) {
        if content.is_member("content")
            && let Some(finding) = filter_input::still_encoded(content.value, content.span())
        {
            return Some(finding);
        }
    }
    match (comparison, &right.value.form) {
        (Comparison::Equal | Comparison::NotEqual, _) => never_equal::check(left, right),
        (Comparison::In | Comparison::NotIn, Form::Items(items))
            if !matches!(left.value.outer_type(), Type::List(_)) =>
        {
            let with_each = items.iter().map(|value| never_equal::check(left, &Operand { value, ..*right }));
            with_each.collect::<Option<Vec<_>>>()?.into_iter().next()
        }
        (Comparison::In | Comparison::NotIn, Form::Known(Value::List(items))) if items.iter().all(Value::is_number) => {
            let first = Inferred::known(items.first()?).part_of(right.value);
            never_equal::check(left, &Operand { value: &first, ..*right })
        }
        (Comparison::In | Comparison::NotIn, _) if matches!(left.value.outer_type(), Type::List(_)) => {
            never_equal::list_among_words(left, right)
        }
        (Comparison::In | Comparison::NotIn, _) => {
            never_equal::among_keys(left, right).or_else(|| never_equal::among_records(left, right))
        }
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
