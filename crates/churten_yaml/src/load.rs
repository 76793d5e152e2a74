//! Events to values: collections, anchors and merge keys.

use std::collections::HashMap;
use std::ops::Range;

use churten_source::limits::{self, Limit};
use churten_source::{Category, Diagnostic, Result, SourceId, Span, notices};
use churten_value::{List, Map, Text, Value};

use crate::libyaml::{Event, EventKind, Parser, Properties, Style};
use crate::scalar::{self, Tag};
use crate::{DUPLICATE_KEYS, DuplicateKeys, syntax_error};

/// An alias costs nothing to load, but whatever reads the value later walks every copy.
static ALIASED_VALUES: Limit = Limit::new("values repeated by YAML aliases", "CHURTEN_MAX_ALIASED_VALUES", 2_000_000);
/// A long string counts as one more value for each this many bytes.
const BYTES_PER_VALUE: usize = 64;

pub struct Loader<'a> {
    parser: Parser<'a>,
    text: &'a str,
    source: Option<SourceId>,
    trusted: bool,
    /// `None` while the anchor's node is still being read.
    anchors: HashMap<String, Option<Anchored>>,
    /// How many values were read, with aliases expanded, and how many of those came from aliases.
    values: usize,
    aliased: usize,
    depth: usize,
    /// The greatest depth, with aliases expanded, in the node that is being read.
    deepest: usize,
    /// Where the last thing that was read ends.
    end: usize,
}

struct Anchored {
    node: Loaded,
    values: usize,
    height: usize,
}

#[derive(Clone)]
struct Loaded {
    value: Value,
    range: Range<usize>,
}

impl<'a> Loader<'a> {
    pub fn new(text: &'a str, source: Option<SourceId>, trusted: bool) -> Self {
        let (parser, anchors) = (Parser::new(text), HashMap::new());
        Self { parser, text, source, trusted, anchors, values: 0, aliased: 0, depth: 0, deepest: 0, end: 0 }
    }

    pub fn single(mut self) -> Result<Value> {
        let value = if self.next_document()?.is_some() { self.document()? } else { Value::None };
        match self.next_document()? {
            None => Ok(value),
            Some(range) => Err(self
                .error("Expected a single document in the stream but found another document", range)
                .help("remove this `---`, or move what follows it to a file of its own")),
        }
    }

    pub fn all(mut self) -> Result<Vec<Value>> {
        let mut documents = Vec::new();
        while self.next_document()?.is_some() {
            documents.push(self.document()?);
        }
        Ok(documents)
    }

    fn next_document(&mut self) -> Result<Option<Range<usize>>> {
        loop {
            match self.next()? {
                Event { kind: EventKind::DocumentStart, range } => return Ok(Some(range)),
                Event { kind: EventKind::StreamEnd, .. } => return Ok(None),
                _ => {}
            }
        }
    }

    fn document(&mut self) -> Result<Value> {
        self.anchors.clear();
        let event = self.next()?;
        Ok(self.node(event)?.value)
    }

    fn next(&mut self) -> Result<Event> {
        let event = self.parser.next().map_err(|problem| syntax_error::explain(problem, self.text, self.source))?;
        // A block collection ends with no text of its own, wherever the next token happens to be.
        if !(matches!(event.kind, EventKind::End) && event.range.is_empty()) {
            self.end = event.range.end;
        }
        Ok(event)
    }

    /// The next event in a collection, or `None` at its end.
    fn next_member(&mut self) -> Result<Option<Event>> {
        Ok(Some(self.next()?).filter(|event| !matches!(event.kind, EventKind::End)))
    }

    fn node(&mut self, mut event: Event) -> Result<Loaded> {
        let start = event.range.start;
        let Properties { anchor, tag } = match &mut event.kind {
            EventKind::Scalar(properties, ..)
            | EventKind::SequenceStart(properties)
            | EventKind::MappingStart(properties) => std::mem::take(properties),
            EventKind::Alias(name) => return self.alias(name, event.range),
            _ => return Err(self.error("Expected a value", event.range)),
        };
        let tag = tag.map(|name| self.tag(&name, event.range.clone())).transpose()?;
        if let Some(name) = &anchor
            && self.anchors.insert(name.clone(), None).is_some()
        {
            return Err(self.error("Found duplicate anchor", event.range).help("rename one of them"));
        }

        let (values_before, was_trusted) = (self.values, self.trusted);
        let deepest_outside = std::mem::replace(&mut self.deepest, self.depth);
        self.trusted &= tag != Some(Tag::Unsafe);
        let node = Loaded { value: self.content(event, tag)?, range: start..self.end };
        self.trusted = was_trusted;
        if let Some(name) = anchor {
            let (values, height) = (self.values - values_before, self.deepest - self.depth);
            self.anchors.insert(name, Some(Anchored { node: node.clone(), values, height }));
        }
        self.deepest = self.deepest.max(deepest_outside);
        Ok(node)
    }

    fn tag(&self, name: &str, range: Range<usize>) -> Result<Tag> {
        let is_allowed = |tag: &Tag| self.source.is_some() || !matches!(tag, Tag::Unsafe | Tag::Vault);
        Tag::named(name).filter(is_allowed).ok_or_else(|| {
            self.error("Could not determine a constructor for the tag", range)
                .help("if the `!` is part of the value, put the value in quotes")
        })
    }

