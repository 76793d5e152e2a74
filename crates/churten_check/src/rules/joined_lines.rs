use churten_source::Diagnostic;
use churten_value::{Map, Text};

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::words::{self, indentation, is_word_character};

pub(super) const RULE: Rule = Rule {
    name: "joined-lines",
    summary: "Two settings that are written on two lines, and end up on one.",
    details: "A template file loses the line break after a statement such as `{% endif %}`, unless `trim_blocks` is \
        off. YAML joins the lines of a text that starts with `>` or with no sign at all, and only between double \
        quotes is `\\n` a line break. This is reported where the lines look like `name=value` or `name: value`.",
    mistake: "- copy:
    dest: /etc/app.conf
    content: >
      port=80
      user=app",
    fixed: "- copy:
    dest: /etc/app.conf
    content: |
      port=80
      user=app",
};

/// A template file for which `trim_blocks` is on.
pub(crate) fn in_file(template: &Text) -> Option<Finding> {
    let file = template.span().filter(|_| !template.contains("endraw"))?.source;
    let lines = Vec::from_iter(template.lines());
    let index = lines.windows(2).position(|pair| loses_break(pair[0]) && run_together(pair[0], pair[1]))?;
    let end = file.get().line_range(index + 1).start + lines[index].len();
    let diagnostic =
        Diagnostic::warning("the line break after this statement is dropped, so the next setting joins this one");
    let tag = file.span(end - lines[index].len() + lines[index].rfind("{%")?..end);
    Some(RULE.finding(diagnostic.at(tag).help("end it with `+%}`, or add an empty line")))
}

/// Whether the line ends by closing a statement that it has opened. With `-` or `+`, its writer has seen to the break.
fn loses_break(line: &str) -> bool {
    let Some((before, tag)) = line.strip_suffix("%}").and_then(|line| line.rsplit_once("{%")) else { return false };
    let opening = tag.trim_start_matches(['-', '+']).trim().strip_prefix("end");
    let opens = |word: &str| before.split("{%").skip(1).any(|tag| tag.trim_start_matches(['-', ' ']).starts_with(word));
    // A value may bring the break along.
    opening.is_some_and(|word| ["for", "if"].contains(&word) && opens(word))
        && !line.contains("\\n")
        && !line.contains("{#")
}

/// The line without its statements, and with `…` for each value.
fn printed(line: &str) -> String {
    let mut parts = line.split("{%");
    let first = parts.next().unwrap_or_default().to_owned();
    words::outside_braces(&parts.fold(first, |text, part| text + part.split_once("%}").map_or("", |(_, after)| after)))
}

/// Several `name=value` may share a line, as attributes do, if a blank is left between them.
fn run_together(line: &str, second: &str) -> bool {
    let printed = printed(line);
    // In a loop, a comma stands between the items, and does not end the setting.
    let first = if line.contains("endfor") { printed.trim_end_matches(',') } else { &printed };
    are_settings(first, second)
        && (sign_of(first) == Some(':') || !(first.ends_with(' ') || second.starts_with([' ', '\t'])))
}

/// Whether each of two lines is a whole setting, in the same style.
fn are_settings(first: &str, second: &str) -> bool {
    let is_closed = first.trim_end().ends_with([';', ',', '{', '\\', '(']);
    !is_closed
        && indentation(first) >= indentation(second)
        && sign_of(first).is_some_and(|sign| sign_of(second) == Some(sign))
}

/// The `=` or `:` after the name that a line starts with.
fn sign_of(line: &str) -> Option<char> {
    let line = Some(line.trim_start()).filter(|line| line.starts_with(char::is_alphabetic))?;
    let rest = line.trim_start_matches(|letter| is_word_character(letter) || "-.".contains(letter));
    let is_key = rest.starts_with(": ") || rest == ":";
    (rest.trim_start().starts_with('=') || is_key).then_some(if is_key { ':' } else { '=' })
}

/// The text that a builtin module writes to a file, as it is written.
pub(crate) fn in_content(module: &str, args: &Map) -> Option<Finding> {
    let name = ["block", "content"]
        .into_iter()
        .find(|name| ["blockinfile", "copy"].contains(&module) && args.contains_key(name))?;
    let (text, span) = (args.get_str(name)?, args.span_of(name)?);
    if words::outside_braces(text).ends_with("\\n") && !text.contains('\n') {
        let diagnostic = Diagnostic::warning("this `\\n` is written to the file as two letters").at(span);
        return Some(RULE.finding(diagnostic.help("put the text in double quotes")));
    }
    let lines = Vec::from_iter(span.text().lines().map(str::trim));
    let is_heading = |line: &str| line.starts_with("#!") || (line.starts_with('[') && line.ends_with(']'));
    let is_joined = |pair: &[&str]| {
        (are_settings(pair[0], pair[1]) || (is_heading(pair[0]) && !pair[1].is_empty() && !text.contains("{%")))
            && text.contains(&format!("{} {}", pair[0], pair[1]))
            && pair[0].matches("{{").count() == pair[0].matches("}}").count()
    };
    lines.windows(2).any(is_joined).then(|| {
        let diagnostic = Diagnostic::warning("YAML joins these lines into one").at(span);
        RULE.finding(diagnostic.help("start the text with `|`, which keeps its lines"))
    })
}
