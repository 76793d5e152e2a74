//! From a place in a template to a place in its file.

use std::ops::Range;

use churten_source::Span;
use churten_value::Text;

use super::Extent;

/// Where a part of `template` is written. Quotes, escapes, folding and indentation are allowed for; if the text cannot
/// be followed through them, the answer is the whole string.
pub fn locate(template: &Text, part: Extent) -> Option<Span> {
    let whole = template.span()?;
    let (written, part) = (whole.text(), part.range());
    // A whole file is long, and to compare it with itself for each of its parts is slow.
    let is_verbatim = written.len() == template.len() && written.get(part.clone()) == template.get(part.clone());
    let start = is_verbatim.then_some(0).or_else(|| written.starts_with(template.as_str()).then_some(0));
    let start = start.or_else(|| written.find(template.as_str()));
    let range = match start {
        Some(start) if part.end <= template.len() => Some(start + part.start..start + part.end),
        _ => follow(template, written, part),
    };
    Some(range.map_or(whole, |range| whole.slice(range)))
}

/// YAML adds characters to a string and changes its white space, but keeps the visible ones in order.
fn follow(template: &str, written: &str, part: Range<usize>) -> Option<Range<usize>> {
    let mut position = content_start(written);
    let mut found: Option<Range<usize>> = None;
    for (offset, character) in template.char_indices().take_while(|(offset, _)| *offset < part.end) {
        // Anything else may be written as an escape.
        if !character.is_ascii_graphic() {
            continue;
        }
        let start = position + written[position..].find(character)?;
        position = start + 1;
        if offset >= part.start {
            found = Some(found.map_or(start, |found| found.start)..position);
        }
    }
    found
}

fn content_start(written: &str) -> usize {
    match written.as_bytes().first() {
        Some(b'|' | b'>') => written.find('\n').unwrap_or(0),
        Some(b'"' | b'\'') => 1,
        _ => 0,
    }
}
