//! Replacement templates, such as `\1=\g<value>\n`.

use super::syntax::Cursor;
use super::{Error, Match, Regex, Result, class};

/// A replacement template, checked against the pattern whose groups it names.
#[derive(Debug, Clone)]
pub struct Replacement {
    /// Each group, with the text before it.
    groups: Vec<(String, usize)>,
    tail: String,
}

impl Replacement {
    pub fn parse(template: &str, regex: &Regex) -> Result<Self> {
        let mut cursor = Cursor::new(template);
        let mut groups = Vec::new();
        let mut text = String::new();
        while let Some(c) = cursor.take() {
            if c != '\\' {
                text.push(c);
            } else if let Some(group) = group(&mut cursor, regex)? {
                groups.push((std::mem::take(&mut text), group));
            } else {
                character(&mut cursor, &mut text)?;
            }
        }
        Ok(Replacement { groups, tail: text })
    }

    /// Appends what replaces `found`. A group that took no part gives nothing.
    pub fn append(&self, found: &Match<'_>, output: &mut String) {
        for (text, group) in &self.groups {
            output.push_str(text);
            output.push_str(found.group(*group).unwrap_or_default());
        }
        output.push_str(&self.tail);
    }
}

fn group(cursor: &mut Cursor<'_>, regex: &Regex) -> Result<Option<usize>> {
    let mut start = cursor.offset;
    let group = if cursor.eat("g") {
        if !cursor.eat("<") {
            return Err(cursor.error("missing <", cursor.offset));
        }
        start = cursor.offset;
        let name = cursor.name('>')?;
        let number = regex.group_number(name).or_else(|| name.parse().ok());
        Some(number.ok_or_else(|| Error(format!("unknown group name '{name}'")))?)
    } else {
        class::group_reference(cursor)
    };
    match group {
        Some(group) if group > regex.groups() => {
            Err(cursor.error(format_args!("invalid group reference {group}"), start))
        }
        group => Ok(group),
    }
}

fn character(cursor: &mut Cursor<'_>, text: &mut String) -> Result<()> {
    let start = cursor.offset - 1;
    if let Some(c) = class::control_or_octal(cursor)? {
        text.push(c);
        return Ok(());
    }
    match cursor.take() {
        None => return Err(cursor.error("bad escape (end of pattern)", start)),
        Some(c) if c.is_ascii_alphabetic() => return Err(cursor.error(format_args!("bad escape \\{c}"), start)),
        Some('\\') => text.push('\\'),
        Some(c) => text.extend(['\\', c]),
    }
    Ok(())
}
