//! The words of a YAML file, by the keys above them.

use super::text::{gives_value, scan_code, scan_comment, scan_template};
use super::{Usage, Visit};
use crate::model::words::{is_tested, is_word_character, words};

const CONDITIONS: [&str; 7] = ["break_when", "changed_when", "failed_when", "that", "until", "var", "when"];
const ABOVE_HOST_VARIABLES: [&str; 6] = ["extra-vars", "extra_vars", "group_vars", "host_vars", "hosts", "vars"];

/// The key that a line starts with, and its offset.
fn key_of(content: &str) -> Option<(usize, &str)> {
    let start = usize::from(content.starts_with(['"', '\'']));
    let rest = &content[start..];
    let key = &rest[..rest.find(|c| !is_word_character(c) && !".-/".contains(c))?];
    let after = rest[key.len()..].trim_start_matches(['"', '\'', ' ']).strip_prefix(':')?;
    (!key.is_empty() && after.chars().next().is_none_or(char::is_whitespace)).then_some((start, key))
}

/// What the keys directly below `parent` are, if they are variables.
fn usage_below(parent: &str) -> Option<Usage> {
    match parent.rsplit('.').next()? {
        "set_fact" => Some(Usage::Assigned),
        "add_host" => Some(Usage::HostVariable),
        "vars" | "role" | "roles" | "dependencies" | "options" => Some(Usage::InlineVariable),
        _ => None,
    }
}

fn usage_of_key(parents: &[(usize, &str)], at_top: Usage, is_list: bool) -> Usage {
    let Some((_, parent)) = parents.last() else { return if is_list { Usage::Key } else { at_top } };
    let is_inventory =
        !is_list && at_top == Usage::FileVariable && parents.iter().any(|(_, key)| ABOVE_HOST_VARIABLES.contains(key));
    if is_inventory { Usage::HostVariable } else { usage_below(parent).unwrap_or(Usage::Key) }
}

pub(super) fn scan_yaml(text: &str, at_top: Usage, visit: &mut Visit) {
    // The keys that hold the line at hand, each with its column.
    let mut parents: Vec<(usize, &str)> = Vec::new();
    let mut is_list = None;
    let usage_at_top = |is_list: Option<bool>| if is_list == Some(true) { Usage::Key } else { at_top };
    let mut line_end = 0;
    // Where the value of the last key starts. It may run over several lines.
    let mut value_start = 0;
    // The column of a key whose value is a block of text.
    let mut block_column = None;
    for line in text.split_inclusive('\n') {
        line_end += line.len();
        let indented = line.trim_start_matches([' ', '\u{feff}']);
        let content = indented.trim_start_matches(['-', ' ']);
        let (start, column) = (line_end - content.len(), line.trim_start_matches('\u{feff}').len() - content.len());
        if content.trim().is_empty() || block_column.is_some_and(|block| line.len() - indented.len() > block) {
            continue;
        }
        block_column = None;
        let key = key_of(content);
        if key.is_none() && !content.starts_with('#') && !indented.starts_with('-') {
            continue;
        }
        scan_value(&text[value_start..start], value_start, &parents, usage_at_top(is_list), visit);
        value_start = start;
        if content.starts_with('#') {
            scan_comment(content, start, visit);
            value_start = line_end;
            continue;
        }
        let is_list = *is_list.get_or_insert(indented.starts_with('-'));
        parents.retain(|(other, _)| *other < column);
        if let Some((offset, key)) = key {
            visit(key, start + offset, usage_of_key(&parents, at_top, is_list));
            parents.push((column, key));
            value_start = start + content.find(':').unwrap_or_default() + 1;
            block_column = text[value_start..line_end].trim_start().starts_with(['|', '>']).then_some(column);
        }
    }
    scan_value(&text[value_start..], value_start, &parents, usage_at_top(is_list), visit);
}

fn scan_value(text: &str, base: usize, parents: &[(usize, &str)], at_top: Usage, visit: &mut Visit) {
    let key_at = |depth: usize| parents.iter().rev().nth(depth).map_or("", |(_, key)| key);
    let named = match (key_at(0), key_at(1)) {
        ("register", _) => Some(Usage::Assigned),
        ("loop_var" | "index_var", _) => Some(Usage::LoopVariable),
        ("name", "vars_prompt") => Some(Usage::InlineVariable),
        ("name", parent) if parent.ends_with("include_vars") => Some(Usage::Assigned),
        _ => None,
    };
    if let Some((usage, (start, word))) = named.zip(words(text).next()) {
        return visit(word, base + start, usage);
    }
    if CONDITIONS.contains(&key_at(0)) {
        return scan_code(text, base, visit);
    }
    // What is written on one line, as in `vars: {port: 80}` or `set_fact: port=80`.
    let mut of_keys = match text.trim_start().starts_with('{') {
        true => usage_of_key(parents, at_top, false),
        false => usage_below(key_at(0)).unwrap_or(Usage::Key),
    };
    // What is sent to a service or looked for in a file has names of its own.
    let is_label =
        ["body", "regexp", "tags", "url"].contains(&key_at(0)) || (key_at(0) == "name" && text.trim().contains(' '));
    let is_flow = text.trim_start().starts_with(['{', '[']);
    let mut outside = |text: &str, base: usize, visit: &mut Visit| {
        let mut is_in_condition = false;
        for (start, word) in words(text) {
            let after = &text[start + word.len()..];
            if gives_value(after) {
                visit(word, base + start, of_keys);
                of_keys = usage_below(word).unwrap_or(of_keys);
                is_in_condition = is_flow && CONDITIONS.contains(&word);
            } else if is_in_condition {
                visit(word, base + start, if is_tested(after) { Usage::Tested } else { Usage::Read });
            } else if text[..start].ends_with("register: ") {
                visit(word, base + start, Usage::Assigned);
            } else if word.contains('_') && !is_label {
                visit(word, base + start, Usage::Documented);
            }
        }
    };
    scan_template(text, base, &mut outside, visit);
}
