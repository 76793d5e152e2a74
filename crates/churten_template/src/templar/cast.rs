//! `!!int "{{ … }}"` and the other tags on a template.

use churten_source::Diagnostic;
use churten_value::{BigInt, Cast};
use num_traits::FromPrimitive;

use crate::limits::INTEGER_DIGITS;
use crate::{Result, Val};

/// Unlike the filters of the same names, a cast never guesses and never loses anything.
pub(super) fn apply(cast: Cast, val: Val) -> Result<Val> {
    if matches!(val, Val::Omit | Val::Fault(_)) {
        return Ok(val);
    }
    let (converted, wanted, tag) = match cast {
        Cast::Int => (integer(&val), "an integer", "int"),
        Cast::Float => (float(&val), "a float", "float"),
        Cast::Bool => (val.as_scalar().and_then(|scalar| scalar.to_switch()).map(Val::Bool), "a boolean", "bool"),
        Cast::Str if val.is_none() || matches!(val, Val::Blank) => return Ok("".into()),
        Cast::Str => return val.to_text().map(Val::Str),
    };
    converted.ok_or_else(|| {
        let error = Diagnostic::error(format!("`!!{tag}` cannot convert the value, {}, to {wanted}", val.describe()));
        match val.as_scalar() {
            Some(scalar) => error.withholding(scalar.repr()).into(),
            None => error.into(),
        }
    })
}

fn integer(val: &Val) -> Option<Val> {
    let number = match val {
        Val::Float(number) if number.fract() == 0.0 => BigInt::from_f64(*number)?,
        Val::Str(text) if text.len() <= INTEGER_DIGITS => parse_integer(text.trim())?,
        other => other.to_bigint()?,
    };
    Some(number.into())
}

/// Decimal even after a leading zero, unless a prefix says otherwise.
fn parse_integer(text: &str) -> Option<BigInt> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)]
        .iter()
        .find_map(|(prefix, radix)| Some((unsigned.strip_prefix(prefix)?, *radix)));
    let (digits, radix) = prefixed.unwrap_or((unsigned, 10));
    let is_digits = digits.starts_with(|c: char| c.is_ascii_alphanumeric()) && !digits.ends_with('_');
    let magnitude = BigInt::parse_bytes(digits.as_bytes(), radix).filter(|_| is_digits)?;
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn float(val: &Val) -> Option<Val> {
    match val {
        Val::Str(text) => text.trim().parse().ok(),
        other => other.to_finite_f64().ok(),
    }
    .map(Val::Float)
}
