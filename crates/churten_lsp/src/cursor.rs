//! What the cursor is on. The text is half typed, so this goes by indentation and punctuation, and never fails.

use std::ops::Range;

use churten_playbook::builtin_name;

use crate::document::Document;

const CONDITIONS: [&str; 7] = ["break_when", "changed_when", "failed_when", "that", "until", "var", "when"];
const TASK_LISTS: [&str; 7] = ["always", "block", "handlers", "post_tasks", "pre_tasks", "rescue", "tasks"];

pub(crate) struct Cursor<'a> {
    pub document: Document<'a>,
    pub offset: usize,
    pub subject: Subject,
    /// The subject's text, which may be empty as yet.
    pub range: Range<usize>,
    /// The YAML keys that hold the place, the innermost first. That of a value comes first of all.
    pub keys: Vec<&'a str>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Subject {
    Variable,
    /// With the expression before the dot.
    Member(Range<usize>),
    /// With its kind: `filter`, `test` or `lookup`.
    Plugin(&'static str),
    /// A string within an expression.
    Literal,
    /// A module or a keyword.
    TaskKey,
    Key,
    Value,
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_dotted_word(character: char) -> bool {
    is_word(character) || character == '.'
}

fn is_part_of_path(character: char) -> bool {
    is_dotted_word(character) || "-/@+".contains(character)
}

/// The run of fitting characters around `offset`.
fn around(text: &str, offset: usize, fits: fn(char) -> bool) -> Range<usize> {
    text[..offset].trim_end_matches(fits).len()..text.len() - text[offset..].trim_start_matches(fits).len()
}

pub(crate) fn line_around(text: &str, offset: usize) -> Range<usize> {
    around(text, offset, |character| character != '\n' && character != '\r')
}

impl<'a> Cursor<'a> {
    pub fn at(document: Document<'a>, offset: usize) -> Self {
        let text = document.text;
        let is_template = document.path.extension().is_some_and(|extension| extension == "j2")
            || document.path.iter().rev().take(4).any(|part| part == "templates");
        let place = if is_template { YamlPlace::default() } else { YamlPlace::at(text, offset) };
        let is_condition = place.keys.first().is_some_and(|key| CONDITIONS.contains(key));
        let start = open_markup(text, place.start, offset).or(is_condition.then_some(place.start));
        let (subject, range) = match start {
            Some(start) => in_expression(text, start, offset),
            None if is_template || !place.is_key => (Subject::Value, around(text, offset, is_part_of_path)),
            None => {
                let is_task = place.keys.first().map_or(place.is_in_list, |key| TASK_LISTS.contains(key));
                (if is_task { Subject::TaskKey } else { Subject::Key }, around(text, offset, is_part_of_path))
            }
        };
        Self { document, offset, subject, range, keys: place.keys }
    }

    pub fn word(&self) -> &'a str {
        &self.document.text[self.range.clone()]
    }

    /// The key `depth` levels above, without `ansible.builtin.`.
    pub fn key(&self, depth: usize) -> &'a str {
        self.keys.get(depth).map_or("", |key| builtin_name(key))
    }

    /// The whole scalar that the cursor is on, which may have spaces.
    pub fn scalar(&self) -> &'a str {
        let text = self.document.text;
        let line = line_around(text, self.offset);
        let is_flow = text[line.start..self.offset].contains(['[', '{']);
        let part = if is_flow { around(text, self.offset, |character| !"[]{},\n".contains(character)) } else { line };
        let part = text[part].trim_start_matches([' ', '-']);
        let value = key_of(part).map_or(part, |key| &part[key.len() + 1..]);
        value.split(" #").next().unwrap_or_default().trim().trim_matches(['"', '\''])
    }
}

/// Where the inside of the `{{` or `{%` starts that is open at `offset`.
fn open_markup(text: &str, start: usize, offset: usize) -> Option<usize> {
    let before = &text[start..offset];
    let opened = before.rfind("{{").max(before.rfind("{%"))?;
    (before.rfind("}}").max(before.rfind("%}")) < Some(opened)).then_some(start + opened + 2)
}

