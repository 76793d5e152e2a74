//! The host's clock and time zone.

use churten_value::{Map, Value, map};
use jiff::Timestamp;
use jiff::civil::date;
use jiff::tz::TimeZone;

use super::Host;

const LOCAL_FORMATS: [(&str, &str); 17] = [
    ("year", "%Y"),
    ("month", "%m"),
    ("weekday", "%A"),
    ("weekday_number", "%w"),
    ("weeknumber", "%W"),
    ("day", "%d"),
    ("hour", "%H"),
    ("minute", "%M"),
    ("second", "%S"),
    ("epoch", "%s"),
    ("epoch_int", "%s"),
    ("date", "%Y-%m-%d"),
    ("time", "%H:%M:%S"),
    ("iso8601_basic", "%Y%m%dT%H%M%S%6f"),
    ("iso8601_basic_short", "%Y%m%dT%H%M%S"),
    ("tz", "%Z"),
    ("tz_offset", "%z"),
];
const UNIVERSAL_FORMATS: [(&str, &str); 2] =
    [("iso8601_micro", "%Y-%m-%dT%H:%M:%S.%6fZ"), ("iso8601", "%Y-%m-%dT%H:%M:%SZ")];

pub fn collect(host: &Host) -> Map {
    let (now, zone) = (Timestamp::now(), host.context.time_zone());
    let local = now.to_zoned_datetime(zone.clone());
    let mut facts: Map =
        LOCAL_FORMATS.iter().map(|(name, format)| (*name, local.strftime(format).to_string())).collect();
    facts.extend(UNIVERSAL_FORMATS.iter().map(|(name, format)| (*name, now.strftime(format).to_string())));
    facts.insert("tz_dst", summer_name(&zone, local.year()));
    map! { "date_time" => facts }
}

/// The zone's name in January or July, whichever is further ahead.
fn summer_name(zone: &TimeZone, year: i16) -> Value {
    let moments = [1, 7].into_iter().filter_map(|month| zone.to_timestamp(date(year, month, 15).at(0, 0, 0, 0)).ok());
    let summer = moments.map(|moment| zone.to_offset_info(moment)).max_by_key(|info| info.offset());
    summer.map(|info| info.abbreviation().to_owned()).into()
}
