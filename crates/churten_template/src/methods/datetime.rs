//! Methods and properties of dates, times and lengths of time.

use churten_value::{Date, DateTime, Text};
use jiff::civil::{self, Time};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use crate::val::time::{parts, time_text};
use crate::{Argument, Effect, Error, Function, Keywords, Object, Result, Tuple, Val};

/// A date or a time of day, filled out to a date and time as Python's `strftime` does.
struct Moment(DateTime);

impl Argument for Moment {
    fn from_val(val: &Val) -> Result<Self> {
        Ok(Self(match val {
            Val::Date(date) => naive(date.at(0, 0, 0, 0)),
            Val::Time(time) => naive(time.on(1900, 1, 1)),
            other => DateTime::from_val(other)?,
        }))
    }
}

/// A `tzinfo`: a fixed distance from UTC, in seconds.
struct Zone(i32);

impl Object for Zone {
    fn type_name(&self) -> &'static str {
        "timezone"
    }

    fn repr(&self) -> Result<String> {
        Ok(zone_name(self.0))
    }
}

impl Argument for Zone {
    fn from_val(val: &Val) -> Result<Self> {
        val.downcast::<Self>().map(|zone| Self(zone.0)).ok_or_else(|| Error::expected("a time zone", val))
    }
}

fn calendar_methods() -> Vec<Function> {
    vec![
        Function::new("strftime(self, format)", "As text in a given format.", |Moment(time), format: Text| {
            strftime(time, &format)
        }),
        Function::new("ctime(self)", "As text in C's format.", |Moment(time)| strftime(time, "%a %b %e %H:%M:%S %Y")),
        Function::new("weekday(self)", "The day of the week, Monday being 0.", |Moment(time)| weekday(time)),
        Function::new("isoweekday(self)", "The day of the week, Monday being 1.", |Moment(time)| weekday(time) + 1),
        Function::new("isocalendar(self)", "The ISO year, week and weekday.", iso_calendar),
        Function::new("toordinal(self)", "The day's number, from the year 1.", |Moment(time)| {
            time.civil.date().duration_since(civil::date(1, 1, 1)).as_hours() / 24 + 1
        }),
        Function::new("timetuple(self)", "The fields of C's `struct tm`.", time_tuple),
        Function::new("replace(self, **fields)", "With some fields changed.", replace),
    ]
}

pub(super) fn date_methods() -> Vec<Function> {
    let mut methods = calendar_methods();
    methods.push(Function::new("isoformat(self)", "As ISO 8601 text.", |date: Date| date.to_string()));
    methods
}

pub(super) fn methods() -> Vec<Function> {
    let mut methods = calendar_methods();
    methods.extend([
        Function::new("isoformat(self, sep='T', timespec='auto')", "As ISO 8601 text.", iso_format),
        Function::new("date(self)", "The date alone.", |time: DateTime| time.civil.date()),
        Function::new("time(self)", "The time of day alone.", |time: DateTime| time.civil.time()),
        Function::new("timestamp(self)", "The seconds since 1970.", |time| {
            instant(time).map(|at| at.as_microsecond() as f64 / 1e6)
        }),
        Function::new(
            "astimezone(self, tz)",
            "The same instant in another zone, or the local one.",
            |time, zone: Option<Zone>| {
                instant(time).map(|at| in_zone(at, zone.map_or_else(|| local_offset(at), |zone| zone.0)))
            },
        ),
        Function::new("utcoffset(self)", "The distance from UTC, if it is known.", |time: DateTime| {
            time.offset.map(|offset| SignedDuration::from_secs(offset.into()))
        }),
        Function::new("tzname(self)", "The name of the zone, if it is known.", |time: DateTime| {
            time.offset.map(zone_name)
        }),
        Function::new("now(self)", "The local time.", |_: Val| now(false)).with_effect(Effect::ReadsClock),
        Function::new("utcnow(self)", "The time in UTC.", |_: Val| now(true)).with_effect(Effect::ReadsClock),
        Function::new(
            "fromtimestamp(self, timestamp, tz)",
            "The time that many seconds after 1970.",
            |_: Val, seconds, zone: Option<Zone>| {
                from_seconds(seconds).map(|at| {
                    zone.map_or_else(|| naive(in_zone(at, local_offset(at)).civil), |zone| in_zone(at, zone.0))
                })
            },
        ),
        Function::new("utcfromtimestamp(self, timestamp)", "Like `fromtimestamp`, in UTC.", |_: Val, seconds| {
            from_seconds(seconds).map(|at| naive(in_zone(at, 0).civil))
        }),
        Function::new("fromisoformat(self, text)", "Read ISO 8601 text.", from_iso_format),
    ]);
    methods
}

