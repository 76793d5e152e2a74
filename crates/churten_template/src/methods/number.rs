//! Methods and properties of numbers. Ansible lets the bitwise ones through its sandbox.

use churten_value::{BigInt, Text};
use num_bigint::Sign;

use crate::limits::{INTEGER_BITS, RENDER_SIZE};
use crate::val::time::ratio;
use crate::{Argument, Error, Function, Result, Val};

pub(super) fn integer_methods() -> Vec<Function> {
    vec![
        Function::new("bit_length(self)", "How many binary digits it has.", |number: BigInt| number.bits() as usize),
        Function::new("bit_count(self)", "How many of its binary digits are ones.", |number: BigInt| {
            number.magnitude().count_ones() as usize
        }),
        Function::new("is_integer(self)", "Always true.", |_: BigInt| true),
        Function::new("conjugate(self)", "The number itself.", |number: BigInt| number),
        Function::new("as_integer_ratio(self)", "The number and 1.", integer_ratio),
        Function::new("to_bytes(self, length=1, byteorder='big', *, signed=false)", "As so many bytes.", to_bytes),
        Function::new(
            "from_bytes(self, bytes, byteorder='big', *, signed=false)",
            "Read bytes as a number.",
            from_bytes,
        ),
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
        Function::new("hex(self)", "Its exact value in hexadecimal.", float_hex),
        Function::new("fromhex(self, text)", "Read a number in hexadecimal.", float_from_hex),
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

fn is_big_endian(byte_order: &str) -> Result<bool> {
    match byte_order {
        "big" => Ok(true),
        "little" => Ok(false),
        _ => Err(Error::new("the byte order is 'big' or 'little'")),
    }
}

fn to_bytes(number: BigInt, length: i64, byte_order: Text, is_signed: bool) -> Result<Val> {
    let length = usize::try_from(length).map_err(|_| Error::new("the length is negative").blame(1))?;
    RENDER_SIZE.check(length)?;
    let mut bytes = match number.sign() {
        Sign::NoSign => Vec::new(),
        _ if is_signed => number.to_signed_bytes_le(),
        Sign::Plus => number.to_bytes_le().1,
        Sign::Minus => return Err(Error::new("a negative integer needs `signed=true`")),
    };
    if bytes.len() > length {
        return Err(Error::new(format!("the integer does not fit in {length} bytes")));
    }
    bytes.resize(length, if number.sign() == Sign::Minus { 0xff } else { 0 });
    if is_big_endian(&byte_order)? {
        bytes.reverse();
    }
    Ok(Val::Bytes(bytes.into()))
}

/// `source` is bytes, or a list of their numbers.
fn from_bytes(_: Val, source: Val, byte_order: Text, is_signed: bool) -> Result<BigInt> {
    let numbers = Vec::<i64>::from_val(&source).map_err(|error| error.blame(1))?;
    let bytes: Option<Vec<u8>> = numbers.into_iter().map(|number| number.try_into().ok()).collect();
    let mut bytes = bytes.ok_or_else(|| Error::new("a byte is from 0 to 255").blame(1))?;
    INTEGER_BITS.check(bytes.len().saturating_mul(8))?;
    if is_big_endian(&byte_order)? {
        bytes.reverse();
    }
    Ok(if is_signed { BigInt::from_signed_bytes_le(&bytes) } else { BigInt::from_bytes_le(Sign::Plus, &bytes) })
}

fn float_hex(number: f64) -> String {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    let (exponent, fraction) = (number.to_bits() >> 52 & 0x7ff, number.to_bits() & ((1 << 52) - 1));
    match (exponent, fraction) {
        (0x7ff, _) => churten_value::repr::float(number),
        (0, 0) => format!("{sign}0x0.0p+0"),
        (0, _) => format!("{sign}0x0.{fraction:013x}p-1022"),
        _ => format!("{sign}0x1.{fraction:013x}p{:+}", exponent as i64 - 1023),
    }
}

fn float_from_hex(_: Val, text: Text) -> Result<f64> {
    let text = text.trim().to_ascii_lowercase();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let magnitude = match unsigned {
        "inf" | "infinity" => Some(f64::INFINITY),
        "nan" => Some(f64::NAN),
        _ => hex_magnitude(unsigned.strip_prefix("0x").unwrap_or(unsigned)),
    };
    let magnitude = magnitude.ok_or_else(|| Error::new("the text is no float in hexadecimal").blame(1))?;
    Ok(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn hex_magnitude(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once('p').unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = [whole, fraction].concat();
    let mantissa = u128::from_str_radix(&digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * i32::try_from(fraction.len()).ok()?;
    // In two steps, since the power alone may be out of range where the product is not.
    let number = mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
    number.is_finite().then_some(number)
}
