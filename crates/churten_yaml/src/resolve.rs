//! Which type YAML 1.1 gives a scalar that has no quotes and no tag.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Int,
    Float,
    Timestamp,
    /// `<<`
    Merge,
    /// `=`
    DefaultKey,
    Str,
}

pub fn resolve(text: &str) -> Kind {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Kind::Null,
        "yes" | "Yes" | "YES" | "no" | "No" | "NO" | "true" | "True" | "TRUE" | "false" | "False" | "FALSE" | "on"
        | "On" | "ON" | "off" | "Off" | "OFF" => Kind::Bool,
        "<<" => Kind::Merge,
        "=" => Kind::DefaultKey,
        _ if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => Kind::Str,
        _ if is_int(text) => Kind::Int,
        _ if is_float(text) => Kind::Float,
        _ if crate::timestamp::looks_like_one(text) => Kind::Timestamp,
        _ => Kind::Str,
    }
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

/// Digits of `radix` and underscores, or nothing.
fn only_digits(text: &str, radix: u32) -> bool {
    text.chars().all(|digit| digit == '_' || digit.is_digit(radix))
}

/// A decimal number with any number of places in base 60 after it, as in `1_000` or `190:20:30`.
fn is_whole_part(text: &str) -> bool {
    let mut places = text.split(':');
    let leads = |first: &str| first.starts_with(|digit: char| digit.is_ascii_digit()) && only_digits(first, 10);
    places.next().is_some_and(leads)
        && places.all(|place| matches!(place.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
}

fn is_int(text: &str) -> bool {
    let text = unsigned(text);
    match text.as_bytes() {
        [b'0', b'b', _, ..] => only_digits(&text[2..], 2),
        [b'0', b'x', _, ..] => only_digits(&text[2..], 16),
        [b'0', ..] => only_digits(text, 8),
        _ => is_whole_part(text),
    }
}

fn is_float(text: &str) -> bool {
    if matches!(unsigned(text), ".inf" | ".Inf" | ".INF") || matches!(text, ".nan" | ".NaN" | ".NAN") {
        return true;
    }
    let Some((whole, rest)) = text.split_once('.') else { return false };
    let (fraction, exponent) = match rest.split_once(['e', 'E']) {
        Some((fraction, exponent)) => (fraction, Some(exponent)),
        None => (rest, None),
    };
    // The sign of an exponent is not optional, so `1.0e3` is a string.
    let is_exponent = |text: &str| {
        text.strip_prefix(['+', '-']).is_some_and(|rest| !rest.is_empty() && rest.bytes().all(|b| b.is_ascii_digit()))
    };
    let starts_well = match whole {
        "" => fraction.starts_with(|digit: char| digit.is_ascii_digit()),
        _ => is_whole_part(unsigned(whole)),
    };
    starts_well && only_digits(fraction, 10) && exponent.is_none_or(|text| is_exponent(text) && !whole.contains(':'))
}