pub(super) fn time_methods() -> Vec<Function> {
    vec![
        Function::new("strftime(self, format)", "As text in a given format.", |Moment(time), format: Text| {
            strftime(time, &format)
        }),
        Function::new("isoformat(self)", "As ISO 8601 text.", time_text),
        Function::new("replace(self, **fields)", "With some fields changed.", replace),
    ]
}

pub(super) fn delta_methods() -> Vec<Function> {
    let seconds = |length: SignedDuration| length.as_micros() as f64 / 1e6;
    vec![Function::new("total_seconds(self)", "The whole length in seconds.", seconds)]
}

pub(super) fn property(val: &Val, name: &str) -> Option<Val> {
    let of_date = |date: Date| match name {
        "year" => Some(date.year().into()),
        "month" => Some(date.month().into()),
        "day" => Some(date.day().into()),
        _ => None,
    };
    let of_time = |time: Time, offset: Option<i32>| match name {
        "hour" => Some(time.hour().into()),
        "minute" => Some(time.minute().into()),
        "second" => Some(time.second().into()),
        "microsecond" => Some((time.subsec_nanosecond() / 1000).into()),
        "tzinfo" => Some(offset.map(|offset| Val::object(Zone(offset))).into()),
        _ => None,
    };
    match (val, name) {
        (Val::Date(date), _) => of_date(*date),
        (Val::Time(time), _) => of_time(*time, None),
        (Val::DateTime(time), _) => of_date(time.civil.date()).or_else(|| of_time(time.civil.time(), time.offset)),
        (Val::TimeDelta(length), "days") => Some(parts(*length).0.into()),
        (Val::TimeDelta(length), "seconds") => Some(parts(*length).1.into()),
        (Val::TimeDelta(length), "microseconds") => Some(parts(*length).2.into()),
        _ => None,
    }
}

fn naive(civil: civil::DateTime) -> DateTime {
    DateTime { civil, offset: None }
}

fn out_of_range(error: jiff::Error) -> Error {
    Error::new(format!("date value out of range: {error}"))
}

fn local_offset(at: Timestamp) -> i32 {
    TimeZone::system().to_offset(at).seconds()
}

fn in_zone(at: Timestamp, offset: i32) -> DateTime {
    DateTime { civil: Offset::from_seconds(offset).unwrap_or(Offset::UTC).to_datetime(at), offset: Some(offset) }
}

/// A time without a zone is local.
fn instant(time: DateTime) -> Result<Timestamp> {
    match time.offset {
        Some(_) => Timestamp::from_duration(time.since_epoch()),
        None => TimeZone::system().to_timestamp(time.civil),
    }
    .map_err(out_of_range)
}

fn from_seconds(seconds: f64) -> Result<Timestamp> {
    let micros = if seconds.is_nan() { i64::MAX } else { (seconds * 1e6).round_ties_even() as i64 };
    Timestamp::from_microsecond(micros).map_err(out_of_range)
}

pub(crate) fn now(utc: bool) -> DateTime {
    let at = Timestamp::from_microsecond(Timestamp::now().as_microsecond()).unwrap_or_default();
    naive(in_zone(at, if utc { 0 } else { local_offset(at) }).civil)
}

fn offset_text(offset: i32) -> String {
    format!("{}{:02}:{:02}", if offset < 0 { '-' } else { '+' }, offset.abs() / 3600, offset.abs() / 60 % 60)
}

fn zone_name(offset: i32) -> String {
    if offset == 0 { "UTC".to_owned() } else { format!("UTC{}", offset_text(offset)) }
}

pub(crate) fn strftime(time: DateTime, format: &str) -> String {
    let Some(offset) = time.offset else { return churten_pystd::time::strftime_naive(format, time.civil) };
    let zoned = |piece: &str| {
        let piece = piece.replace("%:z", &offset_text(offset)).replace("%z", &offset_text(offset).replace(':', ""));
        piece.replace("%Z", &zone_name(offset))
    };
    churten_pystd::time::strftime_naive(&format.split("%%").map(zoned).collect::<Vec<_>>().join("%%"), time.civil)
}

