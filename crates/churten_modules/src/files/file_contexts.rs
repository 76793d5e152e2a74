//! The label that an SELinux policy gives to a path, as `selabel_file(5)` describes it.
//!
//! A static agent cannot load libselinux, and minimal hosts lack the program `matchpathcon`. That program also goes by
//! the type of the file, which Ansible does not. So the policy's own files are read here.

use std::io;
use std::path::{Path, PathBuf};

use churten_pystd::re::{self, Flags};
use churten_value::bytes;

use crate::probe;

const SPECIAL: &str = ".^$?*+|[({";

/// The patterns are PCRE's. Those in use differ from Python's only in these.
const CHARACTER_CLASSES: [(&str, &str); 7] = [
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:alpha:]", "a-zA-Z"),
    ("[:digit:]", "0-9"),
    ("[:lower:]", "a-z"),
    ("[:space:]", r"\s"),
    ("[:upper:]", "A-Z"),
    ("[:xdigit:]", "a-fA-F0-9"),
];

/// The main file of the policy in use.
pub fn location() -> PathBuf {
    let configuration = probe::text("/etc/selinux/config");
    let policy = probe::value_of(&configuration, '=', "SELINUXTYPE").unwrap_or("targeted");
    Path::new("/etc/selinux").join(policy).join("contexts/files/file_contexts")
}

/// `path` is absolute and normal. `None` means that the policy leaves it alone.
pub fn label_for(path: &str) -> io::Result<Option<String>> {
    let main = location();
    let beside = |extension| probe::text(main.with_extension(extension));
    let files = [bytes::decode(&std::fs::read(&main)?).into_owned(), beside("homedirs"), beside("local")];
    let path = substitute(&beside("subs_dist"), &substitute(&beside("subs"), path));

    // A plain name goes before any pattern. Otherwise the last line wins.
    let mut rules: Vec<(&str, &str)> = files.iter().flat_map(|text| rules(text)).collect();
    rules.retain(|(pattern, _)| path.starts_with(fixed_start(pattern)));
    rules.sort_by_key(|(pattern, _)| is_plain(pattern));
    for (pattern, label) in rules.into_iter().rev() {
        if matches(pattern, &path)? {
            return Ok((label != "<<none>>").then(|| label.to_owned()));
        }
    }
    Ok(None)
}

/// The first and the last word of each line. Between them may stand a type of file.
fn rules(text: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| {
        let mut words = line.split_ascii_whitespace().take_while(|word| !word.starts_with('#'));
        Some((words.next()?, words.last()?))
    })
}

/// Each line of `table` names a directory, and another whose labels it shares.
fn substitute(table: &str, path: &str) -> String {
    for (alias, original) in rules(table).rev() {
        match path.strip_prefix(alias) {
            Some("") => return original.to_owned(),
            Some(rest) if rest.starts_with('/') => return format!("{}{rest}", original.trim_end_matches('/')),
            _ => {}
        }
    }
    path.to_owned()
}

/// The characters of a pattern that no backslash stands before.
fn unescaped(pattern: &str) -> impl Iterator<Item = char> {
    let mut is_escaped = false;
    pattern.chars().filter(move |character| {
        let counts = !is_escaped;
        is_escaped = counts && *character == '\\';
        counts
    })
}

fn is_plain(pattern: &str) -> bool {
    !unescaped(pattern).any(|character| SPECIAL.contains(character))
}

/// What every match begins with. A policy has thousands of patterns, and this spares compiling nearly all of them.
fn fixed_start(pattern: &str) -> &str {
    let mut depth = 0;
    for character in unescaped(pattern) {
        match character {
            '(' => depth += 1,
            ')' => depth -= 1,
            '|' if depth == 0 => return "",
            _ => {}
        }
    }
    let Some(end) = pattern.find(|character| character == '\\' || SPECIAL.contains(character)) else { return pattern };
    let mut start = pattern[..end].chars();
    // The last character may be optional.
    start.next_back();
    start.as_str()
}

fn matches(pattern: &str, path: &str) -> io::Result<bool> {
    let mut whole = format!("^{pattern}$");
    for (class, members) in CHARACTER_CLASSES {
        whole = whole.replace(class, members);
    }
    let found = re::compile(&whole, Flags::DOTALL).and_then(|regex| regex.is_found(path));
    found.map_err(|_| io::Error::other(format!("the pattern {pattern} is not understood")))
}
