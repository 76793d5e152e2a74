//! `ansible.cfg`, in the dialect of Python's `configparser`.

use std::path::Path;

use churten_pystd::text::splitlines_ascii;
use churten_source::{Category, Diagnostic, Result, Source, SourceId, Span};
use churten_value::{Map, Text, Value};

/// The section whose keys every other section inherits.
const INHERITED: &str = "DEFAULT";

/// A parsed configuration file.
#[derive(Clone, Debug)]
pub struct ConfigFile {
    source: SourceId,
    /// Maps of trusted strings, by section.
    sections: Map,
}

impl ConfigFile {
    pub fn read(path: &Path) -> Result<Self> {
        let shown = path.display();
        let refuse = |message: String| Diagnostic::error(message).category(Category::Options);
        let extension = path.extension().map(|ending| format!(".{}", ending.display())).unwrap_or_default();
        if !matches!(extension.to_lowercase().as_str(), ".cfg" | ".ini") {
            return Err(refuse(format!("Unsupported configuration file extension for {shown}: {extension}"))
                .help("give the file a name that ends in .cfg or .ini"));
        }
        let bytes = churten_source::read_file(path).map_err(|cause| refuse(format!("cannot read {shown}: {cause}")))?;
        let text =
            String::from_utf8(bytes).map_err(|_| refuse(format!("{shown} is not UTF-8")).help("save it as UTF-8"))?;
        Self::parse(path, text.strip_prefix('\u{feff}').unwrap_or(&text))
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let mut parser = Parser { source: Source::file(path, text).register(), sections: Vec::new(), indent: 0 };
        let mut offset = 0;
        for line in splitlines_ascii(text, true) {
            parser.line(line, offset).map_err(|error| {
                error
                    .context(format_args!("Error reading config file ({})", path.display()))
                    .category(Category::Options)
            })?;
            offset += line.len();
        }
        Ok(Self { source: parser.source, sections: parser.sections.into_iter().map(Section::finish).collect() })
    }

    pub fn path(&self) -> &'static Path {
        self.source.get().path()
    }

    /// The value of `section.key`.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let (section, key) = name.rsplit_once('.')?;
        self.sections.get(section)?.get(key).or_else(|| self.sections.get(INHERITED)?.get(key))
    }

    /// Each section's name and entries.
    pub fn sections(&self) -> impl Iterator<Item = (&Text, &Map)> {
        let sections = self.sections.iter().filter_map(|(name, entries)| Some((name.as_text()?, entries.as_map()?)));
        sections.filter(|(name, _)| name.as_str() != INHERITED)
    }
}

struct Parser {
    source: SourceId,
    sections: Vec<Section>,
    /// Of the last key's line. Lines that are indented further go on with its value.
    indent: usize,
}

struct Section {
    name: Text,
    entries: Vec<(String, String, Span)>,
}

impl Parser {
    fn line(&mut self, line: &str, offset: usize) -> Result<()> {
        let indent = line.len() - line.trim_start().len();
        let content = without_comment(line).trim();
        let span = self.source.span(offset + indent..offset + indent + content.len());
        let open_value = self.sections.last_mut().and_then(|section| section.entries.last_mut());
        match open_value {
            Some((_, value, _)) if line.trim().is_empty() => value.push('\n'),
            _ if content.is_empty() => {}
            Some((_, value, _)) if indent > self.indent => value.extend(["\n", content]),
            _ => {
                self.indent = indent;
                let header = content.strip_prefix('[').and_then(|rest| rest.rsplit_once(']'));
                return match header {
                    Some((name, _)) if !name.is_empty() => self.section(name, span),
                    _ => self.entry(content, span),
                }
                .map_err(|error| error.at(span));
            }
        }
        Ok(())
    }

    fn section(&mut self, name: &str, span: Span) -> Result<()> {
        if let Some(earlier) = self.sections.iter().find(|section| section.name == name) {
            return Err(Diagnostic::error(format!("section '{name}' already exists"))
                .note_at("the first is", earlier.name.span())
                .help("join the two sections"));
        }
        self.sections.push(Section { name: Text::from(name).at(span), entries: Vec::new() });
        Ok(())
    }

    fn entry(&mut self, content: &str, span: Span) -> Result<()> {
        let Some(section) = self.sections.last_mut() else {
            return Err(Diagnostic::error("this line comes before any section").help("put `[defaults]` above it"));
        };
        let Some((key, value)) = content.split_once(['=', ':']).filter(|(key, _)| !key.is_empty()) else {
            return Err(Diagnostic::error("expected `key = value` or `[section]`"));
        };
        let key = key.trim().to_lowercase();
        if let Some((_, _, earlier)) = section.entries.iter().find(|(other, ..)| *other == key) {
            return Err(Diagnostic::error(format!("option '{key}' in section '{}' already exists", section.name))
                .note_at("the first is", *earlier)
                .help("remove one of them"));
        }
        section.entries.push((key, value.trim().to_owned(), span));
        Ok(())
    }
}

impl Section {
    fn finish(self) -> (Text, Map) {
        let entry = |(key, value, span): (String, String, Span)| (key, Text::from(value.trim_end()).trusted().at(span));
        (self.name, self.entries.into_iter().map(entry).collect())
    }
}

/// `#` starts a comment only at the start of a line; `;` does after any space too.
fn without_comment(line: &str) -> &str {
    if line.trim_start().starts_with(['#', ';']) {
        return "";
    }
    let start = line.match_indices(';').find(|(at, _)| line[..*at].ends_with(char::is_whitespace));
    start.map_or(line, |(at, _)| &line[..at])
}