fn weekday(time: DateTime) -> i64 {
    time.civil.weekday().to_monday_zero_offset().into()
}

fn iso_calendar(Moment(time): Moment) -> Val {
    let week = time.civil.iso_week_date();
    Tuple::named(&["year", "week", "weekday"], vec![week.year().into(), week.week().into(), (weekday(time) + 1).into()])
}

fn time_tuple(Moment(time): Moment) -> Val {
    const FIELDS: &[&str] =
        &["tm_year", "tm_mon", "tm_mday", "tm_hour", "tm_min", "tm_sec", "tm_wday", "tm_yday", "tm_isdst"];
    let at = time.civil;
    let mut items = vec![at.year().into()];
    items.extend([at.month(), at.day(), at.hour(), at.minute(), at.second()].map(Val::from));
    items.extend([weekday(time).into(), at.day_of_year().into(), Val::Int(-1)]);
    Tuple::named(FIELDS, items)
}

fn iso_format(time: DateTime, separator: Text, precision: Text) -> Result<String> {
    let separator: char = separator.parse().map_err(|_| Error::new("the separator must be one character"))?;
    let length = match precision.as_str() {
        "auto" => return Ok(time.isoformat(separator)),
        "hours" => 2,
        "minutes" => 5,
        "seconds" => 8,
        "milliseconds" => 12,
        "microseconds" => 15,
        _ => return Err(Error::new("Unknown timespec value")),
    };
    let (clock, zone) = (format!("{:.6}", time.civil.time()), time.offset.map(offset_text).unwrap_or_default());
    Ok(format!("{}{separator}{}{zone}", time.civil.date(), &clock[..length]))
}

fn from_iso_format(_: Val, text: Text) -> Result<DateTime> {
    let pieces = jiff::fmt::temporal::Pieces::parse(text.as_str());
    let pieces = pieces.map_err(|_| Error::new("Invalid isoformat string"))?;
    let time = pieces.time().unwrap_or_default();
    let time = time.with().subsec_nanosecond(time.subsec_nanosecond() / 1000 * 1000).build().map_err(out_of_range)?;
    Ok(DateTime { civil: pieces.date().to_datetime(time), offset: pieces.to_numeric_offset().map(Offset::seconds) })
}

fn replace(val: Val, mut fields: Keywords) -> Result<Val> {
    let Moment(DateTime { civil: at, offset }) = Moment::from_val(&val)?;
    if let Some((name, _)) = fields.iter().find(|(name, _)| property(&val, name).is_none()) {
        return Err(Error::new(format!("replace() got an unexpected keyword argument '{name}'")));
    }
    let offset = fields.take::<Option<Zone>>("tzinfo")?.map_or(offset, |zone| zone.map(|zone| zone.0));
    let mut field = |name: &str, present: i64, range: std::ops::RangeInclusive<i64>| {
        let number = fields.take(name)?.unwrap_or(present);
        if range.contains(&number) {
            Ok(number)
        } else {
            Err(Error::new(format!("{name} must be in {}..{}", range.start(), range.end())))
        }
    };
    let civil = civil::DateTime::new(
        field("year", at.year().into(), 1..=9999)? as i16,
        field("month", at.month().into(), 1..=12)? as i8,
        field("day", at.day().into(), 1..=31)? as i8,
        field("hour", at.hour().into(), 0..=23)? as i8,
        field("minute", at.minute().into(), 0..=59)? as i8,
        field("second", at.second().into(), 0..=59)? as i8,
        field("microsecond", (at.subsec_nanosecond() / 1000).into(), 0..=999_999)? as i32 * 1000,
    );
    let civil = civil.map_err(|_| Error::new("day is out of range for month"))?;
    Ok(match val {
        Val::Date(_) => civil.date().into(),
        Val::Time(_) => civil.time().into(),
        _ => DateTime { civil, offset }.into(),
    })
}

/// `strftime` for any date or time, or `None` for other types.
pub(crate) fn format(val: &Val, format: &str) -> Option<String> {
    matches!(val, Val::Date(_) | Val::Time(_) | Val::DateTime(_))
        .then(|| Moment::from_val(val).ok())
        .flatten()
        .map(|Moment(time)| strftime(time, format))
}
