//! The INI format: `[group]`, `[group:vars]` and `[group:children]`.

use churten_pystd::ast::literal_eval;
use churten_pystd::{shlex, text};
use churten_source::{Diagnostic, Result, SourceId, Span};
use churten_value::{Map, Text, Value};
use foldhash::HashMap;

use super::reading::add_hosts;
use crate::{Address, GroupId, Inventory};

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Hosts,
    Vars,
    Children,
}

/// A group that is used before its own section.
struct Promised {
    /// Its parents; none if it was only given variables.
    parents: Vec<GroupId>,
    first_use: Span,
}

struct Parser<'a> {
    inventory: &'a mut Inventory,
    group: GroupId,
    section: Section,
    promised: HashMap<String, Promised>,
}

pub(super) fn read(source: SourceId, inventory: &mut Inventory) -> Result<()> {
    if source.get().text().chars().take(8).filter(|letter| *letter == '\0').count() >= 2 {
        return Err(Diagnostic::parse_error("The file seems to be UTF-16.").help("save it as UTF-8"));
    }
    let mut parser =
        Parser { inventory, group: GroupId::UNGROUPED, section: Section::Hosts, promised: HashMap::default() };
    let mut offset = 0;
    for whole in text::splitlines(source.get().text(), true) {
        let line = text::strip(whole.trim_start_matches('\u{feff}'));
        if !line.is_empty() && !line.starts_with(['#', ';']) {
            let start = offset + whole.find(line).unwrap_or(0);
            let span = source.span(start..start + line.len());
            parser.line(line, span).map_err(|error| error.at(span))?;
        }
        offset += whole.len();
    }
    parser.finish()
}

impl Parser<'_> {
    fn line(&mut self, line: &str, span: Span) -> Result<()> {
        if let Some((name, section)) = header(line) {
            return self.open(name, section, span);
        }
        if line.starts_with('[') && line.ends_with(']') {
            return Err(Diagnostic::parse_error(format!("Invalid section entry: '{line}'"))
                .help("a section's name has no spaces or brackets, and at most one colon"));
        }
        match self.section {
            Section::Hosts => self.hosts(line, span),
            Section::Vars => self.variable(line, span),
            Section::Children => self.child(line, span),
        }
    }

    fn open(&mut self, name: &str, section: Option<&str>, span: Span) -> Result<()> {
        self.section = match section {
            None | Some("hosts") => Section::Hosts,
            Some("vars") => Section::Vars,
            Some("children") => Section::Children,
            Some(other) => {
                return Err(Diagnostic::parse_error(format!("Section [{name}:{other}] has unknown type: {other}"))
                    .suggest(other, ["vars", "children"]));
            }
        };
        let name = self.inventory.allowed_group_name(name);
        let is_new = self.inventory.find_group(&name).is_none();
        self.group = self.inventory.add_group(&name)?;
        if self.section != Section::Vars {
            for parent in self.promised.remove(&name).into_iter().flat_map(|promised| promised.parents) {
                self.inventory.add_child(parent, self.group)?;
            }
        } else if is_new {
            self.promised.entry(name).or_insert(Promised { parents: Vec::new(), first_use: span });
        }
        Ok(())
    }

    fn hosts(&mut self, line: &str, span: Span) -> Result<()> {
        let words = shlex::split_with_comments(line)
            .map_err(|cause| Diagnostic::parse_error(format!("Error parsing host definition: {cause}")))?;
        let Some(((pattern, _), assignments)) = words.split_first() else { return Ok(()) };
        let refuse =
            |reason| Err(Diagnostic::parse_error(format!("Invalid host pattern '{pattern}' supplied, {reason}")));
        if pattern == "---" {
            return refuse("`---` starts a YAML document, and this file is being read as INI");
        } else if pattern.ends_with(':') && Address::lenient(pattern).port.is_none() {
            return refuse("a host cannot end in `:`: add the port, or remove the colon");
        }
        let mut vars = Map::new();
        for (assignment, place) in assignments {
            let Some((name, value)) = assignment.split_once('=') else {
                let error =
                    Diagnostic::parse_error("Expected key=value host variable assignment, got a word without `=`");
                return Err(error.at(span.slice(place.clone())).help("put quotes around a value that has spaces"));
            };
            let start = line[place.clone()].find('=').map_or(0, |at| at + 1);
            let span = span.slice(place.start + start..place.end);
            vars.insert_at(name, literal_or_text(value, span), Some(span));
        }
        add_hosts(self.inventory, pattern, self.group, &vars)
    }

    fn variable(&mut self, line: &str, span: Span) -> Result<()> {
        let Some((name, value)) = line.split_once('=') else {
            return Err(Diagnostic::parse_error("Expected key=value, got a line without `=`"));
        };
        let (name, value) = (text::strip(name), text::strip(value));
        let name = Text::from(name).at(span.slice(0..name.len()));
        let span = span.slice(line.len() - value.len()..line.len());
        self.inventory.set_group_variable(self.group, &name.into(), literal_or_text(value, span), Some(span));
        Ok(())
    }

    fn child(&mut self, line: &str, span: Span) -> Result<()> {
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        if name.contains([':', ']']) || !is_comment(rest) {
            return Err(Diagnostic::parse_error("Expected group name, got a line with more on it")
                .help("a `:children` section lists groups; hosts and variables have sections of their own"));
        }
        let name = self.inventory.allowed_group_name(name);
        match self.inventory.find_group(&name) {
            Some(child) => self.inventory.add_child(self.group, child).map(drop),
            None => {
                let promised = self.promised.entry(name).or_insert(Promised { parents: Vec::new(), first_use: span });
                promised.parents.push(self.group);
                Ok(())
            }
        }
    }

    fn finish(self) -> Result<()> {
        let Some((name, promised)) = self.promised.iter().min_by_key(|(_, promised)| promised.first_use) else {
            return Ok(());
        };
        let message = match promised.parents.last().map(|&parent| self.inventory.group(parent).name()) {
            Some(parent) => format!("Section [{parent}:children] includes undefined group '{name}'."),
            None => format!("[{name}:vars] is for a group that does not exist: add a section [{name}]"),
        };
        let others =
            self.inventory.groups().map(|id| self.inventory.group(id).name()).filter(|other| other.as_str() != name);
        let error = Diagnostic::parse_error(message).at(promised.first_use);
        Err(error.help(format!("add a section [{name}]; it may be empty")).suggest(name, others))
    }
}

/// The group's name in `[name]` or `[name:section]`, and the section.
fn header(line: &str) -> Option<(&str, Option<&str>)> {
    let (inside, rest) = line.strip_prefix('[')?.split_once(']')?;
    let (name, section) = inside.split_once(':').map_or((inside, None), |(name, section)| (name, Some(section)));
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_name = !name.is_empty() && !name.contains(char::is_whitespace);
    (is_name && section.is_none_or(is_word) && is_comment(rest)).then_some((name, section))
}

fn is_comment(text: &str) -> bool {
    matches!(text.trim_start().chars().next(), None | Some('#'))
}

/// A value that is a Python literal has that literal's type.
fn literal_or_text(text: &str, span: Span) -> Value {
    literal_eval(text, Some(span)).unwrap_or_else(|| Text::from(text).trusted().at(span).into())
}
