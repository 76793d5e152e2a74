//! Amounts of data, as people write them.

use churten_params::size::{self, LETTERS, Unit};
use churten_template::{Error, Function, Result, Stringified, Val};
use churten_value::{Text, Type};

use super::{conversions, math};
use crate::types;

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
    Ok(size::format(size, unit.as_deref(), unit_of(in_bits)))
}

fn human_to_bytes(size: Stringified, default_unit: Option<Text>, in_bits: bool) -> Result<Val> {
    let refuse = |why: &str| Error::new(format!("human_to_bytes() can't interpret the input: {why}")).blame(0);
    math::whole(size::parse(&size, default_unit.as_deref(), unit_of(in_bits)).map_err(refuse)?)
}

fn unit_of(in_bits: bool) -> Unit {
    if in_bits { Unit::Bit } else { Unit::Byte }
}
