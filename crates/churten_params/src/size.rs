//! Sizes such as `1.5GB` or `10 megabit`.

use churten_value::Value;

#[derive(Clone, Copy)]
pub enum Unit {
    Byte,
    Bit,
}

/// Each is 1024 times the one before.
const PREFIXES: [&str; 9] = ["", "kilo", "mega", "giga", "tera", "peta", "exa", "zeta", "yotta"];

pub fn parse(text: &str, unit: Unit) -> Option<Value> {
    let (number, suffix) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let number: f64 = number.parse().ok().filter(|_| !number.ends_with('.'))?;
    let power = (0..).zip(PREFIXES).find(|(_, prefix)| is_spelling(suffix.trim(), prefix, unit))?.0;
    Some(((number * 1024_f64.powi(power)).round_ties_even() as u128).into())
}

fn is_spelling(suffix: &str, prefix: &str, unit: Unit) -> bool {
    let (symbol, word) = match unit {
        Unit::Byte => ("B", "byte"),
        Unit::Bit => ("b", "bit"),
    };
    let letter = prefix.get(..1).unwrap_or("b").to_ascii_uppercase();
    (suffix.is_empty() && prefix.is_empty())
        || suffix.eq_ignore_ascii_case(&letter)
        || suffix.eq_ignore_ascii_case(&format!("{prefix}{word}"))
        || (!prefix.is_empty() && suffix == format!("{letter}{symbol}"))
}
