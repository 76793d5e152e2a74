//! Writing YAML, byte for byte as PyYAML does on libyaml.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ffi::{CStr, CString};

use base64::Engine;
use churten_source::{Diagnostic, Result};
use churten_value::Value;

use crate::libyaml::{Emitter, Layout, Style};
use crate::node::{self, Node};
use crate::resolve::{Kind, resolve};

/// The options of PyYAML's `dump`. The defaults are those of the `to_yaml` filter.
#[derive(Clone, Debug)]
pub struct DumpOptions {
    pub layout: Layout,
    /// Whether collections are written in brackets. With `None`, those that hold only plain scalars are.
    pub flow: Option<bool>,
    pub style: Style,
    /// Writes strings of several lines as `|` blocks where YAML allows it, as task results are shown.
    pub literal_blocks: bool,
    pub sort_keys: bool,
    pub explicit_start: bool,
    pub explicit_end: bool,
    pub version: Option<(i32, i32)>,
}

impl Default for DumpOptions {
    fn default() -> Self {
        Self {
            layout: Layout::default(),
            flow: None,
            style: Style::Plain,
            literal_blocks: false,
            sort_keys: true,
            explicit_start: false,
            explicit_end: false,
            version: None,
        }
    }
}

impl DumpOptions {
    /// No brackets, as `to_nice_yaml` and Ansible's commands write.
    pub fn block(indent: i32) -> Self {
        Self { layout: Layout { indent, ..Layout::default() }, flow: Some(false), ..Self::default() }
    }
}

/// Vault values stay encrypted, under a `!vault` tag.
pub fn dump(value: &Value, options: &DumpOptions) -> Result<String> {
    dump_node(&value.into(), options)
}

pub fn dump_node(node: &Node, options: &DumpOptions) -> Result<String> {
    write(node, options).map_err(|problem| Diagnostic::error(problem).context("cannot write YAML"))
}

fn write(node: &Node, options: &DumpOptions) -> Result<String, String> {
    let mut survey = Survey::default();
    survey.visit(node, options.sort_keys);
    let stand_in = (1..=6).chain(14..=26).find(|code| !survey.control_codes.contains(code)).unwrap_or(1);
    let emitter = Emitter::new(&options.layout);
    let astral = Astral { stand_in, hidden: Vec::new() };
    let mut writer = Writer { emitter, options, anchors: survey.anchors, written: HashSet::new(), astral };
    writer.emitter.start(options.explicit_start, options.version)?;
    writer.node(node)?;
    Ok(writer.astral.restore(writer.emitter.finish(options.explicit_end)?))
}

/// What must be known of the whole tree before its first line is written.
#[derive(Default)]
struct Survey {
    seen: HashSet<usize>,
    anchors: HashMap<usize, CString>,
    /// The codes that [`Astral`] cannot use, since the text has that very sequence.
    control_codes: HashSet<u8>,
}

impl Survey {
    fn visit(&mut self, node: &Node, sort_keys: bool) {
        if let Node::Scalar(Value::Str(text)) = node
            && (text.contains('\u{fffe}') || text.contains("\\uFFFE"))
        {
            let occurs = |code: &u8| Astral::spellings(*code).iter().any(|spelling| text.contains(spelling));
            self.control_codes.extend((1..=26).filter(occurs));
        }
        match node.identity() {
            Some(identity) if !self.seen.insert(identity) => {
                let name = CString::new(format!("id{:03}", self.anchors.len() + 1)).unwrap_or_default();
                self.anchors.entry(identity).or_insert(name);
            }
            _ => node.children(sort_keys).into_iter().for_each(|child| self.visit(child, sort_keys)),
        }
    }
}

/// The C libyaml escapes characters beyond U+FFFF, such as emoji, and its Rust port does not. So the port gets two
/// unprintable characters for each, which take as many bytes, and as many columns once they are escaped.
struct Astral {
    stand_in: u8,
    hidden: Vec<char>,
}

