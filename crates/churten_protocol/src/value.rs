//! [`Value`] on the wire, for `#[serde(with = "crate::value")]` and `#[serde(with = "crate::value::map")]`.
//!
//! Every type arrives as it left. Origin and trust do not travel, so no text from a host can be a template.

use std::borrow::Cow;
use std::fmt;

use churten_source::limits::{Limit, NESTING};
use churten_value::{BigInt, Date, DateTime, Map, Value};
use jiff::civil::Time;
use serde::de::{self, SeqAccess};
use serde::ser::{self, SerializeTuple};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A value takes a byte on the wire and dozens in memory, so the size of a message is not bound enough.
static VALUES: Limit = Limit::new("values in one result", "CHURTEN_MAX_RESULT_VALUES", 10_000_000);

/// A value is a flat run of tokens: the members of a list or map follow the token that counts them.
#[derive(Serialize, Deserialize)]
enum Token<'a> {
    None,
    Bool(bool),
    Int(i64),
    BigInt(#[serde(with = "serde_bytes")] Vec<u8>),
    Float(f64),
    Str(#[serde(borrow)] Cow<'a, str>),
    Date(Day),
    DateTime(Day, (i8, i8, i8, i32), Option<i32>),
    List(usize),
    Map(usize),
}

type Day = (i16, i8, i8);

const SECONDS_A_DAY: u32 = 86_400;

pub fn serialize<S: Serializer>(value: &Value, serializer: S) -> Result<S::Ok, S::Error> {
    // Postcard writes no length before a tuple.
    let mut tokens = serializer.serialize_tuple(0)?;
    write(value, &mut tokens)?;
    tokens.end()
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    deserializer.deserialize_tuple(VALUES.get(), Tokens)
}

pub mod map {
    use super::{Deserializer, Map, Serializer, Value, de};

    pub fn serialize<S: Serializer>(map: &Map, serializer: S) -> Result<S::Ok, S::Error> {
        super::serialize(&Value::Map(map.clone()), serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Map, D::Error> {
        match super::deserialize(deserializer)? {
            Value::Map(map) => Ok(map),
            _ => Err(de::Error::custom("not a map")),
        }
    }
}

fn write<S: SerializeTuple>(value: &Value, tokens: &mut S) -> Result<(), S::Error> {
    let day = |date: Date| (date.year(), date.month(), date.day());
    tokens.serialize_element(&match value {
        Value::None => Token::None,
        Value::Bool(flag) => Token::Bool(*flag),
        Value::Int(number) => Token::Int(*number),
        Value::BigInt(number) => Token::BigInt(number.to_signed_bytes_le()),
        Value::Float(number) => Token::Float(*number),
        Value::Str(text) => Token::Str(text.as_str().into()),
        Value::Vault(encrypted) => Token::Str(encrypted.decrypt().map_err(ser::Error::custom)?.to_string().into()),
        Value::Date(date) => Token::Date(day(*date)),
        Value::DateTime(DateTime { civil, offset }) => {
            let time = (civil.hour(), civil.minute(), civil.second(), civil.subsec_nanosecond());
            Token::DateTime(day(civil.date()), time, *offset)
        }
        Value::List(list) => Token::List(list.len()),
        Value::Map(map) => Token::Map(map.len()),
    })?;
    match value {
        Value::List(list) => list.iter().try_for_each(|item| write(item, tokens)),
        Value::Map(map) => map.iter().flat_map(<[_; 2]>::from).try_for_each(|member| write(member, tokens)),
        _ => Ok(()),
    }
}

struct Tokens;

impl<'de> de::Visitor<'de> for Tokens {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut tokens: A) -> Result<Value, A::Error> {
        read(&mut tokens, 0)
    }
}

fn read<'de, A: SeqAccess<'de>>(tokens: &mut A, depth: usize) -> Result<Value, A::Error> {
    // The map of arguments or results is one level more than the user wrote.
    NESTING.check(depth.saturating_sub(1)).map_err(de::Error::custom)?;
    let date = |(year, month, day): Day| Date::new(year, month, day).map_err(de::Error::custom);
    Ok(match tokens.next_element()?.ok_or_else(|| de::Error::custom(VALUES.exceeded()))? {
        Token::None => Value::None,
        Token::Bool(flag) => Value::Bool(flag),
        Token::Int(number) => Value::Int(number),
        Token::BigInt(bytes) => BigInt::from_signed_bytes_le(&bytes).into(),
        Token::Float(number) => Value::Float(number),
        Token::Str(text) => Value::Str(text.into()),
        Token::Date(day) => Value::Date(date(day)?),
        Token::DateTime(_, _, Some(offset)) if offset.unsigned_abs() >= SECONDS_A_DAY => {
            return Err(de::Error::custom("no such time zone"));
        }
        Token::DateTime(day, (hour, minute, second, nanosecond), offset) => {
            let time = Time::new(hour, minute, second, nanosecond).map_err(de::Error::custom)?;
            Value::DateTime(DateTime { civil: date(day)?.to_datetime(time), offset })
        }
        Token::List(length) | Token::Map(length) if length > VALUES.get() => {
            return Err(de::Error::custom(VALUES.exceeded()));
        }
        Token::List(length) => Value::List((0..length).map(|_| read(tokens, depth + 1)).collect::<Result<_, _>>()?),
        Token::Map(length) => {
            let entry = |_| Ok((read(tokens, depth + 1)?, read(tokens, depth + 1)?));
            Value::Map((0..length).map(entry).collect::<Result<_, _>>()?)
        }
    })
}
