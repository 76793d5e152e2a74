use churten_config::settings;
use churten_pystd::configparser::{Dialect, Document};
use churten_pystd::re::{self, Flags};
use churten_template::{Effect, Error, Result, Val};
use churten_value::{Map, Value};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration = Declaration::new("ini", "Values from an INI or Java properties file.", run)
    .options(Options::DECLARED)
    .only(Effect::ReadsFile);

/// A properties file is read as one section.
const PROPERTIES: &str = "java_properties";

settings! {
    struct Options {
        /// The file, under `files`.
        file: String = "file", default("ansible.ini");
        /// Its kind.
        kind: String = "type", default("ini"), choices("ini", "properties");
        /// The section of the keys.
        section: String = "section", default("global");
        /// Whether a key is a pattern, which gives the values of all keys that match.
        is_pattern: bool = "re", default("false");
        /// The result for a key that is not there.
        default: Value = "default", default("");
        /// The file's encoding.
        encoding: String = "encoding", default("utf-8");
        /// Whether the letter case of keys counts.
        case_sensitive: bool = "case_sensitive", default("false");
        /// Whether the file may have keys without values.
        allow_no_value: bool = "allow_no_value", default("false"), aliases("allow_none");
        /// Whether `%(key)s` in a value stands for another value.
        interpolation: bool = "interpolation", default("true");
    }
}

fn run(call: &Call) -> Result<Vec<Val>> {
    let (mut inline, mut results) = (Map::new(), Vec::new());
    for term in call.strings()? {
        let key = take_options(call, &term, &mut inline)?;
        let options = call.options_with(&inline, Options::resolve)?;
        results.extend(search(call, &options, &key)?.as_items().iter().map(Val::from));
    }
    Ok(results)
}

/// Returns the key at the start of `key name=value …`. The key and the values may have spaces.
fn take_options(call: &Call, term: &str, options: &mut Map) -> Result<String> {
    let mut parts: Vec<(Option<&str>, String)> = Vec::new();
    for word in term.split_whitespace() {
        match (word.split_once('='), parts.last_mut()) {
            (Some((name, value)), _) if call.is_option(name) => parts.push((Some(name), value.into())),
            (Some((name, _)), _) => return Err(Error::new(format!("'{name}' is not a valid option."))),
            (None, Some((_, text))) => text.extend([" ", word]),
            (None, None) => parts.push((None, word.into())),
        }
    }
    options.extend(parts.iter().filter_map(|(name, value)| Some(((*name)?, value))));
    match parts.into_iter().next() {
        Some((None, key)) => Ok(key),
        // Upstream's `lookup_ini` target matches on these words.
        _ => Err(Error::new(format!(
            "No key to look up was provided as first term within string inline options: {term}"
        ))),
    }
}

fn search(call: &Call, options: &Options, key: &str) -> Result<Value> {
    let Options { file, case_sensitive, allow_no_value, interpolation, .. } = options.clone();
    let implied = (options.kind == "properties").then_some(PROPERTIES);
    let text = call.read_lines(&file, &options.encoding)?;
    let document = Document::parse(&text, implied, Dialect { case_sensitive, allow_no_value, interpolation })
        .map_err(|(line, problem)| Error::new(format!("{problem} in '{file}', line {line}.")))?;
    let name = implied.unwrap_or(&options.section);
    let section = document.section(name).ok_or_else(|| Error::new(format!("No section '{name}' in '{file}'.")))?;
    if !options.is_pattern {
        return Ok(section.get(key)?.unwrap_or_else(|| options.default.clone()));
    }
    let invalid = |error: re::Error| Error::new(error.to_string());
    let pattern = re::compile(key, Flags::NONE).map_err(invalid)?;
    let mut values = Vec::new();
    for key in section.keys() {
        if pattern.match_start(key).map_err(invalid)?.is_some() {
            values.extend(section.get(key)?);
        }
    }
    Ok(values.into())
}
