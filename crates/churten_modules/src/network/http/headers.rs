//! Headers, and the parameters inside their values.

use churten_pystd::urllib::unquote;
use churten_value::bytes;

/// Names and values, in order. Case does not count in a name.
#[derive(Clone, Default)]
pub struct Headers(pub Vec<(String, String)>);

impl Headers {
    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn first(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.first(name).is_some()
    }

    pub fn has(&self, name: &str, value: &str) -> bool {
        self.all(name).any(|known| known.eq_ignore_ascii_case(value))
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.remove(name);
        self.0.push((name.to_owned(), value.into()));
    }

    pub fn set_default(&mut self, name: &str, value: impl Into<String>) {
        if !self.contains(name) {
            self.set(name, value);
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(known, _)| !known.eq_ignore_ascii_case(name));
    }
}

/// A header's bytes are Latin-1 to Python.
pub(super) fn decode(value: &[u8]) -> String {
    value.iter().copied().map(char::from).collect()
}

/// Latin-1 where that can hold the text, and otherwise UTF-8.
pub(super) fn encode(value: &str) -> Vec<u8> {
    let latin1: Result<Vec<u8>, _> = value.chars().map(u8::try_from).collect();
    latin1.unwrap_or_else(|_| bytes::encode(value).into_owned())
}

/// The value of `name` in a header such as `attachment; filename="a; b.txt"`, or of RFC 8187's `name*`.
pub fn parameter(header: &str, name: &str) -> Option<String> {
    let fields = split_fields(header, ';');
    field(&fields, name).or_else(|| {
        let extended = field(&fields, &format!("{name}*"))?;
        let (charset, rest) = extended.split_once('\'')?;
        let (_language, escaped) = rest.split_once('\'')?;
        let raw = unquote(escaped);
        Some(if charset.eq_ignore_ascii_case("utf-8") { bytes::decode(&raw).into_owned() } else { decode(&raw) })
    })
}

/// Splits at each `separator` that is not inside quotes.
pub(super) fn split_fields(header: &str, separator: char) -> Vec<&str> {
    let mut is_quoted = false;
    let mut is_escaped = false;
    let fields = header.split(|letter| {
        if std::mem::take(&mut is_escaped) {
            return false;
        }
        is_escaped = is_quoted && letter == '\\';
        is_quoted ^= letter == '"';
        !is_quoted && letter == separator
    });
    fields.map(str::trim).collect()
}

/// The value of the first field of the form `name=value`, without its quotes.
pub(super) fn field(fields: &[&str], name: &str) -> Option<String> {
    let mut pairs = fields.iter().filter_map(|field| field.split_once('='));
    let value = pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?.1.trim();
    Some(match value.strip_prefix('"').and_then(|value| value.strip_suffix('"')) {
        Some(quoted) => quoted.replace(r"\\", r"\").replace(r#"\""#, "\""),
        None => value.to_owned(),
    })
}
