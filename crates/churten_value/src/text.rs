//! Strings, with what is known about where they came from.

use std::borrow::{Borrow, Cow};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use churten_source::Span;

use crate::bytes;

/// A shared string. Its origin and trust travel with it, and take no part in comparing or hashing.
/// `Text::from` makes an untrusted one.
#[derive(Clone, Default)]
pub struct Text {
    text: Arc<str>,
    span: Option<Span>,
    trust: Trust,
    cast: Option<Cast>,
    is_markup: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Trust {
    #[default]
    Untrusted,
    Literal,
    Template,
}

/// The type that a YAML tag such as `!!int` asks of a template's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    Int,
    Float,
    Bool,
    Str,
}

impl Text {
    /// Text from bytes that need not be UTF-8; [`Text::to_bytes`] gives them back.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        bytes::decode(bytes).into()
    }

    pub fn to_bytes(&self) -> Cow<'_, [u8]> {
        bytes::encode(self)
    }

    pub fn to_path(&self) -> PathBuf {
        bytes::to_path(self)
    }

    /// Allows the text to be a template or an expression. Only what the user wrote may be trusted.
    pub fn trusted(self) -> Self {
        let has_markup = self.starts_with("#jinja2:")
            || self.match_indices('{').any(|(at, _)| matches!(self.as_bytes().get(at + 1), Some(b'{' | b'%' | b'#')));
        Self { trust: if has_markup { Trust::Template } else { Trust::Literal }, ..self }
    }

    pub fn trusted_if(self, trusted: bool) -> Self {
        if trusted { self.trusted() } else { self.untrusted() }
    }

    pub fn untrusted(self) -> Self {
        Self { trust: Trust::Untrusted, cast: None, ..self }
    }

    /// Records where the text is written, quotes included.
    pub fn at(self, span: impl Into<Option<Span>>) -> Self {
        Self { span: span.into(), ..self }
    }

    pub fn with_cast(self, cast: Cast) -> Self {
        Self { cast: Some(cast), ..self }
    }

    /// Marks the text as HTML that is escaped already.
    pub fn markup(self) -> Self {
        Self { is_markup: true, ..self }
    }

    pub fn is_markup(&self) -> bool {
        self.is_markup
    }

    /// A piece cut from this text, such as the value of a `k=v` pair, with the same trust and origin.
    pub fn derive(&self, piece: impl Into<Text>) -> Self {
        piece.into().trusted_if(self.is_trusted()).at(self.span)
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_trusted(&self) -> bool {
        self.trust != Trust::Untrusted
    }

    /// Whether the text is trusted and has template markup.
    pub fn is_template(&self) -> bool {
        self.trust == Trust::Template
    }

    pub fn span(&self) -> Option<Span> {
        self.span
    }

    pub fn cast(&self) -> Option<Cast> {
        self.cast
    }
}

impl From<Arc<str>> for Text {
    fn from(text: Arc<str>) -> Self {
        Self { text, span: None, trust: Trust::Untrusted, cast: None, is_markup: false }
    }
}

macro_rules! text_from {
    ($($source:ty),*) => {$(
        impl From<$source> for Text {
            fn from(text: $source) -> Self {
                Arc::<str>::from(&*text).into()
            }
        }
    )*};
}
text_from!(&str, String, Cow<'_, str>);

impl From<&String> for Text {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<&Text> for Text {
    fn from(text: &Text) -> Self {
        text.clone()
    }
}

impl From<&Path> for Text {
    fn from(path: &Path) -> Self {
        bytes::from_path(path).into()
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        &self.text
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Text {}

impl PartialEq<str> for Text {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl PartialEq<&str> for Text {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Text {
    fn cmp(&self, other: &Self) -> Ordering {
        self.text.cmp(&other.text)
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
