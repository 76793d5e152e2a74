//! Python's arithmetic operators.

use churten_value::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use super::access::blank_error;
use super::{Val, time};
use crate::limits::{INTEGER_BITS, ITEMS, RENDER_SIZE};
use crate::{Error, Operator, Result, format};

impl Val {
    /// `self + right`, and the other operators.
    pub fn binary(&self, operator: Operator, right: &Val) -> Result<Val> {
        if let (Self::Int(a), Self::Int(b)) = (self, right)
            && let Some(result) = small_integers(operator, *a, *b)
        {
            return Ok(result);
        }
        match (self.check()?, operator, right) {
            (Self::Str(template), Operator::Modulo, _) => format::percent(template, right).map(Self::from),
            (Self::List(list), Operator::Add | Operator::Multiply, Self::Fault(error)) if !list.is_literal() => {
                Err(error.clone().refused(mismatch(self, operator, right)))
            }
            (_, _, Self::Fault(error)) => Err(error.clone()),
            (Self::Blank, _, _) | (_, _, Self::Blank) => Err(blank_error()),
            _ if self.is_number() && right.is_number() => match self.to_bigint().zip(right.to_bigint()) {
                Some((a, b)) => integers(operator, &a, &b),
                None => floats(operator, self.to_finite_f64()?, right.to_finite_f64()?).map(Self::Float),
            },
            (_, Operator::Add, _) if let Some(joined) = join(self, right)? => Ok(joined),
            (_, Operator::Multiply, _) if let Some(repeated) = repeat(self, right)? => Ok(repeated),
            (_, Operator::Multiply, _) if let Some(repeated) = repeat(right, self)? => Ok(repeated),
            _ => time::binary(self, operator, right).unwrap_or_else(|| Err(mismatch(self, operator, right))),
        }
    }

    /// `-self`
    pub fn negative(&self) -> Result<Val> {
        match self.check()? {
            Self::Float(number) => Ok(Self::Float(-number)),
            Self::TimeDelta(duration) => Ok(Self::TimeDelta(-*duration)),
            Self::Int(number) if *number != i64::MIN => Ok(Self::Int(-number)),
            other => match other.to_bigint() {
                Some(number) => Ok((-number).into()),
                None => Err(Error::new(format!("cannot negate {}", other.kind())).blame(0)),
            },
        }
    }

    /// `+self`
    pub fn positive(&self) -> Result<Val> {
        match self.check()? {
            Self::Bool(flag) => Ok(Self::Int((*flag).into())),
            Self::Int(_) | Self::BigInt(_) | Self::Float(_) | Self::TimeDelta(_) => Ok(self.clone()),
            other => Err(Error::new(format!("cannot put a sign before {}", other.kind())).blame(0)),
        }
    }

    /// Python's `float` of a number, which fails on an integer that is too large.
    pub(crate) fn to_finite_f64(&self) -> Result<f64> {
        match (self, self.to_f64()) {
            (Self::BigInt(_), Some(float)) if float.is_infinite() => {
                Err(Error::new("int too large to convert to float"))
            }
            (_, Some(float)) => Ok(float),
            (_, None) => Err(Error::expected("a number", self)),
        }
    }
}

impl Error {
    /// Two operands that do not go together. The one that looks like the mistake is blamed.
    pub(super) fn mismatch(message: String, left: &Val, right: &Val) -> Self {
        let is_literal = |val: &Val| val.as_text().is_some_and(|text| text.trim().parse::<f64>().is_err());
        let blames_right =
            right.is_none() || (left.is_number() && !right.is_number()) || (is_literal(left) && !right.is_number());
        let (odd, other) = if blames_right { (right, left) } else { (left, right) };
        let error = Self::new(message).blame(blames_right.into());
        match odd.as_str().map(str::trim) {
            Some(text) if other.is_number() && text.parse::<i64>().is_ok() => {
                error.help("convert it with `| int`, best where it is set")
            }
            Some(text) if other.is_number() && text.parse::<f64>().is_ok() => {
                error.help("convert it with `| float`, best where it is set")
            }
            _ => error,
        }
    }
}

fn mismatch(left: &Val, operator: Operator, right: &Val) -> Error {
    let (a, b) = (left.kind(), right.kind());
    let message = match operator {
        Operator::Add => format!("cannot add {a} and {b}"),
        Operator::Subtract => format!("cannot subtract {b} from {a}"),
        Operator::Multiply => format!("cannot multiply {a} by {b}"),
        Operator::Divide | Operator::FloorDivide | Operator::Modulo => format!("cannot divide {a} by {b}"),
        Operator::Power => format!("cannot raise {a} to the power of {b}"),
    };
    let error = Error::mismatch(message, left, right);
    let is_words = |val: &Val| val.as_str().is_some_and(|text| text.trim().parse::<f64>().is_err());
    match (left, right) {
        _ if operator != Operator::Add => error,
        (Val::Dict(_), Val::Dict(_)) => error.help("merge dictionaries with the `combine` filter"),
        (Val::List(_), _) | (_, Val::List(_)) => error.help("to add one item to a list, put it in brackets"),
        _ if is_words(left) || is_words(right) => error.help("join values as text with `~`"),
        _ => error,
    }
}

/// `None` when the result needs more than a machine word, or is an error.
fn small_integers(operator: Operator, a: i64, b: i64) -> Option<Val> {
    const EXACT_IN_FLOAT: u64 = 1 << 53;
    Some(Val::Int(match operator {
        Operator::Add => a.checked_add(b)?,
        Operator::Subtract => a.checked_sub(b)?,
        Operator::Multiply => a.checked_mul(b)?,
        Operator::Power => a.checked_pow(b.try_into().ok()?)?,
        Operator::FloorDivide => a.checked_div(b).map(|_| Integer::div_floor(&a, &b))?,
        Operator::Modulo => a.checked_rem(b).map(|_| a.mod_floor(&b))?,
        Operator::Divide => {
            let is_exact = b != 0 && a.unsigned_abs() <= EXACT_IN_FLOAT && b.unsigned_abs() <= EXACT_IN_FLOAT;
            return is_exact.then(|| Val::Float(a as f64 / b as f64));
        }
    }))
}

