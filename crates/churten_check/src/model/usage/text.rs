//! The words of templates, scripts, settings and prose.

use super::{Usage, Visit};
use crate::model::words::{is_tested, words};

/// Whether `after`, which follows a word, gives that word a value.
pub(super) fn gives_value(after: &str) -> bool {
    let after = after.strip_prefix(['"', '\'']).unwrap_or(after);
    after.starts_with(':') || (after.starts_with('=') && !after.starts_with("=="))
}

/// A plain word counts only where it is set off as a name.
pub(super) fn names_in_prose(text: &str) -> impl Iterator<Item = (usize, &str)> {
    words(text).filter(|(start, word)| {
        let after = &text[start + word.len()..];
        word.trim_matches('_').contains('_')
            || after.starts_with(['`', '='])
            || (gives_value(after) && starts_line(&text[..*start]))
    })
}

/// Code that is commented out tells of the names that it sets for the user, but not of those that it reads.
pub(super) fn scan_comment(text: &str, base: usize, visit: &mut Visit) {
    for (start, name) in names_in_prose(text) {
        let line = text[..start].rsplit('\n').next().unwrap_or_default();
        let is_code = line.rfind("{{") > line.rfind("}}") || line.ends_with("register: ");
        if !is_code {
            visit(name, base + start, Usage::Documented);
        }
    }
}

fn starts_line(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '#', '-', '*']);
    before.is_empty() || before.ends_with('\n')
}

/// `rest` is the template from where `text` starts.
pub(super) fn scan_keys(text: &str, rest: &str, base: usize, usage: Usage, visit: &mut Visit) {
    let may_be_aligned = |letter: char| letter == ' ' && usage != Usage::Key;
    let is_key =
        |(start, word): &(usize, &str)| gives_value(text[start + word.len()..].trim_start_matches(may_be_aligned));
    // In a file of variables, `port: {{ port }}` only hands a value on.
    let is_handed_on = |(start, word): &(usize, &str)| {
        let value = rest[start + word.len()..].trim_start_matches([':', '=', ' ', '"', '\'']);
        let after = value.strip_prefix("{{").and_then(|code| code.trim_start().strip_prefix(word));
        usage != Usage::Key && after.is_some_and(|after| after.trim_start().starts_with("}}"))
    };
    for (start, word) in words(text).filter(|word| is_key(word) && !is_handed_on(word)) {
        visit(word, base + start, usage);
    }
}

/// A program's own variables are not the project's, so a word counts only as a string, a key, an argument or a
/// property.
pub(super) fn scan_python(text: &str, visit: &mut Visit) {
    for (start, word) in words(text) {
        let after = &text[start + word.len()..];
        let is_key = gives_value(after) && (word.contains('_') || !starts_line(&text[..start]));
        // A decorator may hand out what a method returns under the method's name.
        let is_property = word.contains('_') && after.starts_with("(self):");
        if is_key || is_property || after.starts_with(['"', '\'']) {
            visit(word, start, Usage::Scripted);
        }
    }
}

/// A script may pass a variable with `-e`, as `name=value` or in JSON, or write it to a file of YAML. It reads none.
pub(super) fn scan_shell(text: &str, visit: &mut Visit) {
    for (start, word) in words(text) {
        let after = &text[start + word.len()..];
        let is_in_yaml = after.starts_with(": ")
            && (after.starts_with(": $") || text[..start].ends_with(['"', '\'']) || starts_line(&text[..start]));
        if is_in_yaml || after.starts_with('=') || after.trim_start_matches('\\').starts_with("\":") {
            visit(word, start, Usage::Documented);
        }
    }
}

pub(super) fn scan_settings(text: &str, visit: &mut Visit) {
    for (start, word) in words(text) {
        let after = &text[start + word.len()..];
        if gives_value(after) && !after.starts_with(':') {
            visit(word, start, Usage::HostVariable);
        } else if word.contains('_') || after.starts_with(['"', '\'']) {
            visit(word, start, Usage::Documented);
        }
    }
}

/// `outside` is given the text between the markup.
pub(super) fn scan_template(
    text: &str,
    base: usize,
    outside: &mut dyn FnMut(&str, usize, &mut Visit),
    visit: &mut Visit,
) {
    let mut done = 0;
    for (start, _) in text.match_indices('{') {
        let closing = match text.as_bytes().get(start + 1) {
            _ if start < done => continue,
            Some(b'{') => "}}",
            Some(b'%') => "%}",
            Some(b'#') if !text[..start].ends_with('$') => "#}",
            _ => continue,
        };
        outside(&text[done..start], base + done, visit);
        done = text[start..].find(closing).map_or(text.len(), |length| start + length);
        let scan = if closing == "#}" { scan_comment } else { scan_code };
        scan(&text[start..done], base + start, visit);
    }
    outside(&text[done..], base + done, visit);
}

pub(super) fn scan_code(text: &str, base: usize, visit: &mut Visit) {
    let mut is_binding = false;
    for (start, word) in words(text) {
        let after = &text[start + word.len()..];
        let usage = match word {
            "set" | "for" | "macro" | "with" | "import" | "as" | "call" => {
                is_binding = true;
                continue;
            }
            "in" => {
                is_binding = false;
                continue;
            }
            _ if is_binding => Usage::Local,
            _ if gives_value(after) => Usage::Key,
            _ if is_tested(after) => Usage::Tested,
            _ => Usage::Read,
        };
        is_binding &= !after.trim_start().starts_with('=');
        visit(word, base + start, usage);
    }
}
