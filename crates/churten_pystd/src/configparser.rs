//! INI files as Python's `configparser` reads them by default. Unlike in `ansible.cfg`, no comment follows a value.

use churten_source::limits::Limit;
use churten_source::{Diagnostic, Result};
use churten_value::{Map, Value};

/// The section whose keys all others inherit.
const INHERITED: &str = "DEFAULT";
const MAX_REFERENCES: usize = 10;
/// References can multiply, so that a short file would fill the memory.
static VALUE_SIZE: Limit = Limit::new("bytes in one INI value", "CHURTEN_MAX_INI_VALUE", 16 << 20);

#[derive(Clone, Copy)]
pub struct Dialect {
    pub case_sensitive: bool,
    pub allow_no_value: bool,
    pub interpolation: bool,
}

impl Dialect {
    /// That of `ConfigParser()`.
    pub const DEFAULT: Self = Self { case_sensitive: false, allow_no_value: false, interpolation: true };

    fn key(self, written: &str) -> String {
        if self.case_sensitive { written.into() } else { written.to_lowercase() }
    }
}

pub struct Document {
    /// A map of keys for each name.
    sections: Map,
    dialect: Dialect,
}

pub struct Section {
    entries: Map,
    dialect: Dialect,
}

impl Document {
    /// Keys before any header belong to the `implied` section. An error has its line.
    pub fn parse(text: &str, implied: Option<&str>, dialect: Dialect) -> Result<Self, (usize, &'static str)> {
        let mut sections = Map::from_iter(implied.into_iter().chain([INHERITED]).map(|name| (name, Map::new())));
        let mut current = implied;
        let is_comment = |line: &str| line.trim_start().starts_with(['#', ';']);
        let mut lines = text.lines().zip(1..).filter(|(line, _)| !is_comment(line)).peekable();
        while let Some((line, number)) = lines.find(|(line, _)| !line.trim().is_empty()) {
            let header = line.trim().strip_prefix('[').and_then(|rest| rest.rsplit_once(']'));
            if let Some((name, _)) = header.filter(|(name, _)| !name.is_empty()) {
                if name != INHERITED && sections.insert(name, Map::new()).is_some() {
                    return Err((number, "Duplicate section"));
                }
                current = Some(name);
                continue;
            }
            let Some(Value::Map(entries)) = current.and_then(|name| sections.get_mut(name)) else {
                return Err((number, "A key comes before any [section]"));
            };
            let (key, value) = match line.split_once(['=', ':']) {
                Some((key, first)) if !key.trim().is_empty() => {
                    let goes_on = |(next, _): &(&str, _)| next.trim().is_empty() || indent(next) > indent(line);
                    let more = std::iter::from_fn(|| lines.next_if(goes_on)).map(|(line, _)| line.trim());
                    (key, [first.trim()].into_iter().chain(more).collect::<Vec<_>>().join("\n").trim_end().into())
                }
                None if dialect.allow_no_value => (line, Value::None),
                _ => return Err((number, "Expected `key = value`")),
            };
            if entries.insert(dialect.key(key.trim()), value).is_some() {
                return Err((number, "Duplicate option"));
            }
        }
        Ok(Self { sections, dialect })
    }

    /// Each section's own entries as they are written, `[DEFAULT]` first.
    pub fn into_raw(self) -> Map {
        self.sections
    }

    /// The sections, other than `[DEFAULT]`.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.sections.names().filter(|name| *name != INHERITED)
    }

    pub fn section(&self, name: &str) -> Option<Section> {
        let mut entries = self.sections.get(INHERITED)?.as_map()?.clone();
        entries.update(self.sections.get(name)?.as_map()?);
        Some(Section { entries, dialect: self.dialect })
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

impl Section {
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.names()
    }

    pub fn get(&self, key: &str) -> Result<Option<Value>> {
        match self.entries.get(&self.dialect.key(key)) {
            Some(Value::Str(text)) if self.dialect.interpolation => {
                let mut expanded = String::new();
                self.expand(text, 0, &mut expanded, &mut 0)
                    .map_err(|error| error.context(format_args!("the value of '{key}'")))?;
                Ok(Some(expanded.into()))
            }
            found => Ok(found.cloned()),
        }
    }

    /// `read` counts the bytes of every value that is gone through, since references to empty values multiply too.
    fn expand(&self, mut text: &str, depth: usize, expanded: &mut String, read: &mut usize) -> Result<()> {
        *read += text.len();
        VALUE_SIZE.check(*read)?;
        while let Some((before, after)) = text.split_once('%') {
            *expanded += before;
            if let Some(rest) = after.strip_prefix('%') {
                expanded.push('%');
                text = rest;
                continue;
            }
            let (key, rest) =
                after.strip_prefix('(').and_then(|reference| reference.split_once(")s")).ok_or_else(|| {
                    Diagnostic::error("'%' must be followed by '%' or '(key)s'")
                        .help("to read it as it is, add `interpolation=false`")
                })?;
            match self.entries.get_str(&self.dialect.key(key)) {
                Some(_) if depth >= MAX_REFERENCES => return Err(Diagnostic::error("it refers to itself")),
                Some(value) => self.expand(value, depth + 1, expanded, read)?,
                None => {
                    return Err(Diagnostic::error("it refers with `%(…)s` to a key that the section does not have"));
                }
            }
            text = rest;
        }
        *expanded += text;
        Ok(())
    }
}
