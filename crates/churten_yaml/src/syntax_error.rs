//! Turns libyaml's account of a syntax error into the mistake that people usually made.

use std::ops::Range;

use churten_source::{Diagnostic, SourceId, Span};

use crate::libyaml::Problem;

const QUOTE_THE_VALUE: &str = "put the whole value in quotes";

/// A likely mistake, and how to mend it.
pub struct Hint {
    message: &'static str,
    range: Range<usize>,
    help: &'static str,
    /// The value as it should be written.
    mended: Option<String>,
}

impl Hint {
    pub fn apply(self, text: &str, source: Option<SourceId>) -> Diagnostic {
        let error = located(self.message, self.range, text, source);
        match self.mended.filter(|_| error.span.is_some_and(Span::is_quotable)) {
            Some(mended) => error.help(format!("{}: {mended}", self.help)),
            None => error.help(self.help),
        }
    }
}

/// An error that points into `source`, or names its line if the text is in no source.
pub fn located(message: &str, range: Range<usize>, text: &str, source: Option<SourceId>) -> Diagnostic {
    let Some(source) = source else {
        let line = text[..text.floor_char_boundary(range.start)].matches('\n').count() + 1;
        return Diagnostic::parse_error(format!("YAML parsing failed: {message} (line {line})."));
    };
    Diagnostic::parse_error(format!("YAML parsing failed: {message}.")).at(source.span(range))
}

pub fn explain(problem: Problem, text: &str, source: Option<SourceId>) -> Diagnostic {
    let at = text.floor_char_boundary(problem.offset);
    let hints = [wide_encoding, tab, no_break_space, unquoted_template, unquoted_colon, text_after_quote];
    if let Some(hint) = hints.iter().find_map(|hint| hint(text, at)) {
        return hint.apply(text, source);
    }
    let mut message = match &problem.context {
        Some((context, _)) => format!("{context} {}", problem.message),
        None => problem.message.clone(),
    };
    message.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    let mut error = located(&message, at..text.ceil_char_boundary(at + 1), text, source);
    if let (Some((_, start)), Some(source)) = (problem.context, source)
        && !line_at(text, at).contains(&start)
    {
        error = error.note_at("what was being read starts", source.span(start..start));
    }
    match general_help(&problem.message) {
        Some(help) => error.help(help),
        None => error,
    }
}

fn general_help(problem: &str) -> Option<&'static str> {
    Some(match problem {
        "did not find expected key" | "did not find expected '-' indicator" => {
            "indent this line exactly like the others of its level"
        }
        "mapping values are not allowed in this context" => {
            "check the indentation of this line, and that the key above it has no value of its own"
        }
        "could not find expected ':'" => "a key needs a colon, and a space after that",
        "found unknown escape character" => "inside double quotes write a backslash twice, or use single quotes",
        "found unexpected end of stream" => "close the quote",
        "found character that cannot start any token" => "put the value in quotes",
        _ => return None,
    })
}

fn line_at(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    start..text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

/// The part of the line around `at` that follows any list dashes and a simple key.
fn value_at(text: &str, at: usize) -> Range<usize> {
    let line = line_at(text, at);
    let mut value = text[line.clone()].trim_start();
    while let Some(item) = value.strip_prefix("- ") {
        value = item.trim_start();
    }
    if let Some((key, rest)) = value.split_once(": ")
        && key.chars().all(|letter| letter.is_alphanumeric() || "_.- ".contains(letter))
    {
        value = rest.trim_start();
    }
    let start = line.end - value.len();
    start..start + value.trim_end().len()
}

fn quoted(value: &str) -> Option<String> {
    if value.len() > 80 {
        None
    } else if value.contains(['"', '\\']) {
        Some(format!("'{}'", value.replace('\'', "''")))
    } else {
        Some(format!("\"{value}\""))
    }
}

fn wide_encoding(text: &str, at: usize) -> Option<Hint> {
    let is_wide = text.chars().take(8).filter(|letter| *letter == '\0').count() >= 2;
    is_wide.then_some(Hint {
        message: "The file seems to be UTF-16",
        range: at..at,
        help: "save it as UTF-8",
        mended: None,
    })
}

fn tab(text: &str, at: usize) -> Option<Hint> {
    let line = line_at(text, at);
    let indent = text[line.clone()].bytes().take_while(|byte| b" \t-".contains(byte)).count();
    let in_indent = text[line.start..line.start + indent].find('\t').map(|column| line.start + column);
    let tab = in_indent.or_else(|| text[at..].starts_with('\t').then_some(at))?;
    Some(Hint {
        message: "a tab cannot stand here in YAML",
        range: tab..tab + 1,
        help: "indent with spaces",
        mended: None,
    })
}

/// One that stands for the space after a key or a dash turns its line into text, so the error may be on the next line.
fn no_break_space(text: &str, at: usize) -> Option<Hint> {
    const SPACE: char = '\u{a0}';
    let line = line_at(text, at);
    let before = line_at(text, text[..line.start].trim_end().len());
    let start = [before, line].into_iter().find_map(|line| {
        let (lead, _) = text[line.clone()].split_once(SPACE)?;
        let word = lead.trim_start_matches([' ', '-']);
        let is_key = word.strip_suffix(':').is_some_and(|key| !key.contains([':', '#', '"', '\'']));
        (word.is_empty() || is_key).then_some(line.start + lead.len())
    })?;
    Some(Hint {
        message: "This is a no-break space, as in text copied from a web page",
        range: start..start + SPACE.len_utf8(),
        help: "type an ordinary space in its place",
        mended: None,
    })
}

pub fn unquoted_template(text: &str, at: usize) -> Option<Hint> {
    let message = "a value that starts with a template needs quotes around it";
    let range = value_at(text, at);
    let value = &text[range.clone()];
    if value.starts_with("{{") || value.starts_with("{%") {
        return Some(Hint { message, help: QUOTE_THE_VALUE, mended: quoted(value), range });
    }
    let is_in_flow_collection = text[at..].starts_with("{{");
    is_in_flow_collection.then(|| Hint { message, range: at..at + 2, help: "put the template in quotes", mended: None })
}

fn unquoted_colon(text: &str, at: usize) -> Option<Hint> {
    let range = value_at(text, at);
    let value = &text[range.clone()];
    let follows_key = text[..range.start].trim_end_matches(' ').ends_with(':');
    let is_culprit =
        follows_key && range.contains(&at) && text[at..].starts_with(':') && !value.starts_with(['"', '\'']);
    let message = "a colon and a space start a dictionary, so a value that has them needs quotes";
    is_culprit.then(|| Hint { message, range: at..at + 1, help: QUOTE_THE_VALUE, mended: quoted(value) })
}

fn text_after_quote(text: &str, at: usize) -> Option<Hint> {
    let range = value_at(text, at);
    let value = &text[range.clone()];
    let quote = value.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    let is_closed_before = text.get(range.start + 1..at)?.trim_end().ends_with(quote) && range.contains(&at);
    let message = match value.ends_with(quote) {
        true => "the quote that opens this value appears again inside it, which ends the value there",
        false => "this value opens with a quote, so the same quote has to close it",
    };
    (is_closed_before && !text[at..].starts_with('\\')).then(|| Hint {
        message,
        help: QUOTE_THE_VALUE,
        mended: quoted(value),
        range,
    })
}
