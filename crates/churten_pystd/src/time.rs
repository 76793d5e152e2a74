//! Times as Python reads and shows them. Like Python, this leaves most directives to the C library.
//!
//! `jiff` does the calendar and the zones, but its `strftime` is another dialect, as
//! `jiff_formats_times_otherwise_than_python` in `tests/answers.rs` shows.

#![expect(unsafe_code, reason = "the directives and their flags are those of the C library, as in Python")]

use std::ffi::CString;
use std::time::{Duration, SystemTime};

use jiff::ZonedDateTime;
use jiff::civil::DateTime;

/// Formats a time that has a zone.
pub fn strftime(format: &str, time: &ZonedDateTime) -> String {
    let zone = time.time_zone().to_offset_info(time.timestamp());
    let format = expand(format, time.datetime(), |directive| match directive {
        "Z" => zone.abbreviation().to_owned(),
        "s" => time.timestamp().as_second().to_string(),
        offset => time.strftime(&format!("%{offset}")).to_string(),
    });
    c_strftime(&format, time.datetime())
}

/// Formats a time that has no zone: `%z` and `%Z` are empty, and `%s` takes it for local time.
pub fn strftime_naive(format: &str, time: DateTime) -> String {
    let format = expand(format, time, |directive| if directive == "s" { "%s".to_owned() } else { String::new() });
    c_strftime(&format, time)
}

/// Fills in `%f`, and through `zoned` the directives that depend on the zone.
fn expand(format: &str, time: DateTime, zoned: impl Fn(&str) -> String) -> String {
    let mut output = String::with_capacity(format.len());
    let mut rest = format;
    while let Some((before, after)) = rest.split_once('%') {
        let directive = ["%", "f", "s", "z", ":z", "Z"].into_iter().find(|known| after.starts_with(known));
        output.push_str(before);
        output += &match directive {
            None => "%".to_owned(),
            Some("%") => "%%".to_owned(),
            Some("f") => format!("{:06}", time.subsec_nanosecond() / 1000),
            Some(directive) => zoned(directive),
        };
        rest = &after[directive.map_or(0, str::len)..];
    }
    output + rest
}

fn c_strftime(format: &str, time: DateTime) -> String {
    let mut fields = blank_fields();
    fields.tm_year = i32::from(time.year()) - 1900;
    fields.tm_mon = i32::from(time.month()) - 1;
    fields.tm_mday = time.day().into();
    fields.tm_hour = time.hour().into();
    fields.tm_min = time.minute().into();
    fields.tm_sec = time.second().into();
    fields.tm_wday = time.weekday().to_sunday_zero_offset().into();
    fields.tm_yday = i32::from(time.day_of_year()) - 1;
    let piece = |piece: &str| {
        let piece = CString::new(piece).unwrap_or_default();
        let mut buffer = vec![0u8; 1024 + 16 * piece.count_bytes()];
        // SAFETY: the buffer has the length given, and the format is terminated.
        let length = unsafe { libc::strftime(buffer.as_mut_ptr().cast(), buffer.len(), piece.as_ptr(), &fields) };
        String::from_utf8_lossy(&buffer[..length]).into_owned()
    };
    format.split('\0').map(piece).collect::<Vec<_>>().join("\0")
}

fn blank_fields() -> libc::tm {
    // SAFETY: `tm` holds only integers and one pointer, which may be null.
    libc::tm { tm_mday: 1, tm_isdst: -1, ..unsafe { std::mem::zeroed() } }
}

/// `datetime.now()`. The C library reads one file for this, where `jiff` would list the whole zone database.
pub fn now() -> DateTime {
    unsafe extern "C" {
        safe fn tzset();
    }
    // A task may have changed the host's zone since the last call.
    tzset();
    let now = jiff::Timestamp::try_from(SystemTime::now()).unwrap_or_default();
    let mut fields = blank_fields();
    // SAFETY: both pointers come from references.
    unsafe { libc::localtime_r(&now.as_second(), &mut fields) };
    let offset = jiff::tz::Offset::from_seconds(fields.tm_gmtoff as i32).unwrap_or(jiff::tz::Offset::UTC);
    offset.to_datetime(now)
}

/// `str(datetime.now())`.
pub fn now_text() -> String {
    strftime_naive("%Y-%m-%d %H:%M:%S.%f", now())
}

/// `str(timedelta)`, such as `0:00:01.250000`.
pub fn duration_text(duration: Duration) -> String {
    let seconds = duration.as_secs();
    let days = match seconds / 86_400 {
        0 => String::new(),
        1 => "1 day, ".to_owned(),
        days => format!("{days} days, "),
    };
    let fraction = match duration.subsec_micros() {
        0 => String::new(),
        micros => format!(".{micros:06}"),
    };
    format!("{days}{}:{:02}:{:02}{fraction}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60)
}
