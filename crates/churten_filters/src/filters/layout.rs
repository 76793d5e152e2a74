//! Laying text out in lines.

use churten_pystd::text::{is_space, splitlines};
use churten_pystd::textwrap::Wrapper;
use churten_source::Diagnostic;
use churten_template::limits::RENDER_SIZE;
use churten_template::{Argument, Error, Function, Keywords, Result, Stringified, Templar, Val};
use churten_value::{Text, repr};

use crate::{string_method, types};

pub fn family() -> Vec<Function> {
    vec![
        Function::new("center(value, width=80)", "The text in the middle of a field of spaces.", center),
        Function::new(
            "indent(s, width=4, first=false, blank=false)",
            "The text with spaces, or the string `width`, before each line but the first and the empty ones.",
            indent,
        ),
        Function::new(
            "truncate(s, length=255, killwords=false, end='...', leeway)",
            "The text cut to a length after a whole word, unless it is at most `leeway` (5) longer.",
            truncate,
        )
        .input(types::iterable)
        .returns(types::same),
        Function::new(
            "wordwrap(s, width=79, break_long_words=true, wrapstring, break_on_hyphens=true)",
            "The text in lines of at most `width` characters.",
            wordwrap,
        ),
        Function::new(
            "comment(text, style='plain', **kw)",
            "The text as a comment in the style `plain`, `c`, `cblock`, `erlang` or `xml`. The keywords `decoration`, \
             `beginning`, `end`, `prefix`, `postfix`, `prefix_count`, `postfix_count` and `newline` change the style.",
            comment,
        ),
        Function::new("pprint(value)", "The value as Python shows it, with a long string on several lines.", pprint),
    ]
}

fn center(templar: &Templar, text: Stringified, width: i64) -> Result<Text> {
    string_method(templar, text.0, "center", &[width.into()])
}

fn repeat(text: &str, count: i64) -> Result<String> {
    let count = usize::try_from(count).unwrap_or(0);
    RENDER_SIZE.check(text.len().saturating_mul(count))?;
    Ok(text.repeat(count))
}

fn indent(text: Text, width: Val, first: bool, blank: bool) -> Result<String> {
    let margin = match &width {
        Val::Str(margin) => margin.to_string(),
        _ => repeat(" ", i64::from_val(&width).map_err(|error| error.blame(1))?)?,
    };
    let mut indented = if first { margin.clone() } else { String::new() };
    for (index, line) in splitlines(&format!("{text}\n"), false).enumerate() {
        if index > 0 {
            indented.push('\n');
            indented += if blank || !line.is_empty() { &margin } else { "" };
        }
        indented += line;
        RENDER_SIZE.check(indented.len())?;
    }
    Ok(indented)
}

/// A list or dictionary that is short enough passes too.
fn truncate(value: Val, length: i64, kill_words: bool, end: Text, leeway: Option<i64>) -> Result<Val> {
    let kept = usize::try_from(length).ok().and_then(|length| length.checked_sub(end.chars().count()));
    let kept = kept.ok_or_else(|| Error::new(format!("a length of {length} leaves no room for '{end}'")))?;
    let leeway = usize::try_from(leeway.unwrap_or(5)).map_err(|_| Error::new("the leeway cannot be negative"))?;
    if value.length().map_err(|error| error.blame(0))? <= leeway.saturating_add(length as usize) {
        return Ok(value);
    }
    let text = Text::from_val(&value).map_err(|error| error.blame(0))?;
    let head: String = text.chars().take(kept).collect();
    let head = head.rsplit_once(' ').filter(|_| !kill_words).map_or(head.as_str(), |(words, _)| words);
    Ok([head, &end].concat().into())
}

fn wordwrap(
    text: Text,
    width: i64,
    break_long_words: bool,
    newline: Option<Text>,
    break_on_hyphens: bool,
) -> Result<String> {
    let width = usize::try_from(width).ok().filter(|width| *width > 0);
    let width = width.ok_or_else(|| Error::new("the width must be at least 1"))?;
    let (wrapper, newline) =
        (Wrapper { width, break_long_words, break_on_hyphens }, newline.as_deref().unwrap_or("\n"));
    RENDER_SIZE.check((text.len() / width).saturating_mul(newline.len()))?;
    Ok(splitlines(&text, false).map(|line| wrapper.wrap(line).join(newline)).collect::<Vec<_>>().join(newline))
}

