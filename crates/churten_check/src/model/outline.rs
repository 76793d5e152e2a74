//! What the project's files say about a name, by the look of their lines. That includes samples in comments and
//! manuals, which no parser would find.

use std::collections::BTreeSet;
use std::path::Path;

use churten_value::Value;

use super::usage::Usage;
use crate::model::mentions::Mentions;
use crate::model::usage::FileKind;
use crate::model::words;

/// Whether anything suggests that a dictionary named `parent` may have `key`: it is written below such a name, tested,
/// or spoken of.
pub(crate) fn may_have_key(mentions: &Mentions, parent: &str, key: &str) -> bool {
    let (dotted, quoted) = (format!("{parent}.{key}"), [format!("'{key}'"), format!("\"{key}\"")]);
    let is_optional = |text: &str| {
        let mut lines = text.lines().filter(|line| line.contains(key));
        lines.any(|line| words::paths(line).any(|(path, after)| path.contains(&dotted) && words::is_tested(after)))
    };
    let texts = mentions.texts_using(key).chain(mentions.texts_using(parent));
    texts.filter(|(_, text)| text.contains(key) && text.contains(parent)).any(|(path, text)| {
        let is_prose = matches!(FileKind::of(path), Some(FileKind::Manual | FileKind::Python));
        let is_built =
            quoted.iter().any(|key| text.contains(&format!("{key}:")) || text.contains(&format!("{key} in ")));
        (is_prose
            && (text.contains(&dotted)
                || text.contains(&format!("`{key}`"))
                || quoted.iter().any(|key| text.contains(key))))
            || is_built
            || is_optional(text)
            || is_written_below(text, parent, key)
    })
}

fn is_written_below(text: &str, parent: &str, key: &str) -> bool {
    let mut parent_column = None;
    for line in text.lines() {
        let content = line.trim_start_matches([' ', '#', '-']);
        let column = line.len() - content.len();
        let starts_with = |name: &str| content.strip_prefix(name).is_some_and(|rest| rest.starts_with(':'));
        if !content.is_empty() && !line.trim_start().starts_with('#') {
            parent_column = parent_column.filter(|outer| *outer < column);
        }
        if starts_with(parent) {
            parent_column = Some(column);
        }
        if parent_column.is_some()
            && (starts_with(key) || (content.contains('{') && content.contains(&format!("{key}:"))))
        {
            return true;
        }
    }
    false
}

/// The manual and the number of its line that tell users that they need not set the variable.
pub(crate) fn promised_default<'a>(mentions: &'a Mentions, name: &str) -> Option<(&'a Path, usize)> {
    let manuals = mentions.texts_using(name).filter(|(path, _)| FileKind::of(path) == Some(FileKind::Manual));
    let mut promise = None;
    for (path, text) in manuals {
        let mut header = "";
        for (index, line) in text.lines().enumerate() {
            if !line.contains('|') || header.is_empty() {
                header = if line.contains('|') { line } else { "" };
            }
            match words::has_word(line, name).then(|| claim(header, line, name)).flatten() {
                Some(Claim::Required) => return None,
                Some(Claim::Default) => promise = promise.or(Some((path, index + 1))),
                None => {}
            }
        }
    }
    promise
}

/// The file and the number of its line that show a number or a switch as the variable's value, in a comment, where
/// the names that are shown around it do have defaults.
pub(crate) fn shown_default<'a>(mentions: &'a Mentions, name: &str) -> Option<(&'a Path, usize)> {
    const FEWEST_OTHERS: usize = 10;
    fn shown(line: &str) -> Option<(&str, &str)> {
        let (key, value) = line.strip_prefix('#')?.strip_prefix(' ').unwrap_or(&line[1..]).split_once(": ")?;
        (key.contains('_') && key.chars().all(words::is_word_character)).then_some((key, value.trim()))
    }
    let is_setting =
        |value: &str| value.parse::<u32>().is_ok() || Value::from(value.trim_matches('"')).to_switch().is_some();
    let (close, apart) = (format!("#{name}: "), format!("# {name}: "));
    let mut texts = mentions.texts_using(name).filter(|(_, text)| text.contains(&close) || text.contains(&apart));
    texts.find_map(|(path, text)| {
        let index =
            text.lines().position(|line| shown(line).is_some_and(|(key, value)| key == name && is_setting(value)))?;
        let (with, without): (Vec<_>, Vec<_>) =
            text.lines().filter_map(shown).partition(|(key, _)| mentions.of(key).is_defined());
        (with.len() >= FEWEST_OTHERS && with.len() >= 3 * without.len()).then_some((path, index + 1))
    })
}

