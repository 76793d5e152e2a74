//! Methods and properties of dates, times and lengths of time.

use std::rc::Rc;

use churten_pystd::strptime::strptime;
use churten_value::{Date, DateTime, Text};
use jiff::civil::{self, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use crate::val::time::{parts, time_text};
use crate::{Argument, Effect, Error, Function, Keywords, Object, Rest, Result, Tuple, Val};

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

    fn attribute(self: Rc<Self>, name: &str) -> Option<Val> {
        match name {
            "utc" => Some(Val::object(Self(0))),
            _ => super::attribute(&Val::Object(self), name),
        }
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
        Function::new("timetuple(self)", "The fields of C's `struct tm`.", |Moment(time)| time_tuple(time, -1)),
        Function::new("replace(self, *values, **fields)", "With some fields changed.", replace),
        Function::new("today(self)", "The local date, or date and time.", |like: Val| of_type(&like, now(false)))
            .with_effect(Effect::ReadsClock),
        Function::new("fromordinal(self, ordinal)", "The day of that number.", from_ordinal),
        Function::new(
            "fromisocalendar(self, year, week, day)",
            "The day of an ISO year, week and weekday.",
            from_iso_calendar,
        ),
        Function::new("fromisoformat(self, text)", "Read ISO 8601 text.", from_iso_format),
    ]
}

pub(super) fn date_methods() -> Vec<Function> {
    let mut methods = calendar_methods();
    methods.push(Function::new("isoformat(self)", "As ISO 8601 text.", |date: Date| date.to_string()));
    methods.push(Function::new(
        "fromtimestamp(self, timestamp)",
        "The local date that many seconds after 1970.",
        |_: Val, seconds| from_seconds(seconds).map(|at| in_zone(at, local_offset(at)).civil.date()),
    ));
    methods
}

pub(super) fn methods() -> Vec<Function> {
    let mut methods = calendar_methods();
    methods.extend([
        Function::new("isoformat(self, sep='T', timespec='auto')", "As ISO 8601 text.", iso_format),
        Function::new("date(self)", "The date alone.", |time: DateTime| time.civil.date()),
        Function::new("time(self)", "The time of day alone.", |time: DateTime| time.civil.time()),
        Function::new("timetz(self)", "The time of day alone, which must have no zone.", |time: DateTime| {
            match time.offset {
                None => Ok(time.civil.time()),
                Some(_) => {
                    Err(Error::new("a time of day cannot have a zone here").help("use `time()` and `utcoffset()`"))
                }
            }
        }),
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
        Function::new("now(self, tz)", "The time, here or in a zone.", |_: Val, zone: Option<Zone>| match zone {
            Some(zone) => instant(DateTime { offset: Some(0), ..now(true) }).map(|at| in_zone(at, zone.0)),
            None => Ok(now(false)),
        })
        .with_effect(Effect::ReadsClock),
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
        Function::new(
            "strptime(self, text, format)",
            "Read text in a given format.",
            |_: Val, text: Text, format: Text| {
                let (civil, offset) = strptime(&text, &format).map_err(|cause| Error::new(cause).blame(1))?;
                Ok::<_, Error>(DateTime { civil, offset })
            },
        ),
        Function::new("combine(self, date, time, tzinfo)", "A date with a time of day.", combine),
        Function::new("utctimetuple(self)", "Like `timetuple`, in UTC.", utc_time_tuple),
        Function::new("dst(self)", "Null, as no zone here has summer time.", |_: DateTime| ()),
    ]);
    methods
}

pub(super) fn time_methods() -> Vec<Function> {
    vec![
        Function::new("strftime(self, format)", "As text in a given format.", |Moment(time), format: Text| {
            strftime(time, &format)
        }),
        Function::new("isoformat(self, timespec='auto')", "As ISO 8601 text.", |time: Time, precision: Text| {
            clock_text(time, &precision)
        }),
        Function::new("replace(self, *values, **fields)", "With some fields changed.", replace),
        Function::new("fromisoformat(self, text)", "Read ISO 8601 text.", from_iso_format),
        Function::new("utcoffset(self)", "Null, as it has no zone.", |_: Time| ()),
        Function::new("tzname(self)", "Null, as it has no zone.", |_: Time| ()),
        Function::new("dst(self)", "Null, as it has no zone.", |_: Time| ()),
    ]
}

