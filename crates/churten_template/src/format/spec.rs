//! Laying out one value: sign, digits, grouping and padding.

use churten_value::{BigInt, repr};
use num_traits::Signed;

use crate::limits::RENDER_SIZE;
use crate::{Error, Result};

/// Far past the last digit that a float can have.
const MAX_PRECISION: usize = 10_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Spec {
    pub fill: Option<char>,
    /// `<`, `>`, `^`, or `=` for padding between the sign and the digits.
    pub align: Option<char>,
    /// What stands before a number that is not negative: `+`, ` ` or `-` for nothing.
    pub sign: Option<char>,
    pub no_negative_zero: bool,
    pub alternate: bool,
    pub zero: bool,
    pub width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub kind: Option<char>,
}

impl Spec {
    pub fn text(&self, text: &str) -> Result<String> {
        let end = self.precision.and_then(|precision| text.char_indices().nth(precision));
        self.pad("", end.map_or(text, |(end, _)| &text[..end]), '<')
    }

    /// The precision, which only `%` allows here, is the least number of digits.
    pub fn integer(&self, number: &BigInt) -> Result<String> {
        let (radix, prefix) = match self.kind {
            Some('b') => (2, "0b"),
            Some('o') => (8, "0o"),
            Some('x' | 'X') => (16, "0x"),
            _ => (10, ""),
        };
        let digits = number.magnitude().to_str_radix(radix);
        let digits = "0".repeat(self.checked_precision(0)?.saturating_sub(digits.len())) + &digits;
        let prefix = if self.alternate { prefix } else { "" };
        self.number(number.is_negative(), prefix, &digits, "", if radix == 10 { 3 } else { 4 })
    }

    pub fn float(&self, number: f64) -> Result<String> {
        let is_percent = self.kind == Some('%');
        let (magnitude, precision) = (number.abs() * if is_percent { 100.0 } else { 1.0 }, self.checked_precision(6)?);
        let mut body = match self.kind {
            _ if !magnitude.is_finite() => repr::float(magnitude),
            Some('f' | 'F' | '%') => format!("{magnitude:.precision$}"),
            Some('e' | 'E') => scientific(magnitude, precision).0,
            None if self.precision.is_none() => repr::float(magnitude),
            _ => self.general(magnitude, precision.max(1)),
        };
        let whole = body.bytes().take_while(u8::is_ascii_digit).count();
        if self.alternate && whole > 0 && !body.contains('.') {
            body.insert(whole, '.');
        }
        let is_zero = whole > 0 && body.parse() == Ok(0.0);
        let is_negative = number.is_sign_negative() && !number.is_nan() && !(self.no_negative_zero && is_zero);
        body.extend(is_percent.then_some('%'));
        self.number(is_negative, "", &body[..whole], &body[whole..], 3)
    }

    fn checked_precision(&self, default: usize) -> Result<usize> {
        Some(self.precision.unwrap_or(default))
            .filter(|digits| *digits <= MAX_PRECISION)
            .ok_or_else(|| Error::new("precision too big"))
    }

    /// `g`: this many significant digits, in whichever notation suits. Without a kind, a whole number keeps `.0`.
    fn general(&self, magnitude: f64, digits: usize) -> String {
        let (written, exponent) = scientific(magnitude, digits - 1);
        let is_fixed = (-4..digits as i64 - i64::from(self.kind.is_none())).contains(&exponent);
        let written =
            if is_fixed { format!("{magnitude:.0$}", (digits as i64 - 1 - exponent) as usize) } else { written };
        let (mut mantissa, suffix) = written.split_at(written.find('e').unwrap_or(written.len()));
        if !self.alternate && mantissa.contains('.') {
            mantissa = mantissa.trim_end_matches('0').trim_end_matches('.');
        }
        let suffix = if is_fixed && self.kind.is_none() && !mantissa.contains('.') { ".0" } else { suffix };
        [mantissa, suffix].concat()
    }

    fn number(&self, is_negative: bool, prefix: &str, whole: &str, rest: &str, group: usize) -> Result<String> {
        RENDER_SIZE.check(self.width)?;
        let sign = if is_negative { Some('-') } else { self.sign.filter(|sign| *sign != '-') };
        let mut lead: String = sign.into_iter().chain(prefix.chars()).collect();
        let align = if self.zero { '=' } else { '>' };
        let mut body = match self.grouping {
            Some(separator) if !whole.is_empty() => {
                let pads_with_digits = self.fill() == '0' && self.align.unwrap_or(align) == '=';
                let width = if pads_with_digits { self.width.saturating_sub(lead.len() + rest.len()) } else { 0 };
                grouped(whole, separator, group, width)
            }
            _ => whole.to_owned(),
        } + rest;
        if self.kind.is_some_and(|kind| kind.is_ascii_uppercase()) {
            lead.make_ascii_uppercase();
            body.make_ascii_uppercase();
        }
        self.pad(&lead, &body, align)
    }

    fn fill(&self) -> char {
        self.fill.unwrap_or(if self.zero { '0' } else { ' ' })
    }

    pub fn pad(&self, lead: &str, body: &str, usual_align: char) -> Result<String> {
        let missing = self.width.saturating_sub(lead.len() + body.chars().count());
        RENDER_SIZE.check(missing.saturating_mul(self.fill().len_utf8()))?;
        let (before, between) = match self.align.unwrap_or(usual_align) {
            '<' => (0, 0),
            '^' => (missing / 2, 0),
            '=' => (0, missing),
            _ => (missing, 0),
        };
        let fill = |count| self.fill().encode_utf8(&mut [0; 4]).repeat(count);
        Ok([&fill(before), lead, &fill(between), body, &fill(missing - before - between)].concat())
    }
}

/// As C prints `%e`, and the exponent.
fn scientific(magnitude: f64, precision: usize) -> (String, i64) {
    let written = format!("{magnitude:.precision$e}");
    let (mantissa, exponent) = written.split_once('e').unwrap_or((&written, "0"));
    let exponent: i64 = exponent.parse().unwrap_or(0);
    (format!("{mantissa}e{exponent:+03}"), exponent)
}

/// Digits in groups, with zeros before them up to `width`.
fn grouped(digits: &str, separator: char, group: usize, width: usize) -> String {
    let mut reversed = String::new();
    let mut digits = digits.chars().rev().peekable();
    let mut count = 0;
    while digits.peek().is_some() || reversed.len() < width {
        reversed.extend((count > 0 && count % group == 0).then_some(separator));
        reversed.push(digits.next().unwrap_or('0'));
        count += 1;
    }
    reversed.chars().rev().collect()
}
