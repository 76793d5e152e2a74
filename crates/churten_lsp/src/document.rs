//! Between the protocol's places and ours: URIs and paths, UTF-16 columns and byte offsets.

use std::ffi::OsString;
use std::ops::Range;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use churten_source::Span;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde_json::{Value, json};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-').remove(b'~');

/// A file as the editor has it.
#[derive(Clone, Copy)]
pub(crate) struct Document<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

/// `None` for what is not a file. Links in its directories are resolved, as they are in the working directory.
pub(crate) fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file://")?;
    let path = PathBuf::from(OsString::from_vec(percent_decode_str(&rest[rest.find('/')?..]).collect()));
    let resolved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    Some(resolved().unwrap_or(path))
}

pub(crate) fn uri_of(path: &Path) -> String {
    format!("file://{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED))
}

impl Document<'_> {
    pub fn of(span: Span) -> Self {
        Self { path: span.path(), text: span.source.get().text() }
    }

    /// A position past the end of a line means that end.
    pub fn offset(self, position: &Value) -> Option<usize> {
        let (line, column) = (position["line"].as_u64()? as usize, position["character"].as_u64()? as usize);
        let start: usize = self.text.split_inclusive('\n').take(line).map(str::len).sum();
        let line = self.text[start..].lines().next().unwrap_or_default();
        let mut units = 0;
        for (offset, character) in line.char_indices() {
            if units >= column {
                return Some(start + offset);
            }
            units += character.len_utf16();
        }
        Some(start + line.len())
    }

    fn position(self, offset: usize) -> Value {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        json!({"line": before.matches('\n').count(), "character": last_line.encode_utf16().count()})
    }

    pub fn range(self, range: Range<usize>) -> Value {
        json!({"start": self.position(range.start), "end": self.position(range.end)})
    }

    pub fn location(self, range: Range<usize>) -> Value {
        json!({"uri": uri_of(self.path), "range": self.range(range)})
    }
}