fn in_expression(text: &str, start: usize, offset: usize) -> (Subject, Range<usize>) {
    let (word, dotted) = (around(text, offset, is_word), around(text, offset, is_dotted_word));
    let before = text[start.min(dotted.start)..dotted.start].trim_end();
    // The quote that opens a whole condition is YAML's.
    let code = before.trim_start_matches([' ', '-']).trim_start_matches('"');
    if ['"', '\''].into_iter().any(|quote| code.matches(quote).count() % 2 == 1) {
        let callee = code.trim_end_matches(['"', '\'', '(']);
        let is_lookup = ["lookup", "query", "q"].contains(&&callee[callee.trim_end_matches(is_word).len()..]);
        let subject = if is_lookup { Subject::Plugin("lookup") } else { Subject::Literal };
        return (subject, around(text, offset, is_part_of_path));
    }
    if before.ends_with('|') && !text[start..dotted.start].trim().strip_prefix('|').is_some_and(str::is_empty) {
        return (Subject::Plugin("filter"), dotted);
    }
    if before.ends_with(" is") || before.ends_with(" is not") {
        return (Subject::Plugin("test"), dotted);
    }
    match text[..word.start].strip_suffix('.') {
        Some(object) => (Subject::Member(chain_start(object)..object.len()), word),
        None => (Subject::Variable, word),
    }
}

/// Where the `a.b[0]` starts that `text` ends with.
fn chain_start(text: &str) -> usize {
    let mut rest = text.trim_end_matches(is_dotted_word);
    while let Some((before, _)) = rest.strip_suffix(']').and_then(|inside| inside.rsplit_once('[')) {
        rest = before.trim_end_matches(is_dotted_word);
    }
    rest.len()
}

/// The key that `content` starts with.
pub(crate) fn key_of(content: &str) -> Option<&str> {
    let key = &content[..around(content, 0, is_part_of_path).end];
    let after = content[key.len()..].strip_prefix(':')?;
    (!key.is_empty() && after.chars().next().is_none_or(char::is_whitespace)).then_some(key)
}

#[derive(Default)]
struct YamlPlace<'a> {
    keys: Vec<&'a str>,
    /// Whether a key may stand here.
    is_key: bool,
    /// Whether the file is a list.
    is_in_list: bool,
    /// Where the text of the innermost key's value starts.
    start: usize,
}

impl<'a> YamlPlace<'a> {
    fn at(text: &'a str, offset: usize) -> Self {
        let line = line_around(text, offset);
        let content = text[line.start..offset].trim_start_matches([' ', '-', '\u{feff}']);
        let content_start = offset - content.len();
        let mut place = Self::on_line(text, content_start, offset);
        let mut column = content_start - line.start;
        let mut has_start = !place.keys.is_empty() || key_of(&text[content_start..]).is_some();
        place.is_in_list = text[line.start..content_start].contains('-');
        let mut end = line.start;
        for above in text[..line.start].split_inclusive('\n').rev() {
            let content = above.trim_start_matches([' ', '-', '\u{feff}']);
            let (start, own_column) = (end - content.len(), above.len() - content.len());
            end -= above.len();
            place.is_in_list |= above.starts_with("- ");
            let Some(key) = key_of(content).filter(|_| own_column < column) else { continue };
            place.keys.push(key);
            column = own_column;
            // Only a block of text runs on from the line of its key.
            let value = content[key.len() + 1..].trim_start();
            if !has_start && value.starts_with(['|', '>', '"', '\'']) {
                place.start = start + content.len() - value.len() + 1;
                place.is_key = false;
            }
            has_start = true;
        }
        place
    }

    /// The keys on the cursor's own line, where `{a: {b: ` may open several.
    fn on_line(text: &'a str, start: usize, offset: usize) -> Self {
        let mut place = Self { is_key: true, start, ..Self::default() };
        // For each open brace, how many keys were open before it.
        let mut braces = Vec::new();
        let mut next = start;
        while let Some(character) = text[next..offset].chars().next() {
            let rest = &text[next..];
            let key = key_of(rest).filter(|key| place.is_key && next + key.len() < offset);
            next += key.map_or(character.len_utf8(), |key| key.len() + 1);
            match (key, character) {
                (Some(key), _) => {
                    place.keys.push(key);
                    place.is_key = false;
                    place.start = next;
                }
                (_, '{') if rest.starts_with("{{") || rest.starts_with("{%") => {
                    let length = rest.find("}}").or(rest.find("%}")).map_or(rest.len(), |end| end + 2);
                    next = offset.min(next - 1 + length);
                    place.is_key = false;
                }
                (_, '{') => {
                    braces.push(place.keys.len());
                    place.is_key = true;
                }
                (_, ',') if !braces.is_empty() && !text[place.start..next].contains(['[', '"', '\'']) => {
                    place.keys.truncate(braces[braces.len() - 1]);
                    place.is_key = true;
                }
                (_, ',') if !braces.is_empty() && key_of(rest[1..].trim_start()).is_some() => {
                    place.keys.truncate(braces[braces.len() - 1]);
                    place.is_key = true;
                }
                (_, '}') => place.keys.truncate(braces.pop().unwrap_or(place.keys.len())),
                _ => {}
            }
        }
        place.keys.reverse();
        place
    }
}
