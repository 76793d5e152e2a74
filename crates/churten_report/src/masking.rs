//! Masks secrets in what people wrote and hosts returned, and in nothing else.
//!
//! A secret can be any text: a vault may well hold `replicas: 1`. Masking whole lines would then blank the counts and
//! line numbers that scripts read. So a line is put together from parts that are masked one by one, and its type,
//! [`Masked`], says that this has been done. Values are masked before they are written as JSON or YAML, since quoting
//! or splitting into lines can make a secret unrecognisable.

use std::borrow::Cow;
use std::fmt;
use std::ops::{AddAssign, Deref};

use churten_events::without_replaced_secrets;
use churten_pystd::text::splitlines;
use churten_source::{Span, secrets};
use churten_value::{Map, Text, Value};

/// Text that may be shown as it is. `From` masks text, and leaves a number alone.
#[derive(Clone, Debug, Default)]
pub struct Masked(String);

/// Like `format!`, with each argument masked and the format left alone. A name inside its braces is not masked.
#[macro_export]
macro_rules! masked_format {
    ($format:literal $(, $argument:expr)* $(,)?) => {
        $crate::Masked::already(format!($format $(, $crate::Masked::from($argument))*))
    };
}

impl Masked {
    /// Our own words and numbers, or text whose other parts have been masked.
    pub fn already(text: impl Into<String>) -> Self {
        Self(text.into())
    }
}

macro_rules! masked_from {
    ($($type:ty),* => |$value:ident| $text:expr) => {$(
        impl From<$type> for Masked {
            fn from($value: $type) -> Self {
                Self($text)
            }
        }
    )*};
}
masked_from!(&str, &String, &Text => |text| secrets::mask(text).into_owned());
masked_from!(String => |text| secrets::mask(&text).into_owned());
masked_from!(usize, u64, i64 => |number| number.to_string());
masked_from!(Span => |span| span.masked());
masked_from!(&Value => |value| masked(value).to_string());
masked_from!(&Masked => |text| text.0.clone());

impl Deref for Masked {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AddAssign for Masked {
    fn add_assign(&mut self, more: Self) {
        self.0 += &more.0;
    }
}

impl FromIterator<Masked> for Masked {
    fn from_iter<I: IntoIterator<Item = Masked>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

impl fmt::Display for Masked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A masked value as JSON or YAML. A secret that is itself a document shows only now, across the members.
pub(crate) fn masked_document(mut text: String) -> Masked {
    for secret in secrets::ranges(&text).into_iter().rev() {
        if text[secret.clone()].contains(['"', '\'', ',', ':', '\\']) {
            text.replace_range(secret, secrets::PLACEHOLDER);
        }
    }
    Masked(text)
}

/// Like [`masked`], for a task's result. Its exit code and its count of attempts are not secrets, whatever they equal.
pub(crate) fn masked_result(values: &Map) -> Value {
    let mut shown = masked(&values.clone().into());
    if let Value::Map(shown) = &mut shown {
        restore_counts(values, shown);
    }
    shown
}

fn restore_counts(values: &Map, shown: &mut Map) {
    for key in ["rc", "attempts", "retries"] {
        let count = values.get(key).and_then(Value::as_int).filter(|count| key != "rc" || count.abs() < 256);
        if let Some(count) = count.filter(|_| shown.get(key).is_some_and(|it| it.as_int().is_none())) {
            shown.insert(key, count);
        }
    }
}

/// `value` with each secret in it masked.
pub fn masked(value: &Value) -> Value {
    // Decrypting is what makes the plain text a secret, so it comes first.
    let value = value.decrypted().unwrap_or_else(|_| value.clone());
    if secrets::any() { mask(&value) } else { value }
}

fn mask(value: &Value) -> Value {
    match value {
        Value::List(items) => items.iter().map(mask).collect(),
        Value::Map(members) => mask_members(members).into(),
        Value::None | Value::Bool(_) => value.clone(),
        scalar => match secrets::mask(&scalar.to_text()) {
            Cow::Owned(hidden) => hidden.into(),
            Cow::Borrowed(_) => value.clone(),
        },
    }
}

fn mask_members(members: &Map) -> Map {
    let mut hidden = Map::with_capacity(members.len());
    let mut clashes = 1;
    for (key, member) in members.iter() {
        let mut name = mask(key);
        if hidden.lookup(&name).is_some() {
            clashes += 1;
            name = format!("{name} ({clashes})").into();
        }
        // A registered result that `debug` shows has its diff as the module gave it.
        let member = if *key == *"diff" { mask(&without_replaced_secrets(member)) } else { mask(member) };
        hidden.insert(name, member);
    }
    for (whole, lines) in [("stdout", "stdout_lines"), ("stderr", "stderr_lines"), ("content", "content_lines")] {
        let changed = hidden.get_str(whole).filter(|text| Some(*text) != members.get_str(whole));
        if let Some(split) =
            changed.filter(|_| members.contains_key(lines)).map(|text| splitlines(text, false).collect::<Value>())
        {
            hidden.insert(lines, split);
        }
    }
    hidden
}
