use churten_source::{Diagnostic, Span};
use churten_value::{Map, Text};

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::words;

pub(super) const RULE: Rule = Rule {
    name: "open-quote",
    summary: "A setting in a template or a `content` whose value has a quote at one end only.",
    details: "The template renders, and the program that reads the file takes the next lines for the value, or refuses \
        to start. This is reported for a line such as `name: \"value`, `name = value\"` or `name = \"value\"\"`, \
        unless a later line may close its quote.",
    mistake: r#"- copy:
    dest: /etc/app.conf
    content: |
      name = "{{ inventory_hostname }}"#,
    fixed: r#"- copy:
    dest: /etc/app.conf
    content: |
      name = "{{ inventory_hostname }}""#,
};

pub(crate) fn in_file(template: &Text) -> Option<Finding> {
    let file = template.span()?.source;
    let index = open_line(file.get().text())?;
    Some(finding(file.span(file.get().line_range(index + 1))))
}

/// The arguments of a `copy`, as they are written.
pub(crate) fn in_content(args: &Map) -> Option<Finding> {
    open_line(args.get_str("content")?)?;
    args.span_of("content").map(finding)
}

fn finding(span: Span) -> Finding {
    RULE.finding(Diagnostic::warning("a quote here has no partner").at(span).help("put one at each end of the value"))
}

fn open_line(text: &str) -> Option<usize> {
    let whole_expressions = |line: &str| line.matches("{{").count() == line.matches("}}").count();
    // An expression that runs over several lines shows as two quotes of its own.
    let outside =
        |line: &str| if whole_expressions(line) { words::outside_braces(line.trim()) } else { "\"".to_owned() };
    let lines = Vec::from_iter(text.lines().map(outside));
    let is_alone = lines.iter().filter(|line| has_odd_quotes(line)).count() == 1;
    lines.iter().position(|line| {
        // A value that is all one expression hardly goes on in the next line.
        value_of(line).is_some_and(|(sign, value)| (sign == ':' && value == "\"…") || (is_alone && is_open(value)))
    })
}

fn has_odd_quotes(line: &str) -> bool {
    !line.starts_with('#') && line.replace("\\\"", "").matches('"').count() % 2 == 1
}

/// The sign after a setting's name, and its value.
fn value_of(line: &str) -> Option<(char, &str)> {
    let rest = match line.strip_prefix('"') {
        Some(key) => key.split_once('"')?.1,
        None => line.trim_start_matches(|letter| words::is_word_character(letter) || "-.".contains(letter)),
    };
    let sign = rest.trim_start().chars().next().filter(|sign| rest.len() < line.len() && ":=".contains(*sign))?;
    Some((sign, rest.trim_start()[1..].trim().trim_end_matches([',', ';'])))
}

fn is_open(value: &str) -> bool {
    let has_one = (value.starts_with('"') || value.ends_with('"')) && value.matches('"').count() == 1;
    let has_third =
        value.starts_with('"') && value.ends_with("\"\"") && value != "\"\"\"" && value.matches('"').count() == 3;
    (has_one || has_third) && !value.contains(['\'', '\\', '{'])
}
