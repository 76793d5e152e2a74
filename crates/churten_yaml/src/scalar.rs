//! Tags, and the value of a scalar.

use std::sync::Arc;

use base64::Engine;
use churten_value::{BigInt, Cast, Encrypted, Text, Value};

use crate::resolve::{Kind, resolve};
use crate::timestamp;

/// Python refuses longer integers too, since reading them takes quadratic time.
const MAX_DIGITS: usize = 4300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    /// A lone `!`, which leaves the type to the look of the value.
    NonSpecific,
    Scalar(Kind),
    Binary,
    Sequence,
    Mapping,
    Set,
    Pairs,
    Unsafe,
    Vault,
}

impl Tag {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "!" => Self::NonSpecific,
            "!unsafe" => Self::Unsafe,
            "!vault" | "!vault-encrypted" => Self::Vault,
            _ => match name.strip_prefix("tag:yaml.org,2002:")? {
                "null" => Self::Scalar(Kind::Null),
                "bool" => Self::Scalar(Kind::Bool),
                "int" => Self::Scalar(Kind::Int),
                "float" => Self::Scalar(Kind::Float),
                "timestamp" => Self::Scalar(Kind::Timestamp),
                "str" | "python/unicode" => Self::Scalar(Kind::Str),
                "binary" => Self::Binary,
                "seq" => Self::Sequence,
                "map" | "python/dict" => Self::Mapping,
                "set" => Self::Set,
                "omap" | "pairs" => Self::Pairs,
                _ => return None,
            },
        })
    }

    pub fn apply_to_collection(self, value: Value) -> Result<Value, String> {
        let pair = |item: &Value| match item.as_map().and_then(|map| map.get_index(0).filter(|_| map.len() == 1)) {
            Some((key, member)) => Ok(Value::from(vec![key, member])),
            None => Err(format!("Expected a mapping with one key, but found {}", item.kind())),
        };
        match (self, &value) {
            (Self::NonSpecific | Self::Unsafe, _)
            | (Self::Sequence, Value::List(_))
            | (Self::Mapping, Value::Map(_)) => Ok(value),
            (Self::Set, Value::Map(map)) => Ok(map.keys().collect()),
            (Self::Pairs, Value::List(list)) => list.iter().map(pair).collect(),
            (Self::Vault, _) => Err(VAULT_NEEDS_STRING.into()),
            _ => Err(format!("This tag does not fit {}", value.kind())),
        }
    }
}

const VAULT_NEEDS_STRING: &str = "`!vault` can only tag a string";

pub fn read(text: Text, tag: Option<Tag>, is_plain: bool) -> Result<Value, String> {
    match tag {
        None if !is_plain => Ok(text.into()),
        // As in Ansible, quotes do not make `!unsafe "1"` a string.
        None | Some(Tag::NonSpecific | Tag::Unsafe) => convert(resolve(&text), text),
        Some(Tag::Scalar(kind)) => match cast_for(kind).filter(|_| text.is_template()) {
            Some(cast) => Ok(text.with_cast(cast).into()),
            None => convert(kind, text),
        },
        Some(Tag::Vault) if resolve(&text) == Kind::Str => Ok(Value::Vault(Arc::new(Encrypted::new(text.untrusted())))),
        Some(Tag::Vault) => Err(VAULT_NEEDS_STRING.into()),
        Some(Tag::Binary) => {
            let letters: String = text.split_ascii_whitespace().collect();
            let bytes = base64::prelude::BASE64_STANDARD.decode(letters).map_err(|_| "Failed to decode base64 data")?;
            Ok(Text::from_bytes(&bytes).at(text.span()).into())
        }
        Some(Tag::Sequence | Tag::Mapping | Tag::Set | Tag::Pairs) => Err("This tag does not fit a scalar".into()),
    }
}

fn cast_for(kind: Kind) -> Option<Cast> {
    match kind {
        Kind::Int => Some(Cast::Int),
        Kind::Float => Some(Cast::Float),
        Kind::Bool => Some(Cast::Bool),
        Kind::Str => Some(Cast::Str),
        _ => None,
    }
}

fn convert(kind: Kind, text: Text) -> Result<Value, String> {
    let (value, expected) = match kind {
        Kind::Str => return Ok(text.into()),
        Kind::Null => return Ok(Value::None),
        Kind::Merge | Kind::DefaultKey => {
            return Err(format!("A lone `{text}` has a meaning in YAML, and needs quotes"));
        }
        Kind::Bool => (boolean(&text), "a boolean"),
        Kind::Int => (integer(&text), "an integer"),
        Kind::Float => (float(&text), "a float"),
        Kind::Timestamp => (timestamp::parse(&text), "a date that exists"),
    };
    value.ok_or_else(|| format!("Expected {expected}, but the text is not one"))
}

fn boolean(text: &str) -> Option<Value> {
    let is_one_of = |words: [&str; 3]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    let is_true = is_one_of(["yes", "true", "on"]);
    (is_true || is_one_of(["no", "false", "off"])).then_some(is_true.into())
}

/// Whether the number is negative, and its digits without sign or underscores.
fn sign_and_digits(text: &str) -> (bool, String) {
    let text = text.trim();
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text).replace('_', ""))
}

fn integer(text: &str) -> Option<Value> {
    if let (Ok(number), [b'1'..=b'9', ..]) = (text.parse::<i64>(), text.as_bytes()) {
        return Some(number.into());
    }
    let (is_negative, digits) = sign_and_digits(text);
    let parse = |digits: &str, radix| BigInt::parse_bytes(digits.as_bytes(), radix);
    let magnitude = match digits.as_bytes() {
        _ if digits.len() > MAX_DIGITS => return None,
        [b'0', b'b', ..] => parse(&digits[2..], 2)?,
        [b'0', b'x', ..] => parse(&digits[2..], 16)?,
        [b'0', b'o', ..] => parse(&digits[2..], 8)?,
        [b'0', ..] => parse(&digits, 8)?,
        _ => digits.split(':').try_fold(BigInt::ZERO, |sum, place| Some(sum * 60 + parse(place, 10)?))?,
    };
    Some(if is_negative { -magnitude } else { magnitude }.into())
}

fn float(text: &str) -> Option<Value> {
    let (is_negative, digits) = sign_and_digits(text);
    let magnitude = match digits.to_ascii_lowercase().as_str() {
        ".inf" => f64::INFINITY,
        ".nan" => f64::NAN,
        digits => {
            let weights = std::iter::successors(Some(1.0), |weight| Some(weight * 60.0));
            let places = digits.rsplit(':').zip(weights);
            places.map(|(place, weight)| Some(place.parse::<f64>().ok()? * weight)).sum::<Option<f64>>()?
        }
    };
    Some(if is_negative { -magnitude } else { magnitude }.into())
}
