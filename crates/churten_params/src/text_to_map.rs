//! A dictionary that was given as text: JSON, a Python literal, or `key=value` pairs.

use churten_value::{Map, json};

pub fn text_to_map(text: &str) -> Result<Map, &'static str> {
    if text.starts_with('{') {
        let parsed = json::parse(text).or_else(|_| json::parse(&literal_as_json(text)));
        return parsed.ok().and_then(|value| value.as_map().cloned()).ok_or("unable to evaluate string as dictionary");
    }
    if !text.contains('=') {
        return Err("dictionary requested, could not parse JSON or key=value");
    }
    let pairs = fields(text.trim());
    let pairs = pairs.iter().filter(|field| !field.is_empty()).map(|field| field.split_once('='));
    pairs.collect::<Option<_>>().ok_or("unable to evaluate string in the \"key=value\" format as dictionary")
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

/// Respells what Python prints for a dictionary: its quotes, tuples, `True`, `False` and `None`.
fn literal_as_json(text: &str) -> String {
    let (mut json, mut quote) = (String::with_capacity(text.len()), None);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\\', Some(_)) => match characters.next() {
                Some('\'') => json.push('\''),
                Some('x') => json.push_str("\\u00"),
                escaped => json.extend(['\\'].into_iter().chain(escaped)),
            },
            ('\'' | '"', _) if quote.is_none_or(|open| open == character) => {
                quote = quote.xor(Some(character));
                json.push('"');
            }
            ('"', Some(_)) => json.push_str("\\\""),
            (')' | ']' | '}', None) => {
                json.truncate(json.trim_end().trim_end_matches(',').len());
                json.push(if character == '}' { '}' } else { ']' });
            }
            ('(', None) => json.push('['),
            ('N', None) if characters.as_str().starts_with("one") => {
                characters.nth(2);
                json.push_str("null");
            }
            (_, None) => json.push(character.to_ascii_lowercase()),
            _ => json.push(character),
        }
    }
    json
}
