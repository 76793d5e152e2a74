//! YAML 1.1 as ansible-core reads and writes it: text to values that know where they are written, and back.
//!
//! This crate knows nothing of playbooks, and opens no file. Whether strings may be templates is the caller's choice.

mod dump;
mod json;
mod libyaml;
mod load;
mod node;
mod resolve;
mod scalar;
mod syntax_error;
mod timestamp;

use std::sync::OnceLock;

use churten_source::{Result, SourceId, secrets};
use churten_value::Value;

pub use dump::{DumpOptions, dump, dump_node};
pub use json::unwrap_marked;
pub use libyaml::{Layout, Style};
pub use node::{Collection, Node};

/// What a key that a mapping has twice leads to. Unless it is an error, the last value counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DuplicateKeys {
    #[default]
    Warn,
    Error,
    Ignore,
}

static DUPLICATE_KEYS: OnceLock<DuplicateKeys> = OnceLock::new();

/// Applies the setting `DUPLICATE_YAML_DICT_KEY` to the whole process. Only the first call counts.
pub fn set_duplicate_keys(policy: DuplicateKeys) {
    DUPLICATE_KEYS.get_or_init(|| policy);
}

/// Loads a playbook or data file: as JSON if it is that, and otherwise as YAML. An empty one is null.
///
/// The values of a [secret](churten_source::Source::secret) source are masked in output from then on.
pub fn load(source: SourceId, trusted: bool) -> Result<Value> {
    let as_json = json::may_be_json(source.get().text()).then(|| load_json(source, trusted).ok());
    as_json.flatten().map_or_else(|| load_yaml(source, trusted), Ok)
}

/// Like [`load`], for a source that must be JSON.
pub fn load_json(source: SourceId, trusted: bool) -> Result<Value> {
    json::load(source, trusted).inspect(|value| mask_if_secret(source, value))
}

/// Like [`load`], with no attempt at JSON.
pub fn load_yaml(source: SourceId, trusted: bool) -> Result<Value> {
    load::Loader::new(source.get().text(), Some(source), trusted)
        .single()
        .inspect(|value| mask_if_secret(source, value))
}

/// Reads text that was computed, so that its values have no origin and `!unsafe` and `!vault` are unknown.
pub fn parse(text: &str, trusted: bool) -> Result<Value> {
    load::Loader::new(text, None, trusted).single()
}

/// Like [`parse`], for any number of documents.
pub fn parse_all(text: &str, trusted: bool) -> Result<Vec<Value>> {
    load::Loader::new(text, None, trusted).all()
}

/// The offset at which a text stops being YAML, whatever its tags and aliases mean.
pub fn first_syntax_error(text: &str) -> Option<usize> {
    let mut parser = libyaml::Parser::new(text);
    loop {
        match parser.next() {
            Ok(libyaml::Event { kind: libyaml::EventKind::StreamEnd, .. }) => return None,
            Ok(_) => {}
            Err(problem) => return Some(text.floor_char_boundary(problem.offset)),
        }
    }
}

fn mask_if_secret(source: SourceId, value: &Value) {
    fn mask(value: &Value) {
        match value {
            Value::Str(_) | Value::Int(_) | Value::BigInt(_) | Value::Float(_) => secrets::register(&value.to_text()),
            Value::List(list) => list.iter().for_each(mask),
            Value::Map(map) => map.values().for_each(mask),
            _ => {}
        }
    }
    if source.get().is_secret() {
        mask(value);
    }
}
