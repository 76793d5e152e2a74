//! A dictionary that was given as text: JSON, a Python literal, or `key=value` pairs.

use churten_pystd::ast::literal_eval;
use churten_value::{Map, json};

pub fn text_to_map(text: &str) -> Result<Map, &'static str> {
    if text.starts_with('{') {
        let parsed = json::parse(text).ok().or_else(|| literal_eval(&text.replace('\n', " "), None));
        return parsed
            .and_then(|value| value.as_map().cloned())
            .ok_or("the text starts with a brace, but is not a dictionary in JSON or Python");
    }
    if !text.contains('=') {
        // Upstream's `roles_arg_spec` target matches on these words.
        return Err("dictionary requested, could not parse JSON or key=value");
    }
    let pairs = fields(text.trim());
    let pairs = pairs.iter().filter(|field| !field.is_empty()).map(|field| field.split_once('='));
    pairs.collect::<Option<_>>().ok_or("the text is not a row of key=value pairs")
}

/// Splits at commas and spaces that are not quoted or escaped.
fn fields(text: &str) -> Vec<String> {
    let (mut fields, mut field, mut quote) = (Vec::new(), String::new(), None);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\\', _) => field.extend(characters.next()),
            ('\'' | '"', None) => quote = Some(character),
            (',' | ' ', None) => fields.push(std::mem::take(&mut field)),
            _ if quote == Some(character) => quote = None,
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields
}