impl Astral {
    /// The stand-in as it is, and as libyaml writes it.
    fn spellings(code: u8) -> [String; 2] {
        [format!("\u{fffe}{}", char::from(code)), format!("\\uFFFE\\x{code:02X}")]
    }

    fn hide<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        let is_astral = |letter: char| letter > '\u{ffff}';
        if text.is_ascii() || !text.contains(is_astral) {
            return text.into();
        }
        self.hidden.extend(text.chars().filter(|letter| is_astral(*letter)));
        text.replace(is_astral, &Self::spellings(self.stand_in)[0]).into()
    }

    fn restore(&self, output: String) -> String {
        if self.hidden.is_empty() {
            return output;
        }
        let escapes = self.hidden.iter().map(|letter| format!("\\U{:08X}", u32::from(*letter))).chain([String::new()]);
        output
            .split(&Self::spellings(self.stand_in)[1])
            .zip(escapes)
            .map(|(text, escape)| [text, &escape].concat())
            .collect()
    }
}

struct Writer<'a> {
    emitter: Emitter,
    options: &'a DumpOptions,
    anchors: HashMap<usize, CString>,
    written: HashSet<usize>,
    astral: Astral,
}

impl Writer<'_> {
    fn node(&mut self, node: &Node) -> Result<(), String> {
        let anchor = node.identity().and_then(|identity| Some((identity, self.anchors.get(&identity)?.as_c_str())));
        if let Some((identity, name)) = anchor
            && !self.written.insert(identity)
        {
            return self.emitter.alias(name);
        }
        let (anchor, children) = (anchor.map(|(_, name)| name), node.children(self.options.sort_keys));
        let is_plain = |child: &&Node| matches!(child, Node::Scalar(scalar) if self.style_of(scalar) == Style::Plain);
        let flow = self.options.flow.unwrap_or_else(|| children.iter().all(is_plain));
        match node {
            Node::Scalar(scalar) => return self.scalar(scalar),
            Node::Binary(bytes) => return self.binary(bytes),
            Node::Sequence(_) => self.emitter.sequence_start(anchor, flow)?,
            Node::Mapping(_) => self.emitter.mapping_start(anchor, flow)?,
        }
        children.into_iter().try_for_each(|child| self.node(child))?;
        if matches!(node, Node::Sequence(_)) { self.emitter.sequence_end() } else { self.emitter.mapping_end() }
    }

    fn style_of(&self, scalar: &Value) -> Style {
        const LINE_BREAKS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
        match scalar {
            Value::Vault(_) => Style::Literal,
            Value::Str(text) if self.options.literal_blocks && text.contains(LINE_BREAKS) => Style::Literal,
            _ => self.options.style,
        }
    }

    fn scalar(&mut self, scalar: &Value) -> Result<(), String> {
        let text = node::spelling(scalar);
        let (tag, implicit): (&CStr, _) = match scalar {
            Value::None => (c"tag:yaml.org,2002:null", [true, false]),
            Value::Bool(_) => (c"tag:yaml.org,2002:bool", [true, false]),
            Value::Int(_) | Value::BigInt(_) => (c"tag:yaml.org,2002:int", [true, false]),
            Value::Float(_) => (c"tag:yaml.org,2002:float", [true, false]),
            Value::Date(_) | Value::DateTime(_) => (c"tag:yaml.org,2002:timestamp", [true, false]),
            Value::Vault(_) => (c"!vault", [false, false]),
            _ => (c"tag:yaml.org,2002:str", [resolve(&text) == Kind::Str, true]),
        };
        let style = self.style_of(scalar);
        self.emitter.scalar(tag, &self.astral.hide(&text), implicit, style)
    }

    fn binary(&mut self, bytes: &[u8]) -> Result<(), String> {
        let lines: String = bytes.chunks(57).map(|line| base64::prelude::BASE64_STANDARD.encode(line) + "\n").collect();
        self.emitter.scalar(c"tag:yaml.org,2002:binary", &lines, [false, false], Style::Literal)
    }
}
