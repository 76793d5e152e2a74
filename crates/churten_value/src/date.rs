//! Dates and times, as YAML timestamps make them.

use std::fmt::Write;

pub use jiff::civil::Date;
use jiff::{SignedDuration, civil};

/// A time on a clock, with its distance from UTC if that is known.
#[derive(Clone, Copy, Debug)]
pub struct DateTime {
    pub civil: civil::DateTime,
    /// Seconds east of UTC.
    pub offset: Option<i32>,
}

impl DateTime {
    /// Python's `isoformat`; its `str` has a space as the separator.
    pub fn isoformat(&self, separator: char) -> String {
        let time = self.civil.time();
        let mut text =
            format!("{}{separator}{:02}:{:02}:{:02}", self.civil.date(), time.hour(), time.minute(), time.second());
        if self.microsecond() != 0 {
            let _ = write!(text, ".{:06}", self.microsecond());
        }
        if let Some(offset) = self.offset {
            let (sign, seconds) = (if offset < 0 { '-' } else { '+' }, offset.unsigned_abs());
            let _ = write!(text, "{sign}{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
            if seconds % 60 != 0 {
                let _ = write!(text, ":{:02}", seconds % 60);
            }
        }
        text
    }

    /// The microseconds past the second.
    pub fn microsecond(&self) -> i32 {
        self.civil.subsec_nanosecond() / 1000
    }

    /// The time since 1970 began in UTC, taking a time without an offset to be in UTC.
    pub fn since_epoch(&self) -> SignedDuration {
        self.civil.duration_since(civil::date(1970, 1, 1).at(0, 0, 0, 0))
            - SignedDuration::from_secs(self.offset.unwrap_or(0).into())
    }
}
