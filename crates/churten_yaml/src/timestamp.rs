//! YAML's dates and times: `2001-12-14` and `2001-12-14 21:59:43.10 -5`.

use churten_value::{Date, DateTime, Value};

const BLANKS: [char; 2] = [' ', '\t'];

struct Fields {
    date: [i32; 3],
    /// Hour, minute, second and microsecond.
    time: Option<[i32; 4]>,
    offset: Option<i32>,
}

/// Whether a plain scalar has the form, even if there is no such day.
pub fn looks_like_one(text: &str) -> bool {
    fields(text).is_some_and(|fields| fields.time.is_some() || text.len() == "2001-12-14".len())
}

pub fn parse(text: &str) -> Option<Value> {
    let Fields { date: [year, month, day], time, offset } = fields(text).filter(|fields| fields.date[0] > 0)?;
    let date = Date::new(year as i16, month as i8, day as i8).ok()?;
    let Some([hour, minute, second, microsecond]) = time else { return Some(Value::Date(date)) };
    let time = jiff::civil::Time::new(hour as i8, minute as i8, second as i8, microsecond * 1000).ok()?;
    let is_offset_valid = offset.is_none_or(|seconds| seconds.abs() < 24 * 3600);
    is_offset_valid.then(|| Value::DateTime(DateTime { civil: date.to_datetime(time), offset }))
}

fn fields(mut text: &str) -> Option<Fields> {
    let rest = &mut text;
    let date = [number(rest, "", 4, 4)?, number(rest, "-", 1, 2)?, number(rest, "-", 1, 2)?];
    if rest.is_empty() {
        return Some(Fields { date, time: None, offset: None });
    }
    *rest = rest.strip_prefix(['T', 't']).or_else(|| Some(rest.strip_prefix(BLANKS)?.trim_start_matches(BLANKS)))?;
    let time = [number(rest, "", 1, 2)?, number(rest, ":", 2, 2)?, number(rest, ":", 2, 2)?, microseconds(rest)];
    let offset = if rest.is_empty() { None } else { Some(offset(rest.trim_start_matches(BLANKS))?) };
    Some(Fields { date, time: Some(time), offset })
}

/// Takes `prefix` and a number of `fewest` to `most` digits.
fn number(rest: &mut &str, prefix: &str, fewest: usize, most: usize) -> Option<i32> {
    let (digits, after) = split_digits(rest.strip_prefix(prefix)?);
    *rest = after;
    digits.parse().ok().filter(|_| (fewest..=most).contains(&digits.len()))
}

fn microseconds(rest: &mut &str) -> i32 {
    let Some((digits, after)) = rest.strip_prefix('.').map(split_digits) else { return 0 };
    *rest = after;
    format!("{digits:0<6.6}").parse().unwrap_or_default()
}

fn offset(zone: &str) -> Option<i32> {
    if zone == "Z" {
        return Some(0);
    }
    let rest = &mut zone.strip_prefix(['+', '-'])?;
    let hours = number(rest, "", 1, 2)?;
    let minutes = if rest.is_empty() { 0 } else { number(rest, ":", 2, 2)? };
    rest.is_empty().then_some((hours * 3600 + minutes * 60) * if zone.starts_with('-') { -1 } else { 1 })
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
