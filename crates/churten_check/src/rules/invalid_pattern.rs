use churten_pystd::re;
use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Expr, ExprKind};
use churten_value::{Text, Value};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::inferred::Inferred;

pub(super) const RULE: Rule = Rule {
    name: "invalid-pattern",
    summary: "A regular expression that Python refuses, or reads otherwise than it is meant.",
    details: "The patterns of `lineinfile`, `replace` and their like are compiled, and those of the filters and tests \
        that take one. A flag such as `(?i)` must come first since Python 3.11. A replacement may name only the groups \
        that its pattern has. In a condition, `'\\b'` is a backspace. The filter `replace` takes no pattern. \
        `[mysqld]` and `[[:space:]]` are sets of letters, `^$ModLoad` never matches, and `(.*)` matches twice.",
    mistake: r#"- replace: {path: /etc/app.conf, regexp: "^(port"}"#,
    fixed: r#"- replace: {path: /etc/app.conf, regexp: "^(port)"}"#,
};

/// Two messages, each with its help.
const WORD_AS_SET: (&str, &str) =
    ("this matches any one of the letters between its brackets", "remove them, or put `\\` before each");
const BACKSPACE: (&str, &str) = ("here `\\b` is a backspace, not the edge of a word", "double the backslash");

/// The parameters of a builtin module that are patterns.
pub(crate) fn parameters_of(module: &str) -> &'static [&'static str] {
    match module {
        "assemble" => &["regexp"],
        "blockinfile" => &["insertafter", "insertbefore"],
        "find" => &["contains"],
        "lineinfile" => &["regexp", "regex", "insertafter", "insertbefore"],
        "replace" => &["regexp", "after", "before"],
        "wait_for" => &["search_regex"],
        _ => &[],
    }
}

/// Whether the first argument of a builtin filter or test is a pattern.
pub(crate) fn is_taken_by(function: &str) -> bool {
    ["match", "regex", "regex_findall", "regex_replace", "regex_search", "search"]
        .contains(&churten_playbook::builtin_name(function))
}

pub(crate) fn check(pattern: &Inferred, span: impl FnOnce() -> Option<Span>) -> Option<Finding> {
    let text = pattern.as_str()?;
    let may_be_invalid = text.contains(['(', ')', '[', '\\', '*', '+', '?']);
    let Some(error) = may_be_invalid.then(|| re::compile(text, re::Flags::default()).err()).flatten() else {
        let (message, help) = never_matching(text)?;
        return Some(RULE.finding(pattern.explain(Diagnostic::warning(message).at(span())).help(help)));
    };
    let diagnostic = Diagnostic::new(severity(!pattern.is_assumed), format!("this pattern is not valid: {error}"));
    Some(RULE.finding(
        pattern.explain(diagnostic.at(span())).help("mend it, or put `\\` before a sign that stands for itself"),
    ))
}

/// A module's pattern for the lines of a file, where any word in brackets is the heading of a section.
pub(crate) fn for_lines(pattern: &Inferred, span: Option<Span>) -> Option<Finding> {
    const SHORTEST: usize = 4;
    let word = word_in_brackets(pattern.as_str()?.trim_start_matches('^').trim_end_matches('$'))?;
    let (message, help) = WORD_AS_SET;
    (word.chars().filter(char::is_ascii_alphabetic).count() >= SHORTEST)
        .then(|| RULE.finding(pattern.explain(Diagnostic::warning(message).at(span)).help(help)))
}

/// `^$ModLoad`, `/^Port/`, `[[:space:]]`, and a backspace from `"\b"` in YAML.
fn never_matching(pattern: &str) -> Option<(&'static str, &'static str)> {
    const POSIX: [&str; 8] =
        ["[:alnum:]", "[:alpha:]", "[:blank:]", "[:digit:]", "[:lower:]", "[:punct:]", "[:space:]", "[:upper:]"];
    let is_before_word = |(start, _): (usize, &str)| {
        let (before, after) = (&pattern[..start], &pattern[start + 1..]);
        let is_in_set = before.rfind('[') > before.rfind(']');
        after.starts_with(|next: char| next.is_ascii_alphabetic()) && !before.ends_with('\\') && !is_in_set
    };
    if pattern.match_indices('$').any(is_before_word) {
        Some(("`$` is the end of the line, so the word after it never matches", "write `\\$`"))
    } else if pattern.starts_with("/^") {
        Some(("the slashes are part of this pattern, so it never matches", "remove them"))
    } else if POSIX.iter().any(|class| pattern.contains(class)) {
        Some(("Python has no classes such as `[:space:]`, and takes their letters", "write `\\s`, `\\d` or a range"))
    } else if word_in_brackets(pattern).is_some_and(repeats_letter) {
        Some(WORD_AS_SET)
    } else if pattern.contains('\u{8}') {
        Some(BACKSPACE)
    } else {
        None
    }
}