    fn content(&mut self, Event { kind, range }: Event, tag: Option<Tag>) -> Result<Value> {
        self.values += 1;
        if let EventKind::Scalar(_, text, style) = kind {
            self.values += text.len() / BYTES_PER_VALUE;
            let text = Text::from(text).trusted_if(self.trusted).at(self.span(range.clone()));
            return scalar::read(text, tag, style == Style::Plain).map_err(|message| self.error(&message, range));
        }
        self.depth += 1;
        self.reach(self.depth, range.clone())?;
        let is_sequence = matches!(kind, EventKind::SequenceStart(_));
        let value = if is_sequence { self.sequence(range.start)?.into() } else { self.mapping(range.start)?.into() };
        self.depth -= 1;
        match tag {
            Some(tag) => tag.apply_to_collection(value).map_err(|message| self.error(&message, range)),
            None => Ok(value),
        }
    }

    fn alias(&mut self, name: &str, range: Range<usize>) -> Result<Loaded> {
        let Anchored { node, values, height } = match self.anchors.get(name) {
            Some(Some(anchored)) => anchored,
            Some(None) => return Err(self.error("The alias is inside its own anchor", range)),
            None => {
                let error = self.error("Found undefined alias", range);
                let error = error.help("if the `*` is part of the value, put the value in quotes");
                return Err(error.suggest(name, self.anchors.keys()));
            }
        };
        let (node, depth) = (node.clone(), self.depth + height);
        self.values += values;
        self.aliased += values;
        ALIASED_VALUES.check(self.aliased).map_err(|error| self.place(error, range.clone()))?;
        self.reach(depth, range)?;
        Ok(node)
    }

    fn reach(&mut self, depth: usize, range: Range<usize>) -> Result<()> {
        self.deepest = self.deepest.max(depth);
        limits::NESTING.check(depth).map_err(|error| self.place(error, range))
    }

    fn sequence(&mut self, start: usize) -> Result<List> {
        let (mut items, mut spans) = (Vec::new(), Vec::new());
        while let Some(event) = self.next_member()? {
            let item = self.node(event)?;
            items.push(item.value);
            spans.extend(self.span(item.range));
        }
        Ok(match self.span(start..self.end) {
            Some(span) => List::loaded(items, span, spans),
            None => items.into(),
        })
    }

    fn mapping(&mut self, start: usize) -> Result<Map> {
        let (mut map, mut inherited) = (Map::new(), None);
        while let Some(event) = self.next_member()? {
            let key_range = event.range.clone();
            let key = self.key(event, start)?;
            let event = self.next()?;
            let member = self.node(event)?;
            let is_duplicate = match &key {
                Some(key) => map.insert_at(key, member.value, self.span(member.range)).is_some(),
                None => inherited.replace(self.merge_sources(member)?).is_some(),
            };
            if is_duplicate {
                self.duplicate_key(&key.unwrap_or_else(|| "<<".into()), key_range)?;
            }
        }
        if let Some(mut inherited) = inherited {
            inherited.update(&map);
            map = inherited;
        }
        Ok(map.at(self.span(start..self.end)))
    }

    /// A key, or `None` for the merge key.
    fn key(&mut self, mut event: Event, mapping_start: usize) -> Result<Option<Value>> {
        if let EventKind::Scalar(Properties { tag, .. }, text, style) = &mut event.kind {
            match (tag.as_deref(), text.as_str(), *style) {
                (None, "<<", Style::Plain) | (Some("tag:yaml.org,2002:merge"), ..) => return Ok(None),
                (None, "=", Style::Plain) => *style = Style::SingleQuoted,
                _ => {}
            }
        }
        let key = self.node(event)?;
        if !matches!(key.value, Value::List(_) | Value::Map(_)) {
            return Ok(Some(key.value));
        }
        Err(match syntax_error::unquoted_template(self.text, mapping_start) {
            Some(hint) => hint.apply(self.text, self.source),
            None => {
                self.error("While constructing a mapping found unhashable key", key.range).help("a key is a scalar")
            }
        })
    }

    /// What `<<` brings in. Of several mappings, an earlier one wins.
    fn merge_sources(&self, sources: Loaded) -> Result<Map> {
        let listed = sources.value.as_list().map_or(std::slice::from_ref(&sources.value), |list| list);
        listed.iter().rev().try_fold(Map::new(), |mut merged, source| {
            merged.update(source.as_map().ok_or_else(|| {
                let found = source.kind();
                self.error(&format!("Expected a mapping for merging, but found {found}"), sources.range.clone())
            })?);
            Ok(merged)
        })
    }

    fn duplicate_key(&self, key: &Value, range: Range<usize>) -> Result<()> {
        // The keys of computed text are values like any other.
        let name = if self.source.is_some() { format!(" {key:?}") } else { String::new() };
        let message = format!("Found duplicate mapping key{name}");
        match DUPLICATE_KEYS.get().copied().unwrap_or_default() {
            DuplicateKeys::Error => return Err(self.error(&message, range).help("remove or rename one of them")),
            DuplicateKeys::Warn => {
                notices::warn(
                    Diagnostic::warning(message + ".").at(self.span(range)).help("only the last value counts"),
                );
            }
            DuplicateKeys::Ignore => {}
        }
        Ok(())
    }

    fn span(&self, range: Range<usize>) -> Option<Span> {
        self.source.map(|source| source.span(range))
    }

    fn error(&self, message: &str, range: Range<usize>) -> Diagnostic {
        syntax_error::located(message, range, self.text, self.source)
    }

    fn place(&self, error: Diagnostic, range: Range<usize>) -> Diagnostic {
        error.category(Category::Parse).at(self.span(range))
    }
}
