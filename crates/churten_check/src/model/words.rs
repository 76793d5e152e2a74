//! Finding words and paths in a text that is not parsed.

use churten_playbook::builtin_name;

pub(crate) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// What stands between the signs and blanks of a text. Two of those in a row give an empty piece.
pub(crate) fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_word_character(character))
}

/// The word that follows each `{{`.
pub(crate) fn printed(text: &str) -> impl Iterator<Item = &str> {
    text.split("{{").skip(1).filter_map(|rest| split(rest.trim_start()).next())
}

/// `names` has a blank between each two.
pub(crate) fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

pub(crate) fn is_web_address(text: &str) -> bool {
    text.starts_with("http://") || text.starts_with("https://")
}

pub(crate) fn has_word(text: &str, word: &str) -> bool {
    offsets_of(text, word).next().is_some()
}

/// Where `word` stands in the text, other than as a part of a longer one.
fn offsets_of<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    memchr::memmem::find_iter(text.as_bytes(), word).filter(|start| {
        let is_part = |byte: Option<&u8>| byte.is_some_and(|byte| is_word_character(char::from(*byte)));
        !is_part(text.as_bytes()[..*start].last()) && !is_part(text.as_bytes().get(start + word.len()))
    })
}

/// Each word with its offset.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (bytes, mut next) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        while next < bytes.len() && !(bytes[next].is_ascii_alphabetic() || bytes[next] == b'_') {
            next += 1;
        }
        let start = next;
        while next < bytes.len() && (bytes[next].is_ascii_alphanumeric() || bytes[next] == b'_') {
            next += 1;
        }
        (start < next).then(|| (start, &text[start..next]))
    })
}

/// Whether `after`, which follows a name or a member, allows that to be undefined.
pub(crate) fn is_tested(after: &str) -> bool {
    let after = after.strip_prefix(['"', '\'']).and_then(|rest| rest.strip_prefix(']')).unwrap_or(after).trim_start();
    let is_among = |names: &[&str], text: &str| {
        split(builtin_name(text.trim_start())).next().is_some_and(|name| names.contains(&name))
    };
    match (after.strip_prefix('|'), after.strip_prefix("is ")) {
        (Some(filter), _) => is_among(&["d", "default", "mandatory"], filter),
        (_, Some(test)) => is_among(&["defined", "undefined"], test.trim_start().trim_start_matches("not ")),
        _ => false,
    }
}

/// Each `site.port` or `site['port']` of a text, in the first spelling, with what follows it.
pub(crate) fn paths(text: &str) -> impl Iterator<Item = (String, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (start, root) = words(rest).next()?;
        let mut path = root.to_owned();
        rest = &rest[start + root.len()..];
        while let Some((member, after)) = first_member(rest) {
            path = path + "." + member;
            rest = after;
        }
        Some((path, rest))
    })
}

/// The `port` of a text that starts with `.port` or `['port']`, and the rest.
pub(crate) fn first_member(text: &str) -> Option<(&str, &str)> {
    [(".", ""), ("['", "']"), ("[\"", "\"]")].into_iter().find_map(|(opening, closing)| {
        let inside = text.strip_prefix(opening)?;
        let member = split(inside).next().filter(|member| !member.is_empty())?;
        Some((member, inside[member.len()..].strip_prefix(closing)?))
    })
}

/// Whether `path` is `whole`, or leads into it.
pub(crate) fn is_within(path: &str, whole: &str) -> bool {
    path.strip_prefix(whole).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether the text allows `wanted` to be undefined somewhere.
pub(crate) fn tests_path(text: &str, wanted: &str) -> bool {
    paths(text).any(|(path, after)| path == wanted && is_tested(after))
}

/// The text of a template with `…` in place of each expression.
pub(crate) fn outside_braces(template: &str) -> String {
    let mut parts = template.split("{{");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + "…" + part.split_once("}}").map_or("", |(_, after)| after))
}

/// The `name` of a word such as `name=value` among a lookup's terms.
pub(crate) fn option_name(word: &str) -> Option<&str> {
    let (name, _) = word.split_once('=')?;
    (!name.is_empty() && name.chars().all(|letter| letter.is_ascii_lowercase())).then_some(name)
}

/// Whether a template is `{{ name }}` and no more.
pub(crate) fn is_only_name(template: &str, name: &str) -> bool {
    template.trim_matches(['{', '}', ' ']) == name
}

pub(crate) fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