pub(super) fn zone_methods() -> Vec<Function> {
    vec![
        Function::new("utcoffset(self, time)", "The distance from UTC.", |Zone(offset), _: Val| {
            SignedDuration::from_secs(offset.into())
        }),
        Function::new("tzname(self, time)", "Its name.", |Zone(offset), _: Val| zone_name(offset)),
        Function::new("dst(self, time)", "Null, as it has no summer time.", |_: Zone, _: Val| ()),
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
        "fold" => Some(0.into()),
        "tzinfo" => Some(offset.map(|offset| Val::object(Zone(offset))).into()),
        _ => None,
    };
    let last = civil::date(9999, 12, 31).at(23, 59, 59, 999_999_000);
    let longest = SignedDuration::from_hours(999_999_999 * 24);
    match (val, name) {
        (Val::Date(_) | Val::DateTime(_) | Val::Time(_), "min") => {
            Some(of_type(val, naive(civil::date(1, 1, 1).into())))
        }
        (Val::Date(_) | Val::DateTime(_) | Val::Time(_), "max") => Some(of_type(val, naive(last))),
        (Val::TimeDelta(_), "min") => Some((-longest).into()),
        (Val::TimeDelta(_), "max") => Some((longest + last.time().duration_since(Time::midnight())).into()),
        (Val::Date(_), "resolution") => Some(SignedDuration::from_hours(24).into()),
        (Val::DateTime(_) | Val::Time(_) | Val::TimeDelta(_), "resolution") => {
            Some(SignedDuration::from_micros(1).into())
        }
        (Val::Date(date), _) => of_date(*date),
        (Val::Time(time), _) => of_time(*time, None),
        (Val::DateTime(time), _) => of_date(time.civil.date()).or_else(|| of_time(time.civil.time(), time.offset)),
        (Val::TimeDelta(length), "days") => Some(parts(*length).0.into()),
        (Val::TimeDelta(length), "seconds") => Some(parts(*length).1.into()),
        (Val::TimeDelta(length), "microseconds") => Some(parts(*length).2.into()),
        _ => None,
    }
}

/// As much of `time` as the type of `like` holds. Python's constructors are reached through a value of their type.
fn of_type(like: &Val, time: DateTime) -> Val {
    match like {
        Val::Date(_) => time.civil.date().into(),
        Val::Time(_) => time.civil.time().into(),
        _ => time.into(),
    }
}

fn naive(civil: civil::DateTime) -> DateTime {
    DateTime { civil, offset: None }
}

