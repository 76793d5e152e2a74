//! Times from text, and to text.

use churten_pystd::{strptime, time};
use churten_template::{Effect, Error, Function, Result, Val};
use churten_value::{DateTime, Text};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::conversions;
use crate::failure;

pub fn family() -> Vec<Function> {
    vec![
        Function::new(
            "to_datetime(string, format='%Y-%m-%d %H:%M:%S')",
            "The date and time that text gives.",
            to_datetime,
        ),
        Function::new(
            "strftime(string_format, second, utc=false)",
            "A format filled in with the present, or with a time in seconds since 1970.",
            strftime,
        )
        .with_effect(Effect::ReadsClock),
    ]
}

fn to_datetime(text: Text, format: Text) -> Result<DateTime> {
    let (civil, offset) = strptime::strptime(&text, &format).map_err(|error| failure(error).blame(0))?;
    Ok(DateTime { civil, offset })
}

fn strftime(format: Text, seconds: Option<Val>, utc: bool) -> Result<String> {
    let moment = seconds.as_ref().map_or_else(|| Ok(Timestamp::now()), since_epoch)?;
    Ok(match utc {
        true => time::strftime(&format, &moment.to_zoned_datetime(TimeZone::UTC)),
        false => time::strftime_naive(&format, TimeZone::system().to_datetime(moment)),
    })
}

fn since_epoch(given: &Val) -> Result<Timestamp> {
    let moment = conversions::to_float(given)?.filter(|seconds| seconds.abs() < 1e12).and_then(|seconds| {
        let microseconds = (seconds.fract() * 1e6).round_ties_even() as i64;
        Timestamp::from_microsecond(seconds as i64 * 1_000_000 + microseconds).ok()
    });
    moment.ok_or_else(|| Error::new("Invalid value for epoch value").blame(1))
}
