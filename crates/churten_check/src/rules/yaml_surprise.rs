use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Expr, ExprKind, Statement, Syntax};
use churten_value::{Text, Value};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::inferred::Inferred;
use crate::model::{files, place, spelling, words};

pub(super) const RULE: Rule = Rule {
    name: "yaml-surprise",
    summary: "A value that YAML reads as another type than it looks.",
    details: "`222:22` is a number in base 60, `0123` is octal, and `no`, `off` and `NO` are false. A number in base \
        60 is always reported; the others where they end up as text or stand among words, in a list or as keys. \
        Typographic quotes, a lone closing quote, those around a boolean, a path or a password after `>` and those in \
        `www.\"{{ domain }}\"` stay in the value, and a key without its colon takes in what follows, as an item of a \
        list does with one that is indented further or has no dash, and a condition whose quote is left open. A \
        misspelt switch such as `flase` is a string, and so is `None`. A path or a choice after `>` ends with a line \
        break. The `!` of `when: ! ready` is dropped. `--fix` puts a number in base 60 in quotes.",
    mistake: r#"- debug: {msg: "{{ ports }}"}
  vars: {ports: [222:22]}"#,
    fixed: r#"- debug: {msg: "{{ ports }}"}
  vars: {ports: ["222:22"]}"#,
};

/// A value as it is written. `is_among_words` says that it is in a list whose other items are strings.
pub(crate) fn written(value: &Value, span: Option<Span>, is_among_words: bool) -> Option<Finding> {
    let span = span.filter(|_| value.is_number())?;
    let spelling = span.text();
    if spelling.contains(':') && spelling.bytes().all(|byte| byte.is_ascii_digit() || b":._".contains(&byte)) {
        let finding = finding(span, "a number in base 60", value, true);
        return Some(finding.fixed_by(span, spelling, format!("\"{spelling}\"")));
    }
    is_among_words.then(|| word(value, span)).flatten()
}

/// A string whose quotes YAML does not take for quotes: typographic ones, or a closing one alone.
pub(crate) fn stray_quote(text: &str, span: Option<Span>) -> Option<Finding> {
    // A quote after the last tag is left over from another way of writing the string. After a value, it may close one
    // that another value or a pattern's group has opened.
    let is_after_block = text.trim_end().ends_with("%}\"") && text.matches('"').count() % 2 == 1;
    let before = |end: &str, quote: char| text.strip_suffix(end).filter(|rest| !rest.contains([quote, '\\', '\n']));
    let is_quoted = span.is_some_and(|span| span.text().starts_with(['"', '\'']));
    let is_after_value = before("}}'", '\'').is_some_and(|rest| !rest.starts_with("{{"))
        || (before("}}\"", '"').is_some() && !is_quoted);
    let is_after_tag = is_after_block || is_after_value;
    let span = span.filter(|span| span.text() == text || is_after_tag)?;
    let is_typographic =
        text.starts_with(['“', '‘']) && text.ends_with(['”', '’']) && (text.contains("{{") || !text.contains(' '));
    let is_measure = |rest: &str| rest.rsplit_once(' ').is_some_and(|(_, last)| last.parse::<f64>().is_ok());
    let is_lone = ['"', '\'']
        .into_iter()
        .any(|quote| text.strip_suffix(quote).is_some_and(|rest| !rest.contains([quote, '\\']) && !is_measure(rest)));
    let (message, help) = match (is_typographic, is_lone || is_after_tag) {
        (true, _) => ("these typographic quotes are part of the value", "write plain ones"),
        (_, true) => ("the quote at the end is part of the value", "remove it, or put one at the start"),
        _ => return None,
    };
    let cause = format!("{message} {}", span.path().display());
    Some(RULE.finding(Diagnostic::warning(message).at(span).help(help)).caused_by(cause))
}

/// A boolean, a list, a path or a secret between quotes in a block of text, under `key`. Around other words, such quotes
/// are as often meant for a shell.
pub(crate) fn quoted_block(text: &Text, key: &str, span: Option<Span>) -> Option<Finding> {
    let is_exact = key == "content"
        || ["_file", "password", "_path", "secret", "_token", "_url"]
            .iter()
            .any(|end| key.to_lowercase().ends_with(end));
    let span = span.filter(|span| span.text().starts_with(['>', '|']) && text.starts_with(['"', '\'']))?;
    let template = syntax::parse_cached(text, syntax::Form::Template, &Syntax::INLINE).ok()?;
    let [_, Statement::Print(expr), _] = &template.body[..] else { return None };
    (words::outside_braces(text).trim().trim_matches(['"', '\'']) == "…" && (is_exact || is_boolean_or_list(expr)))
        .then(|| {
            let diagnostic = Diagnostic::warning("in a block of text the quotes are part of the value");
            RULE.finding(diagnostic.at(span).help("remove them")).caused_by(span.path().display())
        })
}