/// The role's manual and the number of its line that show `name: value`, where nearly all that it shows so are defaults.
pub(crate) fn listed_default<'a>(mentions: &'a Mentions, name: &str, role: &Path) -> Option<(&'a Path, usize)> {
    const FEWEST_OTHERS: usize = 5;
    fn shown(line: &str) -> Option<&str> {
        let (key, value) = line.strip_prefix("    ").unwrap_or(line).split_once(": ")?;
        (key.contains('_') && key.chars().all(words::is_word_character) && !value.contains('<')).then_some(key)
    }
    // One that is commented out is left unset on purpose.
    if mentions.of(name).has(Usage::Documented) {
        return None;
    }
    let mut manuals = mentions
        .texts_using(name)
        .filter(|(path, _)| FileKind::of(path) == Some(FileKind::Manual) && path.starts_with(role));
    manuals.find_map(|(path, text)| {
        let index = text.lines().position(|line| shown(line) == Some(name))?;
        let keys = BTreeSet::from_iter(text.lines().filter_map(shown).filter(|key| mentions.of(key).reads() > 0));
        let with = keys.iter().filter(|key| mentions.of(key).has(Usage::RoleDefault)).count();
        let lower = text.to_lowercase();
        let is_required = ["mandatory", "no default", "required"].iter().any(|word| lower.contains(word));
        (with >= FEWEST_OTHERS && with + 1 == keys.len() && !is_required).then_some((path, index + 1))
    })
}

enum Claim {
    Required,
    Default,
}

