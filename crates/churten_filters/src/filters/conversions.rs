//! From one type to another.

use churten_pystd::text::strip;
use churten_source::{Diagnostic, notices};
use churten_template::{Argument, Error, Function, ListRef, Result, Stringified, Val};
use churten_value::{BigInt, Type};
use num_traits::FromPrimitive;

use crate::types;

/// Python refuses longer integers too, since reading them takes quadratic time.
const MAX_DIGITS: usize = 4300;

pub fn family() -> Vec<Function> {
    vec![
        Function::new("int(value, default=0, base=10)", "The value as an integer, or the default if it is none.", int)
            .returns(|given| given.get(1).cloned().map_or(Type::Int, |default| Type::Int.or(default))),
        Function::new("float(value, default=0.0)", "The value as a float, or the default if it is none.", float)
            .returns(|given| given.get(1).cloned().map_or(Type::Float, |default| Type::Float.or(default))),
        Function::new("bool(value)", "Whether the value is `true`, `yes`, `on` or 1, in any letter case.", boolean),
        Function::new("string(s)", "The value as text.", |text: Stringified| text.0),
        Function::new("list(value)", "The items, characters or keys as a list.", list)
            .input(types::iterable)
            .returns(types::items),
    ]
}

fn int(value: Val, default: Val, base: Val) -> Result<Val> {
    let number = match &value {
        Val::Int(_) | Val::BigInt(_) => return Ok(value),
        Val::Bool(flag) => return Ok(i64::from(*flag).into()),
        Val::Float(number) if number.is_infinite() => {
            return Err(Error::new("cannot convert float infinity to integer"));
        }
        Val::Str(text) if let Some(number) = base.as_int().and_then(|base| parse_int(text, base)) => return Ok(number),
        _ => to_float(&value)?,
    };
    Ok(number.and_then(BigInt::from_f64).map_or(default, Val::from))
}

fn float(value: Val, default: Val) -> Result<Val> {
    Ok(to_float(&value)?.map_or(default, Val::Float))
}

/// Python's `float`, with `None` for a value that is no number.
pub(super) fn to_float(value: &Val) -> Result<Option<f64>> {
    match value {
        Val::Str(text) => Ok(plain_digits(text, 10).and_then(|digits| digits.parse().ok())),
        _ if value.is_number() => f64::from_val(value).map(Some),
        _ => Ok(None),
    }
}

/// Python's `int(text, base)`, where base 0 lets a prefix choose.
fn parse_int(text: &str, base: i64) -> Option<Val> {
    if base == 10
        && let Ok(number) = text.parse()
    {
        return Some(Val::Int(number));
    }
    let text = strip(text).to_ascii_lowercase();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let prefixes = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().filter(|(_, radix)| base == 0 || base == *radix);
    let (digits, radix) = prefixes
        .filter_map(|(prefix, radix)| Some((unsigned.strip_prefix(prefix)?, radix)))
        .map(|(digits, radix)| (digits.strip_prefix('_').unwrap_or(digits), radix))
        .next()
        .unwrap_or((unsigned, if base == 0 { 10 } else { base }));
    let radix = u32::try_from(radix).ok().filter(|radix| (2..=36).contains(radix))?;
    let is_bare = |digits: &String| digits.len() <= MAX_DIGITS && digits.chars().all(|digit| digit.is_digit(radix));
    let digits = plain_digits(digits, radix).filter(|_| !digits.starts_with(char::is_whitespace)).filter(is_bare)?;
    let magnitude = BigInt::parse_bytes(digits.as_bytes(), radix)?;
    Some(if text.starts_with('-') { -magnitude } else { magnitude }.into())
}

/// The text without the space around it or underscores between digits, and with other scripts' digits in ASCII.
fn plain_digits(text: &str, radix: u32) -> Option<String> {
    #[rustfmt::skip]
    const ZEROS: [u32; 21] = [
        0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xde6, 0xe50, 0xed0, 0xf20,
        0x1040, 0x1090, 0x17e0, 0x1810, 0xff10,
    ];
    let ascii =
        |letter: char| ZEROS.iter().find_map(|zero| char::from_digit(u32::from(letter).checked_sub(*zero)?, 10));
    let text: String = strip(text).chars().map(|letter| ascii(letter).unwrap_or(letter)).collect();
    let is_digit = |letter: char| letter.is_digit(radix);
    let is_between_digits = |(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    text.match_indices('_').all(is_between_digits).then(|| text.replace('_', ""))
}

fn boolean(value: Val) -> Result<bool> {
    let is_one_of = |text: &str, words: [&str; 4]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    match &value {
        Val::Bool(flag) => return Ok(*flag),
        Val::Int(number @ (0 | 1)) => return Ok(*number == 1),
        Val::Str(text) if is_one_of(text, ["true", "yes", "on", "1"]) => return Ok(true),
        Val::Str(text) if is_one_of(text, ["false", "no", "off", "0"]) => return Ok(false),
        _ => {}
    }
    let result = matches!(value, Val::Float(1.0));
    let message =
        format!("The `bool` filter coerced invalid value of type {} to {:?}.", value.type_name(), Val::Bool(result));
    notices::warn(Diagnostic::deprecation(message).help("to ask whether a value is empty, use the `truthy` test"));
    Ok(result)
}

fn list(value: Val) -> Result<Val> {
    let list = value.as_list().map_or_else(|| value.to_vec().map(ListRef::from), ListRef::to_list);
    list.map(Val::from).map_err(|error| error.blame(0))
}