fn out_of_range(_: jiff::Error) -> Error {
    Error::new("date value out of range")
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

fn utc_time_tuple(time: DateTime) -> Result<Val> {
    let offset = SignedDuration::from_secs(time.offset.unwrap_or(0).into());
    Ok(time_tuple(naive(time.civil.checked_sub(offset).map_err(out_of_range)?), 0))
}

fn time_tuple(time: DateTime, summer_time: i64) -> Val {
    const FIELDS: &[&str] =
        &["tm_year", "tm_mon", "tm_mday", "tm_hour", "tm_min", "tm_sec", "tm_wday", "tm_yday", "tm_isdst"];
    let at = time.civil;
    let mut items = vec![at.year().into()];
    items.extend([at.month(), at.day(), at.hour(), at.minute(), at.second()].map(Val::from));
    items.extend([weekday(time).into(), at.day_of_year().into(), summer_time.into()]);
    Tuple::named(FIELDS, items)
}

fn iso_format(time: DateTime, separator: Text, precision: Text) -> Result<String> {
    let separator: char = separator.parse().map_err(|_| Error::new("the separator must be one character"))?;
    let zone = time.offset.map(offset_text).unwrap_or_default();
    Ok(format!("{}{separator}{}{zone}", time.civil.date(), clock_text(time.civil.time(), &precision)?))
}

fn clock_text(time: Time, precision: &str) -> Result<String> {
    let length = match precision {
        "auto" => return Ok(time_text(time)),
        "hours" => 2,
        "minutes" => 5,
        "seconds" => 8,
        "milliseconds" => 12,
        "microseconds" => 15,
        _ => return Err(Error::new("Unknown timespec value")),
    };
    Ok(format!("{time:.6}")[..length].to_owned())
}

fn from_iso_format(like: Val, text: Text) -> Result<Val> {
    let is_time = matches!(like, Val::Time(_));
    let text = if is_time { format!("2000-01-01T{}", text.trim_start_matches('T')) } else { text.to_string() };
    let fits = |pieces: &Pieces| match like {
        Val::Date(_) => pieces.time().is_none(),
        _ => !is_time || pieces.offset().is_none(),
    };
    let pieces = Pieces::parse(&text).ok().filter(fits).ok_or_else(|| Error::new("Invalid isoformat string"))?;
    let time = pieces.time().unwrap_or_default();
    let time = time.with().subsec_nanosecond(time.subsec_nanosecond() / 1000 * 1000).build().map_err(out_of_range)?;
    let offset = pieces.offset().map(|offset| offset.to_numeric_offset().seconds());
    Ok(of_type(&like, DateTime { civil: pieces.date().to_datetime(time), offset }))
}

fn from_ordinal(like: Val, ordinal: i64) -> Result<Val> {
    let days = Some(ordinal)
        .filter(|day| (1..=3_652_059).contains(day))
        .ok_or_else(|| Error::new("the ordinal is out of range"))?;
    let date = civil::date(1, 1, 1).checked_add(SignedDuration::from_hours((days - 1) * 24)).map_err(out_of_range)?;
    Ok(of_type(&like, naive(date.into())))
}

fn from_iso_calendar(like: Val, year: i64, week: i64, day: i64) -> Result<Val> {
    let date = || {
        let weekday = civil::Weekday::from_monday_one_offset(day.try_into().ok()?).ok()?;
        civil::ISOWeekDate::new(year.try_into().ok().filter(|year| *year > 0)?, week.try_into().ok()?, weekday).ok()
    };
    let date = date().ok_or_else(|| Error::new("there is no such year, week and weekday"))?;
    Ok(of_type(&like, naive(date.date().into())))
}

fn combine(_: Val, day: Val, time: Time, zone: Option<Zone>) -> Result<DateTime> {
    let date = if let Val::DateTime(moment) = day { moment.civil.date() } else { Date::from_val(&day)? };
    Ok(DateTime { civil: date.to_datetime(time), offset: zone.map(|zone| zone.0) })
}

fn replace(val: Val, values: Rest, mut fields: Keywords) -> Result<Val> {
    const FIELDS: [&str; 8] = ["year", "month", "day", "hour", "minute", "second", "microsecond", "tzinfo"];
    let names = || FIELDS.into_iter().filter(|name| property(&val, name).is_some());
    if values.len() > names().count() || names().take(values.len()).any(|name| fields.iter().any(|it| it.0 == name)) {
        return Err(Error::new("replace() got too many values, or two for one field"));
    }
    fields.0.extend(names().map(Text::from).zip(values.0));
    let Moment(DateTime { civil: at, offset }) = Moment::from_val(&val)?;
    if let Some((name, _)) = fields.iter().find(|(name, _)| !names().any(|known| name == known)) {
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
    Ok(of_type(&val, DateTime { civil, offset }))
}

/// `strftime` for any date or time, or `None` for other types.
pub(crate) fn format(val: &Val, format: &str) -> Option<String> {
    matches!(val, Val::Date(_) | Val::Time(_) | Val::DateTime(_))
        .then(|| Moment::from_val(val).ok())
        .flatten()
        .map(|Moment(time)| strftime(time, format))
}