fn is_boolean_or_list(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Compare { .. } | ExprKind::Test { .. } | ExprKind::Literal(Value::Bool(_)) => true,
        ExprKind::And(_, last) | ExprKind::Or(_, last) | ExprKind::Conditional { otherwise: Some(last), .. } => {
            is_boolean_or_list(last)
        }
        ExprKind::Filter { filter, .. } => match spelling::filter_name(filter) {
            "default" => filter.arguments.positional.first().is_some_and(is_boolean_or_list),
            name => name == "bool" || name == "list",
        },
        _ => false,
    }
}

/// A path or one of several choices that is written as a block of text, and so ends with a line break. Python
/// takes that off a URL.
pub(crate) fn line_break_at_end(value: &Value, span: Option<Span>) -> Option<Finding> {
    value.as_str().filter(|text| text.ends_with('\n') && !text.contains("omit") && !text.contains("://"))?;
    let diagnostic = Diagnostic::error("the line break at the end of this text is part of the value").at(span);
    Some(RULE.finding(diagnostic.help("start the text with `>-`")))
}

/// `www."{{ domain }}"`, which is one word and so no line for a shell.
pub(crate) fn inner_quotes(text: &str, span: Option<Span>) -> Option<Finding> {
    let span = span.filter(|span| span.text() == text && (text.contains("\"{{") || text.contains("'{{")))?;
    let outside = words::outside_braces(text);
    let is_name = |letter: char| words::is_word_character(letter) || "-./:@".contains(letter);
    outside.replace("\"…\"", "").replace("'…'", "").chars().all(is_name).then(|| {
        let diagnostic = Diagnostic::warning("these quotes are part of the value").at(span);
        RULE.finding(diagnostic.help("put them around the whole value"))
    })
}

/// `key:{{ value }}` in a template of a YAML file.
pub(crate) fn key_without_blank(template: &Text) -> Option<Finding> {
    let file = template.span()?.source;
    if !files::has_any_extension(file.get().path(), &["yaml", "yml"]) {
        return None;
    }
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|it| words::is_word_character(it) || it == '.');
    let lacks_blank = |line: &&str| {
        let parts = line.trim().strip_suffix("}}").and_then(|line| line.split_once(":{{"));
        parts.is_some_and(|(key, value)| is_name(key) && is_name(value.trim()))
    };
    let (index, _) = file.get().text().lines().enumerate().find(|(_, line)| lacks_blank(line))?;
    let diagnostic = Diagnostic::warning("without a blank after the colon, YAML sees no key here");
    Some(RULE.finding(diagnostic.at(file.span(file.get().line_range(index + 1))).help("add one")))
}

/// An item of a list with a dash before each, which has taken in the next one or a comma.
pub(crate) fn item(item: &Value, span: Option<Span>) -> Option<Finding> {
    let (text, span) = (item.as_str()?, span?);
    let is_plain = !span.text().starts_with(['"', '\'', '|', '>', '!', '&', '*'])
        && place::line_of(span).trim_start().starts_with("- ");
    let (message, help) = match span.text().lines().nth(1).map(str::trim_start) {
        Some(next) if is_plain && next.starts_with("- ") => {
            ("the next line is part of this item", "indent each dash as far as the first")
        }
        Some(_)
            if is_plain
                && span.text().lines().count() == 2
                && text.split(' ').count() == 2
                && !text.contains(['{', '=', '|']) =>
        {
            ("the next line is part of this item", "give it a dash of its own")
        }
        None if is_plain && text.ends_with(',') && !text.contains([' ', '=']) && text.matches(',').count() == 1 => {
            ("the comma is part of this item", "remove it")
        }
        _ => return None,
    };
    Some(RULE.finding(Diagnostic::warning(message).at(span).help(help)))
}

/// A condition whose quote is closed only after the next one of its list.
pub(crate) fn run_on_condition(condition: &Value) -> Option<Finding> {
    let span = condition.span().filter(|span| span.text().contains('\n'))?;
    let first = place::line_of(span);
    let dash = &first[..first.find("- ").filter(|at| first[..*at].trim().is_empty())? + 2];
    span.text().lines().skip(1).any(|line| line.starts_with(dash)).then(|| {
        let diagnostic = Diagnostic::warning("the next line is part of this condition").at(span);
        RULE.finding(diagnostic.help("close the quote on the line that opens it"))
    })
}