fn comment(text: Text, style: Text, mut options: Keywords) -> Result<String> {
    let [beginning, decoration, end] = match style.as_str() {
        "plain" => ["", "# ", ""],
        "erlang" => ["", "% ", ""],
        "c" => ["", "// ", ""],
        "cblock" => ["/*", " * ", " */"],
        "xml" => ["<!--", " - ", "-->"],
        _ => return Err(Error::new(format!("Invalid style '{style}'.")).help("use plain, erlang, c, cblock or xml")),
    };
    let mut part = |name, default: &str| -> Result<Text> {
        Ok(options
            .take::<Option<Stringified>>(name)?
            .map_or(default.into(), |given| given.map(|text| text.0).unwrap_or_default()))
    };
    let (newline, decoration) = (part("newline", "\n")?, part("decoration", decoration)?);
    let bare = decoration.trim_end_matches(is_space);
    let [beginning, prefix, postfix, end] =
        [part("beginning", beginning)?, part("prefix", bare)?, part("postfix", bare)?, part("end", end)?];
    let prefix_count = options.take("prefix_count")?.unwrap_or(1);
    let postfix_count = options.take("postfix_count")?.unwrap_or(1);
    warn_of_unused("comment", &options);

    let line = |text: &str| if text.is_empty() { String::new() } else { format!("{text}{newline}") };
    let above =
        line(&beginning) + &repeat(&if prefix == newline { newline.to_string() } else { line(&prefix) }, prefix_count)?;
    RENDER_SIZE.check(text.matches(&*newline).count().saturating_mul(decoration.len()))?;
    let body = format!("{decoration}{}", text.replace(&*newline, &format!("{newline}{decoration}")));
    let body = body.replace(&format!("{decoration}{newline}"), &format!("{bare}{newline}"));
    let below = repeat(&format!("{newline}{postfix}"), postfix_count)?;
    Ok([above.as_str(), &body, &below, if end.is_empty() { "" } else { newline.as_str() }, &end].concat())
}

/// For keywords that Ansible accepts and ignores.
pub(super) fn warn_of_unused(filter: &str, unused: &Keywords) {
    for (name, _) in unused.iter() {
        let message = format!("The `{filter}` filter has no argument `{name}`, which is ignored.");
        churten_source::notices::warn(Diagnostic::warning(message));
    }
}

/// Python's printer does not know Ansible's lists and dicts, and so leaves them on one line.
fn pprint(value: Val) -> Result<String> {
    const WIDTH: usize = 80;
    let fits = |text: &str, room: usize| repr::string(text).chars().count() <= room;
    let Some(text) = value.as_str().filter(|text| !fits(text, WIDTH)) else { return value.repr() };
    let mut pieces: Vec<&str> = Vec::new();
    let mut lines = splitlines(text, true).peekable();
    while let Some(line) = lines.next() {
        let (mut start, mut end) = (0, 0);
        for word_end in word_ends(line) {
            // Each line has a column before it, and the last one a parenthesis after it.
            let room = WIDTH - 1 - usize::from(word_end == line.len() && lines.peek().is_none());
            if end > start && !fits(&line[start..word_end], room) {
                pieces.push(&line[start..end]);
                start = end;
            }
            end = word_end;
        }
        pieces.push(&line[start..]);
    }
    let joined = pieces.iter().map(|piece| repr::string(piece)).collect::<Vec<_>>().join("\n ");
    Ok(if pieces.len() == 1 { joined } else { format!("({joined})") })
}

/// Where each word ends, with the white space after it.
fn word_ends(line: &str) -> impl Iterator<Item = usize> {
    let starts = line.char_indices().filter(|(at, letter)| !is_space(*letter) && line[..*at].ends_with(is_space));
    starts.map(|(at, _)| at).chain([line.len()])
}