/// `header` is the first row of the table that `line` is in, if it is in one.
fn claim(header: &str, line: &str, name: &str) -> Option<Claim> {
    const NO_VALUE: [&str; 9] = ["", "undefined", "none", "null", "n/a", "na", "omit", "unset", "not set"];
    // Nobody is asked to set these, so they are shown as the default.
    const EMPTY_VALUES: [&str; 4] = ["[]", "{}", "false", "true"];
    let (line, name) = (line.to_lowercase(), name.to_lowercase());
    let plain = |cell: &'_ str| cell.trim_matches([' ', '`', '*', '_', '-', '<', '>', '\\', '"', '\'']).to_owned();
    let cell = |title: &str| {
        let column = header.to_lowercase().split('|').position(|own| own.contains(title))?;
        line.split('|').nth(column).map(plain)
    };
    let says_required = ["required", "mandatory", "must "].iter().any(|word| line.contains(word));
    if says_required
        || cell("required").or(cell("mandatory")).is_some_and(|cell| ["yes", "true", "y"].contains(&cell.as_str()))
    {
        return Some(Claim::Required);
    }
    let has_default = match line.trim_start().strip_prefix(&name).and_then(|rest| rest.strip_prefix(':')) {
        Some(value) => EMPTY_VALUES.contains(&value.split('#').next().unwrap_or_default().trim()),
        None => {
            line.split('|').take(2).any(|cell| plain(cell) == name)
                && cell("default").is_some_and(|cell| {
                    (!NO_VALUE.contains(&cell.as_str()) && !cell.contains(' ')) || line.contains("| `''` |")
                })
        }
    };
    has_default.then_some(Claim::Default)
}

/// The words in `name: word` and `name=word`, anywhere.
pub(crate) fn words_given_to<'a>(mentions: &'a Mentions, name: &str) -> BTreeSet<&'a str> {
    let given = |text: &'a str, start: usize| {
        let rest = text[start + name.len()..].strip_prefix([':', '='])?;
        let word = rest.lines().next()?.split_whitespace().next()?.trim_matches(['"', '\'', ',', '}']);
        (!text[..start].ends_with(words::is_word_character) && word.starts_with(char::is_alphabetic)).then_some(word)
    };
    let in_text = |text: &'a str| text.match_indices(name).filter_map(move |(start, _)| given(text, start));
    mentions.texts_using(name).flat_map(|(_, text)| in_text(text)).collect()
}

/// How many lines have both a name and a word.
pub(crate) fn lines_with(mentions: &Mentions, name: &str, word: &str) -> usize {
    let lines = mentions.texts_using(name).flat_map(|(_, text)| text.lines());
    lines.filter(|line| words::has_word(line, word) && words::has_word(line, name)).count()
}

/// `web_port` for each `- web-port`.
pub(crate) fn dashed_items(mentions: &Mentions) -> BTreeSet<String> {
    let lines = mentions.texts().flat_map(|(_, text)| text.lines());
    let items = lines.filter_map(|line| Some(line.trim().strip_prefix("- ")?.trim_matches([' ', '"', '\''])));
    let is_dashed = |item: &&str| item.contains('-') && item.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    items.filter(is_dashed).map(|item| item.replace('-', "_")).collect()
}

/// Whether a line such as `result_variable: word` hands the word on as the name for a variable.
pub(crate) fn is_given_as_name(mentions: &Mentions, word: &str) -> bool {
    let gives_it = |line: &str| {
        line.split_once(": ").is_some_and(|(key, value)| {
            value.trim().trim_matches(['"', '\'']) == word && ["_fact", "_var"].iter().any(|part| key.contains(part))
        })
    };
    mentions.texts_using(word).any(|(_, text)| text.lines().any(gives_it))
}

/// Whether the word is a whole string or value somewhere, or the heading of a group, and not only prose.
pub(crate) fn is_value(mentions: &Mentions, word: &str) -> bool {
    let enclosed = [format!("'{word}'"), format!("\"{word}\""), format!("[{word}]")];
    let ends = [format!(": {word}"), format!("- {word}"), format!(" {word}:")];
    let has_it = |line: &str| {
        enclosed.iter().any(|spelling| line.contains(spelling)) || ends.iter().any(|end| line.trim_end().ends_with(end))
    };
    let mut code =
        mentions.texts().filter(|(path, text)| text.contains(word) && FileKind::of(path) != Some(FileKind::Manual));
    code.any(|(_, text)| text.lines().any(has_it))
}

/// The tasks of a file that have an `include_role` and a loop, or that speak of the item of one around them.
pub(crate) fn looped_role_includes(text: &str) -> Vec<&str> {
    if !text.contains("include_role") {
        return Vec::new();
    }
    let is_looped = |task: &&str| task.contains("loop:") || task.contains(" with_") || task.contains("item");
    text.split("- name:").filter(|task| task.contains("include_role")).filter(is_looped).collect()
}

/// Whether the word is read as a member of something.
pub(crate) fn is_member(mentions: &Mentions, word: &str) -> bool {
    let member = format!(".{word}");
    let lines = mentions.texts_using(word).flat_map(|(_, text)| text.lines()).filter(|line| line.contains(word));
    lines.flat_map(words::paths).any(|(path, _)| path.ends_with(&member))
}

/// Whether a file of tasks has loops, gives none of them a `loop_var`, and is named by no task that has a loop.
pub(crate) fn has_own_items(mentions: &Mentions, file: &Path) -> bool {
    let has_loop = |text: &str| {
        text.lines().map(str::trim_start).any(|line| line.starts_with("loop:") || line.starts_with("with_"))
    };
    let (text, name) = (mentions.text_of(file), file.file_stem().unwrap_or_default().to_string_lossy());
    let mut tasks = mentions
        .texts()
        .filter(|(path, text)| *path != file && text.contains(&*name))
        .flat_map(|(_, text)| text.split("- name:"));
    has_loop(text)
        && !text.contains("loop_var:")
        && !tasks.any(|task| task.contains(&format!("{name}.y")) && has_loop(task))
}
