//! What a host returns must not steer the terminal.

use std::borrow::Cow;

use churten_value::bytes;

/// `text` with its control characters spelt out.
pub fn spelt_out(text: &str) -> Cow<'_, str> {
    spelt_out_unless(text, |_| false)
}

/// The same for text that is laid out already, such as a Python callback's. It may still set colours, move the cursor
/// and erase a line, which cannot be told from its own doing.
pub fn spelt_out_but_for_layout(text: &str) -> Cow<'_, str> {
    spelt_out_unless(text, |rest| {
        let command = rest.strip_prefix("\x1b[").map(|it| it.trim_start_matches(|c| matches!(c, '0'..='9' | ';')));
        rest.starts_with('\r') || command.is_some_and(|it| it.starts_with(['m', 'K', 'A', 'B', 'C', 'D', 'G']))
    })
}

/// `is_allowed` is given the text from a control character on.
fn spelt_out_unless(text: &str, is_allowed: fn(&str) -> bool) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        match is_control(character) && !is_allowed(&text[at..]) {
            true => shown.extend(character.escape_default()),
            false => shown.push(character),
        }
    }
    shown.into()
}

fn is_control(character: char) -> bool {
    let is_stray_control = bytes::escaped_byte(character).is_some_and(|byte| byte < 0xa0);
    is_stray_control || (character.is_control() && !matches!(character, '\n' | '\t'))
}
