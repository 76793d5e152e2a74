//! Python's `datetime.strptime`, in the C locale.

use jiff::civil::{Date, DateTime, ISOWeekDate, Time, Weekday};

use crate::re::{self, Flags};

const DAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
];

/// The time that `text` gives in `format`, and its offset from UTC in seconds if it has one.
pub fn strptime(text: &str, format: &str) -> Result<(DateTime, Option<i32>), String> {
    let (pattern, directives) = translate(format)?;
    let found = re::compile(&pattern, Flags::IGNORECASE | Flags::ASCII).and_then(|regex| regex.match_start(text));
    let found = found.map_err(|error| error.to_string())?;
    let found = found.ok_or_else(|| format!("time data does not match format '{format}'"))?;
    if found.range().end < text.len() {
        return Err(format!("unconverted data remains after the format '{format}'"));
    }
    let fields = Fields(directives.into_iter().zip(found.groups().map(Option::unwrap_or_default)).collect());
    let has = |directive| fields.text(directive).is_some();
    if (has('G') || has('V')) && !(has('G') && has('V') && fields.weekday().is_some()) {
        return Err(format!("'%G' and '%V' must be used together and with a weekday, in format '{format}'"));
    }
    let time = fields.date().and_then(|date| Ok(date.to_datetime(fields.time()?)));
    Ok((time.map_err(|error| format!("the text is not a time that exists: {error}"))?, fields.offset()))
}

/// A pattern with a group for each directive, and those directives.
fn translate(format: &str) -> Result<(String, Vec<char>), String> {
    let (mut pattern, mut directives) = (String::new(), Vec::new());
    let mut letters = format.chars().peekable();
    while let Some(letter) = letters.next() {
        if letter.is_whitespace() {
            while letters.next_if(|next| next.is_whitespace()).is_some() {}
            pattern += r"\s+";
        } else if letter != '%' || letters.next_if_eq(&'%').is_some() {
            pattern += &re::escape(letter.encode_utf8(&mut [0; 4]));
        } else {
            let directive = letters.next().ok_or_else(|| format!("stray % in format '{format}'"))?;
            let (part, inner) = match directive {
                'c' => translate("%a %b %d %H:%M:%S %Y")?,
                'x' => translate("%m/%d/%y")?,
                'X' => translate("%H:%M:%S")?,
                _ => match pattern_of(directive) {
                    Some(part) => (format!("({part})"), vec![directive]),
                    None => return Err(format!("'{directive}' is a bad directive in format '{format}'")),
                },
            };
            pattern += &part;
            directives.extend(inner);
        }
    }
    Ok((pattern, directives))
}

fn pattern_of(directive: char) -> Option<String> {
    let abbreviated = |names: &[&str]| names.iter().map(|name| &name[..3]).collect::<Vec<_>>().join("|");
    Some(match directive {
        'A' => DAYS.join("|"),
        'a' => abbreviated(&DAYS),
        'B' => MONTHS.join("|"),
        'b' => abbreviated(&MONTHS),
        'Y' | 'G' => r"\d{4}".into(),
        'y' => r"\d\d".into(),
        'm' | 'I' => "1[0-2]|0?[1-9]".into(),
        'd' => r"3[01]|[12]\d|[0 ]?[1-9]".into(),
        'j' => r"36[0-6]|3[0-5]\d|[12]\d\d|0?[1-9]\d|0{0,2}[1-9]".into(),
        'U' | 'W' | 'V' => r"5[0-3]|[0-4]?\d".into(),
        'w' => "[0-6]".into(),
        'u' => "[1-7]".into(),
        'H' => r"2[0-3]|[01]?\d".into(),
        'M' => r"[0-5]?\d".into(),
        'S' => r"6[01]|[0-5]?\d".into(),
        'f' => r"\d{1,6}".into(),
        'p' => "[ap]m".into(),
        'z' => r"[+-](?:[01]\d|2[0-3]):?[0-5]\d(?::?[0-5]\d)?|(?-i:Z)".into(),
        // Python knows only UTC, GMT and the machine's own zone, and makes no use of the name.
        'Z' => "[a-z]{3,5}".into(),
        _ => return None,
    })
}

/// What each directive matched.
struct Fields<'a>(Vec<(char, &'a str)>);

impl Fields<'_> {
    fn text(&self, directive: char) -> Option<&str> {
        self.0.iter().rfind(|(known, _)| *known == directive).map(|(_, text)| *text)
    }

    fn number(&self, directive: char) -> Option<i16> {
        self.text(directive)?.trim().parse().ok()
    }

    /// Where the name under one of `directives` is in `names`.
    fn position(&self, directives: [char; 2], names: &[&str]) -> Option<i16> {
        let given = directives.into_iter().find_map(|directive| self.text(directive))?.to_ascii_lowercase();
        names.iter().position(|name| name.starts_with(&given)).map(|index| index as i16)
    }

    /// Days since Monday.
    fn weekday(&self) -> Option<i16> {
        let numbered = self.number('u').or(self.number('w')).map(|day| (day + 6) % 7);
        self.position(['A', 'a'], &DAYS).or(numbered)
    }

    fn date(&self) -> Result<Date, jiff::Error> {
        let short_year = self.number('y').map(|year| year + if year <= 68 { 2000 } else { 1900 });
        let year = self.number('Y').or(short_year).unwrap_or(1900);
        if let (Some(year), Some(week), Some(day)) = (self.number('G'), self.number('V'), self.weekday()) {
            return Ok(ISOWeekDate::new(year, week as i8, Weekday::from_monday_zero_offset(day as i8)?)?.date());
        }
        let new_year = Date::new(year, 1, 1)?;
        if let Some(days) = self.number('j').map(|day| day - 1).or_else(|| self.days_by_week(new_year)) {
            return new_year.checked_add(jiff::SignedDuration::from_hours(24 * i64::from(days)));
        }
        let month = self.number('m').or(self.position(['B', 'b'], &MONTHS).map(|index| index + 1)).unwrap_or(1);
        Date::new(year, month as i8, self.number('d').unwrap_or(1) as i8)
    }

    /// Week 1 starts on the year's first Monday for `%W`, and on its first Sunday for `%U`.
    fn days_by_week(&self, new_year: Date) -> Option<i16> {
        let (week, shift) = self.number('W').map(|week| (week, 0)).or(self.number('U').map(|week| (week, 1)))?;
        let first = (i16::from(new_year.weekday().to_monday_zero_offset()) + shift) % 7;
        let start = if week == 0 { -first } else { (7 - first) % 7 + 7 * (week - 1) };
        Some(start + (self.weekday()? + shift) % 7)
    }

    fn time(&self) -> Result<Time, jiff::Error> {
        let is_afternoon = self.text('p').is_some_and(|half| half.eq_ignore_ascii_case("pm"));
        let hour = self.number('H').or(self.number('I').map(|hour| hour % 12 + 12 * i16::from(is_afternoon)));
        let [hour, minute, second] = [hour, self.number('M'), self.number('S')].map(|part| part.unwrap_or(0) as i8);
        Time::new(hour, minute, second, format!("{:0<9}", self.text('f').unwrap_or("0")).parse().unwrap_or(0))
    }

    fn offset(&self) -> Option<i32> {
        let zone = self.text('z')?;
        let digits = zone.bytes().filter(u8::is_ascii_digit).map(|digit| i32::from(digit - b'0'));
        let seconds: i32 = digits.zip([36_000, 3600, 600, 60, 10, 1]).map(|(digit, weight)| digit * weight).sum();
        Some(if zone.starts_with('-') { -seconds } else { seconds })
    }
}
