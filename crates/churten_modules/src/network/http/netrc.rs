//! Passwords in `.netrc`.

use churten_value::bytes;

use crate::Context;

#[derive(Default)]
struct Entry {
    /// `None` for the default entry.
    machine: Option<String>,
    login: String,
    password: String,
}

/// The user and the password for `host`.
pub fn login(context: &Context, host: &str) -> Option<(String, String)> {
    let path = context.env("NETRC").map_or_else(|| context.expand_path("~/.netrc"), Into::into);
    let content = std::fs::read(path).ok()?;
    let entries = parse(bytes::decode(&content).trim_start_matches('\u{feff}'));
    let entry_for = |machine: Option<&str>| entries.iter().rfind(|entry| entry.machine.as_deref() == machine);
    let entry = entry_for(Some(host)).or_else(|| entry_for(None))?;
    let is_complete = !entry.login.is_empty() && !entry.password.is_empty();
    is_complete.then(|| (entry.login.clone(), entry.password.clone()))
}

/// A `#` starts a comment only where a keyword could stand, so a password may start with one.
fn parse(text: &str) -> Vec<Entry> {
    let text = text.replace("\r\n", "\n");
    let mut rest = text.as_str();
    let mut entries: Vec<Entry> = Vec::new();
    while let Some(keyword) = next_word(&mut rest) {
        match (keyword.as_str(), entries.last_mut()) {
            ("machine", _) => entries.push(Entry { machine: next_word(&mut rest), ..Entry::default() }),
            ("default", _) => entries.push(Entry::default()),
            ("login" | "user", Some(entry)) => entry.login = next_word(&mut rest).unwrap_or_default(),
            ("password", Some(entry)) => entry.password = next_word(&mut rest).unwrap_or_default(),
            ("account", _) => drop(next_word(&mut rest)),
            ("macdef", _) => rest = rest.split_once("\n\n").unwrap_or_default().1,
            _ if keyword.starts_with('#') => rest = rest.split_once('\n').unwrap_or_default().1,
            _ => {}
        }
    }
    entries
}

/// A word may be in double quotes, and a backslash takes the next sign as it is.
fn next_word(rest: &mut &str) -> Option<String> {
    let text = rest.trim_ascii_start();
    if text.is_empty() {
        return None;
    }
    let is_quoted = text.starts_with('"');
    let mut letters = text[usize::from(is_quoted)..].chars();
    let mut word = String::new();
    loop {
        *rest = letters.as_str();
        match letters.next() {
            Some('"') if is_quoted => {
                *rest = letters.as_str();
                break;
            }
            Some(letter) if !is_quoted && letter.is_ascii_whitespace() => break,
            Some('\\') => word.extend(letters.next()),
            Some(letter) => word.push(letter),
            None => break,
        }
    }
    Some(word)
}
