//! File modes as a task gives them.

use churten_value::{Map, Value};

use crate::{Kind, Param, ParamType};

/// A `mode` argument, before it is applied to a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RawMode {
    /// The permission bits: YAML's `0644` and `420` are the same number.
    Number(i64),
    /// Octal digits, a symbolic mode such as `u+x`, or a word such as `preserve`.
    Text(String),
}

impl ParamType for RawMode {
    fn declare(name: &str) -> Param {
        Param::new(name, Kind::Mode)
    }

    fn read(value: &Value) -> Result<Self, String> {
        Ok(value.as_int().map_or_else(|| RawMode::Text(value.to_string()), RawMode::Number))
    }
}

/// The bits that were meant, when `number` is an octal mode that lost its leading zero: `644` gives `0o644`.
///
/// The spelling is gone by now, so this compares the two readings, and answers only when the literal one is absurd.
pub fn intended_octal_mode(number: i64) -> Option<u32> {
    let literal = u32::try_from(number).ok()?;
    let intended = u32::from_str_radix(&number.to_string(), 8).ok()?;
    (is_plausible(intended) && !is_plausible(literal)).then_some(intended)
}

/// Why `value` is refused for the mode parameter `name`, if it has lost its leading zero.
pub fn decimal_mode_problem(name: &str, value: &Value) -> Option<String> {
    let number = value.as_int()?;
    let intended = intended_octal_mode(number)?;
    Some(format!(
        "`{name}: {number}` is a decimal number, and would set the permissions {number:04o}. \
         Write `{name}: \"{intended:04o}\"`, or `\"{number:04o}\"` if that is meant."
    ))
}

/// The names that modules give to their mode parameters.
pub const MODE_PARAMETERS: [&str; 2] = ["mode", "directory_mode"];

/// Whether the argument `name` is written with its leading zero. A few such modes, like `0764`, are the same number as
/// a usual mode without one, here `500`.
pub fn is_written_in_octal(arguments: &Map, name: &str) -> bool {
    arguments.span_of(name).is_some_and(|span| span.text().starts_with('0'))
}

/// The arguments with each mode that would be mistaken for a decimal one as text. For the controller, which has the source.
pub fn with_octal_modes_as_text(mut arguments: Map) -> Map {
    for name in MODE_PARAMETERS {
        let suspect =
            arguments.get(name).and_then(Value::as_int).filter(|number| intended_octal_mode(*number).is_some());
        if let Some(number) = suspect.filter(|_| is_written_in_octal(&arguments, name)) {
            arguments.insert(name, format!("{number:04o}"));
        }
    }
    arguments
}

fn is_plausible(mode: u32) -> bool {
    const READ: u32 = 4;
    const WRITE: u32 = 2;
    const EXECUTE: u32 = 1;
    let [owner, group, others] = [6, 3, 0].map(|shift| (mode >> shift) & 7);
    let within_owner = |class: u32| class & !owner == 0 && class != WRITE;
    // A group that may write to a program or directory may also enter it.
    let consistent = owner & EXECUTE == 0 || group != READ | WRITE;
    mode <= 0o7777 && owner & READ != 0 && within_owner(group) && within_owner(others) && consistent
}