/// `when: ! ready`, where YAML takes the sign for a tag and drops it.
pub(crate) fn dropped_negation(condition: &Value) -> Option<Finding> {
    let span = condition.span()?;
    let before = &span.source.get().text()[..span.range().start];
    (span.text().starts_with("! ") || before.ends_with(" ! ")).then(|| {
        let diagnostic = Diagnostic::warning("YAML drops this `!`, so the condition is not negated").at(span);
        RULE.finding(diagnostic.help("write `not`"))
    })
}

/// A value that is tested for being none, at `span`.
pub(crate) fn none_as_word(value: &Inferred, span: impl FnOnce() -> Option<Span>) -> Option<Finding> {
    let written = value.written.filter(|written| value.as_str() == Some("None") && written.text() == "None")?;
    let diagnostic = Diagnostic::warning("in YAML, `None` is a word, so this is not none").at(span());
    Some(RULE.finding(value.explain(diagnostic).help("write `null` there")).caused_by(written.masked()))
}

/// A switch that is misspelt, and so is a string, which counts as true.
pub(crate) fn misspelt_switch(text: &str, span: Option<Span>) -> Option<Finding> {
    const FOR_FALSE: [&str; 6] = ["fales", "falese", "fals", "fasle", "flase", "flse"];
    const FOR_TRUE: [&str; 4] = ["treu", "tru", "trure", "ture"];
    let is_among = |slips: &[&str]| slips.iter().any(|slip| slip.eq_ignore_ascii_case(text));
    let meant = [("false", &FOR_FALSE[..]), ("true", &FOR_TRUE)].into_iter().find(|(_, slips)| is_among(slips))?.0;
    let span = span.filter(|span| span.text() == text)?;
    Some(RULE.finding(Diagnostic::warning("this is a string, not a boolean").at(span)).meaning(text, meant))
}

/// `port:: 80`
pub(crate) fn doubled_colon(key: &Value) -> Option<Finding> {
    let span = key.span().filter(|span| key.as_str() == Some(span.text()))?;
    let name = span.text().strip_suffix(':').filter(|name| name.chars().all(|c| c.is_ascii_lowercase() || c == '_'))?;
    Some(
        RULE.finding(
            Diagnostic::warning(format!("the name of this key is `{name}:`, with a colon"))
                .at(span)
                .help("remove one colon"),
        ),
    )
}

/// A variable whose `name` is a sentence and that has no value, as in `{role: web, when ready}`.
pub(crate) fn key_without_colon(name: &Value, value: &Value) -> Option<Finding> {
    let (first, _) = name.as_str()?.split_once(' ').filter(|_| value.is_none())?;
    let diagnostic = Diagnostic::warning("all of this is the name of a variable without a value").at(name.span());
    Some(RULE.finding(diagnostic.help(format!("put a colon after `{first}`"))))
}

/// A key among keys that are strings. Only its value has a place, so the key is looked for before that.
pub(crate) fn key(key: &Value, value: Span) -> Option<Finding> {
    key.as_bool()?;
    let before = value.source.get().text()[..value.range().start].trim_end().strip_suffix(':')?;
    let start = before.trim_end_matches(char::is_alphabetic).len();
    word(key, value.source.span(start..before.len()))
}

/// A value that is turned into text.
pub(crate) fn as_text(value: &Inferred) -> Option<Finding> {
    let (known, span) = (value.as_known().filter(|known| known.is_number())?, value.written?);
    let spelling = span.text();
    let is_octal =
        spelling.len() > 1 && spelling.starts_with('0') && spelling.bytes().all(|byte| byte.is_ascii_digit());
    // A short one is meant as a number; a long one is the id of a key.
    let is_hexadecimal = spelling.starts_with("0x") && spelling.len() >= "0x12345678".len();
    let base = match (is_octal, is_hexadecimal) {
        (true, _) => "an octal",
        (_, true) => "a hexadecimal",
        _ => return word(known, span),
    };
    Some(finding(span, &format!("{base} number"), known, false))
}

fn word(value: &Value, span: Span) -> Option<Finding> {
    let spelling = span.text();
    let is_word = ["yes", "no", "on", "off"].iter().any(|word| word.eq_ignore_ascii_case(spelling));
    is_word.then(|| finding(span, "a boolean", value, false).caused_by(place::line_of(span).trim()))
}

fn finding(span: Span, kind: &str, value: &Value, is_certain: bool) -> Finding {
    let spelling = span.text();
    let (message, help) = if span.is_quotable() {
        (
            format!("`{spelling}` is {kind}, and becomes `{value}`"),
            format!("if the text is meant, write `\"{spelling}\"`"),
        )
    } else {
        (format!("YAML reads this as {kind}"), "if the text is meant, put it in quotes".to_owned())
    };
    RULE.finding(Diagnostic::new(severity(is_certain), message).at(span).help(help))
}
