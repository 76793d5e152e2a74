//! Amounts of data as Ansible reads and writes them, such as `1.5GB` or `10 megabit`, in powers of 1024.

/// Each is 1024 times the one before it. Ansible spells `zeta` so.
const PREFIXES: [&str; 9] = ["", "kilo", "mega", "giga", "tera", "peta", "exa", "zeta", "yotta"];
pub const LETTERS: &str = "BKMGTPEZY";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Byte,
    Bit,
}

/// The whole number of units, or what is wrong with the text.
pub fn parse(text: &str, default_suffix: Option<&str>, unit: Unit) -> Result<f64, &'static str> {
    let (digits, suffix) =
        text.split_at(text.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count());
    let number: f64 = digits.parse().ok().filter(|_| !digits.ends_with('.')).ok_or("it is not a size")?;
    let power = match Some(suffix.trim()).filter(|suffix| !suffix.is_empty()).or(default_suffix) {
        None => 0,
        Some(suffix) => power_of(suffix, unit).ok_or(match unit {
            Unit::Byte => "use a unit such as K, MB or GB",
            Unit::Bit => "use a unit such as K, Mb or Gb",
        })?,
    };
    Ok((number * scale(power)).round_ties_even())
}

/// `1.50 KB`, with the prefix that fits unless `letter` names one.
pub fn format(size: f64, letter: Option<&str>, unit: Unit) -> String {
    let power = match letter {
        Some(letter) => LETTERS.find(&letter.to_uppercase()).filter(|_| letter.len() == 1),
        None => (1..LETTERS.len()).rfind(|power| size >= scale(*power)),
    };
    let noun = if unit == Unit::Bit { "bits" } else { "Bytes" };
    match power {
        None | Some(0) => format!("{size:.2} {noun}"),
        Some(power) => format!("{:.2} {}{}", size / scale(power), &LETTERS[power..=power], &noun[..1]),
    }
}

/// A suffix is one letter in either case, a symbol such as `MB`, or a word such as `megabyte`.
fn power_of(suffix: &str, unit: Unit) -> Option<usize> {
    let power = LETTERS.find(suffix.chars().next()?.to_ascii_uppercase())?;
    let (symbol, noun) = if unit == Unit::Bit { ('b', "bit") } else { ('B', "byte") };
    let is_symbol = power > 0 && suffix == format!("{}{symbol}", &LETTERS[power..=power]);
    (suffix.len() == 1 || is_symbol || suffix.eq_ignore_ascii_case(&format!("{}{noun}", PREFIXES[power])))
        .then_some(power)
}

fn scale(power: usize) -> f64 {
    1024f64.powi(power as i32)
}
