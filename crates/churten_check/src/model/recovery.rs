//! Going on after broken YAML.
//!
//! A YAML parser stops at its first error, which would hide the rest of the file. So the task or the variable that
//! holds the error is overwritten with spaces, which keeps every other offset, and the loader is given that text.

use std::ops::Range;
use std::path::Path;

use churten_loader::Loader;
use churten_source::{Category, Diagnostic, Source};

const MAX_ERRORS: usize = 20;
/// An open quote or bracket is noticed only further down, so this many entries above an error are suspected too.
const MAX_SUSPECTS: usize = 8;

/// The errors of a file that has been mended, and the text that was taken out.
pub(crate) struct Damage {
    pub errors: Vec<Diagnostic>,
    pub removed: String,
}

/// `None` if the file loads, or if it cannot be made to.
pub(crate) fn mend(loader: &Loader, path: &Path, is_code: bool) -> Option<Damage> {
    let mut error = if is_code { loader.load_code(path) } else { loader.load(path) }.err()?;
    let source = error.span?.source;
    if error.category != Category::Parse || source.get().is_secret() {
        return None;
    }
    let original = source.get().text();
    let mut text = original.to_owned();
    let mut damage = Damage { errors: Vec::new(), removed: String::new() };
    for _ in 0..MAX_ERRORS {
        let offset = error.span?.range().start;
        let (entry, next_error) = culprit(path, &text, offset)?;
        error.span = error.span.map(|span| source.span(span.range()));
        damage.errors.push(error);
        damage.removed.push_str(original.get(entry.clone())?);
        text = blanked(&text, entry);
        match next_error {
            Some(next) => error = next,
            None => {
                loader.set_unsaved(path, &text);
                return Some(damage);
            }
        }
    }
    None
}

/// The entry without which the text parses, or at least parses further, and the error that then remains.
fn culprit(path: &Path, text: &str, offset: usize) -> Option<(Range<usize>, Option<Diagnostic>)> {
    let mut further = None;
    for entry in suspects(text, offset) {
        let source = Source::file(path, blanked(text, entry.clone())).of_values().register();
        match churten_yaml::load(source, true) {
            Ok(_) => return Some((entry, None)),
            Err(error)
                if further.is_none() && error.span.is_some_and(|span| span.range().start > offset.max(entry.end)) =>
            {
                further = Some((entry, Some(error)));
            }
            Err(_) => {}
        }
    }
    further
}

pub(crate) fn blanked(text: &str, range: Range<usize>) -> String {
    let spaces = text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' });
    text[..range.start].to_owned() + &spaces.collect::<String>() + &text[range.end..]
}

/// The items of lists and the keys at the top that start before `offset`, the nearest first. A whole play is too much
/// to lose, so the line itself comes before that.
fn suspects(text: &str, offset: usize) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let content = line.trim_start();
        if !content.is_empty() && !content.starts_with('#') && !line.starts_with("---") {
            lines.push((start, line.len() - content.len(), content));
        }
        start += line.len();
    }
    let entry_at = |index: usize| {
        let (start, column, content) = lines[index];
        let is_own_item = |other: &str| other.starts_with('-') && !content.starts_with('-');
        let next =
            lines[index + 1..].iter().find(|(_, at, other)| *at < column || (*at == column && !is_own_item(other)));
        start..next.map_or(text.len(), |(start, ..)| *start)
    };
    let before = lines.partition_point(|(start, ..)| *start <= offset);
    let openings = (0..before).rev().filter(|index| lines[*index].1 == 0 || lines[*index].2.starts_with('-'));
    let is_play = |entry: &Range<usize>| text[entry.clone()].contains(" hosts:");
    let (plays, others): (Vec<_>, Vec<_>) = openings.take(MAX_SUSPECTS).map(entry_at).partition(is_play);
    let single_lines = (0..before).rev().take(2).map(entry_at);
    others.into_iter().chain(single_lines).chain(plays).collect()
}
