//! How much of a line a diagnostic may quote.
//!
//! The line at fault is the best help that an error can give, but a line of an inventory, of a variable file or of
//! `-e` may hold a password beside the mistake, and nothing marks it as one. So each part of a source says what may be
//! quoted of it. Of a variable's definition that is its name and the template markup at fault, which are code; the rest
//! becomes an ellipsis.

use std::ops::Range;

use crate::Span;

const ELLIPSIS: char = '…';

/// What may be quoted of some text. A later one allows less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quoting {
    /// Plays, tasks and templates.
    Whole,
    /// The definitions of variables.
    WithoutValues,
    /// Decrypted text, and whatever is under `no_log`.
    Nothing,
}

/// A line as it may be shown.
pub(crate) struct Excerpt {
    pub text: String,
    pub marked: Range<usize>,
}

/// The line of the source at `line`, on which `span` starts. `None` if nothing of it may be shown.
pub(crate) fn excerpt(span: Span, line: Range<usize>) -> Option<Excerpt> {
    let source = span.source.get();
    let text = &source.text()[line.clone()];
    let within = |offset: usize| text.floor_char_boundary(offset.saturating_sub(line.start));
    let marked = within(span.start as usize)..within(span.end.max(span.start) as usize);

    let mut is_hidden = vec![false; text.len()];
    for (range, quoting) in source.restrictions(line.clone()) {
        if quoting == Quoting::Nothing {
            return None;
        }
        is_hidden[within(range.start)..within(range.end)].fill(true);
    }
    if !is_hidden.contains(&true) {
        return Some(Excerpt { text: text.to_owned(), marked });
    }
    let markup_at_fault = markup(text).filter(|markup| markup.start <= marked.end && marked.start < markup.end);
    for code in markup_at_fault.chain(std::iter::once(0..key_length(text))) {
        is_hidden[code].fill(false);
    }
    let excerpt = elided(text, &is_hidden, marked);
    excerpt.text.contains(char::is_alphanumeric).then_some(excerpt)
}

fn elided(text: &str, is_hidden: &[bool], marked: Range<usize>) -> Excerpt {
    let mut shown = String::new();
    let (mut start, mut end) = (None, 0);
    // Where the character, or the ellipsis that stands for it, is in `shown`.
    let mut place = 0;
    for (at, character) in text.char_indices() {
        let continues_ellipsis = is_hidden[at] && at > 0 && is_hidden[at - 1];
        if !continues_ellipsis {
            place = shown.len();
            shown.push(if is_hidden[at] { ELLIPSIS } else { character });
        }
        if at == marked.start {
            start = Some(place);
        }
        if at < marked.end {
            end = shown.len();
        }
    }
    let start = start.unwrap_or(shown.len());
    Excerpt { text: shown, marked: start..end.max(start) }
}

/// The length of the indentation, dashes and `key: ` that start a line of YAML.
fn key_length(line: &str) -> usize {
    let unindented = line.trim_start_matches([' ', '\t', '-']);
    let after_name = unindented.trim_start_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'));
    match after_name.strip_prefix(':') {
        Some(value) if value.is_empty() || value.starts_with(' ') => line.len() - value.trim_start().len(),
        _ => line.len() - line.trim_start().len(),
    }
}

/// Each `{{ }}` and `{% %}` that is closed on the line. Braces that are left open may be part of a password.
fn markup(line: &str) -> impl Iterator<Item = Range<usize>> {
    [("{{", "}}"), ("{%", "%}")].into_iter().flat_map(move |(opening, closing)| {
        let mut done = 0;
        line.match_indices(closing).filter_map(move |(end, _)| {
            let start = line[done..end].rfind(opening).map(|start| done + start);
            done = end + closing.len();
            Some(start?..done)
        })
    })
}
