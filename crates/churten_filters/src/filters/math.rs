//! Arithmetic.

use std::cmp::Ordering;

use churten_template::{Argument, Error, Function, ListRef, Operator, Result, Val};
use churten_value::{BigInt, Text, Type};
use num_integer::Integer;
use num_traits::{FromPrimitive, Signed, ToPrimitive};

use crate::attribute::Attribute;
use crate::types;

/// No float has more digits than this on either side of its point.
const FLOAT_DIGITS: i64 = 400;

pub fn family() -> Vec<Function> {
    vec![
        Function::new("abs(x)", "The number without its sign.", abs).returns(|given| match given.first() {
            Some(number @ (Type::Int | Type::Float)) => number.clone(),
            _ => Type::Any,
        }),
        Function::new(
            "round(value, precision=0, method='common')",
            "The number rounded to `precision` places: to the nearest (`common`), up (`ceil`) or down (`floor`).",
            round,
        )
        .input(types::numeric)
        .returns(|_| Type::number()),
        Function::new("sum(iterable, attribute, start=0)", "The items, or one attribute of each, added up.", sum)
            .input(types::list_or_map),
        Function::new("log(x, base)", "The logarithm, which is the natural one without a base.", log)
            .input(types::numeric),
        Function::new("pow(x, y)", "The number to the power of `y`, as a float.", pow).input(types::numeric),
        Function::new("root(x, base=2)", "The square root, or another.", root).input(types::numeric),
    ]
}

fn abs(number: Val) -> Result<Val> {
    match &number {
        Val::Float(number) => Ok(number.abs().into()),
        Val::TimeDelta(duration) => Ok(duration.abs().into()),
        _ => Ok(number.to_bigint().ok_or_else(|| Error::expected("a number", &number).blame(0))?.abs().into()),
    }
}

fn round(number: Val, precision: Option<i64>, method: Text) -> Result<Val> {
    if !number.is_number() {
        return Err(Error::expected("a number", &number).blame(0));
    }
    let places = precision.unwrap_or(0);
    match (method.as_str(), &number) {
        ("common", Val::Float(number)) if precision.is_some() => Ok(round_float(*number, places).into()),
        ("common", Val::Float(number)) => whole(number.round_ties_even()),
        ("common", _) => Ok(round_whole(number.to_bigint().unwrap_or_default(), Ordering::Equal, places).into()),
        ("ceil" | "floor", _) => {
            let scale = Val::Int(10).binary(Operator::Power, &places.into())?;
            let scaled = match number.binary(Operator::Multiply, &scale)? {
                Val::Float(scaled) => whole(if method == "ceil" { scaled.ceil() } else { scaled.floor() })?,
                integer => integer,
            };
            scaled.binary(Operator::Divide, &scale)
        }
        _ => Err(Error::new("method must be common, ceil or floor")),
    }
}

pub(super) fn whole(number: f64) -> Result<Val> {
    Ok(BigInt::from_f64(number).ok_or_else(|| Error::new(format!("cannot convert float {number} to integer")))?.into())
}

/// Rounds the exact value, halves to even. So 2.675, which is really a little less, gives 2.67.
fn round_float(number: f64, places: i64) -> f64 {
    if let Ok(places) = usize::try_from(places.min(FLOAT_DIGITS)) {
        return format!("{number:.places$}").parse().unwrap_or(number);
    }
    let Some(floor) = BigInt::from_f64(number.floor()) else { return number };
    let rounded = round_whole(floor, number.total_cmp(&number.floor()), places);
    rounded.to_f64().unwrap_or(number).copysign(number)
}

/// `fraction` is `Greater` if the real number lies a little above `number`.
fn round_whole(number: BigInt, fraction: Ordering, places: i64) -> BigInt {
    if places >= 0 {
        return number;
    }
    let unit = BigInt::from(10).pow(places.unsigned_abs().min(number.bits() + 1) as u32);
    let (units, rest) = number.div_mod_floor(&unit);
    let goes_up = match (rest * 2u8).cmp(&unit).then(fraction) {
        Ordering::Equal => units.is_odd(),
        side => side.is_gt(),
    };
    (units + u8::from(goes_up)) * unit
}

fn sum(items: Vec<Val>, attribute: Attribute, start: Val) -> Result<Val> {
    let mut total = match &start {
        Val::Str(_) => return Err(Error::new("sum() can't sum strings").help("use `join`")),
        Val::List(list) => list.iter().collect::<ListRef>().into(),
        _ => start,
    };
    // Python makes up for what adding floats rounds away (Neumaier's summation).
    let mut lost = 0.0;
    for item in items {
        match (&mut total, attribute.of(&item).defined()?) {
            (Val::List(total), Val::List(more)) => total.extend(&more)?,
            (Val::Float(total), Val::Float(term)) => {
                let (larger, smaller) = if total.abs() >= term.abs() { (*total, term) } else { (term, *total) };
                *total += term;
                lost += (larger - *total) + smaller;
            }
            (_, term) => total = total.binary(Operator::Add, &term).map_err(|error| error.blame(0))?,
        }
    }
    Ok(match total {
        Val::Float(total) if lost.is_finite() && lost != 0.0 => (total + lost).into(),
        total => total,
    })
}

fn operand(function: &str, value: &Val, position: usize) -> Result<f64> {
    if !value.is_number() {
        // Upstream's `filter_mathstuff` target matches on these words.
        return Err(Error::new(format!("{function}() can only be used on numbers")).blame(position));
    }
    f64::from_val(value)
}

/// A result that is not finite, from operands that are, is an error.
fn checked(result: f64, operands: [f64; 2]) -> Result<f64> {
    match result {
        _ if result.is_finite() || !operands.iter().all(|operand| operand.is_finite()) => Ok(result),
        _ if result.is_nan() => Err(Error::new("math domain error")),
        _ => Err(Error::new("math range error")),
    }
}

fn log(number: Val, base: Option<Val>) -> Result<f64> {
    let number = operand("log", &number, 0)?;
    let base = base.map_or(Ok(std::f64::consts::E), |base| operand("log", &base, 1))?;
    let result = if base == 10.0 { number.log10() } else { number.ln() / base.ln() };
    checked(if base > 0.0 { result } else { f64::NAN }, [number, base])
}

fn pow(number: Val, exponent: Val) -> Result<f64> {
    let (number, exponent) = (operand("pow", &number, 0)?, operand("pow", &exponent, 1)?);
    checked(number.powf(exponent), [number, exponent])
}

fn root(number: Val, degree: Val) -> Result<f64> {
    let number = operand("root", &number, 0)?;
    let degree = super::conversions::to_float(&degree)?.map_or_else(|| operand("root", &degree, 1), Ok)?;
    checked(
        if degree == 2.0 { number.sqrt() } else { number.powf(checked(1.0 / degree, [1.0, degree])?) },
        [number, degree],
    )
}
