//! Methods and properties of numbers. Ansible lets the bitwise ones through its sandbox.

use churten_value::BigInt;

use crate::limits::INTEGER_BITS;
use crate::val::time::ratio;
use crate::{Error, Function, Result, Val};

pub(super) fn integer_methods() -> Vec<Function> {
    vec![
        Function::new("bit_length(self)", "How many binary digits it has.", |number: BigInt| number.bits() as usize),
        Function::new("bit_count(self)", "How many of its binary digits are ones.", |number: BigInt| {
            number.magnitude().count_ones() as usize
        }),
        Function::new("is_integer(self)", "Always true.", |_: BigInt| true),
        Function::new("conjugate(self)", "The number itself.", |number: BigInt| number),
        Function::new("as_integer_ratio(self)", "The number and 1.", integer_ratio),
        Function::new("__and__(self, other)", "Bitwise and.", |a: Val, b: Val| bitwise(a, b, |a, b| a & b)),
        Function::new("__or__(self, other)", "Bitwise or.", |a: Val, b: Val| bitwise(a, b, |a, b| a | b)),
        Function::new("__xor__(self, other)", "Bitwise exclusive or.", |a: Val, b: Val| bitwise(a, b, |a, b| a ^ b)),
        Function::new("__lshift__(self, bits)", "Shift to the left.", |number: BigInt, bits: i64| {
            INTEGER_BITS.check((number.bits() as usize).saturating_add(shift(bits)?))?;
            Ok::<_, Error>(number << shift(bits)?)
        }),
        Function::new("__rshift__(self, bits)", "Shift to the right.", |number: BigInt, bits: i64| {
            shift(bits).map(|bits| number >> bits)
        }),
    ]
}

pub(super) fn float_methods() -> Vec<Function> {
    vec![
        Function::new("is_integer(self)", "Whether it is a whole number.", |number: f64| number.fract() == 0.0),
        Function::new("conjugate(self)", "The number itself.", |number: f64| number),
        Function::new("as_integer_ratio(self)", "Its numerator and denominator.", integer_ratio),
    ]
}

pub(super) fn property(number: &Val, name: &str) -> Option<Val> {
    match (number, name) {
        (Val::Float(_), "real") => Some(number.clone()),
        (Val::Float(_), "imag") => Some(0.0.into()),
        (Val::Float(_), _) => None,
        (_, "real" | "numerator") => number.positive().ok(),
        (_, "imag") => Some(0.into()),
        (_, "denominator") => Some(1.into()),
        _ => None,
    }
}

fn bitwise(a: Val, b: Val, combine: fn(BigInt, BigInt) -> BigInt) -> Result<Val> {
    let (x, y) = a.to_bigint().zip(b.to_bigint()).ok_or_else(|| Error::expected("an integer", &b).blame(1))?;
    let result = Val::from(combine(x, y));
    Ok(if let (Val::Bool(_), Val::Bool(_)) = (a, b) { result.is_truthy()?.into() } else { result })
}

fn shift(bits: i64) -> Result<usize> {
    usize::try_from(bits).map_err(|_| Error::new("negative shift count"))
}

fn integer_ratio(number: Val) -> Result<Val> {
    let (numerator, denominator) = ratio(&number).ok_or_else(|| Error::new("the number has no integer ratio"))?;
    Ok(Val::tuple(vec![numerator.into(), denominator.into()]))
}