/// The inside of a pattern that is one set, with no range of letters.
fn word_in_brackets(pattern: &str) -> Option<&str> {
    let word = pattern.strip_prefix('[')?.strip_suffix(']')?;
    let has_range = ["a-f", "a-z", "A-F", "A-Z"].iter().any(|range| word.contains(range));
    (word.starts_with(char::is_alphabetic) && !word.contains(['[', ']', '\\', '|']) && !has_range).then_some(word)
}

/// Nobody lists a letter twice in a set.
fn repeats_letter(word: &str) -> bool {
    word.chars().any(|letter| letter.is_ascii_lowercase() && word.matches(letter).count() > 1)
}

/// The pattern of a `regex_replace` that has no `count`, and the text for what it matches.
pub(crate) fn matching_more(
    pattern: &Inferred,
    text: &Inferred,
    span: impl FnOnce() -> Option<Span>,
) -> Option<Finding> {
    let (message, help) = match pattern.as_str()? {
        // Stars hide a secret.
        "." if text.as_str() != Some("*") => ("`.` matches every character", "write `[.]`, or use `replace`"),
        "(.*)" | "(.*)$" | ".*" if text.as_str().is_none_or(|text| !["", "\\1"].contains(&text)) => {
            ("this also matches nothing at the end, so the new text is added twice", "start the pattern with `^`")
        }
        _ => return None,
    };
    Some(RULE.finding(Diagnostic::warning(message).at(span()).help(help)))
}

/// What the filter `replace` looks for.
pub(crate) fn taken_as_text(old: &Inferred, span: impl FnOnce() -> Option<Span>) -> Option<Finding> {
    old.as_str()
        .filter(|text| text.len() > 1 && text.starts_with('^') && (text.contains(".*") || text.ends_with('$')))?;
    let diagnostic = Diagnostic::warning("`replace` looks for this text as it stands, not for a pattern").at(span());
    Some(RULE.finding(diagnostic.help("use `regex_replace`")))
}

/// A string in a condition has its escapes read, unlike one between braces. `pattern` stands in `source`.
pub(crate) fn backspace(pattern: &Expr, source: &Text) -> Option<Finding> {
    let at = pattern.find_map(&|part| {
        matches!(&part.kind, ExprKind::Literal(Value::Str(text)) if text.contains('\u{8}')).then_some(part.at)
    })?;
    let (message, help) = BACKSPACE;
    Some(RULE.finding(Diagnostic::warning(message).at(syntax::locate(source, at)).help(help)))
}

/// The text that takes the place of what `pattern` matches.
pub(crate) fn in_replacement(
    pattern: &Inferred,
    text: &Inferred,
    span: impl FnOnce() -> Option<Span>,
) -> Option<Finding> {
    if text.as_str()?.contains(['\u{1}', '\u{2}', '\u{3}']) {
        let diagnostic = Diagnostic::warning("here a backslash and a digit are a control character, not a group");
        return Some(RULE.finding(diagnostic.at(span()).help("double the backslash")));
    }
    if ["$1", "${1}"].contains(&text.as_str()?) && pattern.as_str()?.contains('(') {
        return Some(RULE.finding(Diagnostic::warning("`$1` is only text here").at(span()).help("write `\\g<1>`")));
    }
    let replacement = text.as_str().filter(|text| text.contains('\\'))?;
    let error = re::compile(pattern.as_str()?, re::Flags::default()).ok()?.sub(replacement, "", 1).err()?;
    let is_certain = !pattern.is_assumed && !text.is_assumed;
    let diagnostic = Diagnostic::new(severity(is_certain), format!("this replacement is not valid: {error}"));
    Some(RULE.finding(
        diagnostic.at(span()).help("write `\\g<1>` for the pattern's first group, and `\\\\` for a backslash"),
    ))
}