pub(super) fn by_zero() -> Error {
    Error::new("division by zero").blame(1)
}

fn integers(operator: Operator, a: &BigInt, b: &BigInt) -> Result<Val> {
    let result = match operator {
        Operator::Divide | Operator::FloorDivide | Operator::Modulo if b.is_zero() => return Err(by_zero()),
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::FloorDivide => a.div_floor(b),
        Operator::Modulo => a.mod_floor(b),
        Operator::Divide => return divide_exactly(a, b).map(Val::Float),
        Operator::Power if b.is_negative() => {
            let float = |number: &BigInt| Val::from(number.clone()).to_finite_f64();
            return floats(operator, float(a)?, float(b)?).map(Val::Float);
        }
        Operator::Power if a.bits() <= 1 && !b.is_zero() => a.pow(if b.is_even() { 2 } else { 1 }),
        Operator::Power => {
            let exponent = b.to_u32().unwrap_or(u32::MAX);
            INTEGER_BITS.check((a.bits().saturating_sub(1) as usize).saturating_mul(exponent as usize))?;
            a.pow(exponent)
        }
    };
    INTEGER_BITS.check(result.bits() as usize)?;
    Ok(result.into())
}

/// The float nearest to the quotient, which dividing the nearest floats would miss.
pub(super) fn divide_exactly(a: &BigInt, b: &BigInt) -> Result<f64> {
    // Scale to a quotient of about 65 bits, with the last one telling whether anything was left over.
    let shift = 65 + b.bits() as i64 - a.bits() as i64;
    let (quotient, remainder) = (a.abs() << shift.max(0)).div_rem(&(b.abs() << (-shift).max(0)));
    let scaled = (quotient.to_u128().unwrap_or(0) | u128::from(!remainder.is_zero())) as f64;
    let half = (-shift / 2).clamp(-1100, 1100) as i32;
    let rest = (-shift - -shift / 2).clamp(-1100, 1100) as i32;
    let magnitude = scaled * 2f64.powi(half) * 2f64.powi(rest);
    if magnitude.is_infinite() {
        return Err(Error::new("integer division result too large for a float"));
    }
    Ok(if a.is_negative() == b.is_negative() { magnitude } else { -magnitude })
}

fn floats(operator: Operator, a: f64, b: f64) -> Result<f64> {
    Ok(match operator {
        Operator::Divide | Operator::FloorDivide | Operator::Modulo if b == 0.0 => return Err(by_zero()),
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        Operator::FloorDivide => floor_divide(a, b).0,
        Operator::Modulo => floor_divide(a, b).1,
        Operator::Power => match a.powf(b) {
            power if power.is_finite() || !a.is_finite() || !b.is_finite() => power,
            power if power.is_nan() => return Err(Error::new("the power is a complex number, which is not supported")),
            _ if a == 0.0 => return Err(Error::new("0.0 cannot be raised to a negative power")),
            _ => return Err(Error::new("the power is too large for a float")),
        },
    })
}

/// The floored quotient, and a remainder that has the sign of the divisor.
fn floor_divide(a: f64, b: f64) -> (f64, f64) {
    let truncated = a % b;
    let wraps = truncated != 0.0 && (truncated < 0.0) != (b < 0.0);
    let remainder = if wraps { truncated + b } else { truncated.copysign(b) };
    let quotient = (a - truncated) / b - f64::from(u8::from(wraps));
    let whole = quotient.floor() + f64::from(u8::from(quotient - quotient.floor() > 0.5));
    (if whole == 0.0 { whole.copysign(a / b) } else { whole }, remainder)
}

fn join(left: &Val, right: &Val) -> Result<Option<Val>> {
    Ok(Some(match (left, right) {
        (Val::Str(a), Val::Str(b)) => {
            RENDER_SIZE.check(a.len() + b.len())?;
            [a.as_str(), b].concat().into()
        }
        (Val::Bytes(a), Val::Bytes(b)) => {
            RENDER_SIZE.check(a.len() + b.len())?;
            Val::Bytes([&**a, b].concat().into())
        }
        (Val::List(a), Val::List(b)) => a.concatenate(b)?.into(),
        (Val::Tuple(a), Val::Tuple(b)) => {
            ITEMS.check(a.len() + b.len())?;
            Val::tuple([&a[..], b].concat())
        }
        _ => return Ok(None),
    }))
}

fn repeat(sequence: &Val, count: &Val) -> Result<Option<Val>> {
    let Some(count) = count.as_int().map(|count| usize::try_from(count).unwrap_or(0)) else { return Ok(None) };
    let indices = |length: usize| {
        let total = length.saturating_mul(count);
        ITEMS.check(total).map(|()| (0..length).cycle().take(total))
    };
    Ok(Some(match sequence {
        Val::Str(text) => {
            RENDER_SIZE.check(text.len().saturating_mul(count))?;
            text.repeat(count).into()
        }
        Val::Bytes(bytes) => {
            RENDER_SIZE.check(bytes.len().saturating_mul(count))?;
            Val::Bytes(bytes.repeat(count).into())
        }
        Val::List(list) => list.pick(indices(list.len())?).into(),
        Val::Tuple(tuple) => Val::tuple(indices(tuple.len())?.map(|index| tuple[index].clone()).collect()),
        _ => return Ok(None),
    }))
}
