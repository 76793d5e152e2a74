//! Amounts of data, as people write them.

use churten_template::{Error, Function, Result, Stringified, Val};
use churten_value::{Text, Type};

use super::{conversions, math};
use crate::types;

/// Each is 1024 times the one before it. Ansible spells `zeta` so.
const PREFIXES: [&str; 8] = ["kilo", "mega", "giga", "tera", "peta", "exa", "zeta", "yotta"];
const LETTERS: &str = "BKMGTPEZY";

pub fn family() -> Vec<Function> {
    vec![
        Function::new(
            "filesizeformat(value, binary=false)",
            "A number of bytes as `13.0 kB`, or `12.7 KiB`.",
            filesizeformat,
        )
        .input(|| types::numeric().or(Type::Str)),
        Function::new(
            "human_readable(size, isbits=false, unit)",
            "A number of bytes or bits as `1.50 KB`, in powers of 1024.",
            human_readable,
        )
        .input(types::numeric),
        Function::new(
            "human_to_bytes(size, default_unit, isbits=false)",
            "The number of bytes or bits in a size such as `1.5 GB`, in powers of 1024.",
            human_to_bytes,
        )
        .returns(|_| Type::Int),
    ]
}

fn filesizeformat(size: Val, binary: bool) -> Result<String> {
    let bytes = conversions::to_float(&size)?.ok_or_else(|| Error::expected("a number", &size).blame(0))?;
    let base: f64 = if binary { 1024.0 } else { 1000.0 };
    if bytes < base {
        return Ok(if bytes == 1.0 { "1 Byte".into() } else { format!("{} Bytes", math::whole(bytes)?.to_text()?) });
    }
    let power = (1..8).find(|power| bytes < base.powi(power + 1)).unwrap_or(8);
    let letter = if power == 1 && !binary { "k" } else { &LETTERS[power as usize..][..1] };
    Ok(format!("{:.1} {letter}{}B", base * bytes / base.powi(power + 1), if binary { "i" } else { "" }))
}

fn human_readable(size: Val, in_bits: bool, unit: Option<Text>) -> Result<String> {
    let size =
        size.to_f64().ok_or_else(|| Error::new("human_readable() failed on bad input: expected a number").blame(0))?;
    let power = match unit {
        Some(unit) => LETTERS.find(&unit.to_uppercase()).filter(|_| unit.len() == 1),
        None => (1..LETTERS.len()).rfind(|power| size >= scale(*power)),
    };
    let noun = if in_bits { "bits" } else { "Bytes" };
    Ok(match power {
        None | Some(0) => format!("{size:.2} {noun}"),
        Some(power) => format!("{:.2} {}{}", size / scale(power), &LETTERS[power..=power], &noun[..1]),
    })
}

fn human_to_bytes(size: Stringified, default_unit: Option<Text>, in_bits: bool) -> Result<Val> {
    let refuse =
        |why: &str| Error::new(format!("human_to_bytes() can't interpret the input '{}': {why}", &*size)).blame(0);
    let (digits, unit) = size.split_at(size.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count());
    let number: f64 =
        digits.parse().ok().filter(|_| !digits.ends_with('.')).ok_or_else(|| refuse("it is not a size"))?;
    let power = match Some(unit.trim()).filter(|unit| !unit.is_empty()).or(default_unit.as_deref()) {
        None => 0,
        Some(unit) => power_of(unit, in_bits).ok_or_else(|| {
            refuse(if in_bits { "use a unit such as K, Mb or Gb" } else { "use a unit such as K, MB or GB" })
        })?,
    };
    math::whole((number * scale(power)).round_ties_even())
}

/// A unit is one letter in either case, a symbol such as `MB`, or a word such as `megabyte`.
fn power_of(unit: &str, in_bits: bool) -> Option<usize> {
    let power = LETTERS.find(unit.chars().next()?.to_ascii_uppercase())?;
    let (symbol, noun) = if in_bits { ('b', "bit") } else { ('B', "byte") };
    let prefix = power.checked_sub(1).map_or("", |index| PREFIXES[index]);
    let is_symbol = power > 0 && unit == format!("{}{symbol}", &LETTERS[power..=power]);
    (unit.len() == 1 || is_symbol || unit.eq_ignore_ascii_case(&format!("{prefix}{noun}"))).then_some(power)
}

fn scale(power: usize) -> f64 {
    1024f64.powi(power as i32)
}
