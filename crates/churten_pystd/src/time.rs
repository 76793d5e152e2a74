//! Python's `datetime.strftime`. Like Python, this leaves all but a few directives to the C library.

use std::ffi::CString;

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
    // SAFETY: `tm` holds only integers and one pointer, which may be null.
    let mut fields: libc::tm = unsafe { std::mem::zeroed() };
    fields.tm_year = i32::from(time.year()) - 1900;
    fields.tm_mon = i32::from(time.month()) - 1;
    fields.tm_mday = time.day().into();
    fields.tm_hour = time.hour().into();
    fields.tm_min = time.minute().into();
    fields.tm_sec = time.second().into();
    fields.tm_wday = time.weekday().to_sunday_zero_offset().into();
    fields.tm_yday = i32::from(time.day_of_year()) - 1;
    fields.tm_isdst = -1;
    let piece = |piece: &str| {
        let piece = CString::new(piece).unwrap_or_default();
        let mut buffer = vec![0u8; 1024 + 16 * piece.count_bytes()];
        // SAFETY: the buffer has the length given, and the format is terminated.
        let length = unsafe { libc::strftime(buffer.as_mut_ptr().cast(), buffer.len(), piece.as_ptr(), &fields) };
        String::from_utf8_lossy(&buffer[..length]).into_owned()
    };
    format.split('\0').map(piece).collect::<Vec<_>>().join("\0")
}
