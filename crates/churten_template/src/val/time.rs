//! Arithmetic on dates and lengths of time, and how lengths of time print.

use churten_value::{BigInt, DateTime};
use jiff::SignedDuration;
use num_integer::Integer;

use super::Val;
use super::arithmetic::{by_zero, divide_exactly};
use crate::{Error, Operator, Result};

const MICROS_A_SECOND: i128 = 1_000_000;
const MICROS_A_DAY: i128 = 86_400 * MICROS_A_SECOND;
const MAX_DAYS: i128 = 999_999_999;

/// `None` if the operator does not apply to these types.
pub(super) fn binary(left: &Val, operator: Operator, right: &Val) -> Option<Result<Val>> {
    use Operator::{Add, Multiply, Subtract};
    Some(match (left, operator, right) {
        (Val::DateTime(a), Subtract, Val::DateTime(b)) if a.offset.is_some() != b.offset.is_some() => {
            Err(Error::new("can't subtract offset-naive and offset-aware datetimes"))
        }
        (Val::DateTime(a), Subtract, Val::DateTime(b)) => Ok((a.since_epoch() - b.since_epoch()).into()),
        (Val::Date(a), Subtract, Val::Date(b)) => Ok(a.duration_since(*b).into()),
        (Val::TimeDelta(a), _, Val::TimeDelta(b)) => return between(a.as_micros(), operator, b.as_micros()),
        (moment, Add, Val::TimeDelta(by)) | (Val::TimeDelta(by), Add, moment) => return shifted(moment, *by, 1),
        (moment, Subtract, Val::TimeDelta(by)) => return shifted(moment, *by, -1),
        (Val::TimeDelta(length), _, factor) | (factor, Multiply, Val::TimeDelta(length)) => {
            return scaled(length.as_micros(), operator, factor);
        }
        _ => return None,
    })
}

fn delta(micros: i128) -> Result<Val> {
    if micros.div_euclid(MICROS_A_DAY).abs() > MAX_DAYS {
        return Err(Error::new("the length of time is out of range"));
    }
    Ok(SignedDuration::new((micros / MICROS_A_SECOND) as i64, (micros % MICROS_A_SECOND * 1000) as i32).into())
}

fn between(a: i128, operator: Operator, b: i128) -> Option<Result<Val>> {
    Some(match operator {
        Operator::Multiply | Operator::Power => return None,
        Operator::Add => delta(a + b),
        Operator::Subtract => delta(a - b),
        _ if b == 0 => Err(by_zero()),
        Operator::Divide => divide_exactly(&a.into(), &b.into()).map(Val::Float),
        Operator::FloorDivide => Ok(Integer::div_floor(&a, &b).into()),
        Operator::Modulo => delta(a.mod_floor(&b)),
    })
}

fn scaled(micros: i128, operator: Operator, factor: &Val) -> Option<Result<Val>> {
    let Some((numerator, denominator)) = ratio(factor) else {
        return factor.is_number().then(|| Err(Error::new("the length of time is out of range")));
    };
    let micros = BigInt::from(micros);
    let result = match operator {
        Operator::Multiply => divide_to_even(&(micros * numerator), &denominator),
        Operator::FloorDivide if matches!(factor, Val::Float(_)) => return None,
        Operator::Divide | Operator::FloorDivide if numerator == BigInt::ZERO => return Some(Err(by_zero())),
        Operator::Divide => divide_to_even(&(micros * denominator), &numerator),
        Operator::FloorDivide => micros.div_floor(&numerator),
        _ => return None,
    };
    Some(delta(result.try_into().unwrap_or(i128::MAX)))
}

/// A finite number as a fraction in lowest terms.
pub(crate) fn ratio(number: &Val) -> Option<(BigInt, BigInt)> {
    let Val::Float(float) = *number else { return Some((number.to_bigint()?, 1.into())) };
    let (mantissa, exponent, sign) = float.is_finite().then(|| num_traits::Float::integer_decode(float))?;
    let numerator = (BigInt::from(mantissa) * sign) << exponent.max(0);
    let denominator = BigInt::from(1) << (-exponent).max(0);
    let common = numerator.gcd(&denominator);
    Some((numerator / &common, denominator / common))
}

fn divide_to_even(a: &BigInt, b: &BigInt) -> BigInt {
    let (quotient, remainder) = a.div_mod_floor(b);
    let twice = remainder.magnitude() * 2u8;
    let rounds_up = twice > *b.magnitude() || (twice == *b.magnitude() && quotient.is_odd());
    quotient + u8::from(rounds_up)
}

fn shifted(moment: &Val, by: SignedDuration, sign: i32) -> Option<Result<Val>> {
    let moved = match moment {
        Val::DateTime(time) => {
            let civil = time.civil.checked_add(by * sign).ok().filter(|civil| civil.year() >= 1);
            civil.map(|civil| Val::DateTime(DateTime { civil, ..*time }))
        }
        Val::Date(date) => {
            let days = SignedDuration::from_hours(parts(by).0 * 24);
            date.checked_add(days * sign).ok().filter(|date| date.year() >= 1).map(Val::Date)
        }
        _ => return None,
    };
    Some(moved.ok_or_else(|| Error::new("date value out of range")))
}

/// Days, seconds and microseconds, of which only the days can be negative.
pub(crate) fn parts(length: SignedDuration) -> (i64, i64, i64) {
    let (days, micros) = length.as_micros().div_mod_floor(&MICROS_A_DAY);
    (days as i64, (micros / MICROS_A_SECOND) as i64, (micros % MICROS_A_SECOND) as i64)
}

pub(super) fn delta_text(length: SignedDuration) -> String {
    let (days, seconds, micros) = parts(length);
    let days = match days {
        0 => String::new(),
        -1 | 1 => format!("{days} day, "),
        _ => format!("{days} days, "),
    };
    let fraction = if micros == 0 { String::new() } else { format!(".{micros:06}") };
    format!("{days}{}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

pub(super) fn delta_repr(length: SignedDuration) -> String {
    let (days, seconds, micros) = parts(length);
    let fields = [("days", days), ("seconds", seconds), ("microseconds", micros)];
    let shown: Vec<_> =
        fields.iter().filter(|(_, count)| *count != 0).map(|(unit, count)| format!("{unit}={count}")).collect();
    format!("datetime.timedelta({})", if shown.is_empty() { "0".to_owned() } else { shown.join(", ") })
}

pub(crate) fn time_text(time: jiff::civil::Time) -> String {
    if time.subsec_nanosecond() < 1000 { format!("{time:.0}") } else { format!("{time:.6}") }
}

pub(super) fn time_repr(time: jiff::civil::Time) -> String {
    let rest = match (time.second(), time.subsec_nanosecond() / 1000) {
        (0, 0) => String::new(),
        (second, 0) => format!(", {second}"),
        (second, micros) => format!(", {second}, {micros}"),
    };
    format!("datetime.time({}, {}{rest})", time.hour(), time.minute())
}
