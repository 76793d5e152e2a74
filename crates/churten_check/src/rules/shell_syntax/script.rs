//! The slips in the script of a `shell` that no shell lets pass.

use churten_source::Diagnostic;
use churten_value::Text;

use super::{RULE, without_quoted};
use crate::model::finding::Finding;
use crate::model::words;

type Slip = (&'static str, &'static str);

/// `executable` is as the task writes it, and may be another language's.
pub(crate) fn in_script(script: &Text, executable: Option<&str>) -> Option<Finding> {
    let is_shell = executable.is_none_or(|path| ["/sh", "bash", "dash", "ksh"].iter().any(|end| path.ends_with(end)));
    if !is_shell {
        return None;
    }
    let text = words::outside_braces(script);
    // Which lines a template keeps is not known, and after `<<` a line may be any text.
    let is_all_code = !script.contains("{%") && !text.contains("<<");
    let plain = without_quoted(&without_comments(&text));
    let (message, help) =
        in_quotes(&text).or_else(|| in_words(&plain)).or_else(|| is_all_code.then(|| in_structure(&plain))?)?;
    Some(RULE.finding(Diagnostic::warning(message).at(script.span()).help(help)))
}

/// A comment may have a lone quote.
fn without_comments(text: &str) -> String {
    let code =
        text.lines().filter(|line| !line.trim_start().starts_with('#')).map(|line| match line.split_once(" # ") {
            Some((code, _)) if ['"', '\''].iter().all(|quote| code.matches(*quote).count() % 2 == 0) => code,
            _ => line,
        });
    Vec::from_iter(code).join("\n")
}

fn in_quotes(text: &str) -> Option<Slip> {
    let is_quoted = |quote: char| {
        let inner = text.trim().strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote));
        inner.is_some_and(|inner| inner.contains(" -") && !inner.contains(quote))
    };
    (is_quoted('"') || is_quoted('\''))
        .then_some(("in quotes, the whole line is taken for the name of a program", "remove them"))
}

fn in_words(plain: &str) -> Option<Slip> {
    let has_word = |wanted: &str| plain.split([' ', '\n', ';', ')']).any(|word| word == wanted);
    let lacks_blank_at_end = |command: &str| {
        let test = command.trim().trim_start_matches("if ");
        test.starts_with("[ ") && test.ends_with(']') && !test.ends_with(" ]") && test.matches('[').count() == 1
    };
    if ["if [-", "if [!", "if [$", "if […"].iter().any(|start| plain.contains(start)) {
        Some(("without a blank after it, `[` is part of the next word", "add one"))
    } else if commands(plain).any(lacks_blank_at_end) {
        Some(("without a blank before it, `]` is part of the last word", "add one"))
    } else if has_word("2>1") || has_word("2&>1") {
        Some(("this writes to a file named `1`", "write `2>&1`"))
    } else {
        None
    }
}

/// A line break that a backslash hides is no longer in the `plain` script.
fn in_structure(plain: &str) -> Option<Slip> {
    const OPERATORS: [&str; 3] = ["|", "||", "&&"];
    let is_operator = |word: Option<&str>| word.is_some_and(|word| OPERATORS.contains(&word));
    let count = |wanted: &str| commands(plain).flat_map(keywords).filter(|word| *word == wanted).count();
    if plain.lines().skip(1).any(|line| is_operator(line.split_whitespace().next())) {
        Some((
            "a line of this script starts with `|` or `&&`, which is a syntax error",
            "end the line before it with that sign",
        ))
    } else if is_operator(plain.split_whitespace().last()) {
        Some(("this script ends with `|` or `&&`, which is a syntax error", "remove it, or add the command"))
    } else if count("if") > count("fi") {
        Some(("an `if` of this script has no `fi`", "add it, after a `;` or on a line of its own"))
    } else if count("do") > count("done") {
        Some(("a `do` of this script has no `done`", "add it, after a `;` or on a line of its own"))
    } else if plain.matches('(').count() > plain.matches(')').count() {
        Some(("a `(` of this script is never closed", "add its `)`"))
    } else {
        None
    }
}

fn commands(plain: &str) -> impl Iterator<Item = &str> {
    plain.split([';', '\n', '&', '|', '(', ')', '`'])
}

/// The shell's own words, which count only at the start of a command.
fn keywords(command: &str) -> impl Iterator<Item = &str> {
    const ALL: [&str; 10] = ["!", "do", "done", "else", "fi", "if", "then", "time", "{", "}"];
    command.split([' ', '\t', '<', '>', '…']).filter(|word| !word.is_empty()).take_while(|word| ALL.contains(word))
}
